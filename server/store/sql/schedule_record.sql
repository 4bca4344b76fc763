-- Notes what came of a schedule's turn.
-- $1 name, $2 its job or NULL, $3 or why there is none
UPDATE schedules SET last_job_id = coalesce($2, last_job_id), last_error = $3 WHERE name = $1;
