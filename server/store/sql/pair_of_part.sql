-- What an agent needs to know of its part's pair. A node is reached at its label `address`, or its name.
-- $1 the part
SELECT json_build_object(
           'is_first', first_id = $1, 'key', key, 'port', 20000 + first_id % 9000,
           'first', sides.list -> 0, 'second', sides.list -> 1)::text AS json
FROM job_pairs, LATERAL (
    SELECT json_agg(json_build_object(
               'node', part.node,
               'address', coalesce((SELECT labels ->> 'address' FROM agents WHERE node = part.node), part.node),
               'device_count', (SELECT count(*) FROM job_devices(part) AS fit
                                GROUP BY fit.backend ORDER BY min(position) LIMIT 1))
               ORDER BY part.id <> first_id) AS list
    FROM jobs AS part
    WHERE part.id IN (first_id, second_id)
) AS sides
WHERE $1::bigint IN (first_id, second_id);
