-- Records what a job measured.
-- $1 id, $2 node, $3 its device as JSON, $4 log, $5 runs, $6 the baseline's runs
UPDATE jobs
SET state = 'done', ended = now(), error = NULL, outcome = 'done', agent = $2,
    agent_device = coalesce($3::jsonb, agent_device), log = $4, run_ids = $5, baseline_run_ids = $6
WHERE id = $1;
