//! The calls within an `Atomic`.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::Request;
use crate::params::{Param, is_empty_container, mismatch};
use crate::types::MethodInfo;
use crate::{CallError, ErrorCode, Json, limits};

/// The parameter of `Atomic`: 1 to 100 calls.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct AtomicCalls(pub Vec<AtomicCall>);

/// A call within an `Atomic`: its `func_name`, and its `params` as a list or as an object of names.
#[derive(Clone, Debug)]
pub struct AtomicCall(Request);

impl AtomicCalls {
    /// Fails unless an `Atomic` may have so many calls.
    pub fn require_count(count: usize) -> Result<(), CallError> {
        if (1..=limits::ATOMIC_CALLS).contains(&count) {
            return Ok(());
        }
        let cause = format!("expected 1 to {} calls, got {count}", limits::ATOMIC_CALLS);
        Err(ErrorCode::ParameterNotMatch.because(cause))
    }

    /// The request that makes them.
    pub fn into_request(self) -> Request {
        Request::new("Atomic").param(self)
    }
}

impl FromIterator<Request> for AtomicCalls {
    fn from_iter<I: IntoIterator<Item = Request>>(requests: I) -> Self {
        Self(requests.into_iter().map(AtomicCall).collect())
    }
}

impl AtomicCall {
    /// The method's name.
    pub fn func_name(&self) -> &str {
        self.0.func_name()
    }

    /// The call as a request of `method`, with its parameters in order.
    pub fn into_request(self, method: &MethodInfo) -> Result<Request, CallError> {
        let Some(names) = &self.0.params_by_name else { return Ok(self.0) };
        let by_name = method.request_by_name(self.0.at(names).as_bytes())?;
        Ok(Request { other_fields: self.0.other_fields, ..by_name })
    }

    fn parse(json: &str) -> Result<Self, CallError> {
        if !json.starts_with('{') {
            return Err(mismatch("an object with func_name and params", json));
        }
        let request = Request::parse_text(json, true);
        let request =
            request.map_err(|error| ErrorCode::ParameterNotMatch.because(error.message))?;
        if request.request_id.is_some() || request.request_ttl.is_some() || request.has_string_ids {
            let cause =
                "request_id, request_ttl and string_ids go on the Atomic, and cover all its calls";
            return Err(ErrorCode::ParameterNotMatch.because(cause));
        }
        Ok(Self(request))
    }
}

impl Serialize for AtomicCall {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(request) = self;
        let raw = |text: &str| Json::from_text(text.to_owned().into());
        let params = match &request.params_by_name {
            Some(names) => raw(request.at(names)),
            None => Json::list(&request.params().map(raw).collect::<Vec<_>>()),
        };
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("func_name", request.func_name())?;
        fields.serialize_entry("params", &params)?;
        // The node refuses it, where leaving it out would let a retry run again.
        if let Some(request_id) = &request.request_id {
            fields.serialize_entry("request_id", &raw(request.at(request_id)))?;
        }
        fields.end()
    }
}

impl Param for AtomicCalls {
    fn parse(json: &str) -> Result<Self, CallError> {
        let items: Vec<&RawValue> = match is_empty_container(json) {
            true => Vec::new(),
            false => serde_json::from_str(json).map_err(|_| mismatch("a list of calls", json))?,
        };
        Self::require_count(items.len())?;
        let parse = |(place, item): (usize, &RawValue)| {
            AtomicCall::parse(item.get()).map_err(|error| error.within_call(place))
        };
        (1..).zip(items).map(parse).collect::<Result<_, _>>().map(Self)
    }
}

impl JsonSchema for AtomicCalls {
    fn schema_name() -> Cow<'static, str> {
        "AtomicCalls".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let call = json_schema!({
            "title": "AtomicCall",
            "description": "A call within an `Atomic`.",
            "type": "object",
            "properties": {
                "func_name": { "description": "A method that `ListMethods` marks as `atomic`.", "type": "string" },
                "params": { "description": "Its parameters, as a list or as an object of names." },
            },
            "required": ["func_name", "params"],
        });
        json_schema!({ "type": "array", "items": call, "minItems": 1, "maxItems": limits::ATOMIC_CALLS })
    }
}
