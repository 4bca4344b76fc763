-- Jobs as JSON, newest first. A NULL filter lets every job through.
-- $1 id, $2 states, $3 suite, $4 node, $5 parent, $6 purpose, $7 below this id, $8 limit
SELECT json_build_object(
           'id', id, 'state', state, 'purpose', purpose, 'key', key,
           'suite', nullif(suite, ''), 'case_count', case_count, 'only', asked -> 'only',
           'commit', asked -> 'commit', 'branch', asked -> 'branch',
           'target_branch', asked -> 'target_branch', 'baseline', asked -> 'baseline',
           'repeats', asked -> 'repeats', 'recipe', nullif(recipe, ''),
           'node', nullif(node, ''), 'device', nullif(device, ''), 'backend', nullif(backend, ''),
           'device_index', device_index, 'labels', labels, 'every', asked -> 'every',
           'rounds', asked -> 'rounds', 'time_limit_s', asked -> 'time_limit_s',
           'priority', priority, 'attempts', attempts, 'max_attempts', max_attempts,
           'parent', parent_id, 'parts', parts.counts, 'schedule', nullif(schedule, ''),
           'alert', alert_id, 'confirms', CASE WHEN purpose = 'rerun' THEN like_run_id END,
           'waiting', waiting.reason,
           'has_no_agent', coalesce(waiting.has_no_agent, parts.has_no_agent, false),
           'agent', agent, 'agent_device', agent_device, 'error', error,
           'progress', substring(right(rtrim(log, E'\n'), 300) FROM '[^\n]+$'),
           'log', CASE WHEN $1::bigint IS NOT NULL THEN log END,
           'run', runs.ids[1], 'runs', runs.ids, 'baseline_runs', baseline_run_ids,
           'gate', CASE WHEN state = 'done' THEN CASE WHEN is_fleet AND asked ->> 'every' = 'pair'
                                                    THEN outcome ELSE verdict.gate END END,
           'confirmations', verdict.confirmations,
           'created', iso_time(created), 'started', iso_time(started), 'ended', iso_time(ended),
           'deadline', iso_time(deadline))::text AS json
FROM (
    SELECT jobs AS job, *, request::json AS asked
    FROM jobs
    WHERE ($1::bigint IS NULL OR id = $1)
      AND ($2::text[] IS NULL OR state = ANY ($2))
      AND ($3::text IS NULL OR suite = $3)
      AND ($4::text IS NULL OR node = $4 OR agent = $4)
      AND ($5::bigint IS NULL OR parent_id = $5)
      AND ($6::text IS NULL OR purpose = $6)
      AND ($7::bigint IS NULL OR id < $7)
    ORDER BY id DESC
    LIMIT $8
) AS page
LEFT JOIN LATERAL (
    SELECT json_build_object(
               'total', count(*),
               'queued', count(*) FILTER (WHERE state = 'queued'),
               'running', count(*) FILTER (WHERE state = 'running'),
               'done', count(*) FILTER (WHERE state = 'done'),
               'failed', count(*) FILTER (WHERE state = 'failed'),
               'cancelled', count(*) FILTER (WHERE state = 'cancelled')) AS counts,
           bool_and(NOT EXISTS (SELECT FROM agents WHERE agents.node = jobs.node AND agent_is_online(agents)))
               FILTER (WHERE ended IS NULL) AS has_no_agent
    FROM jobs
    WHERE parent_id = page.id
    HAVING page.is_fleet
) AS parts ON true
CROSS JOIN LATERAL (
    SELECT run_ids || ARRAY(SELECT unnest(run_ids) FROM jobs WHERE parent_id = page.id ORDER BY 1) AS ids
    OFFSET 0
) AS runs
CROSS JOIN LATERAL (
    SELECT coalesce(json_agg(confirmation_json(run_id) ORDER BY run_id), '[]') AS confirmations,
           CASE WHEN bool_or(state IN ('pending', 'rerunning')) THEN NULL
                WHEN bool_or(gate = 'fail') THEN 'fail'
                WHEN bool_and(coalesce(gate = 'pass', false)) THEN 'pass'
                WHEN count(*) > 0 THEN 'inconclusive' END AS gate
    FROM confirmations
    WHERE run_id = ANY (runs.ids) AND from_job_id IS NOT NULL
) AS verdict
LEFT JOIN LATERAL (
    SELECT NOT coalesce(bool_or(is_online), false) AS has_no_agent,
           CASE WHEN count(*) = 0 THEN 'no agent can take it: ' || CASE
                    WHEN NOT EXISTS (SELECT FROM agents) THEN 'none has registered'
                    WHEN NOT EXISTS (SELECT FROM agents WHERE page.node IN ('', agents.node))
                        THEN 'none has registered as node ' || page.node
                    ELSE 'none has ' || concat_ws(' with ',
                        'node ' || nullif(page.node, ''), 'device ' || nullif(page.device, ''),
                        'device index ' || page.device_index, 'backend ' || nullif(page.backend, ''),
                        'labels ' || nullif(page.labels, '{}')::text,
                        'recipe ' || nullif(page.recipe, '')
                            || coalesce(' for the suite ' || nullif(page.suite, ''), '')
                            || CASE WHEN page.needs_import
                                    THEN ', which has no definition and so needs a command' ELSE '' END
                            || CASE WHEN page.needs_checkout THEN ', from a repository' ELSE '' END)
                    END
                WHEN NOT bool_or(is_online) THEN 'the agents that could take it are offline: '
                    || left(string_agg(DISTINCT fit.node, ', '), 300)
                WHEN bool_and(other_work IS NOT NULL OR NOT is_online) THEN 'its devices are busy with other work: '
                    || min(fit.node || ': ' || other_work) FILTER (WHERE is_online)
                WHEN page.not_before > now() THEN 'it pauses before it is tried again'
                ELSE 'it is waiting for its turn' END AS reason
    FROM job_devices(page.job) AS fit, LATERAL (
        SELECT min(own.busy) AS other_work
        FROM agent_devices AS own
        WHERE own.node = fit.node AND own.backend = fit.backend AND own.busy <> ''
          AND (own.position = fit.position OR page.has_collectives OR EXISTS (
              SELECT FROM agent_recipes AS recipe
              WHERE recipe.node = fit.node AND name = page.recipe AND recipe.takes_node))
    ) AS needed
    WHERE page.state = 'queued' AND NOT page.is_fleet
    HAVING page.state = 'queued' AND NOT page.is_fleet
) AS waiting ON true
ORDER BY id DESC;
