//! Tables and numbers as text.

use std::io::IsTerminal;

#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    Markdown,
}

pub struct Table {
    pub title: String,
    pub header: Vec<String>,
    /// A row may be shorter than the header.
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

impl Table {
    pub fn new(title: impl Into<String>, header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { title: title.into(), header, rows: Vec::new(), notes: Vec::new() }
    }

    /// The first column is aligned left and the others right.
    pub fn render(&self, style: Style) -> String {
        let cell = |row: &[String], column: usize| row.get(column).cloned().unwrap_or_default();
        let all_rows = || std::iter::once(&self.header).chain(&self.rows);
        let width = |column| all_rows().map(|row| cell(row, column).chars().count()).fold(2, usize::max);
        let widths: Vec<_> = (0..self.header.len()).map(width).collect();
        let line = |row: &[String]| {
            let pad = |(column, &width): (usize, &usize)| match column {
                0 => format!("{:<width$}", cell(row, column)),
                _ => format!("{:>width$}", cell(row, column)),
            };
            let cells: Vec<_> = widths.iter().enumerate().map(pad).collect();
            match style {
                Style::Plain => format!("  {}\n", cells.join("  ").trim_end()),
                Style::Markdown => format!("| {} |\n", cells.join(" | ")),
            }
        };
        let body: String = self.rows.iter().map(|row| line(row)).collect();
        let notes = |before: &str| self.notes.iter().map(|note| format!("{before}{note}\n")).collect::<String>();
        match style {
            Style::Plain => format!("{}\n{}{body}{}", self.title, line(&self.header), notes("  ")),
            Style::Markdown => {
                let mut rule: Vec<_> = widths.iter().map(|width| "-".repeat(width - 1) + ":").collect();
                rule[0] = "-".repeat(widths[0]);
                format!("### {}\n\n{}{}{body}{}", self.title, line(&self.header), line(&rule), notes("\n"))
            }
        }
    }
}

/// Three significant digits, or the whole number if that has more.
pub fn number(value: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    match value.abs().log10().floor() as i32 {
        exponent @ -4..=6 => format!("{value:.*}", (2 - exponent).max(0) as usize),
        _ => format!("{value:.2e}"),
    }
}

/// Replaces the line of progress on a terminal. An empty text clears it.
pub fn show_progress(text: &str) {
    if std::io::stderr().is_terminal() {
        eprint!("\r{text:<79}\r");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits() {
        assert_eq!([0.0, 0.004567, -1.234, 98765.4, 3e-9].map(number), ["0", "0.00457", "-1.23", "98765", "3.00e-9"]);
    }

    #[test]
    fn a_short_row_is_filled_in_markdown() {
        let mut table = Table::new("pile", ["engine", "ms"]);
        table.rows = vec![vec!["jolt".into(), "7".into()], vec!["taut".into()]];
        let expected = "### pile\n\n| engine | ms |\n| ------ | -: |\n| jolt   |  7 |\n| taut   |    |\n";
        assert_eq!(table.render(Style::Markdown), expected);
    }
}
