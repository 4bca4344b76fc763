-- Adds a token. Those of a project are numbered within it.
-- $1 name, $2 scope, $3 hash, $4 days until it expires or NULL, $5 project or NULL, $6 nodes or NULL
WITH counted AS (
    UPDATE projects SET token_count = token_count + 1
    WHERE id = $5 AND id <> 1
    RETURNING project_id_offset(id) + token_count AS id
)
INSERT INTO tokens (id, name, scope, hash, expires, project_id, nodes, newest_project_id)
VALUES (coalesce((SELECT id FROM counted), nextval(pg_get_serial_sequence('tokens', 'id'))),
        $1, $2, $3, now() + make_interval(days => $4), $5, $6, (SELECT max(id) FROM projects))
RETURNING id;
