-- Tokens as JSON, without their hashes.
-- $1 id or NULL
SELECT json_build_object(
           'id', id, 'name', name, 'scope', scope, 'state', token_state(tokens),
           'created', iso_time(created), 'expires', iso_time(expires),
           'revoked', iso_time(revoked), 'last_used', iso_time(last_used))::text AS json
FROM tokens
WHERE $1::bigint IS NULL OR id = $1
ORDER BY id;
