-- Notes that a migration was applied.
-- $1 version, $2 file name
INSERT INTO schema_migrations (version, name) VALUES ($1, $2);
