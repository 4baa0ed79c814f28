//! Why a call failed, as its caller is told.

use std::fmt;

/// The `errorcode` of a failed call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorCode {
    /// The request is not a JSON object of the right shape.
    JsonError = 1,
    /// No method has that name.
    MethodNotFound = 2,
    /// The parameters are wrong in count, type or range.
    ParameterNotMatch = 3,
    /// The call names something that does not exist.
    NotFound = 4,
    /// The stored state forbids the call.
    Conflict = 5,
    /// The call is past a limit, which the message gives.
    LimitExceeded = 6,
    /// The caller lacks the method's role.
    Unauthorized = 7,
    /// Nothing changed: try again, here or on another node.
    Unavailable = 8,
    /// The call may have taken effect: retry with the same request id.
    OutcomeUnknown = 9,
    /// A fault in the server or its data. The call may have taken effect.
    Internal = 10,
}

impl ErrorCode {
    /// Every code, in numeric order from 1.
    pub const ALL: &[Self] = &[
        Self::JsonError,
        Self::MethodNotFound,
        Self::ParameterNotMatch,
        Self::NotFound,
        Self::Conflict,
        Self::LimitExceeded,
        Self::Unauthorized,
        Self::Unavailable,
        Self::OutcomeUnknown,
        Self::Internal,
    ];

    /// The code with this number on the wire, if there is one.
    pub fn from_number(number: u8) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.number() == number)
    }

    /// The number on the wire.
    pub fn number(self) -> u8 {
        self as u8
    }

    /// Whether a call that failed with this code is known to have changed nothing.
    pub fn changed_nothing(self) -> bool {
        !matches!(self, Self::OutcomeUnknown | Self::Internal)
    }

    /// An error with this code.
    pub fn because(self, message: impl Into<String>) -> CallError {
        CallError { code: self, message: message.into() }
    }
}

/// A failed call: a reply's `errorcode` and `error`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} (errorcode {})", code.number())]
#[non_exhaustive]
pub struct CallError {
    /// The kind of failure.
    pub code: ErrorCode,
    /// The cause, in words.
    pub message: String,
}

impl CallError {
    /// Names the method, parameter or option that the error is about.
    #[must_use]
    pub fn within(self, subject: impl fmt::Display) -> Self {
        self.code.because(format!("{subject}: {}", self.message))
    }

    /// Names the call of an `Atomic` that the error is about, by its place from 1.
    #[must_use]
    pub fn within_call(self, place: usize) -> Self {
        self.within(format_args!("call {place}"))
    }
}
