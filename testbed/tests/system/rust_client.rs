//! The Rust library's typed calls, under the names that users' programs have.

use std::time::Duration;

use ranknode_client::types::*;
use ranknode_client::{
    CallError, Client, ClientBuilder, Error, ErrorCode, Json, Metadata, Name, Request, Stream, Time,
};
use ranknode_testbed::Node;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[tokio::test]
async fn the_calls_on_players() -> Outcome {
    let node = Node::start(&["--demo-players", "false"]);
    let client = node.client().await;
    let options = PlayerOptions::default().lv(2).exp(90).online(false);
    assert_eq!(
        client.set_player(7, "ann", options).await?,
        Player::new(7, "ann".into(), 90, 2, false)
    );
    assert!(client.add_player_exp(7, 15).await?);
    let Player { player_id, player_name, exp, lv, online, .. } =
        client.get_player(7).await?.unwrap();
    assert_eq!((player_id, player_name.as_str(), exp, lv, online), (7, "ann", 5, 3, false));
    assert_eq!(client.get_player_by_lv_rank(0, 9).await?.len(), 1);
    assert!(client.delete_player(7).await?);
    assert_eq!(client.get_player(7).await?, None);
    Ok(())
}

#[tokio::test]
async fn the_calls_on_envelopes() -> Outcome {
    let node = Node::start(&[]);
    let client = node.client().await;
    let options = EnvelopeOptions::default().sender_id("host").ttl_seconds(60).split(Split::Equal);
    let Envelope { envelope_id, sender_id, amount, count, created_at, expires_at, .. } =
        client.create_envelope("e", 90, 3, options).await?;
    assert_eq!(
        (envelope_id.as_str(), sender_id.as_deref(), amount, count),
        ("e", Some("host"), 90, 3)
    );
    assert_eq!(expires_at.millis() - created_at.millis(), 60_000);
    assert_eq!(client.grab(7, "e").await?, 30);
    let Grab { user_id, amount, at, .. } = client.get_grab(7, "e").await?.unwrap();
    assert!(user_id == "7" && amount == Some(30) && at >= Some(created_at));
    let Grabs { total, entries, .. } = client.list_grabs("e", 0, 9).await?;
    assert_eq!((total, entries.len()), (1, 1));
    assert_eq!(client.get_envelope("e").await?.unwrap().state, EnvelopeState::Open);
    let Envelope { grabbed_count, remaining, refunded, state, luckiest, .. } =
        client.close_envelope("e").await?;
    assert_eq!((grabbed_count, remaining, refunded, state), (1, 0, 60, EnvelopeState::Closed));
    let Luckiest { user_id, amount, .. } = luckiest.unwrap();
    assert_eq!((user_id.as_str(), amount), ("7", 30));
    Ok(())
}

#[tokio::test]
async fn the_calls_on_stock_and_the_ledger() -> Outcome {
    let node = Node::start(&[]);
    let client = node.client().await;
    let opening: Time = "2020-01-01T00:00:00Z".parse()?;
    let rules =
        StockOptions::default().per_user_limit(Some(5.into())).opens_at(opening).closes_at(None);
    let Stock { good_id, per_user_limit, opens_at, closes_at, .. } =
        client.set_stock("g", 9, rules).await?;
    assert_eq!(
        (good_id.as_str(), per_user_limit, opens_at, closes_at),
        ("g", Some(5), Some(opening), None)
    );
    assert_eq!(client.reserve("g", 2, ReserveOptions::default().user_id("ann")).await?, 2);

    let by_ann = || HoldOptions::default().user_id("ann").ttl_seconds(60);
    let Hold { good_id, hold_id, user_id, quantity, state, expires_at, .. } =
        client.hold("g", "a", 1, by_ann()).await?;
    assert_eq!((good_id + &hold_id, user_id, quantity), ("ga".into(), Some("ann".into()), 1));
    assert!(state == HoldState::Held && expires_at.is_some());
    assert_eq!(client.hold("g", "b", 3, by_ann()).await?.reason, Some(RefusalReason::UserLimit));
    let Stock { total, released, held, available, .. } = client.get_stock("g").await?.unwrap();
    assert_eq!([total, released, held, available], [9, 2, 1, 6]);
    assert_eq!(client.confirm_hold("g", "a").await?.state, HoldState::Confirmed);
    assert_eq!(client.refund_hold("g", "a").await?.state, HoldState::Refunded);
    assert_eq!(client.cancel_hold("g", "c").await?.state, HoldState::Cancelled);
    assert_eq!(client.get_hold("g", "a").await?.unwrap().state, HoldState::Refunded);

    node.wait_until_drained();
    let Events { events, next, .. } = client.read_events(None, 4).await?;
    assert_eq!(events[1].kind, EventKind::Reserved);
    let last = client.read_events(Some(&next), 9).await?;
    let Event { event_id, at, .. } = last.events[0].clone();
    let (kind, user, hold) = (EventKind::HoldRefunded, Some("ann".into()), Some("a".into()));
    let refund = Event::new(event_id, kind, "g".into(), user, hold, 1, at);
    assert_eq!(last, Events::new(vec![refund], last.next.clone()));
    Ok(())
}

