//! Balances, and the envelopes, goods and boards that pay from them and into them.

use ranknode_testbed::{Cluster, Engine, Node, Redis, Sql, Wire, ranknode, wait_until};
use serde_json::{Value, json};

use crate::tokens::{TOKEN, node_with_tokens, signed_in};
use crate::{
    all_pages, atomic, column, fields, in_millis, items, job, node_with, one_node, race, replayed,
    sum, with_id,
};

pub const LIMIT: i64 = (1 << 53) - 1;

#[track_caller]
pub fn coins(wire: &mut Wire, user: &str) -> i64 {
    wire.ok("GetBalances", json!([user, ["coins"]]))["coins"].as_i64().unwrap()
}

pub fn priced(good: &str, price: i64, currency: &str) -> (&'static str, Value) {
    ("SetStock", json!([good, 100, { "price": price, "currency": currency }]))
}

pub fn with_ledger() -> (Redis, Sql, Node, Wire) {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let wire = node.wire();
    (redis, sql, node, wire)
}

/// The kind, user, amount and reason of each event of the currency, oldest first.
fn changes(wire: &mut Wire) -> Vec<Value> {
    let events = all_pages(wire, "ListEvents", "events", json!({ "target_id": "coins" }));
    events
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|event| fields(event, "kind user_id amount reason"))
        .collect()
}

#[test]
fn a_balance_rises_and_falls_once_for_each_request_and_never_below_zero() {
    let (_redis, _node, mut wire) = one_node();
    let credit = with_id("Credit", json!(["ann", "coins", 100]));
    let first = wire.exchange(&credit);
    assert_eq!((&first["data"][0], wire.exchange(&credit)), (&json!(100), replayed(&first)));
    assert_eq!(wire.ok("Debit", json!(["ann", "coins", 30])), 70);
    wire.refused("Debit", json!(["ann", "coins", 71]), 5, r#"the balance of "coins" is 70"#);
    wire.refused("Debit", json!(["bob", "gems", 1]), 5, "is 0");
    for amount in [json!(0), json!(-1), json!(1.5)] {
        wire.refused("Credit", json!(["ann", "coins", amount]), 3, "amount");
    }
    wire.ok("Credit", json!(["ann", 7, 1]));
    assert_eq!(
        wire.ok("GetBalances", json!(["ann", ["gems", "coins", 7, "coins"]])),
        json!({ "7": 1, "coins": 70, "gems": 0 })
    );
    assert_eq!(wire.ok("GetBalances", json!(["ann", []])), json!({}));
    assert_eq!(wire.ok("Debit", json!(["ann", "coins", 70])), 0);
    assert_eq!(wire.ok("ListCurrencies", json!([])), json!(["7", "coins"]));
}

#[test]
fn a_credit_names_its_token_in_the_event_and_stays_out_of_the_admin_log() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let tokens =
        format!("admin {TOKEN} name=shop\nwrite {TOKEN}-game\nadmin {TOKEN}-stock methods=stock");
    let node = node_with_tokens(&redis, &tokens, &["--ledger", &sql.url]);
    let (mut shop, mut game) =
        (signed_in(&node, TOKEN), signed_in(&node, &format!("{TOKEN}-game")));
    let credit = || ("Credit", json!(["ann", "coins", 5, { "reason": "pack '1'" }]));
    shop.pipeline([credit(), ("Atomic", atomic([credit()]))]);
    game.refused("Credit", credit().1, 7, "needs the admin role");
    game.refused("Atomic", atomic([credit()]), 7, "needs the admin role");
    signed_in(&node, &format!("{TOKEN}-stock")).refused("Credit", credit().1, 7, "not among");
    game.ok("Debit", json!(["ann", "coins", 1]));
    let events = shop.ok("ReadEvents", json!([null, 9]))["events"].take();
    assert_eq!(column(&events, "caller"), json!(["shop", "shop", null]));
    assert_eq!(column(&events, "reason"), json!(["pack '1'", "pack '1'", "Debit"]));
    assert_eq!(shop.ok("ListAdminCalls", json!([]))["calls"], json!([]));
    assert_eq!(
        sql.rows("SELECT balance FROM balances WHERE user_id = 'ann' AND currency = 'coins'"),
        ["9"]
    );
}

