-- Puts off a fleet check whose turn was missed until the agents have found the server again, which
-- takes at most a quarter of a lease. It would leave out those that had not.
UPDATE schedules
SET due = now() + make_interval(secs => lease_s / 2)
FROM (SELECT max(lease_s) AS lease_s FROM agents WHERE NOT is_stopped AND NOT agent_is_online(agents)) AS away
WHERE due < now() - interval '5 seconds' AND job::jsonb ? 'every' AND lease_s IS NOT NULL;
