-- Forgets an agent's devices and recipes.
-- $1 node
WITH devices AS (DELETE FROM agent_devices WHERE node = $1)
DELETE FROM agent_recipes WHERE node = $1;
