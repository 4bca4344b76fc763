-- Sets a threshold, or with a NULL fraction removes it.
-- $1 suite, $2 cases, $3 fraction
WITH removed AS (
    DELETE FROM thresholds WHERE (suite, cases) = ($1, $2) AND $3::float8 IS NULL
)
INSERT INTO thresholds (suite, cases, fraction)
SELECT $1, $2, $3 WHERE $3 IS NOT NULL
ON CONFLICT (suite, cases) DO UPDATE SET fraction = excluded.fraction;
