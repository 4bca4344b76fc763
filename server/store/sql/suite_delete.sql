-- Deletes a suite's definition, not its runs, and gives a row if there was one.
-- $1 name
DELETE FROM suites WHERE name = $1 RETURNING name;
