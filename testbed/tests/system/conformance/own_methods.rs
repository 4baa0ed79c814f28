//! Each client calls the methods of `examples/check-in` through the file that the example generates. The
//! language's type checker sees the program first.

#[rustfmt::skip]
mod generated;

use std::fs;
use std::process::Command;

use ranknode_client::{Client, calls};
use ranknode_testbed::{Driver, Language, Node, Run, in_repository, program};
use serde_json::json;

use super::output_of;

const GO: &str = r#"package main

import ("context"; "driver/checkin"; "fmt"; "os"; "ranknode")

func main() {
	ctx := context.Background()
	client, _ := ranknode.Dial(ctx, ranknode.Config{Addresses: os.Args[1:]})
	gain, _ := checkin.DailyCheckInCall(4).Run(ctx, client)
	streak, stock := checkin.ExtendStreakCall(4), ranknode.GetStockCall("daily-gift")
	if err := client.Atomic(ctx, streak, stock); err != nil { panic(err) }
	fmt.Println(gain.Player.Exp, streak.Value.Days, stock.Value.Released)
}"#;

const PYTHON: &str = r#"import sys
import ranknode
import own

with ranknode.Client(sys.argv[1]) as client:
    gain = client.run(own.daily_check_in(4))
    streak, stock = client.atomic(own.extend_streak(4), ranknode.calls.get_stock("daily-gift"))
    print(gain.player.exp, streak.days, stock and stock.released)
    if len(sys.argv) > 9:
        streak.released  # type: ignore[attr-defined]
"#;

const TYPESCRIPT: &str = r#"import { calls, connect } from "ranknode";
import * as own from "./own.js";

const client = await connect(process.argv[2]);
const gain = await client.run(own.dailyCheckIn(4));
const [streak, stock] = await client.atomic([own.extendStreak(4), calls.getStock("daily-gift")]);
console.log([gain.player.exp, streak.days, stock?.released].join(" "));
// @ts-expect-error
void streak.released;
"#;

fn generate(language: &str) -> String {
    Run::of(Command::new(program("check-in")).args(["generate", language]), "").succeeded()
}

pub fn calls_them_through_a_generated_file(language: Language, driver: &Driver) {
    let node = Node::start_example(&[]);
    node.wire().ok("SetStock", json!(["daily-gift", 9]));
    let (name, generated, source, text, script) = match language {
        Language::Go => (
            "go",
            "checkin/own.go",
            "check_in.go",
            GO,
            r#"gofmt -d checkin && go run check_in.go "$1""#,
        ),
        Language::Python => (
            "python",
            "own.py",
            "check_in.py",
            PYTHON,
            r#""$0/.tools/python/bin/mypy" --strict --no-error-summary check_in.py && python3 check_in.py "$1""#,
        ),
        Language::Node => (
            "typescript",
            "own.ts",
            "check_in.ts",
            TYPESCRIPT,
            r#"modules=$0/client/node/node_modules
               "$modules/.bin/tsc" --strict --module nodenext --typeRoots "$modules/@types" --types node check_in.ts &&
               node check_in.js "$1""#,
        ),
        Language::Rust => return in_rust(&node),
        Language::Asyncio => return,
    };
    fs::create_dir_all(driver.path(generated).parent().unwrap()).unwrap();
    fs::write(driver.path(generated), generate(name)).unwrap();
    fs::write(driver.path(source), text).unwrap();
    let mut command = Command::new("sh");
    command
        .args(["-c", script])
        .arg(in_repository(""))
        .arg(&node.address)
        .current_dir(driver.path(""));
    assert_eq!(output_of(&mut command), "50 1 1");
}

#[tokio::main(flavor = "current_thread")]
async fn in_rust(node: &Node) {
    let compiled = include_str!("own_methods/generated.rs");
    assert!(generate("rust") == compiled, "generated.rs is stale: run scripts/generate");
    let client = Client::builder().address(&node.address).connect().await.unwrap();
    let gain = client.run(generated::daily_check_in(4)).await.unwrap();
    let (streak, stock) =
        client.atomic((generated::extend_streak(4), calls::get_stock("daily-gift"))).await.unwrap();
    assert_eq!([gain.player.exp, streak.days, stock.unwrap().released], [50, 1, 1]);
}
