//! A TCP proxy that drops or delays chosen requests and replies.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{sleep, spawn};
use std::time::Duration;

use parking_lot::Mutex;

use crate::free_port;

/// Passes bytes between callers and one server.
pub struct Proxy {
    /// Where callers connect.
    pub address: String,
    rules: Arc<Mutex<Rules>>,
}

#[derive(Default)]
struct Rules {
    target: String,
    /// The text that marks a request whose reply is dropped, and how many more such replies to
    /// drop.
    lose_replies: (String, usize),
    /// The text that marks a request to hold back, and for how long.
    hold_request: Option<(String, Duration)>,
    /// The text that marks a request whose reply is replaced, and what replaces it.
    replace_replies: Option<(String, String)>,
    reply_delay: Duration,
    is_closed: bool,
}

impl Proxy {
    /// A proxy for the server at `target`.
    pub fn to(target: &str) -> Self {
        let address = format!("127.0.0.1:{}", free_port());
        let listener = TcpListener::bind(&address).unwrap();
        let rules = Arc::new(Mutex::new(Rules { target: target.to_owned(), ..Rules::default() }));
        let shared = rules.clone();
        spawn(move || {
            for caller in listener.incoming().flatten().take_while(|_| !shared.lock().is_closed) {
                let target = shared.lock().target.clone();
                if let Ok(server) = TcpStream::connect(target) {
                    relay(caller, server, shared.clone());
                }
            }
        });
        Self { address, rules }
    }

    /// New connections go to `target`, and open ones stay, as when a host's name moves to another server.
    pub fn retarget(&self, target: &str) {
        self.rules.lock().target = target.to_owned();
    }

    /// The next `count` requests that contain `marker` reach the server, but then the caller is cut off.
    pub fn lose_replies_to(&self, marker: &str, count: usize) {
        self.rules.lock().lose_replies = (marker.to_owned(), count);
    }

    /// Requests that contain `marker` reach the server, but the caller gets `reply` and is cut off.
    pub fn answer_in_place(&self, marker: &str, reply: &str) {
        self.rules.lock().replace_replies = Some((marker.to_owned(), reply.to_owned()));
    }

    /// The number of replies that are still to be lost.
    pub fn losses_left(&self) -> usize {
        self.rules.lock().lose_replies.1
    }

    /// The next request that contains `marker` arrives this much later, even if its caller has left.
    pub fn hold_back(&self, marker: &str, delay: Duration) {
        self.rules.lock().hold_request = Some((marker.to_owned(), delay));
    }

    /// Whether the request that is to be held back has not come yet.
    pub fn waits_to_hold_back(&self) -> bool {
        self.rules.lock().hold_request.is_some()
    }

    /// Every reply from now on takes this much longer.
    pub fn delay_replies(&self, delay: Duration) {
        self.rules.lock().reply_delay = delay;
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.rules.lock().is_closed = true;
        let _ = TcpStream::connect(&self.address);
    }
}

fn relay(caller: TcpStream, server: TcpStream, rules: Arc<Mutex<Rules>>) {
    let _ = caller.set_nodelay(true).and(server.set_nodelay(true));
    let (caller, server, drops_replies) =
        (Arc::new(caller), Arc::new(server), Arc::new(AtomicBool::new(false)));
    let inbound = (caller.clone(), server.clone(), rules.clone(), drops_replies.clone());
    spawn(move || {
        let (caller, server, rules, drops_replies) = inbound;
        forward(&caller, &server, |bytes| {
            let has = |marker: &str| memchr::memmem::find(bytes, marker.as_bytes()).is_some();
            let mut rules = rules.lock();
            if rules.lose_replies.1 > 0 && has(&rules.lose_replies.0) {
                rules.lose_replies.1 -= 1;
                drops_replies.store(true, SeqCst);
            }
            if let Some((_, reply)) =
                rules.replace_replies.as_ref().filter(|(marker, _)| has(marker))
            {
                drops_replies.store(true, SeqCst);
                let _ = (&*caller).write_all(reply.as_bytes());
            }
            Some(rules.hold_request.take_if(|(marker, _)| has(marker)).unwrap_or_default().1)
        });
    });
    spawn(move || {
        forward(&server, &caller, |_| {
            (!drops_replies.load(SeqCst)).then(|| rules.lock().reply_delay)
        });
        let _ = caller.shutdown(Shutdown::Both);
    });
}

/// Copies bytes between sockets. `delay_for` returns how long to delay each read, or `None` to
/// stop.
fn forward(
    mut from: &TcpStream,
    mut to: &TcpStream,
    delay_for: impl Fn(&[u8]) -> Option<Duration>,
) {
    let mut buffer = vec![0; 256 << 10];
    while let Ok(length @ 1..) = from.read(&mut buffer)
        && let Some(delay) = delay_for(&buffer[..length])
    {
        sleep(delay);
        if to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Write);
}
