//! The keys of envelopes. The first two are those of the common Redis recipe, whose data `Grab` can serve.

ranknode_store::key_families! {
    shares: "envelope:redEnvelopeId:", List, ById;
    grab_record: "envelope:record:", Hash, ById;
    envelope: "ranknode:envelope:", Hash, ById;
    grab_order: "ranknode:grabs:", List, ById;
    envelope_deadlines: "ranknode:envelope-deadlines", Zset, ByMember;
    envelope_list: "ranknode:envelopes:", Zset, ByMemberIn(id_in_entry);
    envelope_departures: "ranknode:envelope-departures", Zset, ByMemberIn(id_in_entry);
}

/// The hexadecimal digits of the time that an entry of a list starts with.
pub(super) const TIME_DIGITS: usize = 12;

ranknode_store::lua_constants!("entries", { TIME_DIGITS = TIME_DIGITS });

/// In `lists.lua`, an entry is the time and then the id. A departure adds a NUL and more fields after the
/// id.
fn id_in_entry(entry: &[u8]) -> Option<&[u8]> {
    entry.get(TIME_DIGITS..).unwrap_or(entry).split(|&byte| byte == 0).next()
}
