-- The stored profile that answers to a name, or else the one that stands in for a built-in one.
-- $1 the name's key, $2 the key of the built-in profile that answers to it, or NULL
-- Its plan may be kept.
SELECT definition
FROM devices
JOIN device_names USING (name_key)
WHERE key = $1 OR name_key = $2
ORDER BY key = $1 DESC
LIMIT 1;
