-- What waits for someone or something, for /metrics. No count here grows with the history.
SELECT (SELECT count(*) FROM jobs WHERE state = 'queued') AS jobs_queued,
       (SELECT count(*) FROM jobs WHERE state = 'running') AS jobs_running,
       (SELECT count(*) FROM agents WHERE agent_is_online(agents)) AS agents_online,
       (SELECT count(*) FROM agents WHERE NOT agent_is_online(agents)) AS agents_offline,
       (SELECT count(*) FROM alerts WHERE state = 'open') AS alerts_open,
       (SELECT count(due) FROM deliveries) AS webhook_deliveries_waiting,
       (SELECT count(*) - count(due) FROM deliveries) AS webhook_deliveries_given_up,
       coalesce((SELECT extract(epoch FROM received)::bigint FROM runs ORDER BY id DESC LIMIT 1), 0)
           AS last_run_timestamp_seconds;
