//! `ranknode-cli load`.

use std::fs;

use ranknode_testbed::{Node, Run, Wire};
use serde_json::{Value, json};

use crate::{all_pages, column, fields, in_millis, one_node};

const CLEAN: &str = "member,score,metadata,at\n\
    玩家甲,5,,2026-03-01T08:00:02Z\n\
    \"Doe, J\",5,\"{\"\"car\"\":7}\",2026-03-01T08:00:01Z\n\
    007,-3,,2026-03-01T08:00:00Z\n\
    76561198000000001,5,,2026-03-01T16:00:02+08:00\n";

fn load(node: &Node, words: &str, file: impl AsRef<[u8]>) -> Run {
    let path = node.process.path("file.csv");
    fs::write(&path, file).unwrap();
    node.cli(&Vec::from_iter(["load"].into_iter().chain(words.split(' ')).chain(path.to_str())))
}

fn entries(wire: &mut Wire, board: &str) -> Value {
    wire.ok("GetRange", json!([board, 0, 10_000]))["entries"].take()
}

fn top(node: &Node, board: &str) -> String {
    node.cli(&["top", board, "--format", "csv"]).succeeded()
}

#[test]
fn a_file_as_a_spreadsheet_saves_it_gives_the_same_board() {
    let (_redis, node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["clean"]));
    load(&node, "clean", CLEAN).succeeded();
    let clean = entries(&mut wire, "clean");
    assert_eq!(column(&clean, "member"), json!(["Doe, J", "玩家甲", "76561198000000001", "007"]));
    assert_eq!(clean[0]["metadata"], json!({ "car": 7 }));

    let with =
        |delimiter: &str| CLEAN.replace(',', delimiter).replace(&format!("Doe{delimiter}"), "Doe,");
    let utf16 =
        format!("\u{feff}{}", with("\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let reordered = " AT ,Score,Notes,MEMBER,Metadata\n2026-03-01 08:00:02 UTC,+5,, 玩家甲\n\
        2026-03-01 08:00:01Z,5.0,\"two\nlines\", \"Doe; J\",{\"car\": 7}\n\
        2026-03-01 08:00:00Z,-3,,007,\n2026-03-01 08:00:02Z,5.00,,76561198000000001,,";
    let texts = [
        with(";"),
        with("\t"),
        format!("sep=;\r\n{}", with(";")),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!("\n,,,\n{}", CLEAN.replace('\n', "\n\n,,,\n \n")),
        reordered.replace(r#" "Doe; J""#, r#""Doe, J""#),
    ];
    for (number, file) in texts.map(String::into_bytes).into_iter().chain([utf16]).enumerate() {
        wire.ok("CreateBoard", json!([number]));
        load(&node, &number.to_string(), file).succeeded();
        assert_eq!(entries(&mut wire, &number.to_string()), clean, "file {number}");
    }
}

#[test]
fn a_doubtful_file_names_its_line_and_writes_nothing() {
    let (redis, node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b"]));
    wire.ok("CreateBoard", json!(["league", { "group_size": 1 }]));
    wire.ok("CreateBoard", json!(["weekly", { "period": "weekly" }]));
    wire.ok("SubmitScore", json!(["league", "ann", 1]));
    let before = redis.dump();
    let late = String::from_iter((0..2_500).map(|number| format!("m{number},1\r\n")));
    let timed = |at| format!("member,score,at\nann,1,2026-03-01T08:00Z\nbob,1,{at}");
    for (words, file, cause) in [
        (
            "b",
            "Season 1\n\nmember;score\nann;1".into(),
            "line 1: this is above the header, which is on line 3",
        ),
        (
            "b",
            "name,points\nann,1".into(),
            "line 1: expected a header with the columns member, score",
        ),
        ("b", "member,score,Score\nann,1,2".into(), "line 1: there are two columns score"),
        (
            "b",
            "member,score\nann,1\nbob,2\nTotal,3".into(),
            "line 4: this is the sum of the other rows",
        ),
        ("b", "member,score\n".into(), "no rows"),
        ("b", "\n".into(), "it is empty"),
        (
            "b",
            format!("member,score\r\n{late}\r\n7.6561E+16,1"),
            "line 2503: member: a spreadsheet seems to have rewritten",
        ),
        (
            "b",
            "member;score\nann;1.000".into(),
            "line 2: score: expected an integer in plain digits",
        ),
        ("b", "member,score\nann,1,000".into(), "line 2: it has more cells than the header"),
        (
            "b",
            "member,score\nann,9007199254740992".into(),
            "line 2: score: expected an integer from",
        ),
        ("b", "member,score\nann,\n".into(), "line 2: score: is empty"),
        ("b", "member,score\nann,1\nbob,1\n ann,2".into(), r#"line 4: "ann" is on line 2 too"#),
        ("b", "score,member\n1,\"ann\n2,bob\n".into(), "line 2: a quote is opened here"),
        (
            "b",
            "member,score,note\nann,5,\"best\nbob,6,x\ncy,7,\"ok\"".into(),
            "line 2: a quote is opened here",
        ),
        ("b", "member,score\nann,5\n\"Ace\" Bob,5".into(), "line 3: a quote is opened here"),
        ("b", "member,score,\nann,1,500,".into(), "line 2: it has more cells than the header"),
        ("b", "member;score\n1.501;5".into(), "line 2: member: a spreadsheet seems"),
        (
            "b --timezone UTC",
            timed("2026-03-01 08:00[Asia/Shanghai]"),
            "line 3: at: expected a time",
        ),
        (
            "league",
            "member,score,group\nbob,1,2\nann,1,3".into(),
            r#"line 3: group: "ann" is in group 1"#,
        ),
        ("b", "member,score,metadata\nann,1,hello".into(), "line 2: metadata: expected JSON"),
        (
            "b",
            "member,score,subscore\nann,1,1".into(),
            "line 2: subscore: the board has no subscores",
        ),
        ("b", timed("2026-03-01 08:00"), r#"line 3: at: "2026-03-01 08:00" has no time zone"#),
        ("b", timed("01/03/2026"), "line 3: at: expected a time with its year first"),
        ("b", timed(""), "line 3: at: is empty, but other rows have one"),
        ("b --timezone Europe/Berlin", timed("2026-10-25 02:30"), "line 3: at: the clocks changed"),
        ("weekly", timed(&in_millis(0)), "line 2: at: this is not in the current period"),
        (
            "league",
            "member,score,group\nann,1,1\nbob,1,1".into(),
            "line 3: group: 1 has more members",
        ),
        (
            "lv",
            "player_id,player_name,lv\n7.6561E+16,ann,2".into(),
            "line 2: player_id: a spreadsheet",
        ),
        (
            "lv",
            "player_id,player_name,lv\n7,ann,2\n8,bob,0".into(),
            "line 3: lv: expected an integer from 1",
        ),
    ] {
        load(&node, words, file).failed_with(cause);
    }
    load(&node, "b", b"member,score\nann,1\nRen\xe9,1").failed_with("line 3: this is not UTF-8");
    load(&node, "weekyl", CLEAN).failed_with("weekly");
    assert_eq!(redis.dump(), before);
}

#[test]
fn ties_keep_their_order_over_many_pages_and_a_second_load_changes_nothing() {
    let (_redis, node, mut wire) = one_node();
    wire.ok(
        "CreateBoard",
        json!(["b", { "operator": "sum", "period": "monthly", "max_submissions": 1 }]),
    );
    let row = |number: i64| (number % 3, number % 7, format!("m{number}"));
    let line = |(score, second, member)| format!("{member},{score},2020-01-01 00:00:0{second}\n");
    let file = "member,score,at\n".to_owned() + &String::from_iter((0..2_500).map(row).map(line));
    let mut expected = Vec::from_iter((0..2_500).map(row));
    expected.sort_by_key(|&(score, second, _)| (-score, second));
    let period = &in_millis(-40 * 86_400_000)[..7];
    for counts in ["new: 2500, replaced: 0", "new: 0, replaced: 2500"] {
        let report = load(&node, &format!("b --timezone UTC --period {period}"), &file).succeeded();
        assert_eq!(report, format!("scores loaded into b in {period}: 2500, {counts}\n"));
        let page = wire.ok("GetRange", json!(["b", 0, 9_999, { "period": period }]));
        let found =
            page["entries"].as_array().unwrap().iter().map(|entry| fields(entry, "score member"));
        assert!(found.eq(expected.iter().map(|(score, _, member)| json!([score, member]))));
    }
    let log = all_pages(&mut wire, "ListAdminCalls", "calls", json!({}));
    assert_eq!(log.as_array().unwrap().len(), 1 + 2 * 3);
}

#[test]
fn what_top_writes_loads_back_the_same() {
    let (_redis, node, mut wire) = one_node();
    let members = [
        "=1+1",
        "'tis",
        "-5",
        " ann ",
        "a\"b,c;d",
        "two\r\nlines",
        "7.6561E+16",
        "玩家",
        "007",
        "gone",
        "member",
    ];
    let metadata = [
        json!({ "a": [1, "x,y"] }),
        json!(-1),
        json!("text"),
        json!("x".repeat(2_000)),
        Value::Null,
    ];
    for (name, rules) in [
        ("plain", json!({ "order": "asc" })),
        ("league", json!({ "group_size": 3, "subscore": "desc", "ties": "shared" })),
    ] {
        let copy = format!("{name}-copy");
        wire.pipeline([name, &copy].map(|board| ("CreateBoard", json!([board, rules]))));
        // The metadata makes a thousand rows larger than a request.
        let many = (0..if name == "plain" { 1_000 } else { 0 })
            .map(|number| (number.to_string(), &metadata[3]));
        let named = members.iter().map(|&member| member.to_owned()).zip(metadata.iter().cycle());
        wire.pipeline(named.chain(many).zip(0..).map(|((member, metadata), number)| {
            let subscore = (name == "league").then_some(number % 4 / 3);
            (
                "SubmitScore",
                json!([name, member, number % 2, { "metadata": metadata, "subscore": subscore }]),
            )
        }));
        wire.pipeline(["'tis", "gone"].map(|member| ("RemoveScore", json!([name, member]))));
        wire.ok("SubmitScore", json!([name, "'twas", 1]));
        load(&node, &copy, top(&node, name)).succeeded();
        assert_eq!(top(&node, &copy), top(&node, name));
    }
}

#[test]
fn players_load_from_their_own_columns_or_from_top() {
    let ((_redis, node, mut wire), (_other_redis, other, _)) = (one_node(), one_node());
    let file =
        "Player ID;Player Name;Lv;Exp\n76561198000000001;=Ann;3;40\n4;Bob;3;\n-7;;9;0\n8;New;1;5\n";
    for _ in 0..2 {
        load(&node, "lv", file).succeeded();
        let players = wire.ok("GetPlayerByLvRank", json!([0, 0]));
        assert_eq!(column(&players, "player_id"), json!([-7, 76_561_198_000_000_001_i64, 4]));
        assert_eq!(fields(&players[1], "player_name lv exp"), json!(["=Ann", 3, 40]));
    }
    assert_eq!(wire.ok("GetPlayer", json!([8]))["exp"], 5);
    wire.ok("SetPlayer", json!([4, "Bob", { "online": false }]));
    load(&other, "lv", top(&node, "lv")).succeeded();
    assert_eq!(top(&other, "lv"), top(&node, "lv"));
}
