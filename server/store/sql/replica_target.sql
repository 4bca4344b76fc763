-- Which database this is, and how far a replica must have replayed to hold every commit so far.
SELECT system_identifier || '/' || current_database() AS database,
       pg_current_wal_flush_lsn()::text AS position,
       left(pg_walfile_name(pg_current_wal_flush_lsn()), 8) AS timeline
FROM pg_control_system();
