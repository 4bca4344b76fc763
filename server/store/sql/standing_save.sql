-- Keeps a verdict, unless its inputs have changed meanwhile. A failure is tried again sooner.
-- $1 subject, $2 inputs, $3 verdict or NULL
UPDATE standings
SET verdict = $3, due = now() + CASE WHEN $3::text IS NULL THEN 1 ELSE 10 END * interval '1 minute'
WHERE subject = $1 AND inputs = $2;
