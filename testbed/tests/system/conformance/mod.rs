//! What every client must do. Each is installed from its package, and meets the same faults.

mod consul;
mod own_methods;

use std::fs;
use std::process::Command;

use ranknode_testbed::{
    Certificates, Driver, Engine, Language, Node, PATIENCE, Proxy, Redis, Run, Sql, Trade,
    free_port, in_repository, wait_until,
};
use rustix::process::Signal;
use serde_json::json;

use crate::{job, node_with, one_node};

fn conforms(language: Language) {
    let driver = Driver::install(language);
    keeps_every_kind_of_value(&driver);
    tells_the_three_outcomes_apart(&driver);
    tells_what_the_node_last_said(&driver);
    buys_once_through_lost_replies_and_dead_nodes(&driver);
    consul::follows_consul_through_a_rolling_restart(&driver);
    consul::reads_consuls_variables(&driver);
    consul::keeps_to_its_realm(&driver);
    lets_go_of_a_client_that_is_dropped(&driver);
    if !matches!(language, Language::Go | Language::Node) {
        shares_no_request_id_with_a_forked_process(&driver);
    }
    uses_a_token_and_tls(&driver);
    follows_the_feed_and_resumes(&driver);
    runs_its_readme(language, &driver);
    own_methods::calls_them_through_a_generated_file(language, &driver);
}

#[test]
fn the_rust_client_conforms() {
    conforms(Language::Rust);
}

#[test]
fn the_go_client_conforms() {
    conforms(Language::Go);
}

#[test]
fn the_blocking_python_client_conforms() {
    conforms(Language::Python);
}

#[test]
fn the_asyncio_python_client_conforms() {
    conforms(Language::Asyncio);
}

#[test]
fn the_typescript_client_conforms() {
    conforms(Language::Node);
}

/// A warning, such as of a task that was left running, fails too.
#[track_caller]
fn output_of(command: &mut Command) -> String {
    let run = Run::of(command, "");
    assert_eq!(run.err, "");
    run.succeeded().trim_end().to_owned()
}

fn keeps_every_kind_of_value(driver: &Driver) {
    let (_redis, node, _wire) = one_node();
    let expected = "76561198000000001 玩家 false true\nasc 0 4102444800 50\ntrue 1 -7 0 true\nheld 2 0\n\
        1 76561198000000001 refused 5 50\ncoins 9007199254740901 0\nrefused 6";
    assert_eq!(output_of(&mut driver.command(&node.address, "tour")), expected);
}

fn tells_the_three_outcomes_apart(driver: &Driver) {
    let (redis, node, mut wire) = one_node();
    let proxy = Proxy::to(&node.address);
    let reserve =
        |words: &str| output_of(&mut driver.command(&proxy.address, &format!("reserve {words}")));
    let hurry =
        |nodes: &str| output_of(driver.command(nodes, "reserve g").env("DEADLINE_MS", "5000"));
    wire.ok("SetStock", json!(["g", 9]));
    assert_eq!([reserve("g o-1"), reserve("g o-1")], ["sold 1 false", "sold 1 true"]);
    assert_eq!(reserve(&"g".repeat(129)), "refused 6");
    proxy.lose_replies_to("Reserve", 2);
    assert_eq!(reserve("g"), "sold 1 true");

    proxy.lose_replies_to("Reserve", usize::MAX);
    let unknown = hurry(&proxy.address);
    let id = unknown.strip_prefix("unknown ").and_then(|rest| rest.split(' ').next());
    let id = id.unwrap_or_else(|| panic!("{unknown}"));
    assert!(ranknode_protocol::NumberedId::parse(id).is_some(), "{id}");
    proxy.lose_replies_to("", 0);
    assert_eq!(reserve(&format!("g {id}")), "sold 1 true");
    assert_eq!(wire.ok("GetStock", json!(["g"]))["released"], 3);

    // The retries go on for longer than the caller asked that the id be remembered.
    proxy.lose_replies_to("Reserve", usize::MAX);
    let mut brief = driver.command(&proxy.address, "reserve g o-2");
    let unknown = output_of(brief.env("DEADLINE_MS", "5000").env("REQUEST_TTL", "1"));
    assert!(unknown.starts_with("unknown o-2 "), "{unknown}");
    assert_eq!(wire.ok("GetStock", json!(["g"]))["released"], 4);

    assert!(hurry(&format!("127.0.0.1:{}", free_port())).starts_with("unavailable: cannot reach"));
    redis.run::<()>("CONFIG SET min-replicas-to-write 1");
    // The deadline can fall within an attempt, and then the outcome is rightly unknown.
    wait_until("errorcode 8 to be told as such", || {
        hurry(&node.address).starts_with("unavailable: ")
    });
}

