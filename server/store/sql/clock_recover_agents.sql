-- An agent that was last seen in the future would stay online, and keep its node, until then.
UPDATE agents SET seen = now()
WHERE node IN (SELECT node FROM agents WHERE seen > now() + interval '10 seconds' FOR NO KEY UPDATE SKIP LOCKED);
