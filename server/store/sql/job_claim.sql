-- Gives an agent the most urgent job that one of its free devices can run. A job that needs the whole
-- node holds the others back until the node is idle, or they would starve it. While it
-- waits it is given with an id of 0, so that the agent can hold other projects' jobs back too.
-- $1 node, $2 the positions of its free devices, $3 whether it is idle
WITH next AS (
    SELECT id, fit.*, uses_all OR fit.backend IN ('cpu', 'mpi') AS takes_node
    FROM jobs, LATERAL (
        SELECT has_collectives OR recipe IN (
            SELECT name FROM agent_recipes AS own WHERE own.node = $1 AND own.takes_node) AS uses_all
    ) AS needs, LATERAL (
        SELECT position, backend, device_index, model
        FROM job_devices(jobs) AS offer
        WHERE offer.node = $1 AND position = ANY ($2::integer[]) AND busy = ''
          AND NOT (uses_all AND EXISTS (
              SELECT FROM agent_devices WHERE node = $1 AND backend = offer.backend AND busy <> ''))
        ORDER BY position
        LIMIT 1
    ) AS fit
    WHERE state = 'queued' AND NOT is_fleet AND node IN ('', $1)
      AND not_before <= now() AND deadline > now()
    ORDER BY priority DESC, id
    LIMIT 1
    FOR UPDATE OF jobs SKIP LOCKED
), taken AS (
    UPDATE jobs
    SET state = 'running', attempts = attempts + 1, leases = gen_random_uuid() || leases,
        lease_until = now() + (SELECT make_interval(secs => lease_s) FROM agents WHERE node = $1),
        agent = $1, takes_node = next.takes_node, started = now(), log = '',
        agent_device = jsonb_build_object('backend', next.backend, 'index', next.device_index,
                                          'model', model)
    FROM next
    WHERE jobs.id = next.id AND ($3 OR NOT next.takes_node)
    RETURNING jobs.id, leases[1]::text AS lease
)
SELECT coalesce(taken.id, 0) AS id, coalesce(lease, '') AS lease, position, takes_node
FROM next LEFT JOIN taken ON true;
