//! The lists of who is banned.

use ranknode_testbed::Wire;
use serde_json::{Value, json};

use crate::one_node;

fn banned(wire: &mut Wire, method: &str, board: Option<&str>) -> Vec<i64> {
    let (mut ids, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let params =
            board.map(Value::from).into_iter().chain([json!({ "cursor": cursor, "count": 40 })]);
        let mut page = wire.ok(method, params.collect());
        let listed = page["banned"].as_array().unwrap().iter();
        ids.extend(listed.map(|id| id.as_str().unwrap().parse::<i64>().unwrap()));
        cursor = page["next"].take();
        if cursor.is_null() {
            ids.sort_unstable();
            return ids;
        }
    }
}

#[test]
fn each_kind_of_ban_has_a_list_of_its_own() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b"]));
    for board in ["b", "lv"] {
        wire.pipeline((0..600).map(|id| ("BanMember", json!([board, id, true]))));
    }
    wire.pipeline((590..610).map(|id| ("BanUser", json!([id, true]))));
    for board in ["b", "lv"] {
        wire.ok("BanMember", json!([board, 599, false]));
        assert_eq!(banned(&mut wire, "ListBannedMembers", Some(board)), Vec::from_iter(0..599));
    }
    assert_eq!(banned(&mut wire, "ListBannedUsers", None), Vec::from_iter(590..610));
    wire.refused("ListBannedMembers", json!(["none"]), 4, "no such board");
    wire.refused("ListBannedUsers", json!([{ "cursor": "-1" }]), 3, "cursor");
}
