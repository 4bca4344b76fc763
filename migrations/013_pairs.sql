-- A fleet check of pairs. Each pair is two parts of the check's job, one for each node's agent.

-- Only while it is under way.
CREATE TABLE pair_checks (
    job_id      bigint      PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    nodes       text[]      NOT NULL,
    device      text        NOT NULL,            -- their model
    round_count integer     NOT NULL DEFAULT 0,  -- begun so far
    looked      timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE job_pairs (
    first_id    bigint      PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    second_id   bigint      NOT NULL UNIQUE REFERENCES jobs ON DELETE CASCADE,
    check_id    bigint      NOT NULL REFERENCES jobs ON DELETE CASCADE,
    first_node  text        NOT NULL,
    second_node text        NOT NULL,
    key         uuid        DEFAULT gen_random_uuid(),  -- by which the two know each other; NULL once ended
    has_started boolean     NOT NULL DEFAULT false,     -- on both nodes
    since       timestamptz NOT NULL DEFAULT now(),     -- it was queued, or has started
    outcome     text        CHECK (outcome IN ('measured', 'failed', 'unmeasured')),
    reason      text,
    is_closed   boolean     NOT NULL DEFAULT false      -- its round is over, and a failure has its run
);
CREATE INDEX job_pairs_by_check ON job_pairs (check_id, is_closed);
