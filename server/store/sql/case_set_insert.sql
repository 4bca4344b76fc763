-- Adds a case set without its slots, unless another run has added it meanwhile.
-- $1 its hash, $2 its number of slots
INSERT INTO case_sets (hash, slot_count) VALUES ($1, $2)
ON CONFLICT (hash) DO NOTHING
RETURNING id, stamp, slot_count;
