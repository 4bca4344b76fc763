-- A project's members as JSON.
-- $1 project
SELECT json_build_object('name', name, 'scope', scope)::text AS json
FROM members
WHERE project_id = $1
ORDER BY name;
