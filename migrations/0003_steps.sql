-- A cache of each release's report against its predecessor, which history is read from. Any row may be deleted.
CREATE TABLE steps (
    -- A hash of the engine's build and of all that the report depends on, so no row can go stale
    key        bytea PRIMARY KEY,
    engine     text NOT NULL,
    -- The digests of the two sources, by which a purge finds the row
    sources    bytea[] NOT NULL,
    -- The report as JSON, without its findings
    outline    text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE step_findings (
    step     bytea NOT NULL REFERENCES steps ON DELETE CASCADE,
    -- A hash of an entity's name, which may be of any length and hold any character
    entity   bytea NOT NULL,
    -- A JSON list of the findings about it, and of the moves that lead to it
    findings text NOT NULL,
    PRIMARY KEY (step, entity)
);
