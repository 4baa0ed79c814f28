//! `ranknode recover`: merging what both sides did, and filling a Redis that a node would not.

use ranknode_testbed::{Cluster, Engine, Node, Redis, Sql, ranknode, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::healing::{money_keys, wait_until_healed};
use crate::{column, fields, in_millis, items, job, node_with, request, start, with_id, writes};

type Calls = Vec<(&'static str, Value)>;

/// Makes the `shared` calls, then the `lost` ones, and the `later` ones on a Redis that has lost those.
pub fn fork(engine: Engine, shared: Calls, lost: Calls, later: Calls) -> (Redis, Sql, Node) {
    let (mut redis, sql) = (Redis::start(), Sql::start(engine));
    let mut node = node_with(&redis, &sql, &[]);
    let make = |node: &Node, calls: Calls| {
        for (method, params) in calls {
            let call =
                if method == "Reserve" { with_id(method, params) } else { request(method, params) };
            assert_eq!(node.wire().exchange(&call)["errorcode"], 0, "{call}");
        }
    };
    make(&node, shared);
    let snapshot = redis.snapshot();
    make(&node, lost);
    node.wait_until_drained();
    node.process.kill();
    redis.restore(Some(&snapshot));
    // A node that has no ledger cannot see that Redis went back.
    make(&Node::start(&["--redis", &redis.url()]), later);
    node.restart();
    node.wait_until_drained();
    (redis, sql, node)
}

fn merges_and_lists_what_was_given_twice(engine: Engine) {
    let hold = |id| ("Hold", json!(["h", id, 1, { "user_id": "ann" }]));
    let on_hold = |method, id| (method, json!(["h", id]));
    let buy = |user, units| ("Reserve", json!(["g", units, { "user_id": user }]));
    let grab = |user| ("Grab", json!([user, "e"]));
    let shared = vec![
        ("SetStock", json!(["g", 4, { "per_user_limit": 2 }])),
        ("SetStock", json!(["h", 9])),
        hold("paid"),
        hold("twice"),
        ("CreateEnvelope", json!(["e", 90, 3, { "split": "equal" }])),
    ];
    let lost = vec![
        buy("ann", 2),
        buy("bob", 1),
        on_hold("ConfirmHold", "paid"),
        on_hold("ConfirmHold", "twice"),
        hold("open"),
        ("SetStock", json!(["h", 20])),
        grab("ann"),
        grab("bob"),
    ];
    let later = vec![
        buy("ann", 2),
        on_hold("CancelHold", "paid"),
        on_hold("ConfirmHold", "twice"),
        grab("ann"),
        grab("cy"),
    ];
    let (mut redis, sql, node) = fork(engine, shared, lost, later);
    let mut wire = node.wire();
    wait_until("the alert", || node.process.log().contains("run `ranknode recover`"));
    assert_eq!(node.alerts(), ["diverged"]);
    assert_eq!(node.metric(r#"ranknode_alert{kind="diverged"}"#), 1.0);
    assert_eq!(wire.ok("GetStock", json!(["g"]))["released"], 2, "calls go on");
    job("export", &redis, &sql).failed_with("run `ranknode recover` first");

    let findings = r#"envelope "e": 30 cents too many were paid: 120 were grabbed and 0 refunded, of 90
envelope "e": the user "ann" got 2 shares, of 60 cents in all
good "g": 1 units too many are given: 5 are sold and 0 held, of 4
good "g": the user "ann" has 4 units, and the limit is 2
good "h": the hold "twice" was confirmed 2 times, and counts once
one request id made the events 6 and 14: reserved, 2 of "g" for "ann"
partitions "#;
    let unmerged = money_keys(&redis);
    for (words, changes) in [("recover --dry-run", false), ("recover", true)] {
        let run = job(words, &redis, &sql);
        assert!(run.code == 3 && run.out.starts_with(findings), "{run:?}");
        assert_eq!(money_keys(&redis) != unmerged, changes);
    }
    let stocks = ["g", "h"]
        .map(|id| fields(&wire.ok("GetStock", json!([id])), "total released held available"));
    assert_eq!(stocks, [json!([4, 5, 0, 0]), json!([20, 2, 1, 17])]);
    assert_eq!(wire.ok("GetHold", json!(["h", "paid"]))["state"], "confirmed");
    assert_eq!(redis.run::<i64>("HGET ranknode:buyers:h ann"), 3);
    let envelope = wire.ok("GetEnvelope", json!(["e"]));
    assert_eq!(fields(&envelope, "grabbed_count remaining state"), json!([3, 0, "emptied"]));
    assert_eq!(sql.rows("SELECT released, held FROM goods ORDER BY good_id"), ["5|0", "2|1"]);
    wait_until("the alert to end", || node.alerts().is_empty());
    job("recover", &redis, &sql).succeeded();
    let audit = job("audit", &redis, &sql).out;
    assert!(
        audit.ends_with("mismatches: 2\n") && !audit.contains("SQL"),
        "only the excess is left: {audit}"
    );

    // A ledger with a fork in its history heals as any other.
    let read = |node: &Node| {
        node.wire().pipeline([("GetStock", json!(["h"])), ("GetGrab", json!(["ann", "e"]))])
    };
    let merged = read(&node);
    redis.restore(None);
    wait_until_healed(&mut wire);
    assert_eq!((&read(&node)[0], &read(&node)[1]["amount"]), (&merged[0], &json!(60)));
    assert_eq!(redis.run::<i64>("HGET ranknode:buyers:h ann"), 3);
}

#[test]
fn sqlite_merges_and_lists_what_was_given_twice() {
    merges_and_lists_what_was_given_twice(Engine::Sqlite);
}

#[test]
fn mariadb_merges_and_lists_what_was_given_twice() {
    merges_and_lists_what_was_given_twice(Engine::Mysql);
}

#[test]
fn postgres_merges_and_lists_what_was_given_twice() {
    merges_and_lists_what_was_given_twice(Engine::Postgres);
}

#[test]
fn a_merge_that_gave_nothing_twice_lists_nothing_and_passes_the_audit() {
    let shared = vec![("CreateEnvelope", json!(["e", 900, 9])), ("SetStock", json!(["g", 9]))];
    let lost = vec![("Grab", json!(["ann", "e"])), ("Hold", json!(["g", "h", 2]))];
    let later = vec![("Reserve", json!(["g", 1])), ("CancelHold", json!(["g", "h"]))];
    let (redis, sql, node) = fork(Engine::Sqlite, shared, lost, later);
    job("recover", &redis, &sql).succeeded();
    job("audit", &redis, &sql).succeeded();
    assert_eq!(node.wire().ok("Grab", json!(["ann", "e"])), -1);
}

#[test]
fn cents_that_are_left_when_both_sides_have_given_every_share_go_to_the_sender() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let mut node = node_with(&redis, &sql, &[]);
    node.wire().ok("CreateEnvelope", json!(["e", 100, 2]));
    for (position, cents) in [90, 10].into_iter().enumerate() {
        redis.run::<()>(&format!("LSET envelope:redEnvelopeId:e {position} {cents}"));
    }
    let snapshot = redis.snapshot();
    assert_eq!(node.wire().ok("Grab", json!(["ann", "e"])), 10);
    node.process.end_with(Signal::TERM);
    redis.restore(Some(&snapshot));
    assert_eq!(Node::start(&["--redis", &redis.url()]).wire().ok("Grab", json!(["bob", "e"])), 10);
    job("recover", &redis, &sql).succeeded();
    node.restart();
    wait_until("the refund", || {
        sql.rows("SELECT amount FROM events WHERE kind = 'envelope_refunded'") == ["80"]
    });
    job("audit", &redis, &sql).succeeded();
}

#[test]
fn an_envelope_that_each_side_created_counts_as_one() {
    let create = ("CreateEnvelope", json!(["e", 90, 3, { "split": "equal" }]));
    let [lost, later] =
        ["ann", "bob"].map(|user| vec![create.clone(), ("Grab", json!([user, "e"]))]);
    let (redis, sql, node) = fork(Engine::Sqlite, Vec::new(), lost, later);
    assert!(
        job("recover", &redis, &sql).out.starts_with(r#"envelope "e": it was created 2 times"#)
    );
    assert_eq!(
        node.wire().pipeline(["ann", "cy", "di"].map(|user| ("Grab", json!([user, "e"])))),
        [-1, 30, -2]
    );
    job("audit", &redis, &sql).succeeded();
}

fn merges_orders_refunds_carts_and_restocking(engine: Engine) {
    let order = |id| ("Reserve", json!(["a", 3, { "order_id": id, "user_id": "ann" }]));
    let refund = |id, units| ("RefundHold", json!(["a", id, { "quantity": units }]));
    let cart = |id| ("HoldCart", json!([id, items("a:1 b:2"), { "user_id": "bob" }]));
    let bounds = json!({ "min_share": 10, "max_share": 10 });
    let shared = vec![
        ("SetStock", json!(["a", 20, { "per_user_limit": 9 }])),
        ("SetStock", json!(["b", 20])),
        order("partly"),
        order("over"),
        cart("paid"),
        cart("slow"),
        ("CreateEnvelope", json!(["e", 1_000, 100, bounds])),
    ];
    let on_both = || {
        vec![
            ("AddStock", json!(["a", 5])),
            order("twice"),
            refund("partly", 1),
            refund("over", 2),
            cart("again"),
        ]
    };
    let lost = [
        ("ConfirmCart", json!(["paid"])),
        ("ExtendCart", json!(["slow", 9_000])),
        ("Grab", json!(["ann", "e"])),
    ];
    let later = [("CancelCart", json!(["paid"])), ("Grab", json!(["bob", "e"]))];
    let (redis, sql, node) =
        fork(engine, shared, [on_both(), lost.into()].concat(), [on_both(), later.into()].concat());
    let findings = job("recover", &redis, &sql).out;
    for finding in
        [r#""over" has 3 units, and 4 were refunded"#, r#""twice" was confirmed 2 times"#]
    {
        assert!(findings.contains(finding) && !findings.contains("limit"), "{findings}");
    }
    let mut wire = node.wire();
    let stocks =
        ["a", "b"].map(|id| fields(&wire.ok("GetStock", json!([id])), "total released held"));
    assert_eq!(stocks, [json!([30, 5, 2]), json!([20, 2, 4])]);
    assert_eq!(redis.run::<Vec<i64>>("HMGET ranknode:buyers:a ann bob"), [4, 3]);
    let carts =
        Value::from(wire.pipeline(["paid", "slow", "again"].map(|id| ("GetCart", json!([id])))));
    assert_eq!(column(&carts, "state"), json!(["confirmed", "held", "held"]));
    assert!(carts[1]["expires_at"].as_str() > Some(&in_millis(8_000_000)));
    assert_eq!(wire.pipeline((0..98).map(|user| ("Grab", json!([user, "e"])))), [10; 98]);
    assert_eq!(wire.ok("ConfirmCart", json!(["again"]))["state"], "confirmed");
    job("audit", &redis, &sql).succeeded();
}

fn merges_ids_that_the_sides_used_differently(engine: Engine) {
    let order =
        |id, user, units| ("Reserve", json!(["a", units, { "order_id": id, "user_id": user }]));
    let hold = |id, user, units| ("Hold", json!(["a", id, units, { "user_id": user }]));
    let shared = ["a", "b", "c", "d"].map(|good| ("SetStock", json!([good, 20]))).into();
    let lost = vec![
        order("order", "ann", 2),
        order("either", "cy", 1),
        hold("hold", "ann", 3),
        ("HoldCart", json!(["cart", items("b:1 c:1")])),
    ];
    let later = vec![
        order("order", "bob", 5),
        hold("either", "cy", 1),
        hold("hold", "bob", 4),
        ("HoldCart", json!(["cart", items("b:1 d:2")])),
    ];
    let (redis, sql, node) = fork(engine, shared, lost, later);
    let findings = job("recover", &redis, &sql).out;
    for finding in [
        r#""order" was made for different users or quantities, to whom 7 units"#,
        r#""hold" was made for different users or quantities, to whom 0 units"#,
        r#"good "c": the cart "cart" was made twice, with different goods"#,
    ] {
        assert!(findings.contains(finding), "{findings}");
    }
    let mut wire = node.wire();
    assert_eq!(fields(&wire.ok("GetStock", json!(["a"])), "released held"), json!([8, 0]));
    assert_eq!(redis.run::<Vec<i64>>("HMGET ranknode:buyers:a ann bob cy"), [2, 5, 1]);
    assert_eq!(wire.ok("ConfirmHold", json!(["a", "hold"]))["state"], "expired");
    assert_eq!(
        fields(&wire.ok("ConfirmCart", json!(["cart"])), "state items"),
        json!(["confirmed", items("b:1 d:2")])
    );
    let audit = job("audit", &redis, &sql).out;
    assert!(
        audit.starts_with(r#"good "c": 1 of its open holds"#) && audit.ends_with("mismatches: 1\n"),
        "{audit}"
    );
}

#[test]
fn orders_refunds_carts_and_restocking_are_merged_in_every_database() {
    for engine in [Engine::Sqlite, Engine::Mysql, Engine::Postgres] {
        merges_orders_refunds_carts_and_restocking(engine);
        merges_ids_that_the_sides_used_differently(engine);
    }
}

#[test]
fn an_empty_redis_is_refused_by_a_node_and_filled_by_recover() {
    let (redis, empty, sql) = (Redis::start(), Redis::start(), Sql::start(Engine::Sqlite));
    let mut node = node_with(&redis, &sql, &[]);
    writes::prepare(&mut node.wire());
    node.process.end_with(Signal::TERM);
    start(&["--redis", &empty.url(), "--ledger", &sql.url]).failed_with("run `ranknode recover`");
    assert!(
        job("recover --dry-run", &empty, &sql).succeeded().contains("to heal: 1, from events: 18,")
    );
    assert_eq!(empty.run::<i64>("DBSIZE"), 0);
    job("recover", &empty, &sql).succeeded();
    assert_eq!(money_keys(&empty), money_keys(&redis));
    assert_eq!(node_with(&empty, &sql, &[]).wire().ok("Grab", json!(["bob", "e"])), 30);
    job("audit", &empty, &sql).succeeded();
}

#[test]
fn a_store_of_its_own_is_taken_over_only_if_it_has_no_money() {
    let (redis, other, sql) = (Redis::start(), Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    node.wire().ok("SetStock", json!(["g", 5]));
    node.wait_until_drained();
    drop(node);
    Node::on(&other.url()).wire().ok("SetStock", json!(["own", 1]));
    job("recover", &other, &sql).failed_with("money or stock of its own");
    other.run::<()>("DEL goods:own ranknode:goods");
    job("recover", &other, &sql).succeeded();
    assert_eq!(node_with(&other, &sql, &[]).wire().ok("GetStock", json!(["g"]))["total"], 5);
}

#[test]
fn a_backup_is_healed_in_another_layout() {
    let (redis, cluster, sql) = (Redis::start(), Cluster::start(), Sql::start(Engine::Sqlite));
    let mut node = node_with(&redis, &sql, &[]);
    node.wire().pipeline((0..50).map(|good| ("SetStock", json!([good, 5]))));
    let file = redis.process.path("backup.jsonl").display().to_string();
    job(&format!("export {file}"), &redis, &sql).succeeded();
    let sales: Vec<_> = (0..50).map(|good| with_id("Reserve", json!([good, 2]))).collect();
    node.wire().exchange_all(&sales);
    node.process.end_with(Signal::TERM);

    let flags = ["--redis", &cluster.url(), "--ledger", &sql.url];
    let run = |words: &[&str]| ranknode(&[words, &flags].concat());
    run(&["import", &file]).failed_with("run `ranknode recover`");
    start(&flags).failed_with("run `ranknode recover`");
    run(&["recover"]).succeeded();
    let node = Node::start(&flags);
    node.wire().exchange_all(&sales);
    let stocks = node.wire().pipeline((0..50).map(|good| ("GetStock", json!([good]))));
    assert!(stocks.iter().all(|stock| stock["released"] == 2), "{stocks:?}");
    run(&["audit"]).succeeded();
}

#[test]
fn what_the_ledger_cannot_rebuild_is_listed_and_stays_taken() {
    let (redis, empty, sql) = (Redis::start(), Redis::start(), Sql::start(Engine::Postgres));
    redis.run::<()>("RPUSH envelope:redEnvelopeId:bare 5 6");
    let before = [
        ("SetStock", json!(["g", 10])),
        ("Reserve", json!(["g", 3])),
        ("CreateEnvelope", json!(["e", 90, 3, { "split": "equal" }])),
        ("Grab", json!(["ann", "e"])),
    ];
    Node::start(&["--redis", &redis.url()]).wire().pipeline(before);
    let mut node = node_with(&redis, &sql, &[]);
    node.wire().pipeline([
        ("Hold", json!(["g", "h", 2])),
        ("Grab", json!(["bob", "e"])),
        ("Grab", json!(["cy", "bare"])),
    ]);
    node.process.end_with(Signal::TERM);
    sql.rows("DELETE FROM event_details");

    for words in ["recover --dry-run", "recover"] {
        let run = job(words, &empty, &sql);
        let listed = [
            "\"bare\": it is a bare list",
            "1 shares of 30 cents",
            "no deadline for the hold \"h\"",
            "3 units were sold",
        ];
        assert!(run.code == 3 && listed.iter().all(|line| run.out.contains(line)), "{run:?}");
    }
    let node = node_with(&empty, &sql, &[]);
    assert_eq!(node.wire().ok("GetStock", json!(["g"]))["available"], 5);
    assert_eq!(
        node.wire().pipeline(["bob", "di", "ed"].map(|user| ("Grab", json!([user, "e"])))),
        [-1, 30, -2]
    );
}
