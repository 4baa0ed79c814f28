//! JSON as the encoders of other languages write it, and files as editors save them.

use std::fs;

use ranknode_testbed::{Node, Redis, Wire, ranknode};
use serde_json::{Value, json};

use crate::{assert_refused, column, one_node, replayed, start};

const STEAM_ID: i64 = 76_561_198_000_000_001;

/// Sends parameters and further fields as they are spelled, which `serde_json` would not keep.
fn spelled(wire: &mut Wire, method: &str, params: &str, fields: &str) -> Value {
    wire.send(format!(r#"{{"func_name":"{method}","params":{params}{fields}}}"#));
    wire.reply()
}

#[test]
fn an_id_that_an_encoder_may_have_rounded_is_refused() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateEnvelope", json!(["e", 100, 10]));
    for id in ["1.2345678901235e+15", "1e14", "-1E15", "9007199254740994.0", "7.6561198e16"] {
        for (method, params, fields) in [
            ("Grab", format!(r#"[{id},"e"]"#), String::new()),
            ("Reserve", format!(r#"["g",1,{{"user_id":{id}}}]"#), String::new()),
            ("GetPlayer", format!("[{id}]"), String::new()),
            ("AddPlayerExp", "[1,1]".to_owned(), format!(r#","request_id":{id}"#)),
        ] {
            assert_refused(&spelled(&mut wire, method, &params, &fields), 3, "as text");
        }
    }
    for (id, user) in [
        ("1e2", "100"),
        ("9.9e13", "99000000000000"),
        ("1.234567890123456e+15", "1234567890123456"),
        ("9007199254740992.0", "9007199254740992"),
        ("76561198000000001", "76561198000000001"),
    ] {
        assert_eq!(spelled(&mut wire, "Grab", &format!(r#"[{id},"e"]"#), "")["errorcode"], 0);
        assert_eq!(wire.ok("GetGrab", json!([user, "e"]))["user_id"], user);
    }
    assert_eq!(spelled(&mut wire, "SetStock", r#"["g",1e15]"#, "")["errorcode"], 0);
}

#[test]
fn an_empty_list_and_an_empty_object_stand_for_each_other() {
    let (_redis, node, mut wire) = one_node();
    assert_eq!(wire.ok("GetRanks", json!(["lv", {}]))["entries"], json!([]));
    wire.ok("SetStock", json!(["g", 5]));
    assert_eq!(spelled(&mut wire, "Reserve", r#"["g",1,[ ]]"#, "")["data"], json!([1]));
    wire.ok("CreateBoard", json!(["b", { "rewards": {} }]));
    assert_eq!(wire.ok("Ping", json!({})), "pong");
    assert_eq!(wire.ok("ListStock", json!({}))["stocks"][0]["available"], 4);
    for (method, params) in [("GetStock", json!({})), ("Ping", json!({ "a": 1 }))] {
        let reply = wire.call(method, params);
        assert_eq!((&reply["func_name"], &reply["errorcode"]), (&json!(""), &json!(1)));
    }
    wire.refused("GetRanks", json!(["lv", { "1": 1 }]), 3, "a list");
    wire.refused("Reserve", json!(["g", 1, ["ann"]]), 3, "an object");
    let piped = ranknode_testbed::cli(
        &["--addr", &node.address],
        r#"{"func_name":"GetStock","params":{}}"#,
    );
    assert!(piped.out.contains(r#""errorcode":1"#), "{piped:?}");
}

const METADATA: &str =
    r#"{"b":[1e15,{"y":"\"\\\u5355202612270001","x":0.50}],"a":76561198000000001}"#;
const EQUAL_METADATA: &str =
    r#"{"a":76561198000000001, "b":[1000000000000000,{"x":5e-1,"y":"\"\\单202612270001"}]}"#;
const OTHER_METADATA: &str =
    r#"{"a":76561198000000002,"b":[1e15,{"x":0.5,"y":"\"\\单202612270001"}]}"#;

#[test]
fn a_retry_whose_metadata_is_encoded_again_gets_the_first_reply() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b", { "operator": "sum" }]));
    for id in ["match-1".to_owned(), format!("~{}:1", "5e".repeat(16))] {
        for (method, params) in [
            ("SubmitScore", r#""b","ann",1"#),
            ("UpdateBoard", r#""b""#),
            ("CreateBoard", r#""new""#),
            ("CreateEnvelope", r#""e",10,2"#),
        ] {
            let mut send = |metadata| {
                let params = format!(r#"[{params},{{"metadata":{metadata}}}]"#);
                spelled(&mut wire, method, &params, &format!(r#","request_id":"{id}""#))
            };
            let first = send(METADATA);
            assert_eq!(first["errorcode"], 0, "{first}");
            assert_eq!(send(EQUAL_METADATA), replayed(&first));
            assert_refused(&send(OTHER_METADATA), 5, "other parameters");
        }
    }
    wire.send(json!({ "func_name": "GetRange", "params": ["b", 0, 1] }).to_string());
    let line = wire.line();
    assert!(line.contains(METADATA) && line.contains(r#""score":2"#), "{line}");
}

#[test]
fn making_a_thing_again_with_equal_metadata_changes_nothing() {
    let (_redis, _node, mut wire) = one_node();
    for (method, params) in [("CreateBoard", r#""b""#), ("CreateEnvelope", r#""e",10,2"#)] {
        let mut send = |metadata| {
            spelled(&mut wire, method, &format!(r#"[{params},{{"metadata":{metadata}}}]"#), "")
        };
        let first = send(METADATA);
        assert_eq!(send(EQUAL_METADATA), first);
        for other in [OTHER_METADATA, "{}", "null", r#""\ud800""#] {
            assert_refused(&send(other), 5, "other");
        }
    }
}

#[test]
fn the_limit_on_metadata_does_not_count_escapes() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b"]));
    let mut submit = |characters| {
        let params = format!(r#"["b","a",1,{{"metadata":"{}"}}]"#, r"\u73a9".repeat(characters));
        spelled(&mut wire, "SubmitScore", &params, "")
    };
    assert_eq!(submit(682)["data"][0]["metadata"], "玩".repeat(682));
    assert_refused(&submit(683), 6, "2051 bytes");
}

#[test]
fn a_request_id_counts_however_its_field_is_spelled() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("SetStock", json!(["g", 10]));
    for field in ["request-id", "Request-ID", "RequestId", "request id", "request_id"] {
        spelled(&mut wire, "Reserve", r#"["g",1]"#, &format!(r#","{field}":"o1""#));
    }
    assert_eq!(wire.ok("GetStock", json!(["g"]))["available"], 9);
    assert_refused(&spelled(&mut wire, "Ping", "[]", r#","request-ttl":0"#), 3, "request_ttl");
}

#[test]
fn a_time_is_read_as_people_type_it_but_needs_an_offset() {
    let (_redis, _node, mut wire) = one_node();
    for typed in [
        "2026-12-31 20:00 +08:00",
        " 2026-12-31 20:00:00 +0800 ",
        "2026-12-31 07:00 -05",
        "2026-12-31 12:00 UTC",
        "2026-12-31T12:00 Z",
    ] {
        let stock = wire.ok("SetStock", json!(["g", 1, { "opens_at": typed }]));
        assert_eq!(stock["opens_at"], "2026-12-31T12:00:00Z", "{typed}");
    }
    for typed in ["2026-12-31 20:00", "2026-12-31 +08:00", "2026-12-31 20:00 CST"] {
        wire.refused("SetStock", json!(["g", 1, { "opens_at": typed }]), 3, "offset");
    }
}

#[test]
fn string_ids_makes_every_player_id_text_and_leaves_metadata_alone() {
    let (_redis, _node, mut wire) = one_node();
    let id = STEAM_ID.to_string();
    wire.refused("GetPlayer", json!([id]), 3, "string_ids");
    let mut call = |method: &str, params: Value| {
        wire.exchange(&json!({ "func_name": method, "params": params, "string_ids": true }))
    };
    let name = r#"{"player_id":7,"#;
    let player = call("SetPlayer", json!([id, name, { "lv": 9 }]))["data"][0].take();
    assert_eq!((&player["player_id"], &player["player_name"]), (&json!(id), &json!(name)));
    assert_eq!(call("AddPlayerExp", json!([id, 0]))["data"][0], true);
    call("CreateBoard", json!(["b"]));
    let own = json!({ "player_id": 7, "player_name": "x", "exp": 0, "lv": 1, "online": true });
    call("SubmitScore", json!(["b", id, 1, { "metadata": own }]));
    for (method, params, pointer, expected) in [
        ("GetPlayer", json!([STEAM_ID]), "", &player),
        ("GainExp", json!([id, 0]), "/player", &player),
        ("GetPlayerByLvRank", json!([0, 1]), "/0", &player),
        ("GetRange", json!(["lv", 0, 1]), "/entries/0/metadata", &player),
        ("GetAround", json!(["lv", id, 1]), "/entries/0/metadata", &player),
        ("GetRanks", json!(["lv", [id]]), "/entries/0/metadata", &player),
        ("GetStandings", json!([id]), "/1/entry/metadata", &player),
        ("GetStandings", json!([id]), "/0/entry/metadata", &own),
        ("GetRange", json!(["b", 0, 1]), "/entries/0/metadata", &own),
    ] {
        assert_eq!(call(method, params)["data"][0].pointer(pointer), Some(expected), "{method}");
    }
    for bad in ["", "1.5", "1e3", "9223372036854775808", "seven"] {
        assert_refused(&call("GetPlayer", json!([bad])), 3, "64-bit integer");
    }
    assert_eq!(call("SetPlayer", json!(["-3", "x"]))["data"][0]["player_id"], "-3");
    assert_eq!(
        column(&wire.ok("GetPlayerByLvRank", json!([0, 1])), "player_id"),
        json!([STEAM_ID])
    );
}

#[test]
fn a_file_saved_as_utf_16_is_told_to_be_utf_8() {
    let (redis, folder) = (Redis::start(), tempfile::tempdir().unwrap());
    let (node, path) = (Node::on(&redis.url()), folder.path().join("file"));
    let path = path.to_str().unwrap();
    let backup = ranknode(&["export", "--redis", &redis.url()]).succeeded();
    for (mark, to_bytes) in [
        ("\u{feff}", u16::to_le_bytes as fn(u16) -> [u8; 2]),
        ("\u{feff}", u16::to_be_bytes),
        ("", u16::to_le_bytes),
    ] {
        let encode = |text: &str| -> Vec<u8> {
            [mark, text].concat().encode_utf16().flat_map(to_bytes).collect()
        };
        let mut wire = node.wire();
        wire.send(encode("{\"func_name\":\"Ping\"}\r\n{\"func_name\":\"Ping\"}\r\n"));
        let replies = wire.finish();
        assert_eq!(replies.len(), 2);
        replies.iter().for_each(|reply| assert_refused(reply, 1, "UTF-8"));

        fs::write(path, encode("admin 0123456789abcdef\r\n")).unwrap();
        start(&["--redis", &redis.url(), "--tokens", path]).failed_with("UTF-8");
        fs::write(path, encode(&backup)).unwrap();
        ranknode(&["import", path, "--redis", &redis.url(), "--namespace", "new"])
            .failed_with("UTF-8");
    }
}
