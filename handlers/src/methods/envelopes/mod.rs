//! Red envelopes: a sum cut into shares, of which each user may grab one.

mod audit;
mod events;
mod history;
mod keys;
mod list;
mod split;

use ranknode_macros::method;
use ranknode_protocol::params::{Count, Metadata, Name, Positive, Seconds};
use ranknode_protocol::types::{
    Envelope, EnvelopeOptions, Grab, Grabs, SendEnvelopeOptions, Split,
};
use ranknode_store::{Effect, Operation, Step, Sweep, lua, lua_modules};
use serde::{Deserialize, Serialize};

use super::wallets::with_currency;
use crate::rpc::Answer;
use split::Bounds;

const DEFAULT_LIFE_SECONDS: i64 = 24 * 3_600;

lua_modules!("envelope_hash", "envelopes");

static CREATE: Operation<Envelope> = Operation::new(lua!("create"), Effect::Money);
static GRAB: Operation<i64> = Operation::new(lua!("grab"), Effect::Money);
static GET: Operation<Option<Envelope>> = Operation::new(lua!("get"), Effect::Read);
static CLOSE: Operation<Envelope> = Operation::new(lua!("close"), Effect::Money);
static GET_GRAB: Operation<Option<Grab>> = Operation::new(lua!("get_grab"), Effect::Read);
static LIST_GRABS: Operation<Grabs> = Operation::new(lua!("list_grabs"), Effect::Read);
static SWEEP: Operation<bool> = Operation::internal(lua!("sweep"), Effect::Read);

inventory::submit!(Sweep(&SWEEP));
declare_subject!(events::EnvelopeRow, crate::admin::audit::by_revision::<audit::Envelope>);

/// The options that an envelope need not have, as Lua and the ledger keep them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct StoredOptions {
    min_share: Option<i64>,
    max_share: Option<i64>,
    /// JSON text.
    metadata: Option<String>,
    /// Stored request ids go by the form that these options have without it.
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<String>,
}

impl StoredOptions {
    fn bounds(&self) -> Bounds {
        Bounds { least: self.min_share.unwrap_or(1), most: self.max_share.unwrap_or(i64::MAX) }
    }

    fn if_any(self) -> Option<Self> {
        (self != Self::default()).then_some(self)
    }
}

/// Puts `amount` cents in an envelope of `count` shares, each at least 1 cent. Returns the envelope.
///
/// The same call again changes nothing. A finished envelope is forgotten after the retention time, 7 days by
/// default, and from then on its id makes a new one.
///
/// Errorcodes: 3 if the amount cannot make such shares. 5 if an envelope with this id was made with other
/// parameters, or by another program. 6 for over 100,000 shares.
#[method(admin)]
fn create_envelope(
    envelope_id: Name,
    amount: Positive,
    count: Positive,
    options: EnvelopeOptions,
) -> Answer<Step<Envelope>> {
    create(envelope_id, None, amount, count, options)
}

/// Makes an envelope as `CreateEnvelope` does, and pays for it from the sender's balance. Returns the envelope.
///
/// Each grab credits its grabber, and the refund credits the sender. The same call again pays nothing.
///
/// Errorcodes: 5 if the balance is too small, or on a Cluster the envelope is in another partition than its
/// currency. Also those of `CreateEnvelope`.
#[method(write)]
fn send_envelope(
    envelope_id: Name,
    sender_id: Name,
    currency: Name,
    amount: Positive,
    count: Positive,
    options: SendEnvelopeOptions,
) -> Answer<Step<Envelope>> {
    let options = EnvelopeOptions::from(options).sender_id(sender_id);
    create(envelope_id, Some(currency), amount, count, options)
}

fn create(
    envelope_id: Name,
    currency: Option<Name>,
    amount: Positive,
    count: Positive,
    options: EnvelopeOptions,
) -> Answer<Step<Envelope>> {
    let split = options.split.unwrap_or(Split::Random);
    let stored = StoredOptions {
        min_share: options.min_share.map(Positive::get),
        max_share: options.max_share.map(Positive::get),
        metadata: options.metadata.as_ref().map(Metadata::as_json).map(str::to_owned),
        currency: currency.as_ref().map(Name::to_string),
    };
    let shares =
        split::shares(split, amount.get(), count.get(), stored.bounds(), &mut rand::rng())?;
    let life = options.ttl_seconds.map_or(DEFAULT_LIFE_SECONDS, Seconds::get);
    let step = CREATE
        .on("id", &envelope_id)
        .id("sender_id", options.sender_id)
        .arg("amount", amount)
        .arg("life_seconds", life)
        .arg("split", split)
        .arg("count", count);
    let step = match options.metadata.as_ref().map(Metadata::canonical) {
        None => step.new_arg("options", stored.if_any()),
        metadata => {
            step.arg_compared_as("options", &stored, StoredOptions { metadata, ..stored.clone() })
        }
    };
    // Redis takes text, which Lua would be far slower to make.
    let shares: Vec<_> = shares.iter().map(i64::to_string).collect();
    Ok(with_currency(step.derived("shares", shares).rows(count.get()), envelope_id, currency))
}

/// Takes one share of an envelope for a user, and returns it in cents.
///
/// Returns -1 if this user has one already, and -2 if none is left: the envelope is emptied, closed, expired or
/// unknown. A share of an envelope with a currency is credited to the user.
///
/// Errorcodes: 5 if the envelope's currency is in another partition. 6 if the user's balance would pass 2^53 - 1.
#[method(write)]
fn grab(user_id: Name, envelope_id: Name) -> Step<i64> {
    GRAB.on("id", &envelope_id).id("user_id", user_id)
}

/// Returns an envelope, or `null`.
#[method(read)]
fn get_envelope(envelope_id: Name) -> Step<Option<Envelope>> {
    GET.on("id", &envelope_id)
}

/// Closes an open envelope and refunds what is left, once. Returns the envelope as it then is.
///
/// Errorcodes: 4 if there is no such envelope. 5 if its currency is in another partition. 6 if the sender's balance
/// is above 2^62.
#[method(admin)]
fn close_envelope(envelope_id: Name) -> Step<Envelope> {
    CLOSE.on("id", &envelope_id)
}

/// Returns a user's share of an envelope, or `null`.
#[method(read)]
fn get_grab(user_id: Name, envelope_id: Name) -> Step<Option<Grab>> {
    GET_GRAB.on("id", &envelope_id).id("user_id", user_id)
}

/// Lists up to `count` grabs of an envelope from index `start`, in the order that they were made.
///
/// Errorcodes: 4 if there is no such envelope.
#[method(read)]
fn list_grabs(envelope_id: Name, start: Count, count: Count) -> Step<Grabs> {
    let step = LIST_GRABS.on("id", &envelope_id).arg("start", start).arg("count", count);
    step.rows(count.get())
}
