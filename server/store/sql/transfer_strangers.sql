-- The tables that lie beside ours, and that an export does not hold.
-- $1 the names that migrations have given to tables
SELECT relname::text AS name
FROM pg_class
WHERE (relkind = 'p' OR (relkind = 'r' AND relname <> ALL ($1::name[])))
  AND relname <> 'schema_migrations'
  AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'schema_migrations'::regclass)
ORDER BY relname;
