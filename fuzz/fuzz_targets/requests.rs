//! Any bytes make the same frames however they are cut, and any parameter is read or refused.
//!
//! `cargo +nightly fuzz run requests -- -dict=fuzz/requests.dict -max_total_time=600`

#![no_main]

use bytes::BytesMut;
use libfuzzer_sys::fuzz_target;
use ranknode_protocol::params::{Count, Exp, Metadata, Name, Param, PlayerName, Score};
use ranknode_protocol::{CallError, Frame, FrameCodec, Reply, Request, Time, types};
use tokio_util::codec::Decoder;

fuzz_target!(|input: &[u8]| {
    let frames = decode([input]);
    for packet_bytes in [1, 7] {
        assert_eq!(format!("{frames:?}"), format!("{:?}", decode(input.chunks(packet_bytes))));
    }
    for frame in frames {
        match frame {
            Frame::Request(request) => check_request(&request),
            Frame::Refused(error) | Frame::Hangup(Some(error)) => check_reply("", error),
            Frame::Hangup(None) => {}
        }
    }
    // Few inputs are whole requests, so the input is also tried as one parameter.
    if let Ok(value) = serde_json::from_slice::<&serde_json::value::RawValue>(input) {
        check_param("", value.get());
    }
});

fn decode<'a>(packets: impl IntoIterator<Item = &'a [u8]>) -> Vec<Frame> {
    let (mut codec, mut buffer, mut frames) = (FrameCodec::default(), BytesMut::new(), Vec::new());
    for packet in packets {
        buffer.extend_from_slice(packet);
        while let Some(frame) = codec.decode(&mut buffer).unwrap() {
            frames.push(frame);
            if let Some(Frame::Hangup(_)) = frames.last() {
                return frames;
            }
        }
    }
    frames.extend(std::iter::from_fn(|| codec.decode_eof(&mut buffer).unwrap()));
    frames
}

/// The CLI sends on what it has read from a pipe, which must stay the same request.
fn check_request(request: &Request) {
    let mut sent = BytesMut::new();
    request.write_to(&mut sent);
    let [Frame::Request(again)] = &decode([&sent[..]])[..] else { panic!("{sent:?}") };
    let meaning = |request: &Request| {
        let params: Vec<_> = request.params().collect();
        format!("{:?}", (request.func_name(), params, request.request_id(), request.request_ttl()))
    };
    assert_eq!(meaning(request), meaning(again));
    request.params().for_each(|json| check_param(request.func_name(), json));
}

fn check_param(func_name: &str, json: &str) {
    let errors = [
        Count::parse(json).err(),
        Exp::parse(json).err(),
        Metadata::parse(json).err(),
        PlayerName::parse(json).err(),
        Time::parse(json).err(),
        Vec::<Name>::parse(json).err(),
        types::BoardOptions::parse(json).err(),
        types::EnvelopeOptions::parse(json).err(),
        types::HoldOptions::parse(json).err(),
        types::PeriodOptions::parse(json).err(),
        types::PlayerOptions::parse(json).err(),
        types::ReserveOptions::parse(json).err(),
        types::ScoreOptions::parse(json).err(),
        types::StockOptions::parse(json).err(),
    ];
    errors.into_iter().flatten().for_each(|error| check_reply(func_name, error));

    // A double holds every score, so it is a second opinion on our exact reading of the digits.
    if let Ok(score) = Score::parse(json) {
        assert_eq!(json.parse::<f64>(), Ok(score.get() as f64));
    }
}

/// Whatever a reply quotes, it is one line of JSON.
fn check_reply(func_name: &str, error: CallError) {
    let mut line = BytesMut::new();
    Reply::new(func_name, Err(error)).write_to(&mut line);
    assert_eq!(line.iter().position(|&byte| byte == b'\n'), Some(line.len() - 1));
    serde_json::from_slice::<serde_json::Value>(&line).unwrap();
}
