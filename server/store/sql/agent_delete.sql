-- Forgets an agent. One that still runs registers again.
-- $1 node
DELETE FROM agents WHERE node = $1 RETURNING to_json(node)::text AS json;
