-- Queues a job, unless its key is taken.
-- $1 the request as JSON, $2 its cases, $3 their number, $4 whether it needs a recipe that imports,
-- $5 whether it has collectives, $6 purpose, $7 schedule, $8 alert, $9 and $10 the runs that its own
-- and its baseline's are to be compared with, $11 seconds before it may start
INSERT INTO jobs (key, request, cases, case_count, suite, recipe, node, device, backend, device_index,
                  labels, needs_checkout, needs_import, has_collectives, priority, max_attempts,
                  deadline, is_fleet, purpose, schedule, alert_id, like_run_id, like_baseline_id,
                  not_before)
SELECT key, $1::text, $2, $3, coalesce(suite, ''), coalesce(recipe, ''), coalesce(node, ''),
       coalesce(device, ''), coalesce(backend, ''), device_index, coalesce(labels, '{}'),
       baseline IS NOT NULL, $4, $5, priority, max_attempts,
       now() + make_interval(secs => deadline_s), every IS NOT NULL, $6, $7, $8, $9, $10,
       now() + make_interval(secs => $11)
FROM jsonb_to_record($1::text::jsonb) AS asked (
    key text, suite text, recipe text, node text, device text, backend text, device_index integer,
    labels jsonb, baseline text, priority integer, max_attempts integer, deadline_s bigint, every text)
ON CONFLICT (key) DO NOTHING
RETURNING id;
