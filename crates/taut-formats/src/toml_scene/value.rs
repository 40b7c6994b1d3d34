//! Typed access to a parsed TOML document, with errors that name the line, the key and the value.

use std::ops::Range;

use taut_scene::{Color, Quat, Vec3};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::SCENE_KEYS;
use crate::{Diagnostic, LineIndex, Result, parse_number, suggest};

/// Names that a table accepts.
pub(super) type Keys = &'static [&'static str];

/// A vector this near to unit length is kept as written, so that a written scene reads back bit for bit.
const UNIT_TOLERANCE: f64 = 1e-12;

pub(super) struct Document<'a> {
    text: &'a str,
    lines: LineIndex,
    root: Spanned<DeValue<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let lines = LineIndex::new(text);
        match DeTable::parse(text) {
            Ok(table) => Ok(Self { text, lines, root: Spanned::new(0..0, DeValue::Table(table.into_inner())) }),
            Err(error) => {
                let problem = Diagnostic::new(format!("this is not valid TOML: {}", error.message()));
                let Some(line) = error.span().map(|span| lines.line_of(span.start)) else { return Err(problem) };
                let shown = text.lines().nth(line - 1).filter(|shown| !shown.trim().is_empty());
                let problem = shown.and_then(pasting_cure).into_iter().fold(problem, Diagnostic::cure);
                Err(shown.into_iter().fold(problem.at_line(line), Diagnostic::value))
            }
        }
    }

    pub fn root(&'a self) -> Value<'a> {
        Value { document: self, key: "", node: &self.root }
    }
}

/// A value and the key that it stands under. An array's items stand under the array's key.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    document: &'a Document<'a>,
    pub key: &'a str,
    node: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub fn span(self) -> Range<usize> {
        self.node.span()
    }

    pub fn error(self, problem: impl Into<String>, cure: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::new(problem).cure(cure))
    }

    /// Says that a fault lies at this value.
    pub fn locate(self, fault: Diagnostic) -> Diagnostic {
        let fault = fault.at_line(self.document.lines.line_of(self.span().start));
        match self.document.text.get(self.span()).unwrap_or_default() {
            "" if self.key.is_empty() => fault,
            "" => fault.field(self.key),
            header if self.is_table() && header.starts_with('[') => fault.field(header),
            shown => fault.field(self.key).value(shown),
        }
    }

    fn expected(self, wanted: &str) -> Diagnostic {
        let found = self.node.get_ref().type_str();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        self.error(format!("this is {article} {found}"), format!("give {wanted}"))
    }

    pub fn is_table(self) -> bool {
        self.node.get_ref().is_table()
    }

    pub fn is_list(self) -> bool {
        self.node.get_ref().is_array()
    }

    pub fn as_text(self) -> Option<&'a str> {
        self.node.get_ref().as_str()
    }

    pub fn text(self) -> Result<&'a str> {
        self.as_text().ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn flag(self) -> Result<bool> {
        self.node.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    /// Any number but NaN. Text may spell a fraction, as in "1/60", or an angle, as in "30 deg".
    pub fn unbounded(self) -> Result<f64> {
        let number = match self.node.get_ref() {
            DeValue::Float(float) => float.as_str().parse().ok(),
            DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix()).ok().map(|n| n as f64),
            DeValue::String(text) => parse_number(text),
            _ => return Err(self.expected("a number")),
        };
        let cure = "give one such as 0.5, \"1/60\" or \"30 deg\"";
        number.filter(|number| !number.is_nan()).ok_or_else(|| self.error("this is not a number", cure))
    }

    fn within(self, allowed: impl Fn(f64) -> bool, wanted: &str) -> Result<f64> {
        let number = self.unbounded()?;
        allowed(number).then_some(number).ok_or_else(|| self.error("this is out of range", format!("give {wanted}")))
    }

    pub fn number(self) -> Result<f64> {
        self.within(f64::is_finite, "a finite number")
    }

    pub fn positive(self) -> Result<f64> {
        self.within(|number| number.is_finite() && number > 0.0, "a finite number above zero")
    }

    pub fn at_least_zero(self) -> Result<f64> {
        self.within(|number| number.is_finite() && number >= 0.0, "a finite number, zero or more")
    }

    /// An upper bound, which `inf` lifts.
    pub fn cap(self) -> Result<f64> {
        self.within(|number| number >= 0.0, "zero or more")
    }

    pub fn share(self) -> Result<f64> {
        self.within(|number| (0.0..=1.0).contains(&number), "a number from 0 to 1")
    }

    pub fn whole(self, least: u32, greatest: u32) -> Result<u32> {
        let number = self.unbounded()?;
        if number.fract() == 0.0 && (f64::from(least)..=f64::from(greatest)).contains(&number) {
            return Ok(number as u32);
        }
        Err(self.error("this is out of range", format!("give a whole number from {least} to {greatest}")))
    }

    pub fn choice<T: Copy>(self, options: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        let found = options.iter().find(|option| option.0.eq_ignore_ascii_case(text)).map(|option| option.1);
        found.ok_or_else(|| self.error("this is not a choice", suggest(text, options.iter().map(|option| option.0))))
    }

    pub fn items(self) -> Result<impl ExactSizeIterator<Item = Value<'a>>> {
        let items = self.node.get_ref().as_array().ok_or_else(|| self.expected("a list in square brackets"))?;
        Ok(items.iter().map(move |node| Value { node, ..self }))
    }

    pub fn list<T>(self, read: impl FnMut(Value<'a>) -> Result<T>) -> Result<Vec<T>> {
        self.items()?.map(read).collect()
    }

    pub fn array<T, const N: usize>(self, read: impl FnMut(Value<'a>) -> Result<T>) -> Result<[T; N]> {
        if !self.is_list() {
            return Err(self.expected(&format!("a list of {N} values in square brackets")));
        }
        let wrong_length =
            |items: Vec<T>| self.error(format!("the list's length is {}", items.len()), format!("give {N} values"));
        self.list(read)?.try_into().map_err(wrong_length)
    }

    /// Three values, or one that stands for all three.
    pub fn triple<T: Copy>(self, read: impl Fn(Value<'a>) -> Result<T>) -> Result<[T; 3]> {
        if self.is_list() { self.array(read) } else { Ok([read(self)?; 3]) }
    }

    pub fn vector(self) -> Result<Vec3> {
        self.array(Self::number).map(Vec3::from)
    }

    pub fn direction(self) -> Result<Vec3> {
        let vector = self.vector()?;
        let unit = if (vector.length() - 1.0).abs() < UNIT_TOLERANCE { Some(vector) } else { vector.normalized() };
        unit.ok_or_else(|| self.error("this has no direction", "give a vector such as [0, 0, 1]"))
    }

    pub fn quaternion(self) -> Result<Quat> {
        let given = Quat::from(self.array(Self::number)?);
        let unit = if (given.length() - 1.0).abs() < UNIT_TOLERANCE { Some(given) } else { given.normalized() };
        unit.ok_or_else(|| self.error("this is no rotation", "give w, x, y and z, such as [1, 0, 0, 0]"))
    }

    pub fn color(self) -> Result<Color> {
        let channels = match self.as_text() {
            Some(text) => hex_channels(text).unwrap_or_default(),
            None => self.list(|channel| Ok(channel.share()? as f32))?,
        };
        match channels[..] {
            [red, green, blue] => Ok([red, green, blue, 1.0]),
            [red, green, blue, alpha] => Ok([red, green, blue, alpha]),
            _ => Err(self.error("this is not a colour", "give \"#rrggbb\", or three or four numbers from 0 to 1")),
        }
    }

    /// A table's values in the order of the file, whatever their keys.
    pub fn entries(self) -> Result<Vec<Value<'a>>> {
        let table = self.node.get_ref().as_table().ok_or_else(|| self.expected("a table, such as { key = value }"))?;
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        Ok(entries.into_iter().map(|(key, node)| Value { key: key.get_ref(), node, ..self }).collect())
    }

    /// A table that has no key but these.
    pub fn table(self, known: &[Keys]) -> Result<Table<'a>> {
        let known = || known.iter().flat_map(|keys| keys.iter().copied());
        let entries = self.entries()?;
        match entries.iter().find(|entry| !known().any(|key| key == entry.key)) {
            Some(stray) if SCENE_KEYS.contains(&stray.key) => {
                Err(stray.error("this key is not known here", "if it is the scene's, move it above the first section"))
            }
            Some(stray) => Err(stray.error("this key is not known here", suggest(stray.key, known()))),
            None => Ok(Table { whole: self, entries }),
        }
    }
}

