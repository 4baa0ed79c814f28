//! One Redis server.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::time::Duration;

use redis::{Cmd, Connection, FromRedisValue, RedisResult, cmd};

use crate::{Certificates, PATIENCE, Process, Run, free_port, wait_until};

/// A `redis-server` whose data survives its being killed.
pub struct Redis {
    /// The server.
    pub process: Process,
    /// Its port.
    pub port: u16,
}

impl Redis {
    /// A server that appends every write to its file, and leaves syncing to the system.
    pub fn start() -> Self {
        Self::with("")
    }

    /// Like [`start`](Self::start), with these further lines in the server's configuration.
    pub fn with(settings: &str) -> Self {
        Self::under(&[], settings)
    }

    /// Like [`with`](Self::with), but run by a `tool` such as a profiler, which is given with its flags.
    pub fn under(tool: &[&str], settings: &str) -> Self {
        let base = "save \"\"\nappendonly yes\nappendfsync no\naof-load-truncated no\n\
                    repl-diskless-sync-delay 0";
        Self::launch(tool, &format!("{base}\n{settings}"), &[])
    }

    /// Like [`with`](Self::with), and also returns a port with TLS, where a client must show a certificate.
    pub fn with_tls(certificates: &Certificates, settings: &str) -> (Self, u16) {
        let (Certificates { authority, chain, key, .. }, port) = (certificates, free_port());
        let files =
            format!("tls-cert-file {chain}\ntls-key-file {key}\ntls-ca-cert-file {authority}");
        (Self::with(&format!("tls-port {port}\n{files}\n{settings}")), port)
    }

    /// Starts a replica of `master`, and returns once it is up to date.
    pub fn replica_of(master: &Self) -> Self {
        let replica = Self::with(&format!("replicaof 127.0.0.1 {}", master.port));
        wait_until("the replica", || master.is_paired() && replica.is_paired());
        // Until a replica has confirmed something, its master shows it as it shows one that is still loading.
        let confirm =
            redis::pipe().cmd("PUBLISH").arg("").arg("").cmd("WAIT").arg(1).arg(0).to_owned();
        confirm.exec(&mut master.connection()).unwrap();
        replica
    }

    pub(crate) fn launch(tool: &[&str], settings: &str, flags: &[&str]) -> Self {
        let port = free_port();
        let process = Process::start(|folder| {
            let file = folder.join("redis.conf");
            fs::write(&file, format!("bind 127.0.0.1\nport {port}\n{settings}\n")).unwrap();
            let words = [tool, &["redis-server"]].concat();
            let mut command = Command::new(words[0]);
            command.args(&words[1..]).arg(file).args(flags);
            command
        });
        let mut redis = Self { process, port };
        redis.wait_until_ready();
        redis
    }

    /// Kills the server if it is running, and starts it again.
    pub fn restart(&mut self) {
        self.process.kill();
        // The kill can cut a write short. This is the repair that docs/storage.md gives operators.
        let manifest =
            fs::read_to_string(self.process.path("appendonlydir/appendonly.aof.manifest"));
        let last_line =
            manifest.iter().flat_map(|text| text.lines()).rfind(|line| line.contains(" type i"));
        if let Some(file) = last_line.and_then(|line| line.split(' ').nth(1)) {
            let mut repair = Command::new("redis-check-aof");
            repair.arg("--fix").arg(self.process.path("appendonlydir").join(file));
            Run::within(PATIENCE, &mut repair, "y\n");
        }
        self.restart_unrepaired();
    }

    /// Like [`restart`](Self::restart), but leaves a write that was cut short in the server's file.
    pub fn restart_unrepaired(&mut self) {
        self.process.respawn();
        self.wait_until_ready();
    }

    /// The server's data as it is now, as an RDB file.
    pub fn snapshot(&self) -> Vec<u8> {
        wait_until("a snapshot", || self.try_run::<()>("SAVE").is_ok());
        fs::read(self.process.path("dump.rdb")).unwrap()
    }

