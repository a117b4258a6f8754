-- It exists already where an older dump was restored over a database that had it.
DROP TABLE IF EXISTS mapping_trials;

-- What a revision did to real records. `counts` is JSON, and holds no value of any record. A foreign
-- key would keep such a dump from replacing `mappings`.
CREATE TABLE mapping_trials (
    mapping_id INTEGER NOT NULL,
    revision   INTEGER NOT NULL,
    actor      TEXT    NOT NULL,
    input      TEXT    NOT NULL,
    at_ms      BIGINT  NOT NULL,
    counts     TEXT    NOT NULL,
    PRIMARY KEY (mapping_id, revision, actor, input)
);
