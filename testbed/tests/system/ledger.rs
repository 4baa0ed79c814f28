//! The SQL ledger and its feed, on each database.

use ranknode_testbed::{Engine, Node, Redis, Sql, Wire, ranknode, wait_until};
use serde_json::{Value, json};

use crate::{
    column, fields, leave_events_waiting, node_with, node_without_ledger, one_node, race, request,
};

/// Ids that a careless database would run, or take for the same.
const AWKWARD: [&str; 7] =
    ["g", "G", "g ", "'; DROP TABLE events; --?", "玩😀", "NULL", r#"a\",{"b"}\"#];

fn all_events(wire: &mut Wire) -> Vec<Value> {
    let (mut events, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut page = wire.ok("ReadEvents", json!([cursor, 700]));
        cursor = page["next"].take();
        match page["events"].as_array().unwrap().as_slice() {
            [] => return events,
            more => events.extend_from_slice(more),
        }
    }
}

fn records_everything_once(engine: Engine) {
    let (redis, mut sql) = (Redis::start(), Sql::start(engine));
    let mut nodes = [(); 3].map(|()| node_with(&redis, &sql, &[]));
    records_each_kind_of_event(&nodes[0], &sql);
    survives_the_killing_of_drainers(&mut nodes, &sql);
    if sql.process.is_some() {
        refuses_movements_while_it_is_down(&mut nodes[0], &mut sql);
        let flags = ["--async-ledger", "--ledger-backlog", "5000"];
        nodes = [(); 3].map(|()| node_with(&redis, &sql, &flags));
        lets_calls_go_on_while_it_is_down_if_asked_to(&mut nodes, &mut sql);
    }
    let report = ranknode(&["audit", "--redis", &redis.url(), "--ledger", &sql.url]).succeeded();
    assert!(report.starts_with("envelopes: 1, goods: 8, events: "), "{report}");
}

fn records_each_kind_of_event(node: &Node, sql: &Sql) {
    let mut wire = node.wire();
    let hold =
        |id, life| ("Hold", json!(["sword", id, 2, { "user_id": "bob", "ttl_seconds": life }]));
    wire.pipeline([
        ("CreateEnvelope", json!(["e", 90, 3, { "sender_id": "ann", "split": "equal" }])),
        ("Grab", json!(["bob", "e"])),
        ("CloseEnvelope", json!(["e"])),
        ("SetStock", json!(["sword", 100_000, { "closes_at": "2200-01-01T00:00:00Z" }])),
        ("Reserve", json!(["sword", 3])),
        hold("a", 60),
        ("ConfirmHold", json!(["sword", "a"])),
        ("RefundHold", json!(["sword", "a"])),
        hold("b", 60),
        ("CancelHold", json!(["sword", "b"])),
        hold("c", 1),
    ]);
    wait_until("the hold to expire", || all_events(&mut wire).len() == 12);
    let events = all_events(&mut wire);
    let kinds = "envelope_created grabbed envelope_refunded stock_set reserved hold_created hold_confirmed \
                 hold_refunded hold_created hold_cancelled hold_created hold_expired";
    assert_eq!(column(&json!(events), "kind"), json!(kinds.split(' ').collect::<Vec<_>>()));
    assert_eq!(
        fields(&events[4], "target_id user_id hold_id amount"),
        json!(["sword", null, null, 3])
    );
    assert_eq!(
        fields(&events[11], "target_id user_id hold_id amount"),
        json!(["sword", "bob", "c", 2])
    );
    assert_eq!(events[1]["at"], wire.ok("GetGrab", json!(["bob", "e"]))["at"]);

    assert_eq!(
        sql.rows("SELECT envelope_id, user_id, amount FROM grabs WHERE at > '2020-01-01'"),
        ["e|bob|30"]
    );
    assert_eq!(
        sql.rows("SELECT sender_id, amount, grabbed_count, refunded, state FROM envelopes"),
        ["ann|90|1|60|closed"]
    );
    assert_eq!(
        sql.rows("SELECT good_id, total, released, held FROM goods WHERE closes_at > '2199-12-31'"),
        ["sword|100000|3|0"]
    );

    wire.pipeline(AWKWARD.iter().zip(1..).map(|(id, total)| ("SetStock", json!([id, total]))));
    node.wait_until_drained();
    assert_eq!(sql.rows("SELECT good_id FROM goods WHERE total < 10 ORDER BY total"), AWKWARD);
}

fn survives_the_killing_of_drainers(nodes: &mut [Node; 3], sql: &Sql) {
    for round in 0..6 {
        race(nodes, 500, |_| ("Reserve", json!(["sword", 1])));
        std::thread::sleep(std::time::Duration::from_millis(40 * round));
        nodes.iter_mut().for_each(|node| node.process.kill());
        nodes.iter_mut().for_each(Node::restart);
    }
    nodes[0].wait_until_drained();
    assert_eq!(
        sql.rows("SELECT COUNT(*), COUNT(DISTINCT event_id), MAX(seq) FROM events"),
        ["3019|3019|3019"]
    );
    assert_eq!(all_events(&mut nodes[1].wire()).len(), 3_019);
    assert_eq!(sql.rows("SELECT released FROM goods WHERE good_id = 'sword'"), ["3003"]);
}

fn refuses_movements_while_it_is_down(node: &mut Node, sql: &mut Sql) {
    sql.kill();
    node.restart();
    let mut wire = node.wire();
    wire.refused("Reserve", json!(["sword", 1]), 8, "the ledger is away");
    assert_eq!(wire.ok("GetStock", json!(["sword"]))["released"], 3_003);
    wire.ok("SetPlayer", json!([1, "no money moves"]));
    assert_eq!(node.alerts(), ["ledger_away"]);
    assert_eq!(node.metric(r#"ranknode_alert{kind="ledger_away"}"#), 1.0);
    sql.restart();
    wait_until("the alert to end", || node.alerts().is_empty());
}

fn lets_calls_go_on_while_it_is_down_if_asked_to(nodes: &mut [Node; 3], sql: &mut Sql) {
    sql.kill();
    nodes[0].restart();
    race(nodes, 5_000, |_| ("Reserve", json!(["sword", 1])));
    let mut wire = nodes[0].wire();
    wire.refused(
        "Reserve",
        json!(["sword", 1]),
        8,
        "the ledger is behind: its backlog is at the limit of 5000",
    );
    wire.refused("ReadEvents", json!([null, 1]), 8, "ledger");
    let status = nodes[0].cli(&["status"]).succeeded();
    assert!(status.starts_with("state           up\n"), "{status}");
    assert!(status.contains("alert           the ledger is away"), "{status}");
    wire.ok("SetPlayer", json!([1, "no money moves"]));
    assert_eq!(nodes[1].metric("ranknode_ledger_backlog"), 5_000.0);
    sql.restart();
    nodes[0].wait_until_drained();
    assert_eq!(sql.rows("SELECT released FROM goods WHERE good_id = 'sword'"), ["8003"]);
    assert_eq!(wire.ok("Reserve", json!(["sword", 1])), 1);
}

#[test]
fn sqlite_records_everything_once() {
    records_everything_once(Engine::Sqlite);
}

#[test]
fn mariadb_records_everything_once() {
    records_everything_once(Engine::Mysql);
}

#[test]
fn postgres_records_everything_once() {
    records_everything_once(Engine::Postgres);
}

#[test]
fn a_ledger_covers_what_moves_after_it_is_attached_and_a_node_without_it_moves_nothing() {
    let (redis, _plain_node, mut wire) = one_node();
    wire.pipeline([
        ("SetStock", json!(["g", 10])),
        ("Reserve", json!(["g", 4])),
        ("SetStock", json!(["untouched", 1])),
        ("CreateEnvelope", json!(["e", 90, 3])),
        ("Grab", json!(["a", "e"])),
    ]);
    wire.refused("ReadEvents", json!([null, 1]), 5, "no ledger");
    let sql = Sql::start(Engine::Sqlite);
    let node = node_with(&redis, &sql, &[]);
    wire.refused("Reserve", json!(["g", 1]), 8, "not given the store's --ledger");
    node.wire().pipeline([("Reserve", json!(["g", 1])), ("Grab", json!(["b", "e"]))]);
    node.wait_until_drained();
    assert_eq!(
        sql.rows("SELECT good_id, total, released, released_before FROM goods"),
        ["g|10|5|4"]
    );
    assert_eq!(sql.rows("SELECT COUNT(*) FROM events"), ["2"]);
    ranknode(&["audit", "--redis", &redis.url(), "--ledger", &sql.url]).succeeded();
}

#[test]
fn a_cursor_fits_only_the_ledger_that_gave_it() {
    let (redis, [sql, new_sql]) = (Redis::start(), [Engine::Sqlite; 2].map(Sql::start));
    let set_stock = |node: &Node, goods: &[&str]| {
        node.wire().pipeline(goods.iter().map(|good| ("SetStock", json!([good, 1]))));
        node.wait_until_drained();
    };
    let node = node_with(&redis, &sql, &[]);
    let start = node.wire().ok("ReadEvents", json!([null, 1]))["next"].take();
    set_stock(&node, &["a", "b"]);
    let cursor = node.wire().ok("ReadEvents", json!([start, 1]))["next"].take();
    assert_eq!(
        node.wire().ok("ReadEvents", json!([cursor, 0])),
        json!({ "events": [], "next": cursor })
    );
    assert_eq!(node.wire().ok("ReadEvents", json!([cursor, 9]))["events"][0]["target_id"], "b");
    for wrong in ["soon", "1", "-1:x"] {
        node.wire().refused("ReadEvents", json!([wrong, 1]), 3, "cursor");
    }
    drop(node);

    ranknode(&["replace-ledger", "--redis", &redis.url(), "--ledger", &new_sql.url]).succeeded();
    let node = node_with(&redis, &new_sql, &[]);
    for goods in [&[][..], &["c", "d"]] {
        set_stock(&node, goods);
        node.wire().refused("ReadEvents", json!([cursor, 9]), 5, "read from null");
    }
}

#[test]
fn a_store_keeps_its_ledger_when_redis_loses_its_data() {
    let ((redis, _plain_node, mut wire), sql) = (one_node(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    wait_until("the plain node to learn of the ledger", || {
        wire.call("ReadEvents", json!([null, 1]))["errorcode"] == 8
    });
    redis.run::<()>("FLUSHALL");
    assert_eq!(wire.call("SetStock", json!(["g", 5]))["errorcode"], 8);
    assert_eq!(node.wire().retry(&request("SetStock", json!(["g", 5])))["errorcode"], 0);
    node.wait_until_drained();
    assert_eq!(sql.rows("SELECT kind FROM events"), ["stock_set"]);

    redis.run::<()>("HDEL ranknode:store ledger");
    wait_until("a warning", || node.process.log().contains("records no events"));
}

#[test]
fn a_store_has_one_ledger_until_it_is_replaced() {
    let (redis, other_redis) = (Redis::start(), Redis::start());
    let [sql, other_sql] = [Engine::Sqlite; 2].map(Sql::start);
    let old_node = node_with(&redis, &sql, &[]);
    let run = |command, redis: &Redis, sql: &Sql| {
        ranknode(&[command, "--redis", &redis.url(), "--ledger", &sql.url])
    };
    run("audit", &redis, &other_sql).failed_with("this store has another ledger");
    let _plain_node = Node::start(&["--redis", &other_redis.url()]);
    run("replace-ledger", &other_redis, &sql).failed_with("belongs to another store");

    run("replace-ledger", &redis, &other_sql).succeeded();
    wait_until("the old node to notice", || {
        old_node.process.log().contains("given another ledger")
    });
    node_with(&redis, &other_sql, &[]).wire().ok("SetStock", json!(["g", 1]));
    old_node.wire().refused("Reserve", json!(["g", 1]), 8, "given another ledger");
    assert_eq!(
        [&sql, &other_sql].map(|sql| sql.rows("SELECT COUNT(*) FROM events")),
        [["0"], ["1"]]
    );
}

#[test]
fn an_audit_or_an_export_gives_no_store_a_ledger() {
    let ((redis, _node, mut wire), sql) = (one_node(), Sql::start(Engine::Sqlite));
    for command in ["audit", "export"] {
        ranknode(&[command, "--redis", &redis.url(), "--ledger", &sql.url]).succeeded();
    }
    assert_eq!(wire.ok("Status", json!([]))["ledger_backlog"], Value::Null);
}

#[test]
fn a_store_can_give_up_its_ledger() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    leave_events_waiting(&["--redis", &redis.url()], &sql, [("SetStock", json!(["g", 5]))]);
    let node = node_without_ledger(&redis.url());
    node.wire().refused("Reserve", json!(["g", 1]), 8, "--ledger");

    ranknode(&["replace-ledger", "--redis", &redis.url()]).failed_with("--ledger none");
    let run = ranknode(&["replace-ledger", "--redis", &redis.url(), "--ledger", "none"]);
    assert!(run.err.contains("1 waiting events were dropped"), "{run:?}");
    for _ in 0..2 {
        assert_eq!(node.wire().ok("Reserve", json!(["g", 1])), 1);
    }
}
