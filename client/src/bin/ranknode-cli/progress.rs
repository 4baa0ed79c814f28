//! The progress bar of a command that makes many calls.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Makes a bar, which is drawn only if standard error is a terminal.
pub fn progress_bar(activity: &str, length: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix} {wide_bar} {human_pos}/{human_len}, {eta} left");
    ProgressBar::new(length)
        .with_style(style.expect("a valid template"))
        .with_prefix(activity.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
