//! Loads a backup into an empty store, which no node serves until the last line has been read.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use ranknode_store::keys::{KeyFamily, Placement, RedisType};
use ranknode_store::{
    Effect, Error, FORMAT, Layout, Operation, Placing, Step, Store, lua, new_uuid,
};
use tokio::io::{AsyncRead, AsyncSeek, AsyncSeekExt};

use super::line::{Chunk, Header, LedgerPosition, Line, Text};
use super::reader::BackupReader;
use super::{backed_up, is_of_later_release, own_keys};
use crate::admin::upgrade;

/// The text that is read before its chunks are sent.
const PENDING_BYTES: usize = 256 << 10;

static MARK: Operation<bool> = Operation::internal(lua!("mark"), Effect::Maintenance);
static LOAD: Operation<bool> = Operation::internal(lua!("load"), Effect::Maintenance);

/// Loads the backup in `input` into `store`, and returns the number of chunks.
///
/// It reads the backup twice, so that nothing is written from a damaged one. If it fails later, it can be run again
/// with the same backup. `progress` is told the bytes loaded.
pub async fn import(
    store: &Store,
    mut input: impl AsyncRead + AsyncSeek + Unpin,
    mut progress: impl FnMut(u64),
) -> Result<u64, Error> {
    let layout = check(store, &mut input).await?;
    input.rewind().await?;
    let (mut reader, header) = BackupReader::open(input).await?;
    let store_id = begin(store, &header).await?;
    store.set_placing(layout.placing).await?;

    let (mut pending, mut bytes_sent) = (Vec::new(), 0);
    while let Some(line) = reader.next().await? {
        let Line::Chunk(chunk) = line else { continue };
        let steps =
            steps_for(layout, &chunk).ok_or_else(|| reader.damaged("a bad key or items"))?;
        pending.extend(steps.into_iter().map(|step| (reader.number, step)));
        if reader.bytes - bytes_sent > PENDING_BYTES {
            send(store, std::mem::take(&mut pending)).await?;
            bytes_sent = reader.bytes;
            progress(bytes_sent as u64);
        }
    }
    send(store, pending).await?;
    if header.format < FORMAT {
        for partition in store.partitions() {
            upgrade::convert_data(store, partition).await?;
        }
    }
    own_keys::note(store).await?;
    mark(store, &store_id, None, None).await?;
    Ok(reader.chunks)
}

/// Reads the whole backup, and returns the layout that `store` will have with it.
async fn check(store: &Store, input: impl AsyncRead + Unpin) -> Result<Layout, Error> {
    let (mut reader, header) = BackupReader::open(input).await?;
    let layout = Layout { placing: Placing::of(header.placed_by_tag), ..store.layout() };
    while let Some(line) = reader.next().await? {
        match line {
            Line::Together(together) => together.require_whole_in(layout)?,
            Line::Chunk(chunk) if is_of_later_release(chunk.key.as_bytes()) => {
                return Err(
                    reader.damaged("a key that this release does not know: upgrade ranknode")
                );
            }
            Line::Chunk(chunk) if KeyFamily::of(chunk.key.as_bytes()).is_none() => {
                return Err(reader.damaged(
                    "a key that this program does not know: if it is of your own methods, import with the \
                     program that has them",
                ));
            }
            _ => {}
        }
    }
    Ok(layout)
}

/// Checks that the backup may be loaded here, and marks the store. Returns the id that it gets.
async fn begin(store: &Store, header: &Header) -> Result<String, Error> {
    let record = store.record();
    if record.importing.as_ref() != Some(&header.id) {
        require_empty(store).await?;
    }
    // The data goes on with the ledger that it had, unless this store was given one while it was empty.
    let (store_id, ledger) = match record.ledger {
        Some(_) => (record.id, None),
        None => (header.store_id.clone(), header.ledger.as_ref()),
    };
    mark(store, &store_id, ledger, Some(&header.id)).await?;
    Ok(store_id)
}

async fn require_empty(store: &Store) -> Result<(), Error> {
    match store.find_key(|key| backed_up(key).is_some()).await? {
        Some(key) => Err(Error::Backup(format!(
            "the store has data, such as {:?}: import into an empty Redis, --namespace or --data-dir",
            String::from_utf8_lossy(&key)
        ))),
        None => Ok(()),
    }
}

async fn mark(
    store: &Store,
    store_id: &str,
    ledger: Option<&LedgerPosition>,
    importing: Option<&String>,
) -> Result<(), Error> {
    let copy_id = new_uuid();
    // The first partition is marked last, since a node that starts reads the record from that one.
    for partition in store.partitions().rev() {
        store
            .ask(
                MARK.within(partition)
                    .arg("store_id", store_id)
                    .arg("copy_id", &copy_id)
                    .arg("ledger", ledger)
                    .arg("importing", importing),
            )
            .await?;
    }
    store.update_record(|record| {
        (record.id, record.importing) = (store_id.to_owned(), importing.cloned());
        record.ledger = ledger.map(|ledger| ledger.id.clone()).or(record.ledger.take());
    });
    Ok(())
}

/// A step for each partition that gets some of the chunk. `None` if the chunk makes no sense.
fn steps_for(layout: Layout, chunk: &Chunk) -> Option<Vec<Step<bool>>> {
    let (family, rest) = backed_up(chunk.key.as_bytes())?;
    let items: Vec<_> = chunk.items.iter().map(Text::as_bytes).collect();
    let item_width =
        if matches!(family.redis_type, RedisType::Hash | RedisType::Zset) { 2 } else { 1 };
    if items.is_empty() || items.len() % item_width != 0 {
        return None;
    }
    let load = |hash, items: &[&[u8]]| {
        let step =
            LOAD.within(hash).bytes("name", chunk.key.as_bytes()).arg("kind", family.redis_type);
        step.arg("offset", chunk.offset.unwrap_or(0))
            .arg("expires_at", chunk.expires_at_ms)
            .byte_list("items", items)
            // No caller is served meanwhile, so batches can be large.
            .work(items.len() as i64 / 10)
    };
    let by_member = |find_id: fn(&[u8]) -> Option<&[u8]>| {
        let mut by_partition = BTreeMap::<u16, Vec<&[u8]>>::new();
        for item in items.chunks(item_width) {
            by_partition.entry(layout.partition_of(find_id(item[0])?)).or_default().extend(item);
        }
        Some(by_partition.iter().map(|(&hash, items)| load(hash, items)).collect())
    };
    let hash = match family.placement {
        Placement::First | Placement::ByPlayer | Placement::Local => 0,
        Placement::ById | Placement::ByUser => layout.partition_of(rest),
        Placement::ByIdIn(find_id) => layout.partition_of(find_id(rest)?),
        Placement::ByDigits => {
            u16::from_str_radix(str::from_utf8(rest.get(..4)?).ok()?, 16).ok()?
        }
        Placement::Everywhere => {
            return Some((0..layout.partitions).map(|hash| load(hash, &items)).collect());
        }
        Placement::ByMember => return by_member(|member| Some(member)),
        Placement::ByMemberIn(find_id) => return by_member(find_id),
    };
    Some(vec![load(hash, &items)])
}

/// Each step comes with the number of its line.
async fn send(store: &Store, steps: Vec<(u64, Step<bool>)>) -> Result<(), Error> {
    let (numbers, asked): (Vec<_>, Vec<_>) =
        steps.into_iter().map(|(number, step)| (number, store.ask(step))).unzip();
    for (number, loaded) in numbers.into_iter().zip(join_all(asked).await) {
        loaded.map_err(|error| error.within(format_args!("line {number}")))?;
    }
    Ok(())
}
