//! `ranknode recover`: gives Redis every event of the ledger that it lacks, where a node would not by itself.
//!
//! That is when Redis is empty, is an imported backup, or has moved on without those events. It runs beside
//! nodes, which help with the healing, and it can be run again after any crash.

mod excess;
mod plan;

use std::time::Duration;

use ranknode_store::keys::KeyFamily;
use ranknode_store::{Effect, Error, Operation, Placing, Store, StoreConfig, lua};
use tokio::time::sleep;

use crate::ledger::binding::{Identity, Intent, require_pair};
use crate::ledger::healing::subject::Healer;
use crate::ledger::healing::{Observer, is_turn_lost};
use crate::ledger::{Database, GONE_BACK, Ledger, LedgerUrl};
use plan::Plan;

/// The pause before looking again at partitions that another healer is at work on.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

static HOLD_FOR_ALL: Operation<bool> =
    Operation::internal(lua!("hold_for_all"), Effect::Maintenance);

/// What a recovery did, or would do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recovery {
    /// The partitions that lacked events.
    pub partitions: usize,
    /// The events that were read to find those.
    pub events: u64,
    /// The times that Redis and the ledger had both moved on.
    pub forks: usize,
    /// The events that still wait in Redis, which a dry run leaves out of account.
    pub waiting_events: i64,
    /// The lines that were reported.
    pub findings: u64,
}

struct Reporter<R, P> {
    report: R,
    progress: P,
    findings: u64,
}

impl<R: FnMut(&str) + Send, P: FnMut(u64, u64) + Send> Observer for Reporter<R, P> {
    fn progress(&mut self, done: u64, total: u64) {
        (self.progress)(done, total);
    }

    fn loss(&mut self, description: &str) {
        self.findings += 1;
        (self.report)(description);
    }
}

/// Brings the money and stock in Redis up to the ledger at `url`.
///
/// `report` is told what cannot be rebuilt and what was given twice, a line each. `progress` is told the
/// events read, and how many there are. A dry run changes nothing, and only reports what would be found.
pub async fn recover(
    config: StoreConfig,
    url: &LedgerUrl,
    is_dry_run: bool,
    report: impl FnMut(&str) + Send,
    progress: impl FnMut(u64, u64) + Send,
) -> Result<Recovery, Error> {
    let mut reporter = Reporter { report, progress, findings: 0 };
    let database = Database::new(url)?;
    let identity = database.identify().await?;
    let Some((id, store_id)) = identity.id.clone().zip(identity.store_id.clone()) else {
        return Err(Error::Setup(format!("there is no ledger at {url}: check --ledger")));
    };
    let placing = database.placing(&identity).await?;
    let store = match Store::exists(config.clone()).await? {
        true => Some(open_checked(config.clone(), &database, &identity, placing).await?),
        false => None,
    };
    let plan = if is_dry_run {
        if !identity.has_current_tables() {
            return Err(Error::Setup(
                "the ledger has the tables of an earlier release, which a dry run cannot read: leave out \
                 --dry-run, which brings them up to date"
                    .into(),
            ));
        }
        let plan = Plan::make(&database, &config, store.as_ref()).await?;
        plan.list_losses(&database, &mut reporter).await?;
        excess::list(&database, &plan, &mut reporter).await?;
        plan
    } else {
        let store = match store {
            Some(store) => store,
            None => Store::open_lost(config, store_id.clone(), id, placing).await?,
        };
        if store.record().id != store_id {
            store.set_placing(placing).await?;
        }
        let ledger = Ledger::bound(&store, url, Intent::Recover).await?;
        let plan = run(&ledger, &mut reporter).await;
        ledger.close().await;
        plan?
    };
    database.close().await;
    Ok(Recovery { findings: reporter.findings, ..plan.summary() })
}

/// Opens a store that is there, unless the ledger cannot be used to recover it.
async fn open_checked(
    config: StoreConfig,
    database: &Database,
    identity: &Identity,
    placing: Placing,
) -> Result<Store, Error> {
    let store = Store::open(config).await?;
    store.require_whole()?;
    let (record, records) = (store.record(), store.read_records().await?);
    let (_, store_id) = require_pair(&record, identity, Intent::Recover)?;
    let is_healable = |key: &[u8]| {
        KeyFamily::of(key).is_some_and(|(family, _)| {
            Healer::all().iter().any(|healer| healer.name == family.name)
        })
    };
    let refusal = if record.ledger.is_some() && database.has_gone_back(&records).await? {
        GONE_BACK
    } else if record.id != store_id && store.find_key(is_healable).await?.is_some() {
        "this ledger belongs to another store, and this one has money or stock of its own: recover into an \
         empty Redis, --namespace or --data-dir"
    } else if record.id != store_id
        && record.placing() != placing
        && store.find_key(|key| key.contains(&b'{')).await?.is_some()
    {
        "this ledger belongs to another store, and this one places its ids with a {tag} differently: recover \
         into an empty Redis, --namespace or --data-dir"
    } else {
        return Ok(store);
    };
    Err(Error::Setup(refusal.into()))
}

async fn run(ledger: &Ledger, observer: &mut dyn Observer) -> Result<Plan, Error> {
    let (store, database) = (ledger.store(), ledger.database());
    // A fork shows only once its entry has been recorded.
    ledger.catch_up().await?;
    let plan = Plan::make(database, store.config(), Some(store)).await?;
    plan.list_losses(database, observer).await?;
    heal_all(ledger, observer).await?;
    excess::list(database, &plan, observer).await?;
    excess::merge_rows(ledger, &plan).await?;
    Ok(plan)
}

/// Returns once no partition is held or lacks anything.
async fn heal_all(ledger: &Ledger, observer: &mut dyn Observer) -> Result<(), Error> {
    let store = ledger.store();
    loop {
        // Until its entry is trimmed, a partition's record does not show a fork that a node has recorded.
        ledger.catch_up().await?;
        ledger.hold_what_is_behind().await?;
        let mut held = Vec::new();
        for (partition, record) in store.partitions().zip(store.read_records().await?) {
            if record.healing.is_some()
                || record.missing.is_some()
                || record.restored_at_seq.is_some()
            {
                store.ask(HOLD_FOR_ALL.within(partition)).await?;
                held.push(partition);
            }
        }
        if held.is_empty() {
            return Ok(());
        }
        match ledger.heal(&held, observer).await {
            // Redis's own refusals, such as for a full memory, need a person.
            Err(error) if !is_turn_lost(&error) => return Err(error),
            _ => sleep(POLL_INTERVAL).await,
        }
    }
}
