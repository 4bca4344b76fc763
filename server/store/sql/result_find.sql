-- Neighbouring blocks of a run's results.
-- $1 the run, $2 the first block, $3 the one after the last
SELECT * FROM results WHERE run_id = $1 AND block >= $2 AND block < $3 ORDER BY block;
