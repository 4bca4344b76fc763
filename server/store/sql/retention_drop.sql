-- Puts summaries in place of samples. The rows cannot move while their run is held, and a join on
-- their addresses has no slow plan, however stale the statistics are.
-- $1 addresses, $2 medians as samples are stored, $3 counts, $4 deviations
UPDATE results
SET samples = median, dropped = int4send(count) || float8send(deviation)
FROM unnest($1::tid[], $2::bytea[], $3::integer[], $4::double precision[])
     AS summary (address, median, count, deviation)
WHERE results.ctid = address;
