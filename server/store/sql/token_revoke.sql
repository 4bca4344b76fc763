-- Revokes a token, and gives a row if there is one.
-- $1 id
UPDATE tokens SET revoked = coalesce(revoked, now()) WHERE id = $1 RETURNING id;
