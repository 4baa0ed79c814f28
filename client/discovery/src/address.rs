//! A node's address as text.

/// The host and port of `HOST:PORT`, `[IPV6]:PORT`, or a host alone, which has `default_port`.
pub fn split_address(address: &str, default_port: u16) -> Option<(&str, u16)> {
    let address = address.trim();
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
            (host, port.parse().ok()?)
        }
        _ => (address, default_port),
    };
    Some((if host.is_empty() { "127.0.0.1" } else { host.trim_matches(['[', ']']) }, port))
}

pub(crate) fn join(host: &str, port: u16) -> String {
    if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_leave_out_its_port() {
        for (typed, host, port) in [
            ("game", "game", 1),
            (" 10.0.0.1:2", "10.0.0.1", 2),
            ("fd00::2", "fd00::2", 1),
            ("[::1]:2", "::1", 2),
        ] {
            assert_eq!(split_address(typed, 1), Some((host, port)));
        }
        assert_eq!(split_address("game:port", 1), None);
    }
}
