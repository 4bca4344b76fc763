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
CREATE FUNCTION default_branch_of(of_suite text, of_impl text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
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

ALTER TABLE alerts ADD COLUMN branch text NOT NULL DEFAULT '';
UPDATE alerts
SET branch = coalesce((SELECT runs.branch FROM runs
                       WHERE id IN (found_run_id, bad_run_id, good_run_id)
                       ORDER BY id = found_run_id DESC, id DESC
                       LIMIT 1), '');
