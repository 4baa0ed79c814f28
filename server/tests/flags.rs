//! What the server makes of its flags, before it needs any other server.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::process::Command;

/// Whether it succeeded, and all that it printed. It must leave nothing on disk.
fn run(flags: &str, variables: &[(&str, &str)]) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ranknode"));
    command.env_clear().envs(variables.iter().copied()).current_dir(&folder);
    let output = command.env("RANKNODE_HTTP", "0").args(flags.split(' ')).output().unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn flags_that_do_not_fit_together_are_refused_with_advice() {
    for (flags, advice) in [
        ("--listen 0.0.0.0:0", "--allow CIDR or --tokens FILE"),
        ("--listen 0 --consul", "--consul needs --redis"),
        ("--listen 0 --consul --redis localhost --advertise 0.0.0.0", "cannot list the wildcard"),
        ("--listen 0 --tokens absent", "cannot use --tokens absent"),
        ("--listen 0 --min-replicas 1", "needs --redis"),
        ("--listen 0 --redis http://:hunter2@localhost", "must start with redis://"),
        ("--listen 0 --ledger oracle://a:hunter2@localhost", "must start with sqlite://"),
        ("audit", "there is no store in ranknode-data"),
        ("import absent", "cannot read absent"),
    ] {
        let (succeeded, printed) = run(flags, &[]);
        assert!(
            !succeeded && printed.contains(advice) && !printed.contains("hunter2"),
            "{printed}"
        );
    }
}

#[test]
fn help_shows_no_password_from_the_environment() {
    let variables = ["RANKNODE_REDIS", "RANKNODE_LEDGER", "RANKNODE_CONSUL"]
        .map(|name| (name, "x://a:hunter2@b"));
    let (succeeded, help) = run("--help", &variables);
    assert!(succeeded && help.contains("RANKNODE_REDIS") && !help.contains("hunter2"), "{help}");
}

#[test]
fn completions_name_the_flags() {
    assert!(run("completions bash", &[]).1.contains("--min-replicas"));
}
