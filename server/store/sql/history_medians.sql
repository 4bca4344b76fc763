-- Slices of runs' packed figures, one row for each that was asked for, in that order.
-- $1 runs, $2 each slice's first slot, $3 its number of slots
-- Its plan may be kept.
SELECT (SELECT substr(medians, 8 * first + 1, 8 * length) FROM run_medians
        WHERE run_id = wanted.run_id) AS medians
FROM unnest($1::bigint[], $2::integer[], $3::integer[]) AS wanted (run_id, first, length);
