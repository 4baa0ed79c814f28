//! The examples run as their pages say.

use std::path::Path;
use std::process::Command;

use ranknode_testbed::{Node, Run, program};

fn run_twice(command: &mut Command, last_line: &str) {
    for _ in 0..2 {
        let output = Run::of(command, "").succeeded();
        assert!(output.lines().last().unwrap().contains(last_line), "{output}");
    }
}

fn in_repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[test]
fn the_wallet_pays_out_exactly_the_envelope() {
    let node = Node::start(&[]);
    run_twice(
        Command::new(program("examples/envelope_wallet")).arg(&node.address),
        "the wallets hold 10000 cents",
    );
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

/// Runs every shell block of the page.
#[test]
fn the_season_page_pays_its_winners() {
    let node = Node::start(&[]);
    let page = std::fs::read_to_string(in_repository("docs/season.md")).unwrap();
    let script: String =
        page.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let path = format!(
        "{}:{}",
        program("ranknode-cli").parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = Command::new("bash");
    shell
        .args(["-euo", "pipefail", "-c", &script])
        .env("PATH", path)
        .env("RANKNODE_ADDR", &node.address);
    Run::of(&mut shell, "").succeeded();
    let levels = node.wire().ok("GetPlayerByLvRank", serde_json::json!([0, 9]));
    assert_eq!(crate::column(&levels, "lv"), serde_json::json!([11, 6]));
}
