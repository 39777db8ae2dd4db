-- What each consumer uses of each version. Neither the subject nor the version need be stored.
CREATE TABLE usages (
    subject   text COLLATE "C" NOT NULL,
    consumer  text COLLATE "C" NOT NULL,
    version   text COLLATE "C" NOT NULL,
    -- BLAKE3 of the footprint
    digest    bytea NOT NULL,
    -- As JSON: entities and schema paths, and nothing of the consumer's own
    footprint text NOT NULL,
    pushed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (subject, consumer, version)
);
CREATE INDEX ON usages (consumer);
CREATE INDEX ON usages (digest);

-- A publish adds a row, and whichever server works out the release's verdict turns it into an event.
CREATE TABLE unannounced (
    version_id bigint PRIMARY KEY REFERENCES versions ON DELETE CASCADE,
    due_at     timestamptz NOT NULL
);

-- Rows are added under a lock, so they commit in the order of their ids.
CREATE TABLE events (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at         timestamptz NOT NULL,
    subject    text COLLATE "C" NOT NULL,
    -- A purge empties these two and keeps the row, so that no import gives its id out again.
    version_id bigint REFERENCES versions,
    -- As JSON
    release    text
);
CREATE INDEX ON events (version_id);

-- The events are the outbox, and this is how far each webhook has got in it.
CREATE TABLE webhooks (
    -- BLAKE3 of the URL, which may hold a secret
    url_hash  bytea PRIMARY KEY,
    delivered bigint NOT NULL,
    failures  integer NOT NULL DEFAULT 0,
    -- Until then a server is sending the next event, or the receiver is left to recover.
    due_at    timestamptz NOT NULL DEFAULT now()
);
