-- Adds cases, and gives those that no one else has added meanwhile.
-- $1 their hashes, in order, so that two runs which add the same ones cannot deadlock; $2 ops,
-- $3 metrics, $4 params, $5 operations
INSERT INTO cases (hash, op, metric, params, flop)
SELECT unnest($1::uuid[]), unnest($2::text[]), unnest($3::text[]), unnest($4::text[])::jsonb,
       unnest($5::float8[])
ON CONFLICT (hash) DO NOTHING
RETURNING id, hash;
