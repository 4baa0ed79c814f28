//! Records that must share a partition with others. A backup names them before its first key, so that an
//! import which would separate them is refused before it has changed anything.

use std::collections::BTreeSet;

use ranknode_store::keys::{KeyFamily, Placement};
use ranknode_store::{Error, Layout, Step, Store};
use serde::{Deserialize, Serialize};

/// The records of one step, each of which may name a hundred others.
const STEP_RECORDS: usize = 100;

/// Kinds of records that depend on others, which a subject submits to the inventory.
pub(crate) struct Dependent {
    /// The names of their key families, which are also what an error calls them.
    pub families: &'static [&'static str],
    pub dependencies: Dependencies,
}

/// Takes a partition, a family and some ids. Its step returns for each the ids that must be in that partition too.
type Dependencies = fn(u16, &str, &[String]) -> Step<Vec<Vec<String>>>;

inventory::collect!(Dependent);

/// A record, and the ids that must be in its partition.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Colocation {
    kind: String,
    id: String,
    with: Vec<String>,
}

/// Finds the records that an import could separate from the ids that they depend on. Ids with the same hash,
/// such as those that share a tag, are in one partition in any layout, and so are left out.
pub(super) async fn find(store: &Store) -> Result<BTreeSet<Colocation>, Error> {
    let (placing, mut found) = (store.layout().placing, BTreeSet::new());
    let kinds = inventory::iter::<Dependent>.into_iter();
    let kinds: Vec<_> = kinds
        .flat_map(|kind| kind.families.iter().map(move |name| (kind, KeyFamily::named(name))))
        .collect();
    for (kind, family) in kinds {
        for partition in store.partitions() {
            let mut scan = store.scan(partition, family.start);
            while let Some(ids) = scan.next_ids().await? {
                for ids in ids.chunks(STEP_RECORDS) {
                    let step = (kind.dependencies)(partition, family.name, ids);
                    for (id, mut with) in ids.iter().zip(store.ask(step.work(1_000)).await?) {
                        let (kind, id) = placed_by(family, id);
                        with.retain(|other| {
                            placing.hash(other.as_bytes()) != placing.hash(id.as_bytes())
                        });
                        found.extend((!with.is_empty()).then_some(Colocation { kind, id, with }));
                    }
                }
            }
        }
    }
    Ok(found)
}

/// What an error calls a record, and the id that places it. The many holds of a good thus make one line.
fn placed_by(family: &KeyFamily, id: &str) -> (String, String) {
    match family.placement {
        Placement::ByIdIn(find_id) if let Some(outer) = find_id(id.as_bytes()) => {
            (format!("{}s of", family.name), String::from_utf8_lossy(outer).into_owned())
        }
        _ => (family.name.to_owned(), id.to_owned()),
    }
}

impl Colocation {
    pub fn require_whole_in(&self, layout: Layout) -> Result<(), Error> {
        let Self { kind, id, with } = self;
        match with.iter().find(|other| layout.partition_of(other) != layout.partition_of(id)) {
            Some(other) => Err(Error::Backup(format!(
                "this store would put the {} {id:?} in another partition than its {other:?}: import into a \
                 store with --partitions 1, or if that has an end, export again after it",
                kind.escape_debug()
            ))),
            None => Ok(()),
        }
    }
}
