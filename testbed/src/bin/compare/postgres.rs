//! Sales that are in PostgreSQL when their callers hear of them: through nodes, and by PostgreSQL alone.

use std::fs;

use ranknode_testbed::{Engine, Node, Redis, Sql};

use crate::rig::{Measured, bench};
use crate::throughput::medians;
use crate::{figure, median};

const GOODS: u32 = 10_000;

/// PostgreSQL alone is tried with each of these numbers of connections, and the best counts.
const CONNECTIONS: &[u32] = &[1, 2, 4, 8, 16, 32, 64];

/// The one statement of a sale, as a script of `pgbench`.
const SALE: &str = "\\set good random(1, :goods)
\\set serial :serial + 1
WITH sold AS (UPDATE shop SET released = released + 1 WHERE id = :good AND released < total RETURNING id)
INSERT INTO sales (request_id, good_id, units) SELECT :client_id || '-' || :serial, id, 1 FROM sold;
";

/// Its name, nodes, goods, calls, connections and depth.
const ROWS: [(&str, usize, u32, u32, u32, u32); 6] = [
    ("one good", 1, 1, 400_000, 64, 32),
    ("one good", 1, 1, 60_000, 64, 1),
    ("10,000 goods", 1, GOODS, 200_000, 64, 32),
    ("one good", 1, 1, 3_000, 1, 1),
    ("one good, three nodes", 3, 1, 400_000, 64, 32),
    ("one good, three nodes", 3, 1, 40_000, 64, 1),
];

pub fn measure(rounds: usize) {
    println!(
        "\n| Reserve, connections × depth | sales/s | p50 / p99 ms | PostgreSQL alone | on connections | ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, nodes, goods, calls, connections, depth) in ROWS {
        let (sql, tries) = (
            Sql::start(Engine::Postgres),
            CONNECTIONS.iter().filter(|&&count| count <= connections),
        );
        let rates = tries.map(|&count| (alone(&sql, goods, count), count));
        let (_, best) = rates.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
        let words = format!(
            "reserve --request-ids --goods {goods} --calls {calls} --connections {connections} --depth {depth}"
        );
        let turn = |_| {
            let sql = Sql::start(Engine::Postgres);
            let peer = alone(&sql, goods, best);
            (through_nodes(&sql, nodes, &words, calls), peer)
        };
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..rounds).map(turn).unzip();
        let (Measured { calls_per_second, p50_ms, p99_ms }, peer) =
            (medians(&ours), median(theirs));
        println!(
            "| {name}, {connections} × {depth} | {} | {p50_ms:.2} / {p99_ms:.2} | {} | {best} | {:.2}× |",
            figure(calls_per_second),
            figure(peer),
            calls_per_second / peer
        );
    }
}

/// The nodes have default flags, and their Redis has an append-only file with default settings.
fn through_nodes(sql: &Sql, nodes: usize, words: &str, calls: u32) -> Measured {
    let redis = Redis::with("appendfsync everysec");
    let nodes: Vec<_> =
        (0..nodes).map(|_| Node::start(&["--redis", &redis.url(), "--ledger", &sql.url])).collect();
    let addresses: Vec<_> = nodes.iter().map(|node| node.address.as_str()).collect();
    let measured = bench(&addresses.join(","), words).remove(0);
    drop(nodes);
    assert_eq!(
        sql.rows("SELECT COUNT(*) FROM events WHERE kind = 'reserved'"),
        [calls.to_string()]
    );
    measured
}

/// Returns the sales a second.
fn alone(sql: &Sql, goods: u32, connections: u32) -> f64 {
    sql.rows("CREATE TABLE shop (id BIGINT PRIMARY KEY, total BIGINT NOT NULL, released BIGINT NOT NULL) WITH (fillfactor = 70)");
    sql.rows("CREATE TABLE sales (request_id TEXT PRIMARY KEY, good_id BIGINT NOT NULL, units BIGINT NOT NULL)");
    sql.rows(&format!(
        "INSERT INTO shop SELECT id, 1000000000, 0 FROM generate_series(1, {GOODS}) AS id"
    ));
    let script = sql.process.as_ref().unwrap().path("sale.sql");
    fs::write(&script, SALE).unwrap();
    let report = sql.pgbench(&format!(
        "--no-vacuum --protocol=prepared --time=3 --client={connections} -Dgoods={goods} -Dserial=0 --file={}",
        script.display()
    ));
    let number_after =
        |label| report.split(label).nth(1).unwrap().split_whitespace().next().unwrap();
    assert_eq!(sql.rows("SELECT COUNT(*) FROM sales"), [number_after("actually processed: ")]);
    sql.rows("DROP TABLE shop, sales");
    number_after("tps = ").parse().unwrap()
}
