-- Makes the ids that users see, in the current schema, follow the project's offset.
-- $1 project
SELECT setval(sequence, greatest(pg_sequence_last_value(sequence::regclass), project_id_offset($1)))
FROM unnest(ARRAY['runs', 'jobs', 'alerts', 'webhooks']) AS name,
     pg_get_serial_sequence(name, 'id') AS sequence;
