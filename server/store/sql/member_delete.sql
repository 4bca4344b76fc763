-- Removes a member, and gives a row if there was one.
-- $1 project, $2 name
DELETE FROM members WHERE (project_id, name) = ($1, $2)
RETURNING json_build_object('name', name, 'scope', scope)::text AS json;
