-- Gives its next turn back to each schedule whose last was taken while the clock was ahead.
UPDATE schedules SET due = schedule_next(time_of_day, days, zone, interval_s)
WHERE schedule_is_stranded(schedules);
