-- Takes a schedule that is due and sets its next turn, so that turns missed in an outage make one job.
UPDATE schedules
SET due = schedule_next(time_of_day, days, zone, interval_s)
WHERE name = (SELECT name FROM schedules WHERE due <= now() ORDER BY due LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING name, job,
          EXISTS (SELECT FROM jobs WHERE id = last_job_id AND ended IS NULL) AS is_still_at_work;
