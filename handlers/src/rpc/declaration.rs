//! What `#[method]` records of a function, and how its parameters are read.

use ranknode_protocol::params::{Param, PlayerId};
use ranknode_protocol::types::{MethodInfo, ParamInfo, Role};
use ranknode_protocol::{CallError, ErrorCode, Request};
use ranknode_store::{Identity, Step};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;

use super::string_ids;

/// The value of a method, or why it has none.
pub type Answer<T> = Result<T, CallError>;

type Describe = fn(&str) -> ParamInfo;
pub(crate) type Plan = fn(&mut Params) -> Answer<Step<()>>;

#[allow(missing_docs, reason = "only the macro names these")]
pub struct Method {
    pub name: &'static str,
    pub doc: &'static str,
    pub role: Option<Role>,
    pub is_read_only: bool,
    /// Whether a call goes in the admin log. Without it, that is so for the writes of the admin role.
    pub log_rule: Option<fn(&Request, TokenName) -> bool>,
    /// An async method has a `Handler`.
    pub is_async: bool,
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub params: &'static [(&'static str, Describe)],
    pub returns: fn() -> serde_json::Value,
    /// Makes the step of a method that is one step, or of an async one that can be such a step in an atomic call.
    pub plan: Option<Plan>,
}

inventory::collect!(Method);

/// The name of the caller's token, which a method of one step may take before its parameters.
pub struct TokenName(pub(crate) Option<String>);

/// Who makes a call.
pub(crate) trait HasToken {
    fn token_name(&self) -> Option<String>;
}

/// The parameters of a request, which a method's function takes one after another.
pub struct Params<'a> {
    method: &'a MethodInfo,
    request: &'a Request,
    caller: &'a dyn HasToken,
    position: usize,
    /// Whether a list or an object among them may have a player's id as text.
    has_inner_string_ids: bool,
    /// It gathers the parameters that have been taken, if it is there.
    pub(super) identity: Option<Identity>,
}

impl<'a> Params<'a> {
    pub(super) fn new(
        method: &'a MethodInfo,
        request: &'a Request,
        caller: &'a dyn HasToken,
        takes_inner_players: bool,
    ) -> Answer<Self> {
        method.require_options_in_params(request)?;
        let (given, most) = (request.params().len(), method.params.len());
        let least = most - usize::from(method.options().is_some());
        if (least..=most).contains(&given) {
            let has_inner_string_ids = takes_inner_players && request.has_string_ids();
            return Ok(Self {
                method,
                request,
                caller,
                position: 0,
                has_inner_string_ids,
                identity: None,
            });
        }
        let expected = match (least, most) {
            (1, 1) => "1 parameter".to_owned(),
            _ if least == most => format!("{least} parameters"),
            _ => format!("{least} or {most} parameters"),
        };
        Err(ErrorCode::ParameterNotMatch
            .because(format!("{} takes {expected}, got {given}", method.signature())))
    }

    /// The name of the caller's token.
    pub fn token_name(&self) -> TokenName {
        TokenName(self.caller.token_name())
    }

    /// Reads the next parameter. An error names it.
    pub fn parse_next<T: Param + Serialize>(&mut self) -> Answer<T> {
        let ParamInfo { name, schema, .. } = &self.method.params[self.position];
        let may_be_text = self.request.has_string_ids() && schema["title"] == PlayerId::TITLE;
        let value = match self.request.params().nth(self.position) {
            Some(json) if may_be_text => T::parse(PlayerId::unquoted(json).unwrap_or(json)),
            Some(json) if self.has_inner_string_ids => T::parse(&string_ids::unquote(json, schema)),
            Some(json) => T::parse(json),
            None => T::omitted().ok_or_else(|| ErrorCode::ParameterNotMatch.because("is missing")),
        };
        let value = value.map_err(|error| error.within(name).within(self.method.signature()))?;
        if let Some(identity) = &mut self.identity {
            identity.add(&value, schema["title"] == PlayerId::TITLE || schema["title"] == "Name");
        }
        self.position += 1;
        Ok(value)
    }
}

/// What an async method returns.
#[diagnostic::on_unimplemented(message = "an async method returns an `Answer<T>`")]
pub trait IsAnswer {
    /// What its caller gets.
    type Value;
}

impl<T> IsAnswer for Answer<T> {
    type Value = T;
}

/// What a method that is one step returns.
#[diagnostic::on_unimplemented(
    message = "a method that is not async returns a `Step<T>` or an `Answer<Step<T>>`",
    note = "to return a value, write `async fn`, and take a `Call` first"
)]
pub trait IntoStep {
    /// What its caller gets.
    type Value;

    /// The step, or why the call is refused.
    fn into_step(self) -> Answer<Step<()>>;
}

impl<T> IntoStep for Step<T> {
    type Value = T;

    fn into_step(self) -> Answer<Step<()>> {
        Ok(self.untyped())
    }
}

impl<T> IntoStep for Answer<Step<T>> {
    type Value = T;

    fn into_step(self) -> Answer<Step<()>> {
        self.map(Step::untyped)
    }
}

/// Describes a parameter of the type `T`.
pub fn describe_param<T: Param>(name: &str) -> ParamInfo {
    ParamInfo::new(
        name.to_owned(),
        T::omitted().is_some(),
        schema_of::<T>(SchemaSettings::draft2020_12()),
    )
}

/// The schema of a method's value.
pub fn describe_value<T: JsonSchema>() -> serde_json::Value {
    // As it is written, a reply has even its null fields, so all but those that it skips are required.
    schema_of::<T>(SchemaSettings::draft2020_12().for_serialize())
}

/// Each schema stands alone, with no references. The `title` of an object or an enum names its type.
fn schema_of<T: JsonSchema>(settings: SchemaSettings) -> serde_json::Value {
    let settings = settings.with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    // A root schema would also give a list or a nullable value a title, which names no type.
    settings.into_generator().subschema_for::<T>().to_value()
}
