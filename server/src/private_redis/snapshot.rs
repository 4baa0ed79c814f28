//! A Redis that holds another's snapshot for as long as an export reads it.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, bail, ensure};
use tempfile::TempDir;
use tokio::fs::{File, remove_file};
use tokio::process::{Child, ChildStdin, Command};

use super::output::Output;
use super::{LOG, PROGRAMS, SOCKET, SOCKET_PATH_BYTES, wait_until_loaded};

const FILE: &str = "dump.rdb";

const SETTINGS: [[&str; 2]; 5] = [
    ["--port", "0"],
    ["--unixsocket", SOCKET],
    ["--dbfilename", FILE],
    ["--save", ""],
    // The snapshot has all of its server's databases.
    ["--databases", "256"],
];

/// Runs its arguments, and kills them when its standard input closes. So not even an export that is killed
/// leaves a Redis behind with a copy of the data in memory.
const UNTIL_INPUT_CLOSES: &str =
    r#"exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null & exec "$0" "$@""#;

/// Dropping it ends the server, and deletes its folder.
pub struct SnapshotRedis {
    _input: Option<ChildStdin>,
    _process: Child,
    folder: TempDir,
}

impl SnapshotRedis {
    /// Has `save` write a snapshot to a temporary file, and starts a Redis on that.
    pub async fn load(save: impl AsyncFnOnce(File) -> anyhow::Result<()>) -> anyhow::Result<Self> {
        let program = find_program().await?;
        let folder = tempfile::Builder::new()
            .prefix("ranknode-")
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir();
        let folder = folder.context("cannot make a folder in TMPDIR")?;
        let socket = folder.path().join(SOCKET);
        ensure!(
            socket.as_os_str().len() <= SOCKET_PATH_BYTES,
            "TMPDIR is too long a path for a socket"
        );
        let file = folder.path().join(FILE);
        save(File::create(&file).await?).await?;

        let mut command = Command::new("sh");
        command.args(["-c", UNTIL_INPUT_CLOSES, program]).args(SETTINGS.as_flattened());
        command.current_dir(&folder).env("LC_ALL", "C").process_group(0);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = Output::copy(
            process.stdout.take().expect("its output is piped"),
            &folder.path().join(LOG),
        );
        let input = process.stdin.take();
        if wait_until_loaded(&mut process, &socket).await?.is_some() {
            bail!("{program} cannot load the snapshot: {}", output.last_warnings().await);
        }
        remove_file(file).await?;
        Ok(Self { _input: input, _process: process, folder })
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path().join(SOCKET)
    }
}

async fn find_program() -> anyhow::Result<&'static str> {
    for program in PROGRAMS {
        if Command::new(program).arg("--version").output().await.is_ok() {
            return Ok(program);
        }
    }
    bail!("a snapshot needs redis-server or valkey-server on PATH")
}
