-- Scripts to run before and after a load. What triggers derive is in the export already. Foreign
-- keys would dictate an order, and indexes are quicker made at the end. A table's owner may do all
-- of it.
-- $1 the names that migrations have given to tables
WITH ours AS (
    SELECT oid::regclass AS relation FROM pg_class
    WHERE relkind = 'r' AND relname = ANY ($1::name[])
      AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'schema_migrations'::regclass)
), rules (stage, suspend, resume) AS (
    SELECT 1, format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM ours JOIN pg_index ON indrelid = relation AND NOT indisunique
    UNION ALL
    SELECT 2, format('ALTER TABLE %s DROP CONSTRAINT %I', relation, conname),
           format('ALTER TABLE %s ADD CONSTRAINT %I %s', relation, conname, pg_get_constraintdef(oid))
    FROM ours JOIN pg_constraint ON conrelid = relation AND contype = 'f'
    UNION ALL
    SELECT 3, format('ALTER TABLE %s DISABLE TRIGGER USER', relation),
           format('ALTER TABLE %s ENABLE TRIGGER USER', relation)
    FROM ours
)
SELECT string_agg(suspend, '; ') AS suspend, string_agg(resume, '; ' ORDER BY stage) AS resume
FROM rules;
