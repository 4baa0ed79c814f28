//! `balances`: one user's balances as a table.

use ranknode_client::{Client, Name};
use ranknode_protocol::limits;

use crate::output::{print, table};

/// So many of the longest names fit in one request.
const NAMES_PER_CALL: usize = limits::PAGE_ROWS as usize;

#[derive(clap::Args)]
pub struct Args {
    /// Whose balances to show
    #[arg(value_name = "USER", allow_negative_numbers = true)]
    user_id: Name,

    /// [default: all in which the user has anything]
    currencies: Vec<Name>,
}

pub async fn show(client: &Client, Args { user_id, mut currencies }: Args) -> anyhow::Result<()> {
    let (are_chosen, mut rows) = (!currencies.is_empty(), Vec::new());
    if !are_chosen {
        currencies = client.list_currencies().await?.into_iter().map(Name::from).collect();
    }
    for currencies in currencies.chunks(NAMES_PER_CALL) {
        let balances = client.get_balances(&user_id, currencies).await?.into_iter();
        let shown = balances.filter(|&(_, balance)| are_chosen || balance > 0);
        rows.extend(shown.map(|(currency, balance)| [currency, balance.to_string()]));
    }
    Ok(print(if rows.is_empty() {
        "no balances".to_owned()
    } else {
        table(["CURRENCY", ">BALANCE"], rows)
    })?)
}
