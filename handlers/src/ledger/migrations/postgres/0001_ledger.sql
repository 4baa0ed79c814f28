CREATE TABLE ledger (
    one BIGINT PRIMARY KEY CHECK (one = 1),
    id TEXT,
    store_id TEXT,
    last_seq BIGINT NOT NULL
);
INSERT INTO ledger (one, last_seq) VALUES (1, 0);

CREATE TABLE events (
    seq BIGINT PRIMARY KEY,
    event_id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    target_id TEXT NOT NULL,
    user_id TEXT,
    hold_id TEXT,
    amount BIGINT NOT NULL,
    at_ms BIGINT NOT NULL,
    at TIMESTAMPTZ GENERATED ALWAYS AS (to_timestamp(at_ms / 1000.0)) STORED
);
CREATE INDEX events_by_target ON events (target_id, seq);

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
    amount BIGINT NOT NULL,
    count BIGINT NOT NULL,
    grabbed_count BIGINT NOT NULL,
    remaining BIGINT NOT NULL,
    refunded BIGINT NOT NULL,
    state TEXT NOT NULL,
    created_at_ms BIGINT NOT NULL,
    expires_at_ms BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    grabbed_count_before BIGINT NOT NULL,
    grabbed_amount_before BIGINT NOT NULL,
    created_at TIMESTAMPTZ GENERATED ALWAYS AS (to_timestamp(created_at_ms / 1000.0)) STORED,
    expires_at TIMESTAMPTZ GENERATED ALWAYS AS (to_timestamp(expires_at_ms / 1000.0)) STORED,
    PRIMARY KEY (envelope_id, created_at_ms)
);

CREATE TABLE goods (
    good_id TEXT NOT NULL PRIMARY KEY,
    total BIGINT NOT NULL,
    released BIGINT NOT NULL,
    held BIGINT NOT NULL,
    per_user_limit BIGINT,
    opens_at_ms BIGINT,
    closes_at_ms BIGINT,
    revision BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    released_before BIGINT NOT NULL,
    held_before BIGINT NOT NULL,
    opens_at TIMESTAMPTZ GENERATED ALWAYS AS (to_timestamp(opens_at_ms / 1000.0)) STORED,
    closes_at TIMESTAMPTZ GENERATED ALWAYS AS (to_timestamp(closes_at_ms / 1000.0)) STORED
);
