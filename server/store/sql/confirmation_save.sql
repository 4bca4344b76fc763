-- Records how far a confirmation has come.
-- $1 run, $2 state, $3 its latest rerun, $4 rounds, $5 gate, $6 reason
UPDATE confirmations
SET state = $2, rerun_job_id = $3, rounds = $4, gate = coalesce($5, gate), reason = $6, updated = now()
WHERE run_id = $1;
