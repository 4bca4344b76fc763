-- Adds an alert, or with an id changes it.
-- $1 id or NULL, $2 state, $3 title, $4 change, $5 cases, $6 restored run, $7 note, $8 stream,
-- $9 whether it is pooled, $10 kind, $11 and $12 the last good run and its commit,
-- $13 and $14 the first bad, $15 and $16 its likely cause and why, $17 branch
INSERT INTO alerts (id, state, title, change, cases, restored_run_id, note, stream_id, is_pooled, kind,
                    good_run_id, good_commit, bad_run_id, bad_commit, found_run_id, cause, cause_reason,
                    branch)
OVERRIDING SYSTEM VALUE
VALUES (coalesce($1, nextval('alerts_id_seq')), $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13,
        $14, $13, $15, $16, $17)
ON CONFLICT (id) DO UPDATE
    SET state = $2, title = $3, change = $4, cases = $5, restored_run_id = $6, note = $7,
        stream_id = $8, is_pooled = $9, kind = $10, good_run_id = $11, good_commit = $12,
        bad_run_id = $13, bad_commit = $14, cause = $15, cause_reason = $16, updated = now()
RETURNING id, created, updated;
