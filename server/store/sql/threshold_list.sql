-- Thresholds, the widest last within a suite, so that it wins between equally specific ones.
-- $1 suite, or NULL for all
-- Its plan may be kept.
SELECT cases, fraction, is_budget::integer + is_time::integer AS kind,
       CASE WHEN is_budget
            THEN json_build_object('suite', suite, 'cases', NULL, 'threshold', NULL,
                                   CASE WHEN is_time THEN 'budget_s' ELSE 'budget' END, fraction)
            ELSE json_build_object('suite', suite, 'cases', nullif(cases, ''), 'threshold', fraction)
       END::text AS json
FROM thresholds
WHERE $1::text IS NULL OR suite = $1
ORDER BY suite, is_budget DESC, fraction, cases;
