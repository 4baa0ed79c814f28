//! The lists of envelopes, newest first.

use ranknode_macros::method;
use ranknode_protocol::types::EnvelopeState::{Closed, Emptied, Expired, Open};
use ranknode_protocol::types::{Envelope, EnvelopePage, ListEnvelopesOptions};
use ranknode_store::{Effect, Operation, Sweep, lua, lua_modules};
use serde_bytes::ByteBuf;

use super::keys::TIME_DIGITS;
use crate::admin::lists::Listed;
use crate::rpc::paging::{Direction, Paging, ReadRecords, bad_cursor};
use crate::rpc::{Answer, Call};

lua_modules!("lists");

static FIND: Operation<Vec<ByteBuf>> = Operation::internal(lua!("find"), Effect::Read);
static LIST: ReadRecords<Envelope> = Operation::internal(lua!("list"), Effect::Read);
static ENTER: Operation<bool> = Operation::internal(lua!("enter_in_lists"), Effect::Maintenance);
static SWEEP: Operation<bool> = Operation::internal(lua!("sweep_lists"), Effect::Read);

inventory::submit!(Listed { family: "envelope", enter: &ENTER });
inventory::submit!(Sweep(&SWEEP));

/// Lists the envelopes that are in Redis, newest first, a page at a time.
///
/// A page can be short if some have just ended, so go on until `next` is `null`.
#[method(read)]
async fn list_envelopes(call: Call, options: ListEnvelopesOptions) -> Answer<EnvelopePage> {
    let paging = Paging::new(options.cursor, options.count)?;
    let is_entry = |entry: &Vec<u8>| {
        entry.get(..TIME_DIGITS).is_some_and(|time| time.iter().all(u8::is_ascii_hexdigit))
    };
    if !paging.last_member.iter().all(is_entry) {
        return Err(bad_cursor());
    }
    let states = options.state.map_or(vec![Open, Emptied, Closed, Expired], |state| vec![state]);
    let last =
        paging.last_member.as_ref().map_or(b"+".to_vec(), |entry| [b"(", &entry[..]].concat());
    let find = |partition| {
        let step = FIND.within(partition).arg("states", &states);
        step.arg("sender_id", &options.sender_id).bytes("last", &last)
    };
    let (mut envelopes, next) = paging.read(&call, Direction::Descending, find, &LIST).await?;
    envelopes.retain(|envelope| states.contains(&envelope.state));
    Ok(EnvelopePage::new(envelopes, next))
}
