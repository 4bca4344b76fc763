-- A clock that a wrong date cannot move. Servers look at the database's clock twice a minute. A
-- longer step, or one backwards, is an outage or a wrong date, and neither counts as time.

CREATE TABLE clock (
    looked    timestamptz NOT NULL,
    uncounted interval    NOT NULL  -- the sum of those steps
);

-- The date may be wrong at this very moment, so the last that is known is the newest run's.
INSERT INTO clock
SELECT least(now(), (SELECT received FROM runs ORDER BY id DESC LIMIT 1)), interval '0';

-- The step since the last look, unless it counts. A transaction may have begun a little before it.
CREATE FUNCTION clock_jump(clock clock) RETURNS interval LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN now() - clock.looked BETWEEN interval '-10 seconds' AND interval '2 minutes'
                THEN interval '0' ELSE now() - clock.looked END
$$;

-- How far now() is ahead of the time that counts, even if no server has noticed yet.
CREATE FUNCTION clock_uncounted() RETURNS interval LANGUAGE sql STABLE AS $$
    SELECT uncounted + clock_jump(clock) FROM clock
$$;

ALTER TABLE runs ADD COLUMN uncounted interval NOT NULL DEFAULT '0';  -- when it was received
ALTER TABLE runs ALTER COLUMN uncounted SET DEFAULT clock_uncounted();
DROP INDEX runs_to_age;
CREATE INDEX runs_to_age ON runs (((received AT TIME ZONE 'UTC') - uncounted))
    WHERE NOT has_aged AND origin <> 'published';

-- Whether it is due later than its next turn, by more than a fleet check waits for its agents. Just
-- before a time of day it never is, since another server may have taken that turn a moment ago. One that
-- is a century off was parked there by hand.
CREATE FUNCTION schedule_is_stranded(schedule schedules) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT schedule.due > next + make_interval(secs => 60 + (SELECT coalesce(max(lease_s), 0) FROM agents) / 2)
           AND schedule.due < now() + interval '100 years'
           AND (schedule.interval_s IS NOT NULL OR next > now() + interval '1 minute')
    FROM schedule_next(schedule.time_of_day, schedule.days, schedule.zone, schedule.interval_s) AS next
$$;
