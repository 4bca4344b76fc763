-- Adds a run without its results. Gives no row if one with this identity exists; if another
-- transaction is still writing that one, it waits for the outcome.
-- A run that is dated in the future counts as made when it arrived. One that is over a day ahead
-- has no believable date at all. It goes just before the last of today's arrivals that has one, or
-- else after all the rest, so that a clock which stays wrong does not hide its runs for good.
-- $1 to $11 the text fields, in the order of run_text_fields
-- $12 identity, $13 nodes, $14 ancestry, $15 device index or -1, $16 env, $17 dirty, $18 time,
-- $19 origin, $20 result count, $21 failed count, $22 outline, $23 stream, $24 case set,
-- $25 partial, $26 the time now, $27 shallow
INSERT INTO runs (key, suite, impl, device, node, commit, branch, rerun_of, credit, target_branch,
                  default_branch, identity, nodes, ancestry, device_index, env, dirty, origin,
                  result_count, failed_count, outline, stream_id, case_set_id, partial, shallow,
                  stated_time, time)
SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, to_jsonb($13::text[]),
       to_jsonb($14::text[]), nullif($15::smallint, -1), $16, $17, $19, $20, $21, $22, $23, $24,
       $25, $27,
       CASE WHEN $18::timestamptz > $26::timestamptz THEN $18 END,
       least($18, $26, CASE WHEN $18 > $26 + interval '1 day' THEN (
           SELECT CASE WHEN stated_time IS NULL AND received > $26 - interval '1 day'
                       THEN time - interval '1 microsecond' ELSE time END
           FROM runs WHERE (suite, impl, device) = ($2, $3, $4)
           ORDER BY time DESC, id DESC LIMIT 1) END)
WHERE NOT EXISTS (SELECT FROM runs WHERE identity = $12::uuid)
ON CONFLICT (identity) DO NOTHING
RETURNING id;
