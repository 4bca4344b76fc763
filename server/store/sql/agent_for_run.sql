-- The device and recipe with which a run's own node can measure the same code again: that of the job
-- that made the run; else a recipe for its impl; else its backend, if no library or driver differs
-- and it was run with the default options.
-- $1 run, $2 the job that made it or NULL
WITH ways AS (
    SELECT node, name, impl, backend, suites, checks_out FROM agent_recipes
    UNION ALL
    SELECT DISTINCT node, '', '', backend, '[]'::jsonb, false FROM agent_devices
)
SELECT ways.name AS recipe, ways.backend, offer.device_index, checks_out
FROM runs
JOIN ways USING (node)
JOIN agent_devices AS offer USING (node, backend)
LEFT JOIN jobs ON jobs.id = $2
WHERE runs.id = $1
  AND offer.device_index = coalesce((agent_device ->> 'index')::integer, runs.device_index, 0)
  AND (NOT checks_out OR runs.commit ~ '^[0-9a-f]{7,64}$')
  AND CASE
      WHEN jobs.id IS NOT NULL THEN ways.name = jobs.recipe AND ways.backend = agent_device ->> 'backend'
      WHEN ways.name <> '' THEN ways.impl = runs.impl AND (suites = '[]' OR suites ? runs.suite)
          AND (checks_out OR runs.commit = '')
      ELSE runs.device = model AND ways.backend = runs.env ->> 'backend'
          AND (runs.impl = ways.backend OR ways.backend LIKE '%/%')
          AND NOT EXISTS (SELECT FROM jsonb_each_text(offer.env) WHERE runs.env ->> key <> value)
          AND runs.env ->> 'cache' IS DISTINCT FROM 'warm'
          AND NOT EXISTS (SELECT FROM slots WHERE case_set_id = runs.case_set_id AND config <> 'default')
      END
ORDER BY runs.device = model DESC, checks_out DESC, ways.name = '', ways.name
LIMIT 1;
