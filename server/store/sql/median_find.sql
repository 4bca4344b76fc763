-- Some runs' packed figures, the newest first, with their places in the list, from 0.
-- $1 run ids
SELECT run_id, wanted.position - 1 AS position, detail, medians
FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (run_id, position),
LATERAL (SELECT detail, medians FROM run_medians WHERE run_id = wanted.run_id OFFSET 0) AS packed
ORDER BY run_id DESC;
