-- Notes that a token was used, unless another request is doing so.
-- $1 id
UPDATE tokens SET last_used = now()
WHERE id = (SELECT id FROM tokens WHERE id = $1 FOR UPDATE SKIP LOCKED);
