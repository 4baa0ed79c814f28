//! A CSV file as a spreadsheet saves it: its header, its rows, and the line that each is on.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use csv::StringRecord;

use super::cell::Cell;
use crate::output::printable;

/// The size of a file, all of which is held in memory to be checked and sorted.
const FILE_BYTES: u64 = 1 << 30;

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// How many rows are searched for a header that is not the first, to say where it is.
const SEARCHED_ROWS: usize = 50;

/// Where a row starts, in bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(usize);

/// The columns that a kind of file has.
pub struct Columns {
    pub required: &'static [&'static str],
    /// The others that are read, or are known to say nothing more.
    pub optional: &'static [&'static str],
}

pub struct Sheet {
    text: String,
    delimiter: u8,
    /// The header's names, in lower case and with underscores for spaces.
    names: Vec<String>,
}

pub struct Row<'a> {
    pub place: Place,
    names: &'a [String],
    cells: &'a StringRecord,
}

impl Sheet {
    /// Reads a file whose header has one of these `kinds` of columns.
    pub fn open(path: &Path, kinds: &[Columns]) -> anyhow::Result<Self> {
        let mut bytes = Vec::new();
        let source: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        source.take(FILE_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= FILE_BYTES,
            "it has over 1 GiB, which is the limit: split it"
        );
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let mut sheet = Self { text: text.into_owned(), delimiter: b',', names: Vec::new() };
        if let Some(at) =
            sheet.text.find(|letter| letter == '\0' || is_malformed && letter == '\u{fffd}')
        {
            return Err(
                sheet.fault(Place(at), "this is not UTF-8 text: save the file as \"CSV UTF-8\"")
            );
        }
        sheet.read_header(kinds)?;
        sheet.require_closed_quotes()?;
        Ok(sheet)
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    /// Calls `visit` for each row under the header. An error gets the row's line.
    pub fn for_each_row(
        &self,
        mut visit: impl FnMut(&Row) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut has_rows = false;
        for (place, cells) in self.records(self.delimiter).skip(1) {
            let mut unnamed = cells.iter().enumerate().filter(|(position, cell)| {
                *position >= self.names.len() && !cell.trim().is_empty()
            });
            let outcome = match unnamed.next() {
                Some(_) => Err(anyhow!(
                    "it has more cells than the header: put quotes around a cell that has a {:?}",
                    char::from(self.delimiter)
                )),
                None => visit(&Row { place, names: &self.names, cells: &cells }),
            };
            outcome.map_err(|error| self.fault(place, format_args!("{error:#}")))?;
            has_rows = true;
        }
        ensure!(has_rows, "it has no rows under its header");
        Ok(())
    }

    /// The CSV reader lets a stray quote pass, and makes one cell of all the rows up to the next quote.
    fn require_closed_quotes(&self) -> anyhow::Result<()> {
        let (bytes, mut start) = (self.text.as_bytes(), 0);
        let ends_cell = |byte: &u8| [self.delimiter, b'\r', b'\n'].contains(byte);
        while start < bytes.len() {
            let mut end = start;
            // A doubled quote reads as the end of one quoted part and the start of the next.
            while bytes.get(end) == Some(&b'"') {
                end += memchr::memchr(b'"', &bytes[end + 1..])
                    .map_or(bytes.len(), |length| length + 2);
            }
            let rest = bytes.get(end..).and_then(|rest| rest.split(ends_cell).next());
            match rest.filter(|rest| end == start || rest.trim_ascii().is_empty()) {
                Some(rest) => start = end + rest.len() + 1,
                None => {
                    let cause = "a quote is opened here, and not closed at the end of its cell";
                    return Err(self.fault(Place(start), cause));
                }
            }
        }
        Ok(())
    }

    pub fn line_of(&self, Place(at): Place) -> usize {
        let before = &self.text[..at];
        1 + before.matches(['\r', '\n']).count() - before.matches("\r\n").count()
    }

    pub fn fault(&self, place: Place, cause: impl Display) -> anyhow::Error {
        anyhow!("line {}: {cause}", self.line_of(place))
    }

    /// The rows that have anything in them.
    fn records(&self, delimiter: u8) -> impl Iterator<Item = (Place, StringRecord)> {
        // The text is in memory and is valid, so reading it cannot fail.
        let records = reader(&self.text, delimiter).into_records().flatten();
        let placed = records.filter(|cells| !cells.as_slice().trim().is_empty()).map(|cells| {
            // A record's position is that of the line ends before it.
            let rest = &self.text[cells.position().map_or(0, csv::Position::byte) as usize..];
            (Place(self.text.len() - rest.trim_start_matches(['\r', '\n']).len()), cells)
        });
        // Such a first line tells Excel the delimiter.
        placed.skip_while(|(_, cells)| {
            matches!(cells.as_slice(), "sep=" | "sep=," | "sep=;" | "sep=\t")
        })
    }

    /// The delimiter is the one that parts the header into the required columns.
    fn read_header(&mut self, kinds: &[Columns]) -> anyhow::Result<()> {
        let header_with = |delimiter| {
            self.records(delimiter).take(SEARCHED_ROWS).find_map(|(place, cells)| {
                let names: Vec<_> = cells.iter().map(column_name).collect();
                let has = |name: &&str| names.iter().any(|own| own == name);
                let kind = kinds.iter().find(|kind| kind.required.iter().all(has))?;
                Some((delimiter, place, names, kind))
            })
        };
        let header = DELIMITERS.into_iter().find_map(header_with);
        let delimiter = header.as_ref().map_or(b',', |header| header.0);
        let (first, _) = self.records(delimiter).next().context("it is empty")?;
        let Some((_, place, mut names, kind)) = header else {
            let (required, line) =
                (kinds[0].required.join(", "), self.text[first.0..].lines().next());
            let line = format!("{:.80}", line.unwrap_or_default());
            return Err(self.fault(
                first,
                format!("expected a header with the columns {required}, got {line:?}"),
            ));
        };
        if place != first {
            let line = self.line_of(place);
            return Err(self.fault(
                first,
                format!("this is above the header, which is on line {line}: delete it"),
            ));
        }
        for (position, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            if !kind.required.iter().chain(kind.optional).any(|known| known == name) {
                eprintln!("ranknode-cli: the column {} is not one that is loaded", printable(name));
            } else if names[..position].contains(name) {
                return Err(self.fault(place, format!("there are two columns {name}: keep one")));
            }
        }
        while names.pop_if(|name| name.is_empty()).is_some() {}
        (self.delimiter, self.names) = (delimiter, names);
        Ok(())
    }
}

impl Row<'_> {
    /// `None` if the file has no such column, or the cell is empty.
    pub fn optional<T>(
        &self,
        column: &str,
        read: impl FnOnce(Cell) -> anyhow::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        let text =
            self.names.iter().position(|name| name == column).and_then(|at| self.cells.get(at));
        text.and_then(Cell::new).map(read).transpose().with_context(|| column.to_owned())
    }

    pub fn required<T>(
        &self,
        column: &str,
        read: impl FnOnce(Cell) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.optional(column, read)?.with_context(|| format!("{column}: is empty"))
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn column_name(heading: &str) -> String {
    heading.trim().trim_matches('"').to_lowercase().replace([' ', '-'], "_")
}
