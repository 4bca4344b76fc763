-- Adds an alert.
-- $1 state, $2 title, $3 change, $4 cases, $5 restored run, $6 note, $7 suite, $8 impl, $9 device,
-- $10 node, $11 and $12 the last good run and its commit, $13 and $14 the first bad
INSERT INTO alerts (state, title, change, cases, restored_run_id, note, suite, impl, device, node,
                    good_run_id, good_commit, bad_run_id, bad_commit)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
RETURNING id, created, updated;
