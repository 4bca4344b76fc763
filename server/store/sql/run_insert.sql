-- Adds a run without its results. Gives no row if one with this identity exists; if another
-- transaction is still writing that one, it waits for the outcome.
-- A run that is dated in the future counts as made when it arrived. One that is over a day ahead
-- has no believable date at all. It goes just before the last of today's arrivals that has one, or
-- else after all the rest, so that a clock which stays wrong does not hide its runs for good.
-- Where the server's clock and the database's disagree, the database's says when it arrived, unless
-- that one has gone back.
-- $1 to $12 the text fields, in the order of run_text_fields
-- $13 identity, $14 nodes, $15 ancestry, $16 device index or -1, $17 env, $18 dirty, $19 time,
-- $20 origin, $21 result count, $22 failed count, $23 outline, $24 stream, $25 case set,
-- $26 partial, $27 the server's time, $28 shallow
-- Its plan may be kept.
INSERT INTO runs (key, suite, impl, device, node, commit, branch, rerun_of, credit, target_branch,
                  default_branch, merge_base, identity, nodes, ancestry, device_index, env, dirty,
                  origin, result_count, failed_count, outline, stream_id, case_set_id, partial,
                  shallow, stated_time, time)
SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, to_jsonb($14::text[]),
       to_jsonb($15::text[]), nullif($16::smallint, -1), $17, $18, $20, $21, $22, $23, $24, $25,
       $26, $28,
       CASE WHEN $19::timestamptz > arrival THEN $19 END,
       least($19, arrival, CASE WHEN $19 > arrival + interval '1 day' THEN (
           SELECT CASE WHEN stated_time IS NULL AND received > arrival - interval '1 day'
                       THEN time - interval '1 microsecond' ELSE time END
           FROM runs WHERE (suite, impl, device) = ($2, $3, $4)
           ORDER BY time DESC, id DESC LIMIT 1) END)
FROM (SELECT CASE WHEN clock.uncounted + clock_jump(clock) < interval '-1 day'
                      THEN greatest($27::timestamptz, now() - clock.uncounted - clock_jump(clock))
                  WHEN abs(extract(epoch FROM $27::timestamptz - clock_timestamp())) > 60 THEN clock_timestamp()
                  ELSE $27 END AS arrival
      FROM clock) AS believed
WHERE NOT EXISTS (SELECT FROM runs WHERE identity = $13::uuid)
ON CONFLICT (identity) DO NOTHING
RETURNING id;