#[test]
fn a_funded_envelope_is_paid_once_and_pays_its_grabbers_and_its_sender() {
    let (redis, sql, _node, mut wire) = with_ledger();
    let send = |id, amount| json!([id, "host", "coins", amount, 3, { "split": "equal", "ttl_seconds": 2 }]);
    wire.ok("Credit", json!(["host", "coins", 100]));
    wire.refused("SendEnvelope", send("e", 101), 5, "is 100");
    assert_eq!(wire.ok("GetEnvelope", json!(["e"])), Value::Null);
    let envelope = wire.ok("SendEnvelope", send("e", 90));
    assert_eq!(
        (&envelope["currency"], wire.ok("SendEnvelope", send("e", 90))),
        (&json!("coins"), envelope.clone())
    );
    let plain = json!(["e", 90, 3, { "split": "equal", "ttl_seconds": 2, "sender_id": "host" }]);
    wire.refused("CreateEnvelope", plain, 5, "other parameters");
    assert_eq!(wire.pipeline(vec![("Grab", json!(["ann", "e"])); 2]), [30, -1]);
    assert_eq!(coins(&mut wire, "ann"), 30);
    wait_until("the refund", || coins(&mut wire, "host") == 70);
    wait_until("its event", || changes(&mut wire).len() == 4);
    assert_eq!(
        changes(&mut wire),
        [
            json!(["credited", "host", 100, "Credit"]),
            json!(["debited", "host", 90, "envelope_created:e"]),
            json!(["credited", "ann", 30, "grabbed:e"]),
            json!(["credited", "host", 60, "envelope_refunded:e"]),
        ]
    );
    assert!(job("audit", &redis, &sql).succeeded().contains("balances: 2,"));
}

#[test]
fn an_event_that_a_wallet_has_paid_names_its_currency() {
    let (_redis, _sql, _node, mut wire) = with_ledger();
    let prize = json!({ "currency": "gems", "rewards": [{ "to_rank": 1, "amount": 5 }] });
    wire.pipeline([
        ("CreateEnvelope", json!(["plain", 9, 1])),
        ("Grab", json!(["ann", "plain"])),
        ("Credit", json!(["ann", "coins", 100])),
        ("SendEnvelope", json!(["funded", "ann", "coins", 90, 3])),
        ("Grab", json!(["bob", "funded"])),
        ("CloseEnvelope", json!(["funded"])),
        ("CreateBoard", json!(["cup", prize])),
        ("SubmitScore", json!(["cup", "ann", 1])),
        ("FinalizeBoard", json!(["cup"])),
    ]);
    let mut events = Value::Null;
    wait_until("the prize", || {
        events = wire.ok("ReadEvents", json!([null, 99]))["events"].take();
        events.as_array().unwrap().len() == 11
    });
    let coins = "coins";
    assert_eq!(
        column(&events, "currency"),
        json!([null, null, null, coins, null, coins, null, coins, null, "gems", null])
    );
    // These pages lack the event that follows each grab.
    let grabs = all_pages(&mut wire, "ListEvents", "events", json!({ "kind": "grabbed" }));
    assert_eq!(column(&grabs, "currency"), json!([coins, null]));
    assert_eq!(wire.ok("ReadEvents", json!([null, 4]))["events"][3], events[3]);
}

