//! Balances in the audit, and when Redis goes back or gets another ledger.

use ranknode_testbed::{Cluster, Engine, Node, Redis, Sql, ranknode, wait_until};
use serde_json::json;

use crate::healing::{money_keys, wait_until_healed};
use crate::one_history::copy_of;
use crate::wallets::{coins, priced, with_ledger};
use crate::{job, leave_events_waiting, node_with};

#[test]
fn the_audit_names_a_balance_that_is_not_the_sum_of_its_events() {
    let (mut redis, sql, _node, mut wire) = with_ledger();
    wire.pipeline((0..600).flat_map(|user| {
        ["coins", "gems"].map(|currency| ("Credit", json!([user, currency, 10])))
    }));
    assert!(job("audit", &redis, &sql).succeeded().contains("balances: 1200,"));
    let snapshot = redis.snapshot();
    let assert_found = |redis: &Redis, mismatch: &str| {
        let audit = job("audit", redis, &sql);
        assert!(audit.code == 3 && audit.out.contains(mismatch), "{mismatch}: {audit:?}");
    };
    for (damage, mismatch) in [
        (
            "HSET ranknode:balances:gems 599 11",
            r#"balance "gems" of "599": balance is 11 in Redis, but 10 in SQL"#,
        ),
        ("HDEL ranknode:balances:coins 7", r#""coins" of "7": balance is 0 in Redis"#),
        ("HSET ranknode:balances:coins forger 5", r#""coins" of "forger": SQL has no row for it"#),
        ("HSET ranknode:balances:forged ann 5", "its currency is missing"),
        ("HSET ranknode:balances:coins 7 -1", "not a positive integer"),
        ("SET ranknode:balances:other junk", "WRONGTYPE"),
    ] {
        redis.run::<()>(damage);
        assert_found(&redis, mismatch);
        redis.restore(Some(&snapshot));
        wait_until_healed(&mut wire);
    }
    redis.run::<()>("HSET ranknode:balances:coins forger 5");
    wire.ok("Debit", json!(["forger", "coins", 1]));
    assert_found(&redis, r#""coins" of "forger": it had money before its first event"#);
    sql.rows("UPDATE events SET amount = 9 WHERE user_id = '99' AND target_id = 'gems'");
    assert_found(
        &redis,
        r#""gems" of "99": in SQL, balance is 10, but the sum of its events is 9"#,
    );
}

#[test]
fn the_audit_finds_nothing_while_balances_move() {
    let (redis, sql, node, mut wire) = with_ledger();
    wire.pipeline((0..50).map(|user| ("Credit", json!([user, "coins", 1]))));
    std::thread::scope(|scope| {
        let audits =
            scope.spawn(|| (0..4).for_each(|_| drop(job("audit", &redis, &sql).succeeded())));
        let mut wire = node.wire();
        while !audits.is_finished() {
            for method in ["Debit", "Credit"] {
                wire.pipeline((0..50).map(|user| (method, json!([user, "coins", 1]))));
            }
        }
    });
}

#[test]
fn what_is_older_than_the_ledger_keeps_its_balance_its_price_and_its_currency() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Postgres));
    Node::on(&redis.url()).wire().pipeline([
        ("Credit", json!(["ann", "coins", 100])),
        ("Credit", json!(["idle", "coins", 5])),
        priced("g", 10, "coins"),
        ("Hold", json!(["g", "h", 2, { "user_id": "ann" }])),
        ("SendEnvelope", json!(["e", "ann", "coins", 30, 3, { "split": "equal" }])),
    ]);
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.pipeline([("ConfirmHold", json!(["g", "h"])), ("Grab", json!(["ann", "e"]))]);
    job("audit", &redis, &sql).succeeded();
    redis.restore(None);
    wait_until_healed(&mut wire);
    assert_eq!(coins(&mut wire, "ann"), 60);
    wire.pipeline([
        ("RefundHold", json!(["g", "h"])),
        ("Reserve", json!(["g", 1, { "user_id": "ann" }])),
    ]);
    let share = wire.ok("Grab", json!(["bob", "e"])).as_i64().unwrap();
    assert_eq!(["ann", "bob"].map(|user| coins(&mut wire, user)), [70, share]);
    let audit = job("audit", &redis, &sql);
    assert!(!audit.out.contains("balance \""), "{audit:?}");
}

