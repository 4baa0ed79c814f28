//! Boards that start and end, and whose periods turn at any hour.

use jiff::civil::DateTime;
use jiff::{Span, ToSpan};
use ranknode_testbed::wait_until;
use serde_json::{Value, json};

use crate::{column, fields, in_millis, one_node};

const DAY: i64 = 86_400_000;

/// Lua has its own arithmetic for this, which must agree with the time zone database at every turn.
#[test]
fn periods_turn_at_the_local_time_of_the_start_across_clock_changes() {
    let (_redis, _node, mut wire) = one_node();
    let cases: [(&str, &str, &str, i64, Span, i64); 8] = [
        ("America/New_York", "2025-01-07T04:00", "weekly", 1, 7.days(), 60),
        // The clock jumps over the first of these times, and shows the second twice.
        ("America/New_York", "2025-01-01T02:30", "daily", 1, 1.day(), 370),
        ("America/New_York", "2025-01-01T01:30", "daily", 1, 1.day(), 370),
        ("America/Santiago", "2025-01-01T00:00", "daily", 1, 1.day(), 370),
        ("America/Santiago", "2025-01-01T23:30", "daily", 1, 1.day(), 370),
        ("Australia/Lord_Howe", "2025-01-05T02:15", "weekly", 13, 91.days(), 6),
        ("Europe/Berlin", "2023-12-31T02:30", "monthly", 1, 1.month(), 24),
        ("Asia/Shanghai", "2020-08-30T05:00:00.250", "monthly", 3, 3.months(), 20),
    ];
    for (board, (zone, start, cadence, every, length, count)) in cases.into_iter().enumerate() {
        let start: DateTime = start.parse().unwrap();
        let turns: Vec<_> = (0..=count).map(|number| start + length * number).collect();
        let instant = |turn: &DateTime| turn.in_tz(zone).unwrap().timestamp();
        let options = json!({
            "period": cadence, "every": every, "timezone": zone, "keep": 1_000,
            "starts_at": instant(&turns[0]).to_string(), "ends_at": instant(&turns[count as usize]).to_string(),
        });
        wire.ok("CreateBoard", json!([board, options]));
        let mut periods = Vec::new();
        for turns in turns.windows(2) {
            let (name, first, end) =
                (turns[0].date().to_string(), instant(&turns[0]), instant(&turns[1]));
            let moments = [first, first + 45.minutes(), end - 1.millisecond()];
            let scores = moments.map(|at| {
                ("SubmitScore", json!([board, at.to_string(), 1, { "at": at.to_string() }]))
            });
            let read = ("GetRange", json!([board, 0, 9, { "period": name }]));
            let page = wire.pipeline(scores.into_iter().chain([read])).pop().unwrap();
            assert_eq!(
                column(&page["entries"], "member"),
                json!(moments.map(|at| at.to_string())),
                "{zone}"
            );
            assert_eq!(page["period"], name);
            periods.push(json!({ "period": name, "starts_at": first.to_string(), "ends_at": end.to_string(), "final": false }));
        }
        periods.reverse();
        assert_eq!(wire.ok("ListPeriods", json!([board])), json!(periods), "{zone}");
    }
}

#[test]
fn a_preview_has_the_periods_that_the_board_would_have_and_stores_nothing() {
    let (redis, _node, mut wire) = one_node();
    let mut preview =
        |count: i64, options: &Value| wire.ok("PreviewPeriods", json!([count, options]));
    let ending = json!({
        "period": "monthly", "timezone": "Europe/Berlin",
        "starts_at": "2099-01-31T09:00:00Z", "ends_at": "2099-04-10T00:00:00Z",
    });
    let periods = preview(9, &ending);
    assert_eq!(column(&periods, "period"), json!(["2099-01-31", "2099-02-28", "2099-03-31"]));
    assert_eq!(
        fields(&periods[2], "starts_at ends_at"),
        json!(["2099-03-31T08:00:00Z", "2099-04-10T00:00:00Z"])
    );
    assert_eq!(preview(9, &json!({})), json!([]));

    let running = [
        json!({ "period": "monthly", "timezone": "Asia/Shanghai" }),
        json!({ "period": "weekly", "every": 3, "timezone": "America/Santiago", "starts_at": "2025-01-01T03:30:00Z" }),
    ];
    let previews = running.each_ref().map(|options| preview(100, options));
    assert_eq!(redis.run::<Vec<String>>("KEYS ranknode:[bz]*"), [""; 0]);
    for (board, (options, periods)) in running.iter().zip(previews).enumerate() {
        let periods = periods.as_array().unwrap();
        assert!(
            periods.len() == 100
                && periods.windows(2).all(|pair| pair[0]["ends_at"] == pair[1]["starts_at"])
        );
        wire.ok("CreateBoard", json!([board, options]));
        // A period may have turned since the preview.
        assert!(periods[..2].contains(&wire.ok("ListPeriods", json!([board]))[0]), "{options}");
    }
    wire.refused("PreviewPeriods", json!([1, { "every": 2 }]), 3, "every needs a period");
}

