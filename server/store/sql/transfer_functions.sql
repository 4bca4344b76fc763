-- Our functions, with their arguments.
-- $1 the names that migrations have given to functions
SELECT oid::regprocedure::text AS name
FROM pg_proc
WHERE proname = ANY ($1::name[])
  AND pronamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'schema_migrations'::regclass);
