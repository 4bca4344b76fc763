-- Projects, with the scopes that someone has in each as a member.
-- $1 name or NULL, $2 the names of a person and of their groups, or NULL
-- Its plan may be kept.
SELECT id, name, is_private, iso_time(created) AS created,
       (SELECT count(*) FROM projects) AS project_count,
       (SELECT scope FROM members
        WHERE project_id = projects.id AND members.name = ANY ($2::text[])
        ORDER BY array_position(ARRAY['admin', 'submit', 'read'], scope)
        LIMIT 1) AS member_scope
FROM projects
WHERE $1::text IS NULL OR lower(name) = lower($1)
ORDER BY id <> 1, lower(name);
