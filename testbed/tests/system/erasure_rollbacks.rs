//! An erased user stays erased when Redis goes back to a snapshot or a backup.

use std::collections::BTreeSet;
use std::time::Duration;

use ranknode_testbed::{Engine, Node, Proxy, Redis, Sql, wait_until};
use serde_json::{Value, json};

use crate::erasure::{USER, erase, finish_and_be_banned, has_trace, live, traces_in, yesterday};
use crate::healing::wait_until_healed;
use crate::{column, fields, job, node_with, request};

#[test]
fn an_erased_user_stays_erased_however_far_redis_goes_back() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    live(&mut wire);
    let before_the_claim = redis.snapshot();
    finish_and_be_banned(&mut wire);
    node.wait_until_drained();
    let with_every_event = redis.snapshot();
    erase(&mut wire, USER);

    for snapshot in [Some(&with_every_event[..]), Some(&before_the_claim), None] {
        redis.restore(snapshot);
        wait_until_healed(&mut wire);
        let claim = wire.retry(&request(
            "ClaimReward",
            json!(["league", USER, { "period": yesterday()[..10] }]),
        ));
        assert_ne!(claim["data"][0]["first"], true);
        wait_until("the id to be gone", || traces_in(&redis).is_empty());
        assert_eq!(fields(&wire.ok("GetStock", json!(["g"])), "released held"), json!([5, 0]));
        assert_eq!(wire.ok("GetCart", json!(["{g}cart"]))["state"], "confirmed");
        job("audit", &redis, &sql).succeeded();
    }
    assert!(!has_trace(&sql) && !node.process.log().contains(USER));
}

#[test]
fn a_backup_from_before_an_erasure_does_not_bring_the_user_back_but_a_later_one_keeps_a_new_life() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let (mut wire, id) = (node.wire(), USER.parse::<i64>().unwrap());
    let export = |name: &str| {
        let file = redis.process.path(name).display().to_string();
        job(&format!("export {file}"), &redis, &sql).succeeded();
        file
    };
    wire.ok("SetPlayer", json!([id, "old"]));
    let old = export("old.jsonl");
    erase(&mut wire, USER);
    wire.ok("SetPlayer", json!([id, "new"]));
    let new = export("new.jsonl");
    erase(&mut wire, "another");
    drop(node);
    for (file, name) in [(old, Value::Null), (new, json!("new"))] {
        let target = Redis::start();
        job(&format!("import {file}"), &target, &sql).succeeded();
        let node = node_with(&target, &sql, &[]);
        wait_until("the comparison", || target.run::<Vec<i64>>("HVALS ranknode:erasures") == [2]);
        assert_eq!(node.wire().ok("GetPlayer", json!([id]))["player_name"], name);
    }
}

/// `restore` takes Redis back to the snapshot that it is given, from before the board was final.
fn erased_winner_keeps_only_the_final_place(restore: fn(&mut Redis, &Sql, &[u8])) {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    for board in ["cup", "open"] {
        wire.ok("CreateBoard", json!([board, { "rewards": [{ "to_rank": 1, "amount": 500 }] }]));
        wire.pipeline(
            [(USER, 9), ("bob", 5)]
                .map(|(member, score)| ("SubmitScore", json!([board, member, score]))),
        );
    }
    let snapshot = redis.snapshot();
    wire.pipeline([("FinalizeBoard", json!(["cup"])), ("ClaimReward", json!(["cup", USER]))]);
    erase(&mut wire, USER);
    restore(&mut redis, &sql, &snapshot);
    wait_until_healed(&mut wire);
    assert_eq!(wire.ok("ClaimReward", json!(["cup", "bob"])), Value::Null);
    assert_eq!(
        column(&wire.ok("GetRange", json!(["open", 0, 9]))["entries"], "member"),
        json!(["bob"])
    );
    for key in redis.run::<Vec<String>>("KEYS ranknode:erasure-progress:*") {
        assert!(
            !redis.run::<bool>(&format!("HEXISTS {key} pseudonym")),
            "it would link the digest to it"
        );
    }
}

