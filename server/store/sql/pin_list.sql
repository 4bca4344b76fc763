-- Every pin, as JSON.
SELECT json_build_object('run', run_id, 'suite', nullif(suite, ''), 'impl', nullif(impl, ''),
                         'device', nullif(device, ''))::text AS json
FROM pins
JOIN streams ON streams.id = stream_id
ORDER BY suite, impl, device;
