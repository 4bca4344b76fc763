-- Makes a project private or public.
-- $1 id, $2 whether it is private
UPDATE projects SET is_private = $2 WHERE id = $1;
