-- Deletes a run with its results, and gives a row if there was one.
-- $1 id
WITH deleted_results AS (DELETE FROM results WHERE run_id = $1)
DELETE FROM runs WHERE id = $1 RETURNING id;
