-- Runs and their results, suites, and what the regression gate keeps.
--
-- A name that was not given is '', not NULL, so that "the same device" is a plain, indexable
-- equality. Columns of type uuid hold the first 16 bytes of a SHA-256.

-- What was computed and what was measured.
CREATE TABLE cases (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash   uuid   NOT NULL UNIQUE,  -- of the canonical form, which can outgrow an index key
    op     text   NOT NULL,
    metric text   NOT NULL,
    params jsonb  NOT NULL
);

-- One case, run by one piece of code in one place: the thing that has a history. The environment
-- is not part of it, so that a history outlives a driver upgrade.
CREATE TABLE series (
    id               bigint   GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash             uuid     NOT NULL UNIQUE,
    case_id          bigint   NOT NULL REFERENCES cases,
    impl             text     NOT NULL,
    config           text     NOT NULL,
    device           text     NOT NULL,
    node             text     NOT NULL,
    device_index     smallint,
    unit             text     NOT NULL,
    higher_is_better boolean  NOT NULL
);
CREATE INDEX series_by_case ON series (case_id);

CREATE TABLE runs (
    id           bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    identity     uuid        NOT NULL UNIQUE,  -- of the key, or without one of the content as sent
    key          text        NOT NULL,
    suite        text        NOT NULL,
    impl         text        NOT NULL,
    device       text        NOT NULL,
    node         text        NOT NULL,
    nodes        jsonb       NOT NULL,
    device_index smallint,
    env          jsonb       NOT NULL,
    commit       text        NOT NULL,
    branch       text        NOT NULL,
    ancestry     jsonb       NOT NULL,  -- as it was sent; commits has it in usable form
    rerun_of     text        NOT NULL,
    dirty        boolean     NOT NULL,
    time         timestamptz NOT NULL,
    origin       text        NOT NULL CHECK (origin IN ('measured', 'published', 'simulated')),
    credit       text        NOT NULL,
    received     timestamptz NOT NULL DEFAULT now(),
    result_count integer     NOT NULL CHECK (result_count > 0),
    failed_count integer     NOT NULL,
    -- Of the results less their figures. Runs that share it answer a selector alike, so a search
    -- for "the newest run with this config" opens one of each outline and not every run.
    outline      uuid        NOT NULL
);
CREATE INDEX runs_by_time ON runs (time, id);
CREATE INDEX runs_by_suite ON runs (suite, time, id);
CREATE INDEX runs_by_place ON runs (impl, device, time, id);
-- Lists each suite, implementation and device without reading their runs, and finds the history of
-- one that seldom runs.
CREATE INDEX runs_by_suite_and_place ON runs (suite, impl, device, time, id);
CREATE INDEX runs_by_commit ON runs (commit text_pattern_ops);
CREATE INDEX runs_by_key ON runs (key) WHERE key <> '';
CREATE INDEX runs_by_rerun ON runs (rerun_of) WHERE rerun_of <> '';

-- No foreign keys: they would double the cost of ingest. A run's results are written and deleted
-- in the same transaction as the run, and series are never deleted. Wide columns come first, to
-- avoid padding.
CREATE TABLE results (
    run_id    bigint           NOT NULL,
    series_id bigint           NOT NULL,
    time      timestamptz      NOT NULL,  -- the run's, for the history index
    value     double precision,           -- the median sample; NULL when failed or skipped
    position  integer          NOT NULL,  -- in the run document
    "check"   smallint         NOT NULL,  -- 0 unchecked, 1 passed, 2 failed, 3 skipped
    samples   bytea            NOT NULL,  -- little-endian IEEE 754 doubles
    label     text,
    tags      text,                       -- a JSON object
    reason    text,
    PRIMARY KEY (run_id, series_id)
) WITH (autovacuum_vacuum_insert_scale_factor = 0.02);  -- index-only scans need a recent vacuum
CREATE INDEX results_history ON results (series_id, time, run_id) INCLUDE (value);

CREATE TABLE suites (
    name       text        PRIMARY KEY,
    header     text        NOT NULL,  -- JSON: the definition less its cases, for lists
    definition text        NOT NULL,  -- JSON, with sweeps expanded
    updated    timestamptz NOT NULL DEFAULT now()
);

-- Each commit's first parent, from the ancestries that clients send.
CREATE TABLE commits (
    hash   text PRIMARY KEY,
    parent text NOT NULL
);

-- The run that stands as the baseline in place of the history.
CREATE TABLE pins (
    suite   text        NOT NULL,
    impl    text        NOT NULL,
    device  text        NOT NULL,
    run_id  bigint      NOT NULL REFERENCES runs ON DELETE CASCADE,
    created timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (suite, impl, device)
);

CREATE TABLE thresholds (
    suite    text             NOT NULL,
    cases    text             NOT NULL,  -- a selector; '' for the whole suite
    fraction double precision NOT NULL CHECK (fraction >= 0),
    PRIMARY KEY (suite, cases)
);

-- Runs whose history has yet to be searched for steps.
CREATE TABLE pending_scans (
    run_id bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE
);

-- Cases that became slower together. The run ids are not foreign keys: an alert outlives its runs.
CREATE TABLE alerts (
    id              bigint           GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    state           text             NOT NULL
                                     CHECK (state IN ('open', 'acknowledged', 'expected', 'resolved')),
    suite           text             NOT NULL,
    impl            text             NOT NULL,
    device          text             NOT NULL,
    node            text             NOT NULL,  -- '' when found in the history of several
    title           text             NOT NULL,
    change          double precision NOT NULL,  -- of the median case: 0.2 is 20% slower
    cases           text             NOT NULL,  -- JSON results, whose samples are before and after
    good_run_id     bigint           NOT NULL,
    good_commit     text             NOT NULL,
    bad_run_id      bigint           NOT NULL,
    bad_commit      text             NOT NULL,
    restored_run_id bigint           NOT NULL,  -- the run that resolved it, or 0
    found_run_id    bigint,                     -- that first showed the step; a bisection moves bad_run_id
    cause           text             CHECK (cause IN ('code', 'node', 'environment', 'unclear')),
    cause_reason    text,
    note            text             NOT NULL,
    created         timestamptz      NOT NULL DEFAULT now(),
    updated         timestamptz      NOT NULL DEFAULT now()
);
CREATE INDEX alerts_by_place ON alerts (suite, impl, device, id);

CREATE TABLE webhooks (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    url    text   NOT NULL,
    format text   NOT NULL CHECK (format IN ('json', 'slack')),
    secret text   NOT NULL
);

-- The outbox. A row is written with the change that it announces, and deleted once delivered.
CREATE TABLE deliveries (
    id         bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    webhook_id bigint      NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    event      text        NOT NULL,
    body       text        NOT NULL,
    attempts   integer     NOT NULL DEFAULT 0,
    due        timestamptz DEFAULT now(),  -- NULL once given up
    last_error text
);
CREATE INDEX deliveries_by_due ON deliveries (due);
