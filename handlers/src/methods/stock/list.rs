//! The list of goods, by id.

use ranknode_macros::method;
use ranknode_protocol::types::{ListStockOptions, Stock, StockPage};
use ranknode_protocol::{ErrorCode, limits};
use ranknode_store::{Effect, Operation, lua};
use serde_bytes::ByteBuf;

use crate::admin::lists::Listed;
use crate::rpc::paging::{Direction, Paging, ReadRecords};
use crate::rpc::{Answer, Call};

static FIND: Operation<Vec<ByteBuf>> = Operation::internal(lua!("find"), Effect::Read);
static LIST: ReadRecords<Stock> = Operation::internal(lua!("list"), Effect::Read);
static ENTER: Operation<bool> = Operation::internal(lua!("enter_in_list"), Effect::Maintenance);

inventory::submit!(Listed { family: "good", enter: &ENTER });

/// Lists the goods by the bytes of their ids, a page at a time.
///
/// A good that another program made in Redis is listed after `SetStock`, `AddStock` or `ranknode upgrade`.
#[method(read)]
async fn list_stock(call: Call, options: ListStockOptions) -> Answer<StockPage> {
    let paging = Paging::new(options.cursor, options.count)?;
    let prefix = options.prefix.unwrap_or_default().into_bytes();
    if prefix.len() > limits::NAME_BYTES {
        let cause =
            format!("prefix: has {} bytes: the limit is {}", prefix.len(), limits::NAME_BYTES);
        return Err(ErrorCode::LimitExceeded.because(cause));
    }
    let first = match &paging.last_member {
        Some(id) if *id >= prefix => [b"(", &id[..]].concat(),
        _ => [b"[", &prefix[..]].concat(),
    };
    // No UTF-8 text has this last byte, so every id with the prefix is before it.
    let last = [b"(", &prefix[..], b"\xff"].concat();
    let find = |partition| FIND.within(partition).bytes("first", &first).bytes("last", &last);
    let (stocks, next) = paging.read(&call, Direction::Ascending, find, &LIST).await?;
    Ok(StockPage::new(stocks, next))
}
