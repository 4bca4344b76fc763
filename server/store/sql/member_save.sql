-- Adds a member, or changes one's scope.
-- $1 project, $2 name, $3 scope
INSERT INTO members VALUES ($1, $2, $3)
ON CONFLICT (project_id, name) DO UPDATE SET scope = $3
RETURNING json_build_object('name', name, 'scope', scope)::text AS json;
