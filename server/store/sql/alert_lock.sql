-- Makes changes to alerts take turns with the search for steps, until the transaction ends.
SELECT pg_advisory_xact_lock(7450484920431570945);
