//! A method that joins built-in calls, all or none.

use std::time::{SystemTime, UNIX_EPOCH};

use ranknode::types::{Gain, ReserveOptions};
use ranknode::{Answer, Call, PlayerId, calls};

/// Gives a player the day's gift and 50 exp. A second check-in on one day, by UTC, gets errorcode 5.
#[ranknode::method(write)]
async fn daily_check_in(call: Call, player_id: PlayerId) -> Answer<Gain> {
    let day = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / 86_400;
    let order = ReserveOptions::default().user_id(player_id).order_id(format!("{day}:{player_id}"));
    let gift = calls::reserve("daily-gift", 1, order);
    let (_, gain) = call.atomic((gift, calls::gain_exp(player_id, 50))).await?;
    Ok(gain)
}
