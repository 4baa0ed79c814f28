//! A whole board as CSV or JSON Lines, written a page at a time.

use std::io::{IsTerminal, Write, stdout};
use std::sync::LazyLock;

use ranknode_client::Client;
use ranknode_client::types::Entry;
use ranknode_protocol::limits::PAGE_ROWS;

use super::{Args, period_of, range_of};
use crate::output::printable;
use crate::spreadsheet::needs_guard;

const HEADINGS: [&str; 7] =
    ["group", "rank", "member", "score", "subscore", "percentile", "metadata"];

static IS_ON_SCREEN: LazyLock<bool> = LazyLock::new(|| stdout().is_terminal());

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Csv,
    Jsonl,
}

pub async fn write(client: &Client, args: &Args, format: Format) -> anyhow::Result<()> {
    // Every page is read from the period that this empty page names, so the file has one period even if a
    // new one begins meanwhile.
    let outline = client.get_ranks(&args.board, &[], period_of(args)).await?;
    let groups: Vec<_> = match (args.group, outline.groups) {
        (None, Some(groups)) => (1..=groups as u32).map(Some).collect(),
        (group, _) => vec![group],
    };
    if matches!(format, Format::Csv) && !*IS_ON_SCREEN {
        // Without this byte order mark, Excel reads the file in the system's old encoding.
        stdout().write_all("\u{feff}".as_bytes())?;
    }
    let (wanted, mut headings) =
        (args.count.map_or(i64::MAX, i64::from), Some(HEADINGS.map(str::to_owned)));
    let mut write_page = |entries: &[Entry]| -> anyhow::Result<()> {
        let text = match format {
            Format::Csv => csv_of(headings.take().into_iter().chain(entries.iter().map(cells_of)))?,
            Format::Jsonl => json_lines_of(entries)?,
        };
        Ok(stdout().lock().write_all(&text)?)
    };
    for group in groups {
        let mut start = 0;
        while let count @ 1.. = PAGE_ROWS.min(wanted - start) {
            let options = range_of(outline.period.as_ref(), group);
            let page = client.get_range_with(&args.board, start, count, options).await?;
            write_page(&page.entries)?;
            start += count;
            if start >= page.total {
                break;
            }
        }
    }
    // A league with no group yet still gets its headings.
    write_page(&[])
}

fn json_lines_of(entries: &[Entry]) -> serde_json::Result<Vec<u8>> {
    let line = |entry| Ok(printable(&serde_json::to_string(entry)?) + "\n");
    entries.iter().map(line).collect::<Result<String, _>>().map(String::into_bytes)
}

fn csv_of(rows: impl Iterator<Item = [String; HEADINGS.len()]>) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row)?;
    }
    Ok(writer.into_inner()?)
}

fn cells_of(entry: &Entry) -> [String; HEADINGS.len()] {
    let number = |value: Option<i64>| value.map(|value| value.to_string()).unwrap_or_default();
    [
        number(entry.group),
        entry.rank.to_string(),
        text_cell(&entry.member),
        entry.score.to_string(),
        number(entry.subscore),
        format!("{:.2}", entry.percentile),
        text_cell(entry.metadata.as_ref().map_or("", |metadata| metadata.as_json())),
    ]
}

fn text_cell(text: &str) -> String {
    let guard = if needs_guard(text) { "'" } else { "" };
    format!("{guard}{}", if *IS_ON_SCREEN { printable(text) } else { text.to_owned() })
}
