-- A page of the audit trail, newest first. A NULL filter lets every entry through. The page ends
-- early once it is large, since one suite can take megabytes.
-- $1 whether to add the server's entries, $2 who, $3 an action or its noun, $4 subject,
-- $5 since, $6 until, $7 and $8 below this position, $9 limit, $10 bytes
WITH entries AS (
    SELECT id AS project_position, 0::bigint AS server_position,
           time, who, action, subject, before, after
    FROM audit
    UNION ALL
    SELECT follows, id, time, who, action, subject, before, after FROM server_audit WHERE $1
), found AS (
    SELECT *, coalesce(octet_length(before), 0) + coalesce(octet_length(after), 0) AS size_bytes
    FROM entries
    WHERE ($2::text IS NULL OR lower($2) IN (lower(who), lower(regexp_replace(who, '^[^:]*:', ''))))
      AND ($3::text IS NULL OR $3 IN (action, split_part(action, '.', 1)))
      AND ($4::text IS NULL OR lower(subject) = lower($4))
      AND ($5::timestamptz IS NULL OR time >= $5)
      AND ($6::timestamptz IS NULL OR time < $6)
      AND project_position <= $7 AND (project_position, server_position) < ($7, $8)
    ORDER BY project_position DESC, server_position DESC
    LIMIT $9::bigint + 1
), measured AS (
    SELECT *, row_number() OVER newer AS number, count(*) OVER () AS found_count,
           sum(size_bytes) OVER newer - size_bytes AS earlier_bytes
    FROM found
    WINDOW newer AS (ORDER BY project_position DESC, server_position DESC)
)
SELECT project_position, server_position, iso_time(time) AS time, who, action, subject, before, after,
       number < found_count AS has_next
FROM measured
WHERE number <= $9 AND earlier_bytes < $10::bigint
ORDER BY number;
