use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::params::options::choice;

choice! {
    /// What a caller may do. Each role includes those before it.
    #[derive(PartialOrd, Ord)]
    Role {
        /// Look things up.
        Read = "read",
        /// Set players, and give exp, scores, shares and units.
        Write = "write",
        /// Create money, stock and boards; delete, ban, and read events.
        Admin = "admin",
        _ => Other,
    }
}

/// Who a caller is, and what it may call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Access")]
#[non_exhaustive]
pub struct Access {
    /// The higher of the roles of its address and its token.
    pub role: Role,
    /// The name of its token, if that has one.
    pub name: Option<String>,
    /// The methods that it may call.
    pub methods: Vec<String>,
    /// Whether the node has any tokens.
    pub has_tokens: bool,
}

/// A method, as `ListMethods` describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "MethodInfo")]
#[non_exhaustive]
pub struct MethodInfo {
    /// The `func_name` that calls it.
    pub name: String,
    /// What it does.
    pub doc: String,
    /// The role that it needs. Null if anyone may call it.
    pub role: Option<Role>,
    /// Its parameters, in order.
    pub params: Vec<ParamInfo>,
    /// The JSON Schema of its return value.
    pub returns: serde_json::Value,
    /// Whether it changes nothing, so that it needs no request id.
    #[new(default)]
    pub read_only: bool,
    /// The group of methods that it is in, such as `boards`.
    #[new(default)]
    pub subject: String,
    /// Whether `Atomic` takes it.
    #[new(default)]
    pub atomic: bool,
}

impl MethodInfo {
    /// The method as docs and errors write it, such as `Reserve(good_id, quantity, {user_id})`.
    pub fn signature(&self) -> String {
        let write = |param: &ParamInfo| match param.schema["properties"].as_object() {
            Some(options) => {
                format!("{{{}}}", options.keys().cloned().collect::<Vec<_>>().join(", "))
            }
            None => param.name.clone(),
        };
        format!("{}({})", self.name, self.params.iter().map(write).collect::<Vec<_>>().join(", "))
    }
}

/// A parameter of a method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "ParamInfo")]
#[non_exhaustive]
pub struct ParamInfo {
    /// Its name.
    pub name: String,
    /// Whether it may be left out.
    pub optional: bool,
    /// Its JSON Schema.
    pub schema: serde_json::Value,
}

/// How a node is doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Status")]
#[non_exhaustive]
pub struct Status {
    /// The release of ranknode.
    pub version: String,
    /// Its Redis.
    pub store: StoreStatus,
    /// The calls on this node that wait for their turn at Redis.
    pub queue_depth: u64,
    /// The events that have not reached the ledger. Null with no ledger, or while Redis is away.
    pub ledger_backlog: Option<i64>,
    /// What an operator should know of. Empty if all is well.
    #[new(default)]
    pub alerts: Vec<Alert>,
    /// Whether the ledger's database answered when it was last used. Null if this node has no ledger.
    #[new(default)]
    pub ledger_reachable: Option<bool>,
}

/// Something that an operator should know of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "Alert")]
#[non_exhaustive]
pub struct Alert {
    /// What kind of thing it is.
    pub kind: AlertKind,
    /// What has happened, and what to do.
    pub message: String,
}

choice! {
    /// What an alert is about.
    AlertKind {
        /// Redis may lack events of the ledger, and calls on money and stock are refused until it has them.
        Healing = "healing",
        /// The ledger lacks events that were drained into it, and gets no more.
        LedgerWentBack = "ledger_went_back",
        /// An export has paused writes.
        WritesPaused = "writes_paused",
        /// The ledger takes no events, since its database is away or a commit has stalled.
        LedgerAway = "ledger_away",
        /// Redis takes no writes, or they could not be kept.
        WritesRefused = "writes_refused",
        /// The store has had a replica, and now a master has none.
        NoReplica = "no_replica",
        /// Within the last hour, Redis was found to have lost acknowledged writes.
        RedisWentBack = "redis_went_back",
        /// Consul lists the nodes of another store under this node's service name, so this node stays out.
        OtherStoreInConsul = "other_store_in_consul",
        _ => Other,
    }
}

/// A node's Redis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, derive_new::new)]
#[schemars(title = "StoreStatus")]
#[non_exhaustive]
pub struct StoreStatus {
    /// Where it is, without credentials.
    pub url: String,
    /// The prefix of its keys.
    pub namespace: Option<String>,
    /// The number of partitions.
    pub partitions: u16,
    /// The number of partitions that answered just now.
    pub reachable_partitions: u16,
    /// The format of the stored data.
    pub format: u32,
}
