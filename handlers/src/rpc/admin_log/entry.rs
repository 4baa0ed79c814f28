//! What the admin log keeps of a call.
//!
//! Lua cannot edit JSON without rounding its integers. So a call that names a user is stored both with and
//! without the user, their name and the metadata, and the user's id is stored apart. An erasure then only deletes the
//! full copy and replaces that id.

use ranknode_protocol::params::{Name, Param, PlayerId};
use ranknode_protocol::types::{AdminCall, Erasure, MethodInfo};
use ranknode_protocol::{CallError, ErrorCode, Json, Request, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::rpc::caller::Caller;
use crate::rpc::declaration::HasToken;
use crate::rpc::table::find_method;

/// The parameters and options whose value is a user's id.
const USER_PARAMS: [&str; 4] = ["user_id", "member", "player_id", "sender_id"];

/// The parameter that has a user's name, which an erasure takes out too.
const NAME_PARAM: &str = "player_name";

/// The parameter of a load. It names many users, whom no erasure could find there, so only its size is kept.
const ROWS_PARAM: &str = "rows";

/// The method whose calls are kept without their user from the start.
const ERASURE: &str = "EraseUser";

/// A longer or deeper value is kept as its size. These bound the log's memory and what its readers must parse.
const VALUE_BYTES: usize = 1_024;
const VALUE_DEPTH: usize = 16;

/// The part of an entry that no erasure changes.
#[derive(Serialize, Deserialize)]
struct Anonymous {
    caller: Option<String>,
    address: Option<String>,
    func_name: String,
    params: Value,
    /// The JSON pointer to the null in `params` that stands for the user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    user_at: Option<String>,
}

/// What `append.lua` takes. `anonymous` and `params` are JSON.
#[derive(Serialize)]
pub(super) struct NewEntry {
    anonymous: String,
    user: Option<String>,
    params: Option<String>,
}

/// What `read.lua` gives.
#[derive(Deserialize)]
pub(super) struct StoredEntry {
    at: Time,
    errorcode: i64,
    anonymous: String,
    user: Option<String>,
    params: Option<String>,
    is_unfinished: bool,
}

impl NewEntry {
    pub fn of(caller: &Caller, method: &MethodInfo, request: &Request) -> Self {
        // One parameter too many shows why such a call was refused.
        let given = request.params().take(method.params.len() + 1).enumerate();
        let place_of = |name| method.params.iter().position(|param| param.name == name);
        let keep = |(place, json): (usize, &str)| match Some(place) == place_of(ROWS_PARAM) {
            true => size(json.len()),
            false => abridged(json),
        };
        let whole: Value = given.map(keep).collect();
        let (mut params, user_at) = (whole.clone(), find_user(method, &whole));
        let user = user_at.as_ref().and_then(|at| params.pointer_mut(at)).map(Value::take);
        if user.is_some()
            && let Some(options) =
                params.as_array_mut().and_then(|all| all.last_mut()?.as_object_mut())
        {
            options.shift_remove("metadata");
        }
        place_of(NAME_PARAM).and_then(|place| params.get_mut(place)).map(Value::take);
        let user = user.filter(|_| method.name != ERASURE);
        let anonymous = Anonymous {
            caller: caller.token_name(),
            address: caller.address.map(|address| address.to_string()),
            func_name: method.name.clone(),
            params,
            user_at,
        };
        Self {
            anonymous: serde_json::to_string(&anonymous).expect("it has a JSON form"),
            params: user.is_some().then(|| whole.to_string()),
            user: user.map(|user| id_of(&user, names_player(method))),
        }
    }
}

impl StoredEntry {
    pub fn into_call(self, has_string_ids: bool) -> Result<AdminCall, CallError> {
        let damaged =
            |error| ErrorCode::Internal.because(format!("the admin log is damaged: {error}"));
        let Anonymous { caller, address, func_name, mut params, user_at } =
            serde_json::from_str(&self.anonymous).map_err(damaged)?;
        let is_erased = self.params.is_none();
        if let Some(whole) = self.params {
            params = serde_json::from_str(&whole).map_err(damaged)?;
        }
        if (is_erased || has_string_ids && find_method(&func_name).is_ok_and(names_player))
            && let Some(place) = user_at.and_then(|at| params.pointer_mut(&at))
        {
            *place = self.user.into();
        }
        let params = serde_json::from_value(params).map_err(damaged)?;
        let mut call = AdminCall::new(self.at, caller, address, func_name, params, self.errorcode);
        call.unfinished = self.is_unfinished.then_some(true);
        Ok(call)
    }
}

/// Whether a call with this value has succeeded, and yet left work for another call.
pub(super) fn is_unfinished(method: &str, value: &Json) -> bool {
    method == ERASURE && value.parse::<Erasure>().is_ok_and(|erasure| !erasure.done)
}

fn names_player(method: &MethodInfo) -> bool {
    method.params.iter().any(|param| param.schema["title"] == PlayerId::TITLE)
}

/// The id as an erasure spells it, where a call may have had `7.0`, or for a player, `"007"`.
fn id_of(user: &Value, is_player: bool) -> String {
    let player = user.as_str().filter(|_| is_player).and_then(|text| text.parse::<i64>().ok());
    let json = player.map_or_else(|| user.to_string(), |id| id.to_string());
    Name::parse(&json).map_or(json, |name| name.as_str().to_owned())
}

/// The JSON pointer to the user that `params` name.
fn find_user(method: &MethodInfo, params: &Value) -> Option<String> {
    let mut places = method.params.iter().enumerate().flat_map(|(position, param)| {
        USER_PARAMS.map(|name| match name == param.name {
            true => format!("/{position}"),
            false => format!("/{position}/{name}"),
        })
    });
    places.find(|place| params.pointer(place).is_some_and(|user| !user.is_null()))
}

fn size(bytes: usize) -> Value {
    format!("({bytes} bytes)").into()
}

fn abridged(json: &str) -> Value {
    let Ok(mut value) = serde_json::from_str::<Value>(json) else { return size(json.len()) };
    let shorten = |value: &mut Value, most_bytes: usize| {
        let bytes = value.to_string().len();
        if bytes > most_bytes || depth_of(value) > VALUE_DEPTH {
            *value = size(bytes);
        }
    };
    if let Some(options) = value.as_object_mut() {
        // Options are named in any case, and the user and the metadata must be found among them.
        let named = std::mem::take(options).into_iter();
        options.extend(named.map(|(name, option)| (name.to_ascii_lowercase(), option)));
        options.values_mut().for_each(|option| shorten(option, VALUE_BYTES));
        shorten(&mut value, 2 * VALUE_BYTES);
    } else {
        shorten(&mut value, VALUE_BYTES);
    }
    value
}

fn depth_of(value: &Value) -> usize {
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    let inner = value.as_array().into_iter().flatten().chain(fields);
    inner.map(|inner| 1 + depth_of(inner)).max().unwrap_or(0)
}
