use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Time;
use crate::params::options::{choice, options};
use crate::params::{Metadata, Name, PageSize, Positive, Seconds};

/// A red envelope. Its amount is what was grabbed, plus what remains, plus what was refunded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Envelope")]
#[non_exhaustive]
pub struct Envelope {
    /// The envelope's id.
    pub envelope_id: String,
    /// Who sent it, and gets the refund.
    pub sender_id: Option<String>,
    /// The cents put in.
    pub amount: i64,
    /// The number of shares.
    pub count: i64,
    /// The number of shares grabbed.
    pub grabbed_count: i64,
    /// The cents still to be grabbed.
    pub remaining: i64,
    /// The cents given back when it closed or expired.
    pub refunded: i64,
    /// Whether it is open, or how it ended.
    pub state: EnvelopeState,
    /// The largest share, the earliest among equals. Null while the envelope is open.
    pub luckiest: Option<Luckiest>,
    /// When it was made.
    pub created_at: Time,
    /// When it expires, if it is still open then.
    pub expires_at: Time,
    /// The fewest cents that a share may have, if that was given.
    pub min_share: Option<i64>,
    /// The most cents that a share may have, if that was given.
    pub max_share: Option<i64>,
    /// What its maker stored with it.
    #[serde(default, deserialize_with = "Metadata::deserialize_field")]
    pub metadata: Option<Metadata>,
    /// Only if `SendEnvelope` made it: the currency that it was paid in, and that it pays.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
}

/// A page of envelopes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "EnvelopePage")]
#[non_exhaustive]
pub struct EnvelopePage {
    /// The envelopes, newest first.
    pub envelopes: Vec<Envelope>,
    /// The cursor of the next page. Null at the end.
    pub next: Option<String>,
}

/// The largest share of an envelope.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Luckiest")]
#[non_exhaustive]
pub struct Luckiest {
    /// Who grabbed it.
    pub user_id: String,
    /// The share in cents.
    pub amount: i64,
}

/// One user's share of an envelope.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Grab")]
#[non_exhaustive]
pub struct Grab {
    /// Who grabbed it.
    pub user_id: String,
    /// The share in cents. Null if the Redis recipe recorded the grab, since it keeps no amount.
    pub amount: Option<i64>,
    /// When. Null if the Redis recipe recorded the grab.
    pub at: Option<Time>,
}

/// Some of an envelope's grabs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Grabs")]
#[non_exhaustive]
pub struct Grabs {
    /// How many grabs there are in all.
    pub total: i64,
    /// The grabs asked for, in the order made.
    pub entries: Vec<Grab>,
}

choice! {
    /// Where an envelope is in its life.
    EnvelopeState {
        /// Shares can be grabbed.
        Open = "open",
        /// Every share was grabbed.
        Emptied = "emptied",
        /// `CloseEnvelope` refunded the rest.
        Closed = "closed",
        /// Its time ran out, and the rest was refunded.
        Expired = "expired",
        _ => Other,
    }
}

choice! {
    /// How an envelope's amount is cut into shares.
    Split {
        /// Every split whose shares are within the bounds is equally likely.
        Random = "random",
        /// Shares differ by at most 1 cent.
        Equal = "equal",
    }
}

options! {
    /// The options of `CreateEnvelope`.
    EnvelopeOptions {
        /// Who sends it, and gets the refund.
        sender_id: Name,
        /// How long it stays open. 24 hours by default.
        ttl_seconds: Seconds,
        /// How the amount is cut. `random` by default.
        split: Split,
        /// The fewest cents that a share may have. 1 by default.
        min_share: Positive,
        /// The most cents that a share may have.
        max_share: Positive,
        /// Any JSON of up to 2 KiB, such as a greeting.
        metadata: Metadata,
    }
}

options! {
    /// The options of `SendEnvelope`.
    SendEnvelopeOptions {
        /// How long it stays open. 24 hours by default.
        ttl_seconds: Seconds,
        /// How the amount is cut. `random` by default.
        split: Split,
        /// The fewest cents that a share may have. 1 by default.
        min_share: Positive,
        /// The most cents that a share may have.
        max_share: Positive,
        /// Any JSON of up to 2 KiB, such as a greeting.
        metadata: Metadata,
    }
}

impl From<SendEnvelopeOptions> for EnvelopeOptions {
    fn from(options: SendEnvelopeOptions) -> Self {
        let SendEnvelopeOptions { ttl_seconds, split, min_share, max_share, metadata } = options;
        Self { sender_id: None, ttl_seconds, split, min_share, max_share, metadata }
    }
}

options! {
    /// The options of `ListEnvelopes`.
    ListEnvelopesOptions {
        /// Only those of this sender.
        sender_id: Name,
        /// Only those in this state.
        state: EnvelopeState,
        /// The `next` of the page before.
        cursor: String,
        /// The most rows. 100 by default.
        count: PageSize,
    }
}
