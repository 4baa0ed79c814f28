use crate::params::Name;
use crate::params::options::options;

options! {
    /// The options of `Credit` and `Debit`.
    BalanceOptions {
        /// Why the balance changes, in up to 128 bytes. The event has it. The method's name by default.
        reason: Name,
    }
}
