-- Renews the leases that an agent holds, and gives those that it has lost. A job that it should hold
-- and does not, as after a restart, is due to expire at once.
-- $1 node, $2 a JSON list of lease and log
WITH held AS (
    SELECT * FROM jsonb_to_recordset($2::jsonb) AS held (lease text, log text)
), kept AS (
    UPDATE jobs
    SET lease_until = CASE
            WHEN leases[1]::text IN (SELECT lease FROM held)
                THEN now() + (SELECT make_interval(secs => lease_s) FROM agents WHERE node = $1)
            ELSE '-infinity' END,
        log = coalesce((SELECT min(log) FROM held WHERE lease = leases[1]::text), log)
    WHERE id = ANY (ARRAY(
        SELECT id FROM jobs WHERE state = 'running' AND agent = $1 ORDER BY id FOR NO KEY UPDATE))
    RETURNING leases[1]::text AS lease
)
SELECT to_json(lease)::text AS json FROM held WHERE lease NOT IN (SELECT lease FROM kept);
