//! Daily, weekly and monthly boards.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use ranknode_testbed::{Node, Redis, Wire};
use serde_json::{Value, json};

use crate::{column, fields, in_millis, one_node};

const DAY: i64 = 86_400_000;

fn members(wire: &mut Wire, period: &str) -> Value {
    column(&wire.ok("GetRange", json!(["b", 0, 1_000, { "period": period }]))["entries"], "member")
}

fn day_of(time: &str) -> &str {
    &time[..10]
}

#[test]
fn a_day_ends_at_the_boards_midnight_whatever_the_nodes_zones() {
    let redis = Redis::start();
    let nodes = ["America/Los_Angeles", "Pacific/Kiritimati"]
        .map(|zone| Node::start_in_shell(&format!("export TZ={zone}"), &["--redis", &redis.url()]));
    let [mut west, mut east] = nodes.each_ref().map(Node::wire);
    west.ok("CreateBoard", json!(["b", { "period": "daily", "timezone": "Asia/Shanghai" }]));
    let (day, next) = (in_millis(-4 * DAY), in_millis(-3 * DAY));
    west.ok("SubmitScore", json!(["b", "A", 1, { "at": format!("{}T15:59:59Z", day_of(&day)) }]));
    east.ok("SubmitScore", json!(["b", "B", 1, { "at": format!("{}T16:00:00Z", day_of(&day)) }]));
    assert_eq!(
        [members(&mut east, day_of(&day)), members(&mut west, day_of(&next))],
        [json!(["A"]), json!(["B"])]
    );
}

#[test]
fn the_week_across_new_year_is_one_period() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b", { "period": "weekly", "keep": 1_000 }]));
    for day in ["2025-12-28", "2025-12-31", "2026-01-01", "2026-01-05"] {
        wire.ok("SubmitScore", json!(["b", day, 1, { "at": format!("{day}T12:00:00Z") }]));
    }
    assert_eq!(members(&mut wire, "2026-W01"), json!(["2025-12-31", "2026-01-01"]));
}

/// Lua has its own arithmetic for this, which must agree with the time zone database at every boundary.
#[test]
fn both_sides_of_every_midnight_of_a_year_fall_in_the_calendars_period() {
    let (_redis, _node, mut wire) = one_node();
    let zones = ["America/New_York", "America/Santiago", "Australia/Lord_Howe"];
    let cadences = [("daily", "%F"), ("weekly", "%G-W%V"), ("monthly", "%Y-%m")];
    for (name, (cadence, format)) in
        zones.into_iter().flat_map(|zone| cadences.map(|cadence| (zone, cadence)))
    {
        let (board, zone) = (format!("{name} {cadence}"), TimeZone::get(name).unwrap());
        wire.ok(
            "CreateBoard",
            json!([board, { "period": cadence, "timezone": name, "keep": 400 }]),
        );
        let today = Timestamp::now().to_zoned_datetime(zone.clone()).date();
        let midnights =
            (1..370).map(|ago| (today - ago.days()).to_zoned_datetime(zone.clone()).unwrap());
        let moments: Vec<_> =
            midnights.flat_map(|midnight| [&midnight - 1.millisecond(), midnight]).collect();
        let calls = moments.iter().enumerate().flat_map(|(member, moment)| {
            let (at, period) =
                (moment.timestamp().to_string(), moment.strftime(format).to_string());
            [
                ("SubmitScore", json!([board, member, 1, { "at": at }])),
                ("GetRanks", json!([board, [member], { "period": period }])),
            ]
        });
        for (moment, values) in moments.iter().zip(wire.pipeline(calls).chunks(2)) {
            assert_eq!(values[1]["entries"], json!([values[0]]), "{board} at {moment}");
        }
    }
}

#[test]
fn a_final_period_never_changes() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b", { "period": "daily" }]));
    let (then, earlier) = (in_millis(-2 * DAY), in_millis(-3 * DAY));
    wire.pipeline([&then, &earlier].map(|at| ("SubmitScore", json!(["b", "A", 1, { "at": at }]))));
    let period = wire.ok("FinalizePeriod", json!(["b", day_of(&then)]));
    assert_eq!(
        fields(&period, "starts_at final"),
        json!([format!("{}T00:00:00Z", day_of(&then)), true])
    );

    wire.refused("SubmitScore", json!(["b", "B", 2, { "at": then }]), 5, "final");
    wire.refused("RemoveScore", json!(["b", "A", { "period": day_of(&then) }]), 5, "final");
    wire.ok("BanMember", json!(["b", "A", true]));
    assert_eq!(
        [members(&mut wire, day_of(&then)), members(&mut wire, day_of(&earlier))],
        [json!(["A"]), json!([])]
    );
    let periods = wire.ok("ListPeriods", json!(["b"]));
    assert_eq!(column(&periods, "final"), json!([false, true, false]));
    wire.refused("FinalizePeriod", json!(["b", periods[0]["period"]]), 5, "has not ended");
}

#[test]
fn only_so_many_past_periods_are_kept() {
    let (redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["b", { "period": "daily", "keep": 5 }]));
    let old = in_millis(-4 * DAY);
    wire.ok("SubmitScore", json!(["b", "A", 1, { "at": old }]));
    wire.refused(
        "SubmitScore",
        json!(["b", "A", 1, { "at": in_millis(-7 * DAY) }]),
        5,
        "no longer kept",
    );
    wire.refused("SubmitScore", json!(["b", "A", 1, { "at": in_millis(DAY) }]), 3, "future");
    // As if three days had passed.
    redis.run::<()>("HSET ranknode:board:b keep 2");
    wire.refused("GetRange", json!(["b", 0, 1, { "period": day_of(&old) }]), 4, "no longer kept");
    wire.ok("SubmitScore", json!(["b", "B", 1]));
    assert_eq!(redis.run::<Vec<String>>("KEYS ranknode:ranking:*").len(), 1);
}
