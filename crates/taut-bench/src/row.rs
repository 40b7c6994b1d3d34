//! Rows of results.

use serde_json::{Value, json};

/// One result: values by column name, in order. A value that does not apply is null.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row(Vec<(String, Value)>);

impl Row {
    /// Sets a column, which keeps its place if the row has it already.
    pub(crate) fn with(mut self, column: impl Into<String>, value: impl Into<Value>) -> Self {
        let column = column.into();
        let value = value.into();
        match self.0.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case(&column)) {
            Some((_, old)) => *old = value,
            None => self.0.push((column, value)),
        }
        self
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        other.0.into_iter().fold(self, |row, (column, value)| row.with(column, value))
    }

    /// The names of its columns, in order.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.cells().map(|(column, _)| column)
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(column, value)| (column.as_str(), value))
    }

    pub(crate) fn get(&self, column: &str) -> Option<&Value> {
        self.cells().find(|(name, _)| name.eq_ignore_ascii_case(column)).map(|(_, value)| value)
    }

    /// A column's number, if it has one.
    pub fn number(&self, column: &str) -> Option<f64> {
        self.get(column).and_then(Value::as_f64)
    }

    /// A column's text; empty if it has none.
    pub fn text(&self, column: &str) -> &str {
        self.get(column).and_then(Value::as_str).unwrap_or_default()
    }

    /// A column's truth value, if it has one.
    pub fn flag(&self, column: &str) -> Option<bool> {
        self.get(column).and_then(Value::as_bool)
    }
}

/// Rows as one JSON object, whose `rows` has an object for each.
pub fn to_json(rows: &[Row]) -> String {
    let rows: Value = rows.iter().map(|row| Value::Object(row.0.iter().cloned().collect())).collect();
    json!({ "rows": rows }).to_string()
}

/// Keeps a spreadsheet from running text as a formula.
pub fn inert(text: &str) -> String {
    let risky = text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    if risky { format!("'{text}") } else { text.to_owned() }
}

/// One line of CSV, without its ending.
pub fn csv_line(cells: impl IntoIterator<Item = String>) -> String {
    let quoted = |cell: String| {
        if cell.contains([',', '"', '\n', '\r']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
    };
    cells.into_iter().map(quoted).collect::<Vec<_>>().join(",")
}

/// Python's spelling, which Gazebo's files use.
pub fn boolean(value: bool) -> String {
    if value { "True" } else { "False" }.into()
}

/// Rows as CSV, with every column that any of them has.
pub fn to_csv(rows: &[Row]) -> String {
    let mut columns: Vec<&str> = Vec::new();
    for column in rows.iter().flat_map(Row::columns) {
        if !columns.contains(&column) {
            columns.push(column);
        }
    }
    let cell = |value: Option<&Value>| match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::Bool(value)) => boolean(*value),
        Some(Value::String(text)) => inert(text),
        Some(number) => number.to_string(),
    };
    let header = csv_line(columns.iter().map(|column| inert(column)));
    let lines = rows.iter().map(|row| csv_line(columns.iter().map(|column| cell(row.get(column)))));
    std::iter::once(header).chain(lines).map(|line| line + "\n").collect()
}
