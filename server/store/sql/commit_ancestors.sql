-- For each of the commits, the nearest of its ancestors that is among them.
-- $1 the commits
WITH RECURSIVE walk (start, hash, steps) AS (
    SELECT hash, parent, 1 FROM commits WHERE hash = ANY ($1::text[])
    UNION ALL
    SELECT walk.start, commits.parent, walk.steps + 1
    FROM walk
    JOIN commits USING (hash)
    WHERE walk.hash <> ALL ($1) AND walk.steps < 500
)
SELECT start AS commit, hash AS ancestor FROM walk WHERE hash = ANY ($1);
