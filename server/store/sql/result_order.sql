-- A run's slots in the order of its document, each with about how many bytes its result takes.
-- $1 run id
SELECT string_agg(int4send(slot) || int4send(octet_length(samples) + coalesce(octet_length(tags), 0)),
                  '' ORDER BY position) AS slots
FROM results
WHERE run_id = $1;
