-- Forgets a project, with its tokens and members.
-- $1 id
DELETE FROM projects WHERE id = $1;