#[test]
fn a_purchase_gets_back_the_price_that_it_paid() {
    let (redis, sql, _node, mut wire) = with_ledger();
    let ann = json!({ "user_id": "ann" });
    wire.pipeline([("Credit", json!(["ann", "coins", 100])), priced("g", 10, "coins")]);
    wire.refused("Reserve", json!(["g", 1]), 3, "has a price, so give {user_id}");
    wire.refused("HoldCart", json!(["c", items("g:1")]), 3, "item 0: its good has a price");
    assert_eq!(wire.ok("Reserve", json!(["g", 11, ann])), 0);
    assert_eq!(
        fields(&wire.ok("Hold", json!(["g", "h", 11, ann])), "state reason"),
        json!(["refused", "insufficient_funds"])
    );

    let order = ("Reserve", json!(["g", 3, { "user_id": "ann", "order_id": "order" }]));
    let hold =
        |id, seconds| ("Hold", json!(["g", id, 2, { "user_id": "ann", "ttl_seconds": seconds }]));
    wire.pipeline([
        order.clone(),
        order,
        hold("kept", 60),
        hold("cancelled", 60),
        hold("cancelled", 60),
        hold("late", 2),
    ]);
    assert_eq!(coins(&mut wire, "ann"), 10);
    wire.pipeline([
        priced("g", 99, "gems"),
        ("ConfirmHold", json!(["g", "kept"])),
        ("CancelHold", json!(["g", "cancelled"])),
    ]);
    let refunded = wire.ok("RefundHold", json!(["g", "order", { "quantity": 1 }]));
    assert_eq!(fields(&refunded, "price currency"), json!([10, "coins"]));
    wait_until("the expiry", || coins(&mut wire, "ann") == 60);
    wire.pipeline(
        ["order", "kept", "kept", "late", "cancelled"].map(|id| ("RefundHold", json!(["g", id]))),
    );
    assert_eq!(
        wire.ok("GetBalances", json!(["ann", ["coins", "gems"]])),
        json!({ "coins": 100, "gems": 0 })
    );
    let of_order = all_pages(
        &mut wire,
        "ListEvents",
        "events",
        json!({ "hold_id": "order", "target_id": "coins" }),
    );
    assert_eq!(
        column(&of_order, "reason"),
        json!(["hold_refunded:g", "hold_refunded:g", "reserved:g"])
    );
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn a_price_and_its_currency_come_and_go_together() {
    let (_redis, _node, mut wire) = one_node();
    let mut set = |options| wire.call("SetStock", json!(["g", 5, options]));
    for (options, cause) in [
        (json!({ "price": 3 }), "needs a currency"),
        (json!({ "currency": "coins" }), "needs a price"),
    ] {
        crate::assert_refused(&set(options), 3, cause);
    }
    for (options, expected) in [
        (json!({ "price": 3, "currency": "coins" }), json!([3, "coins"])),
        (json!({}), json!([3, "coins"])),
        (json!({ "price": 4 }), json!([4, "coins"])),
        (json!({ "currency": "gems" }), json!([4, "gems"])),
        (json!({ "price": null }), json!([null, null])),
    ] {
        assert_eq!(fields(&set(options)["data"][0], "price currency"), expected);
    }
    assert_eq!(wire.ok("Reserve", json!(["g", 1])), 1);
}

#[test]
fn a_cart_pays_in_every_currency_or_in_none() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline([
        priced("a", 10, "coins"),
        priced("b", 1, "gems"),
        priced("c", 10, "coins"),
        ("SetStock", json!(["free", 9])),
    ]);
    wire.pipeline([("Credit", json!(["ann", "coins", 30])), ("Credit", json!(["ann", "gems", 2]))]);
    let cart = |words| json!(["cart", items(words), { "user_id": "ann" }]);
    let balances = json!(["ann", ["coins", "gems"]]);
    for (words, short) in [("a:1 b:3", "b"), ("a:2 b:1 c:2", "c")] {
        let refused = wire.ok("HoldCart", cart(words));
        assert_eq!(
            fields(&refused, "reason refused_good_id"),
            json!(["insufficient_funds", short])
        );
        assert_eq!(wire.ok("GetBalances", balances.clone()), json!({ "coins": 30, "gems": 2 }));
    }
    wire.ok("HoldCart", cart("a:2 free:1 b:1 c:1"));
    assert_eq!(wire.ok("GetBalances", balances.clone()), json!({ "coins": 0, "gems": 1 }));
    wire.ok("CancelCart", json!(["cart"]));
    assert_eq!(wire.ok("GetBalances", balances), json!({ "coins": 30, "gems": 2 }));
}

