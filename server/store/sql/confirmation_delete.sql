-- Forgets a confirmation that found nothing to do.
-- $1 run
DELETE FROM confirmations WHERE run_id = $1;
