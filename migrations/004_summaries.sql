-- What is derived from runs and results so that reading stays quick however many there are.
-- Triggers keep it, so it is right whichever release wrote the run, as during a rolling upgrade.

-- Shared by runs of the same cases and configs, wherever they ran. The outline cannot say that:
-- it covers tags, and a GPU's clock and temperature differ in every run.
ALTER TABLE runs ADD COLUMN case_set bigint NOT NULL DEFAULT 0;

-- Without these, asking for a node, branch, device or env that seldom runs reads every run.
CREATE INDEX runs_by_node ON runs (node, impl, device, suite, time, id);
CREATE INDEX runs_by_nodes ON runs USING gin (nodes) WITH (fastupdate = off) WHERE nodes <> '[]';
CREATE INDEX runs_by_branch ON runs (branch, time, id);
CREATE INDEX runs_by_device ON runs (device, time, id);
CREATE INDEX runs_by_env ON runs USING gin (env jsonb_path_ops) WITH (fastupdate = off);

-- What every spelling of a commit has in common.
CREATE FUNCTION commit_stem(name text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN CASE WHEN ltrim(name, '0123456789abcdef') = '' THEN left(name, 7) ELSE name END;
END
$$;
CREATE INDEX runs_by_commit_stem ON runs (commit_stem(commit));
CREATE INDEX commits_by_stem ON commits (commit_stem(hash));

-- As its namesake in include/gemmwatch/commit.h.
CREATE FUNCTION commit_is_same(one text, other text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    shorter text := CASE WHEN length(one) < length(other) THEN one ELSE other END;
    longer  text := CASE WHEN length(one) < length(other) THEN other ELSE one END;
BEGIN
    RETURN one = other OR (
        starts_with(longer, shorter) AND length(shorter) >= 7
        AND ltrim(longer, '0123456789abcdef') = ''
        AND (length(longer) IN (40, 64) OR ltrim(shorter, '0123456789') <> ''));
END
$$;

-- Under whichever spelling it was recorded. Its plan is kept, as run_summarise's is.
CREATE FUNCTION commit_parent(child text) RETURNS text LANGUAGE plpgsql STABLE STRICT
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN coalesce(
        (SELECT parent FROM commits WHERE hash = child),
        (SELECT parent FROM commits
         WHERE commit_stem(hash) = commit_stem(child) AND commit_is_same(hash, child)
           AND NOT commit_is_same(parent, child)
         ORDER BY length(hash) DESC, hash
         LIMIT 1));
END
$$;

-- A run's usable figures in one piece, so that a history is a row for each run and not for each
-- result: pairs of a big-endian series id and double, in the order of the document.
CREATE TABLE run_medians (
    run_id  bigint   PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    detail  smallint NOT NULL,  -- 2 if it has labels, and 1 more if it has tags
    medians bytea    NOT NULL
);
ALTER TABLE run_medians ALTER medians SET STORAGE EXTERNAL;  -- doubles do not compress

-- The sum over a place's rows is how many runs it has. Writers only add rows, so none waits for
-- another.
CREATE TABLE run_tallies (
    suite     text   NOT NULL,
    impl      text   NOT NULL,
    device    text   NOT NULL,
    run_count bigint NOT NULL
);

-- Its plan is kept, and may have been made while the tables were nearly empty.
CREATE FUNCTION run_summarise(summarised_id bigint) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
BEGIN
    WITH summary AS (
        -- 46 bits each, so that the sum over the largest run still fits.
        SELECT sum((SELECT hashtextextended(config, case_id) & (1::bigint << 46) - 1
                    FROM series WHERE id = series_id)) AS case_set,
               2 * sign(count(label)) + sign(count(tags)) AS detail,
               string_agg(int8send(series_id) || float8send(value), '' ORDER BY position) AS medians
        FROM results
        WHERE run_id = summarised_id
    ), marked AS (
        UPDATE runs SET case_set = coalesce(summary.case_set, 0)
        FROM summary
        WHERE id = summarised_id
        RETURNING id, detail, coalesce(medians, '') AS medians
    )
    INSERT INTO run_medians SELECT id, detail, medians FROM marked;
END
$$;

CREATE FUNCTION run_tally(run runs, change bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO run_tallies VALUES (run.suite, run.impl, run.device, change);
    IF run.id % 32 = 0 THEN
        WITH folded AS (
            DELETE FROM run_tallies
            WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM run_tallies
                WHERE (suite, impl, device) IN (
                    SELECT suite, impl, device FROM run_tallies GROUP BY 1, 2, 3 HAVING count(*) > 1)
                FOR UPDATE SKIP LOCKED))
            RETURNING *
        )
        INSERT INTO run_tallies
        SELECT suite, impl, device, sum(run_count) FROM folded
        GROUP BY 1, 2, 3 HAVING sum(run_count) <> 0;
    END IF;
END
$$;

CREATE FUNCTION run_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        PERFORM run_summarise(NEW.id), run_tally(NEW, 1);
    ELSE
        PERFORM run_tally(OLD, -1);
    END IF;
    RETURN NULL;
END
$$;

-- At the commit, when the run's results are there too.
CREATE CONSTRAINT TRIGGER run_changed AFTER INSERT OR DELETE ON runs
DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION run_changed();

SELECT count(run_summarise(id)) FROM runs;
INSERT INTO run_tallies SELECT suite, impl, device, count(*) FROM runs GROUP BY 1, 2, 3;
