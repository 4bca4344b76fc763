-- A run's samples, where there are more than the three whose room a summary takes.
-- Those with calls stay, as a step is made of their mean and a summary has only the median.
-- $1 run id
SELECT ctid::text AS address, samples FROM results WHERE run_id = $1 AND length(samples) > 3 * 8 AND calls IS NULL;
