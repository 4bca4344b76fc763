-- Decides what has become of a round's pairs, and cancels what is left of those that have ended. Agents
-- enforce the time limit. This does too, a lease later, for a node that hangs with its agent. A pair
-- whose node was busy, was stopped or could not try is unmeasured, which is no fault of the link's.
-- $1 the check, $2 the time limit in seconds, $3 why the check itself has ended, or NULL
WITH sides AS (
    SELECT first_id, part.id = first_id AS is_first, part.node, part.state, part.started, part.ended,
           part.outcome IN ('refused', 'build_failed') AS could_not_try, part.error,
           substring(right(rtrim(part.log, E'\n'), 200) FROM '[^\n]+$') AS last_line,
           has_started, extract(epoch FROM now() - since) AS waited_s, coalesce(lease_s, 0) AS lease_s,
           coalesce(is_stopped, true) AS is_stopped, NOT coalesce(agent_is_online(agents), false) AS is_offline,
           CASE WHEN checks_out AND has_started THEN 3600 ELSE 0 END AS build_s
    FROM job_pairs
    JOIN jobs AS part ON part.id IN (first_id, second_id)
    LEFT JOIN agents ON agents.node = part.node
    LEFT JOIN agent_recipes ON (agent_recipes.node, name) = (part.node, part.recipe)
    WHERE check_id = $1 AND NOT is_closed AND job_pairs.outcome IS NULL
), verdicts AS (
    SELECT DISTINCT ON (own.first_id) own.first_id, rule.outcome, rule.reason
    FROM sides AS own
    JOIN sides AS other ON other.first_id = own.first_id AND other.is_first <> own.is_first
    CROSS JOIN LATERAL (
        SELECT own.waited_s > $2::bigint + greatest(own.lease_s + own.build_s, other.lease_s + other.build_s)
               AS is_overdue) AS timing
    CROSS JOIN LATERAL (VALUES
        (1, own.is_first AND own.state = 'done', CASE WHEN other.state <> 'running' OR is_overdue OR $3::text IS NOT NULL
                                                      THEN 'measured' END, NULL),
        (2, own.state = 'failed' AND own.could_not_try, 'unmeasured', own.node || ': ' || own.error),
        (3, own.state = 'failed' AND own.error NOT LIKE 'its deadline passed%', 'failed', own.node || ': ' || own.error),
        (4, $3 IS NOT NULL, 'unmeasured', $3),
        (5, own.state = 'cancelled', 'unmeasured', 'it was cancelled'),
        (6, own.is_first AND other.state = 'done' AND (own.state = 'queued' OR own.started > other.ended),
            'unmeasured', own.node || ' handed it back'),
        (7, own.state = 'queued' AND own.is_stopped, 'unmeasured', 'the agent on ' || own.node || ' has stopped'),
        (8, own.state = 'queued' AND own.is_offline AND own.waited_s > own.lease_s,
            'failed', 'the agent on ' || own.node || ' has fallen silent'),
        (9, own.state = 'queued' AND is_overdue, 'unmeasured', own.node || ' was busy'),
        (10, own.has_started AND own.state = 'running' AND is_overdue,
            'failed', concat_ws('; ', 'it ran past its time limit', own.node || ' last said: ' || own.last_line))
    ) AS rule (rank, applies, outcome, reason)
    WHERE applies
    ORDER BY own.first_id, rank, own.is_first DESC
), settled AS (
    UPDATE job_pairs SET outcome = verdicts.outcome, reason = verdicts.reason, key = NULL
    FROM verdicts
    WHERE job_pairs.first_id = verdicts.first_id AND verdicts.outcome IS NOT NULL
    RETURNING job_pairs.first_id, second_id, verdicts.reason
)
UPDATE jobs SET state = 'cancelled', ended = now(), error = reason
FROM settled
WHERE id IN (first_id, second_id) AND id = ANY (ARRAY(
    SELECT id FROM jobs
    WHERE id = ANY (ARRAY(SELECT unnest(ARRAY[first_id, second_id]) FROM settled)) AND ended IS NULL
    ORDER BY id
    FOR NO KEY UPDATE));
