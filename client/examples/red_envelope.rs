//! An envelope that its host pays for, and that pays its grabbers.
//!
//! With a node running: `cargo run --example red_envelope [HOST:PORT]`

use std::time::Duration;

use futures_util::future::try_join_all;
use ranknode_client::Client;
use ranknode_client::types::{BalanceOptions, EnvelopeState, SendEnvelopeOptions};

const AMOUNT: i64 = 10_000;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:9528".to_owned());
    let client = Client::builder().address(address).connect().await?;
    // Each run has a currency of its own. The tag keeps the envelope with it on a Cluster.
    let currency = format!("coins-{:x}", rand::random::<u32>());
    let envelope = format!("{{{currency}}}party");
    client.credit("host", &currency, AMOUNT, BalanceOptions::default().reason("top-up")).await?;

    // Eight shares and five guests, so three shares go back to the host when the time is up.
    let options = SendEnvelopeOptions::default().ttl_seconds(2);
    client.send_envelope(&envelope, "host", &currency, AMOUNT, 8, options).await?;
    let guests = Vec::from_iter((1..=5).map(|guest| format!("guest-{guest}")));
    try_join_all(guests.iter().map(|guest| client.grab(guest, &envelope))).await?;
    while client
        .get_envelope(&envelope)
        .await?
        .is_some_and(|sent| sent.state == EnvelopeState::Open)
    {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }

    let mut total = 0;
    for user in guests.iter().map(String::as_str).chain(["host"]) {
        let balance = client.get_balances(user, &[(&currency).into()]).await?[&currency];
        println!("{user:8} {balance:>5}");
        total += balance;
    }
    println!("the wallets hold {total} coins");
    Ok(())
}
