-- Who is signed in to the dashboard. Any row may be deleted, and an export leaves them out.
CREATE TABLE sessions (
    -- A hash of the secret in the cookie, of another kind than a token's
    hash       bytea PRIMARY KEY,
    token_id   bigint NOT NULL REFERENCES tokens,
    expires_at timestamptz NOT NULL
);
