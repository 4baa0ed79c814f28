//! A ranknode node with three methods of its own. docs/own-methods.md explains them.

mod check_in;
mod presence;
mod streak;

fn main() -> std::process::ExitCode {
    ranknode::run_command_line()
}
