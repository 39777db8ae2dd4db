-- As JSON. With none, the server's default applies.
ALTER TABLE subjects ADD COLUMN policy text;
-- Rises with every write under the subject's lock, so that a gate can tell whether what it judged still stands.
ALTER TABLE subjects ADD COLUMN revision bigint NOT NULL DEFAULT 0;

CREATE TABLE waivers (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subject_id bigint NOT NULL REFERENCES subjects,
    -- As JSON
    waiver     text NOT NULL
);
CREATE INDEX ON waivers (subject_id);
