//! `call`: makes one call, and prints its reply.

use ranknode_client::types::MethodInfo;
use ranknode_client::{Client, Error, Json, Request};
use ranknode_protocol::limits::DEFAULT_REQUEST_TTL_SECONDS;
use ranknode_protocol::params::{Name, Param};

use crate::exit::Exit;
use crate::reply::ReplyLines;
use crate::{atomic, confirmation, suggestion, words};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ranknode-cli call AddPlayerExp 4 41
  ranknode-cli call Reserve sword 1 user_id=ann
  ranknode-cli call Grab envelope_id=e1 user_id=ann
  ranknode-cli call GetRanks arena ann,bob
  ranknode-cli call Atomic 'Reserve gift 1 user_id=4' 'GainExp 4 50'")]
pub struct Args {
    /// The method, as `methods` lists it
    pub method: String,

    /// Its parameters, in order or as NAME=VALUE, and its options as NAME=VALUE or one JSON object. Text needs no quotes
    #[arg(allow_negative_numbers = true)]
    pub params: Vec<String>,

    /// Makes a write take effect once, however often this command is run within --request-ttl
    #[arg(long, value_name = "ID")]
    pub request_id: Option<String>,

    /// How long the request id is remembered, a day at most
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_REQUEST_TTL_SECONDS, requires = "request_id")]
    pub request_ttl: i64,

    /// Do not ask before deleting or erasing
    #[arg(long, short)]
    pub yes: bool,
}

pub async fn run(client: &Client, args: Args) -> anyhow::Result<Exit> {
    // Listing the methods can fail, as it does before `Auth`. The call is sent anyway, so that the
    // user sees the node's own error for it.
    let methods = client.list_methods().await.unwrap_or_default();
    let method = methods.iter().find(|method| method.name == args.method);
    let request = match method {
        _ if atomic::has_calls(&args.method, &args.params) => {
            atomic::request_of(&methods, &args.params)?
        }
        Some(method) => words::request_of(method, &args.params)?,
        None => Ok(words::by_position(&args.method, std::iter::empty(), &args.params)?),
    };
    let (result, replayed) = match request {
        Ok(request) => send(client, method, request, &args).await?,
        Err(refusal) => (Err(Error::Refused(refusal)), false),
    };
    let mut lines = ReplyLines::new();
    lines.add(args.method, result, replayed, None);
    lines.print()?;
    Ok(lines.exit())
}

/// Returns the call's result, and whether that was replayed.
async fn send(
    client: &Client,
    method: Option<&MethodInfo>,
    mut request: Request,
    args: &Args,
) -> anyhow::Result<(Result<Json, Error>, bool)> {
    if !args.yes {
        confirmation::require(&request).await?;
    }
    if let Some(request_id) = &args.request_id {
        request = request.with_request_id(request_id).with_request_ttl(args.request_ttl);
    }
    let mut params = method.into_iter().flat_map(|method| &method.params).zip(request.params());
    let board = params
        .find(|(param, _)| param.name == "board")
        .and_then(|(_, json)| Name::parse(json).ok());
    drop(params);
    let outcome = client.pipeline_outcomes([request]).await.remove(0);
    let result = match (outcome.result, board) {
        (Err(error), Some(board)) => {
            Err(suggestion::with_nearest_board(client, board.as_str(), error).await)
        }
        (result, _) => result,
    };
    Ok((result, outcome.replayed))
}
