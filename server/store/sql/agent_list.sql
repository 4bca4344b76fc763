-- Agents as JSON, by name.
-- $1 node or NULL
SELECT json_build_object(
           'node', node,
           'state', CASE WHEN NOT agent_is_online(agents) THEN 'offline'
                         WHEN running.ids <> '{}' THEN 'working' ELSE 'idle' END,
           'version', version, 'labels', labels, 'jobs', running.ids,
           'devices', ARRAY(
               SELECT json_build_object(
                   'backend', backend, 'index', device_index, 'model', model, 'env', env,
                   'busy', nullif(busy, ''),
                   'job', (SELECT max(id) FROM jobs
                           WHERE state = 'running' AND agent = agents.node
                             AND (takes_node OR agent_device @> jsonb_build_object(
                                      'backend', offer.backend, 'index', offer.device_index))))
               FROM agent_devices AS offer WHERE offer.node = agents.node ORDER BY position),
           'recipes', ARRAY(
               SELECT to_jsonb(recipe) - 'node'
               FROM agent_recipes AS recipe WHERE recipe.node = agents.node ORDER BY name),
           'registered', iso_time(registered), 'seen', iso_time(seen))::text AS json
FROM agents, LATERAL (
    SELECT ARRAY(SELECT id FROM jobs WHERE state = 'running' AND agent = agents.node ORDER BY id) AS ids
) AS running
WHERE $1::text IS NULL OR node = $1
ORDER BY node;
