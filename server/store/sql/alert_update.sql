-- Changes an alert.
-- $1 state, $2 title, $3 change, $4 cases, $5 restored run, $6 note, $7 id
UPDATE alerts
SET state = $1, title = $2, change = $3, cases = $4, restored_run_id = $5, note = $6, updated = now()
WHERE id = $7
RETURNING id, created, updated;
