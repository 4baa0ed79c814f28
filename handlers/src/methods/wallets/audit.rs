//! The audit of wallets. It checks that each balance is the sum of its events, and the same in Redis and in SQL.
//!
//! A balance has no revision in Redis, which would double what a payment writes. So one that looks wrong is read
//! again, and reported only if its row stood still meanwhile.

use futures_util::future::try_join_all;
use ranknode_protocol::ErrorCode;
use ranknode_protocol::params::Name;
use ranknode_store::keys::{KeyFamily, RedisType};
use ranknode_store::{Effect, Error, Operation, Store, lua};
use serde::Deserialize;
use sqlx::query_as;

use super::events::{Balance, BalanceRow};
use crate::admin::audit::{Findings, Report, add_up};
use crate::ledger::events::RecordId;
use crate::ledger::rows::{statement_sized, tuple};
use crate::ledger::{LONG_QUERY_WAIT, Ledger};

const PAGE_ROWS: i64 = 256;

/// How many times a balance that looks wrong is read again, while it keeps moving.
const ATTEMPTS: usize = 5;

const SUBJECT: &str = "balance";

static INSPECT: Operation<Stored> = Operation::internal(lua!("audit"), Effect::Read);

/// What Redis has of a balance.
#[derive(Deserialize)]
struct Stored {
    balance: Balance,
    /// What `currencies.lua` has for its currency.
    ledger: Option<String>,
}

pub(super) async fn run(
    store: &Store,
    ledger: Option<&Ledger>,
    report: &Report,
) -> Result<u64, Error> {
    let (start, mut count) = (KeyFamily::named("balances").start, 0);
    for partition in store.partitions() {
        let mut scan = store.scan(partition, start);
        while let Some(currencies) = scan.next_ids().await? {
            for currency in currencies {
                count += walk_redis(store, ledger, partition, &currency, report).await?;
            }
        }
    }
    if let Some(ledger) = ledger {
        walk_sql(ledger, report).await?;
        find_money_from_nowhere(ledger, report).await?;
    }
    Ok(count)
}

/// Checks the balances of a currency that have no row, and returns the number of all.
async fn walk_redis(
    store: &Store,
    ledger: Option<&Ledger>,
    partition: u16,
    currency: &str,
    report: &Report,
) -> Result<u64, Error> {
    let key = KeyFamily::named("balances").start.to_owned() + currency;
    let (mut cursor, mut count) = ("0".to_owned(), 0);
    loop {
        let page =
            store.read_items(partition, (key.as_bytes(), RedisType::Hash), &cursor, PAGE_ROWS);
        // A key of another type has no items, and reading any balance of it shows the damage.
        let (next, items, _) = page.await?.unwrap_or(("0".to_owned(), vec![Default::default()], 0));
        let mut users: Vec<_> = items
            .iter()
            .step_by(2)
            .map(|user| String::from_utf8_lossy(user).into_owned())
            .collect();
        count += items.len() as u64 / 2;
        if let Some(ledger) = ledger {
            let rows = rows_of(ledger, currency, &users).await?;
            users.retain(|user| !rows.iter().any(|row| row.user_id == *user));
        }
        let ids = users
            .into_iter()
            .map(|user| RecordId { target_id: currency.to_owned(), user_id: Some(user) });
        check_all(store, ledger, ids.map(|id| (id, None)).collect(), report).await?;
        if next == "0" {
            return Ok(count);
        }
        cursor = next;
    }
}

async fn walk_sql(ledger: &Ledger, report: &Report) -> Result<(), Error> {
    let (database, mut after) = (ledger.database(), (String::new(), String::new()));
    // The first condition lets every server start at the right place in its index.
    let text = format!(
        "SELECT * FROM balances WHERE user_id >= ? AND (user_id > ? OR currency > ?) \
         ORDER BY user_id, currency LIMIT {PAGE_ROWS}"
    );
    loop {
        let select = query_as(database.dialect.statement(&text))
            .bind(after.0.clone())
            .bind(after.0)
            .bind(after.1);
        let rows: Vec<BalanceRow> = database.fetch(LONG_QUERY_WAIT, select).await?;
        let Some(last) = rows.last() else { return Ok(()) };
        after = (last.user_id.clone(), last.currency.clone());
        let with_id = |row: BalanceRow| {
            (
                RecordId { target_id: row.currency.clone(), user_id: Some(row.user_id.clone()) },
                Some(row),
            )
        };
        check_all(ledger.store(), Some(ledger), rows.into_iter().map(with_id).collect(), report)
            .await?;
    }
}

