-- Thresholds, the widest last within a suite, so that it wins between equally specific ones.
-- $1 suite, or NULL for all
SELECT cases, fraction,
       json_build_object('suite', suite, 'cases', nullif(cases, ''), 'threshold', fraction)::text AS json
FROM thresholds
WHERE $1::text IS NULL OR suite = $1
ORDER BY suite, fraction, cases;
