-- Deletes a stored profile.
-- $1 its name's key
DELETE FROM devices WHERE name_key = $1 RETURNING name;
