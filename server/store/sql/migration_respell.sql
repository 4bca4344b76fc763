-- Gives a case of schema 6 another spelling. Where that is stored already, the case's series move
-- to it, unless a run has both and so tells them apart.
-- $1 the case's id, $2 its new key, $3 its new params
WITH wanted AS (
    SELECT encode(substr(sha256(convert_to($2::text, 'UTF8') || '\x00'::bytea), 1, 16), 'hex')::uuid
           AS hash
), twin AS (
    SELECT id FROM cases WHERE hash = (SELECT hash FROM wanted)
), renamed AS (
    UPDATE cases SET hash = wanted.hash, params = $3::jsonb
    FROM wanted
    WHERE id = $1::bigint AND NOT EXISTS (SELECT FROM twin)
)
UPDATE series SET case_id = twin.id
FROM twin
WHERE case_id = $1::bigint AND NOT EXISTS (
    SELECT run_id, config FROM series JOIN results ON series_id = id WHERE case_id = $1::bigint
    INTERSECT
    SELECT run_id, config FROM series JOIN results ON series_id = id WHERE case_id = twin.id);
