-- Neighbouring slots of a case set.
-- $1 the set, $2 the first slot, $3 the one after the last
SELECT slot, case_id, position, higher_is_better, config, unit, label
FROM slots
WHERE case_set_id = $1 AND slot >= $2 AND slot < $3
ORDER BY slot;
