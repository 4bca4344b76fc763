-- Takes out a run's next blocks that have a result of over three samples, to be written again.
-- $1 the run, $2 the first block to look at, $3 limit
DELETE FROM results
WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM results
    WHERE run_id = $1 AND block >= $2 AND 3 < ANY (sample_counts)
    ORDER BY block
    LIMIT $3))
RETURNING *;
