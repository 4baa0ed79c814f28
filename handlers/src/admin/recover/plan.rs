//! Works out what Redis lacks of the ledger, without changing either.

use ranknode_store::{Error, Layout, Store, StoreConfig, StoreRecord};

use super::Recovery;
use crate::ledger::Database;
use crate::ledger::forks::Fork;
use crate::ledger::healing::seq_ranges::SeqRanges;
use crate::ledger::healing::subject::History;
use crate::ledger::healing::{self, Lacking, Observer};

pub(super) struct Plan {
    pub history: History,
    /// The forks that are to be merged.
    pub forks: Vec<Fork>,
    layout: Layout,
    lacking: Lacking,
    waiting_events: i64,
}

impl Plan {
    /// `store` is `None` if Redis has none.
    pub async fn make(
        database: &Database,
        config: &StoreConfig,
        store: Option<&Store>,
    ) -> Result<Self, Error> {
        let records = match store {
            Some(store) => store.read_records().await?,
            None => vec![StoreRecord::default()],
        };
        let identity = database.identify().await?;
        let heads = database.heads(&identity.id.unwrap_or_default()).await?;
        let (mut forks, mut lacking) = (database.forks().await?, Lacking::new());
        for (partition, record) in (0..).zip(&records) {
            let (mut position, mut seqs) = (record.last_seq, SeqRanges::missing_in(record));
            let mut lacks_tail = record.healing.is_some()
                || record.restored_at_seq.is_some()
                || record.backlog == 0
                    && heads.get(&partition).is_some_and(|head| Some(head.last_seq) > position);
            if record.ledger.is_none() {
                (position, lacks_tail) = (Some(0), true);
            }
            if let Some(position) = position.filter(|_| lacks_tail) {
                seqs = seqs.with(position + 1..=identity.last_seq);
            }
            lacking.extend((!seqs.is_empty()).then_some((partition, seqs)));
        }
        let history = History::new(database, config, &forks);
        forks.retain(|fork| fork.is_merged == 0);
        let waiting_events = records.iter().map(|record| record.backlog).sum();
        Ok(Self {
            history,
            forks,
            layout: Layout { partitions: records.len() as u16, placing: records[0].placing() },
            lacking,
            waiting_events,
        })
    }

    pub async fn list_losses(
        &self,
        database: &Database,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        healing::list_losses(database, self.history, self.layout, &self.lacking, observer).await
    }

    pub fn summary(&self) -> Recovery {
        Recovery {
            partitions: self.lacking.len(),
            events: self
                .lacking
                .values()
                .flat_map(SeqRanges::ranges)
                .collect::<SeqRanges>()
                .count(),
            forks: self.forks.len(),
            waiting_events: self.waiting_events,
            findings: 0,
        }
    }
}
