CREATE TABLE balances (
    user_id TEXT NOT NULL,
    currency TEXT NOT NULL,
    balance BIGINT NOT NULL,
    balance_before BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    PRIMARY KEY (user_id, currency)
);

ALTER TABLE envelopes ADD COLUMN currency TEXT;
ALTER TABLE goods ADD COLUMN price BIGINT;
ALTER TABLE goods ADD COLUMN currency TEXT;
