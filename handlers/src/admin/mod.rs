//! The jobs that an operator runs on a store. Subjects take part through what they declare.

pub(crate) mod audit;
pub(crate) mod backup;
pub(crate) mod lists;
pub(crate) mod upgrade;
