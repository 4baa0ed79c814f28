//! Two builds on one Redis. This program is the second: it runs a node whose Lua has one more module.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use ranknode::{Config, Listeners};
use ranknode_testbed::{Node, Redis, Wire, wait_until};
use redis::cmd;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

ranknode_store::lua_constants!("second_build", { NUMBER = 2 });

/// Returns its address.
fn start_second_build(runtime: &Runtime, url: &str) -> String {
    let listen = || runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let listeners = Listeners::new(listen(), listen());
    let address = listeners.callers.local_addr().unwrap().to_string();
    let config = Config::from_flags(["--redis", url]).unwrap();
    runtime.spawn(ranknode::run(config, listeners, std::future::pending()));
    address
}

/// Loads a library that has had no runs.
fn load(redis: &Redis, name: &str) {
    let source = format!(
        "#!lua name={name}\nredis.register_function('{name}_runs', function() return 0 end)"
    );
    redis.query::<()>(cmd("FUNCTION").arg("LOAD").arg(source)).unwrap();
}

#[test]
fn both_serve_at_once_and_a_library_is_deleted_only_when_its_nodes_are_gone() {
    let (redis, runtime) = (Redis::start(), Runtime::new().unwrap());
    load(&redis, "ranknode_0123456789abcdef");
    load(&redis, "ranknode_of_a_user");
    let first = Node::on(&redis.url());
    let mut wires = [first.wire(), Wire::connect(&start_second_build(&runtime, &redis.url()))];
    wires[0].ok("SetStock", json!(["g", 1_000]));
    let sold: i64 = std::thread::scope(|scope| {
        let buy = |wire: &mut Wire| wire.pipeline((0..800).map(|_| ("Reserve", json!(["g", 1]))));
        let buyers = wires.each_mut().map(|wire| scope.spawn(move || buy(wire)));
        buyers
            .into_iter()
            .flat_map(|buyer| buyer.join().unwrap())
            .filter_map(|units| units.as_i64())
            .sum()
    });
    assert_eq!(sold, 1_000);

    let libraries = |pattern| {
        redis.run::<Vec<redis::Value>>(&format!("FUNCTION LIST LIBRARYNAME {pattern}")).len()
    };
    redis.run::<()>("CONFIG RESETSTAT");
    wait_until("the unused library to go", || libraries("*0123456789abcdef") == 0);
    assert_eq!(libraries("*"), 3);
    drop(first);
    wait_until("the first build's library to go", || libraries("*") == 2);
    assert_eq!(libraries("*of_a_user"), 1);
    assert_eq!(wires[1].ok("GetStock", json!(["g"]))["released"], 1_000);
    let statistics: String = redis.run("INFO commandstats");
    assert!(!statistics.contains("function|load"), "a library that was in use has been deleted");
}

#[test]
fn no_library_is_deleted_from_a_redis_that_is_too_full_to_load_it_again() {
    let (redis, runtime) = (Redis::start(), Runtime::new().unwrap());
    drop(Node::on(&redis.url()));
    Wire::connect(&start_second_build(&runtime, &redis.url())).ok("AddPlayerExp", json!([1, 7]));
    redis.run::<()>("CONFIG SET maxmemory 1");
    // The second look would delete it, and the third shows that the second is over.
    wait_until("a third look at the libraries", || {
        redis.run::<String>("INFO commandstats").contains("function|list:calls=3,")
    });
    assert_eq!(Node::on(&redis.url()).wire().ok("GetPlayer", json!([1]))["exp"], 7);
}
