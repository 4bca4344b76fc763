-- The ids of those series that exist, with their places in the list, from 0.
-- $1 hashes
SELECT wanted.position - 1 AS position, series.id
FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (hash, position)
JOIN series USING (hash);
