-- Retention: an old result's samples give way to their median, count and spread.

-- NULL while the samples are whole, which takes no room: the null bitmap has 16 bits either way.
ALTER TABLE results
    ADD COLUMN dropped_count     integer,
    ADD COLUMN dropped_deviation double precision;

ALTER TABLE runs ADD COLUMN has_aged boolean NOT NULL DEFAULT false;  -- retention has been here
CREATE INDEX runs_to_age ON runs (received) WHERE NOT has_aged AND origin <> 'published';
