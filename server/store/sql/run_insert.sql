-- Adds a run without its results. Gives no row if one with this identity exists; if another
-- transaction is still writing that one, it waits for the outcome.
-- $1 to $9 the text fields, in the order of run_text_fields
-- $10 identity, $11 nodes, $12 ancestry, $13 device index or -1, $14 env, $15 dirty, $16 time,
-- $17 origin, $18 result count, $19 failed count, $20 outline
INSERT INTO runs (key, suite, impl, device, node, commit, branch, rerun_of, credit, identity, nodes,
                  ancestry, device_index, env, dirty, time, origin, result_count, failed_count,
                  outline)
SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, to_jsonb($11::text[]), to_jsonb($12::text[]),
       nullif($13::smallint, -1), $14, $15, $16, $17, $18, $19, $20
WHERE NOT EXISTS (SELECT FROM runs WHERE identity = $10::uuid)
ON CONFLICT (identity) DO NOTHING
RETURNING id;
