-- Lets one change of the profiles through at a time, until the transaction ends. Reads go on.
LOCK TABLE devices IN SHARE ROW EXCLUSIVE MODE;
