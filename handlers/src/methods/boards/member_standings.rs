//! One member's places on many boards.

use std::collections::{BTreeMap, BTreeSet};

use ranknode_macros::method;
use ranknode_protocol::params::Name;
use ranknode_protocol::types::{Standing, StandingsOptions};
use ranknode_protocol::{ErrorCode, Json, limits};
use ranknode_store::{Effect, Operation, PLAYERS_PARTITION, lua};
use serde_bytes::ByteBuf;

use super::page::decode_page;
use super::{LEVELS, LIST_WORK};
use crate::rpc::{Answer, Call};

/// The boards of one step, which must not hold up other callers for long.
const STEP_BOARDS: usize = 200;

/// The work of looking for a member on one board.
const BOARD_WORK: i64 = 5;

static NAMES: Operation<Vec<String>> = Operation::internal(lua!("names"), Effect::Read);
static FIND: Operation<Vec<(String, ByteBuf)>> =
    Operation::internal(lua!("member_standings"), Effect::Read);

/// Returns a member's entry in the current period of each board on which they rank, by board.
///
/// A board that does not exist is passed over. It reads 200 boards of one partition at a time, so over more
/// than that it is not one snapshot.
#[method(read)]
async fn get_standings(
    call: Call,
    member: Name,
    options: StandingsOptions,
) -> Answer<Vec<Standing>> {
    call.earlier_calls().await;
    let store = call.store();
    let names: BTreeSet<String> = match options.boards {
        Some(boards) => boards.iter().map(Name::to_string).collect(),
        None => {
            let steps = store.partitions().map(|number| NAMES.within(number).work(LIST_WORK / 16));
            call.read_all(steps).await?.into_iter().flatten().chain([LEVELS.to_owned()]).collect()
        }
    };
    let (layout, mut by_partition) = (store.layout(), BTreeMap::<u16, Vec<&str>>::new());
    for name in &names {
        let partition = if name == LEVELS { PLAYERS_PARTITION } else { layout.partition_of(name) };
        by_partition.entry(partition).or_default().push(name);
    }
    let mut steps = Vec::new();
    for (&partition, names) in &by_partition {
        for names in names.chunks(STEP_BOARDS) {
            let (step, rows) = (FIND.within(partition).arg("member", &member), names.len() as i64);
            steps.push(step.arg("names", names).rows(rows).work(rows * BOARD_WORK));
        }
    }
    let found: BTreeMap<_, _> =
        call.read_all(steps.into_iter()).await?.into_iter().flatten().collect();
    if found.len() > limits::ROWS as usize {
        let (rows, limit) = (found.len(), limits::ROWS);
        let cause =
            format!("the reply would have {rows} rows: the limit is {limit}, so give {{boards}}");
        return Err(ErrorCode::LimitExceeded.because(cause));
    }
    let mut standings = Vec::new();
    for (board, packed) in found {
        let mut page = decode_page(&packed)?;
        if board == LEVELS && call.has_string_ids() {
            for entry in &mut page.entries {
                entry.metadata = Json::of(&entry.metadata)?.with_string_ids().parse().ok();
            }
        }
        standings.extend(page.entries.pop().map(|entry| Standing::new(board, page.period, entry)));
    }
    Ok(standings)
}
