//! The players, board, goods and envelopes that workloads use, under ids that no game has.

use std::collections::HashMap;

use anyhow::ensure;
use futures_util::{StreamExt, TryStreamExt, stream};
use ranknode_client::types::PeriodOptions;
use ranknode_client::{Client, Request};
use ranknode_protocol::limits;
use serde_json::json;

use super::board::BoardArgs;
use super::workload::{Ids, SHARES, SHOP_GOODS, Workload};
use crate::progress::progress_bar;

/// Player ids are drawn from below this, in blocks.
const HIGHEST_PLAYER_ID: i64 = -1_000_000_000_000;
const PLAYER_BLOCK: i64 = 100_000_000;

/// The mix's players start with so much negative exp that they never enter the level ranking.
const UNRANKED_EXP: i64 = -1_000_000_000_000;

const PIPELINE: usize = 1_000;
const PIPELINES_AT_ONCE: usize = 4;

pub struct Fixture {
    /// There is no client when measuring the Go original, whose existing players are used.
    client: Option<Client>,
    /// The first id and the number of each block of players, by whether they are ranked.
    players: HashMap<bool, (i64, u64)>,
    /// The id of each board, by its number of members.
    boards: HashMap<u64, String>,
    board_args: BoardArgs,
    envelopes: Vec<(String, u64)>,
}

impl Fixture {
    pub fn new(client: Option<Client>, board_args: BoardArgs) -> Self {
        Self {
            client,
            players: HashMap::new(),
            boards: HashMap::new(),
            board_args,
            envelopes: Vec::new(),
        }
    }

    pub async fn prepare(
        &mut self,
        workload: Workload,
        size: u64,
        calls: u64,
    ) -> anyhow::Result<Ids> {
        let mut ids = Ids {
            run: format!("{:08x}", rand::random::<u32>()),
            first_player: 1,
            ..Ids::default()
        };
        let Some(client) = &self.client.clone() else { return Ok(ids) };
        ids.envelopes = format!("bench-{}", ids.run);
        match workload {
            Workload::Ping => {}
            Workload::AddExp | Workload::Top | Workload::Pages => {
                ids.first_player = self.add_players(client, size, true).await?;
            }
            Workload::Reserve => add_goods(client, "bench-good-", size).await?,
            Workload::Hold | Workload::Cart => {
                add_goods(client, "bench-{shop}", SHOP_GOODS).await?;
            }
            Workload::Grab => {
                self.add_envelopes(client, &ids, calls.div_ceil(SHARES), SHARES).await?;
            }
            Workload::Submit | Workload::Around => {
                ids.board = self.add_board(client, &ids, size).await?;
            }
            Workload::Mix => {
                // Each envelope gets enough shares not to run out, though the grabs are spread
                // unevenly.
                let shares = calls / size / 4 + 30;
                ensure!(shares <= SHARES, "so many --calls need a larger --size");
                ids.first_mixed_player = self.add_players(client, size, false).await?;
                ids.board = self.add_board(client, &ids, size).await?;
                add_goods(client, "bench-good-", size).await?;
                self.add_envelopes(client, &ids, size, shares).await?;
            }
        }
        Ok(ids)
    }

    /// Deletes the players and boards, and closes the envelopes, which Redis then drops in time.
    ///
    /// Goods cannot be deleted, so every run uses the same ones.
    pub async fn clear(self) -> anyhow::Result<()> {
        let Some(client) = &self.client else { return Ok(()) };
        for (first, count) in self.players.into_values() {
            send(client, "cleaning up", count, |one| {
                Request::new("DeletePlayer").param(first + one as i64)
            })
            .await?;
        }
        for board in self.boards.into_values().filter(|_| self.board_args.keep_board.is_none()) {
            client.delete_board(board).await?;
        }
        for (start, count) in self.envelopes {
            send(client, "cleaning up", count, |one| {
                Request::new("CloseEnvelope").param(format!("{start}-{one}"))
            })
            .await?;
        }
        Ok(())
    }

    async fn add_players(
        &mut self,
        client: &Client,
        count: u64,
        are_ranked: bool,
    ) -> anyhow::Result<i64> {
        if let Some(&(first, _)) = self.players.get(&are_ranked) {
            return Ok(first);
        }
        if are_ranked {
            let is_bench_namespace = client
                .status()
                .await?
                .store
                .namespace
                .is_some_and(|name| name.starts_with("bench"));
            ensure!(
                is_bench_namespace
                    || client.get_range("lv", 0, 0, PeriodOptions::default()).await?.total == 0,
                "this workload's players would show in the level ranking: use a node started with --namespace bench"
            );
        }
        let first = HIGHEST_PLAYER_ID - PLAYER_BLOCK * rand::random_range(1..=10_000);
        self.players.insert(are_ranked, (first, count));
        send(client, "adding players", count, |one| {
            let options = if are_ranked {
                json!({ "lv": 2 + one % 50, "exp": one % 100 })
            } else {
                json!({ "exp": UNRANKED_EXP })
            };
            Request::new("SetPlayer")
                .param(first + one as i64)
                .param(format!("玩家{one}"))
                .param(options)
        })
        .await?;
        Ok(first)
    }

    async fn add_board(
        &mut self,
        client: &Client,
        ids: &Ids,
        members: u64,
    ) -> anyhow::Result<String> {
        if let Some(board) = self.boards.get(&members) {
            return Ok(board.clone());
        }
        let args = &self.board_args;
        ensure!(
            members.is_multiple_of(args.ranked_together(members)),
            "--size must be a multiple of --group-size"
        );
        let board = format!("bench-{}", args.keep_board.as_ref().unwrap_or(&ids.run));
        self.boards.insert(members, board.clone());
        client.create_board(&board, args.options()).await?;
        let present = client.get_ranks(&board, &[], PeriodOptions::default()).await?.total as u64;
        send(client, "adding members", members.saturating_sub(present), |one| {
            let submit = Request::new("SubmitScore").param(&board).param(present + one);
            submit.param(args.any_score(&mut rand::rng()))
        })
        .await?;
        Ok(board)
    }

    async fn add_envelopes(
        &mut self,
        client: &Client,
        ids: &Ids,
        count: u64,
        shares: u64,
    ) -> anyhow::Result<()> {
        send(client, "adding envelopes", count, |one| {
            let create = Request::new("CreateEnvelope").param(format!("{}-{one}", ids.envelopes));
            create.param(shares * 100).param(shares).param(json!({ "sender_id": "bench" }))
        })
        .await?;
        self.envelopes.push((ids.envelopes.clone(), count));
        Ok(())
    }
}

async fn add_goods(client: &Client, start: &str, count: u64) -> anyhow::Result<()> {
    let stock =
        |one| Request::new("SetStock").param(format!("{start}{one}")).param(limits::EXACT_INTEGER);
    send(client, "adding goods", count, stock).await
}

async fn send(
    client: &Client,
    activity: &str,
    count: u64,
    request: impl Fn(u64) -> Request,
) -> anyhow::Result<()> {
    let bar = progress_bar(activity, count);
    let pipelines = stream::iter(0..count)
        .map(request)
        .chunks(PIPELINE)
        .map(|requests| client.pipeline(requests));
    let outcomes =
        pipelines.buffered(PIPELINES_AT_ONCE).inspect(|outcomes| bar.inc(outcomes.len() as u64));
    Ok(outcomes.flat_map(stream::iter).try_for_each(async |_| Ok(())).await?)
}
