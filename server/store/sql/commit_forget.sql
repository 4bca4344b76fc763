-- Hands the links of a deleted run to other runs that tell of them, and deletes the rest. Only a
-- run of those commits or their descendants can, and the nearest reach furthest back.
-- $1 the run
WITH RECURSIVE told AS (
    SELECT array_agg(hash) AS hashes FROM commits WHERE run_id = $1
), later (hash) AS (
    SELECT unnest(hashes) FROM told
    UNION
    SELECT child.hash
    FROM later, LATERAL (
        SELECT hash FROM commits WHERE commit_stem(parent) = commit_stem(later.hash) OFFSET 0) AS child
), witnesses AS (
    SELECT witness.*
    FROM (SELECT hash FROM later LIMIT 20000) AS near, told, LATERAL (
        SELECT id, commit, ancestry FROM runs
        WHERE commit = near.hash AND ancestry <> '[]' AND (commit = ANY (hashes) OR ancestry ?| hashes)
        ORDER BY jsonb_array_length(ancestry) DESC, id
        LIMIT 1) AS witness
    LIMIT 1000
), retold AS (
    UPDATE commits SET parent = link.parent, run_id = link.id
    FROM (SELECT DISTINCT ON (hash) hash, parent, id FROM witnesses, run_links(commit, ancestry)
          ORDER BY hash, id) AS link
    WHERE commits.hash = link.hash AND run_id = $1
    RETURNING commits.hash
)
DELETE FROM commits WHERE run_id = $1 AND hash NOT IN (SELECT hash FROM retold);
