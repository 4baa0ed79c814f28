//! An envelope event for a game whose wallet is elsewhere. The money reaches it from the ledger's feed.
//!
//! With a node running: `cargo run --example own_wallet [HOST:PORT]`

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use futures_util::future::try_join_all;
use ranknode_client::Client;
use ranknode_client::types::{EnvelopeOptions, Event, EventKind};

const AMOUNT: i64 = 10_000;

/// A real one is tables in a database, and applies an event and notes its id in one transaction.
#[derive(Default)]
struct Wallets {
    cents: BTreeMap<String, i64>,
    applied: HashSet<String>,
}

impl Wallets {
    fn apply(&mut self, event: &Event) {
        let change = match event.kind {
            // ranknode's own wallets have paid this one.
            _ if event.currency.is_some() => return,
            EventKind::EnvelopeCreated => -event.amount,
            EventKind::Grabbed | EventKind::EnvelopeRefunded => event.amount,
            _ => return,
        };
        if let Some(user) = &event.user_id
            && self.applied.insert(event.event_id.clone())
        {
            *self.cents.entry(user.clone()).or_default() += change;
        }
    }

    /// Reads the feed from its start, as far as this envelope's refund.
    async fn follow(&mut self, client: &Client, envelope: &str) -> anyhow::Result<()> {
        let mut cursor = None;
        loop {
            let page = client.read_events(cursor.as_deref(), 1_000).await?;
            for event in page.events.iter().filter(|event| event.target_id == envelope) {
                self.apply(event);
                if event.kind == EventKind::EnvelopeRefunded {
                    return Ok(());
                }
            }
            if page.events.is_empty() {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            cursor = Some(page.next);
        }
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:9528".to_owned());
    let client = Client::builder().address(address).connect().await?;
    let mut wallets = Wallets::default();
    wallets.cents.insert("host".to_owned(), AMOUNT);

    // Eight shares and five guests, so three shares go back to the host when the time is up.
    let envelope = format!("party-{:x}", rand::random::<u32>());
    let options = EnvelopeOptions::default().sender_id("host").ttl_seconds(2);
    client.create_envelope(&envelope, AMOUNT, 8, options).await?;
    try_join_all((1..=5).map(|guest| client.grab(format!("guest-{guest}"), &envelope))).await?;

    wallets.follow(&client, &envelope).await?;
    // As after a crash that lost the cursor. Nobody is paid again.
    wallets.follow(&client, &envelope).await?;

    for (user, cents) in &wallets.cents {
        println!("{user:8} {cents:>5}");
    }
    println!("the wallets hold {} cents", wallets.cents.values().sum::<i64>());
    Ok(())
}
