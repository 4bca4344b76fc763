-- Every pin, as JSON.
SELECT json_build_object('run', run_id, 'suite', nullif(suite, ''), 'impl', nullif(impl, ''),
                         'device', nullif(device, ''))::text AS json
FROM pins
ORDER BY suite, impl, device;
