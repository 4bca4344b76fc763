-- Looks at the clock, if that is due, and gives the step that does not count. Another server that is
-- at it makes this one wait, and then find nothing to do.
UPDATE clock
SET looked = now(), uncounted = uncounted + jump
FROM (SELECT clock_jump(clock) AS jump FROM clock FOR UPDATE) AS old
WHERE jump <> interval '0' OR looked < now() - interval '30 seconds'
RETURNING extract(epoch FROM jump)::double precision AS jump_s;
