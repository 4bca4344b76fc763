-- The default branch of each impl that has run a suite.
-- $1 suite, or NULL for any
SELECT DISTINCT default_branch_of(suite, impl) AS name
FROM (SELECT DISTINCT suite, impl FROM streams
      WHERE ($1::text IS NULL OR suite = $1) AND run_count > 0) AS measured;
