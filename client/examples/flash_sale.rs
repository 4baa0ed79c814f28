//! A flash sale whose payments can fail or time out, which puts their units back on sale.
//!
//! With a node running: `cargo run --example flash_sale [HOST:PORT]`

use std::time::Duration;

use anyhow::Context;
use futures_util::future::try_join_all;
use ranknode_client::types::{HoldOptions, HoldState, StockOptions};
use ranknode_client::{Client, Error};
use tokio::time::sleep;

const UNITS: i64 = 10;
const SECONDS_TO_PAY: i64 = 2;

#[derive(Clone, Copy)]
enum Payment {
    Prompt,
    Declined,
    Late,
}

async fn order(client: &Client, good: &str, buyer: i64, payment: Payment) -> Result<(), Error> {
    let order = format!("order-{buyer}");
    let options = HoldOptions::default().user_id(buyer).ttl_seconds(SECONDS_TO_PAY);
    let hold = client.hold(good, &order, 1, options).await?;
    if let Some(reason) = hold.reason {
        println!("{order}: refused, {reason}");
        return Ok(());
    }
    let hold = match payment {
        Payment::Declined => client.cancel_hold(good, &order).await?,
        Payment::Prompt => client.confirm_hold(good, &order).await?,
        Payment::Late => {
            sleep(Duration::from_secs(SECONDS_TO_PAY as u64 + 1)).await;
            client.confirm_hold(good, &order).await?
        }
    };
    // Only the state that comes back says whether the buyer has the unit.
    let next_step = match hold.state {
        HoldState::Confirmed => "ship it",
        HoldState::Expired => "give the payment back",
        _ => "nothing to do",
    };
    println!("{order}: {}, {next_step}", hold.state);
    Ok(())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:9528".to_owned());
    let client = Client::builder().address(address).connect().await?;
    let good = format!("sword-{:x}", rand::random::<u32>());
    client.set_stock(&good, UNITS, StockOptions::default().per_user_limit(Some(1.into()))).await?;

    println!("the rush");
    let payments = [Payment::Prompt, Payment::Declined, Payment::Late].into_iter().cycle();
    try_join_all(
        (1..=12).zip(payments).map(|(buyer, payment)| order(&client, &good, buyer, payment)),
    )
    .await?;
    println!("latecomers");
    try_join_all((13..=22).map(|buyer| order(&client, &good, buyer, Payment::Prompt))).await?;

    let stock = client.get_stock(&good).await?.context("the good is gone")?;
    println!("sold {} of {}, {} held", stock.released, stock.total, stock.held);
    Ok(())
}
