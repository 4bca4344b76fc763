-- Marks a stream whose runs are small, but have so many cases between them that it counts as large.
-- $1 one of its runs
UPDATE streams SET is_large = true WHERE id = (SELECT stream_id FROM runs WHERE id = $1);
