-- Deletes a schedule, and leaves its jobs.
-- $1 name
DELETE FROM schedules WHERE name = $1 RETURNING to_json(name)::text AS json;
