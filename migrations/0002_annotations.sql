-- All of a version's annotations, as one JSON list. Naming them by content keeps every cache key exact.
ALTER TABLE versions ADD COLUMN annotations bytea REFERENCES sources;
