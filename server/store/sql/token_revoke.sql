-- Revokes a token.
-- $1 id
UPDATE tokens SET revoked = coalesce(revoked, now()) WHERE id = $1;
