-- The names that runs have been posted under, with how many.
SELECT suite, sum(run_count)::bigint AS run_count
FROM streams
WHERE suite <> ''
GROUP BY suite
HAVING sum(run_count) > 0
ORDER BY suite;