#[tokio::test]
async fn the_calls_on_boards() -> Outcome {
    let node = Node::start(&[]);
    let (client, now) = (node.client().await, PeriodOptions::default);
    let rules = BoardOptions::default().order(Order::Asc).operator(Operator::Sum).keep(1_000);
    let Board { board, order, operator, period, timezone, keep, .. } =
        client.create_board("b", rules.period(Cadence::Monthly).timezone("UTC")).await?;
    assert_eq!((order, operator, period), (Order::Asc, Operator::Sum, Some(Cadence::Monthly)));
    assert_eq!((board.as_str(), timezone.as_str(), keep), ("b", "UTC", 1_000));
    assert_eq!(client.list_boards().await?.len(), 2);

    let (metadata, start): (_, Time) = (Metadata::of(&[1])?, "2026-03-01T00:00:00Z".parse()?);
    let late = ScoreOptions::default().metadata(metadata.clone()).at(start);
    let entry = Entry::new(1, "ann".into(), 5, 100.0, Some(metadata));
    assert_eq!(client.submit_score("b", "ann", 5, late).await?, entry);
    let (page, march) =
        (Page::new(1, Some("2026-03".into()), vec![entry]), || now().period("2026-03"));
    assert_eq!(client.get_range("b", 0, 9, march()).await?, page);
    assert_eq!(client.get_around("b", "ann", 3, march()).await?, page);
    assert_eq!(client.get_ranks("b", &[Name::from("ann"), Name::from(7)], march()).await?, page);
    let period = Period::new("2026-03".into(), start, "2026-04-01T00:00:00Z".parse()?, true);
    assert_eq!(client.finalize_period("b", "2026-03").await?, period);
    assert_eq!(client.list_periods("b").await?.last(), Some(&period));

    client.submit_score("b", "bob", 1, ScoreOptions::default()).await?;
    assert!(client.remove_score("b", "bob", now()).await?);
    assert!(client.ban_member("b", "bob", true).await?);
    assert!(client.delete_board("b").await?);
    Ok(())
}

#[tokio::test]
async fn the_client_itself() -> Outcome {
    let node = Node::start(&[]);
    let builder: ClientBuilder = Client::builder().deadline(Duration::from_secs(30));
    let client = builder.patience(Duration::from_secs(9)).address(&node.address).connect().await?;
    assert_eq!((client.ping().await?, client.nodes()), ("pong".into(), vec![node.address.clone()]));

    let methods = client.list_methods().await?;
    let grab = methods.iter().find(|method| method.name == "Grab").unwrap();
    assert_eq!(grab.signature(), "Grab(user_id, envelope_id)");
    assert_eq!(grab.role, Some(Role::Write));
    assert_eq!(client.status().await?.store.partitions, 1);

    let add = || Request::new("AddPlayerExp").param(1).param(7);
    client.with_request_id("r", Duration::from_secs(60)).call(add()).await?;
    let outcomes = client
        .pipeline([add().with_request_id("r").with_request_ttl(60), Request::new("Nope")])
        .await;
    let [Ok(value), Err(Error::Refused(CallError { code, message, .. }))] = &outcomes[..] else {
        panic!("{outcomes:?}")
    };
    assert_eq!(
        (value, value.parse::<bool>()?, value.as_bytes()),
        (&Json::of(&true)?, true, &b"true"[..])
    );
    assert!(
        *code == ErrorCode::MethodNotFound && code.changed_nothing() && message.contains("Nope")
    );
    assert_eq!(client.get_player(1).await?.unwrap().exp, 7);

    let mut stream: Box<dyn Stream> = client.open_stream(&node.address).await?;
    stream.write_all(br#"{"func_name":"Ping"}"#).await?;
    assert_eq!(stream.read_u8().await?, b'{');
    let elsewhere = Client::builder().consul("ftp://agent").token("t").tls(None).connect().await;
    assert!(matches!(elsewhere, Err(Error::Setup(_))));
    let is_passing = |error: &Error| {
        matches!(
            error,
            Error::Unavailable(_)
                | Error::BadReply(_)
                | Error::Unknown { request_id: _, cause: _, .. }
        )
    };
    assert!(!is_passing(outcomes[1].as_ref().unwrap_err()));
    Ok(())
}
