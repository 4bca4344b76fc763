-- The id of the run that was stored last, or NULL.
SELECT max(id) AS id FROM runs;
