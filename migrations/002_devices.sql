-- Device profiles that users add or calibrate.
SELECT 1;
