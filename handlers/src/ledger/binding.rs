//! A store has one ledger and a ledger has one store. Each records the other's id.
//!
//! Everything that can refuse the pair is checked before either of them is changed.

use std::time::Duration;

use futures_util::FutureExt;
use ranknode_store::{Effect, Error, Operation, Phase, Store, StoreRecord, lua, new_uuid};
use serde::Serialize;
use sqlx::{AnyConnection, query, query_as};

use super::{Database, Dialect, Ledger, schema};

/// How long the reading or the claiming of a ledger may take.
pub(super) const PREPARE_WAIT: Duration = Duration::from_secs(60);

static BIND: Operation<Option<String>> = Operation::internal(lua!("bind"), Effect::Maintenance);
static UNBIND: Operation<u64> = Operation::internal(lua!("unbind"), Effect::Maintenance);

/// What a ledger is opened for, which decides what it may become to the store.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Intent {
    /// It must be the store's already, and nothing changes.
    Visit,
    /// It becomes the store's if that has none.
    Serve,
    /// It becomes the store's in place of any other.
    Adopt,
    /// The same, and the two are taken to agree, whatever either lacks.
    Replace,
    /// The store is to get the events that it lacks. If it has no ledger, it becomes this ledger's store.
    Recover,
}

/// What a ledger says of itself. One that no store has claimed has no ids.
#[derive(Default)]
pub(crate) struct Identity {
    pub id: Option<String>,
    pub store_id: Option<String>,
    pub last_seq: i64,
    pub schema_version: u32,
}

impl Database {
    /// Reads the ledger's identity, and changes nothing.
    pub async fn identify(&self) -> Result<Identity, Error> {
        if self.is_blank_file() {
            return Ok(Identity::default());
        }
        let dialect = self.dialect;
        self.within(PREPARE_WAIT, |sql| identify(sql, dialect).boxed()).await
    }
}

/// Returns how many waiting events are dropped.
pub(super) async fn unbind(store: &Store) -> Result<u64, Error> {
    let dropped = store.ask_all(|partition| UNBIND.within(partition)).await?;
    store.update_record(|record| record.ledger = None);
    Ok(dropped.into_iter().sum())
}

impl Ledger {
    /// Brings the schema up to date, and binds the two where they are free. Returns the ledger's id.
    pub(super) async fn bind(&self, intent: Intent) -> Result<String, Error> {
        let (store, database) = (self.store(), self.database());
        let record = store.record();
        let may_claim = match intent {
            Intent::Visit | Intent::Recover => false,
            Intent::Serve => record.ledger.is_none(),
            Intent::Adopt | Intent::Replace => true,
        };
        let mut identity = database.identify().await?;
        if identity.id.is_some() || !may_claim {
            require_pair(&record, &identity, intent)?;
        }
        let records = reachable_records(store).await;
        if matches!(intent, Intent::Serve | Intent::Recover) && record.ledger.is_some() {
            self.require_not_gone_back(&records).await?;
        }
        if intent != Intent::Visit {
            database.migrate().await?;
            let (dialect, claimant) = (database.dialect, may_claim.then(|| record.id.clone()));
            identity =
                database.within(PREPARE_WAIT, |sql| claim(sql, dialect, claimant).boxed()).await?;
        } else if !identity.has_current_tables() {
            return Err(Error::Setup(
                "the ledger has the tables of an earlier release: run `ranknode upgrade`".into(),
            ));
        }
        // Another store's node may have claimed it meanwhile.
        let (id, store_id) = require_pair(&record, &identity, intent)?;

        let is_bound = |record: &StoreRecord| {
            record.ledger.as_ref() == Some(&id) && record.phase != Phase::Restored
        };
        // Binding needs every partition to answer. A node skips it if those that answer are bound already, so
        // that it can start while others are away.
        if intent != Intent::Serve || records.is_empty() || !records.iter().all(is_bound) {
            self.bind_partitions(&id, &store_id, identity.last_seq, intent).await?;
        }
        store.update_record(|record| (record.id, record.ledger) = (store_id, Some(id.clone())));
        Ok(id)
    }

    async fn bind_partitions(
        &self,
        id: &str,
        store_id: &str,
        last_seq: i64,
        intent: Intent,
    ) -> Result<(), Error> {
        let store = self.store();
        let has_heads = self.database().heads().await?.have_events();
        // A partition that is away would be left to sell without events, so all must answer first.
        store.read_records().await?;
        // Partitions are bound one by one, so that if two ledgers race, one of them gets them all.
        for partition in store.partitions() {
            let bind = BIND.within(partition).arg("id", id).arg("store_id", store_id);
            let bind =
                bind.arg("last_seq", last_seq).arg("has_heads", has_heads).arg("intent", intent);
            if store.ask(bind).await?.as_deref() != Some(id) {
                return Err(another_ledger());
            }
        }
        Ok(())
    }
}

/// Returns the ids of the ledger and of its store, unless this store cannot have it.
pub(crate) fn require_pair(
    record: &StoreRecord,
    identity: &Identity,
    intent: Intent,
) -> Result<(String, String), Error> {
    let Some((id, store_id)) = identity.id.clone().zip(identity.store_id.clone()) else {
        return Err(Error::Setup(
            "this store has another ledger, and --ledger names an empty one: give it the store's, or if \
             that is lost, run `ranknode replace-ledger`"
                .into(),
        ));
    };
    let takes_its_id = intent == Intent::Recover && record.ledger.is_none();
    let may_replace = matches!(intent, Intent::Adopt | Intent::Replace);
    if store_id != record.id && !takes_its_id {
        Err(Error::Setup(
            "this ledger belongs to another store: give --ledger a database of its own, or if that \
             store's Redis is lost, run `ranknode recover`"
                .into(),
        ))
    } else if record.ledger.as_ref().is_some_and(|bound| *bound != id) && !may_replace {
        Err(another_ledger())
    } else {
        Ok((id, store_id))
    }
}

fn another_ledger() -> Error {
    Error::Setup(
        "this store has another ledger: give --ledger that one, or if it is lost, run `ranknode \
         replace-ledger`"
            .into(),
    )
}

async fn reachable_records(store: &Store) -> Vec<StoreRecord> {
    let answers = store.health_of_all().await.into_iter().flatten();
    answers.map(|health| health.record.unwrap_or_default()).collect()
}

async fn identify(sql: &mut AnyConnection, dialect: Dialect) -> Result<Identity, Error> {
    let schema_version = schema::version(sql, dialect).await?;
    if schema_version == 0 {
        return Ok(Identity::default());
    }
    let (id, store_id, last_seq) =
        query_as("SELECT id, store_id, last_seq FROM ledger").fetch_one(sql).await?;
    Ok(Identity { id, store_id, last_seq, schema_version })
}

/// Gives a free ledger to the store `claimant`.
async fn claim(
    sql: &mut AnyConnection,
    dialect: Dialect,
    claimant: Option<String>,
) -> Result<Identity, Error> {
    dialect.require_durable(sql).await?;
    if let Some(store_id) = claimant {
        let claim = dialect.statement("UPDATE ledger SET id = ?, store_id = ? WHERE id IS NULL");
        query(claim).bind(new_uuid()).bind(store_id).execute(&mut *sql).await?;
    }
    let warnings =
        [dialect.durability_warning(sql).await?, schema::encoding_fault(sql, dialect).await?];
    for warning in warnings.iter().flatten() {
        tracing::warn!("{warning}");
    }
    identify(sql, dialect).await
}
