-- Streams, to which runs, pins, scans and alerts point; and case sets, which say once what the
-- results of many runs are of.

DROP FUNCTION run_changed, run_tally, run_summarise CASCADE;
DROP TABLE run_tallies, run_medians;

-- Stands for the way of measuring that an env states. It reads the same names as run_method_names.
CREATE FUNCTION method_of(env jsonb) RETURNS uuid
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    stated jsonb := jsonb_build_array(env ->> 'timer', env ->> 'cache', env ->> 'warm_up',
                                      env ->> 'launch');
BEGIN
    RETURN encode(substr(sha256(convert_to(stated::text, 'UTF8')), 1, 16), 'hex');
END
$$;

-- The runs that are each other's history. Of the environment only the method is part of it, so that
-- a history outlives a driver upgrade.
CREATE TABLE streams (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash         uuid   NOT NULL UNIQUE,  -- of the next eight, since the nodes can outgrow an index key
    suite        text   NOT NULL,
    impl         text   NOT NULL,
    device       text   NOT NULL,
    node         text   NOT NULL,
    nodes        jsonb  NOT NULL,  -- in order of name
    device_index smallint,
    origin       text   NOT NULL,
    method       uuid   NOT NULL,
    run_count    bigint NOT NULL DEFAULT 0,
    is_large     boolean NOT NULL DEFAULT false  -- it has had a large run, or history
) WITH (fillfactor = 70);
CREATE INDEX streams_by_place ON streams (suite, impl, device);

-- Judging such a run is work of its own kind, which nothing small should have to wait for.
CREATE FUNCTION run_is_large(result_count integer) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT result_count > 10000
$$;

-- Finds or adds one. It looks first, because each conflict would use up an id.
CREATE FUNCTION stream_intern(suite text, impl text, device text, node text, nodes jsonb,
                              device_index smallint, origin text, method uuid) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    sorted jsonb := (SELECT coalesce(jsonb_agg(name ORDER BY name COLLATE "C"), '[]')
                     FROM jsonb_array_elements_text(nodes) AS name);
    names  jsonb := jsonb_build_array(suite, impl, device, node, sorted, device_index, origin,
                                      method);
    wanted uuid  := encode(substr(sha256(convert_to(names::text, 'UTF8')), 1, 16), 'hex');
BEGIN
    IF NOT EXISTS (SELECT FROM streams WHERE hash = wanted) THEN
        INSERT INTO streams (hash, suite, impl, device, node, nodes, device_index, origin, method)
        VALUES (wanted, suite, impl, device, node, sorted, device_index, origin, method)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN (SELECT id FROM streams WHERE hash = wanted);
END
$$;

-- Shared by runs whose results differ only in their order, figures, checks and tags.
CREATE TABLE case_sets (
    id         bigint  GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash       uuid    NOT NULL UNIQUE,  -- of its slots, as server/store/case_sets.c makes it
    slot_count integer NOT NULL,
    -- Servers cache a set's slots, and after a restore or a failover its id may be another's.
    stamp      bigint  NOT NULL DEFAULT uuid_hash_extended(gen_random_uuid(), 0)
);

-- No foreign keys: they would double the cost of a new sweep, and neither table loses rows.
CREATE TABLE slots (
    case_set_id      bigint  NOT NULL,
    case_id          bigint  NOT NULL,
    slot             integer NOT NULL,  -- from 0, in order of the case's hash and then the config
    position         integer NOT NULL,  -- in the first document that had this set
    higher_is_better boolean NOT NULL,
    config           text    NOT NULL,
    unit             text    NOT NULL,
    label            text    NOT NULL,
    PRIMARY KEY (case_set_id, slot)
);

ALTER TABLE results RENAME TO old_results;

-- A row is a block of up to 128 results that are neighbours in their run's document, and each array
-- has an element for each. An array that would have only NULLs is NULL.
CREATE TABLE results (
    run_id        bigint     NOT NULL,
    block         integer    NOT NULL,  -- from 0, with no gaps
    slots         integer[]  NOT NULL,  -- in the run's case set
    checks        smallint[] NOT NULL,  -- 0 unchecked, 1 passed, 2 failed, 3 skipped
    sample_counts integer[]  NOT NULL,  -- as measured
    samples       bytea      NOT NULL,  -- little-endian IEEE 754 doubles, result after result
    deviations    double precision[],   -- of those whose only sample is now their median
    calls         double precision[],
    tags          text[],               -- JSON objects
    reasons       text[]
) WITH (toast_tuple_target = 4080);
ALTER TABLE results ALTER samples SET STORAGE EXTERNAL;  -- doubles do not compress

