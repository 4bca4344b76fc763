-- Makes new ids follow those that were given out before an export.
-- $1 sequence, $2 the last id
SELECT setval($1::regclass, $2);
