//! The keys of goods, holds and carts. The first is that of the common Redis recipe, which `Reserve` can serve.

ranknode_store::key_families! {
    good: "goods:", Hash, ById;
    buyers: "ranknode:buyers:", Hash, ById;
    hold: "ranknode:hold:", Hash, ByIdIn(good_of_hold);
    open_holds: "ranknode:holds:", Zset, ById;
    good_deadlines: "ranknode:good-deadlines", Zset, ByMember;
    good_list: "ranknode:goods", Zset, ByMember;
    deleted_good: "ranknode:deleted-good:", String, ById;
    recounting: "ranknode:recounting:", String, Local;
    cart: "ranknode:cart:", Hash, ById;
}

/// `hold_hash.lua` ends a hold's key with `LENGTH:GOOD:HOLD`, where the length is that of the good's id.
fn good_of_hold(rest: &[u8]) -> Option<&[u8]> {
    let mut parts = rest.splitn(2, |&byte| byte == b':');
    let length = str::from_utf8(parts.next()?).ok()?.parse().ok()?;
    parts.next()?.get(..length)
}
