CREATE TABLE epochs (
    partition_number BIGINT PRIMARY KEY,
    server_id TEXT NOT NULL
);

-- Where two histories were merged, some events repeat others, and the rows count those once. The difference goes
-- into the columns for what has no events, so that from now on every row is the plain sum of its events.

UPDATE goods
SET
    released_before = released - (
        SELECT
            COALESCE(SUM(CASE
                WHEN e.kind IN ('reserved', 'hold_confirmed') THEN e.amount
                WHEN e.kind = 'hold_refunded' THEN -e.amount
            END), 0)
        FROM events AS e
        WHERE e.target_id = goods.good_id AND e.seq BETWEEN goods.first_seq AND goods.last_seq
    ),
    held_before = held - (
        SELECT
            COALESCE(SUM(CASE
                WHEN e.kind = 'hold_created' THEN e.amount
                WHEN e.kind IN ('hold_confirmed', 'hold_cancelled', 'hold_expired') THEN -e.amount
            END), 0)
        FROM events AS e
        WHERE e.target_id = goods.good_id AND e.seq BETWEEN goods.first_seq AND goods.last_seq
    )
WHERE good_id IN (
    SELECT e.target_id
    FROM forks AS f
    INNER JOIN events AS e ON e.seq BETWEEN f.first_missing_seq AND f.last_missing_seq
);

UPDATE envelopes
SET
    grabbed_count_before = grabbed_count - (
        SELECT
            COALESCE(SUM(CASE
                WHEN e.kind = 'grabbed' THEN 1
            END), 0)
        FROM events AS e
        WHERE e.target_id = envelopes.envelope_id AND e.seq BETWEEN envelopes.first_seq AND envelopes.last_seq
    ),
    grabbed_amount_before = amount - remaining - refunded - (
        SELECT
            COALESCE(SUM(CASE
                WHEN e.kind = 'grabbed' THEN e.amount
            END), 0)
        FROM events AS e
        WHERE e.target_id = envelopes.envelope_id AND e.seq BETWEEN envelopes.first_seq AND envelopes.last_seq
    )
WHERE envelope_id IN (
    SELECT e.target_id
    FROM forks AS f
    INNER JOIN events AS e ON e.seq BETWEEN f.first_missing_seq AND f.last_missing_seq
);

UPDATE payouts
SET
    paid_before = paid - (
        SELECT
            COALESCE(SUM(CASE
                WHEN e.kind = 'reward_claimed' THEN e.amount
                WHEN e.kind = 'board_deleted' THEN -e.amount
            END), 0)
        FROM events AS e
        WHERE e.target_id = payouts.board AND e.seq BETWEEN payouts.first_seq AND payouts.last_seq
    )
WHERE board IN (
    SELECT e.target_id
    FROM forks AS f
    INNER JOIN events AS e ON e.seq BETWEEN f.first_missing_seq AND f.last_missing_seq
);
