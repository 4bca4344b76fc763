-- Each implementation and device that has posted under a suite's name, with its newest run.
-- $1 suite, or NULL for any; $2 limit
SELECT impl, device, id
FROM (
    SELECT DISTINCT ON (impl, device) impl, device, id, time
    FROM runs
    WHERE $1::text IS NULL OR suite = $1
    ORDER BY impl DESC, device DESC, time DESC, id DESC
) AS newest
ORDER BY time DESC, id DESC
LIMIT $2;
