-- Accepts that some series are no longer measured.
-- $1 the run that lacks them, $2 their cases' hashes, $3 their configs
INSERT INTO removals (stream_id, case_id, config, run_id)
SELECT DISTINCT stream_id, cases.id, config, runs.id
FROM runs, unnest($2::uuid[], $3::text[]) AS removed (hash, config)
JOIN cases USING (hash)
WHERE runs.id = $1
ON CONFLICT (stream_id, case_id, config) DO UPDATE SET run_id = excluded.run_id, created = now();
