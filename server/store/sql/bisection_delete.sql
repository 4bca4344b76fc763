-- Forgets a bisection that has nothing to search.
-- $1 alert
DELETE FROM bisections WHERE alert_id = $1;
