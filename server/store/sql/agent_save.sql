-- Registers an agent. While another process speaks for the node,
-- only one that has just started may take over.
-- $1 node, $2 session, $3 labels, $4 lease in seconds, $5 version, $6 whether it has just started
INSERT INTO agents (node, session, labels, lease_s, version)
VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (node) DO UPDATE
    SET session = $2, labels = $3, lease_s = $4, version = $5, is_stopped = false, seen = now(),
        registered = CASE WHEN agents.session = $2 THEN agents.registered ELSE now() END
    WHERE $6 OR agents.session = $2 OR NOT agent_is_online(agents)
RETURNING node;
