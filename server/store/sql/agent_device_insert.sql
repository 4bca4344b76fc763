-- Adds a device to an agent.
-- $1 node, $2 position, $3 backend, $4 model, $5 index, $6 env, $7 why it is busy
INSERT INTO agent_devices (node, position, backend, model, device_index, env, busy)
VALUES ($1, $2, $3, $4, $5, $6, $7);
