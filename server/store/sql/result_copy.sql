-- Loads blocks of a run's results.
COPY results (run_id, block, slots, checks, sample_counts, samples, deviations, calls, tags, reasons)
FROM STDIN (FORMAT binary);
