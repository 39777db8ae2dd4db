-- A row is never deleted: that any token has existed is what keeps authentication on.
CREATE TABLE tokens (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL,
    -- BLAKE3 of the secret, which is too long and random to need a slow hash
    hash       bytea NOT NULL UNIQUE,
    scope      text NOT NULL,
    -- Namespaces and subjects; empty for all
    limits     text[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    revoked_at timestamptz
);

-- Each row is written in the transaction of the write that it records.
CREATE TABLE audit (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    actor   text NOT NULL,
    action  text NOT NULL,
    subject text,
    -- As JSON
    detail  text NOT NULL
);
CREATE INDEX ON audit (subject, id);

-- A purged version's label is never given to other content.
CREATE TABLE purged_labels (
    subject_id bigint NOT NULL REFERENCES subjects,
    label      text NOT NULL,
    PRIMARY KEY (subject_id, label)
);
CREATE INDEX ON versions (digest);
CREATE INDEX ON versions (annotations);