    /// Kills the server, and has its next start load `snapshot`, or nothing.
    pub fn replace_files(&mut self, snapshot: Option<&[u8]>) {
        self.process.kill();
        let files = self.process.path("appendonlydir");
        let _ = fs::remove_dir_all(&files);
        let _ = fs::remove_file(self.process.path("dump.rdb"));
        if let Some(snapshot) = snapshot {
            let base = "appendonly.aof.1.base.rdb";
            fs::create_dir(&files).unwrap();
            fs::write(files.join(base), snapshot).unwrap();
            fs::write(files.join("appendonly.aof.manifest"), format!("file {base} seq 1 type b\n"))
                .unwrap();
        }
    }

    /// Kills the server, and starts it again with only the data of `snapshot`, or with none.
    pub fn restore(&mut self, snapshot: Option<&[u8]>) {
        self.replace_files(snapshot);
        self.restart();
    }

    fn wait_until_ready(&mut self) {
        let port = self.port;
        self.process.wait_until_ready(|_| match query::<()>(port, &cmd("PING")) {
            Ok(()) => true,
            Err(error) => error.code() == Some("NOAUTH"),
        });
    }

    /// Its host and port.
    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// The URL to give as `--redis`.
    pub fn url(&self) -> String {
        format!("redis://{}", self.address())
    }

    /// Runs a command whose words have no spaces.
    #[track_caller]
    pub fn run<T: FromRedisValue>(&self, command: &str) -> T {
        self.try_run(command).unwrap_or_else(|error| panic!("{command}: {error}"))
    }

    /// Like [`run`](Self::run), but returns an error instead of panicking.
    pub fn try_run<T: FromRedisValue>(&self, command: &str) -> RedisResult<T> {
        self.query(Cmd::new().arg(command.split(' ').collect::<Vec<_>>()))
    }

    /// Deletes the libraries and runs `command` in one step, so that no node can load its own in between.
    pub fn flush_functions_and(&self, command: &str) {
        let mut both = redis::pipe();
        both.atomic().cmd("FUNCTION").arg("FLUSH");
        both.add_command(Cmd::new().arg(command.split(' ').collect::<Vec<_>>()).clone());
        both.exec(&mut self.connection()).unwrap();
    }

    /// Runs any command.
    pub fn query<T: FromRedisValue>(&self, command: &Cmd) -> RedisResult<T> {
        query(self.port, command)
    }

    /// A line for each key with all that it holds, apart from the stored replies and the admin log.
    pub fn dump(&self) -> BTreeSet<String> {
        let lines: Vec<Vec<u8>> =
            self.query(redis::cmd("EVAL").arg(include_str!("dump.lua")).arg(0)).unwrap();
        let is_left_out = |line: &String| {
            ["ranknode:writer:", "ranknode:request", "ranknode:admin-call"]
                .iter()
                .any(|start| line.starts_with(start))
        };
        lines
            .iter()
            .map(|line| line.escape_ascii().to_string())
            .filter(|line| !is_left_out(line))
            .collect()
    }

    /// A connection of its own, such as for a pipeline.
    pub fn connection(&self) -> Connection {
        connect(self.port).unwrap()
    }

    /// Returns a field of `INFO`, or an empty string while the server is down.
    pub fn info(&self, field: &str) -> String {
        let text: String = self.try_run("INFO").unwrap_or_default();
        text.lines()
            .find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))
            .unwrap_or_default()
            .to_owned()
    }

    /// Whether it is a master.
    pub fn is_master(&self) -> bool {
        self.info("role") == "master"
    }

    /// Whether it is a master with a replica that is up to date, or such a replica.
    pub(crate) fn is_paired(&self) -> bool {
        self.info("slave0").contains("state=online") || self.info("master_link_status") == "up"
    }
}

fn query<T: FromRedisValue>(port: u16, command: &Cmd) -> RedisResult<T> {
    command.query(&mut connect(port)?)
}

fn connect(port: u16) -> RedisResult<Connection> {
    let client = redis::Client::open(("127.0.0.1", port))?;
    let connection = client.get_connection_with_timeout(Duration::from_secs(10))?;
    connection.set_read_timeout(Some(PATIENCE))?;
    Ok(connection)
}
