//! The methods that have two typed calls: a short one, and one ending in `_with` that takes every option.

use ranknode_protocol::Request;
use ranknode_protocol::params::Name;
use ranknode_protocol::types::*;

use crate::{Client, Error};

#[rustfmt::skip]
impl Client {
    /// Returns up to `count` entries from index `start`, where 0 is the leader.
    pub async fn get_range(&self, board: impl Into<Name>, start: i64, count: i64, options: PeriodOptions) -> Result<Page, Error> {
        self.call_as(Request::new("GetRange").param(board.into()).param(start).param(count).param(options)).await
    }

    /// Like [`get_range`](Self::get_range), and also takes the `group` that a league needs.
    pub async fn get_range_with(&self, board: impl Into<Name>, start: i64, count: i64, options: RangeOptions) -> Result<Page, Error> {
        self.call_as(Request::new("GetRange").param(board.into()).param(start).param(count).param(options)).await
    }

    /// Reads up to `count` events of the ledger in commit order, from cursor `None` or an earlier `next`.
    ///
    /// No event is ever skipped. At the end there are no events, and `next` stays good for later ones. A
    /// cursor from another ledger is refused. A page has at most 10,000 events, whatever `count` is.
    pub async fn read_events(&self, cursor: Option<&str>, count: i64) -> Result<Events, Error> {
        self.read_events_with(cursor, count, ReadEventsOptions::default()).await
    }

    /// Like [`read_events`](Self::read_events), and can wait for an event at the feed's end.
    ///
    /// While it waits, so do the replies to later calls on its connection.
    pub async fn read_events_with(&self, cursor: Option<&str>, count: i64, options: ReadEventsOptions) -> Result<Events, Error> {
        self.call_as(Request::new("ReadEvents").param(cursor).param(count).param(options)).await
    }

    /// Puts the units of a confirmed hold, order or item of a cart back on sale. Returns the hold as it then is.
    ///
    /// A hold that is no longer held is forgotten after the retention time, 7 days by default. From then on it
    /// cannot be refunded, and its id makes a new hold.
    pub async fn refund_hold(&self, good_id: impl Into<Name>, hold_id: impl Into<Name>) -> Result<Hold, Error> {
        self.refund_hold_with(good_id, hold_id, RefundOptions::default()).await
    }

    /// Like [`refund_hold`](Self::refund_hold), and can refund only some units.
    ///
    /// A `quantity` above what is left is refused. Each call with one refunds more, so retry it only with its
    /// request id.
    pub async fn refund_hold_with(&self, good_id: impl Into<Name>, hold_id: impl Into<Name>, options: RefundOptions) -> Result<Hold, Error> {
        self.call_as(Request::new("RefundHold").param(good_id.into()).param(hold_id.into()).param(options)).await
    }
}
