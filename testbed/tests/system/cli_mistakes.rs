//! `ranknode-cli` in the hands of someone who guesses, mistypes and interrupts.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use ranknode_testbed::{Node, Process, Proxy, Run, cli, program, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::{column, one_node};

fn run(node: &Node, words: &str) -> Run {
    node.cli(&words.split(' ').collect::<Vec<_>>())
}

#[test]
fn parameters_go_by_name_in_any_order() {
    let (_redis, node, mut wire) = one_node();
    run(&node, r#"call CreateEnvelope count=9 e1 900 {"split":"equal"}"#).succeeded();
    for words in
        ["user_id=ann e1", "envelope_id=e1 bob", "e1 User-Id=c=d", "ZXZl== e1", r#""user_id=x" e1"#]
    {
        run(&node, &format!("call Grab {words}")).succeeded();
    }
    run(&node, "call Grab usr_id=ann e1").failed_with("did you mean user_id?");
    run(&node, "call Grab user=ann e1").failed_with("did you mean user_id?");
    run(&node, "call SetPlayer 9 name=Bob").failed_with("did you mean player_name?");
    run(&node, "call GetAround arena user_id=ann 1")
        .failed_with("its parameters are board, member");
    run(&node, "call Grab user_id=a user_id=b e1").failed_with("twice");
    run(&node, r#"call Reserve g 1 user_id=a {"user_id":"b"}"#).failed_with("twice");
    run(&node, "call Grab user_id=a e1 e2").failed_with("no place");
    for words in ["Grab user_id=a", "Grab a e1 colour=red"] {
        let refused = run(&node, &format!("call {words}"));
        assert!(refused.code == 1 && refused.out.contains(r#""errorcode":3"#), "{refused:?}");
    }
    let grabs = wire.ok("ListGrabs", json!(["e1", 0, 9]));
    assert_eq!(
        column(&grabs["entries"], "user_id"),
        json!(["ann", "bob", "c=d", "ZXZl==", "user_id=x"])
    );
}

#[test]
fn a_method_needs_no_call_before_it() {
    let (_redis, node, _wire) = one_node();
    assert!(cli(&["GetPlayer", "4", "--addr", &node.address], "").succeeded().contains("玩家4"));
    assert!(run(&node, "GetPlayr 4").out.contains("did you mean GetPlayer?"));
    let unknown = run(&node, "getplayer 4");
    assert!(unknown.code == 2 && unknown.err.contains("`call METHOD`"), "{unknown:?}");
}

#[test]
fn top_suggests_a_board_and_shows_metadata_without_escapes() {
    let (_redis, node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["arena"]));
    run(&node, "top areana").failed_with(r#"did you mean "arena"?"#);
    run(&node, "top zzz").failed_with("CreateBoard");
    assert!(run(&node, "call SubmitScore Arena ann 1").out.contains("did you mean"));
    run(&node, r#"call SubmitScore arena ann 1 metadata={"clan":"\u73a9\u003c\u001b[2J"}"#)
        .succeeded();
    assert!(run(&node, "top arena").succeeded().contains(r#"{"clan":"玩<\u001b[2J"}"#));
}

#[test]
fn at_a_terminal_deleting_and_erasing_ask_first() {
    let node = Node::start(&[]);
    let at_terminal = |words: &str, typed: &str| {
        let mut python = Command::new("python3");
        python
            .args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"])
            .arg(program("ranknode-cli"));
        Run::of(python.args(["--addr", &node.address]).args(words.split(' ')), typed).succeeded()
    };
    for (words, typed) in
        [("DeletePlayer 1", "\n"), ("EraseUser 2", "no\n"), ("DeletePlayer 3", " Y\n")]
    {
        assert!(at_terminal(words, typed).contains("cannot be undone"));
    }
    assert!(!at_terminal("DeletePlayer 4 --yes", "").contains("cannot be undone"));
    run(&node, "DeletePlayer 5").succeeded();
    let left = node.wire().pipeline((1..=5).map(|id| ("GetPlayer", json!([id]))));
    assert_eq!(column(&left.into(), "player_id"), json!([1, 2, null, null, null]));
}

#[test]
fn piped_errors_give_the_line_of_their_request() {
    let (_redis, node, _wire) = one_node();
    let input = "{\"func_name\":\"Ping\"}\r\n\r\njunk\n{\"func_name\":\n\"Nope\"} {}\n{\"a\":1\n{\"b\":\"open\n\n{";
    let output = cli(&["--addr", &node.address], input).out;
    let place = |line: &str| {
        Some(line.parse::<Value>().unwrap()["error"].as_str()?.split(':').next()?.to_owned())
    };
    let places: Vec<_> = output.lines().filter_map(place).collect();
    assert_eq!(places, [3, 4, 5, 6, 7, 9].map(|number| format!("line {number}")), "{output}");
}

#[test]
fn a_pipe_that_is_interrupted_or_closed_says_how_far_it_got() {
    const REQUESTS: usize = 100_000;

    let (_redis, node, mut wire) = one_node();
    for good in ["interrupted", "closed", "stalled"] {
        wire.ok("SetStock", json!([good, REQUESTS]));
        let (file, request) =
            (node.process.path(good), json!({ "func_name": "Reserve", "params": [good, 1] }));
        fs::write(&file, format!("{request}\n").repeat(REQUESTS)).unwrap();
        let mut command = Command::new(program("ranknode-cli"));
        command.args(["--addr", &node.address]).stdin(File::open(file).unwrap());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
        replies.next().unwrap().unwrap();
        let mut replies = Some(replies).filter(|_| good != "closed");
        if replies.is_some() {
            kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        }
        let printed =
            replies.take_if(|_| good == "interrupted").map(|rest| 1 + rest.count() as u64);
        let ended = child.wait_with_output().unwrap();
        let sold = wire.ok("GetStock", json!([good]))["released"].as_u64().unwrap();
        let message = String::from_utf8(ended.stderr).unwrap();
        assert!(
            message.contains(&format!("sent {sold} requests, up to line {sold},")),
            "{sold}: {message}"
        );
        assert!(sold < REQUESTS as u64 && printed.is_none_or(|printed| printed == sold));
        assert_eq!(ended.status.code(), Some(5));
    }
}

#[test]
fn a_list_that_is_interrupted_does_not_pass_for_a_whole_one() {
    let node = Node::start(&[]);
    let proxy = Proxy::to(&node.address);
    for (words, method) in
        [(&["top", "--format", "csv"][..], "GetRange"), (&["history"], "ListEvents")]
    {
        proxy.lose_replies_to(method, 1_000);
        let mut listing = Process::start(|_| {
            let mut command = Command::new(program("ranknode-cli"));
            command.args(["--addr", &proxy.address]).args(words);
            command
        });
        wait_until("its call", || proxy.losses_left() < 1_000);
        assert_eq!(listing.end_with(Signal::INT).code(), Some(5));
        assert!(listing.log().contains("the list is not whole"), "{}", listing.log());
    }
}
