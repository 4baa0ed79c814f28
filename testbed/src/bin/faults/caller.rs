//! How the suite's callers send a write, and learn for certain whether it took effect.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ranknode_client::types::{
    BoardOptions, Cadence, EventKind, Operator, PlayerOptions, StockOptions,
};
use ranknode_client::{Client, Error, ErrorCode, Request};
use ranknode_testbed::PATIENCE;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::history::History;
use crate::money::{bank_tag, price_of};

pub const PLAYERS: i64 = 200;
pub const GOODS: usize = 48;
pub const SHOP_GOODS: usize = 4;
pub const FIRST_TOTAL: i64 = 200;

/// Its tag keeps this good with the players.
pub const GIFT: &str = "{3560}gift";

/// The deadline of a write. It is short so that faults often outlast it, and calls end as
/// unavailable or unknown.
const DEADLINE: Duration = Duration::from_millis(1_500);

const ERASURES_AT_ONCE: usize = 3;

pub struct Shared {
    short_deadline_client: Client,
    /// A call of `EraseUser` can take seconds, and on shared connections it would hold up every caller.
    erasure_client: Client,
    /// Erasures are slow, so without a limit every caller would end up waiting for one.
    pub erasure_permits: Semaphore,
    pub long_deadline_client: Client,
    pub node_addresses: Vec<String>,
    pub history: Mutex<History>,
    pub is_ending: AtomicBool,
    pub calls: AtomicU64,
    pub acknowledged: AtomicU64,
    pub acknowledged_with_ids: AtomicU64,
    pub turned_away: AtomicU64,
    pub once_unknown: AtomicU64,
}

impl Shared {
    pub async fn prepare(node_addresses: Vec<String>) -> Self {
        let builder = node_addresses
            .iter()
            .fold(Client::builder(), |builder, address| builder.address(address));
        let short_deadline = builder.clone().deadline(DEADLINE);
        let erasure_client = short_deadline.clone().connect().await.unwrap();
        let short_deadline_client =
            short_deadline.patience(DEADLINE * 2 / 3).connect().await.unwrap();
        let long_deadline_client = builder.deadline(PATIENCE).connect().await.unwrap();
        let mut history = History::default();
        for player in 0..2 * PLAYERS {
            long_deadline_client
                .set_player(player, "player", PlayerOptions::default())
                .await
                .unwrap();
            history.points.insert(player, (0, 0));
        }
        for good in (0..GOODS).map(good_id).chain([GIFT.to_owned()]) {
            let (currency, price) =
                price_of(&good).map(|(currency, price)| (currency.into(), price.into())).unzip();
            let options = StockOptions::default().price(price).currency(currency);
            long_deadline_client.set_stock(&good, FIRST_TOTAL, options).await.unwrap();
            history.expect_event(EventKind::StockSet, &good, None, None, FIRST_TOTAL);
            history.goods.insert(good, (FIRST_TOTAL, 0));
        }
        long_deadline_client
            .create_board("sums", BoardOptions::default().operator(Operator::Sum))
            .await
            .unwrap();
        let daily = BoardOptions::default().period(Cadence::Daily).keep(1_000);
        long_deadline_client.create_board("days", daily).await.unwrap();
        let (is_ending, calls, acknowledged, acknowledged_with_ids, turned_away, once_unknown) =
            Default::default();
        let history = Mutex::new(history);
        Self {
            short_deadline_client,
            erasure_client,
            erasure_permits: Semaphore::new(ERASURES_AT_ONCE),
            long_deadline_client,
            node_addresses,
            history,
            is_ending,
            calls,
            acknowledged,
            acknowledged_with_ids,
            turned_away,
            once_unknown,
        }
    }

