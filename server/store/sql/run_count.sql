-- How many runs there are.
SELECT coalesce(sum(run_count), 0)::bigint AS run_count FROM streams;
