-- Adds an entry to the server's audit trail.
-- $1 who, $2 action, $3 subject, $4 before, $5 after
INSERT INTO server_audit (follows, who, action, subject, before, after)
VALUES ((SELECT coalesce(max(id), 0) FROM audit), $1, $2, $3, $4, $5);
