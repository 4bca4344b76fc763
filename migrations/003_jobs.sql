-- Agents, their jobs, schedules, confirming reruns and bisections.
--
-- As elsewhere, a name that was not given is ''. Run ids are not foreign keys where the row is a
-- record that should outlive the run.

CREATE TABLE agents (
    node       text             PRIMARY KEY,
    session    uuid             NOT NULL,  -- of the process that speaks for the node
    version    text             NOT NULL,
    labels     jsonb            NOT NULL,
    lease_s    double precision NOT NULL,  -- silent for this long, it is offline and loses its jobs
    is_stopped boolean          NOT NULL DEFAULT false,
    registered timestamptz      NOT NULL DEFAULT now(),
    seen       timestamptz      NOT NULL DEFAULT now()
) WITH (fillfactor = 50);

CREATE TABLE agent_devices (
    node         text    NOT NULL REFERENCES agents ON DELETE CASCADE,
    position     integer NOT NULL,  -- in the agent's list, whose first backend is its default
    backend      text    NOT NULL,
    device_index integer NOT NULL,
    model        text    NOT NULL,
    env          jsonb   NOT NULL,
    busy         text    NOT NULL,  -- why it is busy with other work
    PRIMARY KEY (node, position)
);

-- What the server needs to know of a recipe, which is none of its commands.
CREATE TABLE agent_recipes (
    node       text    NOT NULL REFERENCES agents ON DELETE CASCADE,
    name       text    NOT NULL,
    impl       text    NOT NULL,
    backend    text    NOT NULL,  -- whose devices it runs on
    suites     jsonb   NOT NULL,  -- empty for any
    checks_out boolean NOT NULL,
    imports    boolean NOT NULL,
    takes_node boolean NOT NULL,
    PRIMARY KEY (node, name)
);

