-- Adds a run without its results. Gives no row if one with this identity exists; if another
-- transaction is still writing that one, it waits for the outcome.
-- A run that is dated in the future counts as made when it arrived. One that is over a day ahead
-- has no believable date at all. It goes just before the last of today's arrivals that has one, or
-- else after all the rest, so that a clock which stays wrong does not hide its runs for good.
-- $1 to $9 the text fields, in the order of run_text_fields
-- $10 identity, $11 nodes, $12 ancestry, $13 device index or -1, $14 env, $15 dirty, $16 time,
-- $17 origin, $18 result count, $19 failed count, $20 outline, $21 stream, $22 case set,
-- $23 partial, $24 the time now
INSERT INTO runs (key, suite, impl, device, node, commit, branch, rerun_of, credit, identity, nodes,
                  ancestry, device_index, env, dirty, origin, result_count, failed_count, outline,
                  stream_id, case_set_id, partial, stated_time, time)
SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, to_jsonb($11::text[]), to_jsonb($12::text[]),
       nullif($13::smallint, -1), $14, $15, $17, $18, $19, $20, $21, $22, $23,
       CASE WHEN $16::timestamptz > $24::timestamptz THEN $16 END,
       least($16, $24, CASE WHEN $16 > $24 + interval '1 day' THEN (
           SELECT CASE WHEN stated_time IS NULL AND received > $24 - interval '1 day'
                       THEN time - interval '1 microsecond' ELSE time END
           FROM runs WHERE (suite, impl, device) = ($2, $3, $4)
           ORDER BY time DESC, id DESC LIMIT 1) END)
WHERE NOT EXISTS (SELECT FROM runs WHERE identity = $10::uuid)
ON CONFLICT (identity) DO NOTHING
RETURNING id;
