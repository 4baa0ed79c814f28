//! `ListEvents`, and `ReadEvents` that waits.

use jiff::Timestamp;
use ranknode_testbed::{Engine, Node, Redis, Sql, Wire};
use serde_json::{Value, json};

use crate::{all_pages, column, in_millis, job, node_with, request};

fn sell(wire: &mut Wire, sales: std::ops::Range<usize>) {
    let sale = |number: usize| match number % 50 {
        0 => ("Hold", json!([number % 3, number % 200, 1])),
        _ => ("Reserve", json!([number % 3, 1, { "user_id": number % 700 }])),
    };
    wire.pipeline(sales.map(sale));
}

fn time_in(value: &Value) -> Timestamp {
    value.as_str().unwrap().parse().unwrap()
}

/// Takes the ledger back to the first version of its tables.
fn drop_tables_for_searches(sql: &Sql, engine: Engine) {
    for table in [
        "heads",
        "epochs",
        "forks",
        "event_details",
        "requests",
        "payouts",
        "erasures",
        "event_times",
    ] {
        sql.rows(&format!("DROP TABLE {table}"));
    }
    for index in ["events_by_user", "events_by_hold", "events_by_kind", "envelopes_by_sender"] {
        let table = index.split('_').next().unwrap();
        let place = if engine == Engine::Mysql { format!("ON {table}") } else { String::new() };
        sql.rows(&format!("DROP INDEX {index} {place}"));
    }
    sql.rows("DROP TABLE balances");
    sql.rows("ALTER TABLE envelopes DROP COLUMN currency");
    for column in
        "price currency limit_period timezone period_number tally first_tally deleted_at_ms"
            .split(' ')
    {
        sql.rows(&format!("ALTER TABLE goods DROP COLUMN {column}"));
    }
    sql.rows("DELETE FROM _sqlx_migrations WHERE version > 1");
}

/// Half of the events are from before the tables for searches, and their times are out of order.
fn finds_what_the_feed_has(engine: Engine) {
    let (mut redis, sql) = (Redis::start(), Sql::start(engine));
    let mut node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.pipeline((0..3).map(|good| ("SetStock", json!([good, 99_999]))));
    sell(&mut wire, 0..4_500);
    node.wait_until_drained();
    sql.rows("UPDATE events SET at_ms = at_ms + 3600000 WHERE seq = 20");
    sql.rows("UPDATE events SET at_ms = at_ms - 3600000 WHERE seq = 4200");
    node.process.kill();
    drop_tables_for_searches(&sql, engine);
    job("upgrade", &redis, &sql).succeeded();
    redis.restart();
    node.restart();
    let mut wire = node.wire();
    wire.ok("ListEvents", json!([]));
    sell(&mut wire, 4_500..9_000);
    node.wait_until_drained();
    assert_eq!(sql.rows("SELECT first_seq FROM event_times ORDER BY first_seq"), ["0", "4096"]);

    let feed = wire.ok("ReadEvents", json!([null, 10_000]))["events"].take();
    let at = |index: usize| &feed[index]["at"];
    for mut filter in [
        json!({}),
        json!({ "user_id": "7" }),
        json!({ "user_id": "7", "target_id": "1" }),
        json!({ "user_id": "nobody" }),
        json!({ "target_id": "2", "kind": "stock_set" }),
        json!({ "hold_id": "50" }),
        json!({ "kind": "hold_created", "since": at(100) }),
        json!({ "since": at(4_000), "until": at(4_600) }),
        json!({ "since": at(8_700), "user_id": "301" }),
        json!({ "since": in_millis(60_000) }),
        json!({ "until": in_millis(-1_800_000) }),
        json!({ "until": "1999-01-01T00:00:00Z" }),
    ] {
        let matches = |event: &&Value| {
            filter.as_object().unwrap().iter().all(|(name, wanted)| match name.as_str() {
                "since" => time_in(&event["at"]) >= time_in(wanted),
                "until" => time_in(&event["at"]) < time_in(wanted),
                _ => event[name] == *wanted,
            })
        };
        let expected: Vec<_> =
            feed.as_array().unwrap().iter().rev().filter(matches).cloned().collect();
        filter["count"] = (expected.len() / 3).clamp(1, 1_000).into();
        assert!(
            all_pages(&mut wire, "ListEvents", "events", filter.clone()) == json!(expected),
            "{filter}"
        );
    }
}

#[test]
fn sqlite_finds_what_the_feed_has() {
    finds_what_the_feed_has(Engine::Sqlite);
}

#[test]
fn mariadb_finds_what_the_feed_has() {
    finds_what_the_feed_has(Engine::Mysql);
}

#[test]
fn postgres_finds_what_the_feed_has() {
    finds_what_the_feed_has(Engine::Postgres);
}

#[test]
fn a_page_that_has_tested_many_events_ends_early_with_a_cursor() {
    let node = Node::start(&[]);
    let mut wire = node.wire();
    wire.ok("SetStock", json!(["g", 99_999]));
    wire.pipeline((0..21_000).map(|_| ("Reserve", json!(["g", 1]))));
    node.wait_until_drained();
    let filter = json!({ "target_id": "g", "kind": "stock_set" });
    let page = wire.ok("ListEvents", json!([filter]));
    assert!(page["events"] == json!([]) && page["next"].is_string(), "{page}");
    assert_eq!(
        column(&all_pages(&mut wire, "ListEvents", "events", filter), "amount"),
        json!([99_999])
    );
}

#[test]
fn a_read_that_waits_gets_the_next_event_whichever_node_commits_it() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let nodes = [(); 2].map(|()| node_with(&redis, &sql, &[]));
    let (mut cursor, mut followers) = (Value::Null, nodes.each_ref().map(Node::wire));
    for total in 1..4 {
        let read = request("ReadEvents", json!([cursor, 9, { "wait_ms": 5_000 }]));
        followers.iter_mut().for_each(|follower| follower.send(read.to_string()));
        nodes[0].wire().ok("SetStock", json!(["g", total]));
        for follower in &mut followers {
            let mut page = follower.reply()["data"][0].take();
            assert_eq!(column(&page["events"], "amount"), json!([total]));
            cursor = page["next"].take();
        }
    }
    let page = followers[0].ok("ReadEvents", json!([cursor, 9, { "wait_ms": 50 }]));
    assert_eq!(page, json!({ "events": [], "next": cursor }));
    followers[0].refused(
        "ReadEvents",
        json!([cursor, 9, { "wait_ms": 5_001 }]),
        3,
        "from 0 to 5000",
    );
}
