-- Device profiles that users add or calibrate. One with a built-in profile's name stands in for it.
CREATE TABLE devices (
    name_key   text        PRIMARY KEY,  -- the name less its case, punctuation and vendor
    name       text        NOT NULL,
    definition text        NOT NULL,     -- JSON
    updated    timestamptz NOT NULL DEFAULT now()
);

-- The keys of a profile's name and aliases, by which runs find it.
CREATE TABLE device_names (
    key      text PRIMARY KEY,
    name_key text NOT NULL REFERENCES devices ON DELETE CASCADE
);
