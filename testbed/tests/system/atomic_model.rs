//! Random lists of every method that `Atomic` takes. The model is a second store, which gets the calls of the lists
//! that succeed as plain calls, and never hears of those that fail.

use std::collections::BTreeSet;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use ranknode_testbed::{Engine, Node, Redis, Sql, Wire};
use serde_json::{Value, json};

use crate::{atomic, in_millis, items, job, node_with, request, writes};

const ROUNDS: usize = 170;

type Call = (&'static str, Value);

/// A call of each method, on so few ids that the calls often meet. Those are the ids of `writes::prepare`.
fn candidates(random: &mut StdRng, round: usize) -> Vec<Call> {
    let mut pick =
        |words: &str| words.split(' ').collect::<Vec<_>>().choose(random).unwrap().to_string();
    let (user, good) = (pick("ann bob cy di"), pick("g {g}2 {g}priced"));
    let (board, cup) = (pick("b b league new"), pick("cup old-cup"));
    let passing = pick("daily retiring retired");
    let new = format!("new-{}", round / 5);
    let currency = pick(&format!("{{g}}coins {{g}}coins {new}"));
    let envelope = pick(&format!("e bounded {new} {new} {new} paid-{new} paid-{new}"));
    let (hold, cart) = (
        pick(&format!("to-confirm to-cancel order {new} {new}")),
        pick(&format!("{{g}}to-confirm {{g}}paid cart-{new} cart-{new}")),
    );
    let (player, number) = (random.random_range(1..5), random.random_range(1..300));
    let (units, flag, buyer) =
        (random.random_range(1..3), random.random::<bool>(), json!({ "user_id": user }));
    let at = in_millis(-32 * 86_400_000 * random.random_range(0..3));
    vec![
        ("AddPlayerExp", json!([player, number])),
        ("GainExp", json!([player, number])),
        ("SetLevelCurve", json!([flag.then(|| vec![number; 50])])),
        ("GetLevelCurve", json!([])),
        ("GetPlayerByLvRank", json!([0, 9])),
        ("SetPlayer", json!([player, user, { "lv": units * 2 - 1 }])),
        ("GetPlayer", json!([player])),
        ("DeletePlayer", json!([player])),
        ("IsUserBanned", json!([user])),
        ("ListBannedUsers", json!([])),
        ("ListBannedMembers", json!([cup])),
        (
            "CreateBoard",
            json!([board, { "period": "monthly", "timezone": "Asia/Shanghai", "keep": 1 }]),
        ),
        ("UpdateBoard", json!([board, { "keep": units, "metadata": number }])),
        ("DeleteBoard", json!([if round > ROUNDS / 2 && flag { &cup } else { &board }])),
        ("GetBoard", json!([board])),
        ("PreviewPeriods", json!([2, { "period": "monthly" }])),
        ("ListPeriods", json!([board])),
        ("SubmitScore", json!([board, user, number])),
        ("SubmitScore", json!([board, user, number, { "at": at, "metadata": [units] }])),
        ("SetScore", json!([board, user, number])),
        (
            "LoadScores",
            json!([board, [{ "member": user, "score": number }, { "member": "ed", "score": units }]]),
        ),
        (
            "LoadPlayers",
            json!([[{ "player_id": player, "player_name": user, "lv": units * 2 - 1 }]]),
        ),
        ("UpdateBoard", json!([board, { "members": if flag { "teams" } else { "users" } }])),
        ("GetRange", json!([board, 0, 9])),
        ("GetAround", json!([board, user, 3])),
        ("GetRanks", json!([board, ["ann", "cy"]])),
        ("RemoveScore", json!([board, user])),
        ("BanMember", json!([board, user, flag])),
        ("BanMember", json!(["lv", player, flag])),
        ("IsMemberBanned", json!([board, user])),
        ("ClaimReward", json!([format!("cup-{}", round / 10), user])),
        ("ListRewards", json!([cup])),
        (
            "CreateEnvelope",
            json!([new, 60, 3, { "split": "equal", "sender_id": "host", "metadata": 1 }]),
        ),
        ("Grab", json!([user, envelope])),
        ("Grab", json!([number, envelope])),
        ("GetEnvelope", json!([envelope])),
        ("CloseEnvelope", json!([envelope])),
        ("GetGrab", json!([user, envelope])),
        ("ListGrabs", json!([envelope, 0, 9])),
        (
            "SetStock",
            json!([if flag { &good } else { &new }, 30 + round, { "per_user_limit": number }]),
        ),
        (
            "SetStock",
            json!([passing, 30, { "per_user_limit": 3, "limit_period": flag.then_some("monthly") }]),
        ),
        ("Reserve", json!([passing, units, { "user_id": user, "order_id": hold }])),
        ("RefundHold", json!([passing, hold, { "restock": flag }])),
        ("DeleteStock", json!([passing])),
        ("AddStock", json!([good, units])),
        ("GetStock", json!([good])),
        ("Reserve", json!([good, units, buyer])),
        ("Reserve", json!([good, units, { "user_id": user, "order_id": hold }])),
        ("Hold", json!([good, hold, units, buyer])),
        ("ConfirmHold", json!([good, hold])),
        ("CancelHold", json!([good, hold])),
        ("ExtendHold", json!([good, hold, 1_000 * (round + 1)])),
        ("RefundHold", json!([good, hold, { "quantity": 1 }])),
        ("GetHold", json!([good, hold])),
        ("ListHolds", json!([good, 0, 1_000])),
        ("HoldCart", json!([cart, items("g:1 {g}2:1 {g}priced:1"), buyer])),
        ("ConfirmCart", json!([cart])),
        ("CancelCart", json!([cart])),
        ("ExtendCart", json!([cart, 1_000 * (round + 1)])),
        ("GetCart", json!([cart])),
        ("Credit", json!([user, currency, number])),
        ("Debit", json!([user, currency, number])),
        ("GetBalances", json!([user, ["{g}coins", currency]])),
        (
            "SendEnvelope",
            json!([format!("paid-{new}"), "ann", "{g}coins", 30, 3, { "split": "equal" }]),
        ),
    ]
}

/// The two stores differ in their times, and so in the order of holds.
fn timeless(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(name, _)| *name != "at" && !name.ends_with("_at"));
            kept.map(|(name, field)| (name.clone(), timeless(field))).collect()
        }
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(timeless).collect();
            items.sort_by_key(|item| item["hold_id"].to_string());
            items.into()
        }
        _ => value.clone(),
    }
}

