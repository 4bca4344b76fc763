-- The projects that have a schema of their own.
-- Its plan may be kept.
SELECT id FROM projects WHERE id <> 1 ORDER BY id;
