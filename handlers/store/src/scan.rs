//! Walks a partition's keys a page at a time, and a key's items, for an audit, a backup, an upgrade or an erasure.

use ranknode_protocol::{CallError, limits};
use serde_bytes::ByteBuf;

use crate::keys::RedisType;
use crate::modules::store_lua;
use crate::{Effect, Operation, Store};

static SCAN: Operation<(String, Vec<ByteBuf>)> =
    Operation::internal(store_lua!("scan"), Effect::Read);

static DUMP: Operation<Option<KeyItems>> = Operation::internal(store_lua!("dump"), Effect::Read);

/// The next cursor, which is "0" at the end, some items of a key, and its expiry time or -1.
pub type KeyItems = (String, Vec<ByteBuf>, i64);

/// A walk over some of a partition's keys.
pub struct Scan<'a> {
    store: &'a Store,
    partition: u16,
    start: &'a str,
    cursor: Option<String>,
}

impl Store {
    /// The keys of `partition` that begin with `start`. As with `SCAN`, one may come twice.
    pub fn scan<'a>(&'a self, partition: u16, start: &'a str) -> Scan<'a> {
        Scan { store: self, partition, start, cursor: Some("0".to_owned()) }
    }

    /// About `count` items of a key, from the cursor "0" on. `None` if it is gone, or has another type.
    pub fn read_items(
        &self,
        partition: u16,
        (key, redis_type): (&[u8], RedisType),
        cursor: &str,
        count: i64,
    ) -> impl Future<Output = Result<Option<KeyItems>, CallError>> + use<> {
        let step = DUMP.within(partition).bytes("name", key).arg("kind", redis_type);
        self.ask(step.arg("cursor", cursor).arg("count", count).rows(count / 4))
    }

    /// Any one key that `is_wanted`.
    pub async fn find_key(
        &self,
        is_wanted: fn(&[u8]) -> bool,
    ) -> Result<Option<ByteBuf>, CallError> {
        for partition in self.partitions() {
            let mut scan = self.scan(partition, "");
            while let Some(keys) = scan.next_page().await? {
                if let Some(key) = keys.into_iter().find(|key| is_wanted(key)) {
                    return Ok(Some(key));
                }
            }
        }
        Ok(None)
    }
}

impl Scan<'_> {
    /// The next ids that end the keys, of which any that no caller could name are left out.
    pub async fn next_ids(&mut self) -> Result<Option<Vec<String>>, CallError> {
        let start = self.start.len();
        let id_in = |key: ByteBuf| {
            let id = String::from_utf8(key[start..].to_vec()).ok()?;
            ((1..=limits::NAME_BYTES).contains(&id.len()) && !id.contains('\0')).then_some(id)
        };
        Ok(self.next_page().await?.map(|keys| keys.into_iter().filter_map(id_in).collect()))
    }

    /// The next keys, without the partition's prefix.
    pub async fn next_page(&mut self) -> Result<Option<Vec<ByteBuf>>, CallError> {
        let Some(cursor) = self.cursor.take() else { return Ok(None) };
        let step = SCAN.within(self.partition).arg("start", self.start).arg("cursor", cursor);
        let (next, keys) = self.store.ask(step).await?;
        self.cursor = (next != "0").then_some(next);
        Ok(Some(keys))
    }
}
