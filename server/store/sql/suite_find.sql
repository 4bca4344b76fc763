-- A suite that a user defined.
-- $1 name
SELECT definition FROM suites WHERE name = $1;
