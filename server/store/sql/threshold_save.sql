-- Sets a threshold, or with a NULL size removes it.
-- $1 suite, $2 cases, $3 size, $4 its ThresholdKind
WITH removed AS (
    DELETE FROM thresholds
    WHERE (suite, cases, is_budget) = ($1, $2, $4::integer > 0) AND $3::float8 IS NULL
)
INSERT INTO thresholds (suite, cases, fraction, is_budget, is_time)
SELECT $1, $2, $3, $4 > 0, $4 = 2 WHERE $3 IS NOT NULL
ON CONFLICT (suite, cases, is_budget)
DO UPDATE SET fraction = excluded.fraction, is_time = excluded.is_time;
