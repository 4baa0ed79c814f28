//! Requests on a real socket: pipelined, broken, slow and half closed.

use serde_json::{Value, json};

use crate::{column, one_node};

const PING: &str = r#"{"func_name":"Ping"}"#;

#[test]
fn pipelined_calls_take_effect_in_order_and_a_half_closed_caller_gets_every_reply() {
    let (_redis, _node, mut wire) = one_node();
    let pair = |number| {
        let set = json!({ "func_name": "SetPlayer", "params": [1, format!("name {number}")] });
        format!(r#"{set}{{"func_name":"ListBoards"}}{{"func_name":"GetPlayer","params":[1]}}"#)
    };
    wire.send((0..400).map(pair).collect::<String>());
    let replies = wire.finish();
    assert_eq!(replies.len(), 1_200);
    for (number, replies) in replies.chunks(3).enumerate() {
        assert_eq!(replies[2]["data"][0]["player_name"], format!("name {number}"));
    }
}

#[test]
fn a_broken_line_gets_one_error_and_the_next_is_read_afresh() {
    let (_redis, _node, mut wire) = one_node();
    wire.send(format!(
        "\u{feff}{PING}\r\n\r\nnot json {{}}\n{{\"func_name\":\"Ping\"\n{PING}\n{{\"open\":"
    ));
    assert_eq!(column(&Value::from(wire.finish()), "errorcode"), json!([0, 1, 1, 0, 1]));
}

#[test]
fn an_object_left_open_at_a_lines_end_is_refused_after_a_silence() {
    let (_redis, _node, mut wire) = one_node();
    wire.send("{\"func_name\":\"Ping\"\r\n");
    assert!(wire.line().contains("nothing more came for 2 s"));
    assert_eq!(wire.ok("Ping", json!([])), "pong");
}

#[test]
fn a_request_stalled_in_mid_line_ends_its_connection() {
    let (_redis, _node, mut wire) = one_node();
    wire.send(r#"{"func_name":"Pi"#);
    assert!(wire.line().contains("nothing more came for 30 s"));
    assert_eq!(wire.line(), "");
}

#[test]
fn a_web_page_cannot_post_a_call() {
    let (_redis, node, mut wire) = one_node();
    wire.send(
        "POST / HTTP/1.1\r\nHost: localhost\r\n\r\n{\"func_name\":\"DeletePlayer\",\"params\":[1]}",
    );
    assert_eq!(wire.line(), "");
    assert_eq!(node.wire().ok("GetPlayer", json!([1]))["lv"], 1);
}

#[test]
fn an_error_names_the_method_or_the_parameter() {
    let (_redis, _node, mut wire) = one_node();
    wire.refused(
        "AddPlayerExp",
        json!([4]),
        3,
        "AddPlayerExp(player_id, exp) takes 2 parameters, got 1",
    );
    wire.refused("AddPlayerExp", json!([1.9, 1]), 3, "player_id: expected a 64-bit integer");
    wire.refused("AddPlayerExp", json!([1, 1e30]), 3, "exp: expected a number");
    wire.refused(
        "Reserve",
        json!(["a", 1, { "user": 1 }]),
        3,
        "no option \"user\"; the options are user_id",
    );
    wire.refused("Reserve", json!(["a".repeat(129), 1]), 6, "the limit is 128");
    wire.refused("Reserv", json!([]), 2, "did you mean Reserve?");
}

#[test]
fn list_methods_reflects_docs_parameters_and_schemas() {
    let (_redis, _node, mut wire) = one_node();
    let methods = wire.ok("ListMethods", json!([]));
    let reserve =
        methods.as_array().unwrap().iter().find(|method| method["name"] == "Reserve").unwrap();
    assert!(reserve["doc"].as_str().unwrap().starts_with("Sells `quantity` units"));
    assert_eq!(column(&reserve["params"], "name"), json!(["good_id", "quantity", "options"]));
    assert_eq!(column(&reserve["params"], "optional"), json!([false, false, true]));
    assert_eq!(reserve["params"][1]["schema"]["minimum"], 0);
    assert_eq!(reserve["returns"]["type"], "integer");
}
