//! What keeps a team's own methods from doing harm. This program is a node that has such methods.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use ranknode::params::Metadata;
use ranknode::types::Board;
use ranknode::{
    Answer, Call, Config, Effect, ErrorCode, Listeners, Name, Operation, PlayerId, Step, calls,
};
use ranknode_testbed::{Redis, Wire, http_get, wait_until};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;

ranknode::keys! {
    string: "test-string", String, First;
    hash: "test-hash", Hash, First;
    list: "test-list", List, First;
    set: "test-set", Set, First;
    zset: "test-zset", Zset, First;
}

static WRITE: Operation<String> = Operation::new(ranknode::lua!("run_commands"), Effect::Write);
static READ: Operation<String> = Operation::new(ranknode::lua!("run_commands"), Effect::Read);

fn commands(operation: &'static Operation<String>, lines: &[String]) -> Step<String> {
    operation
        .on_first()
        .arg("commands", Vec::from_iter(lines.iter().map(|line| Vec::from_iter(line.split(' ')))))
}

/// Runs commands.
#[ranknode::method(write)]
fn write(lines: Vec<String>) -> Step<String> {
    commands(&WRITE, &lines)
}

/// Runs commands in an operation that says that it only reads.
#[ranknode::method(read)]
fn read(lines: Vec<String>) -> Step<String> {
    commands(&READ, &lines)
}

/// Writes, though any reader may call it.
#[ranknode::method(read)]
async fn write_as_reader(call: Call) -> Answer<bool> {
    call.run(calls::add_player_exp(4, 1)).await
}

/// Panics, at once or after a wait.
#[ranknode::method(write)]
async fn panic(call: Call, waits: bool) -> Answer<()> {
    if waits {
        call.run(calls::get_player(4)).await?;
    }
    panic!("a secret")
}

/// Gives its Lua an argument of another name.
#[ranknode::method(write)]
fn misname() -> Step<String> {
    WRITE.on_first().arg("lines", 1)
}

/// Sells another good each time, and then gives exp twice.
#[ranknode::method(write, name = "OpenBoxByID")]
async fn open_box(call: Call, player_id: PlayerId, exp: i64) -> Answer<i64> {
    static OPENED: AtomicI64 = AtomicI64::new(0);
    call.clone()
        .run(calls::reserve(OPENED.fetch_add(1, Relaxed) % 2, 1, Default::default()))
        .await?;
    call.clone().run(calls::gain_exp(player_id, exp)).await?;
    Ok(call.run(calls::gain_exp(player_id, exp)).await?.player.exp)
}

/// Calls methods that are not one step.
#[ranknode::method(write)]
async fn end_cup(call: Call, board: Name) -> Answer<(bool, Vec<Board>)> {
    call.clone().run(calls::finalize_board(&board)).await?;
    Ok((
        call.clone().run(calls::ban_user("cheat", true)).await?,
        call.run(calls::list_boards()).await?,
    ))
}

/// Hands a built-in method what no caller could.
#[ranknode::method(write)]
async fn buy_back(call: Call) -> Answer<i64> {
    call.run(calls::reserve("g", -1, Default::default())).await
}

static RAISE: Operation<bool> = Operation::new(ranknode::lua!("echo"), Effect::Write);
static ECHO: Operation<Vec<PlayerId>> = Operation::new(ranknode::lua!("echo"), Effect::Read);

/// Has Lua raise a table.
#[ranknode::method(write)]
fn raise(failure: Metadata) -> Step<bool> {
    RAISE.on_first().arg("value", serde_json::from_str::<Value>(failure.as_json()).unwrap())
}

/// Passes players through Lua.
#[ranknode::method(read)]
fn echo(players: Vec<PlayerId>) -> Step<Vec<PlayerId>> {
    ECHO.on_first().arg("value", players)
}

/// Makes another kind of write each time.
#[ranknode::method(write)]
async fn spin(call: Call) -> Answer<bool> {
    static SPINS: AtomicI64 = AtomicI64::new(0);
    match SPINS.fetch_add(1, Relaxed) {
        0 => call.run(calls::add_player_exp(4, 1)).await,
        _ => call.run(calls::delete_player(4)).await,
    }
}

