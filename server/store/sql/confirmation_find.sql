-- A run's confirmation as JSON.
-- $1 run
SELECT confirmation_json(run_id)::text AS json FROM confirmations WHERE run_id = $1;
