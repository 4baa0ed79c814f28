//! The instructions that Redis spends on a call, counted by callgrind. A machine's noise does not change those.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use ranknode_testbed::{Redis, Run, Wire};
use serde_json::{Value, json};

use crate::direct::{Direct, SCATTERED};
use crate::rig::{Load, RequestIds, Rig, Setting};

const ALONE: Load = Load { connections: 1, depth: 1, calls: 3_000 };

/// Under callgrind, larger batches would outlast the time that a node gives Redis.
const BATCHED: Load = Load { connections: 16, depth: 32, calls: 20_480 };

#[derive(Clone, Copy)]
enum Workload {
    AddExp,
    Direct(Direct),
}

const CASES: [(Workload, Setting, Load); 10] = [
    (Workload::AddExp, Setting::PLAIN, ALONE),
    (Workload::Direct(Direct::Reserve), Setting::PLAIN, ALONE),
    (Workload::Direct(Direct::Reserve), Setting::IDS, ALONE),
    (Workload::AddExp, Setting::PLAIN, BATCHED),
    (Workload::Direct(Direct::Reserve), Setting::PLAIN, BATCHED),
    (Workload::Direct(Direct::Reserve), Setting::IDS_AND_LEDGER, BATCHED),
    (Workload::Direct(Direct::ScatteredReserve), Setting::PLAIN, BATCHED),
    (Workload::Direct(Direct::ScatteredReserve), Setting::IDS_AND_LEDGER, BATCHED),
    (Workload::Direct(Direct::Grab), Setting::PLAIN, BATCHED),
    (Workload::Direct(Direct::Submit), Setting::PLAIN, BATCHED),
];

/// Prints the table. Each row's profile is kept in `profiles`, if that is given.
pub fn measure(profiles: Option<&Path>) {
    println!("\n| connections × depth | with | instructions | a direct script's |");
    println!("|---|---|--:|--:|");
    for (row, (workload, setting, load)) in (1..).zip(CASES) {
        let rig = Rig::on(setting.redis_under_callgrind(), setting);
        workload.prepare(&mut rig.node.wire(), load);
        let ours = count(&rig.redis, load, || workload.drive(&rig, setting, load));
        if let Some(folder) = profiles {
            fs::create_dir_all(folder).unwrap();
            fs::copy(rig.redis.process.path(PROFILE), folder.join(format!("row-{row}"))).unwrap();
        }
        drop(rig);
        let (name, theirs) = match workload {
            Workload::AddExp => ("AddPlayerExp", String::new()),
            Workload::Direct(script) => (script.name(), count_direct(script, setting, load)),
        };
        let Load { connections, depth, .. } = load;
        println!(
            "| {name}, {connections} × {depth} | {} | {ours} | {theirs} |",
            setting.describe()
        );
    }
}

fn count_direct(script: Direct, setting: Setting, load: Load) -> String {
    let redis = setting.redis_under_callgrind();
    let words = script.prepare(&redis, setting, load);
    if matches!(script, Direct::Submit) {
        // This gives most members a score, as they have on our board.
        Direct::send(&words);
    }
    count(&redis, load, || _ = Direct::send(&words))
}

/// The first profile that callgrind is asked for.
const PROFILE: &str = "callgrind.out.1";

/// How long an idle Redis is watched.
const IDLE_TIME: Duration = Duration::from_secs(3);

/// All that Redis's process does during `work`, for each call, less what it does in as long a time without calls.
///
/// Callgrind slows the calls some fifty times, but not the timers of Redis and of the node.
fn count(redis: &Redis, load: Load, work: impl FnOnce()) -> String {
    let tell = |words: &[&str]| {
        let mut command = Command::new("vgdb");
        Run::of(command.arg(format!("--pid={}", redis.process.id())).args(words), "").succeeded()
    };
    let finish = |profile: &str, started: Instant| {
        tell(&["dump"]);
        let (seconds, text) = (
            started.elapsed().as_secs_f64(),
            fs::read_to_string(redis.process.path(profile)).unwrap(),
        );
        let total = text.lines().find_map(|line| line.strip_prefix("totals: ")).unwrap();
        (total.parse::<f64>().unwrap(), seconds)
    };
    tell(&["instrumentation", "on"]);
    let started = Instant::now();
    work();
    let (busy, busy_seconds) = finish(PROFILE, started);
    let started = Instant::now();
    thread::sleep(IDLE_TIME);
    let (idle, idle_seconds) = finish("callgrind.out.2", started);
    crate::figure((busy - idle / idle_seconds * busy_seconds) / f64::from(load.calls))
}

impl Workload {
    fn prepare(self, wire: &mut Wire, load: Load) {
        let (ids, mut random) = (0..SCATTERED, StdRng::seed_from_u64(0));
        match self {
            Self::AddExp => wire.pipeline(ids.map(|id| {
                let options = json!({ "lv": random.random_range(2..9), "exp": id % 100 });
                ("SetPlayer", json!([id, "player", options]))
            })),
            Self::Direct(Direct::Reserve | Direct::ScatteredReserve) => {
                wire.pipeline(ids.map(|id| ("SetStock", json!([id, 1_000_000_000]))))
            }
            Self::Direct(Direct::Grab) => {
                wire.pipeline([("CreateEnvelope", json!(["gift", 100 * load.calls, load.calls]))])
            }
            Self::Direct(Direct::Submit) => {
                wire.ok("CreateBoard", json!(["board", { "operator": "set" }]));
                wire.pipeline(
                    ids.map(|id| ("SubmitScore", json!(["board", id, score(&mut random)]))),
                )
            }
        };
    }

    /// The calls are those of `ranknode-cli bench`, whose own set-up could not be left out of the count.
    fn call(self, number: u32, random: &mut StdRng) -> Value {
        let one = random.random_range(0..SCATTERED);
        let (method, params) = match self {
            Self::AddExp => ("AddPlayerExp", json!([one, 41])),
            Self::Direct(Direct::Reserve) => ("Reserve", json!([0, 1])),
            Self::Direct(Direct::ScatteredReserve) => ("Reserve", json!([one, 1])),
            Self::Direct(Direct::Grab) => ("Grab", json!([number, "gift"])),
            Self::Direct(Direct::Submit) => ("SubmitScore", json!(["board", one, score(random)])),
        };
        json!({ "func_name": method, "params": params })
    }

    fn drive(self, rig: &Rig, setting: Setting, Load { connections, depth, calls }: Load) {
        let drive_one = |connection: u32| {
            let (mut wire, mut random) =
                (rig.node.wire(), StdRng::seed_from_u64(connection.into()));
            let request = |number| {
                let mut request = self.call(number, &mut random);
                if setting.request_ids == RequestIds::Numbered {
                    request["request_id"] = format!("~{connection:032x}:{number}").into();
                }
                request
            };
            let share = calls / connections;
            let requests: Vec<_> =
                (connection * share..).take(share as usize).map(request).collect();
            for reply in requests.chunks(depth as usize).flat_map(|some| wire.exchange_all(some)) {
                let value = &reply["data"][0];
                assert!(*value == true || value.as_i64() > Some(0) || value.is_object(), "{reply}");
            }
        };
        thread::scope(|scope| {
            for connection in 0..connections {
                scope.spawn(move || drive_one(connection));
            }
        });
        if setting.has_ledger {
            rig.node.wait_until_drained();
        }
    }
}

fn score(random: &mut StdRng) -> i64 {
    random.random_range(1..1_000_000_000)
}
