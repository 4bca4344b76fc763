-- Makes servers that start together take turns. The lock, whose number is arbitrary, lasts until
-- the transaction ends.
SET LOCAL statement_timeout = 0;
SELECT pg_advisory_xact_lock(7450484920431570944);
CREATE TABLE IF NOT EXISTS schema_migrations (
    version integer     PRIMARY KEY,
    name    text        NOT NULL,
    applied timestamptz NOT NULL DEFAULT now()
);
