-- Our tables, in the order of an export. Every column is quoted, because which words need it
-- depends on PostgreSQL's version.
-- $1 the names that migrations have given to tables
SELECT relname::text AS name,
       string_agg('"' || attname || '"', ',' ORDER BY attnum) AS columns,
       max(pg_get_serial_sequence(pg_class.oid::regclass::text, attname)) AS sequence
FROM pg_class
JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped
                 AND attgenerated = ''
WHERE relkind = 'r' AND relname = ANY ($1::name[])
  AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = to_regclass('schema_migrations'))
GROUP BY relname
ORDER BY relname COLLATE "C";