struct Store {
    node: Node,
    wire: Wire,
    redis: Redis,
    sql: Sql,
}

impl Store {
    fn start() -> Self {
        let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
        let node = node_with(&redis, &sql, &[]);
        let mut wire = node.wire();
        writes::prepare(&mut wire);
        for cup in (0..=ROUNDS / 10).map(|number| format!("cup-{number}")) {
            wire.ok("CreateBoard", json!([cup, { "rewards": [{ "to_rank": 3, "amount": 5 }] }]));
            wire.pipeline(
                ["ann", "bob", "cy"].map(|member| ("SubmitScore", json!([cup, member, 1]))),
            );
            wire.ok("FinalizeBoard", json!([cup]));
        }
        Self { node, wire, redis, sql }
    }

    /// All of Redis and of the ledger.
    fn dump(&self) -> BTreeSet<String> {
        let tables = self.sql.rows("SELECT name FROM sqlite_master WHERE type = 'table'");
        let rows = tables.iter().flat_map(|table| {
            let columns = format!("SELECT group_concat('quote(\"' || name || '\")', ' || ') FROM pragma_table_info('{table}')");
            self.sql.rows(&format!("SELECT '{table} ' || {} FROM {table}", self.sql.rows(&columns)[0]))
        });
        rows.chain(self.redis.dump()).collect()
    }

