-- The token that has a hash.
-- $1 hash
-- Its plan may be kept.
SELECT id, name, scope, token_state(tokens) AS state, coalesce(project_id, 0) AS project_id,
       newest_project_id, array_to_string(nodes, ',') AS nodes,
       coalesce(last_used > now() - interval '1 minute', false) AS is_use_noted
FROM tokens
WHERE hash = $1;
