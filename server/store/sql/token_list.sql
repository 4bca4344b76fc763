-- Tokens as JSON, without their hashes.
-- $1 id or NULL, $2 the project that they are confined to, or NULL for every token
SELECT json_build_object(
           'id', id, 'name', name, 'scope', scope, 'state', token_state(tokens),
           'project', (SELECT name FROM projects WHERE id = project_id), 'nodes', nodes,
           'created', iso_time(created), 'expires', iso_time(expires),
           'revoked', iso_time(revoked), 'last_used', iso_time(last_used))::text AS json
FROM tokens
WHERE ($1::bigint IS NULL OR id = $1) AND ($2::bigint IS NULL OR project_id = $2)
ORDER BY id;
