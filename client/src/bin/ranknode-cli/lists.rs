//! `stock`, `envelopes` and `history`: the paged lists as tables.

use ranknode_client::types::{
    Envelope, EnvelopeState, Event, EventKind, ListEnvelopesOptions, ListEventsOptions,
    ListStockOptions, Stock,
};
use ranknode_client::{Client, Error, Name, Time};
use ranknode_protocol::limits;
use ranknode_protocol::params::PageSize;

use crate::output::{print, printable, table};

#[derive(clap::Args)]
struct Rows {
    /// The rows to show
    #[arg(long, short = 'n', default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: u32,

    /// Go on from this cursor, which an earlier run printed on standard error
    #[arg(long)]
    cursor: Option<String>,
}

#[derive(clap::Args)]
pub struct StockArgs {
    /// Only the goods whose ids start with this
    prefix: Option<String>,

    #[command(flatten)]
    rows: Rows,
}

#[derive(clap::Args)]
pub struct EnvelopeArgs {
    /// Only those of this sender
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    sender: Option<Name>,

    /// Only those in this state: open, emptied, closed or expired
    #[arg(long)]
    state: Option<EnvelopeState>,

    #[command(flatten)]
    rows: Rows,
}

#[derive(clap::Args)]
pub struct HistoryArgs {
    /// Only the events of this sender, grabber, buyer or winner, and of their balances
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    user: Option<Name>,

    /// Only those of this good, envelope, board or currency
    #[arg(long, visible_aliases = ["good", "envelope", "board", "currency"], value_name = "ID", allow_negative_numbers = true)]
    target: Option<Name>,

    /// Only those of this hold, order or cart
    #[arg(long, visible_aliases = ["order", "cart"], value_name = "ID", allow_negative_numbers = true)]
    hold: Option<Name>,

    /// Only those of this kind, such as reserved or hold_refunded
    #[arg(long)]
    kind: Option<EventKind>,

    /// Only those at this time or later, such as 2026-03-01T08:00:00+08:00
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,

    /// Only those before this time
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,

    #[command(flatten)]
    rows: Rows,
}

pub async fn stock(client: &Client, args: StockArgs) -> anyhow::Result<()> {
    let read = async |cursor, count| {
        let mut options = ListStockOptions::default().count(count);
        (options.prefix, options.cursor) = (args.prefix.clone(), cursor);
        client.list_stock(options).await.map(|page| (page.stocks, page.next))
    };
    let headings =
        ["GOOD", ">TOTAL", ">SOLD", ">HELD", ">AVAILABLE", ">LIMIT", "OPENS", "CLOSES", "PRICE"];
    let row = |stock: Stock| {
        [
            stock.good_id,
            stock.total.to_string(),
            stock.released.to_string(),
            stock.held.to_string(),
            stock.available.to_string(),
            cell(stock.per_user_limit),
            cell(stock.opens_at),
            cell(stock.closes_at),
            cell(
                stock
                    .price
                    .zip(stock.currency)
                    .map(|(price, currency)| format!("{price} {currency}")),
            ),
        ]
    };
    args.rows.show("goods", read, headings, row).await
}

pub async fn envelopes(client: &Client, args: EnvelopeArgs) -> anyhow::Result<()> {
    let read = async |cursor, count| {
        let mut options = ListEnvelopesOptions::default().count(count);
        (options.sender_id, options.state, options.cursor) =
            (args.sender.clone(), args.state, cursor);
        client.list_envelopes(options).await.map(|page| (page.envelopes, page.next))
    };
    let headings = [
        "CREATED",
        "ENVELOPE",
        "SENDER",
        "STATE",
        ">CENTS",
        ">GRABBED",
        ">REMAINING",
        ">REFUNDED",
        "METADATA",
        "CURRENCY",
    ];
    let row = |envelope: Envelope| {
        [
            envelope.created_at.to_string(),
            envelope.envelope_id,
            cell(envelope.sender_id),
            envelope.state.to_string(),
            envelope.amount.to_string(),
            format!("{}/{}", envelope.grabbed_count, envelope.count),
            envelope.remaining.to_string(),
            envelope.refunded.to_string(),
            cell(envelope.metadata.as_ref().map(|metadata| metadata.as_json())),
            cell(envelope.currency),
        ]
    };
    args.rows.show("envelopes", read, headings, row).await
}

pub async fn history(client: &Client, args: HistoryArgs) -> anyhow::Result<()> {
    let mut filter = ListEventsOptions::default();
    (filter.user_id, filter.target_id, filter.hold_id) = (args.user, args.target, args.hold);
    (filter.kind, filter.since, filter.until) = (args.kind, args.since, args.until);
    let read = async |cursor, count| {
        let mut options = filter.clone().count(count);
        options.cursor = cursor;
        client.list_events(options).await.map(|page| (page.events, page.next))
    };
    let row = |event: Event| {
        let Event { at, kind, target_id, user_id, hold_id, amount, reason, caller, .. } = event;
        [
            at.to_string(),
            kind.to_string(),
            target_id,
            cell(user_id),
            cell(hold_id),
            amount.to_string(),
            cell(reason),
            cell(caller),
        ]
    };
    args.rows
        .show(
            "events",
            read,
            ["AT", "KIND", "TARGET", "USER", "HOLD", ">AMOUNT", "REASON", "CALLER"],
            row,
        )
        .await
}

impl Rows {
    /// Reads pages until it has its rows or the list ends, and prints them.
    async fn show<T, const COLUMNS: usize>(
        &self,
        plural: &str,
        read: impl AsyncFn(Option<String>, PageSize) -> Result<(Vec<T>, Option<String>), Error>,
        headings: [&str; COLUMNS],
        row: impl Fn(T) -> [String; COLUMNS],
    ) -> anyhow::Result<()> {
        let (mut rows, mut cursor) = (Vec::new(), self.cursor.clone());
        while let wanted @ 1.. = i64::from(self.count) - rows.len() as i64 {
            let page;
            (page, cursor) = read(cursor, wanted.min(limits::PAGE_ROWS).into()).await?;
            rows.extend(page.into_iter().map(&row));
            if cursor.is_none() {
                break;
            }
        }
        print(if rows.is_empty() { format!("no {plural}") } else { table(headings, rows) })?;
        if let Some(cursor) = cursor {
            eprintln!("for more: --cursor {}", printable(&cursor));
        }
        Ok(())
    }
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
