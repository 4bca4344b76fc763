-- How much a project holds, at any version of the schema.
SELECT count(*) AS run_count, sum(result_count) AS result_count FROM runs;
