//! Where requests begin and end, whatever the packets.

use bytes::BytesMut;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ranknode_protocol::{Frame, FrameCodec, Request, limits};
use tokio_util::codec::Decoder;

fn describe(frame: Frame) -> String {
    match frame {
        Frame::Request(request) => {
            format!("{}({})", request.func_name(), request.params().collect::<Vec<_>>().join(","))
        }
        Frame::Refused(error) => format!("error {}", error.code.number()),
        Frame::Hangup(error) => format!("hangup {:?}", error.map(|error| error.code.number())),
    }
}

fn decode<'a>(packets: impl IntoIterator<Item = &'a [u8]>) -> Vec<String> {
    let (mut codec, mut buffer, mut frames) = (FrameCodec::default(), BytesMut::new(), Vec::new());
    for packet in packets {
        buffer.extend_from_slice(packet);
        while let Ok(Some(frame)) = codec.decode(&mut buffer) {
            let hangs_up = matches!(frame, Frame::Hangup(_));
            frames.push(describe(frame));
            if hangs_up {
                return frames;
            }
        }
    }
    while let Ok(Some(frame)) = codec.decode_eof(&mut buffer) {
        frames.push(describe(frame));
    }
    frames
}

#[track_caller]
fn assert_frames(input: impl AsRef<[u8]>, expected: &[&str]) {
    assert_eq!(decode([input.as_ref()]), expected, "in one packet");
    assert_eq!(decode(input.as_ref().chunks(1)), expected, "byte by byte");
}

const PING: &str = r#"{"func_name":"Ping"}"#;

