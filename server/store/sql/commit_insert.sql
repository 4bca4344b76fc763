-- Records the links that new runs tell of, where none is known. Sorted, against deadlocks.
-- $1 runs
-- Its plan may be kept.
INSERT INTO commits (hash, parent, run_id)
SELECT hash, parent, id
FROM runs, run_links(commit, ancestry) AS link
WHERE id = ANY ($1::bigint[])
  AND (SELECT run_id FROM commits WHERE commits.hash = link.hash) IS NULL
ORDER BY hash, id
ON CONFLICT (hash) DO NOTHING;
