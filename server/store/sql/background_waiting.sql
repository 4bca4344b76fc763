-- Which background tasks may have work. An idle server runs nothing else, so it is cheap and loose.
SELECT EXISTS (SELECT FROM pending_scans WHERE due <= now()) AS scans,
       EXISTS (SELECT FROM deliveries WHERE due <= now()) AS deliveries,
       EXISTS (SELECT FROM schedules WHERE due <= now())
           OR EXISTS (SELECT FROM jobs WHERE state IN ('queued', 'running')) AS jobs,
       EXISTS (SELECT FROM confirmations WHERE state IN ('pending', 'rerunning')) AS confirmations,
       EXISTS (SELECT FROM bisections WHERE state IN ('pending', 'running')) AS bisections;
