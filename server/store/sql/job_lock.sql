-- Locks a job for an agent's report, and says what the report's lease is worth.
-- $1 id, $2 lease
SELECT $2 = ANY (leases::text[]) AS was_given, state = 'running' AND leases[1]::text = $2 AS is_current
FROM jobs
WHERE id = $1
FOR UPDATE;
