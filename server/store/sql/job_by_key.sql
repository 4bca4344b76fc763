-- The job with a key, and whether it asks for the same.
-- $1 key, $2 the request as JSON, $3 its cases
SELECT id, request = $2 AND cases IS NOT DISTINCT FROM $3 AS is_same FROM jobs WHERE key = $1;
