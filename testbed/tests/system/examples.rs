//! The examples run as their pages say.

use std::process::Command;

use ranknode_testbed::{Node, Redis, Run, in_repository, program};
use serde_json::json;

use crate::column;
use crate::wallets::coins;

fn run_twice(command: &mut Command, last_line: &str) {
    for _ in 0..2 {
        let output = Run::of(command, "").succeeded();
        assert!(output.lines().last().unwrap().contains(last_line), "{output}");
    }
}

#[test]
fn wallets_here_or_elsewhere_get_exactly_the_envelope() {
    let node = Node::start(&[]);
    for example in ["examples/red_envelope", "examples/own_wallet"] {
        run_twice(Command::new(program(example)).arg(&node.address), "the wallets hold 10000 c");
    }
}

#[test]
fn the_flash_sale_sells_the_units_of_unpaid_orders_again() {
    let node = Node::start(&[]);
    run_twice(
        Command::new(program("examples/flash_sale")).arg(&node.address),
        "sold 10 of 10, 0 held",
    );
}

#[test]
fn python_and_a_shell_need_only_a_socket() {
    for (interpreter, script) in [("python3", "examples/call.py"), ("bash", "examples/call.sh")] {
        let node = Node::start(&[]);
        let output = Run::of(
            Command::new(interpreter).arg(in_repository(script)).args(node.address.split(':')),
            "",
        )
        .succeeded();
        assert!(output.contains("玩家4"), "{output}");
    }
}

/// Runs the page's shell blocks that call the CLI, and returns the node that they called, and their output.
fn run_page(path: &str) -> (Node, String) {
    run_page_with(path, &[])
}

fn run_page_with(path: &str, variables: &[(&str, String)]) -> (Node, String) {
    let node = Node::start(&[]);
    let page = std::fs::read_to_string(in_repository(path)).unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
    let script: String = blocks.filter(|block| !block.starts_with("cargo ")).collect();
    let path = format!(
        "{}:{}",
        program("ranknode-cli").parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = Command::new("bash");
    shell
        .args(["-euo", "pipefail", "-c", &script])
        .current_dir(node.process.path(""))
        .envs(variables.iter().cloned())
        .env("PATH", path)
        .env("RANKNODE_ADDR", &node.address);
    let output = Run::of(&mut shell, "").succeeded();
    (node, output)
}

#[test]
fn the_season_page_pays_its_winners() {
    let levels = run_page("docs/season.md").0.wire().ok("GetPlayerByLvRank", json!([0, 9]));
    assert_eq!(column(&levels, "lv"), json!([11, 6]));
}

#[test]
fn the_flash_sale_page_sells_and_refunds() {
    let node = run_page("docs/flash-sale.md").0;
    let goods = node.wire().ok("ListStock", json!([]));
    assert_eq!(column(&goods["stocks"], "available"), json!([485, 4, 58]));
    assert_eq!(coins(&mut node.wire(), "ann"), 1_000 - 2 * 20 - 300 - 15 * 2);
}

#[test]
fn the_envelope_page_sends_its_greeting() {
    let node = run_page("docs/envelopes.md").0;
    let envelope = node.wire().ok("GetEnvelope", json!(["{coins}new-year"]));
    assert_eq!(envelope["metadata"]["greeting"], "恭喜发财");
    assert_eq!(coins(&mut node.wire(), "host") + coins(&mut node.wire(), "ann"), 10_000);
}

#[test]
fn the_wallets_page_leaves_the_balance_that_it_shows() {
    let (node, output) = run_page("docs/wallets.md");
    assert!(output.contains(r#"{"coins":70,"gems":0}"#), "{output}");
    assert_eq!(coins(&mut node.wire(), "ann"), 570);
}

#[test]
fn the_tournament_page_fills_the_wallets_that_it_shows() {
    let (_node, output) = run_page("docs/tournament.md");
    let page = std::fs::read_to_string(in_repository("docs/tournament.md")).unwrap();
    let shown = page.split("```json\n").nth(1).unwrap();
    assert_eq!(output.lines().last(), shown.lines().next());
}

#[test]
fn the_erasure_page_erases_its_player() {
    assert!(run_page("docs/erasure.md").0.wire().ok("GetPlayer", json!([4])).is_null());
}

#[test]
fn the_moving_in_page_loads_a_file_a_sorted_set_and_players() {
    let old = Redis::start();
    old.run::<()>("ZADD rank:arena 5 ann 5 玩家,甲 9007199254740991 007");
    let (node, _) = run_page_with("docs/moving-in.md", &[("OLD_REDIS", old.url())]);
    let boards =
        ["arena", "old-arena", "lv"].map(|board| node.wire().ok("GetRange", json!([board, 0, 9])));
    assert_eq!(boards[1]["entries"][0]["score"], 9_007_199_254_740_991_i64);
    assert_eq!(
        boards.map(|page| column(&page["entries"], "member")),
        [
            json!(["cy", "bob", "ann"]),
            json!(["007", "玩家,甲", "ann"]),
            json!(["76561198000000002", "76561198000000001"])
        ]
    );
}

#[test]
fn the_getting_started_page_sells_its_order_once() {
    let (_node, output) = run_page("docs/getting-started.md");
    assert!(output.lines().last().unwrap().contains(r#""released":3"#), "{output}");
}

#[test]
fn the_readme_shows_the_replies_that_a_new_node_gives() {
    let node = Node::start(&[]);
    let readme = std::fs::read_to_string(in_repository("README.md")).unwrap();
    let block = readme.split("```console\n").nth(1).unwrap().split("```").next().unwrap();
    let (commands, shown): (Vec<_>, Vec<_>) =
        block.lines().partition(|line| line.starts_with("$ "));
    let script = commands.iter().map(|line| &line[2..]).collect::<Vec<_>>().join("\n");
    let script = script.replace("localhost 9528", &node.address.replace(':', " "));
    let output = Run::of(Command::new("bash").args(["-ec", &script]), "").succeeded();
    assert_eq!(output.lines().collect::<Vec<_>>(), shown);
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let anchor_of = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().chars();
        let kept = kept.filter(|mark| mark.is_alphanumeric() || " -_".contains(*mark));
        kept.collect::<String>().replace(' ', "-").to_lowercase()
    };
    let others =
        "README.md CHANGELOG.md client/go/README.md client/node/README.md client/python/README.md";
    let docs = std::fs::read_dir(in_repository("docs")).unwrap().map(|file| file.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut broken = Vec::new();
    for page in docs.chain(others.split(' ').map(in_repository)) {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| {
                text.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
            };
            if !(target.exists()
                && (anchor.is_empty() || std::fs::read_to_string(&target).is_ok_and(has_heading)))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
