-- Schedules as JSON, by name.
-- $1 name or NULL
SELECT json_build_object(
           'name', name, 'at', left(time_of_day::text, 5), 'days', days, 'zone', zone,
           'interval_s', interval_s, 'job', job::json, 'next', iso_time(due),
           'last_job', last_job_id, 'last_state', state, 'last_error', last_error)::text AS json
FROM schedules
LEFT JOIN jobs ON id = last_job_id
WHERE $1::text IS NULL OR name = $1
ORDER BY name;