static GATES: [Semaphore; 3] = [const { Semaphore::const_new(0) }; 3];

/// Waits for a gate to open, and then gives exp unless it has let go of its call.
#[ranknode::method(write)]
async fn wait_at(call: Call, gate: i64, lets_go: bool) -> Answer<bool> {
    let call = Some(call).filter(|_| !lets_go);
    GATES[gate as usize].acquire().await.unwrap().forget();
    let Some(call) = call else { return Ok(false) };
    call.run(calls::add_player_exp(4, 1)).await
}

/// It has the name of a built-in type.
#[ranknode::object]
struct Player {
    from: PlayerId,
    mood: Mood,
}

#[ranknode::object]
enum Mood {
    /// It has no cause.
    Calm,
    Angry(String),
}

ranknode::options! {
    /// The options of `Greet`.
    GreetOptions {
        /// Why the player is angry.
        cause: String,
    }
}

/// Takes options, and returns a type of its own.
#[ranknode::method(read)]
async fn greet(_: Call, from: PlayerId, options: GreetOptions) -> Answer<Player> {
    match options.cause.as_deref() {
        Some("") => Err(ErrorCode::ParameterNotMatch.because("cause: it is empty")),
        _ => Ok(Player { from, mood: options.cause.map_or(Mood::Calm, Mood::Angry) }),
    }
}

struct Node {
    _runtime: Runtime,
    address: String,
    web: String,
    redis: Redis,
}

impl Node {
    fn start() -> (Self, Wire) {
        let (redis, runtime) = (Redis::start(), Runtime::new().unwrap());
        let flags = [
            "--listen",
            "0",
            "--http",
            "0",
            "--web",
            "0",
            "--demo-players",
            "--redis",
            &redis.url(),
        ];
        let config = Config::from_flags(flags).unwrap();
        let listeners = runtime.block_on(async { Listeners::bind(&config) }).unwrap();
        let [address, web] = [&listeners.callers, listeners.web.as_ref().unwrap()]
            .map(|listener| listener.local_addr().unwrap().to_string());
        runtime.spawn(async {
            ranknode::run(config, listeners, std::future::pending()).await.unwrap();
        });
        let mut wire = Wire::connect(&address);
        wire.ok("Ping", json!([]));
        (Self { _runtime: runtime, address, web, redis }, wire)
    }
}

fn with_id(method: &str, params: Value) -> Value {
    json!({ "func_name": method, "params": params, "request_id": format!("~{:032x}:1", 7) })
}

#[test]
fn a_panic_fails_only_its_own_call() {
    let (_node, mut wire) = Node::start();
    let call = |method: &str, params: Value| json!({ "func_name": method, "params": params });
    let replies = wire.exchange_all(&[
        call("Panic", json!([false])),
        call("Panic", json!([true])),
        call("Misname", json!([])),
        call("Atomic", json!([[call("AddPlayerExp", json!([4, 1])), call("Misname", json!([]))]])),
        call("GetPlayer", json!([4])),
    ]);
    assert_eq!(
        Value::from_iter(replies.iter().map(|reply| reply["errorcode"].clone())),
        json!([10, 10, 10, 10, 0])
    );
    assert_eq!(replies[1]["error"], "Panic panicked: the node's log has the cause");
    assert_eq!(replies[4]["data"][0]["exp"], 0);
}

/// Every write that a team's Lua may run. `#` stands for a random digit.
const WRITES: &str = "SET @string #|SET @string # EX 90#|APPEND @string #|INCR @string|DECR @string|INCRBY @string #|\
    DECRBY @string #|INCRBYFLOAT @string #|GETDEL @string|SETBIT @string 7 1|SETRANGE @string 0 #|\
    HSET @hash f# #|HSET @hash f# # f# #|HSETNX @hash f# #|HINCRBY @hash f# #|HINCRBYFLOAT @hash f# #|HDEL @hash f# f# f#|\
    LPUSH @list # #|RPUSH @list #|LPOP @list|RPOP @list 2|LREM @list 0 #|LSET @list 0 #|LTRIM @list # -1|\
    LINSERT @list BEFORE # #|SADD @set # #|SREM @set # # #|SPOP @set|ZADD @zset #.1 m#|ZADD @zset GT CH # m# inf m#|\
    ZINCRBY @zset 0.# m#|ZREM @zset m# m# m#|ZPOPMIN @zset|ZPOPMAX @zset|ZREMRANGEBYRANK @zset 0 #|\
    ZREMRANGEBYSCORE @zset 0 #|DEL KEY KEY|UNLINK KEY|EXPIRE KEY 90#|EXPIRE KEY 0|PEXPIRE KEY 90000#|\
    EXPIREAT KEY 400000000#|EXPIREAT KEY 1|PEXPIREAT KEY 400000000000#|PEXPIREAT KEY 1|PERSIST KEY";

