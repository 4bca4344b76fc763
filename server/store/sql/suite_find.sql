-- A suite that a user defined.
-- $1 name
-- Its plan may be kept.
SELECT definition FROM suites WHERE name = $1;
