-- MySQL commits each table by itself, so this must be able to run again after a crash.

CREATE TABLE IF NOT EXISTS balances (
    user_id VARCHAR(128) NOT NULL,
    currency VARCHAR(128) NOT NULL,
    balance BIGINT NOT NULL,
    balance_before BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    PRIMARY KEY (user_id, currency)
) CHARSET = utf8mb4 /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ ENGINE = InnoDB;

-- MySQL has no ADD COLUMN IF NOT EXISTS, so each statement is chosen by what is there.

SET @statement = (
    SELECT IF(COUNT(*) = 0, 'ALTER TABLE envelopes ADD currency VARCHAR(128)', 'DO 0')
    FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'envelopes' AND column_name = 'currency'
);
PREPARE add_columns FROM @statement;
EXECUTE add_columns;

SET @add_to_goods = CONCAT(
    'ALTER TABLE goods ADD price BIGINT, ADD currency VARCHAR(128), ADD limit_period VARCHAR(16), ',
    'ADD timezone VARCHAR(128), ADD period_number BIGINT, ADD tally BIGINT, ADD first_tally BIGINT, ',
    'ADD deleted_at_ms BIGINT'
);
SET @statement = (
    SELECT IF(COUNT(*) = 0, @add_to_goods, 'DO 0')
    FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'goods' AND column_name = 'currency'
);
PREPARE add_columns FROM @statement;
EXECUTE add_columns;
DEALLOCATE PREPARE add_columns;
