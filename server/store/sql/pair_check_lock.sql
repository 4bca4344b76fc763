-- Holds a check, and gives no row if another server has moved it on meanwhile.
-- $1 the job, $2 the rounds that it had begun
SELECT FROM jobs JOIN pair_checks ON job_id = id WHERE id = $1 AND round_count = $2 FOR NO KEY UPDATE;
