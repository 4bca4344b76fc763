-- Agents, their jobs and bisections.
SELECT 1;
