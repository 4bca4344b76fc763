-- A run's stream, which is added if it is new.
-- $1 suite, $2 impl, $3 device, $4 node, $5 nodes, $6 device index or -1, $7 origin, $8 env
-- Its plan may be kept.
SELECT stream_intern($1, $2, $3, $4, to_jsonb($5::text[]), nullif($6::smallint, -1::smallint), $7,
                     method_of($8)) AS id;
