//! CSV as programs write it and as spreadsheets save it again.

use std::path::Path;

use csv::StringRecord;
use serde_json::Value;
use taut_formats::{Diagnostic, Result, decode_text, read_bytes};

use crate::row::Row;

/// Title rows come first, so this many lines are enough to find the separator.
const SNIFFED_LINES: usize = 20;

/// The lines of a CSV file that are not blank.
pub struct Table {
    lines: Vec<StringRecord>,
    /// Whether every decimal mark is a comma, so that `1,234` cannot mean a thousand.
    decimal_comma: bool,
}

/// One line of a [`Table`].
#[derive(Clone, Copy)]
pub struct Line<'a> {
    cells: &'a StringRecord,
    decimal_comma: bool,
}

/// Where a named column is.
#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub index: usize,
}

fn separator(text: &str) -> u8 {
    let count = |&mark: &u8| {
        // A decimal comma is rarer than the separator in the line that has most of each, the header.
        let headers = text
            .lines()
            .take(SNIFFED_LINES)
            .filter(|line| line.bytes().filter(u8::is_ascii_digit).count() * 4 < line.len());
        headers.map(|line| line.bytes().filter(|&byte| byte == mark).count()).max()
    };
    [b'|', b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',')
}

fn is_decimal(cell: &str, mark: char) -> bool {
    cell.contains(mark) && cell.replacen(mark, ".", 1).parse::<f64>().is_ok()
}

fn might_mark_thousands(number: &str) -> bool {
    number.split_once(',').is_some_and(|(whole, rest)| rest.len() == 3 && whole.trim_start_matches('-') != "0")
}

impl Table {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(read_bytes(path)?).map_err(|error| error.in_file(path))
    }

    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(Diagnostic::new("this is a workbook or a zip archive").cure("save the sheet as CSV"));
        }
        let text = decode_text(bytes)?;
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator(&text))
            .from_reader(text.as_bytes());
        let mut lines: Vec<_> =
            reader.records().collect::<csv::Result<_>>().map_err(|error| Diagnostic::new(error.to_string()))?;
        lines.retain(|line: &StringRecord| {
            line.iter().any(|cell| !cell.trim().is_empty()) && !line[0].starts_with("# ")
        });
        let uses = |mark| lines.iter().flatten().any(|cell| is_decimal(cell.trim(), mark));
        Ok(Self { decimal_comma: !uses('.') && uses(','), lines })
    }

    /// The first line that names `column`, and the lines after it.
    pub fn under_header(&self, column: &str) -> Option<(Line<'_>, impl Iterator<Item = Line<'_>>)> {
        let mut lines = self.lines.iter().map(|cells| Line { cells, decimal_comma: self.decimal_comma });
        let header = lines.find(|line| line.find(column).is_some())?;
        Some((header, lines.filter(move |line| line.cells != header.cells)))
    }

    /// The lines under the header that names `column`, as results.
    pub fn rows(&self, column: &str) -> Option<Result<Vec<Row>>> {
        let (header, lines) = self.under_header(column)?;
        let columns: Vec<_> = (0..header.cells.len()).filter_map(|index| header.named(index)).collect();
        let read = |line: Line| columns.iter().try_fold(Row::default(), |row, c| Ok(row.with(&c.name, line.value(c)?)));
        Some(lines.map(read).collect())
    }
}

impl<'a> Line<'a> {
    pub fn fault(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at_line(self.cells.position().map_or(0, |place| place.line() as usize))
    }

    fn named(&self, index: usize) -> Option<Column> {
        Some(Column { name: self.cells[index].trim().into(), index }).filter(|column| !column.name.is_empty())
    }

    pub fn find(&self, name: &str) -> Option<Column> {
        let plain = |byte: u8| if byte == b' ' { b'_' } else { byte.to_ascii_lowercase() };
        let index = self.cells.iter().position(|cell| cell.trim().bytes().map(plain).eq(name.bytes().map(plain)))?;
        Some(Column { name: name.into(), index })
    }

    pub fn column(&self, name: &str) -> Result<Column> {
        self.find(name).ok_or_else(|| self.fault(format!("the header has no column {name}")).cure("put it back"))
    }

    pub fn columns(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Column>> {
        names.into_iter().map(|name| self.column(name.as_ref())).collect()
    }

    pub fn text(&self, column: &Column) -> Result<&'a str> {
        let cut = || self.fault(format!("the line ends before its {}", column.name)).cure("the file may be cut off");
        let cell = self.cells.get(column.index).ok_or_else(cut)?.trim();
        Ok(cell.strip_prefix('\'').unwrap_or(cell))
    }

    fn parse(&self, text: &str) -> Option<f64> {
        let respelled = || {
            let text = text.replace('\u{2212}', "-");
            if self.decimal_comma || !might_mark_thousands(&text) { text.replace(',', ".") } else { text }.parse().ok()
        };
        text.parse().ok().or_else(respelled)
    }

    pub fn number(&self, column: &Column) -> Result<f64> {
        let text = self.text(column)?;
        let fault = || self.fault("this is not a number").field(&column.name).value(format!("\"{text}\""));
        self.parse(text).ok_or_else(|| fault().cure("write it like 1234.5 or 1.2e-3"))
    }

    pub fn numbers(&self, columns: &[Column]) -> Result<Vec<f64>> {
        columns.iter().map(|column| self.number(column)).collect()
    }

    pub fn flag(&self, column: &Column) -> Result<bool> {
        let text = self.text(column)?;
        let fault =
            || self.fault("this is not a truth value").field(&column.name).value(text).cure("write True or False");
        truth(text).or(self.parse(text).filter(|n| [0.0, 1.0].contains(n)).map(|n| n == 1.0)).ok_or_else(fault)
    }

    fn value(&self, column: &Column) -> Result<Value> {
        const ALWAYS_TEXT: [&str; 6] = ["engine", "version", "case", "note", "configuration", "name"];
        let text = self.text(column)?;
        let name = column.name.to_lowercase();
        let whole = |number: f64| number.fract() == 0.0 && !text.contains(['.', ',', 'e', 'E']) && number.abs() < 1e15;
        Ok(match (self.parse(text), truth(text)) {
            _ if text.is_empty() => Value::Null,
            _ if ALWAYS_TEXT.contains(&name.as_str()) => text.into(),
            // An empty cell would leave the run out of the ranking, where a diverged one belongs last.
            (Some(number), _) if !number.is_finite() => f64::MAX.into(),
            (Some(number), _) if whole(number) => (number as i64).into(),
            (Some(number), _) => number.into(),
            (None, Some(truth)) => truth.into(),
            (None, None) if name.contains("err") || name == "dt" => self.number(column)?.into(),
            (None, None) => text.into(),
        })
    }
}

/// A spreadsheet writes truth values in its own language.
fn truth(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "wahr" | "vrai" | "verdadero" | "vero" | "verdadeiro" | "waar" => Some(true),
        "false" | "no" | "falsch" | "faux" | "falso" | "onwaar" => Some(false),
        _ => None,
    }
}
