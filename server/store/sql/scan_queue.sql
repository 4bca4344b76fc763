-- Asks for a run's stream to be searched for steps.
-- $1 run id
-- Its plan may be kept.
INSERT INTO pending_scans (run_id, stream_id) SELECT id, stream_id FROM runs WHERE id = $1 AND NOT dirty;
