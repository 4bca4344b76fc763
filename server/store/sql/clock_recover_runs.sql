-- Runs that arrived while the clock was ahead would stay the newest until that date. They keep the time
-- that they state, as any run from the future does. A jump to before the time that counts undoes no
-- jump forward, and is more likely the wrong one, so it changes nothing.
UPDATE runs
SET stated_time = coalesce(stated_time, time), time = now()
FROM clock
WHERE time > now() + interval '1 minute' AND runs.uncounted > clock.uncounted
  AND clock.uncounted > interval '-1 day';
