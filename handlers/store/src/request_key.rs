//! A request id as Redis knows it: a digest of the id with its scope, and for a numbered one, its number.

use ranknode_protocol::NumberedId;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::keys::{REQUEST, REQUEST_LOG};
use crate::packing::{pack, pack_bytes, pack_list_length};

/// The bytes of a key, which are its partition hash and a digest, and those of a key with its fingerprint.
pub(crate) const KEY_BYTES: usize = 18;
pub(crate) const ID_BYTES: usize = KEY_BYTES + 4;

/// How many consecutive numbers of a session share one log. This bounds the search for a retry, and lets a
/// number's offset in its block fit in one byte.
const BLOCK_NUMBERS: u64 = 256;

/// What makes two calls of a method with one request id the same call.
#[derive(Clone, Default)]
pub struct Identity {
    /// Packed. Calls that differ in these are separate calls.
    pub(crate) ids: Vec<u8>,
    /// Packed. A retry must repeat these.
    pub(crate) params: Vec<u8>,
}

impl Identity {
    /// Adds an id, or another parameter.
    pub fn add(&mut self, value: &impl Serialize, is_id: bool) {
        pack(if is_id { &mut self.ids } else { &mut self.params }, value);
    }

    /// A text that only calls with the same ids share.
    pub fn digest_of_ids(&self) -> String {
        hex::encode(Sha256::digest(&self.ids))
    }
}

pub(crate) struct RequestKey {
    /// The partition hash, a digest of the method, the call's ids and the request id, and last the
    /// fingerprint: a digest of the other parameters, by which a retry that has changed them is refused.
    pub id: [u8; ID_BYTES],
    pub ttl_seconds: u32,
    pub numbered: Option<NumberedId>,
}

impl RequestKey {
    /// `ids` and `params` are packed. Stored keys are found by these digests, so they can never change.
    pub fn new(
        partition_hash: u16,
        method: &str,
        (ids, params): (&[u8], &[u8]),
        request_id: &str,
        ttl_seconds: u32,
    ) -> Self {
        // The parts cannot run together: a method has a fixed number of ids, each with its length.
        let scope = Sha256::new().chain_update(method).chain_update([0]).chain_update(ids);
        let mut id = [0; ID_BYTES];
        id[..2].copy_from_slice(&partition_hash.to_be_bytes());
        id[2..KEY_BYTES]
            .copy_from_slice(&scope.chain_update(request_id).finalize()[..KEY_BYTES - 2]);
        id[KEY_BYTES..].copy_from_slice(&fingerprint(params).to_be_bytes());
        Self { id, ttl_seconds, numbered: NumberedId::parse(request_id) }
    }

    /// Its key as an ordinary id, in a partition whose keys start with `prefix`.
    pub fn ordinary_key(&self, prefix: &str) -> String {
        [prefix, REQUEST, &hex::encode(&self.id[..KEY_BYTES])].concat()
    }
}

/// The digest of a call's packed parameters that is stored with its outcome.
pub fn fingerprint(params: &[u8]) -> u32 {
    let [a, b, c, d, ..]: [u8; 32] = Sha256::digest(params).into();
    u32::from_be_bytes([a, b, c, d])
}

pub(crate) fn fingerprint_of(id: &[u8; ID_BYTES]) -> u32 {
    let [.., a, b, c, d] = *id;
    u32::from_be_bytes([a, b, c, d])
}

/// Neighbouring calls whose numbered ids rise within one log, so that Lua can treat them as one.
///
/// Either all of them may move money or none may, since healing forgets the ids of a span together.
pub(crate) struct Span {
    first_call: u32,
    last_call: u32,
    lowest: NumberedId,
    highest: u64,
    ttl_seconds: u32,
    may_move: bool,
    ids: Vec<u8>,
}

impl Span {
    /// Adds the call with this number to the last of `spans` if it can join that, and otherwise to a new one.
    pub fn extend(
        spans: &mut Vec<Self>,
        call: u32,
        request: &RequestKey,
        numbered: NumberedId,
        may_move: bool,
    ) {
        let can_join = |span: &&mut Self| {
            span.last_call + 1 == call
                && span.lowest.session == numbered.session
                && span.highest < numbered.number
                && span.highest / BLOCK_NUMBERS == numbered.number / BLOCK_NUMBERS
                && span.ttl_seconds == request.ttl_seconds
                && span.may_move == may_move
        };
        if let Some(span) = spans.last_mut().filter(can_join) {
            (span.last_call, span.highest) = (call, numbered.number);
            span.ids.extend_from_slice(&request.id);
        } else {
            let (highest, ttl_seconds, ids) =
                (numbered.number, request.ttl_seconds, request.id.to_vec());
            spans.push(Self {
                first_call: call,
                last_call: call,
                lowest: numbered,
                highest,
                ttl_seconds,
                may_move,
                ids,
            });
        }
    }

    /// Appends the arguments of `request_log.run`, as a list.
    pub fn pack(&self, prefix: &str, out: &mut Vec<u8>) {
        let block = self.highest / BLOCK_NUMBERS;
        let key =
            [prefix, REQUEST_LOG, self.lowest.session(), ":", itoa::Buffer::new().format(block)]
                .concat();
        pack_list_length(out, 7);
        pack(out, &self.first_call);
        pack(out, &self.last_call);
        pack(out, &key);
        pack(out, &(self.lowest.number % BLOCK_NUMBERS));
        pack(out, &(self.highest % BLOCK_NUMBERS));
        pack(out, &self.ttl_seconds);
        pack_bytes(out, &self.ids);
    }
}