/// The deadline falls within an attempt that follows a refused one.
fn tells_what_the_node_last_said(driver: &Driver) {
    let (redis, node, _wire) = one_node();
    let proxy = Proxy::to(&node.address);
    redis.run::<()>("CONFIG SET min-replicas-to-write 1");
    let mut reserve = driver.command(&proxy.address, "reserve g");
    reserve.env("DEADLINE_MS", "5000").env("PATIENCE_MS", "1000");
    let output = std::thread::scope(|scope| {
        let output = scope.spawn(|| output_of(&mut reserve));
        wait_until("a refusal", || {
            node.metric(r#"ranknode_calls_total{method="Reserve",code="8"}"#) > 1.0
        });
        proxy.delay_replies(PATIENCE);
        output.join().unwrap()
    });
    assert!(output.starts_with("unknown ") && output.contains("NOREPLICAS"), "{output}");
}

fn lets_go_of_a_client_that_is_dropped(driver: &Driver) {
    let node = Node::start(&[]);
    node.wire().ok("SetStock", json!(["g", 1]));
    let program = Trade::start(&mut driver.command(&node.address, "abandon 20"));
    wait_until("the calls", || {
        node.metric(r#"ranknode_calls_total{method="GetLevelCurve",code="0"}"#) == 20.0
    });
    wait_until("the connections to close", || node.metric("ranknode_connections") <= 2.0);
    assert_eq!(program.finish(), 0);
}

fn shares_no_request_id_with_a_forked_process(driver: &Driver) {
    let (_redis, node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 1]));
    assert_eq!(output_of(&mut driver.command(&node.address, "fork g")), "1\n0\n0");
}

/// Three nodes with a ledger, and a good that a client trades in.
struct Shop {
    nodes: [Node; 3],
    redis: Redis,
    sql: Sql,
}

impl Shop {
    fn open(flags: &[&str]) -> Self {
        let (redis, sql) = (Redis::start(), Sql::start(Engine::Sqlite));
        let nodes = [(); 3].map(|()| node_with(&redis, &sql, flags));
        nodes[0].wire().ok("SetStock", json!(["g", 1_000_000_000]));
        Self { nodes, redis, sql }
    }

