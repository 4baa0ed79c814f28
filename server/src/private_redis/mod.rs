//! The durable Redis that a node runs for itself in its data folder.
//!
//! At most one Redis may use a folder, since two would lose data. Two file locks ensure that. The
//! node holds `node.lock`, which keeps out other nodes. Redis holds `redis.lock`, so a Redis that
//! has outlived a killed node is noticed, and the next node stops that orphan before it starts its
//! own.

mod output;
mod owner;
mod snapshot;
mod torn_write;

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf, absolute};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail, ensure};
use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;
use tokio::process::{Child, Command};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use output::Output;
use owner::OwnedFolder;
pub use snapshot::SnapshotRedis;

const PROGRAMS: [&str; 2] = ["redis-server", "valkey-server"];
const SOCKET: &str = "redis.sock";
const LOG: &str = "redis.log";
const FILES: &str = "appendonlydir";
const MANIFEST: &str = "appendonly.aof.manifest";

const SETTINGS: [[&str; 2]; 9] = [
    ["--port", "0"],
    ["--unixsocket", SOCKET],
    ["--unixsocketperm", "600"],
    ["--appendonly", "yes"],
    ["--appendfsync", "always"],
    // Redis's own repair of a file that was cut short is unsafe, as `torn_write.rs` explains.
    ["--aof-load-truncated", "no"],
    ["--save", ""],
    ["--maxmemory-policy", "noeviction"],
    // An export is its only replica, so there are no others to wait for.
    ["--repl-diskless-sync-delay", "0"],
];

/// The longest socket path that works on every system: macOS allows 103 bytes, and Linux 107.
const SOCKET_PATH_BYTES: usize = 103;

/// How long a server has to load its data, and to stop.
const LOAD_WAIT: Duration = Duration::from_secs(600);
const STOP_WAIT: Duration = Duration::from_secs(30);

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The pauses before each attempt to restart a Redis that has exited.
const RESTART_BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(500))
    .with_max_delay(Duration::from_secs(30))
    .without_max_times();

/// A Redis that ends sooner than this after its start has not recovered, so the pauses go on growing.
const STEADY_RUN: Duration = Duration::from_secs(60);

pub struct DataFolder {
    path: PathBuf,
    /// A temporary folder that has the socket, or a symlink to it if the socket's real path is too long.
    socket_folder: Option<TempDir>,
    _owned: Option<OwnedFolder>,
}

/// A running Redis, which is restarted if it exits.
pub struct PrivateRedis {
    stopping: CancellationToken,
    supervisor: JoinHandle<()>,
    _node_lock: File,
}

impl DataFolder {
    pub fn has_store(path: &Path) -> bool {
        path.join(FILES).exists()
    }

    /// A folder that is deleted when it is dropped.
    pub fn temporary() -> anyhow::Result<Self> {
        let folder = TempDir::with_prefix("ranknode-")?;
        Ok(Self { path: folder.path().to_owned(), socket_folder: Some(folder), _owned: None })
    }

    pub fn open(given: &Path) -> anyhow::Result<Self> {
        let path = absolute(given).with_context(|| unusable(given))?;
        let owned = OwnedFolder::at(&path);
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&path)
            .with_context(|| unusable(given))?;
        let mut socket_folder = None;
        if path.join(SOCKET).as_os_str().len() > SOCKET_PATH_BYTES {
            let folder = socket_folder.insert(TempDir::with_prefix("ranknode-")?);
            symlink(path.join(SOCKET), folder.path().join(SOCKET))?;
        }
        Ok(Self { path, socket_folder, _owned: owned })
    }

    pub fn socket(&self) -> PathBuf {
        self.socket_folder.as_ref().map_or(self.path.as_path(), TempDir::path).join(SOCKET)
    }

    /// Starts the folder's Redis. Returns `None` if another ranknode is already running it.
    pub async fn start_redis(&self) -> anyhow::Result<Option<PrivateRedis>> {
        let Some(node_lock) = try_lock(&self.path, "node.lock")? else { return Ok(None) };
        let launcher = Launcher { folder: self.path.clone(), socket: self.socket() };
        let server = launcher.launch().await?;
        let stopping = CancellationToken::new();
        let supervisor = tokio::spawn(launcher.supervise(server, stopping.clone()));
        Ok(Some(PrivateRedis { stopping, supervisor, _node_lock: node_lock }))
    }
}

impl PrivateRedis {
    pub async fn stop(self) {
        self.stopping.cancel();
        let _ = self.supervisor.await;
    }
}

struct Launcher {
    folder: PathBuf,
    socket: PathBuf,
}

struct Server {
    process: Child,
    output: Output,
    started: Instant,
}

