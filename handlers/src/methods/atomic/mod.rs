//! Several calls as one.

use ranknode_macros::method;
use ranknode_protocol::{AtomicCall, AtomicCalls, Json, Request};
use ranknode_store::{AtomicSteps, Step};

use crate::rpc::table::{Entry, TABLE};
use crate::rpc::{Answer, Call, admin_log};

/// Runs 1 to 100 calls in order, all or none. Returns the list of their values.
///
/// Each is `{func_name, params}`, of a method that `ListMethods` marks as `atomic`, and needs its own role. Later
/// calls see what earlier ones did, and nobody else sees a part. The request id covers the whole.
///
/// If a call fails, nothing has changed. The reply has that call's errorcode, and its text gives the call's place,
/// counted from 1. A write that comes to nothing fails too, as a `Reserve` of a good that is sold out does.
///
/// Errorcodes: That of the call that fails. 5 also if a write comes to nothing, or if on a Cluster the calls are in
/// several partitions.
#[method(read, may_write)]
async fn atomic(call: Call, calls: AtomicCalls) -> Answer<Vec<Json>> {
    let admit = |(place, given)| admit(&call, given).map_err(|error| error.within_call(place));
    let calls: Vec<_> = (1..).zip(calls.0).map(admit).collect::<Answer<_>>()?;
    call.caller().count_more_calls(calls.len() as u32 - 1);
    let to_log = calls.iter().filter(|(entry, request)| entry.is_logged(request, &**call.caller()));
    let logged: Vec<_> = to_log
        .map(|(entry, request)| admin_log::begin(call.caller(), &entry.info, request))
        .collect();
    let is_replay = call.watch_replay();
    let answer = run(call, calls).await;
    for logged in logged {
        logged.end(answer.as_ref().map(|_| None), is_replay()).await;
    }
    answer
}

fn admit(call: &Call, given: AtomicCall) -> Answer<(&'static Entry, Request)> {
    let entry = TABLE.find(given.func_name())?;
    entry.require_atomic()?;
    entry.method.role.map_or(Ok(()), |role| call.caller().require(role, entry.method.name))?;
    let request = given.into_request(&entry.info)?;
    Ok((entry, if call.has_string_ids() { request.with_string_ids() } else { request }))
}

async fn run(call: Call, calls: Vec<(&'static Entry, Request)>) -> Answer<Vec<Json>> {
    let (mut steps, mut player_ids) = (AtomicSteps::new(call.store().layout()), Vec::new());
    for (place, (entry, request)) in (1..).zip(calls) {
        let step =
            entry.plan(&request, &**call.caller()).map_err(|error| error.within_call(place))?;
        player_ids.push(entry.player_ids(Some(&step)).filter(|_| request.has_string_ids()));
        steps.add(entry.method.name, step).map_err(|error| error.within_call(place))?;
    }
    let step: Step<Vec<Json>> = steps.into_step();
    let values = call.run_by_ids(step).await?.into_iter().zip(player_ids);
    Ok(values
        .map(|(value, ids)| match ids {
            Some(ids) => ids.quote(value),
            None => value,
        })
        .collect())
}
