//! The rows of the tables of calls a second.

use crate::direct::Direct;
use crate::rig::{Load, Setting};

pub struct Case {
    pub name: &'static str,
    pub setting: Setting,
    pub load: Load,
    pub peer: Peer,
}

/// What a node is compared with. The text is the workload of `ranknode-cli bench`.
#[derive(Clone, Copy)]
pub enum Peer {
    None(&'static str),
    Original(&'static str),
    Direct(Direct),
}

const PIPELINED: Load = Load { connections: 64, depth: 32, calls: 200_000 };
const ONE_AT_A_TIME: Load = Load { connections: 64, depth: 1, calls: 60_000 };
const ALONE: Load = Load { connections: 1, depth: 1, calls: 4_000 };

const fn case(name: &'static str, setting: Setting, load: Load, peer: Peer) -> Case {
    Case { name, setting, load, peer }
}

const fn direct(script: Direct, setting: Setting, load: Load) -> Case {
    case(script.name(), setting, load, Peer::Direct(script))
}

/// Scores make no events, so a ledger would not change their row.
pub const EVERY_GUARANTEE: [Case; 6] = [
    direct(Direct::Reserve, Setting::ALL, PIPELINED),
    direct(Direct::ScatteredReserve, Setting::ALL, PIPELINED),
    direct(Direct::Grab, Setting::ALL, PIPELINED),
    direct(Direct::Submit, Setting { has_ledger: false, ..Setting::ALL }, PIPELINED),
    direct(Direct::Reserve, Setting::ALL, ONE_AT_A_TIME),
    direct(Direct::Reserve, Setting::ALL, ALONE),
];

pub const FEWER_GUARANTEES: [Case; 10] = [
    direct(Direct::Reserve, Setting::IDS_AND_LEDGER, PIPELINED),
    direct(Direct::Reserve, Setting::IDS, PIPELINED),
    direct(Direct::Reserve, Setting::OWN_IDS, PIPELINED),
    direct(Direct::Reserve, Setting::PLAIN, Load { calls: 500_000, ..PIPELINED }),
    direct(Direct::ScatteredReserve, Setting::IDS_AND_LEDGER, PIPELINED),
    direct(Direct::ScatteredReserve, Setting::PLAIN, PIPELINED),
    direct(Direct::Grab, Setting::PLAIN, PIPELINED),
    direct(Direct::Submit, Setting::PLAIN, Load { calls: 100_000, ..PIPELINED }),
    direct(Direct::Reserve, Setting::PLAIN, ONE_AT_A_TIME),
    direct(Direct::Reserve, Setting::PLAIN, ALONE),
];

pub const PLAYERS: [Case; 6] = [
    case("AddPlayerExp", Setting::PLAIN, ONE_AT_A_TIME, Peer::Original("add-exp")),
    case("top 10", Setting::PLAIN, ONE_AT_A_TIME, Peer::Original("top")),
    case("top 100", Setting::PLAIN, ONE_AT_A_TIME, Peer::Original("top --rows 100")),
    case("random pages of 10", Setting::PLAIN, ONE_AT_A_TIME, Peer::Original("pages --size 90000")),
    case("AddPlayerExp", Setting::PLAIN, ALONE, Peer::Original("add-exp")),
    case("top 10", Setting::PLAIN, ALONE, Peer::Original("top")),
];

pub const WITHOUT_A_PEER: [Case; 4] = [
    case("mix", Setting::ALL, ONE_AT_A_TIME, Peer::None("mix")),
    case("mix", Setting::ALL, Load { calls: 100_000, ..PIPELINED }, Peer::None("mix")),
    case("Ping", Setting::PLAIN, ONE_AT_A_TIME, Peer::None("ping")),
    case("Ping", Setting::PLAIN, Load { calls: 2_000_000, ..PIPELINED }, Peer::None("ping")),
];

/// Each row of carts holds as many units as the row of holds before it.
pub const CARTS: [Case; 4] = [
    case("Hold", Setting::ALL, Load { calls: 100_000, ..PIPELINED }, Peer::None("hold")),
    case("HoldCart of 5", Setting::ALL, Load { calls: 20_000, ..PIPELINED }, Peer::None("cart")),
    case("Hold", Setting::ALL, ONE_AT_A_TIME, Peer::None("hold")),
    case(
        "HoldCart of 5",
        Setting::ALL,
        Load { calls: 12_000, ..ONE_AT_A_TIME },
        Peer::None("cart"),
    ),
];
