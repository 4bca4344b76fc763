-- The names that runs have been posted under, with how many.
SELECT suite, count(*) AS run_count FROM runs WHERE suite <> '' GROUP BY suite ORDER BY suite;
