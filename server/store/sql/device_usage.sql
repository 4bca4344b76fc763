-- The devices that runs name, the most lately used first.
SELECT device, count(*) AS run_count
FROM runs
WHERE device <> ''
GROUP BY device
ORDER BY max(time) DESC
LIMIT 1000;
