//! Makes an `Atomic` from command-line words, of which each is a whole call.

use anyhow::{Context, anyhow};
use ranknode_client::Request;
use ranknode_client::types::MethodInfo;
use ranknode_protocol::{AtomicCalls, CallError};

use crate::words;

/// Whether the words of a call of `method` are such calls, and not the JSON that the wire takes.
pub fn has_calls(method: &str, words: &[String]) -> bool {
    let is_json =
        |word: &String| word.trim_start().starts_with(['[', '{']) || word.starts_with("calls=");
    method == "Atomic" && words.first().is_some_and(|word| !is_json(word))
}

/// The errors are as those of [`words::request_of`].
pub fn request_of(
    methods: &[MethodInfo],
    calls: &[String],
) -> anyhow::Result<Result<Request, CallError>> {
    let mut requests = Vec::new();
    for (place, call) in (1..).zip(calls) {
        let at = || format!("call {place}");
        let words = shell_words::split(call).with_context(at)?;
        let (name, params) =
            words.split_first().ok_or_else(|| anyhow!("it is empty")).with_context(at)?;
        let request = match methods.iter().find(|method| method.name == *name) {
            Some(method) => words::request_of(method, params).with_context(at)?,
            None => Ok(words::by_position(name, std::iter::empty(), params)?),
        };
        requests.push(request.map_err(|error| error.within_call(place)));
    }
    Ok(requests.into_iter().collect::<Result<AtomicCalls, _>>().map(AtomicCalls::into_request))
}
