//! Parameters are read exactly, or refused with the cause.

use std::fmt::Debug;

use ranknode_protocol::params::{Exp, Metadata, Name, Param, Score};
use ranknode_protocol::types::*;
use ranknode_protocol::{ErrorCode, Json, Time};
use serde::de::DeserializeOwned;

fn code<T: Param>(json: &str) -> Option<ErrorCode> {
    T::parse(json).err().map(|error| error.code)
}

#[test]
fn integers_keep_every_digit_in_any_notation() {
    let cases = [
        ("5.0", 5),
        ("1e2", 100),
        ("1E+2", 100),
        ("1200e-2", 12),
        ("-0.0", 0),
        ("0e999999", 0),
        ("15947634569000323.0", 15_947_634_569_000_323),
        ("-9223372036854775808", i64::MIN),
        ("9.223372036854775807e18", i64::MAX),
    ];
    for (json, number) in cases {
        assert_eq!(<i64 as Param>::parse(json), Ok(number), "{json}");
    }
}

#[test]
fn what_is_not_an_exact_integer_in_range_is_refused() {
    for json in [
        "1.9",
        "1e30",
        "1e-1",
        "1e99999999999",
        "9223372036854775808",
        "\"1\"",
        "true",
        "null",
        "[1]",
    ] {
        assert_eq!(code::<i64>(json), Some(ErrorCode::ParameterNotMatch), "{json}");
    }
    assert_eq!(code::<Score>("-9007199254740991"), None);
    assert_eq!(code::<Score>("9007199254740992"), Some(ErrorCode::ParameterNotMatch));
}

#[test]
fn exp_drops_its_fraction_toward_zero() {
    for (json, points) in [("7.9", 7), ("-7.9", -7), ("0.99999999999999999999", 0), ("1.55e1", 15)]
    {
        assert_eq!(Exp::parse(json), Ok(points.into()), "{json}");
    }
    assert_eq!(code::<Exp>("1e30"), Some(ErrorCode::ParameterNotMatch));
}

#[test]
fn a_name_is_a_string_or_an_integer() {
    for json in ["7", "7.0", "\"7\""] {
        assert_eq!(Name::parse(json), Ok("7".into()));
    }
    assert_eq!(Name::parse("18446744073709551615"), Ok("18446744073709551615".into()));
    for json in ["\"\"", "\"a\\u0000\"", "1.5", "null", "{}"] {
        assert_eq!(code::<Name>(json), Some(ErrorCode::ParameterNotMatch), "{json}");
    }
    assert_eq!(code::<Name>(&format!("\"{}\"", "a".repeat(128))), None);
    assert_eq!(code::<Name>(&format!("\"{}\"", "玩".repeat(43))), Some(ErrorCode::LimitExceeded));
}

#[test]
fn metadata_becomes_one_line_and_is_otherwise_untouched() {
    let metadata =
        Metadata::parse("{\n \"z\": \"a \\\" \\\\\",\n \"a\": [ 12345678901234567890.10 ]\n}")
            .unwrap();
    assert_eq!(metadata.as_json(), r#"{"z":"a \" \\","a":[12345678901234567890.10]}"#);
}

#[test]
fn options_tell_null_from_absent_and_name_what_is_wrong() {
    let options = StockOptions::parse(r#"{"Per_User_Limit":null}"#).unwrap();
    assert_eq!((options.per_user_limit, options.opens_at), (Some(None), None));

    let unknown = StockOptions::parse(r#"{"limit":1}"#).unwrap_err();
    assert_eq!(
        unknown.message,
        r#"there is no option "limit"; the options are per_user_limit, opens_at, closes_at, price, currency, limit_period, timezone"#
    );
    let no_offset = StockOptions::parse(r#"{"opens_at":"2026-03-01T08:00:00"}"#).unwrap_err();
    assert!(no_offset.message.starts_with("opens_at: expected an RFC 3339 time"), "{no_offset}");
}

#[test]
fn times_are_returned_in_utc() {
    assert_eq!(
        Time::parse("\"2026-03-01 08:00:00.25+08:00\"").unwrap().to_string(),
        "2026-03-01T00:00:00.25Z"
    );
}

#[test]
fn strings_are_escaped_as_go_escapes_them() {
    assert_eq!(
        Json::of("<玩&>\u{2028}\n").unwrap().as_bytes(),
        r#""\u003c玩\u0026\u003e\u2028\n""#.as_bytes()
    );
}

#[test]
fn a_word_from_a_later_release_can_be_read_in_a_reply_but_is_no_parameter() {
    fn check<T: Param + DeserializeOwned + PartialEq + Debug>(fallback: T) {
        assert_eq!(Json::of("teleported").unwrap().parse::<T>().unwrap(), fallback);
        assert_eq!(code::<T>(r#""teleported""#), Some(ErrorCode::ParameterNotMatch));
    }
    check(Cadence::Other);
    check(EnvelopeState::Other);
    check(EventKind::Other);
    check(HoldState::Other);
    check(Operator::Other);
    check(Order::Other);
    check(RefusalReason::Other);
    check(Role::Other);
    assert!("other".parse::<Role>().is_err());
}
