-- For each of the commits, the nearest of its ancestors that is among them, as it is spelled there.
-- When one alone has found none, it is the oldest, and walks no further. The functions are slow
-- beside a plain match, and so come second.
-- $1 the commits, each once; $2 a JSON object that lists those of hex digits by their first seven;
-- $3 the length that they all have, or 0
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
SELECT start AS commit, ancestor FROM walk WHERE ancestor IS NOT NULL;
