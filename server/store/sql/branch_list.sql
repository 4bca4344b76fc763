-- The long-lived branches of a suite and impl, the default one first. A master that has had no run
-- since main's first is main under its old name, and is a default too.
-- A topic is the target of those that are stacked on it, so being a target takes a fitting name.
-- $1 suite, $2 impl
WITH RECURSIVE targets (name) AS (
    SELECT ''::text
    UNION ALL
    SELECT (SELECT min(target_branch) FROM runs
            WHERE (suite, impl) = ($1, $2) AND target_branch > name AND target_branch <> '')
    FROM targets
    WHERE name IS NOT NULL
), named (name, rank) AS (
    SELECT default_branch_of($1, $2), 0
    UNION ALL
    SELECT name, CASE WHEN name = 'master' AND was_renamed_to_main($1, $2) THEN 1 ELSE 2 END
    FROM unnest(usual_branches($1, $2)) AS name
    UNION ALL
    SELECT name, 2 FROM targets
    WHERE name ~* '^((releases?|rel|stable|support|maint|staging|next|dev|trunk|main|master|develop)($|/|[-_.]?v?\d)|v?\d+\.)'
       OR (SELECT true FROM runs
           WHERE (suite, impl, target_branch, branch) = ($1, $2, name, name) AND target_branch <> ''
           LIMIT 1)
)
SELECT name, min(rank) < 2 AS is_default
FROM named
WHERE name <> ''
GROUP BY name
ORDER BY min(rank), name;
