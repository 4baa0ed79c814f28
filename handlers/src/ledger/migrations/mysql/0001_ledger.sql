-- Ids differ by letter case and by trailing spaces, which takes one collation in MariaDB and another in MySQL.

CREATE TABLE ledger (
    one BIGINT PRIMARY KEY CHECK (one = 1),
    id VARCHAR(64),
    store_id VARCHAR(64),
    last_seq BIGINT NOT NULL
) CHARSET = utf8mb4 /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ ENGINE = InnoDB;
INSERT INTO ledger (one, last_seq) VALUES (1, 0);

CREATE TABLE events (
    seq BIGINT PRIMARY KEY,
    event_id VARCHAR(64) NOT NULL UNIQUE,
    kind VARCHAR(32) NOT NULL,
    target_id VARCHAR(128) NOT NULL,
    user_id VARCHAR(128),
    hold_id VARCHAR(128),
    amount BIGINT NOT NULL,
    at_ms BIGINT NOT NULL,
    at DATETIME(3) AS (TIMESTAMP '1970-01-01 00:00:00' + INTERVAL at_ms * 1000 MICROSECOND)
) CHARSET = utf8mb4 /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ ENGINE = InnoDB;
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
    envelope_id VARCHAR(128) NOT NULL,
    sender_id VARCHAR(128),
    amount BIGINT NOT NULL,
    count BIGINT NOT NULL,
    grabbed_count BIGINT NOT NULL,
    remaining BIGINT NOT NULL,
    refunded BIGINT NOT NULL,
    state VARCHAR(32) NOT NULL,
    created_at_ms BIGINT NOT NULL,
    expires_at_ms BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    grabbed_count_before BIGINT NOT NULL,
    grabbed_amount_before BIGINT NOT NULL,
    created_at DATETIME(3) AS (TIMESTAMP '1970-01-01 00:00:00' + INTERVAL created_at_ms * 1000 MICROSECOND),
    expires_at DATETIME(3) AS (TIMESTAMP '1970-01-01 00:00:00' + INTERVAL expires_at_ms * 1000 MICROSECOND),
    PRIMARY KEY (envelope_id, created_at_ms)
) CHARSET = utf8mb4 /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ ENGINE = InnoDB;

CREATE TABLE goods (
    good_id VARCHAR(128) NOT NULL PRIMARY KEY,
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
    opens_at DATETIME(3) AS (TIMESTAMP '1970-01-01 00:00:00' + INTERVAL opens_at_ms * 1000 MICROSECOND),
    closes_at DATETIME(3) AS (TIMESTAMP '1970-01-01 00:00:00' + INTERVAL closes_at_ms * 1000 MICROSECOND)
) CHARSET = utf8mb4 /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ ENGINE = InnoDB;
