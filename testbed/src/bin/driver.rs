//! The Rust client's program for the conformance suite. `src/driver.rs` describes what it does.

#![allow(clippy::unwrap_used, reason = "a panic is how the suite fails")]

use std::env;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures_util::future::join_all;
use ranknode_client::types::{
    BalanceOptions, BoardChanges, BoardOptions, CartItem, HoldOptions, Order, PeriodOptions,
    PlayerOptions, ReadEventsOptions, ReserveOptions, Reward, ScoreOptions, SendEnvelopeOptions,
    Split, StockOptions,
};
use ranknode_client::{Client, Error, Metadata, Request, Time, calls};
use tokio::runtime::Runtime;

fn main() -> Result<(), Error> {
    let words: Vec<_> = env::args().skip(1).collect();
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["fork", good] => fork(good),
        words => new_runtime().block_on(run(words)),
    }
}

fn new_runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

async fn run(words: &[&str]) -> Result<(), Error> {
    match words {
        ["abandon", count] => {
            for _ in 0..count.parse().unwrap() {
                connect().await?.get_level_curve().await?;
            }
            tokio::task::spawn_blocking(|| std::io::stdin().lines().count()).await.unwrap();
            println!("0");
        }
        ["reserve", good, request_id @ ..] => {
            println!("{}", reserve(good, request_id).await.unwrap_or_else(describe));
        }
        ["trade", good, workers] => trade(&connect().await?, good, workers.parse().unwrap()).await,
        ["tour"] => tour(&connect().await?).await?,
        ["follow", count, cursor @ ..] => {
            follow(&connect().await?, count.parse().unwrap(), cursor).await?;
        }
        other => panic!("there is no task {other:?}"),
    }
    Ok(())
}

async fn connect() -> Result<Client, Error> {
    let duration = |variable| Duration::from_millis(env::var(variable).unwrap().parse().unwrap());
    let mut builder =
        Client::builder().patience(duration("PATIENCE_MS")).deadline(duration("DEADLINE_MS"));
    builder = match env::var("NODES").unwrap().as_str() {
        "" => builder.consul(""),
        nodes => nodes.split(' ').fold(builder, |builder, node| builder.address(node)),
    };
    builder =
        env::var("SERVICE").into_iter().fold(builder, |builder, name| builder.consul_service(name));
    builder = env::var("TOKEN").into_iter().fold(builder, |builder, token| builder.token(token));
    builder = env::var_os("CA_FILE")
        .into_iter()
        .fold(builder, |builder, file| builder.tls(Some(file.into())));
    builder.connect().await
}

fn describe(error: Error) -> String {
    match error {
        Error::Refused(refusal) => format!("refused {}", refusal.code.number()),
        Error::Unknown { request_id, cause, .. } => format!("unknown {request_id} because {cause}"),
        Error::Unavailable(cause) => format!("unavailable: {cause}"),
        other => panic!("{other}"),
    }
}

async fn reserve(good: &str, request_id: &[&str]) -> Result<String, Error> {
    let request = Request::new("Reserve").param(good).param(1);
    let request = request_id.iter().copied().fold(request, Request::with_request_id);
    let request = request.with_request_ttl(env::var("REQUEST_TTL").unwrap().parse().unwrap());
    let outcome = connect().await?.pipeline_outcomes([request]).await.remove(0);
    Ok(format!("sold {} {}", outcome.result?.parse::<i64>().unwrap(), outcome.replayed))
}

async fn trade(client: &Client, good: &str, workers: usize) {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    std::thread::spawn(|| IS_ENDING.store(std::io::stdin().lines().count() == 0, Relaxed));
    let buy = |worker| {
        let (client, good) = (client.clone(), good.to_owned());
        tokio::spawn(async move {
            let mut sold = 0;
            for order in (0..).take_while(|_| !IS_ENDING.load(Relaxed)) {
                let buyer = ReserveOptions::default().user_id(format!("{worker}-{order}"));
                sold += client.reserve(&good, 1, buyer).await.unwrap();
            }
            sold
        })
    };
    println!(
        "{}",
        join_all((0..workers).map(buy)).await.into_iter().map(Result::unwrap).sum::<i64>()
    );
}

