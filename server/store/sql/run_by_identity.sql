-- The run that was stored under a key, or with this content. Locking it is a write, so the commit
-- waits for a synchronous standby, which may still lack the run if the first attempt gave up on it.
-- $1 identity
SELECT id FROM runs WHERE identity = $1 FOR KEY SHARE;