/// The cure for what a web page or a word processor left in a line.
fn pasting_cure(line: &str) -> Option<&'static str> {
    let leftovers = [
        ("```", "remove the Markdown fence"),
        ("\u{a0}", "replace the no-break space in this line with a plain one"),
        ("\u{201c}", "use straight quotes"),
        ("\u{2018}", "use straight quotes"),
        ("\u{2212}", "use a plain hyphen for the minus sign"),
        (":\\", "write a Windows path with forward slashes, or in single quotes"),
    ];
    leftovers.into_iter().find(|(mark, _)| line.contains(mark)).map(|(_, cure)| cure)
}

fn hex_channels(text: &str) -> Option<Vec<f32>> {
    let digits: Vec<u32> = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    match digits.len() {
        3 => Some(digits.iter().map(|&digit| digit as f32 / 15.0).collect()),
        6 | 8 => Some(digits.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as f32 / 255.0).collect()),
        _ => None,
    }
}

/// A table whose keys have been checked.
#[derive(Clone)]
pub(super) struct Table<'a> {
    pub whole: Value<'a>,
    entries: Vec<Value<'a>>,
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.entries.iter().copied().find(|entry| entry.key == key)
    }

    pub fn need(&self, key: &str) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.whole.error(format!("`{key}` is missing"), "add it"))
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Overwrites `place` if the key is there.
    pub fn set<T>(&self, key: &str, place: &mut impl From<T>, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<()> {
        if let Some(value) = self.read(key, read)? {
            *place = value.into();
        }
        Ok(())
    }

    /// The one of these keys that is there, if any.
    pub fn one_of(&self, keys: &[&str]) -> Result<Option<Value<'a>>> {
        let mut found = self.entries.iter().copied().filter(|entry| keys.contains(&entry.key));
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => {
                Err(second.error(format!("`{}` is given too", first.key), "keep one of them"))
            }
            (first, _) => Ok(first),
        }
    }

    /// Refuses keys that would have no effect.
    pub fn forbid(&self, keys: &[&str], why: &str) -> Result<()> {
        let found = self.entries.iter().find(|entry| keys.contains(&entry.key));
        found.map_or(Ok(()), |entry| Err(entry.error(why, "remove this key")))
    }

    /// The tables under `[[key]]`, or the one under `[key]`.
    pub fn sections(&self, key: &str) -> Result<Vec<Value<'a>>> {
        match self.get(key) {
            Some(one) if one.is_table() => Ok(vec![one]),
            Some(many) => many.list(Ok),
            None => Ok(Vec::new()),
        }
    }
}