#[test]
fn a_balance_that_was_spent_after_a_snapshot_stays_spent() {
    let (mut redis, _sql, _node, mut wire) = with_ledger();
    wire.ok("Credit", json!(["ann", "coins", 50]));
    let snapshot = redis.snapshot();
    wire.ok("Debit", json!(["ann", "coins", 50]));
    redis.restore(Some(&snapshot));
    wait_until_healed(&mut wire);
    wire.refused("Debit", json!(["ann", "coins", 1]), 5, "is 0");
}

#[test]
fn a_prize_is_credited_once_however_far_redis_goes_back() {
    let (mut redis, sql, _node, mut wire) = with_ledger();
    let run_board = [
        (
            "CreateBoard",
            json!(["b", { "rewards": [{ "to_rank": 1, "amount": 500 }], "currency": "coins" }]),
        ),
        ("SubmitScore", json!(["b", "ann", 1])),
        ("FinalizeBoard", json!(["b"])),
    ];
    wire.pipeline(run_board[..2].to_vec());
    let snapshot = redis.snapshot();
    wire.pipeline([run_board[2].clone(), ("Debit", json!(["ann", "coins", 100]))]);
    for snapshot in [Some(&snapshot[..]), None] {
        redis.restore(snapshot);
        wait_until_healed(&mut wire);
        run_board.iter().for_each(|(method, params)| drop(wire.call(method, params.clone())));
        assert_eq!(wire.ok("ClaimReward", json!(["b", "ann"]))["first"], false);
        assert_eq!(coins(&mut wire, "ann"), 400);
        job("audit", &redis, &sql).succeeded();
    }
}

