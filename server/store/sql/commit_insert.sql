-- Records a line of commits, each the first parent of the one before. Sorted, against deadlocks.
-- $1 the commits, newest first
INSERT INTO commits (hash, parent)
SELECT hash, parent
FROM unnest($1::text[], ($1::text[])[2:]) AS line (hash, parent)
WHERE parent <> hash AND NOT EXISTS (SELECT FROM commits WHERE commits.hash = line.hash)
ORDER BY hash
ON CONFLICT (hash) DO NOTHING;