fn fork(good: &str) -> Result<(), Error> {
    let buy = async |client: &Client| client.reserve(good, 1, ReserveOptions::default()).await;
    let runtime = new_runtime();
    let client = runtime.block_on(connect())?;
    for _ in 0..3 {
        if let fork::Fork::Parent(child) = fork::fork().unwrap() {
            assert_eq!(fork::waitpid(child).unwrap(), 0);
            continue;
        }
        new_runtime().block_on(async {
            assert!(
                matches!(buy(&client).await, Err(Error::Setup(cause)) if cause.contains("fork"))
            );
            println!("{}", buy(&connect().await.unwrap()).await.unwrap());
            std::process::exit(0)
        });
    }
    runtime.block_on(client.ping())?;
    drop(runtime);
    let outcome = new_runtime().block_on(buy(&client));
    assert!(matches!(outcome, Err(Error::Setup(cause)) if cause.contains("runtime")));
    Ok(())
}

async fn tour(client: &Client) -> Result<(), Error> {
    let offline = PlayerOptions::default().online(false);
    let player = client.set_player(76_561_198_000_000_001, "玩家", offline).await?;
    let missing = client.get_player(404).await?;
    println!("{} {} {} {}", player.player_id, player.player_name, player.online, missing.is_none());
    let end: Time = "2100-01-01T08:00+08:00".parse().unwrap();
    let options = BoardOptions::default().order(Order::Asc).keep(0).ends_at(end);
    let board = client.create_board("cup", options.rewards([Reward::new(3, 50)])).await?;
    let end = board.ends_at.unwrap().millis() / 1_000;
    println!("{} {} {end} {}", board.order, board.keep, board.rewards.unwrap()[0].amount);
    let board = client.update_board("cup", BoardChanges::default().ends_at(None)).await?;
    let options = ScoreOptions::default().metadata(Metadata::of(&0).unwrap());
    let entry = client.submit_score("cup", "ann", -7, options).await?;
    let (is_endless, metadata) = (board.ends_at.is_none(), entry.metadata.unwrap().unescaped());
    println!(
        "{is_endless} {} {} {metadata} {}",
        board.rewards.unwrap().len(),
        entry.score,
        entry.subscore.is_none()
    );
    client.set_stock("sword", 5, StockOptions::default()).await?;
    let cart = client.hold_cart("c1", &[CartItem::new("sword", 2)], HoldOptions::default()).await?;
    let nobody = client.get_ranks("cup", &[], PeriodOptions::default()).await?;
    println!("{} {} {}", cart.state, cart.items[0].quantity, nobody.entries.len());
    let exp = calls::gain_exp(player.player_id, 150);
    let sword = calls::reserve("sword", 1, ReserveOptions::default().user_id("ann"));
    let (sold, gain, _) = client.atomic((sword, exp.clone(), calls::add_stock("sword", 1))).await?;
    let failure =
        client.atomic((exp, calls::reserve("sword", 99, ReserveOptions::default()))).await;
    let exp = client.run(calls::get_player(player.player_id)).await?.unwrap().exp;
    println!("{sold} {} {} {exp}", gain.player.player_id, describe(failure.unwrap_err()));
    client
        .credit("ann", "coins", (1 << 53) - 1, BalanceOptions::default().reason("top-up"))
        .await?;
    let equal = SendEnvelopeOptions::default().split(Split::Equal);
    let envelope = client.send_envelope("e", "ann", "coins", 90, 3, equal).await?;
    let balances = client.get_balances("ann", &["coins".into(), "gems".into()]).await?;
    println!("{} {} {}", envelope.currency.unwrap(), balances["coins"], balances["gems"]);
    let too_long = client.set_player(1, &"x".repeat(17 << 20), PlayerOptions::default()).await;
    println!("{}", describe(too_long.unwrap_err()));
    Ok(())
}

async fn follow(client: &Client, mut count: usize, cursor: &[&str]) -> Result<(), Error> {
    let mut cursor = cursor.first().map(|cursor| cursor.to_string());
    while count > 0 {
        let wait = ReadEventsOptions::default().wait_ms(1_000);
        let page = client.read_events_with(cursor.as_deref(), count as i64, wait).await?;
        page.events.iter().for_each(|event| println!("{}", event.amount));
        (count, cursor) = (count - page.events.len(), Some(page.next));
    }
    println!("{}", cursor.unwrap());
    Ok(())
}