CREATE TABLE jobs (
    id               bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key              text        UNIQUE,
    state            text        NOT NULL DEFAULT 'queued'
                                 CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    request          text        NOT NULL,  -- JSON: the job as submitted, less its cases
    cases            text,                  -- JSON; NULL for the whole suite
    case_count       integer,

    -- Copied from the request, for finding an agent.
    suite            text        NOT NULL,
    recipe           text        NOT NULL,
    node             text        NOT NULL,
    device           text        NOT NULL,
    backend          text        NOT NULL,
    device_index     integer,
    labels           jsonb       NOT NULL,
    needs_checkout   boolean     NOT NULL,
    needs_import     boolean     NOT NULL,  -- it has no cases that a backend could be given
    has_collectives  boolean     NOT NULL,
    priority         integer     NOT NULL,
    max_attempts     integer     NOT NULL,
    deadline         timestamptz NOT NULL,

    -- A fleet check is a row that no agent takes, and a part for each node or device.
    is_fleet         boolean     NOT NULL,
    parent_id        bigint      REFERENCES jobs ON DELETE CASCADE,

    purpose          text        NOT NULL CHECK (purpose IN ('request', 'schedule', 'rerun', 'bisection')),
    schedule         text        NOT NULL,
    alert_id         bigint,
    like_run_id      bigint,                -- the run that its own are to be compared with
    like_baseline_id bigint,

    attempts         integer     NOT NULL DEFAULT 0,
    not_before       timestamptz NOT NULL,
    leases           uuid[]      NOT NULL DEFAULT '{}',  -- all that were given out, the newest first
    lease_until      timestamptz,
    agent            text,
    agent_device     jsonb,
    takes_node       boolean     NOT NULL DEFAULT false,

    error            text,
    outcome          text,                  -- of the last attempt, if its agent reported one
    log              text        NOT NULL DEFAULT '',
    run_ids          bigint[]    NOT NULL DEFAULT '{}',
    baseline_run_ids bigint[]    NOT NULL DEFAULT '{}',
    created          timestamptz NOT NULL DEFAULT now(),
    started          timestamptz,
    ended            timestamptz
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
CREATE INDEX jobs_queued ON jobs (priority DESC, id) WHERE state = 'queued';
CREATE INDEX jobs_running ON jobs (agent) WHERE state = 'running';
CREATE INDEX jobs_by_state ON jobs (state, id);
CREATE INDEX jobs_by_parent ON jobs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX jobs_by_alert ON jobs (alert_id) WHERE alert_id IS NOT NULL;
CREATE INDEX jobs_by_like_run ON jobs (like_run_id) WHERE like_run_id IS NOT NULL;

-- When a server last looked at the leases. No agent can renew one while every server is down.
CREATE TABLE lease_watch (
    looked timestamptz NOT NULL
);
INSERT INTO lease_watch VALUES (now());

CREATE TABLE schedules (
    name        text        PRIMARY KEY,
    time_of_day time,
    days        text[]      NOT NULL,  -- such as 'mon'; empty for every day
    zone        text        NOT NULL,
    interval_s  bigint,
    job         text        NOT NULL,  -- JSON
    due         timestamptz NOT NULL,
    last_job_id bigint,
    last_error  text,
    CHECK ((time_of_day IS NULL) <> (interval_s IS NULL))
);

-- The gate's verdict on a run, after the reruns that it called for.
CREATE TABLE confirmations (
    run_id       bigint      PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    state        text        NOT NULL DEFAULT 'pending'
                             CHECK (state IN ('pending', 'rerunning', 'not_needed', 'confirmed',
                                              'cleared', 'unresolved')),
    from_job_id  bigint,     -- the job that measured the run
    rerun_job_id bigint,     -- the latest rerun
    rounds       integer     NOT NULL DEFAULT 0,
    gate         text,
    reason       text,
    updated      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX confirmations_open ON confirmations (run_id) WHERE state IN ('pending', 'rerunning');

CREATE TABLE bisections (
    alert_id    bigint      PRIMARY KEY REFERENCES alerts ON DELETE CASCADE,
    state       text        NOT NULL DEFAULT 'pending'
                            CHECK (state IN ('pending', 'running', 'found', 'narrowed',
                                             'not_reproduced', 'stopped')),
    commits     text        NOT NULL DEFAULT '[]',  -- JSON: from the last good to the first bad
    case_count  integer     NOT NULL DEFAULT 0,     -- of the alert at the start; more may join it
    job_id      bigint,
    evidence    text,                               -- JSON
    reason      text,
    updated     timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX bisections_open ON bisections (alert_id) WHERE state IN ('pending', 'running');

CREATE FUNCTION iso_time(moment timestamptz) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')
$$;

CREATE FUNCTION agent_is_online(agent agents) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT NOT agent.is_stopped AND agent.seen > now() - make_interval(secs => agent.lease_s)
$$;

-- The devices that could run a job. A model is matched by whole words: H100 fits "NVIDIA H100 PCIe",
-- and A10 does not fit "A100".
CREATE FUNCTION job_devices(job jobs)
RETURNS TABLE (node text, "position" integer, backend text, device_index integer, model text,
               busy text, is_online boolean)
LANGUAGE sql STABLE AS $$
    SELECT node, position, offer.backend, offer.device_index, model, busy, agent_is_online(agents)
    FROM agents
    JOIN agent_devices AS offer USING (node)
    WHERE job.node IN ('', node) AND agents.labels @> job.labels
      AND job.backend IN ('', offer.backend)
      AND (job.device_index IS NULL OR job.device_index = offer.device_index)
      AND (job.device IN ('', model)
           OR strpos(regexp_replace(lower(' ' || model || ' '), '[ _()-]+', ' ', 'g'),
                     regexp_replace(lower(' ' || job.device || ' '), '[ _()-]+', ' ', 'g')) > 0)
      AND CASE
          WHEN job.recipe <> '' THEN EXISTS (
              SELECT FROM agent_recipes AS recipe
              WHERE recipe.node = offer.node AND recipe.name = job.recipe
                AND recipe.backend = offer.backend
                AND (recipe.suites = '[]' OR recipe.suites ? job.suite)
                AND (recipe.checks_out OR NOT job.needs_checkout)
                AND (recipe.imports OR NOT job.needs_import))
          WHEN job.backend = '' AND job.device = '' THEN offer.backend = (
              SELECT backend FROM agent_devices WHERE node = offer.node AND position = 0)
          ELSE true END
$$;

CREATE FUNCTION confirmation_json(confirmed_run_id bigint) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'run', run_id, 'state', state, 'gate', gate, 'reason', reason, 'rounds', rounds,
        'jobs', ARRAY(SELECT id FROM jobs WHERE like_run_id = run_id AND purpose = 'rerun' ORDER BY id),
        'updated', iso_time(updated))
    FROM confirmations
    WHERE run_id = confirmed_run_id
$$;

-- The first time after now at which a schedule is due.
CREATE FUNCTION schedule_next(time_of_day time, days text[], zone text, interval_s bigint)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT coalesce(now() + make_interval(secs => interval_s), min(moment))
    FROM generate_series(0, 7) AS ahead,
         LATERAL (SELECT (now() AT TIME ZONE zone)::date + ahead AS day) AS dates,
         LATERAL (SELECT (day + time_of_day) AT TIME ZONE zone AS moment) AS moments
    WHERE moment > now() AND (days = '{}' OR to_char(day, 'dy') = ANY (days))
$$;
