//! Reads the request ids that Lua has packed in a log or in the journal, each as an ordinary one.
//!
//! An ordinary id's key says which partition it belongs in, so in that form a backup or the ledger can give
//! it to a store of any layout.

use ranknode_protocol::ErrorCode;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_bytes::ByteBuf;

use crate::packing::{pack, pack_bytes, take, take_value};
use crate::request_key::{ID_BYTES, KEY_BYTES, fingerprint_of};

/// A request id, with the first outcome of its call.
pub struct StoredRequest {
    /// The end of its key, which starts with its partition hash in four hexadecimal digits.
    pub key: String,
    /// The value of that key.
    pub outcome: Vec<u8>,
    /// When it is forgotten.
    pub expires_at_ms: i64,
}

/// A call's index from 1, its code and its message.
type Failure = (usize, u8, ByteBuf);

/// What `journal.lua` keeps of a batch's request ids.
#[derive(Deserialize)]
struct JournaledRequests {
    /// For each event, the call that made it.
    call_numbers: Vec<usize>,
    /// Each has its call's number, whole key, outcome and seconds.
    requests: Vec<(usize, String, ByteBuf, u32)>,
    /// Each has its first call's number, and its seconds, ids, failures and results.
    spans: Vec<(usize, u32, ByteBuf, Vec<Failure>, ByteBuf)>,
}

impl StoredRequest {
    /// The requests in a log of `request_log.lua`. `None` if it is damaged.
    pub fn in_log(mut log: &[u8]) -> Option<Vec<Self>> {
        let mut requests = Vec::new();
        while !log.is_empty() {
            let (expires_at_ms, ids): (i64, ByteBuf) = (take(&mut log)?, take(&mut log)?);
            let (failures, results): (Vec<Failure>, ByteBuf) = (take(&mut log)?, take(&mut log)?);
            let _trailer: IgnoredAny = take(&mut log)?;
            requests.extend(
                Self::in_span(&ids, &failures, &results, expires_at_ms)?.into_iter().flatten(),
            );
        }
        Some(requests)
    }

    /// For how many seconds the last of a journal entry's requests is remembered. `None` if they are damaged.
    pub fn longest_seconds(mut packed: &[u8]) -> Option<u32> {
        take(&mut packed)
    }

    /// The requests of a journal entry that was made at `at_ms`, each with the index from 0 of its call's
    /// last event. It leaves out calls that made none. `None` if they are damaged.
    pub fn in_journal(mut packed: &[u8], at_ms: i64) -> Option<Vec<(usize, Self)>> {
        take_value(&mut packed)?;
        let JournaledRequests { call_numbers, requests, spans } = take(&mut packed)?;
        let expiry = |seconds: u32| at_ms + i64::from(seconds) * 1_000;
        let mut by_call = Vec::new();
        for (call, key, outcome, seconds) in requests {
            let key = key.rsplit(':').next()?.to_owned();
            by_call.push((
                call,
                Self { key, outcome: outcome.into_vec(), expires_at_ms: expiry(seconds) },
            ));
        }
        for (first_call, seconds, ids, failures, results) in spans {
            let requests =
                (first_call..).zip(Self::in_span(&ids, &failures, &results, expiry(seconds))?);
            by_call.extend(requests.filter_map(|(call, request)| Some((call, request?))));
        }
        let last_event_of = |call| {
            let index = call_numbers.partition_point(|&number| number <= call).checked_sub(1)?;
            (call_numbers[index] == call).then_some(index)
        };
        Some(
            by_call
                .into_iter()
                .filter_map(|(call, request)| Some((last_event_of(call)?, request)))
                .collect(),
        )
    }

    /// The number that, modulo the number of partitions, is its partition.
    pub fn partition_hash(&self) -> Option<u16> {
        u16::from_str_radix(self.key.get(..4)?, 16).ok()
    }

    /// For each call, its request, or `None` if its failure invited another try.
    fn in_span(
        ids: &[u8],
        failures: &[Failure],
        mut results: &[u8],
        expires_at_ms: i64,
    ) -> Option<Vec<Option<Self>>> {
        let mut requests = Vec::new();
        for (index, id) in (1..).zip(ids.as_chunks::<ID_BYTES>().0) {
            let result = take_value(&mut results)?;
            let failure = failures.iter().find(|failure| failure.0 == index);
            let mut outcome = Vec::new();
            pack(&mut outcome, &fingerprint_of(id));
            pack(&mut outcome, &failure.is_none());
            if let Some((_, code, message)) = failure {
                rmp::encode::write_map_len(&mut outcome, 2).ok()?;
                pack(&mut outcome, &"code");
                pack(&mut outcome, code);
                pack(&mut outcome, &"message");
                pack_bytes(&mut outcome, message);
            } else {
                outcome.extend_from_slice(result);
            }
            // Healing blanks the ids that are to be forgotten.
            let is_final = *id != [0; ID_BYTES]
                && failure.is_none_or(|failure| failure.1 < ErrorCode::Unavailable.number());
            requests.push(is_final.then(|| Self {
                key: hex::encode(&id[..KEY_BYTES]),
                outcome,
                expires_at_ms,
            }));
        }
        Some(requests)
    }
}