#[test]
fn a_request_uses_up_only_itself() {
    assert_frames(format!("{PING}{PING} {PING}\r\n\n\u{feff}{PING}"), &["Ping()"; 4]);
    assert_frames(
        r#"{"func_name":"A","params":["}\"{\\",{"a":[]}]}"#,
        &[r#"A("}\"{\\",{"a":[]})"#],
    );
}

#[test]
fn a_nul_between_requests_is_blank() {
    assert_frames(format!("{PING}\r\0\r\n{PING}\0"), &["Ping()"; 2]);
}

#[test]
fn a_pretty_printed_request_may_start_lines_with_braces() {
    assert_frames(
        "{\n\"func_name\": \"A\",\n\"x\":\n{},\n\"params\": [\n{},\n{}\n]\n}\n",
        &["A({},{})"],
    );
}

#[test]
fn a_broken_line_gets_one_error_and_the_next_is_read_afresh() {
    let broken = [
        "hello",
        "GET lost",
        r#"[{"func_name":"Nested"}]"#,
        r#"{"func_name":"A",}"#,
        r#"{"func_name":"A",}} and more"#,
        r#"{"func_name":"A"#,
        r#"{"func_name":"A\"#,
        r#"{"func_name":"A""#,
        r#"{"func_name":"A","#,
        r#"{"func_name":"A","params":[1"#,
        r#"{"func_name":"A","params":[1}"#,
        r#"{"func_name":"A","params":1]}"#,
        r#"{"a":[1},{"func_name":"Nested"}]}"#,
        "{\n  \"func_name\": \"A\",\n}",
    ];
    for line in broken {
        assert_frames(format!("{line}\n{PING}\n"), &["error 1", "Ping()"]);
        assert_frames(line, &["error 1"]);
    }
    assert_frames(b"{\"func_name\":\"\xff\"}\n", &["error 1"]);
}

#[test]
fn a_caller_that_sends_no_newline_goes_on_after_a_bad_object() {
    assert_frames(
        format!(r#"{{"params":[1}}{PING}{{"func_name":5}}{PING}"#),
        &["error 1", "Ping()", "error 1", "Ping()"],
    );
}

#[test]
fn an_http_request_hangs_up_before_its_body() {
    for start in
        ["POST / HTTP/1.1", "GET /x HTTP/1.0", "OPTIONS * HTTP/1.1", "POST http://a/ HTTP/1.1"]
    {
        assert_frames(format!("{start}\r\n\r\n{PING}"), &["hangup None"]);
    }
}

#[test]
fn limits_are_exact_and_cost_one_error() {
    let nested =
        |depth: usize| format!(r#"{{"x":{}{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1));
    assert_frames(nested(limits::NESTING), &["()"]);
    assert_frames(nested(limits::NESTING + 1) + PING, &["error 6", "Ping()"]);
    assert_frames(format!("{{\"x\":{}\n{PING}", "[".repeat(9999)), &["error 6", "Ping()"]);

    let sized = |bytes: usize| format!(r#"{{"x":"{}"}}"#, "a".repeat(bytes - 8));
    assert_frames(sized(limits::REQUEST_BYTES), &["()"]);
    assert_frames(sized(limits::REQUEST_BYTES + 1) + PING, &["error 6", "Ping()"]);
    let with_nested =
        format!("{{\"x\":\"{}\",\"y\":\n{PING}\n}}\n{PING}", "a".repeat(limits::REQUEST_BYTES));
    assert_frames(with_nested, &["error 6", "Ping()"]);
}

#[test]
fn an_endless_line_is_hung_up_on() {
    let packet = [b'a'; 1 << 16];
    let endless = std::iter::repeat_n(&packet[..], limits::SKIPPED_BYTES / packet.len() + 1);
    assert_eq!(decode(endless), ["error 1", "hangup None"]);
}

#[test]
fn silence_breaks_an_open_object_and_closes_a_stalled_line() {
    let cases = [
        ("{\"a\":[\n", limits::LINE_END_SILENCE, Some("error 1")),
        ("{\"a\":[", limits::MID_LINE_SILENCE, Some("hangup Some(1)")),
        ("junk", limits::LINE_END_SILENCE, None),
    ];
    for (input, patience, verdict) in cases {
        let (mut codec, mut buffer) = (FrameCodec::default(), BytesMut::from(input));
        while let Ok(Some(_)) = codec.decode(&mut buffer) {}
        assert_eq!(codec.patience(&buffer), Some(patience));
        assert_eq!(codec.decode_silence(&mut buffer).map(describe).as_deref(), verdict);
        assert_eq!(codec.patience(&buffer), None);
    }
}

fn cut<'a>(mut bytes: &'a [u8], sizes: &[usize]) -> Vec<&'a [u8]> {
    let mut packets = Vec::new();
    for &size in sizes.iter().cycle() {
        if bytes.is_empty() {
            break;
        }
        let (packet, rest) = bytes.split_at(size.min(bytes.len()));
        packets.push(packet);
        bytes = rest;
    }
    packets
}

fn fragment() -> impl Strategy<Value = Vec<u8>> {
    let words = vec![
        "{", "}", "[", "]", "\"", "\\", ":", ",", "\n", " ", "1", "\u{feff}", "GET ", "/", PING,
    ];
    prop_oneof![9 => prop::sample::select(words).prop_map(Vec::from), 1 => any::<u8>().prop_map(|byte| vec![byte])]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(9528),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn requests_survive_any_packets(
        calls in prop::collection::vec((".{0,9}", prop::collection::vec(".{0,9}", 0..4), any::<bool>()), 0..6),
        sizes in prop::collection::vec(1..40usize, 1..8),
    ) {
        let (mut stream, mut expected) = (BytesMut::new(), Vec::new());
        for (name, params, has_newline) in calls {
            let request = params.iter().fold(Request::new(name), Request::param);
            request.write_to(&mut stream);
            stream.truncate(stream.len() - usize::from(!has_newline));
            expected.push(describe(Frame::Request(request)));
        }
        prop_assert_eq!(decode(cut(&stream, &sizes)), expected);
    }

    #[test]
    fn any_bytes_give_the_same_frames_in_any_packets(
        fragments in prop::collection::vec(fragment(), 0..60),
        sizes in prop::collection::vec(1..9usize, 1..8),
    ) {
        let stream = fragments.concat();
        prop_assert_eq!(decode(cut(&stream, &sizes)), decode([&stream[..]]));
    }
}
