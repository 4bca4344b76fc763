-- Loads a run's packed figures.
COPY run_medians (run_id, medians, addresses) FROM STDIN (FORMAT binary);
