-- Lets a role read one project's views, and no table. Run it as the server's own database user:
--   psql "$DATABASE" -v role=grafana -v schema=public -f reader.sql
\set ON_ERROR_STOP on
GRANT USAGE ON SCHEMA :"schema" TO :"role";
GRANT SELECT ON :"schema".report_runs, :"schema".report_results, :"schema".report_alerts,
                :"schema".report_jobs
TO :"role";
