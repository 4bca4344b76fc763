-- Shows that the database answers.
SELECT 1;
