-- What a revision did to real records. `counts` is JSON, and holds no value of any record.
CREATE TABLE mapping_trials (
    mapping_id INTEGER NOT NULL REFERENCES mappings (id) ON DELETE CASCADE,
    revision   INTEGER NOT NULL,
    actor      TEXT    NOT NULL,
    input      TEXT    NOT NULL,
    at_ms      BIGINT  NOT NULL,
    counts     TEXT    NOT NULL,
    PRIMARY KEY (mapping_id, revision, actor, input)
);
