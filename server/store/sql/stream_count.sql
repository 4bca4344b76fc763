-- Counts runs in their streams. The streams are locked in order, against deadlocks.
-- $1 each run's stream, $2 1 for runs that were added and -1 for those that were deleted,
-- $3 the runs that were added, or NULL
-- Its plan may be kept.
UPDATE streams
SET run_count = run_count + $2::bigint * cardinality(array_positions($1::bigint[], id)),
    is_large = is_large OR id = ANY (ARRAY(
        SELECT stream_id FROM runs WHERE id = ANY ($3::bigint[]) AND run_is_large(result_count)))
WHERE id = ANY (ARRAY(SELECT id FROM streams WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE));
