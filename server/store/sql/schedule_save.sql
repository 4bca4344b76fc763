-- Adds or replaces a schedule, unless its zone is unknown. Saving the same times again keeps its turn.
-- $1 name, $2 time of day, $3 days, $4 zone, $5 interval in seconds, $6 the job as JSON
INSERT INTO schedules (name, time_of_day, days, zone, interval_s, job, due)
SELECT $1, $2, $3, $4, $5, $6, schedule_next($2::time, $3::text[], $4::text, $5::bigint)
WHERE $4 = 'UTC' OR EXISTS (SELECT FROM pg_timezone_names WHERE name = $4)
ON CONFLICT (name) DO UPDATE
    SET time_of_day = $2, days = $3, zone = $4, interval_s = $5, job = $6, last_error = NULL,
        due = CASE WHEN schedules.interval_s = $5 THEN least(schedules.due, excluded.due) ELSE excluded.due END
RETURNING xmax = 0 AS is_new;
