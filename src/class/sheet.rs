//! Reads a table as a spreadsheet saves it: any delimiter and encoding, and a title above the header.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::plain;
use crate::diagnostic::{Error, Result};
use crate::text::read_text;
use crate::units::MIB;

const MAX_SIZE: u64 = 16 * MIB;
const LOWEST_HEADER: usize = 30;

pub struct Sheet {
    /// As [`plain`] text.
    pub header: Vec<String>,
    /// Each with its line.
    pub rows: Vec<(u64, Vec<String>)>,
}

impl Sheet {
    /// `strength` counts the known columns of a header; the strongest wins, and of equals the first.
    pub fn read(path: &Path, strength: impl Fn(&[String]) -> usize, wanted: &str) -> Result<Self> {
        if path
            .extension()
            .is_some_and(|extension| ["xlsx", "xls", "ods"].iter().any(|kind| extension.eq_ignore_ascii_case(kind)))
        {
            return Err(Error::input(format!("{} is a workbook", path.display())).help("save it as CSV"));
        }
        let text: String = read_text(path, MAX_SIZE)?.nfc().collect();
        let records = |delimiter| {
            csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .from_reader(text.as_bytes())
                .into_records()
                .flatten()
        };
        let headers = [b',', b';', b'\t'].into_iter().flat_map(|delimiter| {
            records(delimiter).take(LOWEST_HEADER).enumerate().map(move |(index, record)| (delimiter, index, record))
        });
        let headers =
            headers.map(|(delimiter, index, record)| (delimiter, index, record.iter().map(plain).collect::<Vec<_>>()));
        let best = headers
            .filter(|(.., header)| strength(header) > 0)
            .min_by_key(|(_, index, header)| (usize::MAX - strength(header), *index));
        let (delimiter, index, header) = best.ok_or_else(|| {
            Error::input(format!("{} has no header row", path.display())).help(format!("it needs {wanted}"))
        })?;

        let mut rows = Vec::new();
        for record in records(delimiter).skip(index + 1) {
            let line = record.position().map_or(0, csv::Position::line);
            if record
                .iter()
                .any(|cell| cell.contains('\n') && cell.contains(char::from(delimiter)) && text.ends_with(cell))
            {
                return Err(Error::input(format!("{}:{line}: a quote is never closed", path.display())));
            }
            let cells: Vec<String> = record.iter().map(unguarded).collect();
            rows.extend(cells.iter().any(|cell| cell.contains(char::is_alphanumeric)).then_some((line, cells)));
        }
        Ok(Self { header, rows })
    }

    /// The first of `names` that is a column.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.header.iter().position(|column| column == name))
    }
}

/// Without what keeps a spreadsheet from reading it as a number or a formula: `="007"` or `'=x`; and `7.0` as `7`.
fn unguarded(cell: &str) -> String {
    let cell = cell.trim();
    let quoted = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let marked = cell
        .strip_prefix('\'')
        .filter(|rest| rest.starts_with(['=', '+', '-', '@']) || rest.bytes().all(|byte| byte.is_ascii_digit()));
    let whole = cell.strip_suffix(".0").filter(|digits| digits.parse::<u64>().is_ok());
    quoted.or(marked).or(whole).unwrap_or(cell).to_owned()
}

pub fn cell(row: &[String], column: Option<usize>) -> &str {
    column.and_then(|column| row.get(column)).map_or("", String::as_str)
}
