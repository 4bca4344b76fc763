-- Every stored profile.
SELECT definition FROM devices ORDER BY name;
