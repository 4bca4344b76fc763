-- The checks under way, with a run that each has measured, if any.
SELECT job_id, to_json(nodes)::text AS nodes, pair_checks.device, round_count,
       ended IS NOT NULL AS has_ended,
       deadline <= now() AND (SELECT clock_jump(clock) = interval '0' FROM clock) AS is_late,
       coalesce((SELECT part.run_ids[1] FROM job_pairs JOIN jobs AS part ON part.id = first_id
                 WHERE check_id = job_id AND part.state = 'done' AND NOT EXISTS (
                     SELECT FROM runs WHERE runs.id = part.run_ids[1] AND failed_count = result_count)
                 LIMIT 1), 0) AS example_run_id
FROM pair_checks JOIN jobs ON id = job_id
ORDER BY job_id;
