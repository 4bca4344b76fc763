-- The ops that some case sets have.
-- $1 case sets, $2 how many of each one's slots to look at
SELECT opened.id, op
FROM unnest($1::bigint[]) AS opened (id),
LATERAL (
    SELECT DISTINCT (SELECT op FROM cases WHERE id = case_id) AS op
    FROM slots
    WHERE case_set_id = opened.id AND slot < $2
) AS ops
ORDER BY op;