#[test]
fn a_period_goes_by_its_first_date_and_by_no_other() {
    let (_redis, _node, mut wire) = one_node();
    let options =
        json!({ "period": "monthly", "starts_at": "2025-01-31T12:00:00Z", "keep": 1_000 });
    wire.ok("CreateBoard", json!(["b", options]));
    wire.ok("GetRange", json!(["b", 0, 1, { "period": "2025-02-28" }]));
    for name in ["2025-02-27", "2025-03-28", "2024-12-31", "2025-02", "2025-W05"] {
        wire.refused("GetRange", json!(["b", 0, 1, { "period": name }]), 3, "first local date");
    }
    wire.refused("GetRange", json!(["b", 0, 1, { "period": "2999-01-31" }]), 4, "has not begun");
}

#[test]
fn a_board_takes_only_scores_that_were_made_between_its_start_and_its_end() {
    let (_redis, _node, mut wire) = one_node();
    wire.ok("CreateBoard", json!(["soon", { "starts_at": in_millis(DAY), "period": "daily" }]));
    wire.refused("SubmitScore", json!(["soon", "ann", 1]), 5, "before the board's starts_at");
    assert_eq!(wire.ok("GetRange", json!(["soon", 0, 9]))["period"], in_millis(DAY)[..10]);

    let (start, end) = (in_millis(-DAY), in_millis(300));
    wire.ok("CreateBoard", json!(["b", { "starts_at": start, "ends_at": end }]));
    wait_until("the end", || wire.call("SubmitScore", json!(["b", "early", 1]))["errorcode"] == 5);
    wire.refused("SubmitScore", json!(["b", "ann", 1, { "at": end }]), 5, "has ended");
    wire.refused(
        "SubmitScore",
        json!(["b", "ann", 1, { "at": in_millis(-2 * DAY) }]),
        5,
        "starts_at",
    );
    wire.ok("SubmitScore", json!(["b", "late", 1, { "at": start }]));
    wire.ok("UpdateBoard", json!(["b", { "ends_at": in_millis(DAY) }]));
    wire.ok("SubmitScore", json!(["b", "ann", 1]));
}

#[test]
fn the_last_period_of_an_ended_board_stays_the_current_one() {
    let (_redis, _node, mut wire) = one_node();
    let end = "2025-06-04T12:00:00Z";
    wire.ok("CreateBoard", json!(["b", { "period": "weekly", "keep": 0, "ends_at": end }]));
    wire.ok("SubmitScore", json!(["b", "ann", 1, { "at": "2025-06-03T00:00:00Z" }]));
    assert_eq!(
        fields(&wire.ok("GetRange", json!(["b", 0, 9])), "period total"),
        json!(["2025-W23", 1])
    );
    assert_eq!(
        fields(&wire.ok("FinalizePeriod", json!(["b", "2025-W23"])), "ends_at final"),
        json!([end, true])
    );
    wire.refused(
        "UpdateBoard",
        json!(["b", { "ends_at": "2025-06-01T00:00:00Z" }]),
        5,
        "a period after",
    );
}

