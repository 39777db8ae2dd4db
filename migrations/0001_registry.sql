CREATE TABLE subjects (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- namespace/name, in lower case
    name          text COLLATE "C" NOT NULL UNIQUE,
    format        text NOT NULL,
    scheme        text NOT NULL,
    -- An inferred scheme follows new labels; one that somebody set does not.
    scheme_is_set boolean NOT NULL DEFAULT false
);

-- The uploaded bytes are the record. Everything else about a schema is derived from them.
CREATE TABLE sources (
    -- BLAKE3 of the decompressed upload
    digest bytea PRIMARY KEY,
    size   bigint NOT NULL,
    zstd   bytea NOT NULL
);
ALTER TABLE sources ALTER COLUMN zstd SET STORAGE EXTERNAL;

-- Order and equality of labels depend on the subject's scheme, so writers lock the subject's row.
CREATE TABLE versions (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subject_id   bigint NOT NULL REFERENCES subjects,
    label        text NOT NULL,
    digest       bytea NOT NULL REFERENCES sources,
    -- Which provider of a Terraform dump this version is
    provider     text,
    yanked       boolean NOT NULL DEFAULT false,
    published_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (subject_id, label)
);
