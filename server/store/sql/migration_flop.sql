-- Gives stored cases their operations.
-- $1 their ids, in order; $2 the operations, or NULL
UPDATE cases SET flop = counted.flop
FROM unnest($1::bigint[], $2::float8[]) AS counted (id, flop)
WHERE cases.id = counted.id AND cases.id BETWEEN $1[1] AND $1[cardinality($1)];