    fn wait_for_sales_at(&self, node: usize) {
        let sales =
            || self.nodes[node].metric(r#"ranknode_calls_total{method="Reserve",code="0"}"#);
        let before = sales();
        wait_until("sales", || sales() > before + 50.0);
    }

    /// Checks that each buyer who was told of a unit has exactly that one, and that nobody else has any.
    fn assert_sold_once(&self, trade: Trade) {
        let told = trade.finish();
        self.nodes[0].wait_until_drained();
        let sales = self
            .sql
            .rows("SELECT COUNT(*), COUNT(DISTINCT user_id) FROM events WHERE kind = 'reserved'");
        assert_eq!(sales, [format!("{told}|{told}")]);
        assert_eq!(self.nodes[0].wire().ok("GetStock", json!(["g"]))["released"], told);
        job("audit", &self.redis, &self.sql).succeeded();
    }
}

fn buys_once_through_lost_replies_and_dead_nodes(driver: &Driver) {
    // A node that is frozen in a commit would keep SQLite's lock, and so stop the sales of the others.
    let mut shop = Shop::open(&["--async-ledger"]);
    let proxies = shop.nodes.each_ref().map(|node| Proxy::to(&node.address));
    let addresses = proxies.each_ref().map(|proxy| proxy.address.as_str()).join(" ");
    let trade = Trade::start(driver.command(&addresses, "trade g 16").env("PATIENCE_MS", "2000"));
    for (node, proxy) in proxies.iter().enumerate() {
        proxy.lose_replies_to("Reserve", 3);
        wait_until("lost replies", || proxy.losses_left() == 0);
        shop.wait_for_sales_at(node);
    }
    shop.nodes[0].process.kill();
    shop.wait_for_sales_at(1);
    shop.nodes[0].restart();
    shop.wait_for_sales_at(0);
    // Every worker soon waits for the silent node. Its late attempts run once it wakes, after their retries.
    shop.nodes[1].process.signal(Signal::STOP);
    (0..3).for_each(|_| shop.wait_for_sales_at(2));
    shop.nodes[1].process.signal(Signal::CONT);
    shop.wait_for_sales_at(1);
    shop.assert_sold_once(trade);
}

fn uses_a_token_and_tls(driver: &Driver) {
    let (redis, files, strangers) =
        (Redis::start(), Certificates::generate(), Certificates::generate());
    let tokens = driver.path("tokens");
    fs::write(&tokens, "write writer-0123456789").unwrap();
    let tls = ["--tls-cert", &files.chain, "--tls-key", &files.key];
    let node = Node::start(
        &[&["--redis", &redis.url(), "--tokens", tokens.to_str().unwrap()], &tls[..]].concat(),
    );
    let reserve = |settings: &[(&str, &str)]| {
        output_of(driver.command(&node.address, "reserve g").envs(settings.to_vec()))
    };
    let (token, authority) =
        (("TOKEN", "writer-0123456789"), ("CA_FILE", files.authority.as_str()));
    assert_eq!(reserve(&[token, authority]), "sold 0 false");
    assert_eq!(reserve(&[authority]), "refused 7");
    assert_eq!(reserve(&[("TOKEN", "wrong-0123456789a"), authority]), "refused 7");
    assert!(reserve(&[token, ("CA_FILE", &strangers.authority)]).contains("certificate"));
    assert!(reserve(&[token]).starts_with("unavailable: "));
    for url in ["tcp://ann:s3cret@127.0.0.1:1", "ann:s3cret@127.0.0.1:1"] {
        let run = Run::of(&mut driver.command(url, "reserve g"), "");
        let said = run.out + &run.err;
        assert!(said.contains("HOST:PORT") && !said.contains("s3cret"), "{said}");
    }
}

fn follows_the_feed_and_resumes(driver: &Driver) {
    let node = Node::start(&[]);
    let set_totals = |totals: std::ops::RangeInclusive<i64>| {
        node.wire().pipeline(totals.map(|total| ("SetStock", json!(["g", total]))))
    };
    set_totals(1..=1_500);
    let output = output_of(&mut driver.command(&node.address, "follow 1500"));
    let (amounts, cursor) = output.rsplit_once('\n').unwrap();
    assert!(amounts.lines().eq((1..=1_500).map(|total| total.to_string())));
    std::thread::scope(|scope| {
        let later = scope
            .spawn(|| output_of(&mut driver.command(&node.address, &format!("follow 2 {cursor}"))));
        wait_until("the follower", || node.metric("ranknode_connections") > 0.0);
        set_totals(7..=8);
        assert!(later.join().unwrap().starts_with("7\n8\n"));
    });
}

/// Runs the first example of the client's README.
fn runs_its_readme(language: Language, driver: &Driver) {
    let (file, words) = match language {
        Language::Go => ("readme.go", "go run readme.go"),
        Language::Python => ("readme.py", "python3 readme.py"),
        Language::Node => ("readme.js", "node readme.js"),
        Language::Rust | Language::Asyncio => return,
    };
    let node = Node::start(&[]);
    let readme = fs::read_to_string(in_repository(&format!(
        "client/{}/README.md",
        language.folder().unwrap()
    )))
    .unwrap();
    let (_, example) = readme.split("```").nth(1).unwrap().split_once('\n').unwrap();
    let mut source = example.replace("localhost:9528", &node.address);
    if language == Language::Go {
        let head = r#"package main; import ("context"; "fmt"; "ranknode"); var ctx = context.Background()"#;
        source = format!("{head}\nfunc main() {{\n{source}}}");
    }
    fs::write(driver.path(file), source).unwrap();
    let mut command = Command::new("sh");
    assert!(
        output_of(command.args(["-c", words]).current_dir(driver.path(""))).starts_with("玩家4 2")
    );
}
