//! Reads a record from Redis. A large one takes many steps, so that callers are not kept waiting.

use ranknode_protocol::ErrorCode;
use ranknode_protocol::params::Name;
use ranknode_store::{Error, Store};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::{Audited, Findings};

/// The work of one step.
const STEP_WORK: i64 = 128;

/// How many times a large record is read from its start, in case it changes between its pages.
const ATTEMPTS: usize = 3;

/// What one step reads of a record.
#[derive(Deserialize)]
pub(crate) struct Inspection<T> {
    record: T,
    /// Sums over one page of what its other keys hold.
    sums: Vec<i64>,
    /// The cursor of the next page, if there is one.
    next: Option<Vec<i64>>,
    /// Changes when those keys do, so that pages of different moments are not added up.
    version: ByteBuf,
}

/// The record's fields, and what is wrong between its keys. The error says how it is too damaged to read.
pub(super) type Checked<T> = Result<Option<(T, Findings)>, String>;

/// The record's fields alone.
pub(super) async fn read<T: Audited>(
    store: &Store,
    id: &str,
) -> Result<Result<Option<T>, String>, Error> {
    Ok(step::<T>(store, id, None).await?.map(|found| found.map(|inspection| inspection.record)))
}

pub(super) async fn check<T: Audited>(store: &Store, id: &str) -> Result<Checked<T>, Error> {
    let mut suspect_sums = None;
    for attempt in 1.. {
        let (whole, pages, is_steady) = match read_pages::<T>(store, id).await? {
            Ok(Some(read)) => read,
            other => return Ok(other.map(|_| None)),
        };
        let mut findings = Findings::default();
        whole.record.check(is_steady.then_some(&whole.sums), &mut findings);
        // A version can miss a change, so a mismatch in sums from several steps is reported only once two
        // attempts have found the same sums.
        let sums = is_steady.then_some(whole.sums);
        if pages == 1 || is_steady && (findings.0.is_empty() || sums == suspect_sums) {
            return Ok(Ok(Some((whole.record, findings))));
        } else if attempt == ATTEMPTS {
            tracing::warn!(id, "this {} moves too fast to be summed in Redis", T::NAME);
            findings = Findings::default();
            whole.record.check(None, &mut findings);
            return Ok(Ok(Some((whole.record, findings))));
        }
        suspect_sums = sums;
    }
    unreachable!("the last attempt returns")
}

/// Returns the last page with the sums of all the pages, the number of pages, and whether all had one
/// version.
async fn read_pages<T: Audited>(
    store: &Store,
    id: &str,
) -> Result<Result<Option<(Inspection<T>, usize, bool)>, String>, Error> {
    let (mut whole, mut pages) = (None::<Inspection<T>>, 0);
    loop {
        let cursor = whole.as_ref().and_then(|whole| whole.next.as_deref());
        let mut page = match step::<T>(store, id, cursor).await? {
            Ok(Some(page)) => page,
            other => return Ok(other.map(|_| None)),
        };
        pages += 1;
        let is_steady = whole.as_ref().is_none_or(|whole| whole.version == page.version);
        for (sum, earlier) in page.sums.iter_mut().zip(whole.iter().flat_map(|whole| &whole.sums)) {
            *sum = sum.saturating_add(*earlier);
        }
        if page.next.is_none() || !is_steady {
            return Ok(Ok(Some((page, pages, is_steady))));
        }
        whole = Some(page);
    }
}

async fn step<T: Audited>(
    store: &Store,
    id: &str,
    cursor: Option<&[i64]>,
) -> Result<Result<Option<Inspection<T>>, String>, Error> {
    let step = T::inspection().on("id", &Name::from(id)).arg("cursor", cursor);
    match store.ask(step.work(STEP_WORK)).await {
        Err(error) if error.code == ErrorCode::Internal => Ok(Err(error.message)),
        outcome => Ok(Ok(outcome?)),
    }
}
