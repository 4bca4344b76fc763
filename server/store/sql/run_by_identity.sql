-- The run that was stored under a key, or with this content.
-- $1 identity
SELECT id FROM runs WHERE identity = $1;
