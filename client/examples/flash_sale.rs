//! A flash sale whose buyers pay from their balances. Those who cancel or are too slow get their money back.
//!
//! With a node running: `cargo run --example flash_sale [HOST:PORT]`

use std::time::Duration;

use anyhow::Context;
use futures_util::future::try_join_all;
use ranknode_client::types::{BalanceOptions, HoldOptions, StockOptions};
use ranknode_client::{Client, Error};
use tokio::time::sleep;

const UNITS: i64 = 10;
const PRICE: i64 = 300;
const SECONDS_TO_DECIDE: i64 = 2;

#[derive(Clone, Copy)]
enum Buyer {
    Quick,
    Regretful,
    Slow,
    Poor,
}

struct Sale {
    client: Client,
    good: String,
    currency: String,
}

impl Sale {
    async fn order(&self, user: i64, buyer: Buyer) -> Result<(), Error> {
        let Self { client, good, currency } = self;
        let savings = if matches!(buyer, Buyer::Poor) { PRICE - 1 } else { 500 };
        client.credit(user, currency, savings, BalanceOptions::default().reason("top-up")).await?;

        let order = format!("order-{user}");
        let options = HoldOptions::default().user_id(user).ttl_seconds(SECONDS_TO_DECIDE);
        let hold = client.hold(good, &order, 1, options).await?;
        let outcome = match (hold.reason, buyer) {
            (Some(reason), _) => reason.as_str(),
            (None, Buyer::Regretful) => client.cancel_hold(good, &order).await?.state.as_str(),
            (None, buyer) => {
                if matches!(buyer, Buyer::Slow) {
                    sleep(Duration::from_secs(SECONDS_TO_DECIDE as u64 + 1)).await;
                }
                // Only the state that comes back says whether the buyer has the unit.
                client.confirm_hold(good, &order).await?.state.as_str()
            }
        };
        let balance = client.get_balances(user, &[currency.into()]).await?[currency];
        println!("{order}: {outcome}, {balance} of {savings} coins left");
        Ok(())
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:9528".to_owned());
    let client = Client::builder().address(address).connect().await?;
    // Each run has a currency of its own. The tag keeps the good with it on a Cluster.
    let currency = format!("coins-{:x}", rand::random::<u32>());
    let good = format!("{{{currency}}}sword");
    let rules = StockOptions::default().per_user_limit(Some(1.into()));
    client
        .set_stock(&good, UNITS, rules.price(Some(PRICE.into())).currency(Some((&currency).into())))
        .await?;
    let sale = Sale { client, good, currency };

    println!("the rush");
    let buyers = [Buyer::Poor, Buyer::Quick, Buyer::Regretful, Buyer::Slow].into_iter().cycle();
    try_join_all((1..=16).zip(buyers).map(|(user, buyer)| sale.order(user, buyer))).await?;
    println!("latecomers");
    try_join_all((17..=26).map(|user| sale.order(user, Buyer::Quick))).await?;

    let stock = sale.client.get_stock(&sale.good).await?.context("the good is gone")?;
    println!("sold {} of {}, {} held", stock.released, stock.total, stock.held);
    Ok(())
}
