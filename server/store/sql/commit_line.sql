-- The commits from one to its descendant by first parents, as JSON, or none if they are not so linked.
-- $1 the ancestor, $2 the descendant
WITH RECURSIVE walk (hash, steps) AS (
    SELECT $2::text, 0
    UNION ALL
    SELECT CASE WHEN commit_is_same(parent, $1) THEN $1 ELSE parent END, steps + 1
    FROM walk, commit_parent(hash) AS parent
    WHERE hash <> $1 AND parent IS NOT NULL AND steps < 16384
)
SELECT to_json(hash)::text AS json
FROM walk
WHERE EXISTS (SELECT FROM walk WHERE hash = $1)
ORDER BY steps DESC;
