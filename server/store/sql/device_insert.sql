-- Adds a profile under all of its names.
-- $1 its name's key, $2 name, $3 definition, $4 the keys of its name and aliases
WITH added AS (
    INSERT INTO devices (name_key, name, definition) VALUES ($1, $2, $3) RETURNING name_key
)
INSERT INTO device_names (key, name_key)
SELECT unnest($4::text[]), name_key FROM added;
