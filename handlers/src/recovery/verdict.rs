//! Compares a partition's record with the ledger's history of that partition.

use ranknode_store::{Phase, StoreRecord};

use crate::ledger::heads::Tail;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    /// It has every event of the ledger.
    Agrees,
    /// It lacks its events after this number.
    LacksAfter(i64),
    /// It serves, but another Redis has been compared since.
    Replaced,
}

/// `tail` must have been read before `record`, or an entry that was drained in between would seem to be lacking.
pub(crate) fn compare(record: &StoreRecord, tail: &Tail) -> Verdict {
    // A record with no position is of a store that had no ledger yet, or of one that has lost its data.
    let position =
        record.last_seq.unwrap_or(if record.ledger.is_some() { tail.last_seq } else { 0 });
    match record.phase {
        // Its data may come from a store with another layout, so the head with its number says nothing.
        Phase::Healing | Phase::Restored => Verdict::LacksAfter(position),
        Phase::Serving if record.ledger.is_none() => Verdict::LacksAfter(position),
        Phase::Serving if record.server_id != tail.server_id => Verdict::Replaced,
        // The head may be among the entries that wait. If it is not, the ledger will refuse them.
        _ if record.backlog > 0 || position >= tail.last_seq => Verdict::Agrees,
        _ => Verdict::LacksAfter(position),
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    #[test]
    fn a_partition_is_judged_by_its_phase_its_server_and_its_position() {
        let tail = Tail { head: "b".into(), last_seq: 10, server_id: Some("new".into()) };
        for (phase, server, position, backlog, verdict) in [
            (Phase::Serving, "new", 10, 0, Agrees),
            (Phase::Serving, "new", 12, 0, Agrees),
            (Phase::Serving, "new", 7, 3, Agrees),
            (Phase::Serving, "new", 7, 0, LacksAfter(7)),
            (Phase::Serving, "old", 7, 0, Replaced),
            (Phase::Serving, "old", 10, 0, Replaced),
            (Phase::Unchecked, "other", 10, 0, Agrees),
            (Phase::Unchecked, "other", 7, 0, LacksAfter(7)),
            (Phase::Healing, "new", 10, 0, LacksAfter(10)),
            (Phase::Restored, "other", 12, 0, LacksAfter(12)),
        ] {
            let (ledger, server_id, last_seq) =
                (Some("l".into()), Some(server.into()), Some(position));
            let record =
                StoreRecord { phase, ledger, server_id, last_seq, backlog, ..Default::default() };
            assert_eq!(compare(&record, &tail), verdict, "{record:?}");
        }
        assert_eq!(compare(&StoreRecord::default(), &tail), LacksAfter(0));
    }
}