-- A run's figures in one piece, so that a history is a row for each run and not for each result.
-- Both columns are big-endian, with an item for each slot, and a slice can be read alone.
CREATE TABLE run_medians (
    run_id    bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    medians   bytea  NOT NULL,  -- doubles: infinite if failed, NaN if skipped
    addresses bytea  NOT NULL   -- integers: 128 times the result's block, plus its place there
);
ALTER TABLE run_medians ALTER medians SET STORAGE EXTERNAL, ALTER addresses SET STORAGE EXTERNAL;

CREATE TEMPORARY VIEW slotted AS
SELECT run_id, position, "check", samples, tags, reason, value, dropped_count, dropped_deviation,
       case_id, cases.hash AS case_hash, config, unit, higher_is_better,
       coalesce(label, '') AS label,
       row_number() OVER (PARTITION BY run_id ORDER BY cases.hash, config COLLATE "C") - 1 AS slot
FROM old_results
JOIN series ON series.id = series_id
JOIN cases ON cases.id = case_id;

CREATE TEMPORARY TABLE packed AS
SELECT run_id,
       encode(substr(sha256(string_agg(
           convert_to(replace(case_hash::text, '-', ''), 'UTF8') || '\x00'::bytea
           || convert_to(config, 'UTF8') || '\x00'::bytea
           || convert_to(unit, 'UTF8') || '\x00'::bytea
           || CASE WHEN higher_is_better THEN 'higher' ELSE 'lower' END::bytea || '\x00'::bytea
           || convert_to(label, 'UTF8') || '\x00'::bytea,
           '' ORDER BY slot)), 1, 16), 'hex')::uuid AS hash,
       string_agg(float8send(CASE WHEN "check" = 2 THEN 'Infinity' ELSE coalesce(value, 'NaN') END),
                  '' ORDER BY slot) AS medians,
       string_agg(int4send(position), '' ORDER BY slot) AS addresses, count(*) AS slot_count
FROM slotted
GROUP BY run_id;

INSERT INTO run_medians SELECT run_id, medians, addresses FROM packed;
INSERT INTO case_sets (hash, slot_count)
SELECT hash, min(slot_count) FROM packed GROUP BY hash ORDER BY min(run_id);
INSERT INTO slots
SELECT case_sets.id, case_id, slot, position, higher_is_better, config, unit, label
FROM (SELECT hash, min(run_id) AS first_id FROM packed GROUP BY hash) AS firsts
JOIN case_sets USING (hash),
LATERAL (SELECT * FROM slotted WHERE run_id = first_id OFFSET 0) AS first_results;
CREATE INDEX slots_by_case ON slots (case_id);

INSERT INTO results
SELECT run_id, position / 128, array_agg(slot ORDER BY position), array_agg("check" ORDER BY position),
       array_agg(coalesce(dropped_count, length(samples) / 8) ORDER BY position),
       string_agg(samples, '' ORDER BY position),
       CASE WHEN count(dropped_count) > 0 THEN array_agg(dropped_deviation ORDER BY position) END, NULL,
       CASE WHEN count(tags) > 0 THEN array_agg(tags ORDER BY position) END,
       CASE WHEN count(reason) > 0 THEN array_agg(reason ORDER BY position) END
FROM slotted
GROUP BY run_id, position / 128;

-- `time` now orders runs, so a run that is dated in the future keeps that date apart.
ALTER TABLE runs
    DROP COLUMN case_set,
    ADD COLUMN stream_id   bigint REFERENCES streams,
    ADD COLUMN case_set_id bigint REFERENCES case_sets,
    ADD COLUMN partial     boolean NOT NULL DEFAULT false,
    ADD COLUMN stated_time timestamptz,
    ADD COLUMN method      uuid NOT NULL GENERATED ALWAYS AS (method_of(env)) STORED;

WITH places AS MATERIALIZED (
    SELECT ids,
           stream_intern(suite, impl, device, node, nodes, device_index, origin, method) AS stream_id
    FROM (SELECT suite, impl, device, node, nodes, device_index, origin, method, array_agg(id) AS ids
          FROM runs
          GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
          ORDER BY min(id)) AS grouped
)
UPDATE runs
SET stream_id = places.stream_id, case_set_id = case_sets.id,
    time = CASE WHEN time > received + interval '1 minute' THEN received ELSE time END,
    stated_time = CASE WHEN time > received + interval '1 minute' THEN time END
FROM places, unnest(ids) AS member (id)
JOIN packed ON packed.run_id = member.id
JOIN case_sets USING (hash)
WHERE runs.id = member.id;

UPDATE streams SET run_count = counted.run_count, is_large = run_is_large(most_results)
FROM (SELECT stream_id, count(*) AS run_count, max(result_count) AS most_results
      FROM runs GROUP BY stream_id) AS counted
WHERE id = stream_id;