impl Launcher {
    async fn supervise(self, mut server: Server, stopping: CancellationToken) {
        let mut pauses = RESTART_BACKOFF.build();
        while let Some(ending) = stopping.run_until_cancelled(server.process.wait()).await {
            if server.started.elapsed() > STEADY_RUN {
                pauses = RESTART_BACKOFF.build();
            }
            let failure = self.explain(ending, server.output).await;
            let relaunch = self.relaunch(failure, &mut pauses);
            let Some(next) = stopping.run_until_cancelled(relaunch).await else { return };
            server = next;
        }
        if let Some(pid) = server.process.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process(pid, Signal::TERM);
        }
        // A Redis that takes longer is killed when `server` is dropped. No acknowledged write is
        // lost, since each was synced to disk.
        let _ = timeout(STOP_WAIT, server.process.wait()).await;
    }

    async fn relaunch(
        &self,
        mut failure: anyhow::Error,
        pauses: &mut ExponentialBackoff,
    ) -> Server {
        loop {
            let pause = pauses.next().expect("the backoff has no last attempt");
            tracing::error!("{failure:#}; it is started again in {:.1} s", pause.as_secs_f32());
            sleep(pause).await;
            match self.launch().await {
                Ok(server) => return server,
                Err(error) => failure = error,
            }
        }
    }

    async fn launch(&self) -> anyhow::Result<Server> {
        let (lock, log) = (self.stop_orphan_and_lock().await?, self.folder.join(LOG));
        self.require_manifest()?;
        let files = self.folder.join(FILES);
        // A failure is left to Redis, which makes a new store's files and names those that it cannot read.
        if let Ok(bytes @ 1..) = spawn_blocking(move || torn_write::remove(&files)).await? {
            tracing::warn!(bytes, "a write that a crash cut short was removed from Redis's files");
        }
        let mut process = self.spawn(lock)?;
        let output = Output::copy(process.stdout.take().expect("its output is piped"), &log);
        let ending = wait_until_loaded(&mut process, &self.socket).await;
        if let Some(status) = ending.map_err(|error| anyhow!("{error}: see {}", log.display()))? {
            return Err(self.explain(Ok(status), output).await);
        }
        Ok(Server { process, output, started: Instant::now() })
    }

    async fn explain(&self, ending: io::Result<ExitStatus>, output: Output) -> anyhow::Error {
        match ending {
            Ok(status) if status.code().is_some_and(|code| code != 0) => {
                let log = self.folder.join(LOG);
                anyhow!(
                    "the private Redis failed: {} (see {})",
                    output.last_warnings().await,
                    log.display()
                )
            }
            Ok(status) => anyhow!("the private Redis has ended with {status}"),
            Err(error) => anyhow!("the private Redis cannot be watched: {error}"),
        }
    }

    /// Without its manifest Redis would start empty, and write over the files that have the data.
    fn require_manifest(&self) -> anyhow::Result<()> {
        let files = self.folder.join(FILES);
        let has_manifest = files.join(MANIFEST).metadata().is_ok_and(|file| file.len() > 0);
        let mut entries = fs::read_dir(&files).into_iter().flatten().flatten();
        let has_data = entries
            .any(|entry| entry.path().extension().is_some_and(|end| end == "aof" || end == "rdb"));
        ensure!(
            has_manifest || !has_data,
            "{} has Redis's files but not their list, {MANIFEST}: put that back, or move the folder away \
             and run `ranknode recover`",
            files.display()
        );
        Ok(())
    }

    async fn stop_orphan_and_lock(&self) -> anyhow::Result<File> {
        let started = Instant::now();
        loop {
            if let Some(lock) = try_lock(&self.folder, "redis.lock")? {
                return Ok(lock);
            }
            ensure!(
                started.elapsed() < STOP_WAIT,
                "a Redis from an earlier run still uses {}: stop it",
                self.folder.display()
            );
            // Redis closes the connection on SHUTDOWN without a reply, so wait for its file lock
            // instead.
            let _ = command(&self.socket, "SHUTDOWN").await;
            sleep(POLL_INTERVAL).await;
        }
    }

    fn spawn(&self, lock: File) -> anyhow::Result<Child> {
        for program in PROGRAMS {
            let mut command = Command::new(program);
            command.args(SETTINGS.as_flattened()).current_dir(&self.folder).kill_on_drop(true);
            // Redis 8 does not start in a locale that is not installed.
            command.env("LC_ALL", "C");
            // Redis gets the locked file as its standard input, so the lock lasts exactly as long
            // as Redis.
            command.stdin(lock.try_clone()?).stdout(Stdio::piped()).stderr(Stdio::null());
            // Redis gets its own process group, so Ctrl-C does not end it before the node's last
            // calls.
            match command.process_group(0).spawn() {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                outcome => return outcome.with_context(|| format!("cannot run {program}")),
            }
        }
        bail!("redis-server is not on PATH: install Redis 7 or Valkey, or give --redis URL")
    }
}

/// Returns once Redis answers, or with its status if it has ended instead.
async fn wait_until_loaded(
    process: &mut Child,
    socket: &Path,
) -> anyhow::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while command(socket, "PING").await.is_err() {
        if let Some(status) = process.try_wait()? {
            return Ok(Some(status));
        }
        ensure!(started.elapsed() < LOAD_WAIT, "the private Redis does not answer");
        sleep(POLL_INTERVAL).await;
    }
    Ok(None)
}

async fn command(socket: &Path, name: &str) -> redis::RedisResult<()> {
    let client = redis::Client::open(redis::ConnectionAddr::Unix(socket.to_owned()))?;
    redis::cmd(name).exec_async(&mut client.get_multiplexed_async_connection().await?).await
}

fn try_lock(folder: &Path, name: &str) -> anyhow::Result<Option<File>> {
    let file = File::options().create(true).append(true).open(folder.join(name));
    let file = file.with_context(|| unusable(folder))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).with_context(|| unusable(folder)),
    }
}

fn unusable(folder: &Path) -> String {
    format!("cannot use {} as the --data-dir", folder.display())
}
