-- Brings forward what waits for longer than it ever is told to, and after a jump back, all that waits.
-- What is a century off was parked there by hand.
-- $1 whether the clock has just jumped back
WITH scans AS (
    UPDATE pending_scans SET due = now() WHERE due > now() + interval '2 minutes'
)
UPDATE deliveries SET due = now()
WHERE due > now() + CASE WHEN $1 THEN interval '0' ELSE interval '25 hours' END
  AND ($1 OR due < now() + interval '100 years');
