--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: agents; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.agents (
    node text NOT NULL,
    session uuid NOT NULL,
    version text NOT NULL,
    labels jsonb NOT NULL,
    lease_s double precision NOT NULL,
    is_stopped boolean DEFAULT false NOT NULL,
    registered timestamp with time zone DEFAULT now() NOT NULL,
    seen timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='50');


--
-- Name: agent_is_online(public.agents); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.agent_is_online(agent public.agents) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT NOT agent.is_stopped AND agent.seen > now() - make_interval(secs => agent.lease_s)
$$;


--
-- Name: commit_is_same(text, text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.commit_is_same(one text, other text) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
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


--
-- Name: commit_parent(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.commit_parent(child text) RETURNS text
    LANGUAGE plpgsql STABLE STRICT
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


--
-- Name: commit_stem(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.commit_stem(name text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
BEGIN
    RETURN CASE WHEN ltrim(name, '0123456789abcdef') = '' THEN left(name, 7) ELSE name END;
END
$$;


--
-- Name: confirmation_json(bigint); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.confirmation_json(confirmed_run_id bigint) RETURNS json
    LANGUAGE sql STABLE
    AS $$
    SELECT json_build_object(
        'run', run_id, 'state', state, 'gate', gate, 'reason', reason, 'rounds', rounds,
        'jobs', ARRAY(SELECT id FROM jobs WHERE like_run_id = run_id AND purpose = 'rerun' ORDER BY id),
        'updated', iso_time(updated))
    FROM confirmations
    WHERE run_id = confirmed_run_id
$$;


--
-- Name: iso_time(timestamp with time zone); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.iso_time(moment timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')
$$;


--
-- Name: jobs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.jobs (
    id bigint NOT NULL,
    key text,
    state text DEFAULT 'queued'::text NOT NULL,
    request text NOT NULL,
    cases text,
    case_count integer,
    suite text NOT NULL,
    recipe text NOT NULL,
    node text NOT NULL,
    device text NOT NULL,
    backend text NOT NULL,
    device_index integer,
    labels jsonb NOT NULL,
    needs_checkout boolean NOT NULL,
    needs_import boolean NOT NULL,
    has_collectives boolean NOT NULL,
    priority integer NOT NULL,
    max_attempts integer NOT NULL,
    deadline timestamp with time zone NOT NULL,
    is_fleet boolean NOT NULL,
    parent_id bigint,
    purpose text NOT NULL,
    schedule text NOT NULL,
    alert_id bigint,
    like_run_id bigint,
    like_baseline_id bigint,
    attempts integer DEFAULT 0 NOT NULL,
    not_before timestamp with time zone NOT NULL,
    leases uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    lease_until timestamp with time zone,
    agent text,
    agent_device jsonb,
    takes_node boolean DEFAULT false NOT NULL,
    error text,
    outcome text,
    log text DEFAULT ''::text NOT NULL,
    run_ids bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    baseline_run_ids bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    created timestamp with time zone DEFAULT now() NOT NULL,
    started timestamp with time zone,
    ended timestamp with time zone,
    CONSTRAINT jobs_purpose_check CHECK ((purpose = ANY (ARRAY['request'::text, 'schedule'::text, 'rerun'::text, 'bisection'::text]))),
    CONSTRAINT jobs_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'done'::text, 'failed'::text, 'cancelled'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000');


--
-- Name: job_devices(public.jobs); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.job_devices(job public.jobs) RETURNS TABLE(node text, "position" integer, backend text, device_index integer, model text, busy text, is_online boolean)
    LANGUAGE sql STABLE
    AS $$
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


--
-- Name: run_changed(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.run_changed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        PERFORM run_summarise(NEW.id), run_tally(NEW, 1);
    ELSE
        PERFORM run_tally(OLD, -1);
    END IF;
    RETURN NULL;
END
$$;


--
-- Name: run_summarise(bigint); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.run_summarise(summarised_id bigint) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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


--
-- Name: runs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.runs (
    id bigint NOT NULL,
    identity uuid NOT NULL,
    key text NOT NULL,
    suite text NOT NULL,
    impl text NOT NULL,
    device text NOT NULL,
    node text NOT NULL,
    nodes jsonb NOT NULL,
    device_index smallint,
    env jsonb NOT NULL,
    commit text NOT NULL,
    branch text NOT NULL,
    ancestry jsonb NOT NULL,
    rerun_of text NOT NULL,
    dirty boolean NOT NULL,
    "time" timestamp with time zone NOT NULL,
    origin text NOT NULL,
    credit text NOT NULL,
    received timestamp with time zone DEFAULT now() NOT NULL,
    result_count integer NOT NULL,
    failed_count integer NOT NULL,
    outline uuid NOT NULL,
    case_set bigint DEFAULT 0 NOT NULL,
    has_aged boolean DEFAULT false NOT NULL,
    CONSTRAINT runs_origin_check CHECK ((origin = ANY (ARRAY['measured'::text, 'published'::text, 'simulated'::text]))),
    CONSTRAINT runs_result_count_check CHECK ((result_count > 0))
);


--
-- Name: run_tally(public.runs, bigint); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.run_tally(run public.runs, change bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: schedule_next(time without time zone, text[], text, bigint); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.schedule_next(time_of_day time without time zone, days text[], zone text, interval_s bigint) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(now() + make_interval(secs => interval_s), min(moment))
    FROM generate_series(0, 7) AS ahead,
         LATERAL (SELECT (now() AT TIME ZONE zone)::date + ahead AS day) AS dates,
         LATERAL (SELECT (day + time_of_day) AT TIME ZONE zone AS moment) AS moments
    WHERE moment > now() AND (days = '{}' OR to_char(day, 'dy') = ANY (days))
$$;


--
-- Name: tokens; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tokens (
    id bigint NOT NULL,
    name text NOT NULL,
    scope text NOT NULL,
    hash text NOT NULL,
    created timestamp with time zone DEFAULT now() NOT NULL,
    expires timestamp with time zone,
    revoked timestamp with time zone,
    last_used timestamp with time zone,
    CONSTRAINT tokens_scope_check CHECK ((scope = ANY (ARRAY['read'::text, 'submit'::text, 'agent'::text, 'admin'::text])))
);


--
-- Name: token_state(public.tokens); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.token_state(token public.tokens) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE WHEN token.revoked IS NOT NULL THEN 'revoked'
                WHEN token.expires <= now() THEN 'expired' ELSE 'active' END
$$;


--
-- Name: agent_devices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.agent_devices (
    node text NOT NULL,
    "position" integer NOT NULL,
    backend text NOT NULL,
    device_index integer NOT NULL,
    model text NOT NULL,
    env jsonb NOT NULL,
    busy text NOT NULL
);


--
-- Name: agent_recipes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.agent_recipes (
    node text NOT NULL,
    name text NOT NULL,
    impl text NOT NULL,
    backend text NOT NULL,
    suites jsonb NOT NULL,
    checks_out boolean NOT NULL,
    imports boolean NOT NULL,
    takes_node boolean NOT NULL
);


--
-- Name: alerts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alerts (
    id bigint NOT NULL,
    state text NOT NULL,
    suite text NOT NULL,
    impl text NOT NULL,
    device text NOT NULL,
    node text NOT NULL,
    title text NOT NULL,
    change double precision NOT NULL,
    cases text NOT NULL,
    good_run_id bigint NOT NULL,
    good_commit text NOT NULL,
    bad_run_id bigint NOT NULL,
    bad_commit text NOT NULL,
    restored_run_id bigint NOT NULL,
    found_run_id bigint,
    cause text,
    cause_reason text,
    note text NOT NULL,
    created timestamp with time zone DEFAULT now() NOT NULL,
    updated timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT alerts_cause_check CHECK ((cause = ANY (ARRAY['code'::text, 'node'::text, 'environment'::text, 'unclear'::text]))),
    CONSTRAINT alerts_state_check CHECK ((state = ANY (ARRAY['open'::text, 'acknowledged'::text, 'expected'::text, 'resolved'::text])))
);


--
-- Name: alerts_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.alerts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: bisections; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.bisections (
    alert_id bigint NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    commits text DEFAULT '[]'::text NOT NULL,
    case_count integer DEFAULT 0 NOT NULL,
    job_id bigint,
    evidence text,
    reason text,
    updated timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT bisections_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'running'::text, 'found'::text, 'narrowed'::text, 'not_reproduced'::text, 'stopped'::text])))
);


--
-- Name: cases; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.cases (
    id bigint NOT NULL,
    hash uuid NOT NULL,
    op text NOT NULL,
    metric text NOT NULL,
    params jsonb NOT NULL
);


--
-- Name: cases_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.cases ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.cases_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: commits; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.commits (
    hash text NOT NULL,
    parent text NOT NULL
);


--
-- Name: confirmations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.confirmations (
    run_id bigint NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    from_job_id bigint,
    rerun_job_id bigint,
    rounds integer DEFAULT 0 NOT NULL,
    gate text,
    reason text,
    updated timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT confirmations_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'rerunning'::text, 'not_needed'::text, 'confirmed'::text, 'cleared'::text, 'unresolved'::text])))
);


--
-- Name: deliveries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deliveries (
    id bigint NOT NULL,
    webhook_id bigint NOT NULL,
    event text NOT NULL,
    body text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    due timestamp with time zone DEFAULT now(),
    last_error text
);


--
-- Name: deliveries_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.deliveries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: device_names; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.device_names (
    key text NOT NULL,
    name_key text NOT NULL
);


