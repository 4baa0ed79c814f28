//! A folder for each subject, with all that is its own: methods, Lua, keys, events, ledger rows and audit.

/// Gives the ledger, healing, the audit and erasure a subject of money. It takes the row that implements `Subject`,
/// and the function that audits it, so a subject that lacks any of those parts does not compile.
macro_rules! declare_subject {
    ($row:ty, $audit:expr) => {
        const _: () = {
            use $crate::recovery::subject::{Healer, Subject};

            inventory::submit!($crate::ledger::snapshots::SnapshotTable::of::<$row>());
            inventory::submit!(Healer::of::<$row>());
            inventory::submit!($crate::admin::audit::Auditor {
                name: <$row as Subject>::NAME,
                run: |store, ledger, report| Box::pin($audit(store, ledger, report)),
            });
            inventory::submit!(<$row as Subject>::ERASER);
        };
    };
}

mod admin_calls;
mod atomic;
mod boards;
mod envelopes;
mod ledger;
mod loads;
mod node;
mod own_keys;
pub(crate) mod players;
mod stock;
mod users;
mod wallets;