#[test]
fn a_board_shows_its_options_and_takes_changes() {
    let (_redis, _node, mut wire) = one_node();
    let mut options = json!({
        "order": "asc", "operator": "sum", "period": "daily", "timezone": "Asia/Tokyo", "keep": 3,
        "starts_at": "2025-01-01T00:00:00Z", "ends_at": "2999-01-01T00:00:00Z", "every": 2, "subscore": "desc",
        "ties": "shared", "group_size": 30, "max_submissions": 5, "metadata": { "title": "杯 <1>" },
        "rewards": [{ "to_rank": 1, "amount": 9_007_199_254_740_991_i64 }],
    });
    let shown = |options: &Value| {
        let mut board = options.clone();
        (board["board"], board["final"]) = ("b".into(), false.into());
        board
    };
    assert_eq!(wire.ok("GetBoard", json!(["b"])), Value::Null);
    assert_eq!(wire.ok("CreateBoard", json!(["b", options])), shown(&options));
    assert_eq!(wire.ok("CreateBoard", json!(["b", options])), wire.ok("ListBoards", json!([]))[0]);
    for name in [
        "every",
        "ends_at",
        "subscore",
        "ties",
        "group_size",
        "max_submissions",
        "metadata",
        "rewards",
    ] {
        let mut other = options.clone();
        other[name] = Value::Null;
        wire.refused("CreateBoard", json!(["b", other]), 5, "other options");
    }
    let changes = json!({
        "ends_at": "2998-01-01T00:00:00Z", "keep": 9, "max_submissions": 6, "metadata": [1],
        "rewards": [{ "to_rank": 2, "amount": 3 }],
    });
    changes.as_object().unwrap().iter().for_each(|(name, value)| options[name] = value.clone());
    assert_eq!(wire.ok("UpdateBoard", json!(["b", changes])), shown(&options));
    assert_eq!(wire.ok("UpdateBoard", json!(["b"])), wire.ok("GetBoard", json!(["b"])));
    assert_eq!(wire.ok("UpdateBoard", json!(["b", { "rewards": [] }]))["rewards"], Value::Null);
    let removed = wire.ok(
        "UpdateBoard",
        json!(["b", { "ends_at": null, "max_submissions": null, "metadata": null }]),
    );
    assert_eq!(
        fields(&removed, "ends_at max_submissions metadata keep"),
        json!([null, null, null, 9])
    );
    wire.refused(
        "UpdateBoard",
        json!(["b", { "ends_at": "2024-01-01T00:00:00Z" }]),
        3,
        "after starts_at",
    );
    wire.refused("UpdateBoard", json!(["b", { "order": "desc" }]), 3, "there is no option");
    wire.refused("UpdateBoard", json!(["none", { "keep": 1 }]), 4, "no such board");
    wire.refused("UpdateBoard", json!(["lv", { "keep": 1 }]), 5, "built in");
    wire.refused("FinalizeBoard", json!(["lv"]), 5, "built in");
    assert_eq!(fields(&wire.ok("GetBoard", json!(["lv"])), "ties final"), json!(["first", false]));
}

#[test]
fn options_that_make_no_sense_together_are_refused_with_the_reason() {
    let (_redis, _node, mut wire) = one_node();
    let (now, reward) = (in_millis(0), |to_rank| json!({ "to_rank": to_rank, "amount": 1 }));
    for (options, code, reason) in [
        (json!({ "every": 2, "starts_at": now }), 3, "every needs a period"),
        (json!({ "every": 2, "period": "daily" }), 3, "every needs starts_at"),
        (json!({ "starts_at": now, "ends_at": now }), 3, "ends_at must be after starts_at"),
        (json!({ "rewards": [reward(3), reward(3)] }), 3, "to_rank must rise"),
        (json!({ "rewards": [{ "to_rank": 1 }] }), 3, "amount: is missing"),
        (json!({ "rewards": (1..=101).map(reward).collect::<Value>() }), 6, "the limit is 100"),
        (json!({ "period": "daily", "keep": 0, "rewards": [reward(1)] }), 3, "rewards need a keep"),
        (json!({ "group_size": 0 }), 3, "group_size"),
    ] {
        wire.refused("CreateBoard", json!(["b", options]), code, reason);
    }
    wire.pipeline([
        ("CreateBoard", json!(["b"])),
        ("CreateBoard", json!(["league", { "group_size": 2 }])),
    ]);
    wire.refused("SubmitScore", json!(["b", "ann", 1, { "subscore": 1 }]), 3, "no subscores");
    wire.refused("GetRange", json!(["b", 0, 1, { "group": 1 }]), 3, "no groups");
    wire.refused("GetRange", json!(["league", 0, 1]), 3, "give {group}");
    let far = wire.ok("GetRange", json!(["league", 0, 1, { "group": 1_i64 << 50 }]));
    assert_eq!(fields(&far, "total groups"), json!([0, 0]));
}

#[test]
fn a_later_end_drops_no_period_unless_the_call_gives_keep() {
    let (_redis, _node, mut wire) = one_node();
    let options = json!({ "period": "daily", "ends_at": in_millis(-20 * DAY), "rewards": [{ "to_rank": 1, "amount": 5 }] });
    wire.ok("CreateBoard", json!(["b", options]));
    wire.ok("SubmitScore", json!(["b", "ann", 1, { "at": in_millis(-22 * DAY) }]));
    let period = wire.ok("ListPeriods", json!(["b"]))[1]["period"].take();
    wire.ok("FinalizePeriod", json!(["b", period]));
    for ends_at in [json!(in_millis(DAY)), json!(null)] {
        wire.refused(
            "UpdateBoard",
            json!(["b", { "ends_at": ends_at }]),
            5,
            "give keep too, which must be 2",
        );
    }
    wire.ok("UpdateBoard", json!(["b", { "ends_at": in_millis(-15 * DAY) }]));
    wire.ok("UpdateBoard", json!(["b", { "ends_at": in_millis(DAY), "keep": 30 }]));
    assert_eq!(
        wire.ok("ListRewards", json!(["b", { "period": period }]))["rewards"][0]["member"],
        "ann"
    );
}
