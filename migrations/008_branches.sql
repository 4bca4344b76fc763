-- Each long-lived branch has a history and alerts of its own.

ALTER TABLE runs
    ADD COLUMN target_branch  text    NOT NULL DEFAULT '',
    ADD COLUMN default_branch text    NOT NULL DEFAULT '',
    ADD COLUMN merge_base     text    NOT NULL DEFAULT '',
    ADD COLUMN shallow        boolean NOT NULL DEFAULT false;

-- The branches of a suite are read from its runs, so a run that is deleted leaves no trace in them.
CREATE INDEX runs_by_usual_branch ON runs (suite, impl, branch, id)
    WHERE branch IN ('main', 'master', '', 'develop') AND NOT dirty;
CREATE INDEX runs_by_target_branch ON runs (suite, impl, target_branch, branch)
    WHERE target_branch <> '';
CREATE INDEX runs_with_default_branch ON runs (suite, impl, id)
    WHERE default_branch <> '' AND branch = default_branch AND NOT dirty;

-- Those of the usual names that have clean runs, the likeliest default first.
CREATE FUNCTION usual_branches(of_suite text, of_impl text) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT name FROM unnest('{main, master, "", develop}'::text[]) AS name, LATERAL (
            SELECT FROM runs
            WHERE (suite, impl, branch) = (of_suite, of_impl, name)
              AND branch IN ('main', 'master', '', 'develop') AND NOT dirty
            LIMIT 1) AS measured);
END
$$;

-- The branch that a run with none belongs to, and that pages show unless asked for another. Only
-- its own runs can name it, since an old clone on some topic may still know an earlier default.
-- Its plans are kept, since making them afresh would add a third to a small comparison's time.
CREATE FUNCTION default_branch_of(of_suite text, of_impl text) RETURNS text
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN coalesce(
        (SELECT header::json ->> 'main_branch' FROM suites WHERE name = of_suite),
        (SELECT default_branch FROM runs
         WHERE (suite, impl) = (of_suite, of_impl)
           AND default_branch <> '' AND branch = default_branch AND NOT dirty
         ORDER BY suite DESC, impl DESC, id DESC
         LIMIT 1),
        nullif((usual_branches(of_suite, of_impl))[1], ''),
        'main');
END
$$;

CREATE FUNCTION was_renamed_to_main(of_suite text, of_impl text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN default_branch_of(of_suite, of_impl) = 'main' AND (
        SELECT max(id) FROM runs WHERE (suite, impl, branch) = (of_suite, of_impl, 'master') AND NOT dirty
    ) < (
        SELECT min(id) FROM runs WHERE (suite, impl, branch) = (of_suite, of_impl, 'main') AND NOT dirty);
END
$$;

-- The default one first. A master that has had no run since main's first is main under its old name,
-- and is a default too. A topic is the target of those that are stacked on it, so being a target
-- takes a fitting name.
CREATE FUNCTION long_lived_branches(of_suite text, of_impl text)
RETURNS TABLE (name text, is_default boolean) LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH RECURSIVE targets (name) AS (
        SELECT ''::text
        UNION ALL
        SELECT (SELECT min(target_branch) FROM runs
                WHERE (suite, impl) = (of_suite, of_impl)
                  AND target_branch > name AND target_branch <> '')
        FROM targets
        WHERE name IS NOT NULL
    ), named (name, rank) AS (
        SELECT default_branch_of(of_suite, of_impl), 0
        UNION ALL
        SELECT name, CASE WHEN name = 'master' AND was_renamed_to_main(of_suite, of_impl)
                          THEN 1 ELSE 2 END
        FROM unnest(usual_branches(of_suite, of_impl)) AS name
        UNION ALL
        SELECT name, 2 FROM targets
        WHERE name ~* '^((releases?|rel|stable|support|maint|staging|next|dev|trunk|main|master|develop)($|/|[-_.]?v?\d)|v?\d+\.)'
           OR (SELECT true FROM runs
               WHERE (suite, impl, target_branch, branch) = (of_suite, of_impl, name, name)
                 AND target_branch <> ''
               LIMIT 1)
    )
    SELECT name, min(rank) < 2
    FROM named
    WHERE name <> ''
    GROUP BY name
    ORDER BY min(rank), name;
END
$$;

ALTER TABLE alerts ADD COLUMN branch text NOT NULL DEFAULT '';
UPDATE alerts
SET branch = coalesce((SELECT runs.branch FROM runs
                       WHERE id IN (found_run_id, bad_run_id, good_run_id)
                       ORDER BY id = found_run_id DESC, id DESC
                       LIMIT 1), '');

-- A suite may also have a budget for its whole step: a share of it, or in `fraction` seconds.
ALTER TABLE thresholds
    ADD COLUMN is_budget boolean NOT NULL DEFAULT false,
    ADD COLUMN is_time   boolean NOT NULL DEFAULT false,
    DROP CONSTRAINT thresholds_pkey,
    ADD PRIMARY KEY (suite, cases, is_budget);
