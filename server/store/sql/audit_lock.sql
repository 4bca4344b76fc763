-- Makes changes to one kind of thing take turns, until the transaction ends.
-- $1 the project, $2 a hash of the kind
SELECT pg_advisory_xact_lock($1::integer, $2::integer);
