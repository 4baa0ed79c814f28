//! Pages of a list that is spread over the partitions, as sorted sets whose members sort by their bytes.
//!
//! A page takes two rounds. The first finds its members, and the second reads only those. So its cost
//! depends on its size, and hardly on the length of the list or the number of partitions.

use std::collections::BTreeMap;

use ranknode_protocol::params::PageSize;
use ranknode_protocol::{CallError, ErrorCode, Time, limits};
use ranknode_store::{Operation, Step};
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use super::call::Call;

/// The work of reading one record.
const RECORD_WORK: i64 = 4;

/// Longer than any member, which is an id and at most a time.
const MEMBER_BYTES: usize = 2 * limits::NAME_BYTES;

/// The page that a caller asks for.
pub(crate) struct Paging {
    /// The last member of the page before.
    pub last_member: Option<Vec<u8>>,
    count: usize,
}

#[derive(PartialEq)]
pub(crate) enum Direction {
    Ascending,
    Descending,
}

/// Takes `members`, and returns a list that has for each its record, or an empty list if that is gone.
pub(crate) type ReadRecords<T> = Operation<Vec<Vec<T>>>;

pub(crate) fn page_size(count: Option<PageSize>) -> usize {
    count.map_or(limits::DEFAULT_PAGE_ROWS, PageSize::get) as usize
}

pub(crate) fn bad_cursor() -> CallError {
    ErrorCode::ParameterNotMatch.because("cursor: expected null, or the `next` of a reply")
}

/// Reads the cursor of a list whose rows are numbered. `None` asks for the first page.
pub(crate) fn parse_number(cursor: Option<&str>) -> Result<Option<i64>, CallError> {
    let parse = |text: &str| text.parse().ok().filter(|&number| number >= 0).ok_or_else(bad_cursor);
    cursor.filter(|text| !text.is_empty()).map(parse).transpose()
}

/// Gives a step that scans a set or a hash its `cursor`, which is one of Redis's, and its `count`.
pub(crate) fn with_scan<T>(
    step: Step<T>,
    cursor: Option<String>,
    count: Option<PageSize>,
) -> Result<Step<T>, CallError> {
    let cursor = cursor.filter(|text| !text.is_empty()).map_or(Ok(0), |text| text.parse::<u64>());
    let (cursor, count) = (cursor.map_err(|_| bad_cursor())?.to_string(), page_size(count));
    Ok(step.arg("cursor", cursor).arg("count", count).rows(count as i64))
}

/// Checks the bounds of a search by time.
pub(crate) fn require_in_order(since: Option<Time>, until: Option<Time>) -> Result<(), CallError> {
    match since.zip(until).is_some_and(|(since, until)| until < since) {
        true => Err(ErrorCode::ParameterNotMatch.because("until must not be before since")),
        false => Ok(()),
    }
}

impl Paging {
    pub fn new(cursor: Option<String>, count: Option<PageSize>) -> Result<Self, CallError> {
        let decode =
            |cursor| hex::decode(cursor).ok().filter(|member| member.len() <= MEMBER_BYTES);
        let cursor = cursor.filter(|cursor| !cursor.is_empty());
        let last_member = cursor.map(|cursor| decode(cursor).ok_or_else(bad_cursor)).transpose()?;
        Ok(Self { last_member, count: page_size(count) })
    }

    /// Returns the page's records, and the next cursor.
    ///
    /// `find` makes a partition's step, to which this adds the `count` of members that it is to return.
    pub async fn read<T: DeserializeOwned>(
        &self,
        call: &Call,
        direction: Direction,
        find: impl Fn(u16) -> Step<Vec<ByteBuf>>,
        read_records: &'static ReadRecords<T>,
    ) -> Result<(Vec<T>, Option<String>), CallError> {
        // A batch may put off its writes to the lists until its end, so a read in the same batch could miss
        // the caller's earlier writes.
        call.earlier_calls().await;
        // One more than fits shows whether there is a next page.
        let (partitions, wanted) = (call.store().partitions(), self.count as i64 + 1);
        let steps = partitions.clone().map(|number| find(number).arg("count", wanted).rows(wanted));
        let mut members = Vec::new();
        for (partition, found) in partitions.zip(call.read_all(steps).await?) {
            members.extend(found.into_iter().map(|member| (member, partition)));
        }
        members.sort_unstable();
        members.dedup();
        if direction == Direction::Descending {
            members.reverse();
        }
        let next = (members.len() > self.count).then(|| hex::encode(&members[self.count - 1].0));
        members.truncate(self.count);

        let mut by_partition = BTreeMap::<u16, Vec<&[u8]>>::new();
        for (member, partition) in &members {
            by_partition.entry(*partition).or_default().push(member);
        }
        let steps = by_partition.iter().map(|(&partition, members)| {
            let (step, rows) = (read_records.within(partition), members.len() as i64);
            step.byte_list("members", members).rows(rows).work(rows * RECORD_WORK)
        });
        let read = call.read_all(steps).await?.into_iter().map(Vec::into_iter);
        let mut read: BTreeMap<_, _> = by_partition.keys().zip(read).collect();
        let records = members.iter().filter_map(|(_, partition)| read.get_mut(partition)?.next());
        Ok((records.flatten().collect(), next))
    }
}
