-- The newest run of the nearest ancestor that this impl and device have measured.
-- $1 commit, $2 impl, $3 device
WITH RECURSIVE walk (hash, steps) AS (
    SELECT parent, 1 FROM commits WHERE hash = $1
    UNION ALL
    SELECT parent, steps + 1
    FROM walk
    JOIN commits USING (hash)
    WHERE steps < 500
      AND NOT EXISTS (SELECT FROM runs WHERE commit = walk.hash AND impl = $2 AND device = $3)
)
SELECT time, id
FROM walk
JOIN runs ON commit = hash AND impl = $2 AND device = $3
ORDER BY time DESC, id DESC
LIMIT 1;
