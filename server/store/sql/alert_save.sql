-- Adds an alert, or with an id changes it.
-- $1 id or NULL, $2 state, $3 title, $4 change, $5 cases, $6 restored run, $7 note, $8 suite,
-- $9 impl, $10 device, $11 node, $12 and $13 the last good run and its commit, $14 and $15 the first bad,
-- $16 and $17 its likely cause and why
INSERT INTO alerts (id, state, title, change, cases, restored_run_id, note, suite, impl, device, node,
                    good_run_id, good_commit, bad_run_id, bad_commit, found_run_id, cause, cause_reason)
OVERRIDING SYSTEM VALUE
VALUES (coalesce($1, nextval('alerts_id_seq')), $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13,
        $14, $15, $14, $16, $17)
ON CONFLICT (id) DO UPDATE
    SET state = $2, title = $3, change = $4, cases = $5, restored_run_id = $6, note = $7,
        good_run_id = $12, good_commit = $13, bad_run_id = $14, bad_commit = $15,
        cause = $16, cause_reason = $17, updated = now()
RETURNING id, created, updated;
