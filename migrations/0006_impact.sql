-- The tables exist already where an older dump was restored over a database that had them. Their
-- rows are about writes that are gone.
DROP TABLE IF EXISTS deprecations;
DROP TABLE IF EXISTS usage_reports;
DROP TABLE IF EXISTS webhooks;
DROP TABLE IF EXISTS webhook_progress;

-- `sunset` is a day, as YYYY-MM-DD.
CREATE TABLE deprecations (
    context TEXT    NOT NULL,
    subject TEXT    NOT NULL,
    version INTEGER NOT NULL,
    sunset  TEXT    NOT NULL,
    reason  TEXT    NOT NULL,
    actor   TEXT    NOT NULL,
    at_ms   BIGINT  NOT NULL,
    PRIMARY KEY (context, subject, version)
);

-- What running consumers have reported. It is written without the lock, and is not in the log.
-- `report` is JSON, and can be too long for a key.
CREATE TABLE usage_reports (
    report_sha256    TEXT   PRIMARY KEY,
    context          TEXT   NOT NULL,
    subject          TEXT   NOT NULL,
    caller           TEXT   NOT NULL,
    report           TEXT   NOT NULL,
    first_seen_ms    BIGINT NOT NULL,
    last_seen_ms     BIGINT NOT NULL,
    running_until_ms BIGINT NOT NULL
);

CREATE INDEX usage_reports_by_subject ON usage_reports (context, subject);

-- `definition` is JSON, with the URL and the signing secret in the clear.
CREATE TABLE webhooks (
    name       TEXT PRIMARY KEY,
    definition TEXT NOT NULL
);

-- How far each webhook has got in `changes`. It is written without the lock, by the replica that
-- holds the `claim`, and no other takes over before `due_at_ms`.
CREATE TABLE webhook_progress (
    name        TEXT    PRIMARY KEY,
    seq         BIGINT  NOT NULL,
    events_done INTEGER NOT NULL DEFAULT 0,
    failures    INTEGER NOT NULL DEFAULT 0,
    last_error  TEXT    NOT NULL DEFAULT '',
    gone        INTEGER NOT NULL DEFAULT 0,
    due_at_ms   BIGINT  NOT NULL DEFAULT 0,
    claim       BIGINT  NOT NULL DEFAULT 0
);
