-- Records how far a bisection has come.
-- $1 alert, $2 state, $3 commits, $4 case count, $5 its latest job, $6 evidence or NULL, $7 reason
UPDATE bisections
SET state = $2, commits = to_json($3::text[])::text, case_count = $4, job_id = $5,
    evidence = coalesce($6, evidence), reason = $7, updated = now()
WHERE alert_id = $1;
