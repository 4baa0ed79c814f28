//! MessagePack as Redis's Lua reads and writes it.

use rmp::decode::MessageLen;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn pack(out: &mut Vec<u8>, value: &impl Serialize) {
    rmp_serde::encode::write_named(out, value).expect("a vector takes any bytes");
}

/// Begins a list, whose values are to follow.
pub(crate) fn pack_list_length(out: &mut Vec<u8>, length: usize) {
    rmp::encode::write_array_len(out, length as u32).expect("a vector takes any bytes");
}

/// Packs bytes as a string. Serde would write the binary type, which Redis's Lua cannot read.
pub(crate) fn pack_bytes(out: &mut impl std::io::Write, bytes: &[u8]) {
    rmp::encode::write_str_len(out, bytes.len() as u32).expect("a vector takes any bytes");
    out.write_all(bytes).expect("a vector takes any bytes");
}

/// Takes the first of the values in `packed`. `None` if that is cut short.
pub(crate) fn take_value<'a>(packed: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = match packed.first()? {
        // Most results are small numbers, nil or booleans, which take one byte.
        ..0x80 | 0xc0..=0xc3 | 0xe0.. => 1,
        _ => MessageLen::len_of(packed).ok()?,
    };
    packed.split_off(..length)
}

/// The same, as a `T`.
pub(crate) fn take<T: DeserializeOwned>(packed: &mut &[u8]) -> Option<T> {
    rmp_serde::from_slice(take_value(packed)?).ok()
}