#[test]
fn refused_payments_are_taken_back_from_balances_with_a_row_and_without() {
    let (mut old, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    Node::on(&old.url()).wire().ok("Credit", json!(["older", "coins", 50]));
    node_with(&old, &sql, &[]).wire().ok("Credit", json!(["ann", "coins", 50]));
    let new = copy_of(&old);
    let changes = ["ann", "older", "newcomer"].map(|user| {
        [("Credit", json!([user, "coins", 30])), ("Debit", json!([user, "coins", 25]))]
    });
    leave_events_waiting(&["--redis", &old.url()], &sql, changes.concat());
    node_with(&new, &sql, &[]).wire().ok("Credit", json!(["bob", "coins", 1]));
    old.restart();
    let node = node_with(&old, &sql, &[]);
    wait_until_healed(&mut node.wire());
    assert_eq!(
        ["ann", "older", "newcomer", "bob"].map(|user| coins(&mut node.wire(), user)),
        [50, 50, 0, 1]
    );
    assert_eq!(money_keys(&old), money_keys(&new));
}

#[test]
fn a_prize_that_the_ledger_refused_is_credited_once_whichever_master_made_it_final() {
    let (mut old, sql, node, mut wire) = with_ledger();
    let boards = ["by-both", "by-the-old"];
    for (board, amount) in boards.into_iter().zip([500, 30]) {
        let options =
            json!({ "rewards": [{ "to_rank": 1, "amount": amount }], "currency": "coins" });
        wire.pipeline([
            ("CreateBoard", json!([board, options])),
            ("SubmitScore", json!([board, "ann", 1])),
        ]);
    }
    drop(node);
    let new = copy_of(&old);
    leave_events_waiting(
        &["--redis", &old.url()],
        &sql,
        boards.map(|board| ("FinalizeBoard", json!([board]))),
    );
    node_with(&new, &sql, &[]).wire().ok("FinalizeBoard", json!(["by-both"]));
    old.restart();
    let node = node_with(&old, &sql, &[]);
    let mut wire = node.wire();
    wait_until_healed(&mut wire);
    wire.pipeline(boards.map(|board| ("FinalizeBoard", json!([board]))));
    assert_eq!(coins(&mut wire, "ann"), 530);
    assert_eq!(
        sql.rows("SELECT amount FROM events WHERE kind = 'credited' ORDER BY seq"),
        ["500", "30"]
    );
    job("audit", &old, &sql).succeeded();
}

#[test]
fn a_refused_payment_is_taken_back_with_its_cause_though_that_is_older_than_the_ledger() {
    let (mut old, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let (ann, envelope) = (
        json!({ "user_id": "ann" }),
        |id| json!([id, "ann", "coins", 30, 3, { "split": "equal" }]),
    );
    Node::on(&old.url()).wire().pipeline([
        ("Credit", json!(["ann", "coins", 200])),
        priced("g", 10, "coins"),
        ("Hold", json!(["g", "kept", 1, ann])),
        ("SendEnvelope", envelope("closed")),
        ("SendEnvelope", envelope("emptied")),
    ]);
    node_with(&old, &sql, &[]).wire().ok("Credit", json!(["di", "coins", 1]));
    let new = copy_of(&old);
    let grabs = ["ann", "bob", "cy"].map(|user| ("Grab", json!([user, "emptied"])));
    let refused = [
        ("Hold", json!(["g", "new", 2, ann])),
        ("Reserve", json!(["g", 3, { "user_id": "ann", "order_id": "o" }])),
        ("CancelHold", json!(["g", "kept"])),
        ("Grab", json!(["bob", "closed"])),
        ("CloseEnvelope", json!(["closed"])),
    ];
    leave_events_waiting(&["--redis", &old.url()], &sql, refused.into_iter().chain(grabs.clone()));
    node_with(&new, &sql, &[]).wire().ok("Credit", json!(["di", "coins", 1]));
    old.restart();
    let node = node_with(&old, &sql, &[]);
    let mut wire = node.wire();
    wait_until_healed(&mut wire);
    assert_eq!(money_keys(&old), money_keys(&new));
    job("audit", &old, &sql).succeeded();
    assert_eq!(wire.pipeline(grabs), [10; 3]);
}

#[test]
fn what_recover_parts_from_its_currency_is_listed_and_pays_nobody() {
    let (cluster, (_redis, sql, node, mut wire)) = (Cluster::start(), with_ledger());
    wire.pipeline([
        ("Credit", json!(["ann", "coins", 100])),
        priced("gems", 10, "coins"),
        ("Reserve", json!(["gems", 1, { "user_id": "ann", "order_id": "o" }])),
        ("SetStock", json!(["gems", 100, { "price": null }])),
        ("SendEnvelope", json!(["gems", "ann", "coins", 30, 3, { "ttl_seconds": 5 }])),
    ]);
    drop(node);
    let flags = ["--redis", &cluster.url(), "--ledger", &sql.url];
    let recovery = ranknode(&[&["recover"], &flags[..]].concat());
    assert_eq!(
        (recovery.code, recovery.out.matches(r#"its "coins" in another partition"#).count()),
        (3, 2),
        "{recovery:?}"
    );
    let node = Node::start(&flags);
    let mut wire = node.wire();
    wait_until("the envelope's time", || {
        let grab = wire.call("Grab", json!(["bob", "gems"]));
        assert!(grab["errorcode"] == 5 || grab["data"][0] == -2, "{grab}");
        grab["errorcode"] == 0
    });
    assert_eq!(wire.ok("ListEnvelopes", json!([]))["envelopes"][0]["state"], "expired");
    wait_until("the sweep to say why it waits", || {
        node.process.log().contains("another partition")
    });
    wire.refused("RefundHold", json!(["gems", "o"]), 5, "another partition");
    assert_eq!(coins(&mut wire, "ann"), 60);
    ranknode(&[&["audit"], &flags[..]].concat()).succeeded();
}
