-- With room left in each page, a new balance is stored beside the old one, and the index need not change.
CREATE TABLE balances (
    user_id TEXT NOT NULL,
    currency TEXT NOT NULL,
    balance BIGINT NOT NULL,
    balance_before BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    PRIMARY KEY (user_id, currency)
) WITH (fillfactor = 70);

ALTER TABLE envelopes ADD COLUMN currency TEXT;
ALTER TABLE goods ADD COLUMN price BIGINT;
ALTER TABLE goods ADD COLUMN currency TEXT;
ALTER TABLE goods ADD COLUMN limit_period TEXT;
ALTER TABLE goods ADD COLUMN timezone TEXT;
ALTER TABLE goods ADD COLUMN period_number BIGINT;
ALTER TABLE goods ADD COLUMN tally BIGINT;
ALTER TABLE goods ADD COLUMN first_tally BIGINT;
ALTER TABLE goods ADD COLUMN deleted_at_ms BIGINT;
