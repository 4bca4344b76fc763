-- Notes a heartbeat. No row: the node is unknown. Not is_own: another process speaks for it.
-- $1 node, $2 session, $3 whether it is the agent's last, $4 caller
UPDATE agents
SET seen = CASE WHEN session = $2 THEN now() ELSE seen END,
    caller = CASE WHEN session = $2 THEN $4 ELSE caller END,
    is_stopped = CASE WHEN session = $2 THEN $3 ELSE is_stopped END
WHERE node = $1
RETURNING session = $2 AS is_own;
