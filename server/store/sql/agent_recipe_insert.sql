-- Adds a recipe to an agent.
-- $1 node, $2 suites, $3 name, $4 impl, $5 backend, $6 whether it checks out, $7 whether it imports,
-- $8 whether it takes the whole node
INSERT INTO agent_recipes (node, suites, name, impl, backend, checks_out, imports, takes_node)
VALUES ($1, to_jsonb($2::text[]), $3, $4, $5, $6, $7, $8)
ON CONFLICT DO NOTHING;
