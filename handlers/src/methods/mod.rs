//! A folder for each subject, with all that is its own: methods, Lua, keys, events, ledger rows and audit.

/// Gives the ledger, healing, the audit and erasure a subject of money. It takes the type that implements
/// `Audited`, whose row implements `Subject`, so a subject that lacks any of those parts does not compile.
macro_rules! declare_subject {
    ($audited:ty) => {
        const _: () = {
            use $crate::admin::audit::{Audited, Auditor};
            use $crate::recovery::subject::{Healer, Subject};
            type Row = <$audited as Audited>::Row;

            inventory::submit!($crate::ledger::snapshots::SnapshotTable::of::<Row>());
            inventory::submit!(Healer::of::<Row>());
            inventory::submit!(Auditor::of::<$audited>());
            inventory::submit!(<Row as Subject>::ERASER);
        };
    };
}

mod admin_calls;
mod atomic;
mod boards;
mod envelopes;
mod ledger;
mod node;
mod own_keys;
pub(crate) mod players;
mod stock;
mod users;
