-- Adds a project, and gives no row if the name is taken.
-- $1 name, $2 whether it is private
INSERT INTO projects (name, is_private)
SELECT $1, $2 WHERE NOT EXISTS (SELECT FROM projects WHERE lower(name) = lower($1))
RETURNING id, (SELECT count(*) FROM projects) AS earlier_count;
