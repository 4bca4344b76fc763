-- The stored profiles that answer to any of some names.
-- $1 the names' keys
SELECT DISTINCT name_key, name, definition
FROM devices
JOIN device_names USING (name_key)
WHERE key = ANY ($1::text[]);
