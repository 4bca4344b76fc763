-- For a page of GEMM cases, each configuration's newest result on each device and impl, from a
-- clean run on one of the branches. Within a case, impl and device, the newest comes first.
-- $1 device, $2 impl, $3 branches, $4 above this case id, $5 how many cases
WITH page AS (
    SELECT id, op, params
    FROM cases
    WHERE id > $4::bigint AND op IN ('gemm', 'grouped_gemm') AND metric = 'time'
      AND EXISTS (
          SELECT FROM series
          WHERE case_id = cases.id
            AND ($1::text IS NULL OR device = $1) AND ($2::text IS NULL OR impl = $2))
    ORDER BY id
    LIMIT $5
), newest AS (
    SELECT DISTINCT ON (page.id, series.impl, series.device, series.config)
           page.id AS case_id, op, params, series.impl, series.device, series.config, result.*
    FROM page
    JOIN series ON series.case_id = page.id
    CROSS JOIN LATERAL (
        SELECT run_id, results.time, value, tags, env
        FROM results
        JOIN runs ON runs.id = run_id
        WHERE series_id = series.id AND "check" <> 3 AND NOT dirty AND branch = ANY ($3::text[])
        ORDER BY results.time DESC, run_id DESC
        LIMIT 1
    ) AS result
    WHERE ($1 IS NULL OR series.device = $1) AND ($2 IS NULL OR series.impl = $2)
    ORDER BY page.id, series.impl, series.device, series.config, result.time DESC, run_id DESC
)
SELECT case_id, op, params::text, impl, device, config, run_id, value, tags, env::text,
       (SELECT count(*) FROM page) AS case_count, (SELECT max(id) FROM page) AS last_case_id
FROM (SELECT) AS one_row
LEFT JOIN newest ON true  -- so that a page with no such result still gives its end
ORDER BY case_id, impl, device, time DESC, run_id DESC;
