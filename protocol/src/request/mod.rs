//! A call, as a caller sends it.

mod atomic;
mod parse;

use std::ops::Range;

use bytes::{BufMut, BytesMut};
use serde::Serialize;
use smallvec::SmallVec;

use crate::params::{Int, Name, Param};
use crate::read_only::READ_ONLY_METHODS;
use crate::{CallError, json, limits};
pub use atomic::{AtomicCall, AtomicCalls};
use parse::is_spelling_of;

/// The names of the methods whose work cannot be undone start with one of these.
const DESTRUCTIVE_VERBS: [&str; 3] = ["Delete", "Erase", "Remove"];

/// A method's name with its parameters, and perhaps a request id.
#[derive(Clone, Debug)]
pub struct Request {
    func_name: String,
    /// The JSON text of the values, of which the fields below are ranges. So no number passes through a float.
    text: String,
    params: SmallVec<[Range<u32>; 4]>,
    request_id: Option<Range<u32>>,
    request_ttl: Option<Range<u32>>,
    has_string_ids: bool,
    requires_change: bool,
    has_object_as_params: bool,
    /// The object that a call within an `Atomic` may have in place of `params`.
    params_by_name: Option<Range<u32>>,
    /// The names of its unknown fields, any of which may be an option in the wrong place.
    other_fields: Vec<String>,
}

impl Request {
    /// A call with no parameters yet.
    pub fn new(func_name: impl Into<String>) -> Self {
        Self {
            func_name: func_name.into(),
            text: String::new(),
            params: SmallVec::new(),
            request_id: None,
            request_ttl: None,
            has_string_ids: false,
            requires_change: false,
            has_object_as_params: false,
            params_by_name: None,
            other_fields: Vec::new(),
        }
    }

    /// Appends a parameter.
    ///
    /// # Panics
    ///
    /// If `value` has no JSON form, as a map whose keys are lists has none.
    #[must_use]
    pub fn param(mut self, value: impl Serialize) -> Self {
        let span = self.append(&value);
        self.params.push(span);
        self.has_object_as_params = false;
        self
    }

    /// Sets the id that makes a retry of this call safe.
    #[must_use]
    pub fn with_request_id(mut self, request_id: impl Into<Name>) -> Self {
        self.request_id = Some(self.append(&request_id.into()));
        self
    }

    /// Sets how many seconds the request id is remembered.
    #[must_use]
    pub fn with_request_ttl(mut self, seconds: i64) -> Self {
        self.request_ttl = Some(self.append(&seconds));
        self
    }

    /// Lets a `player_id` be given as text, and has the reply give each as text.
    #[must_use]
    pub fn with_string_ids(mut self) -> Self {
        self.has_string_ids = true;
        self
    }

    /// Whether the ids of players are text.
    pub fn has_string_ids(&self) -> bool {
        self.has_string_ids
    }

    /// Has a write that would change nothing refused. Only the HTTP API has this, so it is not sent over TCP.
    #[doc(hidden)]
    #[must_use]
    pub fn requiring_change(mut self) -> Self {
        self.requires_change = true;
        self
    }

    #[doc(hidden)]
    pub fn requires_change(&self) -> bool {
        self.requires_change
    }

    /// Whether `params` is `{}`, which stands for an empty list only if the method needs no parameter.
    pub fn has_object_as_params(&self) -> bool {
        self.has_object_as_params
    }

    /// The method's name.
    pub fn func_name(&self) -> &str {
        &self.func_name
    }

    /// Gives up the method's name, for the reply to repeat.
    pub fn into_func_name(self) -> String {
        self.func_name
    }

    /// The parameters, each as JSON text.
    pub fn params(&self) -> impl ExactSizeIterator<Item = &str> {
        self.params.iter().map(|span| self.at(span))
    }

    /// Whether the method is declared to change nothing. One that this release does not know counts as a write.
    pub fn is_read_only(&self) -> bool {
        READ_ONLY_METHODS.contains(&self.func_name.as_str())
    }

    /// Whether the method deletes, erases or removes something, or is an `Atomic` of which a call does.
    pub fn is_destructive(&self) -> bool {
        let calls =
            self.params().filter(|_| self.func_name == "Atomic").flat_map(AtomicCalls::parse);
        let destroys = |name: &str| DESTRUCTIVE_VERBS.iter().any(|verb| name.starts_with(verb));
        destroys(&self.func_name)
            || calls.flat_map(|calls| calls.0).any(|call| destroys(call.func_name()))
    }

    /// The first of `names` that is a field of the request itself, in any spelling.
    pub fn find_other_field<'a>(
        &self,
        mut names: impl Iterator<Item = &'a str>,
    ) -> Option<&'a str> {
        self.other_fields.first()?;
        names.find(|name| self.other_fields.iter().any(|field| is_spelling_of(field, name)))
    }

    /// The request id, if one was given.
    pub fn request_id(&self) -> Result<Option<Name>, CallError> {
        let given = self.request_id.as_ref().map(|span| Name::parse(self.at(span)));
        given.transpose().map_err(|error| error.within("request_id"))
    }

    /// How many seconds the request id is to be remembered.
    pub fn request_ttl(&self) -> Result<i64, CallError> {
        Ok(self.given_request_ttl()?.unwrap_or(limits::DEFAULT_REQUEST_TTL_SECONDS))
    }

    /// The same, or `None` if the request does not say.
    pub fn given_request_ttl(&self) -> Result<Option<i64>, CallError> {
        let parse = |span| Int::<1, { limits::REQUEST_TTL_SECONDS }>::parse(self.at(span));
        let seconds = self.request_ttl.as_ref().map(|span| parse(span).map(Int::get));
        seconds.transpose().map_err(|error| error.within("request_ttl"))
    }

    /// Appends the request to `out`, with a newline.
    pub fn write_to(&self, out: &mut BytesMut) {
        out.put_slice(br#"{"func_name":"#);
        json::write(out.writer(), &self.func_name).expect("a string has a JSON form");
        let [open, close] = if self.has_object_as_params { *b"{}" } else { *b"[]" };
        out.put_slice(br#","params":"#);
        out.put_u8(open);
        for (index, param) in self.params().enumerate() {
            if index > 0 {
                out.put_u8(b',');
            }
            out.put_slice(param.as_bytes());
        }
        out.put_u8(close);
        for (field, span) in
            [(r#","request_id":"#, &self.request_id), (r#","request_ttl":"#, &self.request_ttl)]
        {
            if let Some(span) = span {
                out.put_slice(field.as_bytes());
                out.put_slice(self.at(span).as_bytes());
            }
        }
        if self.has_string_ids {
            out.put_slice(br#","string_ids":true"#);
        }
        // A node needs only their names, to refuse those that are options.
        for field in &self.other_fields {
            out.put_u8(b',');
            json::write(out.writer(), field).expect("a string has a JSON form");
            out.put_slice(b":0");
        }
        out.put_slice(b"}\n");
    }

    fn at(&self, span: &Range<u32>) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    fn append(&mut self, value: &impl Serialize) -> Range<u32> {
        let start = self.text.len() as u32;
        self.text += &serde_json::to_string(value).expect("a parameter has a JSON form");
        start..self.text.len() as u32
    }
}
