//! Plain sockets, so that tests of the server do not rest on our client.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpStream};

use serde_json::{Value, json};

use crate::{PATIENCE, wait_for};

/// A connection to a node.
pub struct Wire(BufReader<TcpStream>);

impl Wire {
    /// Connects to `address`.
    pub fn connect(address: &str) -> Self {
        let socket = TcpStream::connect(address).unwrap();
        socket.set_nodelay(true).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_write_timeout(Some(PATIENCE)).unwrap();
        Self(BufReader::new(socket))
    }

    /// The socket.
    pub fn socket(&mut self) -> &mut TcpStream {
        self.0.get_mut()
    }

    /// Sends bytes as they are.
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.socket().write_all(bytes.as_ref()).unwrap();
    }

    /// Returns the next line with its newline, or an empty string at the end of the stream.
    #[track_caller]
    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        line
    }

    /// The next reply.
    #[track_caller]
    pub fn reply(&mut self) -> Value {
        let line = self.line();
        let reply = serde_json::from_str(&line)
            .unwrap_or_else(|_| panic!("expected a reply, got {line:?}"));
        require_documented(&reply);
        reply
    }

    /// Closes the sending side, and reads every reply.
    pub fn finish(mut self) -> Vec<Value> {
        self.socket().shutdown(Shutdown::Write).unwrap();
        self.0.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
    }

    /// Sends a whole request, and returns the reply.
    #[track_caller]
    pub fn exchange(&mut self, request: &Value) -> Value {
        self.send(request.to_string());
        self.reply()
    }

    /// Sends whole requests in one packet, so that they share a batch, and returns the replies.
    #[track_caller]
    pub fn exchange_all(&mut self, requests: &[Value]) -> Vec<Value> {
        self.send(requests.iter().map(Value::to_string).collect::<String>());
        requests.iter().map(|_| self.reply()).collect()
    }

    /// Makes a call, and returns the reply.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.exchange(&json!({ "func_name": method, "params": params }))
    }

    /// Makes a call that must succeed, and returns its value.
    #[track_caller]
    pub fn ok(&mut self, method: &str, params: Value) -> Value {
        value_of(self.call(method, params))
    }

    /// Sends a whole request until its errorcode is neither 8 nor 9, and returns that reply.
    #[track_caller]
    pub fn retry(&mut self, request: &Value) -> Value {
        wait_for("the call to be served", || {
            Some(self.exchange(request))
                .filter(|reply| reply["errorcode"] != 8 && reply["errorcode"] != 9)
        })
    }

    /// Makes a call that must fail with `code`, and with `cause` in its error.
    #[track_caller]
    pub fn refused(&mut self, method: &str, params: Value, code: u8, cause: &str) {
        let reply = self.call(method, params);
        assert!(
            reply["errorcode"] == code && reply["error"].as_str().unwrap().contains(cause),
            "{reply}"
        );
    }

    /// Sends calls that must succeed without waiting for replies, and returns their values.
    #[track_caller]
    pub fn pipeline<'a>(
        &mut self,
        calls: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Vec<Value> {
        let requests = calls
            .into_iter()
            .map(|(method, params)| json!({ "func_name": method, "params": params }).to_string());
        let requests: Vec<_> = requests.collect();
        let mut socket = self.socket().try_clone().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| socket.write_all(requests.concat().as_bytes()));
            let replies: Vec<_> = requests.iter().map(|_| self.reply()).collect();
            replies.into_iter().map(value_of).collect()
        })
    }
}

#[track_caller]
fn value_of(mut reply: Value) -> Value {
    assert_eq!(reply["errorcode"], 0, "{reply}");
    reply["data"][0].take()
}

/// Every test thus checks the reference too: a method's entry must list the errorcodes 4 and 5 that it gives.
#[track_caller]
fn require_documented(reply: &Value) {
    const REFERENCE: &str = include_str!("../../docs/methods.md");

    let Some(code @ (4 | 5)) = reply["errorcode"].as_i64() else { return };
    let (method, cause) = (reply["func_name"].as_str().unwrap(), reply["error"].as_str().unwrap());
    let entry = REFERENCE.split_once(&format!("\n### {method}\n\n`"));
    if let Some((_, entry)) = entry.filter(|_| method != "Atomic" && !cause.contains("request_id"))
    {
        let listed = entry.lines().find(|line| line.starts_with("Errorcodes: ")).unwrap();
        let is_listed = [':', '.'].iter().any(|mark| listed.contains(&format!("{mark} {code} ")));
        assert!(is_listed, "docs/methods.md lacks this errorcode: {reply}");
    }
}
