//! What the command line does when there is no node to call.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::net::TcpListener;
use std::process::Command;

/// The exit code, and all that was printed.
fn run(words: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ranknode-cli"));
    let output = command
        .env_clear()
        .env("RANKNODE_TOKEN", "hunter2")
        .args(words.split(' '))
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn a_node_or_an_agent_that_never_answers_is_exit_code_3() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    for flag in ["--addr", "--consul"] {
        let (code, printed) = run(&format!("{flag} {} call Ping", silent.local_addr().unwrap()));
        assert!(code == 3 && printed.contains("no answer in 3 s"), "{printed}");
    }
}

#[test]
fn a_wrong_address_is_exit_code_2() {
    let (code, printed) = run("--addr localhost:port status");
    assert!(code == 2 && printed.contains("HOST:PORT"), "{printed}");
}

#[test]
fn help_hides_the_token_and_completions_name_the_commands() {
    let (code, help) = run("--help");
    assert!(code == 0 && help.contains("RANKNODE_TOKEN") && !help.contains("hunter2"), "{help}");
    assert!(run("completions zsh").1.contains("bench"));
}
