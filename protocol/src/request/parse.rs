//! Reads a request from its JSON.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Error as _, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::Request;
use crate::{CallError, ErrorCode};

impl Request {
    /// Reads one JSON object. As in Go, field names match in any letter case, and any other field may be there.
    pub fn parse(object: &[u8]) -> Result<Self, CallError> {
        let text = str::from_utf8(object).map_err(|error| {
            ErrorCode::JsonError.because(format!("the request is not UTF-8: {error}"))
        })?;
        Self::parse_text(text, false)
    }

    /// With `takes_names`, `params` may be an object of names.
    pub(super) fn parse_text(text: &str, takes_names: bool) -> Result<Self, CallError> {
        let mut deserializer = serde_json::Deserializer::from_str(text);
        (&mut deserializer)
            .deserialize_map(RequestVisitor { text, takes_names })
            .and_then(|request| deserializer.end().map(|()| request))
            .map_err(|error| {
                let cause = match text.contains('\0') {
                    true => "it has a NUL byte, which JSON in UTF-8 never does".to_owned(),
                    false => error.to_string(),
                };
                ErrorCode::JsonError.because(format!("bad request: {cause:.200}"))
            })
    }
}

/// Whether two names differ only in letter case and punctuation, as `requestId` and `request_id` do.
pub(super) fn is_spelling_of(typed: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(|byte| !b"_- .".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(typed).eq(letters(name))
}

struct RequestVisitor<'a> {
    text: &'a str,
    takes_names: bool,
}

impl RequestVisitor<'_> {
    /// A field may come in several spellings, if none of them would undo another.
    fn set_once<E: serde::de::Error>(
        &self,
        field: &mut Option<Range<u32>>,
        value: Option<&RawValue>,
        name: &str,
    ) -> Result<(), E> {
        let Some(value) = value else { return Ok(()) };
        match field.replace(self.span_of(value)) {
            Some(span) if self.text[span.start as usize..span.end as usize] != *value.get() => {
                Err(E::custom(format_args!("{name} is given twice")))
            }
            _ => Ok(()),
        }
    }

    fn span_of(&self, value: &RawValue) -> Range<u32> {
        let start = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        start as u32..(start + value.get().len()) as u32
    }
}

impl<'a> Visitor<'a> for RequestVisitor<'a> {
    type Value = Request;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut fields: A) -> Result<Request, A::Error> {
        let mut request = Request::new("");
        while let Some(FieldName(field)) = fields.next_key()? {
            let is = |name: &str| field.eq_ignore_ascii_case(name);
            // An ignored request id would let a retry run again, so the fields that the Go original lacks match
            // with any punctuation.
            let spells = |name| is_spelling_of(&field, name);
            if is("func_name") {
                if let Some(name) = fields.next_value()? {
                    request.func_name = name;
                }
            } else if is("params") {
                let params: Option<Params> = if self.takes_names {
                    let given: &RawValue = fields.next_value()?;
                    request.params_by_name =
                        given.get().starts_with('{').then(|| self.span_of(given));
                    if request.params_by_name.is_some() {
                        continue;
                    }
                    Deserialize::deserialize(given).map_err(A::Error::custom)?
                } else {
                    fields.next_value()?
                };
                let params = params.unwrap_or_default();
                request.params = params.values.iter().map(|value| self.span_of(value)).collect();
                request.has_object_as_params = params.is_object;
            } else if spells("request_id") {
                self.set_once(&mut request.request_id, fields.next_value()?, "request_id")?;
            } else if spells("request_ttl") {
                self.set_once(&mut request.request_ttl, fields.next_value()?, "request_ttl")?;
            } else if spells("string_ids") {
                request.has_string_ids = match fields.next_value::<&RawValue>()?.get() {
                    "true" => true,
                    "false" | "null" => false,
                    _ => return Err(A::Error::custom("string_ids must be true or false")),
                };
            } else {
                fields.next_value::<IgnoredAny>()?;
                request.other_fields.push(field.into_owned());
            }
        }
        request.text = self.text.to_owned();
        Ok(request)
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct FieldName<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Default)]
struct Params<'a> {
    values: SmallVec<[&'a RawValue; 4]>,
    is_object: bool,
}

impl<'a> Deserialize<'a> for Params<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'a> Visitor<'a> for Params<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list as params")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut values: A) -> Result<Self, A::Error> {
        while let Some(value) = values.next_element()? {
            self.values.push(value);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut fields: A) -> Result<Self, A::Error> {
        match fields.next_key::<IgnoredAny>()? {
            Some(_) => Err(A::Error::invalid_type(Unexpected::Map, &self)),
            None => Ok(Self { is_object: true, ..self }),
        }
    }
}
