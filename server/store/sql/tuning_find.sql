-- For a page of GEMM cases, each configuration's newest result on each device and impl, from a
-- clean run on the branch. Within a case, impl and device, the newest comes first.
-- It steps through an index from one stream and case set to the next, and opens their last few
-- runs, so its cost does not grow with the number of runs.
-- $1 device, $2 impl, $3 branch or NULL for the default, $4 above this case id, $5 how many cases,
-- $6 the hashes of cases to take in place of all GEMMs, and from measured runs only; or NULL
WITH RECURSIVE kinds (stream_id, case_set_id, branches) AS (
    SELECT id, 0::bigint,
           CASE WHEN $3::text IS NULL THEN ARRAY['', default_branch_of(suite, impl)] ELSE ARRAY[$3] END
    FROM streams
    WHERE ($1::text IS NULL OR device = $1) AND ($2::text IS NULL OR impl = $2)
      AND ($6::uuid[] IS NULL OR origin = 'measured')
    UNION ALL
    SELECT kinds.stream_id, next.case_set_id, branches
    FROM kinds, LATERAL (
        SELECT case_set_id FROM runs
        WHERE stream_id = kinds.stream_id AND case_set_id > kinds.case_set_id
          AND rerun_of = '' AND NOT dirty
        ORDER BY case_set_id
        LIMIT 1) AS next
), recent AS (
    SELECT impl, device, kinds.case_set_id, array_agg(id ORDER BY time DESC, id DESC) AS run_ids
    FROM kinds, LATERAL (
        SELECT id, time, impl, device FROM runs
        WHERE (stream_id, case_set_id) = (kinds.stream_id, kinds.case_set_id)
          AND rerun_of = '' AND NOT dirty AND branch = ANY (branches)
        ORDER BY time DESC, id DESC
        LIMIT 10) AS own
    GROUP BY 1, 2, 3
), page AS (
    SELECT id, op, params
    FROM cases
    WHERE id > $4::bigint AND metric = 'time'
      AND (($6 IS NULL AND op IN ('gemm', 'grouped_gemm')) OR hash = ANY ($6))
      AND EXISTS (SELECT FROM slots
                  WHERE case_id = cases.id AND case_set_id = ANY (ARRAY(SELECT case_set_id FROM recent))
                  OFFSET 0)
    ORDER BY id
    LIMIT $5
), newest AS (
    SELECT DISTINCT ON (page.id, recent.impl, recent.device, config)
           case_id, op, params, recent.impl, recent.device, config, slot, result.*, time, env
    FROM page
    JOIN slots ON case_id = page.id
    JOIN recent USING (case_set_id)
    CROSS JOIN LATERAL (
        SELECT found.*
        FROM unnest(run_ids) AS opened (id), LATERAL (
            SELECT run_id, substr(medians, 8 * slot + 1, 8) AS median FROM run_medians
            WHERE run_id = opened.id
            OFFSET 0) AS found
        WHERE median = float8send('Infinity') OR median_value(median) IS NOT NULL  -- and not skipped
        LIMIT 1
    ) AS result
    JOIN runs ON runs.id = run_id
    ORDER BY page.id, recent.impl, recent.device, config, time DESC, run_id DESC
)
SELECT op, 'time'::text AS metric, params::text, impl, device, config, run_id, median, env::text,
       (SELECT (SELECT tags[address % 128 + 1] FROM results
                WHERE (run_id, block) = (newest.run_id, address / 128))
        FROM run_medians, address_value(substr(addresses, 4 * slot + 1, 4)) AS address
        WHERE run_id = newest.run_id) AS tags,
       (SELECT count(*) FROM page) AS case_count, (SELECT max(id) FROM page) AS last_case_id
FROM (SELECT) AS one_row
LEFT JOIN newest ON true  -- so that a page with no such result still gives its end
ORDER BY case_id, impl, device, time DESC, run_id DESC;
