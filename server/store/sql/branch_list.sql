-- The long-lived branches of a suite and impl, the default one first.
-- $1 suite, $2 impl
-- Its plan may be kept.
SELECT name, is_default FROM long_lived_branches($1, $2);
