-- Takes back what was accepted for a run, and gives a row if anything was.
-- $1 run
DELETE FROM removals WHERE run_id = $1 RETURNING run_id;
