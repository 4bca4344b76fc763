-- Adds an entry to the project's audit trail.
-- $1 who, $2 action, $3 subject, $4 before, $5 after
INSERT INTO audit (who, action, subject, before, after) VALUES ($1, $2, $3, $4, $5);
