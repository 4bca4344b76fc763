-- Queues a round. Each part takes its whole node, and is tried once.
-- $1 the check, $2 the pairs' first nodes, $3 their second ones, $4 lines for the check's log
WITH pairs AS (
    SELECT * FROM unnest($2::text[], $3::text[]) AS pair (first_node, second_node)
), parts AS (
    INSERT INTO jobs (parent_id, is_fleet, request, node, backend, device_index, cases, case_count,
                      suite, recipe, device, labels, needs_checkout, needs_import, has_collectives,
                      priority, max_attempts, deadline, purpose, schedule, not_before)
    SELECT id, false, ((request::jsonb - 'key') || jsonb_build_object('node', own))::text,
           own, backend, device_index, cases, case_count,
           suite, recipe, device, labels, needs_checkout, needs_import, true,
           priority, 1, deadline, purpose, schedule, now()
    FROM jobs, pairs, unnest(ARRAY[first_node, second_node]) AS own
    WHERE id = $1
    RETURNING id, node
), counted AS (
    UPDATE pair_checks SET round_count = round_count + 1 WHERE job_id = $1
), noted AS (
    UPDATE jobs
    SET state = CASE WHEN ended IS NULL THEN 'running' ELSE state END, started = coalesce(started, now()),
        log = right(log || $4, 16000)
    WHERE id = $1
)
INSERT INTO job_pairs (first_id, second_id, check_id, first_node, second_node)
SELECT first.id, second.id, $1, first_node, second_node
FROM pairs
JOIN parts AS first ON first.node = first_node
JOIN parts AS second ON second.node = second_node;
