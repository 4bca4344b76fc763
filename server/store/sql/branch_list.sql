-- The long-lived branches of a suite and impl, the default one first. Besides the usual names, they
-- are those that any run has named as its target.
-- $1 suite, $2 impl
WITH RECURSIVE targets (name) AS (
    SELECT ''::text
    UNION ALL
    SELECT (SELECT min(target_branch) FROM runs
            WHERE (suite, impl) = ($1, $2) AND target_branch > name AND target_branch <> '')
    FROM targets
    WHERE name IS NOT NULL
)
SELECT name
FROM (SELECT default_branch_of($1, $2), 0
      UNION ALL SELECT unnest(usual_branches($1, $2)), 1
      UNION ALL SELECT name, 1 FROM targets) AS named (name, rank)
WHERE name <> ''
GROUP BY name
ORDER BY min(rank), name;
