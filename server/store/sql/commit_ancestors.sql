-- For each of the commits, the nearest of its ancestors that is among them, as it is spelled there.
-- One that has none gets the time of its first run instead.
-- When one alone has found none, it is the oldest, and walks no further. The functions are slow
-- beside a plain match, and so come second.
-- $1 the commits, each once; $2 a JSON object that lists those of hex digits by their first seven;
-- $3 the length that they all have, or 0; $4 suite and $5 branches (NULL for any), of first runs
WITH RECURSIVE walk (start, hash, ancestor, steps, unplaced_count) AS (
    SELECT start, start, NULL::text, 0, cardinality($1)::bigint FROM unnest($1::text[]) AS start
    UNION ALL
    SELECT start, parent, found, steps + 1, unplaced_count - count(found) OVER ()
    FROM (
        SELECT *, nullif(CASE
            WHEN parent = ANY ($1) THEN parent
            WHEN octet_length(parent) <> $3 THEN (
                SELECT name FROM jsonb_array_elements_text($2::jsonb -> left(parent, 7)) AS name
                WHERE length(name) <> length(parent) AND commit_is_same(name, parent)
                LIMIT 1)
            END, start) AS found
        FROM (
            SELECT start, steps, unplaced_count,
                   coalesce((SELECT parent FROM commits WHERE hash = walk.hash),
                            commit_parent(hash)) AS parent
            FROM walk
            WHERE hash IS NOT NULL AND ancestor IS NULL AND unplaced_count > 1 AND steps < 500
            OFFSET 0
        ) AS climbed
        OFFSET 0
    ) AS matched
)
SELECT start AS commit, ancestor, CASE WHEN ancestor IS NULL THEN (
           SELECT min(time) FROM (SELECT * FROM runs WHERE commit = start OFFSET 0) AS own
           WHERE suite = $4 AND ($5::text[] IS NULL OR branch = ANY ($5)) AND NOT dirty) END AS first_time
FROM (SELECT start, max(ancestor) AS ancestor FROM walk GROUP BY start) AS walked;