#[test]
fn a_board_with_a_currency_credits_each_winner_once_when_the_period_is_final() {
    let (redis, sql, _node, mut wire) = with_ledger();
    let rewards = json!([{ "to_rank": 1, "amount": 500 }, { "to_rank": 600, "amount": 2 }]);
    wire.ok(
        "CreateBoard",
        json!(["b", { "period": "daily", "rewards": rewards, "currency": "coins" }]),
    );
    wire.refused(
        "CreateBoard",
        json!(["b", { "period": "daily", "rewards": rewards }]),
        5,
        "other options",
    );
    let yesterday = in_millis(-86_400_000);
    wire.pipeline(
        (0..700).map(|user| ("SubmitScore", json!(["b", user, -user, { "at": yesterday }]))),
    );
    assert_eq!(coins(&mut wire, "0"), 0);
    wire.pipeline(vec![("FinalizePeriod", json!(["b", yesterday[..10]])); 2]);
    let claim = wire.ok("ClaimReward", json!(["b", 0, { "period": yesterday[..10] }]));
    assert_eq!(fields(&claim, "amount first"), json!([500, false]));
    wire.ok("FinalizeBoard", json!(["b"]));
    assert_eq!(["0", "599", "600"].map(|user| coins(&mut wire, user)), [500, 2, 0]);
    assert_eq!(changes(&mut wire)[0], json!(["credited", "0", 500, "reward_due:b"]));
    assert_eq!(
        sql.rows("SELECT SUM(balance) FROM balances UNION ALL SELECT paid FROM payouts"),
        ["1698"; 2]
    );
    assert_eq!(sql.rows("SELECT COUNT(*) FROM events WHERE kind = 'reward_claimed'"), ["0"]);
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn the_limit_refuses_new_money_and_never_what_is_owed() {
    let (mut redis, sql, _node, mut wire) = with_ledger();
    wire.pipeline([
        ("Credit", json!(["ann", "coins", 1_000])),
        priced("g", 3, "coins"),
        priced("dear", LIMIT, "coins"),
        (
            "SendEnvelope",
            json!(["e", "ann", "coins", 30, 3, { "split": "equal", "ttl_seconds": 3 }]),
        ),
        ("Hold", json!(["g", "h", 1, { "user_id": "ann", "ttl_seconds": 3 }])),
        ("Reserve", json!(["g", 1, { "user_id": "ann", "order_id": "o" }])),
        ("Grab", json!(["ann", "e"])),
        (
            "CreateBoard",
            json!(["b", { "rewards": [{ "to_rank": 1, "amount": 101 }], "currency": "coins" }]),
        ),
        ("SubmitScore", json!(["b", "ann", 1])),
        ("Credit", json!(["ann", "coins", LIMIT - 974])),
        ("Credit", json!(["bob", "coins", LIMIT - 9])),
    ]);
    wire.refused("Credit", json!(["ann", "coins", 1]), 6, "the limit");
    wire.refused("Grab", json!(["bob", "e"]), 6, "the limit");
    assert_eq!(wire.ok("Grab", json!(["ann", "e"])), -1);
    assert_eq!(wire.ok("Reserve", json!(["dear", 2, { "user_id": "ann" }])), 0);
    wire.pipeline([("RefundHold", json!(["g", "o"])), ("FinalizeBoard", json!(["b"]))]);
    wait_until("both to expire", || coins(&mut wire, "ann") == LIMIT + 127);
    assert_eq!(wire.ok("Debit", json!(["ann", "coins", 1])), LIMIT + 126);
    job("audit", &redis, &sql).succeeded();
    redis.restore(None);
    crate::healing::wait_until_healed(&mut wire);
    assert_eq!(wire.ok("Debit", json!(["ann", "coins", LIMIT])), 126);
}

#[test]
fn a_partition_takes_only_so_many_currencies() {
    let (_redis, _node, mut wire) = one_node();
    wire.pipeline((0..10_000).map(|currency| ("Credit", json!(["ann", currency, 1]))));
    wire.refused("Credit", json!(["ann", "coins", 1]), 6, "10000 currencies");
    assert_eq!(wire.ok("Credit", json!(["bob", 0, 1])), 1);
}

#[test]
fn racing_buyers_spend_a_balance_only_once() {
    let redis = Redis::start();
    let nodes = crate::three_nodes(&redis);
    nodes[0].wire().pipeline([
        ("Credit", json!(["ann", "coins", 70])),
        priced("a", 1, "coins"),
        priced("b", 1, "coins"),
    ]);
    let sold = race(&nodes, 300, |number| {
        ("Reserve", json!([(["a", "b"][number % 2]), 1, { "user_id": "ann" }]))
    });
    assert_eq!((sum(&sold), coins(&mut nodes[1].wire(), "ann")), (70, 0));
}

#[test]
fn on_a_cluster_whatever_uses_a_currency_is_in_its_partition() {
    let (cluster, single) = (Cluster::start(), Redis::start());
    let node = Node::on(&cluster.url());
    let mut wire = node.wire();
    wire.pipeline([("Credit", json!(["ann", "coins", 50])), ("Credit", json!(["ann", "gems", 7]))]);
    let both = json!(["ann", ["coins", "gems"]]);
    assert_eq!(wire.ok("GetBalances", both.clone()), json!({ "coins": 50, "gems": 7 }));
    assert_eq!(wire.ok("ListCurrencies", json!([])), json!(["coins", "gems"]));
    wire.refused("Atomic", atomic([("GetBalances", both)]), 5, "another partition");

    let uses = |id: &str| {
        [
            priced(id, 1, "coins"),
            ("SendEnvelope", json!([id, "ann", "coins", 5, 1])),
            ("CreateBoard", json!([id, { "currency": "coins" }])),
        ]
    };
    wire.pipeline(uses("{coins}x"));
    assert_eq!(wire.ok("Reserve", json!(["{coins}x", 5, { "user_id": "ann" }])), 5);
    assert_eq!(coins(&mut wire, "ann"), 40);
    let order = ("Reserve", json!(["gems", 1, { "user_id": "ann", "order_id": "o" }]));
    let paid_order = vec![
        priced("gems", 1, "coins"),
        order,
        ("SetStock", json!(["gems", 9, { "price": null }])),
    ];
    let all = uses("gems").map(|call| vec![call]).into_iter().chain([paid_order]);
    for (calls, namespace) in all.zip(["a", "b", "c", "d"]) {
        wire.refused(
            calls[0].0,
            calls[0].1.clone(),
            5,
            r#"the currency "coins" is in another partition"#,
        );

        let store = ["--redis", &single.url(), "--namespace", namespace];
        Node::start(&store)
            .wire()
            .pipeline([("Credit", json!(["ann", "coins", 50]))].into_iter().chain(calls));
        let file = single.process.path("backup.jsonl").display().to_string();
        ranknode(&[&["export", &file, "--pause"], &store[..]].concat()).succeeded();
        ranknode(&["import", &file, "--redis", &cluster.url(), "--namespace", namespace])
            .failed_with(r#""gems" in another partition than its "coins""#);
    }
}

#[test]
fn the_cli_shows_balances_prices_and_reasons() {
    let (_redis, _sql, node, mut wire) = with_ledger();
    wire.pipeline([
        ("Credit", json!(["ann", "coins", 50, { "reason": "\u{1b}[2J" }])),
        ("Credit", json!(["bob", "gems", 1])),
        priced("g", 7, "coins"),
    ]);
    let words = |line: &str| {
        node.cli(&Vec::from_iter(line.split(' ')))
            .succeeded()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(words("balances ann"), "CURRENCY BALANCE coins 50");
    assert_eq!(words("balances ann gems"), "CURRENCY BALANCE gems 0");
    assert_eq!(words("balances cy"), "no balances");
    assert!(words("GetBalances ann coins,gems").contains(r#"{"coins":50,"gems":0}"#));
    assert!(words("stock").ends_with("7 coins"));
    assert!(words("history --currency coins").ends_with(r"ann 50 \u001b[2J"));
}
