-- Whether this is a standby of that database, and has come that far. After a promotion, one that
-- still follows the old primary may have come further, on another timeline.
-- $1, $2 and $3 what replica_target gave
SELECT pg_is_in_recovery() AND system_identifier || '/' || current_database() = $1 AS is_standby,
       pg_last_wal_replay_lsn() >= $2::pg_lsn AS has_replayed,
       greatest(timeline_id, min_recovery_end_timeline) = ('x' || $3)::bit(32)::int AS is_on_timeline
FROM pg_control_system(), pg_control_checkpoint(), pg_control_recovery();
