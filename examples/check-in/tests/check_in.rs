//! Starts the node on a store of its own, and calls it as netcat would.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

struct Node(Child);

impl Drop for Node {
    fn drop(&mut self) {
        // Unlike `Child::kill`, this lets the node stop its Redis.
        Command::new("kill").arg(self.0.id().to_string()).status().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn a_player_checks_in_once_a_day() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("check-in");
    let _ = std::fs::remove_dir_all(&folder);
    let mut command = Command::new(env!("CARGO_BIN_EXE_check-in"));
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
        .args(["--listen", "0", "--http", "0", "--web", "0", "--demo-players", "--data-dir"])
        .arg(folder);
    let mut node = Node(command.stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(node.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = log
        .find_map(|line| Some(line.split_once("listening on ")?.1.split(' ').next()?.to_owned()));

    let mut socket =
        BufReader::new(TcpStream::connect(address.expect("the node has started")).unwrap());
    let mut call = |method: &str, params: &str| {
        writeln!(socket.get_mut(), r#"{{"func_name":"{method}","params":{params}}}"#).unwrap();
        socket.by_ref().lines().next().unwrap().unwrap()
    };
    assert!(call("DailyCheckIn", "[4]").contains("unknown_good"));
    call("SetStock", r#"["daily-gift",100]"#);
    assert!(call("DailyCheckIn", "[4]").contains(r#""exp":50"#));
    assert!(call("DailyCheckIn", "[4]").contains(r#""errorcode":5"#));
    assert!(call("ExtendStreak", "[4]").contains(r#""days":1"#));
    assert!(call("EnterLobby", "[4]").contains("[[4]]"));
}
