//! The entries of the journal in Redis, as `journal.lua` writes them: one for each batch that moved anything.

use std::borrow::Cow;

use ranknode_protocol::ErrorCode;
use ranknode_protocol::types::EventKind;
use ranknode_store::Error;
use rmp::decode::{MessageLen, read_array_len, read_map_len, read_str_from_slice};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::events::Event;
use super::snapshots::SnapshotTable;

/// An entry as `read.lua` finds it, which may be damaged.
#[derive(Deserialize)]
pub(crate) struct JournalEntry {
    pub stream_id: String,
    batch: ByteBuf,
    /// The number of its events, or -1 if it does not say.
    pub count: i64,
    data: ByteBuf,
    /// The request ids of its calls, packed. Empty if there are none.
    pub requests: ByteBuf,
}

/// An event, with an empty string for no user or hold.
#[derive(Deserialize)]
pub(super) struct Movement<'a> {
    pub kind: EventKind,
    pub target_id: &'a str,
    /// It can come from a damaged record, so it need not be UTF-8.
    user_id: &'a [u8],
    hold_id: &'a str,
    pub amount: i64,
    /// What else healing needs to know of it.
    #[serde(default)]
    pub details: Option<Box<serde_json::Value>>,
}

/// What one batch did.
pub(super) struct Contents<'a> {
    pub at_ms: i64,
    pub events: Vec<Movement<'a>>,
    /// By the name of a subject's table, the packed list of its new rows.
    pub rows: Vec<(&'a str, &'a [u8])>,
}

impl<'a> Movement<'a> {
    pub fn user_id(&self) -> Option<String> {
        (!self.user_id.is_empty()).then(|| String::from_utf8_lossy(self.user_id).into_owned())
    }

    pub fn hold_id(&self) -> Option<&'a str> {
        Some(self.hold_id).filter(|id| !id.is_empty())
    }
}

impl JournalEntry {
    /// The name of the batch that made it.
    pub fn batch(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.batch)
    }

    /// An entry without any only has request ids, and the ledger does not keep it.
    pub fn has_events(&self) -> bool {
        self.count != 0
    }

    /// Its events as the ledger would have them, but for their numbers.
    pub fn events(&self) -> Result<Vec<Event>, Error> {
        let Contents { at_ms, events, .. } = self.contents()?;
        let complete = |event: Movement| Event {
            seq: 0,
            kind: event.kind,
            target_id: event.target_id.to_owned(),
            user_id: event.user_id(),
            hold_id: event.hold_id().map(str::to_owned),
            amount: event.amount,
            at_ms,
            details: event.details.map(|json| json.to_string()),
        };
        Ok(events.into_iter().map(complete).collect())
    }

    pub(super) fn contents(&self) -> Result<Contents<'_>, Error> {
        let parts = parts_of(&self.data).ok_or_else(|| self.damaged())?;
        let (mut at_ms, mut events, mut rows) = (None, None, Vec::new());
        for (name, value) in parts {
            match name {
                "at" => at_ms = rmp_serde::from_slice(value).ok(),
                "events" => events = Some(self.events_in(value)?),
                table if SnapshotTable::exists(table) => rows.push((table, value)),
                table => return Err(self.too_new(&format!("rows for the table {table:?}"))),
            }
        }
        let events = events.filter(|events| events.len() as i64 == self.count);
        let (at_ms, events) = at_ms.zip(events).ok_or_else(|| self.damaged())?;
        Ok(Contents { at_ms, events, rows })
    }

    fn events_in<'a>(&self, packed: &'a [u8]) -> Result<Vec<Movement<'a>>, Error> {
        match rmp_serde::from_slice::<Vec<Movement>>(packed) {
            Ok(events) if events.iter().all(|event| event.kind != EventKind::Other) => Ok(events),
            _ => Err(match unknown_kind_in(packed) {
                Some(kind) => self.too_new(&format!("an event of the kind {kind:?}")),
                None => self.damaged(),
            }),
        }
    }

    /// The error for an entry that a node of a later release made, and that only such a node can record.
    fn too_new(&self, unknown: &str) -> Error {
        Error::Setup(format!(
            "the journal's entry {} has {unknown}, which this release does not know, so events wait: \
             upgrade this node",
            self.stream_id
        ))
    }

    /// The error for an entry that cannot be decoded.
    pub fn damaged(&self) -> Error {
        Error::Store(ErrorCode::Internal.because(format!(
            "the journal's entry {} is damaged, and the events behind it wait: keep a copy of it, and \
             remove it with XDEL",
            self.stream_id
        )))
    }
}

/// The names and the packed values of a packed map.
fn parts_of(mut packed: &[u8]) -> Option<Vec<(&str, &[u8])>> {
    let mut parts = Vec::new();
    for _ in 0..read_map_len(&mut packed).ok()? {
        let (name, rest) = read_str_from_slice(packed).ok()?;
        let value;
        (value, packed) = rest.split_at(MessageLen::len_of(rest).ok()?);
        parts.push((name, value));
    }
    Some(parts)
}

/// It reads only the kind of each event, since a later release may give the rest of a new kind any shape.
fn unknown_kind_in(mut events: &[u8]) -> Option<&str> {
    for _ in 0..read_array_len(&mut events).ok()? {
        let mut event;
        (event, events) = events.split_at(MessageLen::len_of(events).ok()?);
        read_array_len(&mut event).ok()?;
        if rmp_serde::from_slice(event).is_ok_and(|kind: EventKind| kind == EventKind::Other) {
            return read_str_from_slice(event).ok().map(|(kind, _)| kind);
        }
    }
    None
}
