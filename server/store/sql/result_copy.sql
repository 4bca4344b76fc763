-- Loads a run's results.
COPY results (run_id, slot, position, "check", samples, tags, reason, dropped, calls)
FROM STDIN (FORMAT binary);
