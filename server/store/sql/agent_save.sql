-- Registers an agent. While another process speaks for the node, only one that has just started
-- may take over, and only with the same token.
-- $1 node, $2 session, $3 caller, $4 labels, $5 lease in seconds, $6 version,
-- $7 whether it has just started
INSERT INTO agents (node, session, caller, labels, lease_s, version)
VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (node) DO UPDATE
    SET session = $2, caller = $3, labels = $4, lease_s = $5, version = $6, is_stopped = false,
        seen = now(),
        registered = CASE WHEN agents.session = $2 THEN agents.registered ELSE now() END
    WHERE ($7 AND agents.caller = $3) OR agents.session = $2 OR NOT agent_is_online(agents)
RETURNING node;
