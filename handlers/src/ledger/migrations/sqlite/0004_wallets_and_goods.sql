CREATE TABLE balances (
    user_id TEXT NOT NULL,
    currency TEXT NOT NULL,
    balance INTEGER NOT NULL,
    balance_before INTEGER NOT NULL,
    first_seq INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    PRIMARY KEY (user_id, currency)
) WITHOUT ROWID;

ALTER TABLE envelopes ADD COLUMN currency TEXT;
ALTER TABLE goods ADD COLUMN price INTEGER;
ALTER TABLE goods ADD COLUMN currency TEXT;
ALTER TABLE goods ADD COLUMN limit_period TEXT;
ALTER TABLE goods ADD COLUMN timezone TEXT;
ALTER TABLE goods ADD COLUMN period_number INTEGER;
ALTER TABLE goods ADD COLUMN tally INTEGER;
ALTER TABLE goods ADD COLUMN first_tally INTEGER;
ALTER TABLE goods ADD COLUMN deleted_at_ms INTEGER;
