-- Removes a delivery that arrived.
-- $1 id
DELETE FROM deliveries WHERE id = $1;
