//! Enters stored records in the lists of goods and envelopes. From then on, writes keep the lists.

use ranknode_store::keys::KeyFamily;
use ranknode_store::{Error, Operation, Store};

/// The records of one step, which must not hold up callers for long.
const STEP_RECORDS: usize = 100;

/// The work of entering one record.
const RECORD_WORK: i64 = 4;

/// A kind of record that is listed, which its subject submits to the inventory.
pub(crate) struct Listed {
    /// The name of its key family.
    pub family: &'static str,
    /// Enters the records with these `ids`. Entering one again changes nothing.
    pub enter: &'static Operation<bool>,
}

inventory::collect!(Listed);

/// Lists the records of `partition`, among them any that another program has made. It runs beside callers.
pub(super) async fn fill(store: &Store, partition: u16) -> Result<(), Error> {
    let kinds: Vec<_> = inventory::iter::<Listed>.into_iter().collect();
    for listed in kinds {
        let mut scan = store.scan(partition, KeyFamily::named(listed.family).start);
        while let Some(ids) = scan.next_ids().await? {
            for ids in ids.chunks(STEP_RECORDS) {
                let step = listed.enter.within(partition).arg("ids", ids);
                store.ask(step.work(ids.len() as i64 * RECORD_WORK)).await?;
            }
        }
    }
    Ok(())
}
