-- Asks for a run's history to be searched for steps.
-- $1 run id
INSERT INTO pending_scans (run_id) VALUES ($1);
