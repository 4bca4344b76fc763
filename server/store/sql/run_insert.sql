-- Adds a run without its results. Gives no row if one with this identity exists; if another
-- transaction is still writing that one, it waits for the outcome.
-- $1 to $8 the text fields, in the order of run_text_fields
-- $9 identity, $10 nodes, $11 device index or -1, $12 env, $13 dirty, $14 time, $15 origin,
-- $16 result count, $17 failed count, $18 outline
INSERT INTO runs (key, suite, impl, device, node, commit, branch, credit, identity, nodes,
                  device_index, env, dirty, time, origin, result_count, failed_count, outline)
SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, to_jsonb($10::text[]),
       nullif($11::smallint, -1), $12, $13, $14, $15, $16, $17, $18
WHERE NOT EXISTS (SELECT FROM runs WHERE identity = $9::uuid)
ON CONFLICT (identity) DO NOTHING
RETURNING id;