--
-- Name: devices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.devices (
    name_key text NOT NULL,
    name text NOT NULL,
    definition text NOT NULL,
    updated timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: jobs_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: lease_watch; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.lease_watch (
    looked timestamp with time zone NOT NULL
);


--
-- Name: pending_scans; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.pending_scans (
    run_id bigint NOT NULL
);


--
-- Name: pins; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.pins (
    suite text NOT NULL,
    impl text NOT NULL,
    device text NOT NULL,
    run_id bigint NOT NULL,
    created timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: results; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.results (
    run_id bigint NOT NULL,
    series_id bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    value double precision,
    "position" integer NOT NULL,
    "check" smallint NOT NULL,
    samples bytea NOT NULL,
    label text,
    tags text,
    reason text,
    dropped_count integer,
    dropped_deviation double precision
)
WITH (autovacuum_vacuum_insert_scale_factor='0.02');


--
-- Name: run_medians; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.run_medians (
    run_id bigint NOT NULL,
    detail smallint NOT NULL,
    medians bytea NOT NULL
);
ALTER TABLE ONLY public.run_medians ALTER COLUMN medians SET STORAGE EXTERNAL;


--
-- Name: run_tallies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.run_tallies (
    suite text NOT NULL,
    impl text NOT NULL,
    device text NOT NULL,
    run_count bigint NOT NULL
);


--
-- Name: runs_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: schedules; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.schedules (
    name text NOT NULL,
    time_of_day time without time zone,
    days text[] NOT NULL,
    zone text NOT NULL,
    interval_s bigint,
    job text NOT NULL,
    due timestamp with time zone NOT NULL,
    last_job_id bigint,
    last_error text,
    CONSTRAINT schedules_check CHECK (((time_of_day IS NULL) <> (interval_s IS NULL)))
);


--
-- Name: schema_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.schema_migrations (
    version integer NOT NULL,
    name text NOT NULL,
    applied timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: series; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.series (
    id bigint NOT NULL,
    hash uuid NOT NULL,
    case_id bigint NOT NULL,
    impl text NOT NULL,
    config text NOT NULL,
    device text NOT NULL,
    node text NOT NULL,
    device_index smallint,
    unit text NOT NULL,
    higher_is_better boolean NOT NULL
);


--
-- Name: series_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.series ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.series_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: suites; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.suites (
    name text NOT NULL,
    header text NOT NULL,
    definition text NOT NULL,
    updated timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: thresholds; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.thresholds (
    suite text NOT NULL,
    cases text NOT NULL,
    fraction double precision NOT NULL,
    CONSTRAINT thresholds_fraction_check CHECK ((fraction >= (0)::double precision))
);


--
-- Name: tokens_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: webhooks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.webhooks (
    id bigint NOT NULL,
    url text NOT NULL,
    format text NOT NULL,
    secret text NOT NULL,
    CONSTRAINT webhooks_format_check CHECK ((format = ANY (ARRAY['json'::text, 'slack'::text])))
);


--
-- Name: webhooks_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.webhooks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.webhooks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Data for Name: agent_devices; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.agent_devices (node, "position", backend, device_index, model, env, busy) FROM stdin;
gpu-01	0	cuda	0	NVIDIA H100 PCIe	{}	
\.


--
-- Data for Name: agent_recipes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.agent_recipes (node, name, impl, backend, suites, checks_out, imports, takes_node) FROM stdin;
gpu-01	k	kernel	cuda	[]	t	t	f
\.


--
-- Data for Name: agents; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.agents (node, session, version, labels, lease_s, is_stopped, registered, seen) FROM stdin;
gpu-01	053ed9d2-e225-4d82-9a63-8e0fcc1f9ff6	0	{"rack": "r1"}	60	t	2026-12-30 07:01:47.935604+00	2026-12-30 07:01:52.004527+00
\.


--
-- Data for Name: alerts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.alerts (id, state, suite, impl, device, node, title, change, cases, good_run_id, good_commit, bad_run_id, bad_commit, restored_run_id, found_run_id, cause, cause_reason, note, created, updated) FROM stdin;
1	acknowledged	kernel	kernel		gpu-01	gemm m=1 n=1000 k=1000 dtype=bf16 pass=fwd	0.3008443945025903	[{"op":"gemm","params":{"dtype":"bf16","k":1000,"m":1,"n":1000,"pass":"fwd"},"unit":"s","samples":[0.00010006075337053788,0.00013016347013177038],"check":"unchecked"}]	26	a666b2a45217429bc005b4794446240bbbfb2183	24	a3fd7a7d5497cb82142b44d4a14da23fd57c99df	0	13	code	measured in turn on one node, only the later commit is slow	tab\there, 'quotes' "too", \\. and \\N, 昇腾	2026-12-30 07:01:48.828509+00	2026-12-30 07:01:51.883629+00
\.


--
-- Data for Name: bisections; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.bisections (alert_id, state, commits, case_count, job_id, evidence, reason, updated) FROM stdin;
1	found	["afed6fab2d3903180f8c6919752ec0b72229d002","ef7807e8474b40593d7693da7743eef2c9212ed6","d152b79756111e547b6191460c98b077f07719cf","2fd5d9b791b52b9d3b3c9255dfd304024dd49478","c2b095b0a783cae5843e445d15be95e37f408db8","a666b2a45217429bc005b4794446240bbbfb2183","a3fd7a7d5497cb82142b44d4a14da23fd57c99df","59e2dc1ced4503e433b96e61c0caf1e5b94967e0","0e9cde149e038081fac5e8529d9ce003594d435d"]	1	6	{"last_good":"a666b2a45217429bc005b4794446240bbbfb2183","first_bad":"a3fd7a7d5497cb82142b44d4a14da23fd57c99df","commits_left":1,"commit_count":8,"steps":[{"commit":"afed6fab2d3903180f8c6919752ec0b72229d002","position":0,"outcome":"good","change":0.0007294016682183846,"reason":null,"runs":[18,19],"jobs":[2]},{"commit":"c2b095b0a783cae5843e445d15be95e37f408db8","position":4,"outcome":"good","change":8.829767905796331e-05,"reason":null,"runs":[22,23],"jobs":[3]},{"commit":"a666b2a45217429bc005b4794446240bbbfb2183","position":5,"outcome":"good","change":0.0006390634144869008,"reason":null,"runs":[26,27,28,29],"jobs":[5,6]},{"commit":"a3fd7a7d5497cb82142b44d4a14da23fd57c99df","position":6,"outcome":"bad","change":0.300705875969393,"reason":null,"runs":[24,25,30,31],"jobs":[4,6]},{"commit":"0e9cde149e038081fac5e8529d9ce003594d435d","position":8,"outcome":"bad","change":0.3011655682328483,"reason":null,"runs":[20,21],"jobs":[2]}]}	the first bad commit is a3fd7a7d5497cb82142b44d4a14da23fd57c99df	2026-12-30 07:01:51.80797+00
\.


--
-- Data for Name: cases; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.cases (id, hash, op, metric, params) FROM stdin;
1	5f636c25-6bb9-28cf-0465-18d03ff5c7db	serve	rate	{"model": "x"}
2	83e865a9-e654-ed2b-1d24-66187804f37d	gemm	time	{"k": 1000, "m": 2, "n": 1000, "pass": "fwd", "dtype": "bf16"}
3	91615ed3-f1f0-7472-67cf-8be8db6cbe69	gemm	time	{"k": 1000, "m": 3, "n": 1000, "pass": "fwd", "dtype": "bf16"}
4	953bcc2c-c7f2-e67b-a1a1-106674217bc6	gemm	time	{"k": 1000, "m": 1, "n": 1000, "pass": "fwd", "dtype": "bf16"}
5	cbf9858d-47f9-1e68-3024-dba561194aeb	grouped_gemm	time	{"k": 3, "m": 1, "n": 2, "groups": 1}
6	b334dd9e-49bb-1e79-a1ee-66bd2d21bedb	gemm	time	{"k": 1000, "m": 7, "n": 1000, "pass": "fwd", "dtype": "bf16"}
7	0e146005-dfce-ad95-d001-5dc57f959ad3	all_reduce	time	{"bytes": 1000000, "dtype": "bf16", "ranks": 8, "in_place": false}
8	798e63de-1383-fff5-6ae6-77a601ee899f	all_reduce	time	{"bytes": 100000000, "dtype": "bf16", "ranks": 8, "in_place": false}
9	bdd771b4-b262-98bf-adc3-70ff8dbecc09	all_reduce	time	{"bytes": 10000, "dtype": "bf16", "ranks": 8, "in_place": false}
10	ea7013a8-6cbe-bbac-5cb0-ac234542c880	all_reduce	time	{"bytes": 100000, "dtype": "bf16", "ranks": 8, "in_place": false}
11	ef3fa654-ca1c-5106-1b83-9f9359242375	all_reduce	time	{"bytes": 1000, "dtype": "bf16", "ranks": 8, "in_place": false}
12	fc4b8c97-4ab4-c023-6f8f-449ec96a9793	all_reduce	time	{"bytes": 10000000, "dtype": "bf16", "ranks": 8, "in_place": false}
13	870dabf5-8972-94e1-912b-ced485b48c51	gemm	time	{"k": 1000, "m": 9, "n": 1000, "pass": "fwd", "dtype": "bf16"}
\.


--
-- Data for Name: commits; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.commits (hash, parent) FROM stdin;
0e9cde149e038081fac5e8529d9ce003594d435d	59e2dc1ced4503e433b96e61c0caf1e5b94967e0
2fd5d9b791b52b9d3b3c9255dfd304024dd49478	d152b79756111e547b6191460c98b077f07719cf
59e2dc1ced4503e433b96e61c0caf1e5b94967e0	a3fd7a7d5497cb82142b44d4a14da23fd57c99df
a3fd7a7d5497cb82142b44d4a14da23fd57c99df	a666b2a45217429bc005b4794446240bbbfb2183
a666b2a45217429bc005b4794446240bbbfb2183	c2b095b0a783cae5843e445d15be95e37f408db8
c2b095b0a783cae5843e445d15be95e37f408db8	2fd5d9b791b52b9d3b3c9255dfd304024dd49478
d152b79756111e547b6191460c98b077f07719cf	ef7807e8474b40593d7693da7743eef2c9212ed6
ef7807e8474b40593d7693da7743eef2c9212ed6	afed6fab2d3903180f8c6919752ec0b72229d002
\.


--
-- Data for Name: confirmations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.confirmations (run_id, state, from_job_id, rerun_job_id, rounds, gate, reason, updated) FROM stdin;
13	confirmed	\N	1	1	fail	1 of 3 cases confirmed slower	2026-12-30 07:01:48.828509+00
32	not_needed	7	\N	0	inconclusive	no case has a baseline to be judged against	2026-12-30 07:01:52.363942+00
\.


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deliveries (id, webhook_id, event, body, attempts, due, last_error) FROM stdin;
2	1	alert.open	{"event":"alert.open","text":"Alert 1 is open: gemm m=1 n=1000 k=1000 dtype=bf16 pass=fwd, 30.1% slower after afed6fab2d39 and by 0e9cde149e03, in kernel, kernel, gpu-01","alert":{"id":1,"state":"open","title":"gemm m=1 n=1000 k=1000 dtype=bf16 pass=fwd","change":0.3008443945025903,"suite":"kernel","impl":"kernel","device":null,"node":"gpu-01","origin":"measured","cause":{"kind":"code","reason":"the commit went from afed6fab2d to 0e9cde149e; env records no change"},"last_good":{"run":15,"commit":"afed6fab2d3903180f8c6919752ec0b72229d002"},"first_bad":{"run":13,"commit":"0e9cde149e038081fac5e8529d9ce003594d435d"},"note":null,"created":"2026-12-30T07:01:48.828509Z","updated":"2026-12-30T07:01:48.828509Z","confirmation":{"run" : 13, "state" : "rerunning", "gate" : "inconclusive", "reason" : "1 of 3 cases slower in one run, which a rerun would confirm or clear", "rounds" : 1, "jobs" : [1], "updated" : "2026-12-30T07:01:48.321925Z"},"bisection":{"job": null, "state": "pending", "steps": [], "reason": null, "updated": "2026-12-30T07:01:48.828509Z", "first_bad": null, "last_good": null, "commit_count": null, "commits_left": null},"cases":[{"op":"gemm","params":{"dtype":"bf16","k":1000,"m":1,"n":1000,"pass":"fwd"},"unit":"s","before":0.00010006075337053788,"after":0.00013016347013177038}]}}	0	2200-01-01 00:00:00+00	\N
1	1	ping	{"event":"ping","text":"gemmwatch will send its alerts here."}	3	2200-01-01 00:00:00+00	HTTP 500
3	1	alert.bisected	{"event":"alert.bisected","text":"Alert 1 (gemm m=1 n=1000 k=1000 dtype=bf16 pass=fwd, 30.1% slower) was bisected: the first bad commit is a3fd7a7d5497cb82142b44d4a14da23fd57c99df","alert":{"id":1,"state":"open","title":"gemm m=1 n=1000 k=1000 dtype=bf16 pass=fwd","change":0.3008443945025903,"suite":"kernel","impl":"kernel","device":null,"node":"gpu-01","origin":"measured","cause":{"kind":"code","reason":"measured in turn on one node, only the later commit is slow"},"last_good":{"run":26,"commit":"a666b2a45217429bc005b4794446240bbbfb2183"},"first_bad":{"run":24,"commit":"a3fd7a7d5497cb82142b44d4a14da23fd57c99df"},"note":null,"created":"2026-12-30T07:01:48.828509Z","updated":"2026-12-30T07:01:51.807970Z","confirmation":{"run" : 13, "state" : "confirmed", "gate" : "fail", "reason" : "1 of 3 cases confirmed slower", "rounds" : 1, "jobs" : [1], "updated" : "2026-12-30T07:01:48.828509Z"},"bisection":{"job": 6, "state": "found", "steps": [{"jobs": [2], "runs": [18, 19], "change": 0.0007294016682183846, "commit": "afed6fab2d3903180f8c6919752ec0b72229d002", "reason": null, "outcome": "good", "position": 0}, {"jobs": [3], "runs": [22, 23], "change": 0.00008829767905796331, "commit": "c2b095b0a783cae5843e445d15be95e37f408db8", "reason": null, "outcome": "good", "position": 4}, {"jobs": [5, 6], "runs": [26, 27, 28, 29], "change": 0.0006390634144869008, "commit": "a666b2a45217429bc005b4794446240bbbfb2183", "reason": null, "outcome": "good", "position": 5}, {"jobs": [4, 6], "runs": [24, 25, 30, 31], "change": 0.300705875969393, "commit": "a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "reason": null, "outcome": "bad", "position": 6}, {"jobs": [2], "runs": [20, 21], "change": 0.3011655682328483, "commit": "0e9cde149e038081fac5e8529d9ce003594d435d", "reason": null, "outcome": "bad", "position": 8}], "reason": "the first bad commit is a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "updated": "2026-12-30T07:01:51.807970Z", "first_bad": "a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "last_good": "a666b2a45217429bc005b4794446240bbbfb2183", "commit_count": 8, "commits_left": 1},"cases":[{"op":"gemm","params":{"dtype":"bf16","k":1000,"m":1,"n":1000,"pass":"fwd"},"unit":"s","before":0.00010006075337053788,"after":0.00013016347013177038}]}}	0	2200-01-01 00:00:00+00	\N
4	1	alert.acknowledged	{"event":"alert.acknowledged","text":"Alert 1 is acknowledged: gemm m=1 n=1000 k=1000 dtype=bf16 pass=fwd, 30.1% slower after a666b2a45217 and by a3fd7a7d5497, in kernel, kernel, gpu-01","alert":{"id":1,"state":"acknowledged","title":"gemm m=1 n=1000 k=1000 dtype=bf16 pass=fwd","change":0.3008443945025903,"suite":"kernel","impl":"kernel","device":null,"node":"gpu-01","origin":"measured","cause":{"kind":"code","reason":"measured in turn on one node, only the later commit is slow"},"last_good":{"run":26,"commit":"a666b2a45217429bc005b4794446240bbbfb2183"},"first_bad":{"run":24,"commit":"a3fd7a7d5497cb82142b44d4a14da23fd57c99df"},"note":"tab\\there, 'quotes' \\"too\\", \\\\. and \\\\N, 昇腾","created":"2026-12-30T07:01:48.828509Z","updated":"2026-12-30T07:01:51.883629Z","confirmation":{"run" : 13, "state" : "confirmed", "gate" : "fail", "reason" : "1 of 3 cases confirmed slower", "rounds" : 1, "jobs" : [1], "updated" : "2026-12-30T07:01:48.828509Z"},"bisection":{"job": 6, "state": "found", "steps": [{"jobs": [2], "runs": [18, 19], "change": 0.0007294016682183846, "commit": "afed6fab2d3903180f8c6919752ec0b72229d002", "reason": null, "outcome": "good", "position": 0}, {"jobs": [3], "runs": [22, 23], "change": 0.00008829767905796331, "commit": "c2b095b0a783cae5843e445d15be95e37f408db8", "reason": null, "outcome": "good", "position": 4}, {"jobs": [5, 6], "runs": [26, 27, 28, 29], "change": 0.0006390634144869008, "commit": "a666b2a45217429bc005b4794446240bbbfb2183", "reason": null, "outcome": "good", "position": 5}, {"jobs": [4, 6], "runs": [24, 25, 30, 31], "change": 0.300705875969393, "commit": "a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "reason": null, "outcome": "bad", "position": 6}, {"jobs": [2], "runs": [20, 21], "change": 0.3011655682328483, "commit": "0e9cde149e038081fac5e8529d9ce003594d435d", "reason": null, "outcome": "bad", "position": 8}], "reason": "the first bad commit is a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "updated": "2026-12-30T07:01:51.807970Z", "first_bad": "a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "last_good": "a666b2a45217429bc005b4794446240bbbfb2183", "commit_count": 8, "commits_left": 1},"cases":[{"op":"gemm","params":{"dtype":"bf16","k":1000,"m":1,"n":1000,"pass":"fwd"},"unit":"s","before":0.00010006075337053788,"after":0.00013016347013177038}]}}	0	2200-01-01 00:00:00+00	\N
\.


--
-- Data for Name: device_names; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.device_names (key, name_key) FROM stdin;
widget9	widget9
wnine	widget9
\.


--
-- Data for Name: devices; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.devices (name_key, name, definition, updated) FROM stdin;
widget9	Widget 9	{"name":"Widget 9","vendor":null,"granularity":"card","aliases":["w-nine"],"source":null,"built_in":false,"matrix_peaks":{},"vector_peaks":{},"compute_efficiency":{"value":70,"unit":"%","status":"assumed"},"type_efficiencies":{},"memory_efficiency":{"value":60,"unit":"%","status":"assumed"},"type_memory_efficiencies":{},"static_costs":{"matrix":{"value":5,"unit":"us","status":"assumed"},"vector":{"value":2,"unit":"us","status":"assumed"},"communication":{"value":10,"unit":"us","status":"assumed"}},"grid":[{"between":"cards","size":4,"topology":"switched","bandwidth":{"value":400,"unit":"GB/s","direction":"one","status":"confirmed"},"latency":{"value":1,"unit":"us","status":"assumed"},"efficiency":{"value":70,"unit":"%","status":"assumed"}}]}	2026-12-30 07:01:47.57148+00
\.


--
-- Data for Name: jobs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.jobs (id, key, state, request, cases, case_count, suite, recipe, node, device, backend, device_index, labels, needs_checkout, needs_import, has_collectives, priority, max_attempts, deadline, is_fleet, parent_id, purpose, schedule, alert_id, like_run_id, like_baseline_id, attempts, not_before, leases, lease_until, agent, agent_device, takes_node, error, outcome, log, run_ids, baseline_run_ids, created, started, ended) FROM stdin;
1	\N	done	{"suite":"kernel","commit":"0e9cde149e038081fac5e8529d9ce003594d435d","baseline":"afed6fab2d3903180f8c6919752ec0b72229d002","recipe":"k","node":"gpu-01","backend":"cuda","repeats":2,"device_index":0,"priority":10,"max_attempts":3,"deadline_s":86400}	[{"op":"gemm","params":{"dtype":"bf16","k":1000,"m":1,"n":1000,"pass":"fwd"}}]	1	kernel	k	gpu-01		cuda	0	{}	t	f	f	10	3	2026-12-31 07:01:48.321925+00	f	\N	rerun		\N	13	12	1	2026-12-30 07:01:48.321925+00	{2f92dd8c-fa47-4cd0-bc49-f40b848fcd0b}	2026-12-30 07:02:48.347476+00	gpu-01	{"index": 0, "model": "NVIDIA H100 PCIe", "backend": "cuda"}	f	\N	done		{16,17}	{14,15}	2026-12-30 07:01:48.321925+00	2026-12-30 07:01:48.347476+00	2026-12-30 07:01:48.368822+00
2	\N	done	{"suite":"kernel","commit":"0e9cde149e038081fac5e8529d9ce003594d435d","baseline":"afed6fab2d3903180f8c6919752ec0b72229d002","recipe":"k","node":"gpu-01","backend":"cuda","repeats":2,"device_index":0,"priority":-10,"max_attempts":3,"deadline_s":86400}	[{"op":"gemm","params":{"dtype":"bf16","k":1000,"m":1,"n":1000,"pass":"fwd"}}]	1	kernel	k	gpu-01		cuda	0	{}	t	f	f	-10	3	2026-12-31 07:01:49.305003+00	f	\N	bisection		1	13	13	1	2026-12-30 07:01:49.305003+00	{715fdaab-4670-4d16-a487-fcdb08ea32cf}	2026-12-30 07:02:49.326572+00	gpu-01	{"index": 0, "model": "NVIDIA H100 PCIe", "backend": "cuda"}	f	\N	done		{20,21}	{18,19}	2026-12-30 07:01:49.305003+00	2026-12-30 07:01:49.326572+00	2026-12-30 07:01:49.340246+00
3	\N	done	{"suite":"kernel","commit":"c2b095b0a783cae5843e445d15be95e37f408db8","recipe":"k","node":"gpu-01","backend":"cuda","repeats":2,"device_index":0,"priority":-10,"max_attempts":3,"deadline_s":86400}	[{"op":"gemm","params":{"dtype":"bf16","k":1000,"m":1,"n":1000,"pass":"fwd"}}]	1	kernel	k	gpu-01		cuda	0	{}	f	f	f	-10	3	2026-12-31 07:01:49.802478+00	f	\N	bisection		1	13	13	1	2026-12-30 07:01:49.802478+00	{82f78fdf-dc66-49c7-a76d-b359dda01abb}	2026-12-30 07:02:49.837258+00	gpu-01	{"index": 0, "model": "NVIDIA H100 PCIe", "backend": "cuda"}	f	\N	done		{22,23}	{}	2026-12-30 07:01:49.802478+00	2026-12-30 07:01:49.837258+00	2026-12-30 07:01:49.847867+00
4	\N	done	{"suite":"kernel","commit":"a3fd7a7d5497cb82142b44d4a14da23fd57c99df","recipe":"k","node":"gpu-01","backend":"cuda","repeats":2,"device_index":0,"priority":-10,"max_attempts":3,"deadline_s":86400}	[{"op":"gemm","params":{"dtype":"bf16","k":1000,"m":1,"n":1000,"pass":"fwd"}}]	1	kernel	k	gpu-01		cuda	0	{}	f	f	f	-10	3	2026-12-31 07:01:50.305156+00	f	\N	bisection		1	13	13	1	2026-12-30 07:01:50.305156+00	{ffd15360-ab59-43f4-8575-ca840f470f16}	2026-12-30 07:02:50.33205+00	gpu-01	{"index": 0, "model": "NVIDIA H100 PCIe", "backend": "cuda"}	f	\N	done		{24,25}	{}	2026-12-30 07:01:50.305156+00	2026-12-30 07:01:50.33205+00	2026-12-30 07:01:50.343469+00
5	\N	done	{"suite":"kernel","commit":"a666b2a45217429bc005b4794446240bbbfb2183","recipe":"k","node":"gpu-01","backend":"cuda","repeats":2,"device_index":0,"priority":-10,"max_attempts":3,"deadline_s":86400}	[{"op":"gemm","params":{"dtype":"bf16","k":1000,"m":1,"n":1000,"pass":"fwd"}}]	1	kernel	k	gpu-01		cuda	0	{}	f	f	f	-10	3	2026-12-31 07:01:50.806325+00	f	\N	bisection		1	13	13	1	2026-12-30 07:01:50.806325+00	{a170f5bd-e42c-447a-98f7-20c5d687b0dc}	2026-12-30 07:02:50.852472+00	gpu-01	{"index": 0, "model": "NVIDIA H100 PCIe", "backend": "cuda"}	f	\N	done		{26,27}	{}	2026-12-30 07:01:50.806325+00	2026-12-30 07:01:50.852472+00	2026-12-30 07:01:50.867976+00
6	\N	done	{"suite":"kernel","commit":"a3fd7a7d5497cb82142b44d4a14da23fd57c99df","baseline":"a666b2a45217429bc005b4794446240bbbfb2183","recipe":"k","node":"gpu-01","backend":"cuda","repeats":2,"device_index":0,"priority":-10,"max_attempts":3,"deadline_s":86400}	[{"op":"gemm","params":{"dtype":"bf16","k":1000,"m":1,"n":1000,"pass":"fwd"}}]	1	kernel	k	gpu-01		cuda	0	{}	t	f	f	-10	3	2026-12-31 07:01:51.306836+00	f	\N	bisection		1	13	13	1	2026-12-30 07:01:51.306836+00	{67d24fef-5b14-4ef2-9aaf-d8d33497c0e5}	2026-12-30 07:02:51.339915+00	gpu-01	{"index": 0, "model": "NVIDIA H100 PCIe", "backend": "cuda"}	f	\N	done		{30,31}	{28,29}	2026-12-30 07:01:51.306836+00	2026-12-30 07:01:51.339915+00	2026-12-30 07:01:51.359475+00
7	asked	done	{"key":"asked","suite":"我的","node":"gpu-01","repeats":1,"priority":0,"max_attempts":3,"deadline_s":86400}	\N	\N	我的		gpu-01			\N	{}	f	f	f	0	3	2026-12-31 07:01:51.895194+00	f	\N	request		\N	\N	\N	1	2026-12-30 07:01:51.895194+00	{d6595206-78fc-4836-b955-2d70529a9159}	2026-12-30 07:02:51.926455+00	gpu-01	{"index": 0, "model": "NVIDIA H100 PCIe", "backend": "cuda"}	f	\N	done	tab\there, 'quotes' "too", \\. and \\N, 昇腾\ndone	{32}	{}	2026-12-30 07:01:51.895194+00	2026-12-30 07:01:51.926455+00	2026-12-30 07:01:51.947723+00
8	\N	failed	{"suite":"我的","node":"gpu-01","repeats":1,"priority":0,"max_attempts":3,"deadline_s":86400}	\N	\N	我的		gpu-01			\N	{}	f	f	f	0	3	2026-12-31 07:01:51.956118+00	f	\N	request		\N	\N	\N	1	2026-12-30 07:01:51.972454+00	{6d9bad29-8ab4-4454-a6f2-c4aefc35e325}	2026-12-30 07:02:51.963863+00	gpu-01	{"index": 0, "model": "NVIDIA H100 PCIe", "backend": "cuda"}	f	no compiler	build_failed		{}	{}	2026-12-30 07:01:51.956118+00	2026-12-30 07:01:51.963863+00	2026-12-30 07:01:51.972454+00
11	\N	queued	{"suite":"我的","node":"absent","repeats":1,"priority":3,"max_attempts":3,"deadline_s":86400}	\N	\N	我的		absent			\N	{}	f	f	f	3	3	2200-01-01 00:00:00+00	f	\N	request		\N	\N	\N	0	2026-12-30 07:01:51.996966+00	{}	\N	\N	\N	f	\N	\N		{}	{}	2026-12-30 07:01:51.996966+00	\N	\N
9	\N	cancelled	{"suite":"我的","node":"gpu-01","repeats":1,"priority":0,"max_attempts":3,"deadline_s":86400,"every":"node"}	\N	\N	我的		gpu-01			\N	{}	f	f	f	0	3	2026-12-31 07:01:51.977764+00	t	\N	request		\N	\N	\N	0	2026-12-30 07:01:51.977764+00	{}	\N	\N	\N	f	\N	\N		{}	{}	2026-12-30 07:01:51.977764+00	\N	2026-12-30 07:01:51.989385+00
10	\N	cancelled	{"node": "gpu-01", "suite": "我的", "repeats": 1, "priority": 0, "deadline_s": 86400, "max_attempts": 3}	\N	\N	我的		gpu-01			\N	{}	f	f	f	0	3	2026-12-31 07:01:51.977764+00	f	9	request		\N	\N	\N	0	2026-12-30 07:01:51.977764+00	{}	\N	\N	\N	f	\N	\N		{}	{}	2026-12-30 07:01:51.977764+00	\N	2026-12-30 07:01:51.989385+00
\.


--
-- Data for Name: lease_watch; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.lease_watch (looked) FROM stdin;
2026-12-30 07:01:47.056387+00
\.


--
-- Data for Name: pending_scans; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.pending_scans (run_id) FROM stdin;
\.


--
-- Data for Name: pins; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.pins (suite, impl, device, run_id, created) FROM stdin;
odd	ck	Widget 9	1	2026-12-30 07:01:47.59233+00
\.


--
-- Data for Name: results; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.results (run_id, series_id, "time", value, "position", "check", samples, label, tags, reason, dropped_count, dropped_deviation) FROM stdin;
1	1	2026-01-02 03:04:05.678901+00	91.5	4	0	\\x0000000000e05640	\N	\N	\N	\N	\N
1	2	2026-01-02 03:04:05.678901+00	0.002	5	0	\\xfca9f1d24d62603f	\N	\N	\N	\N	\N
1	3	2026-01-02 03:04:05.678901+00	\N	3	3	\\x	\N	\N	unsupported	\N	\N
1	4	2026-01-02 03:04:05.678901+00	3.0000000000000004e-07	0	1	\\x77830df4f521943e0b0bee073cdd5e4095d626e80b2e113e	\N	{"tile":"8"}	\N	\N	\N
1	5	2026-01-02 03:04:05.678901+00	5e-06	1	0	\\xf168e388b5f8d43e	Down, \\N 昇腾	\N	\N	\N	\N
1	6	2026-01-02 03:04:05.678901+00	\N	2	2	\\x	\N	\N	tab\there, 'quotes' "too", \\. and \\N, 昇腾\nand a second line	\N	\N
2	7	2026-12-30 07:01:47.494467+00	7e-06	0	0	\\xb75f3e59315cdd3e	\N	\N	\N	\N	\N
3	8	2026-12-30 07:01:47.518441+00	9e-06	0	0	\\x3fabcc94d6dfe23e	\N	\N	\N	\N	\N
4	9	2026-01-03 00:00:00+00	2.1e-05	2	0	\\xc9c7ee022505f63e	\N	\N	\N	\N	\N
4	10	2026-01-03 00:00:00+00	2.0010000000000003e-05	0	0	\\x03afbfba64fbf43e	\N	\N	\N	\N	\N
4	11	2026-01-03 00:00:00+00	0.00012	4	0	\\x691d554d10751f3f	\N	\N	\N	\N	\N
4	12	2026-01-03 00:00:00+00	3e-05	3	0	\\x691d554d1075ff3e	\N	\N	\N	\N	\N
4	13	2026-01-03 00:00:00+00	0.00102	5	0	\\xa03715a930b6503f	\N	\N	\N	\N	\N
4	14	2026-01-03 00:00:00+00	2.01e-05	1	0	\\xa0257e7b8d13f53e	\N	\N	\N	\N	\N
5	15	2026-12-30 07:01:47.774917+00	0.00010008195710069592	1	0	\\x86251c34ef3a1a3f23ae307be6431a3f104d40ee623c1a3f	\N	\N	\N	\N	\N
5	16	2026-12-30 07:01:47.774917+00	0.00010005236705930549	0	0	\\x17191d98e3361a3f33c24666df401a3fc174df93663a1a3f	\N	\N	\N	\N	\N
5	17	2026-12-30 07:01:47.774917+00	0.00010019651467932691	2	0	\\xd8ed92a508411a3fe768cf0313441a3fd9212f2afc441a3f	\N	\N	\N	\N	\N
6	15	2026-12-30 07:01:47.797767+00	0.00010003585787526605	1	0	\\x36a4d4a627381a3fb4c89c8413421a3f1cafb6f34a391a3f	\N	\N	\N	\N	\N
6	16	2026-12-30 07:01:47.797767+00	0.00010015670859692931	0	0	\\x9f8e129d513a1a3f51f2ce2667411a3fa947ec025e461a3f	\N	\N	\N	\N	\N
6	17	2026-12-30 07:01:47.797767+00	0.00010014549696731638	2	0	\\xb5358a89a6401a3f921686e92c391a3f1d9e8f1a16471a3f	\N	\N	\N	\N	\N
7	15	2026-12-30 07:01:47.822242+00	0.00010014274777164345	1	0	\\xde37ba1a5e471a3f9f99874edc3b1a3fc90e734e77401a3f	\N	\N	\N	\N	\N
7	16	2026-12-30 07:01:47.822242+00	0.00010002087053448003	0	0	\\xd716b17849381a3f1c2d6010be431a3f5f83094c39381a3f	\N	\N	\N	\N	\N
7	17	2026-12-30 07:01:47.822242+00	0.00010007768500099317	2	0	\\xc8a45b89193c1a3fc2932e6325431a3fe759fa0174391a3f	\N	\N	\N	\N	\N
8	15	2026-12-30 07:01:47.857108+00	0.00010013842629379986	1	0	\\x658e63102d401a3f8ab39a2d07461a3fdb5132aa8e391a3f	\N	\N	\N	\N	\N
8	16	2026-12-30 07:01:47.857108+00	0.00010001454576093916	0	0	\\xa4fdbb4efc361a3fe5e05a30b93c1a3f15260bd0dc371a3f	\N	\N	\N	\N	\N
8	17	2026-12-30 07:01:47.857108+00	0.00010015106258420322	2	0	\\x85be612706411a3f1cb3297dc5431a3f8ddae7c5c03f1a3f	\N	\N	\N	\N	\N
9	15	2026-12-30 07:01:47.88196+00	0.00010006659809107268	1	0	\\xeb7559e1e1411a3f0acc9c105b3b1a3f3afed8cc51371a3f	\N	\N	\N	\N	\N
9	16	2026-12-30 07:01:47.88196+00	0.00010020247740284656	0	0	\\x29f66fedb5441a3fdc43257479441a3fd6f9bca359391a3f	\N	\N	\N	\N	\N
9	17	2026-12-30 07:01:47.88196+00	0.00010011166854801665	2	0	\\x886eb15c303a1a3f3d27c6a13a461a3f5412945e613e1a3f	\N	\N	\N	\N	\N
10	15	2026-12-30 07:01:47.897465+00	0.00010014131394920001	1	0	\\x94806eac5e401a3f49c645a1a53e1a3fb6b5995fbf401a3f	\N	\N	\N	\N	\N
10	16	2026-12-30 07:01:47.897465+00	0.00010010248131193335	0	0	\\x3fd2af88c33d1a3faf4acd6a4d3f1a3f746c8b25a43c1a3f	\N	\N	\N	\N	\N
10	17	2026-12-30 07:01:47.897465+00	0.00010006735056700062	2	0	\\xcb5f09fe673b1a3fe128fae6333c1a3f3c9249ceca371a3f	\N	\N	\N	\N	\N
11	15	2026-12-30 07:01:47.910185+00	0.00010022097305952151	1	0	\\x7464e734b7451a3f228653a9f63c1a3fa2cb1d8dc2461a3f	\N	\N	\N	\N	\N
11	16	2026-12-30 07:01:47.910185+00	0.00010004379544094848	0	0	\\x7c257f51d3391a3f405c1146393a1a3f887087be17381a3f	\N	\N	\N	\N	\N
11	17	2026-12-30 07:01:47.910185+00	0.0001000368642127313	2	0	\\x8f15052a8c371a3f41f1a13d5c391a3f1dc7bdf0cf451a3f	\N	\N	\N	\N	\N
12	15	2026-12-30 07:01:47.921345+00	0.00010005541677426334	1	0	\\xeea7052e03461a3f363ea9f89a3a1a3fa11703f46f381a3f	\N	\N	\N	\N	\N
12	16	2026-12-30 07:01:47.921345+00	0.00010008598428910412	0	0	\\xcb5a031ea83c1a3f5de13303153a1a3fc168b366d63f1a3f	\N	\N	\N	\N	\N
12	17	2026-12-30 07:01:47.921345+00	0.00010006797587118017	2	0	\\x98d4ef54443b1a3f8c0d3992c33f1a3fad4a27bc723b1a3f	\N	\N	\N	\N	\N
13	15	2026-12-30 07:01:47.951326+00	0.00010018211936796183	1	0	\\x916b1f56b83e1a3fe686b818cb441a3f53af8fb41b431a3f	\N	\N	\N	\N	\N
13	16	2026-12-30 07:01:47.951326+00	0.00013016347013177046	0	0	\\xded4468d850a213fca4f8a151b10213f26d6d7b18f0f213f	\N	\N	\N	\N	\N
13	17	2026-12-30 07:01:47.951326+00	0.00010008401088536903	2	0	\\xee45e436863c1a3f6464b49f88391a3f627c5697cb421a3f	\N	\N	\N	\N	\N
14	16	2026-12-30 07:01:48.369314+00	0.00010002848530340869	0	0	\\x75b7cc4acc381a3fa3d04dd3d4371a3f732d62e60e441a3f	\N	\N	\N	\N	\N
15	16	2026-12-30 07:01:48.371983+00	0.00010006914038470441	0	0	\\xbdb56101d4401a3f342e22d36c391a3fcdf5bcbd863b1a3f	\N	\N	\N	\N	\N
16	16	2026-12-30 07:01:48.372531+00	0.0001301987378264073	0	0	\\xe9ba3ebfec11213fbde352a4be10213fcb0ade60de0a213f	\N	\N	\N	\N	\N
17	16	2026-12-30 07:01:48.372998+00	0.00013008893905537618	0	0	\\x17da457a0f0d213f358bbd220510213ff39f5721940c213f	\N	\N	\N	\N	\N
18	16	2026-12-30 07:01:49.34088+00	0.00010010697352250897	0	0	\\x354aa3b5103e1a3f64b69dad93451a3f0111d3eedf371a3f	\N	\N	\N	\N	\N
19	16	2026-12-30 07:01:49.341741+00	0.00010016050933506829	0	0	\\x64349c3752411a3fc5a9a172a8411a3f5576901d0c441a3f	\N	\N	\N	\N	\N
20	16	2026-12-30 07:01:49.342354+00	0.00013022334204065768	0	0	\\x46201a9da411213fb56ca0ae4f0d213fe42790fd9111213f	\N	\N	\N	\N	\N
21	16	2026-12-30 07:01:49.342985+00	0.0001301678779007252	0	0	\\xd7382ce49210213f0e2aa18eb50f213fd8a92fcd930e213f	\N	\N	\N	\N	\N
22	16	2026-12-30 07:01:49.848427+00	0.00010007455744551242	0	0	\\x213839cee33b1a3f807456d224451a3f13a2d65d54391a3f	\N	\N	\N	\N	\N
23	16	2026-12-30 07:01:49.849272+00	0.00010006461980685806	0	0	\\x154645bf753d1a3fb9c80614393b1a3f8ac76d0cbd371a3f	\N	\N	\N	\N	\N
24	16	2026-12-30 07:01:50.344153+00	0.0001301108170557352	0	0	\\x40c94050c10e213f8e228168cb0d213ff4406455140a213f	\N	\N	\N	\N	\N
25	16	2026-12-30 07:01:50.345075+00	0.00013005799647283647	0	0	\\x9f10b25bd410213fd473d0ae050c213f82633a95ad0b213f	\N	\N	\N	\N	\N
26	16	2026-12-30 07:01:50.868446+00	0.00010017705585548052	0	0	\\x00472150c0451a3f3074ffb6c4421a3f535edcabd6411a3f	\N	\N	\N	\N	\N
27	16	2026-12-30 07:01:50.869189+00	0.0001000723685834428	0	0	\\x769e8133be3b1a3f719bdac3803a1a3feaa83f0f4c401a3f	\N	\N	\N	\N	\N
28	16	2026-12-30 07:01:51.360372+00	0.00010018196465199905	0	0	\\x46b2b520cd3a1a3fd5a5c3e14a441a3f2dff1c0c19431a3f	\N	\N	\N	\N	\N
29	16	2026-12-30 07:01:51.362705+00	0.00010002433939838054	0	0	\\xb43a4deaa63e1a3f81bbd72170371a3fb4a1ea1085381a3f	\N	\N	\N	\N	\N
30	16	2026-12-30 07:01:51.364892+00	0.00013018841423638556	0	0	\\xe576a2d5420c213f235e82f66510213f672c2b8c9210213f	\N	\N	\N	\N	\N
31	16	2026-12-30 07:01:51.366097+00	0.0001302120436356459	0	0	\\x3ab06b7fff11213fb78121e85a0c213fa9941bf03011213f	\N	\N	\N	\N	\N
32	18	2026-12-30 07:01:51.948337+00	4.5e-06	0	0	\\x8dedb5a0f7c6d03ef168e388b5f8d43e	\N	\N	\N	\N	\N
\.


--
-- Data for Name: run_medians; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.run_medians (run_id, detail, medians) FROM stdin;
1	3	\\x00000000000000043e9421f5f40d837700000000000000053ed4f8b588e368f100000000000000014056e0000000000000000000000000023f60624dd2f1a9fc
2	0	\\x00000000000000073edd5c31593e5fb7
3	0	\\x00000000000000083ee2dfd694ccab3f
4	0	\\x000000000000000a3ef4fb64babfaf03000000000000000e3ef5138d7b7e25a000000000000000093ef6052502eec7c9000000000000000c3eff75104d551d69000000000000000b3f1f75104d551d69000000000000000d3f50b630a91537a0
5	0	\\x00000000000000103f1a3a6693df74c1000000000000000f3f1a3c62ee404d1000000000000000113f1a441303cf68e7
6	0	\\x00000000000000103f1a416726cef251000000000000000f3f1a394af3b6af1c00000000000000113f1a40a6898a35b5
7	0	\\x00000000000000103f1a384978b116d7000000000000000f3f1a40774e730ec900000000000000113f1a3c19895ba4c8
8	0	\\x00000000000000103f1a37dcd00b2615000000000000000f3f1a402d10638e6500000000000000113f1a41062761be85
9	0	\\x00000000000000103f1a4479742543dc000000000000000f3f1a3b5b109ccc0a00000000000000113f1a3e615e941254
10	0	\\x00000000000000103f1a3dc388afd23f000000000000000f3f1a405eac6e809400000000000000113f1a3b67fe095fcb
11	0	\\x00000000000000103f1a39d3517f257c000000000000000f3f1a45b734e7647400000000000000113f1a395c3da1f141
12	0	\\x00000000000000103f1a3ca81e035acb000000000000000f3f1a3a9af8a93e3600000000000000113f1a3b72bc274aad
13	0	\\x00000000000000103f210f8fb1d7d626000000000000000f3f1a431bb48faf5300000000000000113f1a3c8636e445ee
14	0	\\x00000000000000103f1a38cc4accb775
15	0	\\x00000000000000103f1a3b86bdbcf5cd
16	0	\\x00000000000000103f2110bea452e3bd
17	0	\\x00000000000000103f210d0f7a45da17
18	0	\\x00000000000000103f1a3e10b5a34a35
19	0	\\x00000000000000103f1a41a872a1a9c5
20	0	\\x00000000000000103f211191fd9027e4
21	0	\\x00000000000000103f210fb58ea12a0e
22	0	\\x00000000000000103f1a3be3ce393821
23	0	\\x00000000000000103f1a3b391406c8b9
24	0	\\x00000000000000103f210dcb6881228e
25	0	\\x00000000000000103f210c05aed073d4
26	0	\\x00000000000000103f1a42c4b6ff7430
27	0	\\x00000000000000103f1a3bbe33819e76
28	0	\\x00000000000000103f1a43190c1cff2d
29	0	\\x00000000000000103f1a388510eaa1b4
30	0	\\x00000000000000103f211065f6825e23
31	0	\\x00000000000000103f211130f01b94a9
32	0	\\x00000000000000123ed2dfd694ccab3f
\.


--
-- Data for Name: run_tallies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.run_tallies (suite, impl, device, run_count) FROM stdin;
odd	ck	Widget 9	1
			1
odd			1
links		H100	1
我的			1
kernel	kernel		27
			1
			-1
\.


--
-- Data for Name: runs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.runs (id, identity, key, suite, impl, device, node, nodes, device_index, env, commit, branch, ancestry, rerun_of, dirty, "time", origin, credit, received, result_count, failed_count, outline, case_set, has_aged) FROM stdin;
1	579bea0b-b4f5-41ae-e224-2308c972b38d	every field	odd	ck	Widget 9	gpu-07	[]	3	{"note": "昇腾", "rocm": "6.4.1"}	abc1234	feature/x	[]		t	2026-01-02 03:04:05.678901+00	measured		2026-12-30 07:01:47.461013+00	6	1	3eb61b2f-7f75-1eff-4715-4d6cc36dcf87	239265162260438	f
2	45acdc39-fc4a-9683-4e3b-7c0a7b0248e6						[]	\N	{}			[]		f	2026-12-30 07:01:47.494467+00	measured		2026-12-30 07:01:47.494409+00	1	0	580f0020-ea01-d4a7-8265-b73bd9fc0d5c	35419915265201	f
3	ee21f981-69f9-c32a-2499-948d37c7990f		odd				[]	\N	{}			[]		f	2026-12-30 07:01:47.518441+00	published	invented	2026-12-30 07:01:47.518153+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
4	7c1e38f2-edbc-4943-3782-a8bfc148ec17		links		H100		["a", "b"]	\N	{}			[]		f	2026-01-03 00:00:00+00	measured		2026-12-30 07:01:47.544427+00	6	0	46d6833a-056b-3838-6c37-0bd3658e74f6	198055456262863	f
5	026cb3ba-f051-15ce-4a76-3a93f40ebf31	kernel-0	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]		f	2026-12-30 07:01:47.774917+00	measured		2026-12-30 07:01:47.774852+00	3	0	d606cfe8-4446-4192-a132-d8fdf26af260	137104955066504	f
6	7f06fd73-3ee6-38fc-8f33-9f66c79dd85f	kernel-1	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]		f	2026-12-30 07:01:47.797767+00	measured		2026-12-30 07:01:47.797728+00	3	0	d606cfe8-4446-4192-a132-d8fdf26af260	137104955066504	f
7	6cc6dd71-bd2a-be00-a546-6aaf59604c41	kernel-2	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]		f	2026-12-30 07:01:47.822242+00	measured		2026-12-30 07:01:47.82218+00	3	0	d606cfe8-4446-4192-a132-d8fdf26af260	137104955066504	f
8	e554233b-0d77-5fdb-8a09-7f3511710dee	kernel-3	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]		f	2026-12-30 07:01:47.857108+00	measured		2026-12-30 07:01:47.855856+00	3	0	d606cfe8-4446-4192-a132-d8fdf26af260	137104955066504	f
9	2a8b724f-9ffe-028b-92c5-e79e5a1a1bbd	kernel-4	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]		f	2026-12-30 07:01:47.88196+00	measured		2026-12-30 07:01:47.876683+00	3	0	d606cfe8-4446-4192-a132-d8fdf26af260	137104955066504	f
10	85f1a7a4-f0ef-8e25-059d-d1fcceefb941	kernel-5	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]		f	2026-12-30 07:01:47.897465+00	measured		2026-12-30 07:01:47.89733+00	3	0	d606cfe8-4446-4192-a132-d8fdf26af260	137104955066504	f
11	3c52ebf0-1336-1e88-da3c-540c573ff50e	kernel-6	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]		f	2026-12-30 07:01:47.910185+00	measured		2026-12-30 07:01:47.909421+00	3	0	d606cfe8-4446-4192-a132-d8fdf26af260	137104955066504	f
12	6a1a43a7-4253-e466-99fa-349fc855f4e1	kernel-7	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]		f	2026-12-30 07:01:47.921345+00	measured		2026-12-30 07:01:47.919764+00	3	0	d606cfe8-4446-4192-a132-d8fdf26af260	137104955066504	f
13	f24a329e-f3f3-9caa-c6a4-d9d91f07f4b2	kernel-8	kernel	kernel		gpu-01	[]	\N	{}	0e9cde149e038081fac5e8529d9ce003594d435d		["59e2dc1ced4503e433b96e61c0caf1e5b94967e0", "a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "a666b2a45217429bc005b4794446240bbbfb2183", "c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]		f	2026-12-30 07:01:47.951326+00	measured		2026-12-30 07:01:47.951273+00	3	0	d606cfe8-4446-4192-a132-d8fdf26af260	137104955066504	f
14	6f677d05-27e6-cb20-ee08-0ace1dd2f7ca	kernel-11	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]	job 1 baseline	f	2026-12-30 07:01:48.369314+00	measured		2026-12-30 07:01:48.368822+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
15	79bd1b71-d9dc-caac-9795-68e16ae1577b	kernel-12	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]	job 1 baseline	f	2026-12-30 07:01:48.371983+00	measured		2026-12-30 07:01:48.368822+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
16	00dbb68b-25e5-d7d6-79f3-b67ca3ade77a	kernel-9	kernel	kernel		gpu-01	[]	\N	{}	0e9cde149e038081fac5e8529d9ce003594d435d		["59e2dc1ced4503e433b96e61c0caf1e5b94967e0", "a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "a666b2a45217429bc005b4794446240bbbfb2183", "c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	kernel-8	f	2026-12-30 07:01:48.372531+00	measured		2026-12-30 07:01:48.368822+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
17	c90645f2-ce51-89f9-f622-1fadc12b05c7	kernel-10	kernel	kernel		gpu-01	[]	\N	{}	0e9cde149e038081fac5e8529d9ce003594d435d		["59e2dc1ced4503e433b96e61c0caf1e5b94967e0", "a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "a666b2a45217429bc005b4794446240bbbfb2183", "c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	kernel-8	f	2026-12-30 07:01:48.372998+00	measured		2026-12-30 07:01:48.368822+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
18	11ac2066-1402-d54e-aaa4-d97f6b2a3428	kernel-15	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]	job 2 baseline	f	2026-12-30 07:01:49.34088+00	measured		2026-12-30 07:01:49.340246+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
19	085be5e1-32ce-1028-e9ae-26e70229fea5	kernel-16	kernel	kernel		gpu-01	[]	\N	{}	afed6fab2d3903180f8c6919752ec0b72229d002		[]	job 2 baseline	f	2026-12-30 07:01:49.341741+00	measured		2026-12-30 07:01:49.340246+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
20	691d3163-b934-0c2d-7172-7d1e8eafa780	kernel-13	kernel	kernel		gpu-01	[]	\N	{}	0e9cde149e038081fac5e8529d9ce003594d435d		["59e2dc1ced4503e433b96e61c0caf1e5b94967e0", "a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "a666b2a45217429bc005b4794446240bbbfb2183", "c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 2	f	2026-12-30 07:01:49.342354+00	measured		2026-12-30 07:01:49.340246+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
21	92fb04d3-a118-3c57-b17b-9811869d2b25	kernel-14	kernel	kernel		gpu-01	[]	\N	{}	0e9cde149e038081fac5e8529d9ce003594d435d		["59e2dc1ced4503e433b96e61c0caf1e5b94967e0", "a3fd7a7d5497cb82142b44d4a14da23fd57c99df", "a666b2a45217429bc005b4794446240bbbfb2183", "c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 2	f	2026-12-30 07:01:49.342985+00	measured		2026-12-30 07:01:49.340246+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
22	2ec4bc94-9dad-20e2-4285-ef3e231ea476	kernel-17	kernel	kernel		gpu-01	[]	\N	{}	c2b095b0a783cae5843e445d15be95e37f408db8		["2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 3	f	2026-12-30 07:01:49.848427+00	measured		2026-12-30 07:01:49.847867+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
23	060cac8a-93f0-ce90-eb5c-2b094c1fa35d	kernel-18	kernel	kernel		gpu-01	[]	\N	{}	c2b095b0a783cae5843e445d15be95e37f408db8		["2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 3	f	2026-12-30 07:01:49.849272+00	measured		2026-12-30 07:01:49.847867+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
24	4b72c176-5155-12b2-57c6-39b3ceb4367c	kernel-19	kernel	kernel		gpu-01	[]	\N	{}	a3fd7a7d5497cb82142b44d4a14da23fd57c99df		["a666b2a45217429bc005b4794446240bbbfb2183", "c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 4	f	2026-12-30 07:01:50.344153+00	measured		2026-12-30 07:01:50.343469+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
25	0a6294ca-05ed-8254-a45f-de47996203e2	kernel-20	kernel	kernel		gpu-01	[]	\N	{}	a3fd7a7d5497cb82142b44d4a14da23fd57c99df		["a666b2a45217429bc005b4794446240bbbfb2183", "c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 4	f	2026-12-30 07:01:50.345075+00	measured		2026-12-30 07:01:50.343469+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
26	a1fdb51b-b5ba-2e4d-4180-9645c17698c6	kernel-21	kernel	kernel		gpu-01	[]	\N	{}	a666b2a45217429bc005b4794446240bbbfb2183		["c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 5	f	2026-12-30 07:01:50.868446+00	measured		2026-12-30 07:01:50.867976+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
27	a0b50051-7eef-b029-de8c-d10e77b66771	kernel-22	kernel	kernel		gpu-01	[]	\N	{}	a666b2a45217429bc005b4794446240bbbfb2183		["c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 5	f	2026-12-30 07:01:50.869189+00	measured		2026-12-30 07:01:50.867976+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
28	6a990879-ea66-995c-ce47-34556965e097	kernel-25	kernel	kernel		gpu-01	[]	\N	{}	a666b2a45217429bc005b4794446240bbbfb2183		["c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 6 baseline	f	2026-12-30 07:01:51.360372+00	measured		2026-12-30 07:01:51.359475+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
29	931db03f-7ca4-2bd8-4f15-61cd63be46e5	kernel-26	kernel	kernel		gpu-01	[]	\N	{}	a666b2a45217429bc005b4794446240bbbfb2183		["c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 6 baseline	f	2026-12-30 07:01:51.362705+00	measured		2026-12-30 07:01:51.359475+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
30	a9dd545a-a75b-f1df-f276-abe8521f0469	kernel-23	kernel	kernel		gpu-01	[]	\N	{}	a3fd7a7d5497cb82142b44d4a14da23fd57c99df		["a666b2a45217429bc005b4794446240bbbfb2183", "c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 6	f	2026-12-30 07:01:51.364892+00	measured		2026-12-30 07:01:51.359475+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
31	439eb3cc-e888-f722-2164-08ab194a25c8	kernel-24	kernel	kernel		gpu-01	[]	\N	{}	a3fd7a7d5497cb82142b44d4a14da23fd57c99df		["a666b2a45217429bc005b4794446240bbbfb2183", "c2b095b0a783cae5843e445d15be95e37f408db8", "2fd5d9b791b52b9d3b3c9255dfd304024dd49478", "d152b79756111e547b6191460c98b077f07719cf", "ef7807e8474b40593d7693da7743eef2c9212ed6", "afed6fab2d3903180f8c6919752ec0b72229d002"]	job 6	f	2026-12-30 07:01:51.366097+00	measured		2026-12-30 07:01:51.359475+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
32	f0b964ce-e7fb-6dda-36e1-09f7efc55905	of a job	我的			gpu-01	[]	\N	{}			[]		f	2026-12-30 07:01:51.948337+00	measured		2026-12-30 07:01:51.947723+00	1	0	5eb8f8a7-bc40-902b-a2cc-edd5c7f8a5eb	43291243810473	f
\.


--
-- Data for Name: schedules; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.schedules (name, time_of_day, days, zone, interval_s, job, due, last_job_id, last_error) FROM stdin;
daily	\N	{}	UTC	86400	{"suite":"我的","node":"absent","repeats":1,"priority":0,"max_attempts":3,"deadline_s":86400}	2200-01-01 00:00:00+00	\N	\N
weekly	03:30:00	{sat}	Asia/Shanghai	\N	{"suite":"我的","node":"absent","repeats":1,"priority":0,"max_attempts":3,"deadline_s":86400}	2200-01-01 00:00:00+00	\N	\N
\.


--
-- Data for Name: schema_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.schema_migrations (version, name, applied) FROM stdin;
1	001_initial.sql	2026-12-30 07:01:47.056387+00
2	002_devices.sql	2026-12-30 07:01:47.056387+00
3	003_jobs.sql	2026-12-30 07:01:47.056387+00
4	004_summaries.sql	2026-12-30 07:01:47.056387+00
5	005_tokens.sql	2026-12-30 07:01:47.056387+00
6	006_retention.sql	2026-12-30 07:01:47.056387+00
\.


--
-- Data for Name: series; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.series (id, hash, case_id, impl, config, device, node, device_index, unit, higher_is_better) FROM stdin;
1	240a87ee-1f2e-a0b2-45c2-d607c04e2f34	1	ck		Widget 9	gpu-07	3	tokens/s	t
2	42444006-c268-3670-35ba-c22542c4f2ef	5	ck		Widget 9	gpu-07	3	s	f
3	44da6e02-2862-ca51-7acb-8c378b273d8b	3	ck		Widget 9	gpu-07	3	s	f
4	afab6d61-44b4-9145-ed53-75593479a507	4	ck	a	Widget 9	gpu-07	3	s	f
5	b7c65c5a-cf73-8ce5-e6df-810b5f74159f	4	ck	b	Widget 9	gpu-07	3	s	f
6	c646ddea-5557-8312-eb4a-9eb7b265f8e2	2	ck		Widget 9	gpu-07	3	s	f
7	717df242-3c57-82b9-eaa4-a442b7f4d2fa	6					\N	s	f
8	615826bc-52cb-e5bc-60fc-ad6cc7a55239	4					\N	s	f
9	604f03ce-0f38-c315-fe69-d1b4efbc72ae	10			H100		\N	s	f
10	8394805a-004e-8488-cb74-0120fccaa3fe	11			H100		\N	s	f
11	9bcd349b-ee55-86cb-d899-69e1699afed4	12			H100		\N	s	f
12	cf196621-9189-7a56-2bd6-36623dc29d6f	7			H100		\N	s	f
13	d781e243-692c-e9b8-2391-1ff7b6622441	8			H100		\N	s	f
14	e00cbb85-d516-1138-05e0-46d6751351df	9			H100		\N	s	f
15	0b29e07e-1565-4554-1ee4-9a035b581923	2	kernel			gpu-01	\N	s	f
16	77bef99e-97ab-7516-1773-47910bdcf4a6	4	kernel			gpu-01	\N	s	f
17	ae2f4861-27ca-b9fe-7953-36459644432b	3	kernel			gpu-01	\N	s	f
18	ba91341f-ac50-e3c5-0fdd-d8cbbc0474ab	4				gpu-01	\N	s	f
19	c95b42cf-0054-6cb5-b33b-ba4a718cb726	13					\N	s	f
\.


--
-- Data for Name: suites; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.suites (name, header, definition, updated) FROM stdin;
我的	{"name":"我的","built_in":false,"case_count":2,"has_reference":false}	{"name":"我的","built_in":false,"case_count":2,"has_reference":false,"cases":[{"op":"gemm","params":{"k":1000,"m":1,"n":1000}},{"op":"gemm","params":{"k":1000,"m":2,"n":1000}}]}	2026-12-30 07:01:47.558379+00
\.


--
-- Data for Name: thresholds; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.thresholds (suite, cases, fraction) FROM stdin;
odd		0.07
odd	m:1	0.2
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tokens (id, name, scope, hash, created, expires, revoked, last_used) FROM stdin;
\.


--
-- Data for Name: webhooks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.webhooks (id, url, format, secret) FROM stdin;
1	http://127.0.0.1:43739/hook	json	an invented secret
\.


--
-- Name: alerts_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.alerts_id_seq', 1, true);


--
-- Name: cases_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.cases_id_seq', 13, true);


--
-- Name: deliveries_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.deliveries_id_seq', 4, true);


--
-- Name: jobs_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.jobs_id_seq', 11, true);


--
-- Name: runs_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.runs_id_seq', 33, true);


--
-- Name: series_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.series_id_seq', 19, true);


--
-- Name: tokens_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.tokens_id_seq', 1, false);


--
-- Name: webhooks_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.webhooks_id_seq', 1, true);


--
-- Name: agent_devices agent_devices_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.agent_devices
    ADD CONSTRAINT agent_devices_pkey PRIMARY KEY (node, "position");


--
-- Name: agent_recipes agent_recipes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.agent_recipes
    ADD CONSTRAINT agent_recipes_pkey PRIMARY KEY (node, name);


--
-- Name: agents agents_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (node);


--
-- Name: alerts alerts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);


--
-- Name: bisections bisections_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bisections
    ADD CONSTRAINT bisections_pkey PRIMARY KEY (alert_id);


--
-- Name: cases cases_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cases
    ADD CONSTRAINT cases_hash_key UNIQUE (hash);


--
-- Name: cases cases_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cases
    ADD CONSTRAINT cases_pkey PRIMARY KEY (id);


--
-- Name: commits commits_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.commits
    ADD CONSTRAINT commits_pkey PRIMARY KEY (hash);


--
-- Name: confirmations confirmations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.confirmations
    ADD CONSTRAINT confirmations_pkey PRIMARY KEY (run_id);


--
-- Name: deliveries deliveries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);


--
-- Name: device_names device_names_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.device_names
    ADD CONSTRAINT device_names_pkey PRIMARY KEY (key);


--
-- Name: devices devices_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.devices
    ADD CONSTRAINT devices_pkey PRIMARY KEY (name_key);


--
-- Name: jobs jobs_key_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_key_key UNIQUE (key);


--
-- Name: jobs jobs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);


--
-- Name: pending_scans pending_scans_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pending_scans
    ADD CONSTRAINT pending_scans_pkey PRIMARY KEY (run_id);


--
-- Name: pins pins_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pins
    ADD CONSTRAINT pins_pkey PRIMARY KEY (suite, impl, device);


--
-- Name: results results_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (run_id, series_id);


--
-- Name: run_medians run_medians_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.run_medians
    ADD CONSTRAINT run_medians_pkey PRIMARY KEY (run_id);


--
-- Name: runs runs_identity_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_identity_key UNIQUE (identity);


--
-- Name: runs runs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);


--
-- Name: schedules schedules_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (name);


--
-- Name: schema_migrations schema_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);


--
-- Name: series series_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.series
    ADD CONSTRAINT series_hash_key UNIQUE (hash);


--
-- Name: series series_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.series
    ADD CONSTRAINT series_pkey PRIMARY KEY (id);


--
-- Name: suites suites_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.suites
    ADD CONSTRAINT suites_pkey PRIMARY KEY (name);


--
-- Name: thresholds thresholds_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.thresholds
    ADD CONSTRAINT thresholds_pkey PRIMARY KEY (suite, cases);


--
-- Name: tokens tokens_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);


--
-- Name: tokens tokens_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);


--
-- Name: webhooks webhooks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);


--
-- Name: alerts_by_place; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX alerts_by_place ON public.alerts USING btree (suite, impl, device, id);


--
-- Name: bisections_open; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bisections_open ON public.bisections USING btree (alert_id) WHERE (state = ANY (ARRAY['pending'::text, 'running'::text]));


--
-- Name: commits_by_stem; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX commits_by_stem ON public.commits USING btree (public.commit_stem(hash));


--
-- Name: confirmations_open; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX confirmations_open ON public.confirmations USING btree (run_id) WHERE (state = ANY (ARRAY['pending'::text, 'rerunning'::text]));


--
-- Name: deliveries_by_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deliveries_by_due ON public.deliveries USING btree (due);


--
-- Name: jobs_by_alert; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_alert ON public.jobs USING btree (alert_id) WHERE (alert_id IS NOT NULL);


--
-- Name: jobs_by_like_run; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_like_run ON public.jobs USING btree (like_run_id) WHERE (like_run_id IS NOT NULL);


--
-- Name: jobs_by_parent; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_parent ON public.jobs USING btree (parent_id) WHERE (parent_id IS NOT NULL);


--
-- Name: jobs_by_state; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_state ON public.jobs USING btree (state, id);


--
-- Name: jobs_queued; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_queued ON public.jobs USING btree (priority DESC, id) WHERE (state = 'queued'::text);


--
-- Name: jobs_running; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_running ON public.jobs USING btree (agent) WHERE (state = 'running'::text);


--
-- Name: results_history; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX results_history ON public.results USING btree (series_id, "time", run_id) INCLUDE (value);


--
-- Name: runs_by_branch; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_branch ON public.runs USING btree (branch, "time", id);


--
-- Name: runs_by_commit; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_commit ON public.runs USING btree (commit text_pattern_ops);


--
-- Name: runs_by_commit_stem; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_commit_stem ON public.runs USING btree (public.commit_stem(commit));


--
-- Name: runs_by_device; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_device ON public.runs USING btree (device, "time", id);


--
-- Name: runs_by_env; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_env ON public.runs USING gin (env jsonb_path_ops) WITH (fastupdate=off);


--
-- Name: runs_by_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_key ON public.runs USING btree (key) WHERE (key <> ''::text);


--
-- Name: runs_by_node; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_node ON public.runs USING btree (node, impl, device, suite, "time", id);


--
-- Name: runs_by_nodes; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_nodes ON public.runs USING gin (nodes) WITH (fastupdate=off) WHERE (nodes <> '[]'::jsonb);


--
-- Name: runs_by_place; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_place ON public.runs USING btree (impl, device, "time", id);


--
-- Name: runs_by_rerun; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_rerun ON public.runs USING btree (rerun_of) WHERE (rerun_of <> ''::text);


--
-- Name: runs_by_suite; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_suite ON public.runs USING btree (suite, "time", id);


--
-- Name: runs_by_suite_and_place; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_suite_and_place ON public.runs USING btree (suite, impl, device, "time", id);


--
-- Name: runs_by_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_time ON public.runs USING btree ("time", id);


--
-- Name: runs_to_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_to_age ON public.runs USING btree (received) WHERE ((NOT has_aged) AND (origin <> 'published'::text));


--
-- Name: series_by_case; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX series_by_case ON public.series USING btree (case_id);


--
-- Name: runs run_changed; Type: TRIGGER; Schema: public; Owner: -
--

CREATE CONSTRAINT TRIGGER run_changed AFTER INSERT OR DELETE ON public.runs DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.run_changed();


--
-- Name: agent_devices agent_devices_node_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.agent_devices
    ADD CONSTRAINT agent_devices_node_fkey FOREIGN KEY (node) REFERENCES public.agents(node) ON DELETE CASCADE;


--
-- Name: agent_recipes agent_recipes_node_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.agent_recipes
    ADD CONSTRAINT agent_recipes_node_fkey FOREIGN KEY (node) REFERENCES public.agents(node) ON DELETE CASCADE;


--
-- Name: bisections bisections_alert_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bisections
    ADD CONSTRAINT bisections_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES public.alerts(id) ON DELETE CASCADE;


--
-- Name: confirmations confirmations_run_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.confirmations
    ADD CONSTRAINT confirmations_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;


--
-- Name: deliveries deliveries_webhook_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_webhook_id_fkey FOREIGN KEY (webhook_id) REFERENCES public.webhooks(id) ON DELETE CASCADE;


--
-- Name: device_names device_names_name_key_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.device_names
    ADD CONSTRAINT device_names_name_key_fkey FOREIGN KEY (name_key) REFERENCES public.devices(name_key) ON DELETE CASCADE;


--
-- Name: jobs jobs_parent_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_parent_id_fkey FOREIGN KEY (parent_id) REFERENCES public.jobs(id) ON DELETE CASCADE;


--
-- Name: pending_scans pending_scans_run_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pending_scans
    ADD CONSTRAINT pending_scans_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;


--
-- Name: pins pins_run_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pins
    ADD CONSTRAINT pins_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;


--
-- Name: run_medians run_medians_run_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.run_medians
    ADD CONSTRAINT run_medians_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;


--
-- Name: series series_case_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.series
    ADD CONSTRAINT series_case_id_fkey FOREIGN KEY (case_id) REFERENCES public.cases(id);


--
-- PostgreSQL database dump complete
--


