-- Pins a run for its own impl and device, and gives no row if there is no such run.
-- $1 run id, $2 suite, or NULL for the name that it was posted under
INSERT INTO pins (suite, impl, device, run_id)
SELECT coalesce($2, suite), impl, device, id FROM runs WHERE id = $1
ON CONFLICT (suite, impl, device) DO UPDATE SET run_id = excluded.run_id, created = now()
RETURNING json_build_object('run', run_id, 'suite', nullif(suite, ''), 'impl', nullif(impl, ''),
                            'device', nullif(device, ''))::text AS json;
