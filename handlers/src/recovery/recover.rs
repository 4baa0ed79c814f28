//! `ranknode recover`: gives Redis every event of the ledger that it lacks, where a node would not by itself.
//!
//! That is when Redis is empty, or is a backup that is older than the ledger. Either may be the wrong Redis, so a
//! person must ask for it. It runs beside nodes, and it can be run again after any crash.

use std::time::Duration;

use futures_util::future::try_join_all;
use ranknode_store::keys::KeyFamily;
use ranknode_store::{Error, Layout, Phase, Placing, Store, StoreConfig, StoreRecord};
use tokio::time::sleep;

use super::replay::{Lacking, Replay};
use super::subject::Healer;
use super::verdict::{Verdict, compare};
use super::{Observer, is_turn_lost};
use crate::ledger::binding::{Identity, Intent, require_pair};
use crate::ledger::{Database, GONE_BACK, Ledger, LedgerUrl};

/// The pause before looking again at partitions that another healer is at work on.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// What a recovery did, or would do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recovery {
    /// The partitions that lacked events.
    pub partitions: usize,
    /// The events that were read to find those.
    pub events: u64,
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
/// `report` is told what cannot be rebuilt and what is taken back, a line each. `progress` is told the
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
    let recovery = if is_dry_run {
        if !identity.has_current_tables() {
            return Err(Error::Setup(
                "the ledger has the tables of an earlier release, which a dry run cannot read: leave out \
                 --dry-run, which brings them up to date"
                    .into(),
            ));
        }
        let (recovery, mut replay) = plan(&database, store.as_ref(), placing).await?;
        while replay.next_page().await?.is_some() {
            replay.show_progress(&mut reporter);
        }
        replay.report_losses(&mut reporter);
        recovery
    } else {
        database.migrate().await?;
        let store = match store {
            Some(store) => store,
            None => Store::open_lost(config, store_id.clone(), id, placing).await?,
        };
        if store.record().id != store_id {
            store.set_placing(placing).await?;
        }
        let ledger = Ledger::bound(&store, url, Intent::Recover).await?;
        let (recovery, _) = plan(&database, Some(&store), placing).await?;
        store.begin_serving().await;
        let outcome = heal_all(&ledger, &mut reporter).await;
        ledger.close().await;
        outcome.map(|()| recovery)?
    };
    database.close().await;
    Ok(Recovery { findings: reporter.findings, ..recovery })
}

/// Works out what a store lacks, and changes nothing. `store` is `None` if Redis has none.
async fn plan<'a>(
    database: &'a Database,
    store: Option<&Store>,
    placing: Placing,
) -> Result<(Recovery, Replay<'a>), Error> {
    let (heads, end) = (database.heads().await?, database.end().await?.map_or(0, |(seq, _)| seq));
    let records = match store {
        Some(store) => store.read_records().await?,
        None => vec![StoreRecord::default()],
    };
    let position_of = |(partition, record): (u16, &StoreRecord)| {
        // A run goes on whichever Redis the ledger last knew, so that is left out of account.
        let mut tail = heads.of(partition);
        tail.server_id.clone_from(&record.server_id);
        match compare(record, &tail) {
            Verdict::LacksAfter(position) if position < end => Some((partition, position)),
            _ => None,
        }
    };
    let lacking: Lacking = (0..).zip(&records).filter_map(position_of).collect();
    let (partitions, waiting_events) =
        (lacking.len(), records.iter().map(|record| record.backlog).sum());
    let replay =
        Replay::new(database, Layout { partitions: records.len() as u16, placing }, lacking, end);
    Ok((Recovery { partitions, events: replay.length(), waiting_events, findings: 0 }, replay))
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

/// Returns once every partition is serving.
async fn heal_all(ledger: &Ledger, observer: &mut dyn Observer) -> Result<(), Error> {
    let store = ledger.store();
    loop {
        // This fails if any partition is away, which the comparison would pass over.
        store.read_records().await?;
        let mut stopped = Vec::new();
        for (partition, record, _) in ledger.stop_what_disagrees().await? {
            match record.phase {
                Phase::Restored => store.order_healing(partition, &record).await?,
                Phase::Deposed => store.suspect(partition, &record).await?,
                _ => {}
            }
            stopped.push(partition);
        }
        if stopped.is_empty() {
            // An entry that waits may yet show that its partition has gone back.
            let drained = try_join_all(
                store.partitions().map(|partition| ledger.drain_what_follows(partition)),
            );
            if drained.await?.iter().all(Option::is_none) {
                return Ok(());
            }
        }
        match ledger.heal(&stopped, observer).await {
            // Redis's own refusals, such as for a full memory, need a person.
            Err(error) if !is_turn_lost(&error) => return Err(error),
            _ => sleep(POLL_INTERVAL).await,
        }
    }
}
