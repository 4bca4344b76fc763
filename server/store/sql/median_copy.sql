-- Loads a run's packed figures.
COPY run_medians (run_id, medians) FROM STDIN (FORMAT binary);