#[test]
fn lua_that_fails_has_changed_nothing_whatever_it_wrote() {
    let ((node, mut wire), mut random) = (Node::start(), StdRng::seed_from_u64(4));
    let writes: Vec<_> = WRITES.split('|').collect();
    let mut draw = || {
        let words = writes.choose(&mut random).unwrap().split(' ');
        let fill = |word: &str| match word {
            "KEY" => ["@string", "@hash", "@list", "@set", "@zset"]
                .choose(&mut random)
                .unwrap()
                .to_string(),
            _ => word.replace('#', &random.random_range(1..4).to_string()),
        };
        words.map(fill).collect::<Vec<_>>().join(" ")
    };
    for round in 0..1_500 {
        wire.call("Write", json!([[draw(), draw()]]));
        let before = node.redis.dump();
        let lines = Vec::from_iter((0..=round % 6).map(|_| draw()).chain(["FAIL".to_owned()]));
        assert_eq!(wire.call("Write", json!([lines]))["errorcode"], 10);
        assert_eq!(node.redis.dump(), before, "{lines:?}");
        assert!(!before.iter().any(|key| key.contains("aside")));
    }
}

#[test]
fn lua_reaches_only_its_own_keys_in_the_way_that_it_declared() {
    let (node, mut wire) = Node::start();
    for (method, line, cause) in [
        (
            "Write",
            "HSET playerInfo:4 exp 9",
            "own_methods/run_commands.lua:11: playerInfo:4 is not a key of your own",
        ),
        ("Write", "DEL @hash playerInfo:4", "playerInfo:4 is not a key of your own"),
        ("Write", "SET test-string2 1", "test-string2 is not a key of your own"),
        ("Write", "SET @hash 1", "test-hash is declared as a hash"),
        ("Write", "SET @typo 1", "has declared no typo"),
        ("Write", "FLUSHALL", "has no command FLUSHALL"),
        ("Read", "SET @string 1", "this operation has the effect Read"),
    ] {
        wire.refused(method, json!([[line]]), 10, cause);
    }
    wire.refused("WriteAsReader", json!([]), 10, "is declared to only read");
    wire.refused("BuyBack", json!([]), 3, "quantity: expected an integer from 0");
    assert_eq!(wire.ok("Write", json!([["sadd @set a", "DEL @set @hash"]])), "1");

    node.redis.run::<()>("ACL SETUSER default -lpush");
    wire.refused("Write", json!([["SET @string 1", "LPUSH @list 1"]]), 10, "LPUSH failed");
    assert_eq!(wire.ok("Read", json!([["GET @string"]])), "false");
}

#[test]
fn a_retry_writes_nothing_though_the_method_now_chooses_otherwise() {
    let (_node, mut wire) = Node::start();
    wire.pipeline([0, 1].map(|good| ("SetStock", json!([good, 9]))));
    let [first, retry] = [(); 2].map(|()| wire.exchange(&with_id("OpenBoxByID", json!([4, 10]))));
    assert_eq!(
        (&first["data"], &retry["data"], &retry["replayed"]),
        (&json!([20]), &json!([20]), &json!(true))
    );
    assert_eq!(wire.exchange(&with_id("OpenBoxByID", json!([4, 11])))["errorcode"], 5);
    let sold = [0, 1].map(|good| wire.ok("GetStock", json!([good]))["released"].as_i64().unwrap());
    assert_eq!(sold[0] + sold[1], 1);

    let spins = [(); 2].map(|()| wire.exchange(&with_id("Spin", json!([])))["errorcode"].take());
    assert_eq!(spins, [0, 5]);

    // Errorcode 4 would say that nothing has changed.
    wire.refused(
        "OpenBoxByID",
        json!([404, 1]),
        10,
        "an earlier write of this method has taken effect",
    );

    wire.ok("CreateBoard", json!(["cup"]));
    for _ in 0..2 {
        let value = wire.exchange(&with_id("EndCup", json!(["cup"])))["data"][0].take();
        assert_eq!([&value[0], &value[1][0]["final"]], [true, true]);
    }
}

