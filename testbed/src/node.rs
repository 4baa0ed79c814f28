//! The two binaries under test.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use ranknode_client::Client;
use rustix::process::{Pid, Signal, kill_process};

use crate::{Http, PATIENCE, Process, Wire, free_port, http_get, wait_until};

/// A running `ranknode`.
pub struct Node {
    /// The server. Its private store, if it has one, is `ranknode-data` in its folder.
    pub process: Process,
    /// Where callers connect.
    pub address: String,
    /// Where `/check` and `/metrics` are.
    pub http: String,
    /// Where the HTTP API is.
    pub web: String,
}

impl Node {
    /// A node on the Redis at `url`, with the demo players.
    pub fn on(url: &str) -> Self {
        Self::start(&["--redis", url, "--demo-players"])
    }

    /// A node with these flags, on free ports.
    pub fn start(flags: &[&str]) -> Self {
        Self::start_in_shell("", flags)
    }

    /// Starts a node with these flags, in a shell that first runs `setup`, such as a `ulimit`.
    pub fn start_in_shell(setup: &str, flags: &[&str]) -> Self {
        Self::start_program("ranknode", setup, flags)
    }

    /// A node of `examples/check-in`, which has methods of its own.
    pub fn start_example(flags: &[&str]) -> Self {
        Self::start_program("check-in", "", flags)
    }

    fn start_program(name: &str, setup: &str, flags: &[&str]) -> Self {
        let [address, http, web] = [(); 3].map(|()| format!("127.0.0.1:{}", free_port()));
        let process = Process::start(|_| {
            let mut command = command_without_settings("sh");
            command.arg("-ec").arg(format!("{setup}\nexec \"$@\"")).arg("sh").arg(program(name));
            command.args(["--listen", &address, "--http", &http, "--web", &web]).args(flags);
            command
        });
        let mut node = Self { process, address, http, web };
        node.wait_until_listening(0);
        node
    }

    /// Kills the node if it is running, and starts it again.
    pub fn restart(&mut self) {
        let starts = start_count(&self.process);
        self.process.respawn();
        self.wait_until_listening(starts);
    }

    fn wait_until_listening(&mut self, earlier_starts: usize) {
        self.process.wait_until_ready(|process| start_count(process) > earlier_starts);
    }

    /// A new connection.
    pub fn wire(&self) -> Wire {
        Wire::connect(&self.address)
    }

    /// A new connection to its HTTP API.
    pub fn api(&self) -> Http {
        Http::connect(&self.web).unwrap()
    }

    /// A client of this node alone.
    pub async fn client(&self) -> Client {
        Client::builder().address(&self.address).connect().await.unwrap()
    }

    /// Runs `ranknode-cli` against it.
    pub fn cli(&self, words: &[&str]) -> Run {
        cli(&[&["--addr", &self.address], words].concat(), "")
    }

    /// Returns the value of a series, such as `ranknode_connections`, or 0 if it has none yet.
    pub fn metric(&self, series: &str) -> f64 {
        let (_, text) = http_get(&self.http, "/metrics").unwrap();
        let value = text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.map_or(0.0, |value| value.parse().unwrap())
    }

    /// The kinds of the alerts in its `Status`.
    pub fn alerts(&self) -> Vec<String> {
        let status = self.wire().ok("Status", serde_json::json!([]));
        let alerts = status["alerts"].as_array().unwrap().iter();
        alerts.map(|alert| alert["kind"].as_str().unwrap().to_owned()).collect()
    }

    /// Waits until every event has reached the ledger.
    pub fn wait_until_drained(&self) {
        let mut wire = self.wire();
        wait_until("the ledger", || {
            wire.ok("Status", serde_json::json!([]))["ledger_backlog"] == 0
        });
    }
}

impl Drop for Node {
    /// Kills the node, and then stops its private Redis, which would otherwise outlive it.
    fn drop(&mut self) {
        self.process.kill();
        let socket = redis::ConnectionAddr::Unix(self.process.path("ranknode-data/redis.sock"));
        if let Ok(mut redis) =
            redis::Client::open(socket).and_then(|client| client.get_connection())
        {
            let _ = redis::cmd("SHUTDOWN").exec(&mut redis);
        }
    }
}

fn start_count(process: &Process) -> usize {
    process.log().matches("listening on").count()
}

/// How a command ended.
#[derive(Debug)]
pub struct Run {
    /// Its exit code.
    pub code: i32,
    /// Its standard output.
    pub out: String,
    /// Its standard error.
    pub err: String,
}

impl Run {
    /// Runs a command to its end, or kills it if it has not ended within [`PATIENCE`].
    pub fn of(command: &mut Command, input: &str) -> Self {
        Self::within(PATIENCE, command, input)
    }

    /// Runs a command to its end, or kills it if it has not ended within `limit`.
    pub fn within(limit: Duration, command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let (pid, (running, ended)) = (Pid::from_child(&child), mpsc::channel::<()>());
        let output = std::thread::scope(|scope| {
            let _running = running;
            scope.spawn(move || {
                if ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                    let _ = kill_process(pid, Signal::KILL);
                }
            });
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Self { code: output.status.code().unwrap_or(-1), out, err }
    }

    /// Checks that the command succeeded, and returns its standard output.
    #[track_caller]
    pub fn succeeded(self) -> String {
        let Self { code, out, err } = self;
        assert!(code == 0, "it ended with {code}\n--- stderr\n{err}--- stdout\n{out}");
        out
    }

    /// Checks that it failed, with a last line of standard error that has `cause`.
    #[track_caller]
    pub fn failed_with(&self, cause: &str) {
        assert!(
            self.code != 0 && self.err.lines().last().is_some_and(|line| line.contains(cause)),
            "{self:?}"
        );
    }
}

/// Runs `ranknode` to its end.
pub fn ranknode(words: &[&str]) -> Run {
    ranknode_within(PATIENCE, words)
}

/// The same, for a job that may take up to `limit`.
pub fn ranknode_within(limit: Duration, words: &[&str]) -> Run {
    Run::within(limit, command_without_settings(program("ranknode")).args(words), "")
}

/// Runs `ranknode-cli` to its end.
pub fn cli(words: &[&str], input: &str) -> Run {
    cli_within(PATIENCE, words, input)
}

/// Runs `ranknode-cli` to its end, or kills it if it has not ended within `limit`.
pub fn cli_within(limit: Duration, words: &[&str], input: &str) -> Run {
    Run::within(limit, command_without_settings(program("ranknode-cli")).args(words), input)
}

/// A path in the project's own tree.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A binary or example of the workspace, built in the same profile as the running program.
pub fn program(name: &str) -> PathBuf {
    let running = env::current_exe().unwrap();
    let found = running
        .ancestors()
        .skip(1)
        .take(2)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file());
    found
        .unwrap_or_else(|| panic!("{name} is not built: run cargo build --workspace --all-targets"))
}

/// Makes a command without the developer's `RANKNODE_*` and `CONSUL_*` variables, which could point
/// a test at real servers.
pub fn command_without_settings(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in
        env::vars().filter(|(name, _)| name.starts_with("RANKNODE_") || name.starts_with("CONSUL_"))
    {
        command.env_remove(name);
    }
    command
}