    /// Retries a write until its outcome is known. Returns its value if it took effect, or `None`
    /// if the client reports that it did not.
    pub async fn write(&self, method: &str, params: Value) -> Option<Value> {
        let number = self.calls.fetch_add(1, Relaxed);
        let request =
            request(method, &params).with_request_id(request_id(number)).with_request_ttl(120);
        let (mut may_have_applied, started) = (false, Instant::now());
        let client =
            if method == "EraseUser" { &self.erasure_client } else { &self.short_deadline_client };
        loop {
            match client.call(request.clone()).await {
                Ok(value) => {
                    self.acknowledged.fetch_add(1, Relaxed);
                    self.acknowledged_with_ids.fetch_add(1, Relaxed);
                    return Some(value.parse().unwrap());
                }
                Err(Error::Unavailable(_)) if !may_have_applied => {
                    self.turned_away.fetch_add(1, Relaxed);
                    return None;
                }
                Err(Error::Unknown { cause, .. } | Error::Unavailable(cause)) => {
                    assert!(started.elapsed() < PATIENCE, "{method} {params} never ended: {cause}");
                    self.once_unknown.fetch_add(u64::from(!may_have_applied), Relaxed);
                    may_have_applied = true;
                }
                Err(Error::Refused(error))
                    if method == "Atomic" && error.message.ends_with("sold_out")
                        || error.message.starts_with("insufficient_funds") =>
                {
                    return None;
                }
                Err(error) => {
                    self.history.lock().problems.push(format!("{method} {params}: {error}"));
                    return None;
                }
            }
        }
    }

    /// Adds exp as the original's callers do, with no request id, until the suite ends.
    pub async fn add_exp_without_ids(&self, address: &str, player: i64) {
        while !self.is_ending.load(Relaxed) {
            if let Ok(socket) = TcpStream::connect(address).await {
                let mut socket = BufReader::new(socket);
                let mut is_open = true;
                while is_open && !self.is_ending.load(Relaxed) {
                    is_open = self.add_one_point(&mut socket, player).await;
                }
            }
            sleep(Duration::from_millis(100)).await;
        }
    }

    /// Returns whether the connection still works.
    async fn add_one_point(&self, socket: &mut BufReader<TcpStream>, player: i64) -> bool {
        let mut line = String::new();
        let exchange = async {
            let request = json!({ "func_name": "AddPlayerExp", "params": [player, 1] });
            socket.write_all(request.to_string().as_bytes()).await?;
            socket.read_line(&mut line).await
        };
        let _ = timeout(PATIENCE, exchange).await.expect("a node answers or hangs up");
        self.calls.fetch_add(1, Relaxed);
        let code =
            serde_json::from_str::<Value>(&line).ok().and_then(|reply| reply["errorcode"].as_u64());
        match code {
            Some(0) => {
                self.acknowledged.fetch_add(1, Relaxed);
                self.history.lock().points.get_mut(&player).unwrap().0 += 1;
                return true;
            }
            Some(code) if code == u64::from(ErrorCode::Unavailable.number()) => {
                self.turned_away.fetch_add(1, Relaxed);
            }
            _ => self.history.lock().points.get_mut(&player).unwrap().1 += 1,
        }
        false
    }
}

/// A third of the ids are ordinary. The others share one session, so they reach the nodes in any order.
pub fn request_id(serial: u64) -> String {
    if serial.is_multiple_of(3) { serial.to_string() } else { format!("~{:032x}:{serial}", 1) }
}

/// The tag that keeps a good with the others of its shop, and with their carts. Every third shop has prices.
pub fn shop_tag(good: usize) -> String {
    let shop = good / SHOP_GOODS;
    if shop.is_multiple_of(3) { bank_tag(shop) } else { format!("{{shop-{shop}}}") }
}

pub fn good_id(index: usize) -> String {
    format!("{}{index}-{}", shop_tag(index), ["good", "gem"][index % 2])
}

pub fn request(method: &str, params: &Value) -> Request {
    params.as_array().unwrap().iter().fold(Request::new(method), Request::param)
}
