//! Ports that stay free, so that a server can be killed and started again on the same one.

use std::fs::{self, File};
use std::ops::Range;

use parking_lot::Mutex;
use tokio::net::TcpSocket;

/// These ports lie below those that the kernel gives to outgoing connections.
const PORTS: Range<u16> = 20_000..32_000;

/// A process locks this many ports with one file, since it may be allowed only 1,024 open files.
const PORTS_PER_LOCK: u16 = 100;

static LOCKED: Mutex<Locked> = Mutex::new(Locked { files: Vec::new(), unused: 0..0 });

/// The ports that other test processes keep away from until this one ends.
struct Locked {
    files: Vec<File>,
    unused: Range<u16>,
}

impl Locked {
    fn lock_more(&mut self) {
        let user = rustix::process::getuid().as_raw();
        let folder = std::env::temp_dir().join(format!("ranknode-ports-{user}"));
        fs::create_dir_all(&folder).unwrap();
        let lock = |first: u16| {
            let file = File::create(folder.join(first.to_string())).unwrap();
            file.try_lock().is_ok().then_some((file, first))
        };
        let (file, first) =
            PORTS.step_by(PORTS_PER_LOCK.into()).find_map(lock).expect("a free port");
        self.files.push(file);
        self.unused = first..first + PORTS_PER_LOCK;
    }
}

/// A loopback port that nothing listens on, and that no other test will be given.
pub fn free_port() -> u16 {
    let mut locked = LOCKED.lock();
    loop {
        if let Some(port) = locked.unused.find(|&port| is_free(port)) {
            return port;
        }
        locked.lock_more();
    }
}

/// This binds the port but must not listen. If another thread starts a program just then, the child has a copy
/// of the socket for a moment, and a copy that listens would keep the port from the server that it is meant for.
fn is_free(port: u16) -> bool {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    socket.bind(([127, 0, 0, 1], port).into()).is_ok()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::net::TcpListener;
    use std::process::Command;
    use std::thread::scope;

    use super::{free_port, is_free};

    #[test]
    fn a_port_that_another_program_listens_on_is_not_free() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        assert!(!is_free(listener.local_addr().unwrap().port()));
    }

    #[test]
    fn a_port_can_be_taken_at_once_while_other_threads_start_programs() {
        let ports = scope(|scope| {
            let taker = scope.spawn(|| {
                let take = |_| {
                    let listener = TcpListener::bind(("127.0.0.1", free_port())).unwrap();
                    listener.local_addr().unwrap().port()
                };
                (0..3_000).map(take).collect::<HashSet<_>>()
            });
            while !taker.is_finished() {
                Command::new("true").status().unwrap();
            }
            taker.join().unwrap()
        });
        assert_eq!(ports.len(), 3_000);
    }
}
