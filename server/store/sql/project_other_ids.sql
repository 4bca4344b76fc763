-- The projects that have a schema of their own.
SELECT id FROM projects WHERE id <> 1 ORDER BY id;
