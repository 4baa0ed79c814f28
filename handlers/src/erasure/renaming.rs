//! Puts a pseudonym in the place of a user's id in the ledger's rows, a page at a time.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ranknode_store::{Error, Store};
use serde_json::{Map, Value};
use sqlx::{AnyConnection, query, query_scalar};

use super::{Eraser, Erasure};
use crate::ledger::events::{self, Event};
use crate::ledger::rows::{statement_sized, tuple};
use crate::ledger::{Dialect, Ledger, heads};

/// The rows of a table that one transaction changes, during which no event can be recorded.
pub(crate) const PAGE_ROWS: usize = 256;

/// How long that transaction may take.
const PAGE_WAIT: Duration = Duration::from_secs(2);

/// Takes the events that the same transaction has renamed, which are the last if they are fewer than [`PAGE_ROWS`].
/// Returns how many rows it changed, which is that many if there may be more.
pub(super) type RenameRows = for<'a> fn(
    &'a Renaming,
    &'a mut AnyConnection,
    &'a [Event],
) -> BoxFuture<'a, Result<usize, Error>>;

/// Finds the numbers of those events whose `user_id` names something else with the user's id, such as a team.
pub(crate) struct Namesakes(pub FindNamesakes);

type FindNamesakes = for<'a> fn(&'a Store, &'a [Event]) -> BoxFuture<'a, Result<Vec<i64>, Error>>;

inventory::collect!(Namesakes);

pub(crate) struct Renaming {
    pub dialect: Dialect,
    store: Store,
    ledger_id: String,
    pub user_id: String,
    pub pseudonym: String,
}

impl Ledger {
    /// Renames the user in some rows. Returns whether those were the last.
    pub(super) async fn rename_some(&self, erasure: &Erasure<'_>) -> Result<bool, Error> {
        let renaming = Renaming {
            dialect: self.database().dialect,
            store: self.store().clone(),
            ledger_id: self.id().await?.clone(),
            user_id: erasure.user_id.to_owned(),
            pseudonym: erasure.pseudonym.to_owned(),
        };
        Ok(self.database().within(PAGE_WAIT, |sql| renaming.one_page(sql).boxed()).await?
            < PAGE_ROWS)
    }
}

impl Renaming {
    /// Returns the most rows that it changed in one table.
    async fn one_page(self, sql: &mut AnyConnection) -> Result<usize, Error> {
        let (mut sql, _) = heads::lock(sql, &self.ledger_id).await?;
        self.dialect.make_durable(&mut sql).await?;
        let events = self.in_events(&mut sql).await?;
        let mut rows = events.len();
        let tables: Vec<_> =
            inventory::iter::<Eraser>.into_iter().filter_map(|eraser| eraser.rows).collect();
        for rename in tables {
            rows = rows.max(rename(&self, &mut sql, &events).await?);
        }
        sql.commit().await?;
        Ok(rows)
    }

    /// A page of the events that still name the user.
    async fn find_events(&self, sql: &mut AnyConnection) -> Result<Vec<Event>, Error> {
        let (mut found, mut after) = (Vec::new(), Some(0));
        while let Some(seq) = after.filter(|_| found.len() < PAGE_ROWS) {
            let mut page =
                events::of_user(sql, self.dialect, &self.user_id, seq, PAGE_ROWS).await?;
            after = page.get(PAGE_ROWS - 1).map(|last| last.seq);
            for Namesakes(find) in Vec::from_iter(inventory::iter::<Namesakes>) {
                let seqs = find(&self.store, &page).await?;
                page.retain(|event| !seqs.contains(&event.seq));
            }
            found.append(&mut page);
        }
        found.truncate(PAGE_ROWS);
        Ok(found)
    }

    async fn in_events(&self, sql: &mut AnyConnection) -> Result<Vec<Event>, Error> {
        let events = self.find_events(sql).await?;
        for Event { seq, details, .. } in &events {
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
                .fold(update, |update, event| update.bind(event.seq))
                .execute(&mut *sql)
                .await?;
        }
        Ok(events)
    }

    /// Renames the user in `user_column`, which must have an index.
    pub async fn in_table(
        &self,
        sql: &mut AnyConnection,
        table: &str,
        id_column: &str,
        user_column: &str,
    ) -> Result<usize, Error> {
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
