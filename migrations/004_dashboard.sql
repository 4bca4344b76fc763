-- Lists each suite, implementation and device without reading their runs, and finds the history of
-- one that seldom runs.
CREATE INDEX runs_by_suite_and_place ON runs (suite, impl, device, time, id);
