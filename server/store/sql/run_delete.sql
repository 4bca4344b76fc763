-- Deletes a run with its results, unless it is pinned. Gives a row if there is such a run.
-- $1 id
WITH found AS (
    SELECT id, stream_id, id IN (SELECT run_id FROM pins) AS is_pinned FROM runs WHERE id = $1 FOR UPDATE
), deleted AS (
    DELETE FROM runs WHERE id = $1 AND (SELECT NOT is_pinned FROM found)
)
SELECT stream_id, is_pinned FROM found;
