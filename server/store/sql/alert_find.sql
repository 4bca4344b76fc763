-- Alerts, newest first. A NULL filter lets every alert through.
-- $1 id, $2 state, $3 suite, $4 impl, $5 device, $6 below this id, $7 limit,
-- $8 whether to add their confirmation and bisection
SELECT id, state, suite, impl, device, node, title, change, cases, good_run_id, good_commit,
       bad_run_id, bad_commit, restored_run_id, note, created, updated, found_run_id, cause,
       cause_reason, coalesce((SELECT origin FROM runs WHERE runs.id = found_run_id), 'measured') AS origin,
       CASE WHEN $8 THEN confirmation_json(found_run_id)::text END AS confirmation,
       CASE WHEN $8 THEN (
           SELECT ('{"last_good": null, "first_bad": null, "commits_left": null, "commit_count": null, "steps": []}'
                   || coalesce(evidence, '{}')::jsonb
                   || jsonb_build_object('state', bisections.state, 'reason', reason, 'job', job_id,
                                         'updated', iso_time(bisections.updated)))::text
           FROM bisections WHERE alert_id = id) END AS bisection
FROM alerts
WHERE ($1::bigint IS NULL OR id = $1)
  AND ($2::text IS NULL OR state = $2)
  AND ($3::text IS NULL OR suite = $3)
  AND ($4::text IS NULL OR impl = $4)
  AND ($5::text IS NULL OR device = $5)
  AND ($6::bigint IS NULL OR id < $6)
ORDER BY id DESC
LIMIT $7;
