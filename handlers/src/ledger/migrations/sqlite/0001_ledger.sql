CREATE TABLE ledger (
    one INTEGER PRIMARY KEY CHECK (one = 1),
    id TEXT,
    store_id TEXT,
    last_seq INTEGER NOT NULL
);
INSERT INTO ledger (one, last_seq) VALUES (1, 0);

CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    event_id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    target_id TEXT NOT NULL,
    user_id TEXT,
    hold_id TEXT,
    amount INTEGER NOT NULL,
    at_ms INTEGER NOT NULL,
    at TEXT AS (strftime('%Y-%m-%dT%H:%M:%fZ', at_ms / 1000.0, 'unixepoch'))
);
CREATE INDEX events_by_target ON events (target_id);

CREATE VIEW grabs AS
SELECT
    target_id AS envelope_id,
    user_id,
    amount,
    at,
    at_ms,
    seq
FROM events
WHERE kind = 'grabbed';

CREATE TABLE envelopes (
    envelope_id TEXT NOT NULL,
    sender_id TEXT,
    amount INTEGER NOT NULL,
    count INTEGER NOT NULL,
    grabbed_count INTEGER NOT NULL,
    remaining INTEGER NOT NULL,
    refunded INTEGER NOT NULL,
    state TEXT NOT NULL,
    created_at_ms INTEGER NOT NULL,
    expires_at_ms INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    first_seq INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    grabbed_count_before INTEGER NOT NULL,
    grabbed_amount_before INTEGER NOT NULL,
    created_at TEXT AS (strftime('%Y-%m-%dT%H:%M:%fZ', created_at_ms / 1000.0, 'unixepoch')),
    expires_at TEXT AS (strftime('%Y-%m-%dT%H:%M:%fZ', expires_at_ms / 1000.0, 'unixepoch')),
    PRIMARY KEY (envelope_id, created_at_ms)
);

CREATE TABLE goods (
    good_id TEXT NOT NULL PRIMARY KEY,
    total INTEGER NOT NULL,
    released INTEGER NOT NULL,
    held INTEGER NOT NULL,
    per_user_limit INTEGER,
    opens_at_ms INTEGER,
    closes_at_ms INTEGER,
    revision INTEGER NOT NULL,
    first_seq INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    released_before INTEGER NOT NULL,
    held_before INTEGER NOT NULL,
    opens_at TEXT AS (strftime('%Y-%m-%dT%H:%M:%fZ', opens_at_ms / 1000.0, 'unixepoch')),
    closes_at TEXT AS (strftime('%Y-%m-%dT%H:%M:%fZ', closes_at_ms / 1000.0, 'unixepoch'))
);