/// A forged balance that has moved since has a row, which takes the forged part to be older than the ledger.
///
/// An erasure shifts such parts between rows, so only their sum over a currency tells.
async fn find_money_from_nowhere(ledger: &Ledger, report: &Report) -> Result<(), Error> {
    const SELECT: &str = "SELECT currency, MAX(user_id) FROM balances WHERE balance_before <> 0 \
        GROUP BY currency HAVING SUM(balance_before) <> 0";
    for (currency, user_id) in ledger.database().fetch(LONG_QUERY_WAIT, query_as(SELECT)).await? {
        let id = RecordId { target_id: currency, user_id: Some(user_id) };
        let this_ledger = ledger.id().await?;
        if inspect(ledger.store(), &id)
            .await?
            .is_ok_and(|stored| stored.ledger.as_ref() == Some(this_ledger))
        {
            let mismatch =
                "it had money before its first event, though the ledger is as old as its currency";
            Findings(vec![mismatch.into()]).send(report, SUBJECT, &id).await;
        }
    }
    Ok(())
}

async fn check_all(
    store: &Store,
    ledger: Option<&Ledger>,
    balances: Vec<(RecordId, Option<BalanceRow>)>,
    report: &Report,
) -> Result<(), Error> {
    let in_redis = try_join_all(balances.iter().map(|(id, _)| inspect(store, id))).await?;
    let ledger_id = match ledger {
        Some(ledger) => Some(ledger.id().await?),
        None => None,
    };
    for ((id, row), stored) in balances.into_iter().zip(in_redis) {
        let mut findings = compare(stored, row.as_ref(), ledger_id);
        if let Some(ledger) = ledger {
            if !findings.0.is_empty() {
                findings = compare_again(ledger, &id).await?;
            }
            if let Some(row) = row {
                check_row(ledger, &id, &row, &mut findings).await?;
            }
        }
        findings.send(report, SUBJECT, &id).await;
    }
    Ok(())
}

async fn check_row(
    ledger: &Ledger,
    id: &RecordId,
    row: &BalanceRow,
    findings: &mut Findings,
) -> Result<(), Error> {
    let sum = add_up(ledger, id, row).await?.saturating_add(row.balance_before);
    // An erasure may have renamed some of the events meanwhile, which shows in the row.
    if sum != row.balance
        && row_of(ledger, id).await?.is_some_and(|now| now.balance_before == row.balance_before)
    {
        findings.expect_equal(("in SQL, balance", row.balance), ("the sum of its events", sum));
    }
    Ok(())
}

fn compare(
    stored: Result<Stored, String>,
    row: Option<&BalanceRow>,
    ledger_id: Option<&String>,
) -> Findings {
    let mut findings = Findings::default();
    match stored {
        Err(damage) => findings.add(damage),
        Ok(Stored { balance: Balance(1..), ledger: None }) => {
            findings.add("its currency is missing from the currencies");
        }
        Ok(Stored { balance: Balance(balance), ledger }) => match row {
            Some(row) => findings.expect_same("balance", balance, row.balance),
            None if balance > 0 && ledger.as_ref() == ledger_id => {
                findings.add("SQL has no row for it");
            }
            None => {}
        },
    }
    findings
}

/// Reads Redis between two readings of the row, each after the ledger has caught up.
async fn compare_again(ledger: &Ledger, id: &RecordId) -> Result<Findings, Error> {
    let read_row = async || {
        ledger.catch_up_with(ledger.store().layout().partition_of(&id.target_id)).await?;
        row_of(ledger, id).await
    };
    for _ in 0..ATTEMPTS {
        let (row, stored) = (read_row().await?, inspect(ledger.store(), id).await?);
        if read_row().await? == row {
            return Ok(compare(stored, row.as_ref(), Some(ledger.id().await?)));
        }
    }
    tracing::warn!(currency = id.target_id, "a balance moves too fast to be compared with its row");
    Ok(Findings::default())
}

/// The inner error says how the balance is too damaged to read.
async fn inspect(store: &Store, id: &RecordId) -> Result<Result<Stored, String>, Error> {
    let step = INSPECT.on("currency", &Name::from(&id.target_id)).arg("user_id", &id.user_id);
    match store.ask(step).await {
        Err(error) if error.code == ErrorCode::Internal => Ok(Err(error.message)),
        outcome => Ok(Ok(outcome?)),
    }
}

async fn row_of(ledger: &Ledger, id: &RecordId) -> Result<Option<BalanceRow>, Error> {
    Ok(rows_of(ledger, &id.target_id, id.user_id.as_slice()).await?.pop())
}

async fn rows_of(
    ledger: &Ledger,
    currency: &str,
    users: &[String],
) -> Result<Vec<BalanceRow>, Error> {
    let (database, mut rows) = (ledger.database(), Vec::new());
    for users in statement_sized(users) {
        let text = format!(
            "SELECT * FROM balances WHERE currency = ? AND user_id IN {}",
            tuple(users.len())
        );
        let select = query_as(database.dialect.statement(&text)).bind(currency.to_owned());
        let select = users.iter().fold(select, |select, user| select.bind(user.clone()));
        rows.extend(database.fetch::<BalanceRow>(LONG_QUERY_WAIT, select).await?);
    }
    Ok(rows)
}
