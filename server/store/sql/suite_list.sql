-- The suites that users defined, without their cases.
SELECT header FROM suites ORDER BY name;