#[test]
fn an_erased_winner_keeps_their_place_when_redis_goes_back_to_before_the_end() {
    erased_winner_keeps_only_the_final_place(|redis, _, snapshot| redis.restore(Some(snapshot)));
}

#[test]
fn healing_that_fails_after_it_has_erased_a_user_again_still_drops_their_open_scores() {
    erased_winner_keeps_only_the_final_place(|redis, sql, snapshot| {
        sql.rows("ALTER TABLE event_details RENAME TO unreadable");
        redis.restore(Some(snapshot));
        wait_until("the id to be gone", || traces_in(redis).is_empty());
        let step = || redis.run::<i64>("HGET ranknode:store healer_step");
        let first = step();
        wait_until("another turn to begin", || step() != first);
        sql.rows("ALTER TABLE unreadable RENAME TO event_details");
    });
}

#[test]
fn a_repeated_erasure_that_was_cut_short_is_finished_though_its_id_can_no_longer_be_found() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let mut node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    let snapshot = redis.snapshot();
    erase(&mut wire, USER);
    node.process.kill();
    redis.restore(Some(&snapshot));
    // This is what a repetition leaves once it has passed the user's last record.
    let pseudonym = format!("erased-{:032}", 0);
    let job = &sql.rows("SELECT erasure_number || '-' || digest FROM erasures")[0];
    redis.run::<()>(&format!(
        "HSET ranknode:erasure-progress:{job} erase 0 pseudonym {pseudonym} user_id {USER}"
    ));
    node.restart();
    wait_until("the repetition", || redis.run::<Vec<i64>>("HVALS ranknode:erasures") == [1]);
    assert_eq!(traces_in(&redis), BTreeSet::new());
}

#[test]
fn a_claim_that_an_unfinished_erasure_has_renamed_is_not_paid_again_when_redis_goes_back() {
    let (mut redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let node = node_with(&redis, &sql, &[]);
    let mut wire = node.wire();
    wire.pipeline([
        ("CreateBoard", json!(["cup", { "rewards": [{ "to_rank": 1, "amount": 500 }] }])),
        ("SubmitScore", json!(["cup", USER, 9])),
        ("FinalizeBoard", json!(["cup"])),
        ("SetStock", json!(["g", 999])),
    ]);
    let snapshot = redis.snapshot();
    wire.ok("ClaimReward", json!(["cup", USER]));
    wire.pipeline((0..600).map(|_| ("Reserve", json!(["g", 1, { "user_id": USER }]))));
    sql.rows("CREATE TRIGGER fault BEFORE UPDATE ON events WHEN OLD.seq = 500 BEGIN SELECT RAISE(ABORT, 'cut'); END");
    wait_until("the erasure to fail", || wire.call("EraseUser", json!([USER]))["errorcode"] == 9);
    assert!(
        sql.rows("SELECT user_id FROM events WHERE kind = 'reward_claimed'")[0]
            .starts_with("erased-")
    );
    redis.restore(Some(&snapshot));
    wait_until_healed(&mut wire);
    assert_eq!(wire.ok("ClaimReward", json!(["cup", USER])), Value::Null);
    sql.rows("DROP TRIGGER fault");
    erase(&mut wire, USER);
    assert_eq!((traces_in(&redis), has_trace(&sql)), (BTreeSet::new(), false));
}

#[test]
fn the_ledger_lists_no_erasure_that_a_promoted_replica_would_seem_to_have_lost() {
    let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
    let (replica, proxy) = (Redis::replica_of(&redis), Proxy::to(&redis.address()));
    let node =
        Node::start(&["--redis", &format!("redis://{}", proxy.address), "--ledger", &sql.url]);
    let mut wire = node.wire();
    proxy.hold_back("erasure.advance", Duration::from_millis(500));
    wire.send(request("EraseUser", json!([USER])).to_string());
    wait_until("the erasure to take its number", || !proxy.waits_to_hold_back());
    replica.run::<()>("REPLICAOF NO ONE");
    wire.reply();
    let on_replica: Vec<String> = replica.run("HVALS ranknode:erasures");
    let listed = sql.rows("SELECT erasure_number FROM erasures");
    assert!(listed.iter().all(|number| on_replica.contains(number)), "{listed:?}, {on_replica:?}");
}
