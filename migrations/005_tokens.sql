-- Tokens that were made through the API. A revoked one stays, so that its holder can be told why.
CREATE TABLE tokens (
    id        bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name      text        NOT NULL,
    scope     text        NOT NULL CHECK (scope IN ('read', 'submit', 'agent', 'admin')),
    hash      text        NOT NULL UNIQUE,  -- SHA-256; 192 random bits need no salt or stretching
    created   timestamptz NOT NULL DEFAULT now(),
    expires   timestamptz,
    revoked   timestamptz,
    last_used timestamptz                   -- to within a minute
);

CREATE FUNCTION token_state(token tokens) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN token.revoked IS NOT NULL THEN 'revoked'
                WHEN token.expires <= now() THEN 'expired' ELSE 'active' END
$$;