#[test]
fn later_calls_wait_until_a_method_lets_go_of_its_call() {
    let (node, mut wire) = Node::start();
    let mut other = Wire::connect(&node.address);
    wire.send(
        r#"{"func_name":"WaitAt","params":[0,true]}{"func_name":"AddPlayerExp","params":[4,10]}"#,
    );
    wire.send(r#"{"func_name":"WaitAt","params":[1,false]}{"func_name":"GetPlayer","params":[4]}"#);
    wait_until("the call behind one that has let go", || {
        other.ok("GetPlayer", json!([4]))["exp"] == 10
    });
    GATES[1].add_permits(1);
    wait_until("a method that is not first in line", || {
        other.ok("GetPlayer", json!([4]))["exp"] == 11
    });
    GATES[0].add_permits(1);
    assert_eq!([(); 4].map(|()| wire.reply())[3]["data"][0]["exp"], 11);
}

#[test]
fn a_write_gets_to_its_end_though_its_caller_has_left() {
    let (node, mut wire) = Node::start();
    let mut leaver = Wire::connect(&node.address);
    leaver.send(r#"{"func_name":"Ping"}{"func_name":"WaitAt","params":[2,false]}"#);
    // Closing a socket that has unread input resets it.
    leaver.socket().peek(&mut [0]).unwrap();
    drop(leaver);
    wire.ok("Status", json!([]));
    GATES[2].add_permits(1);
    wait_until("the write", || wire.ok("GetPlayer", json!([4]))["exp"] == 1);
}

#[test]
fn own_types_and_options_are_described_apart_from_the_built_in_ones() {
    let (node, mut wire) = Node::start();
    let reply = wire.exchange(
        &json!({ "func_name": "Greet", "params": ["7", { "cause": "lag" }], "string_ids": true }),
    );
    assert_eq!(reply["data"][0], json!({ "from": "7", "mood": { "Angry": "lag" } }));
    wire.refused("Greet", json!([7, { "couse": "" }]), 3, "the options are cause");
    let document: Value =
        serde_json::from_str(&http_get(&node.web, "/openapi.json").unwrap().1).unwrap();
    let success =
        &document["paths"]["/v1/Greet"]["post"]["responses"]["200"]["content"]["application/json"];
    assert_eq!(success["schema"]["required"], json!(["from", "mood"]));
    assert_eq!(document["components"]["schemas"]["Player"]["required"][0], "player_id");
}

#[test]
fn whatever_lua_raises_fails_only_its_own_call() {
    let (_node, mut wire) = Node::start();
    wire.ok("SetStock", json!(["g", 9]));
    let failures = [
        json!({ "code": "NotFound", "message": "no" }),
        json!({ "code": 404, "message": "no" }),
        json!({ "code": 0, "message": "no" }),
        json!({ "code": 4, "message": [] }),
    ];
    for (sold, failure) in (1..).zip(failures) {
        let sale = json!({ "func_name": "Reserve", "params": ["g", 1] });
        let replies = wire.exchange_all(&[sale, with_id("Raise", json!([failure]))]);
        assert_eq!([&replies[0]["errorcode"], &replies[1]["errorcode"]], [0, 10], "{failure}");
        assert_eq!(wire.ok("GetStock", json!(["g"]))["released"], sold);
    }
}

#[test]
fn a_players_id_keeps_every_digit_through_lua_and_as_text() {
    let (_node, mut wire) = Node::start();
    assert_eq!(wire.ok("Echo", json!([[i64::MAX, -1]])), json!([i64::MAX, -1]));
    let ids = json!(["9007199254740993", "7"]);
    assert_eq!(
        wire.exchange(&json!({ "func_name": "Echo", "params": [ids], "string_ids": true }))["data"]
            [0],
        ids
    );
}