ALTER TABLE runs ALTER stream_id SET NOT NULL, ALTER case_set_id SET NOT NULL;
CREATE INDEX runs_by_stream ON runs (stream_id, time, id);
CREATE INDEX runs_by_method ON runs (suite, impl, device, method, time, id);
-- Finds the runs of a case that seldom runs, however many others lie between them.
CREATE INDEX runs_by_case_set ON runs (stream_id, case_set_id, time, id)
    WHERE rerun_of = '' AND NOT dirty;

DROP VIEW slotted;
DROP TABLE packed, old_results, series;
ALTER TABLE results ADD PRIMARY KEY (run_id, block), ADD FOREIGN KEY (run_id) REFERENCES runs ON DELETE CASCADE;

-- Each link belongs to the first stored run that told of it, so that it can go when that run does.
DROP TABLE commits;
CREATE TABLE commits (
    hash   text   PRIMARY KEY,
    parent text   NOT NULL,  -- the first
    run_id bigint NOT NULL
);

CREATE FUNCTION run_links(commit text, ancestry jsonb) RETURNS TABLE (hash text, parent text)
LANGUAGE sql IMMUTABLE AS $$
    SELECT hash, parent
    FROM (SELECT lag(parent, 1, commit) OVER () AS hash, parent
          FROM jsonb_array_elements_text(ancestry) AS parent) AS line
    WHERE commit <> '' AND parent <> hash
$$;

INSERT INTO commits
SELECT DISTINCT ON (hash COLLATE "C") hash, parent, id
FROM runs, run_links(commit, ancestry)
ORDER BY hash COLLATE "C", id;
CREATE INDEX commits_by_stem ON commits (commit_stem(hash));
CREATE INDEX commits_by_parent ON commits (commit_stem(parent));
CREATE INDEX commits_by_run ON commits (run_id);

-- A pin stands for every stream of its suite, impl and device.
ALTER TABLE pins ADD COLUMN stream_id bigint REFERENCES streams;
UPDATE pins
SET stream_id = stream_intern(pins.suite, runs.impl, runs.device, node, nodes, device_index, origin,
                              method)
FROM runs
WHERE runs.id = run_id;
ALTER TABLE pins
    DROP COLUMN suite, DROP COLUMN impl, DROP COLUMN device,
    DROP CONSTRAINT pins_run_id_fkey, ADD FOREIGN KEY (run_id) REFERENCES runs,
    ADD PRIMARY KEY (stream_id);

-- Series that a suite, impl and device may stop measuring.
CREATE TABLE removals (
    stream_id bigint      NOT NULL REFERENCES streams,
    case_id   bigint      NOT NULL REFERENCES cases,
    config    text        NOT NULL,
    run_id    bigint      NOT NULL,  -- that lacked it; an acceptance outlives its run
    created   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (stream_id, case_id, config)
);

-- A row for each run that its stream has yet to be searched after. Writers only add rows, so none
-- waits for a search.
ALTER TABLE pending_scans
    ADD COLUMN stream_id bigint REFERENCES streams,
    ADD COLUMN due       timestamptz NOT NULL DEFAULT now();  -- later after a search that failed
UPDATE pending_scans SET stream_id = runs.stream_id FROM runs WHERE runs.id = run_id;
ALTER TABLE pending_scans ALTER stream_id SET NOT NULL;

-- The streams of a suite, impl and device share alerts, and so an advisory lock.
CREATE FUNCTION alert_lock_key(suite text, impl text, device text) RETURNS bigint
LANGUAGE sql STABLE AS $$
    SELECT hashtextextended(ARRAY[current_schema, suite, impl, device]::text, 0)
$$;

ALTER TABLE alerts
    ADD COLUMN stream_id bigint REFERENCES streams,
    ADD COLUMN is_pooled boolean NOT NULL DEFAULT false,  -- found in the history of several streams
    ADD COLUMN kind      text    NOT NULL DEFAULT 'step' CHECK (kind IN ('step', 'drift', 'failure')),
    ALTER change DROP NOT NULL;
UPDATE alerts
SET stream_id = coalesce(
    (SELECT runs.stream_id FROM runs
     WHERE runs.id IN (found_run_id, bad_run_id, good_run_id)
       AND (runs.suite, runs.impl, runs.device) = (alerts.suite, alerts.impl, alerts.device)
       AND alerts.node IN ('', runs.node)
     ORDER BY runs.id = found_run_id DESC, runs.id
     LIMIT 1),
    stream_intern(suite, impl, device, node, '[]', NULL, 'measured', method_of('{}')));
UPDATE alerts SET is_pooled = true
FROM streams
WHERE streams.id = stream_id AND streams.node <> alerts.node;
ALTER TABLE alerts
    DROP COLUMN suite, DROP COLUMN impl, DROP COLUMN device, DROP COLUMN node,
    ALTER stream_id SET NOT NULL;
CREATE INDEX alerts_by_stream ON alerts (stream_id, id);
