-- Asks for an alert to be bisected, if it is a step between two commits and its node has an agent.
-- $1 alert
INSERT INTO bisections (alert_id)
SELECT alerts.id
FROM alerts
JOIN runs ON runs.id = found_run_id
JOIN agents ON agents.node = runs.node
WHERE alerts.id = $1 AND kind = 'step' AND '' NOT IN (good_commit, bad_commit)
  AND NOT commit_is_same(good_commit, bad_commit);
