-- Loads a run's results.
COPY results (run_id, series_id, time, value, position, "check", samples, label, tags, reason,
              dropped_count, dropped_deviation)
FROM STDIN (FORMAT binary);
