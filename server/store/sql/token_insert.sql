-- Adds a token.
-- $1 name, $2 scope, $3 hash, $4 days until it expires or NULL
INSERT INTO tokens (name, scope, hash, expires)
VALUES ($1, $2, $3, now() + make_interval(days => $4))
RETURNING id;
