//! Bounds the rows that callers' steps may have in the queues, and so the delay and memory they cause.

use std::sync::Arc;
use std::time::Duration;

use ranknode_protocol::{CallError, ErrorCode};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// Steps up to this many rows have a room of their own, so that a top ten never waits for huge pages.
const SMALL_ROWS: u32 = 16;

/// The rows of all the steps in one room: two of the largest.
const ROOM_ROWS: usize = 20_000;

/// How long a step waits for room.
const WAIT: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub(crate) struct Rooms {
    small: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

/// A step's rows in its room, until it is dropped.
pub(crate) struct Place {
    _rows: Option<OwnedSemaphorePermit>,
}

impl Rooms {
    pub(super) fn new() -> Self {
        let room = || Arc::new(Semaphore::new(ROOM_ROWS));
        Self { small: room(), large: room() }
    }

    /// A step of one row always gets in: the queue's own limit bounds those.
    pub fn try_enter(&self, rows: u32) -> Option<Place> {
        let permit = match rows {
            1 => None,
            _ => Some(self.room_for(rows).try_acquire_many_owned(rows).ok()?),
        };
        Some(Place { _rows: permit })
    }

    pub async fn enter(&self, rows: u32) -> Result<Place, CallError> {
        match timeout(WAIT, self.room_for(rows).acquire_many_owned(rows)).await {
            Ok(Ok(permit)) => Ok(Place { _rows: Some(permit) }),
            _ => Err(ErrorCode::Unavailable.because(format!(
                "the node is overloaded: this call of many rows found no turn in {} s",
                WAIT.as_secs()
            ))),
        }
    }

    fn room_for(&self, rows: u32) -> Arc<Semaphore> {
        Arc::clone(if rows <= SMALL_ROWS { &self.small } else { &self.large })
    }
}
