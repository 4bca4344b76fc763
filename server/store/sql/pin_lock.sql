-- Makes pinning and deleting runs take turns, until the transaction ends. Reads do not wait.
LOCK TABLE pins IN SHARE ROW EXCLUSIVE MODE;
