-- The newest migration that has been applied, or 0.
SELECT coalesce(max(version), 0) AS version FROM schema_migrations;
