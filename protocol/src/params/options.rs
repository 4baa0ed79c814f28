//! The object of options that a method may take last, and the options that are one of a few words.

use serde_json::value::RawValue;

use super::{Fields, Param, excerpt, is_empty_container, mismatch};
use crate::{CallError, ErrorCode};

/// Declares a struct of options, with a setter for each, its JSON form, its schema and its parser.
#[doc(hidden)]
#[macro_export]
macro_rules! options {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),+ $(,)? }) => {
        #[derive(Clone, Debug, Default, PartialEq, $crate::serde::Serialize, $crate::schemars::JsonSchema)]
        $(#[$doc])*
        #[serde(deny_unknown_fields)]
        #[schemars(title = stringify!($name), extend("required" = []))]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[$field_doc])*
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $field: Option<$type>,
            )+
        }

        impl $name {
            $(
                $(#[$field_doc])*
                #[must_use]
                pub fn $field(mut self, $field: impl Into<$type>) -> Self {
                    self.$field = Some($field.into());
                    self
                }
            )+
        }

        impl $crate::params::Param for $name {
            fn parse(json: &str) -> Result<Self, $crate::CallError> {
                use $crate::params::options::{entries, parse_option, unknown_option};
                let mut options = Self::default();
                for (key, value) in entries(json)? {
                    match key.to_ascii_lowercase().as_str() {
                        $(stringify!($field) => options.$field = parse_option(&key, value)?,)+
                        _ => return Err(unknown_option(&key, &[$(stringify!($field)),+])),
                    }
                }
                Ok(options)
            }

            fn omitted() -> Option<Self> {
                Some(Self::default())
            }
        }
    };
}
pub(crate) use options;

/// Declares an enum that is one of a few words on the wire.
///
/// An enum that replies carry ends with `_ => Other`. A client then reads a word from a later release as
/// `Other`, which is no valid parameter.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+ $(_ => $fallback:ident,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[schemars(title = stringify!($name))]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)+
            $(
                /// A word from a later release.
                #[serde(other, rename = "other")]
                #[schemars(skip)]
                $fallback,
            )?
        }

        impl $name {
            /// The word on the wire.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                    $(Self::$fallback => "other",)?
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::CallError;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                match word.to_ascii_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => Err($crate::params::mismatch(&format!("one of {}", [$($word),+].join(", ")), word)),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl $crate::params::Param for $name {
            fn parse(json: &str) -> Result<Self, $crate::CallError> {
                <String as $crate::params::Param>::parse(json)?.parse()
            }
        }
    };
}
pub(crate) use choice;

pub fn entries(json: &str) -> Result<Vec<(String, &RawValue)>, CallError> {
    if is_empty_container(json) {
        return Ok(Vec::new());
    }
    let object: Option<Fields> =
        serde_json::from_str(json).map_err(|_| mismatch("an object of options", json))?;
    object.unwrap_or_default().distinct()
}

pub fn parse_option<T: Param>(key: &str, value: &RawValue) -> Result<Option<T>, CallError> {
    if value.get() == "null" && !T::NULLABLE {
        return Ok(None);
    }
    T::parse(value.get()).map(Some).map_err(|error| error.within(key))
}

/// An object in a list, such as an item of a cart, whose fields are read by name.
pub(crate) struct Object<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Object<'a> {
    /// Refuses a field that is not one of the `known`.
    pub fn parse(json: &'a str, known: &[&str]) -> Result<Self, CallError> {
        let expected = || format!("an object with the fields {}, each once", known.join(", "));
        let fields = entries(json).map_err(|_| mismatch(&expected(), json))?;
        let is_known = |key: &str| known.iter().any(|name| key.eq_ignore_ascii_case(name));
        match fields.iter().find(|(key, _)| !is_known(key)) {
            Some((key, _)) => Err(mismatch(&expected(), &format!("the field {key:?}"))),
            None => Ok(Self(fields)),
        }
    }

    pub fn optional<T: Param>(&self, name: &str) -> Result<Option<T>, CallError> {
        let found = self.0.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map_or(Ok(None), |(_, value)| parse_option(name, value))
    }

    pub fn required<T: Param>(&self, name: &str) -> Result<T, CallError> {
        let missing = || ErrorCode::ParameterNotMatch.because(format!("{name}: is missing"));
        self.optional(name)?.ok_or_else(missing)
    }
}

pub fn unknown_option(key: &str, known: &[&str]) -> CallError {
    ErrorCode::ParameterNotMatch.because(format!(
        "there is no option {:?}; the options are {}",
        excerpt(key),
        known.join(", ")
    ))
}
