-- A check's pairs, oldest first. One whose runs hold a failed case has failed too.
-- $1 the check, $2 whether those of earlier rounds are wanted as well
SELECT first_id, first_node, second_node, coalesce(job_pairs.outcome, 'open') AS outcome, reason,
       EXISTS (SELECT FROM runs WHERE runs.id = ANY (run_ids) AND failed_count > 0) AS has_failed_case
FROM job_pairs JOIN jobs ON id = first_id
WHERE check_id = $1 AND is_closed IN (false, $2)
ORDER BY first_id;
