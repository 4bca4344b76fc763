-- Unpins a run, and gives a row if it was pinned.
-- $1 run id
DELETE FROM pins WHERE run_id = $1 RETURNING run_id;
