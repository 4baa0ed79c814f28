//! Puts a pseudonym in the place of a user's id in the ledger's rows, a page at a time.

use std::time::Duration;

use futures_util::FutureExt;
use ranknode_store::{Effect, Error, Operation, lua};
use serde_json::{Map, Value};
use sqlx::{AnyConnection, Connection, query, query_as, query_scalar};
use tokio::time::sleep;

use crate::erasure::{Eraser, Erasure, UserColumn};
use crate::ledger::rows::{statement_sized, tuple};
use crate::ledger::{Dialect, Ledger, recording};

/// The rows of a table that one transaction changes, during which no event can be recorded.
const PAGE_ROWS: usize = 256;

/// How long that transaction may take.
const PAGE_WAIT: Duration = Duration::from_secs(3);

/// The pause between looks at the rows, while the database has not flushed them.
const FLUSH_INTERVAL: Duration = Duration::from_millis(250);

static IS_FLUSHED: Operation<bool> = Operation::internal(lua!("is_flushed"), Effect::Write);

struct Page {
    /// The most rows that it changed in one table.
    rows: usize,
    /// How long its commit may take to reach the disk.
    flush_delay: Option<Duration>,
}

struct Renaming {
    dialect: Dialect,
    ledger_id: String,
    user_id: String,
    pseudonym: String,
}

impl Ledger {
    /// Renames the user in some rows. Returns whether those were the last, and all are on disk.
    pub(crate) async fn rename_some(&self, erasure: &Erasure<'_>) -> Result<bool, Error> {
        let renaming = Renaming {
            dialect: self.database().dialect,
            ledger_id: self.id().await?.clone(),
            user_id: erasure.user_id.to_owned(),
            pseudonym: erasure.pseudonym.to_owned(),
        };
        let Page { rows, flush_delay } = {
            let _lock = self.0.commit_lock.lock().await;
            self.database().within(PAGE_WAIT, |sql| renaming.one_page(sql).boxed()).await?
        };
        let Some(delay) = flush_delay else { return Ok(rows < PAGE_ROWS) };
        // A crash before the flush brings the id back, and the next page then finds it.
        let step = IS_FLUSHED.within(0).arg("job", erasure.job);
        let step = step.arg("delay_ms", delay.as_millis() as u64).arg("has_changed", rows > 0);
        let is_flushed = self.store().ask(step).await?;
        if !is_flushed && rows < PAGE_ROWS {
            sleep(FLUSH_INTERVAL).await;
        }
        Ok(is_flushed)
    }
}

impl Renaming {
    async fn one_page(self, sql: &mut AnyConnection) -> Result<Page, Error> {
        let mut sql = sql.begin().await?;
        recording::lock(&mut sql, &self.ledger_id).await?;
        let flush_delay = self.dialect.make_durable(&mut sql).await?;
        let mut rows = self.in_events(&mut sql).await?;
        let columns: Vec<_> =
            inventory::iter::<Eraser>.into_iter().filter_map(|eraser| eraser.table).collect();
        for column in columns {
            rows = rows.max(self.in_table(&mut sql, column).await?);
        }
        sql.commit().await?;
        Ok(Page { rows, flush_delay })
    }

    async fn in_events(&self, sql: &mut AnyConnection) -> Result<usize, Error> {
        let select = self.dialect.statement(&format!(
            "SELECT e.seq, details FROM events e LEFT JOIN event_details d ON d.seq = e.seq \
             WHERE user_id = ? LIMIT {PAGE_ROWS}"
        ));
        let events: Vec<(i64, Option<String>)> =
            query_as(select).bind(&self.user_id).fetch_all(&mut *sql).await?;
        for (seq, details) in &events {
            if let Some(details) = details.as_deref().and_then(without_metadata) {
                let update =
                    self.dialect.statement("UPDATE event_details SET details = ? WHERE seq = ?");
                query(update).bind(details).bind(seq).execute(&mut *sql).await?;
            }
        }
        for events in statement_sized(&events) {
            let update =
                format!("UPDATE events SET user_id = ? WHERE seq IN {}", tuple(events.len()));
            let update = query(self.dialect.statement(&update)).bind(&self.pseudonym);
            events
                .iter()
                .fold(update, |update, (seq, _)| update.bind(seq))
                .execute(&mut *sql)
                .await?;
        }
        Ok(events.len())
    }

    async fn in_table(&self, sql: &mut AnyConnection, column: UserColumn) -> Result<usize, Error> {
        let UserColumn { table, id_column, user_column } = column;
        let select =
            format!("SELECT {id_column} FROM {table} WHERE {user_column} = ? LIMIT {PAGE_ROWS}");
        let select = query_scalar(self.dialect.statement(&select)).bind(&self.user_id);
        let ids: Vec<String> = select.fetch_all(&mut *sql).await?;
        for ids in statement_sized(&ids) {
            let update = self.dialect.statement(&format!(
                "UPDATE {table} SET {user_column} = ? WHERE {user_column} = ? AND {id_column} IN {}",
                tuple(ids.len())
            ));
            let update = query(update).bind(&self.pseudonym).bind(&self.user_id);
            ids.iter().fold(update, |update, id| update.bind(id)).execute(&mut *sql).await?;
        }
        Ok(ids.len())
    }
}

/// `None` if the details have no metadata.
fn without_metadata(details: &str) -> Option<String> {
    let mut details: Map<String, Value> = serde_json::from_str(details).ok()?;
    details.remove("metadata").map(|_| Value::from(details).to_string())
}