    fn events(&self) -> Vec<String> {
        self.sql.rows("SELECT kind, target_id, user_id, hold_id, amount FROM events ORDER BY seq")
    }
}

#[test]
fn a_list_does_what_its_calls_do_and_a_failed_one_leaves_no_trace() {
    let (mut store, mut model, mut random) =
        (Store::start(), Store::start(), StdRng::seed_from_u64(26));
    let (failure, mut undone) = (("GainExp", json!([404, 1])), BTreeSet::new());
    for round in 0..ROUNDS {
        let draw = |random: &mut StdRng| candidates(random, round).choose(random).unwrap().clone();
        store.node.wait_until_drained();
        let before = store.dump();

        // The list grows by each call that succeeds, which shows in the place of the failure that follows it.
        let mut list = Vec::new();
        for attempt in 0..random.random_range(1..24) {
            list.push(draw(&mut random));
            let calls = list.iter().cloned().chain([failure.clone(), draw(&mut random)]);
            let mut probe = request("Atomic", atomic(calls));
            probe["request_id"] = json!((attempt % 2 == 0).then(|| format!("{round}-{attempt}")));
            let reply = store.wire.exchange(&probe);
            assert!((3..=6).contains(&reply["errorcode"].as_u64().unwrap()), "{probe}: {reply}");
            let has_failed_at = |place: usize| {
                reply["error"].as_str().unwrap().starts_with(&format!("call {place}: "))
            };
            if !has_failed_at(list.len() + 1) {
                assert!(has_failed_at(list.len()), "{probe}: {reply}");
                // A call that fails as the last is undone in another way.
                let reply = store.wire.call("Atomic", atomic(list.clone()));
                assert!(
                    (3..=6).contains(&reply["errorcode"].as_u64().unwrap()),
                    "{list:?}: {reply}"
                );
                list.pop();
            }
        }
        undone.extend(list.iter().map(|call| call.0));
        let changes: Vec<_> = store.dump().symmetric_difference(&before).cloned().collect();
        assert!(changes.is_empty(), "{list:?} left {changes:#?}");

        // One batch has plain calls, the list with a failure, and the list, so that they share the run's memory.
        let plain = Vec::from_iter(list.iter().cloned().chain((0..4).map(|_| draw(&mut random))));
        let (whole, plain) = plain.split_at(random.random_range(0..=list.len()));
        let mut failing =
            Vec::from_iter(plain.iter().take(random.random_range(0..=plain.len())).cloned());
        failing.push(failure.clone());
        let failing = request("Atomic", atomic(failing));
        let mut batch =
            Vec::from_iter((!whole.is_empty()).then(|| request("Atomic", atomic(whole.to_vec()))));
        batch.extend(
            plain
                .iter()
                .flat_map(|(method, params)| [failing.clone(), request(method, params.clone())]),
        );
        let mut replies = store.wire.exchange_all(&batch).into_iter();

        if !whole.is_empty() {
            let values = replies.next().unwrap()["data"][0].take();
            assert_eq!(
                timeless(&values),
                timeless(&model.wire.pipeline(whole.to_vec()).into()),
                "{whole:?}"
            );
        }
        for (method, params) in plain {
            assert_ne!(replies.next().unwrap()["errorcode"], 0);
            let expected = model.wire.call(method, params.clone());
            assert_eq!(
                timeless(&replies.next().unwrap()),
                timeless(&expected),
                "{method} {params} after {failing}"
            );
        }
    }
    assert_eq!(store.events(), model.events());
    job("audit", &store.redis, &store.sql).succeeded();
    for method in store.wire.ok("ListMethods", json!([])).as_array().unwrap() {
        let name = method["name"].as_str().unwrap();
        assert_eq!(method["atomic"], undone.contains(name), "{name}");
    }
}
