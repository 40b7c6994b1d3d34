//! Elements, and the typed values in their text and attributes.

use std::path::Path;

use taut_scene::Vec3;

use super::{Document, Element};
use crate::{Diagnostic, Result};

/// One element of a [`Document`].
#[derive(Clone, Copy)]
pub(crate) struct Node<'d> {
    document: &'d Document<'d>,
    index: usize,
}

impl<'d> Node<'d> {
    pub(super) fn new(document: &'d Document<'d>, index: usize) -> Self {
        Self { document, index }
    }

    fn element(self) -> &'d Element<'d> {
        &self.document.elements[self.index]
    }

    pub fn tag(self) -> &'d str {
        self.element().name
    }

    pub fn file(self) -> &'d Path {
        self.source().document.path
    }

    /// The element of a file that it is a copy of, or else itself.
    pub fn source(self) -> Self {
        self.document.origins.get(self.index).map_or(self, |origin| origin.0)
    }

    /// The [`part`](super::Draft::part) of its draft, or else zero.
    pub fn part(self) -> usize {
        self.document.origins.get(self.index).map_or(0, |origin| origin.1)
    }

    /// A number that no other element of its document has.
    pub fn place(self) -> usize {
        self.index
    }

    /// The `name` attribute; empty if there is none.
    pub fn name(self) -> &'d str {
        self.attribute("name").map_or("", Field::text)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let end = self.element().end;
        let at = move |index| (index < end).then(|| Self::new(self.document, index));
        std::iter::successors(at(self.index + 1), move |child| at(child.element().end))
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.element().end).map(move |index| Self::new(self.document, index))
    }

    /// This element, then its parent, and so on to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| {
            (node.index > 0).then(|| Self::new(node.document, node.element().parent))
        })
    }

    pub fn all(self, tag: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    /// The first element along a path of tags, such as `friction/ode/mu`.
    pub fn find(self, path: &str) -> Option<Self> {
        path.split('/').try_fold(self, |node, tag| node.all(tag).next())
    }

    pub fn require(self, tag: &str) -> Result<Self> {
        self.find(tag).ok_or_else(|| self.error(format!("<{tag}> is missing")).cure("add it"))
    }

    /// Its text, which may be empty.
    pub fn content(self) -> Field<'d> {
        Field { node: self, attribute: None, text: self.element().text.trim() }
    }

    /// The text of the element at a path, unless it is absent or empty.
    pub fn field(self, path: &str) -> Option<Field<'d>> {
        self.find(path).map(Self::content).filter(|field| !field.text.is_empty())
    }

    /// Like [`field`](Self::field), but `<gazebo>` settings may also be written as `<mu1 value="0.5"/>`.
    pub fn setting(self, tag: &str) -> Option<Field<'d>> {
        self.field(tag).or_else(|| self.find(tag)?.attribute("value"))
    }

    pub fn require_field(self, tag: &str) -> Result<Field<'d>> {
        self.field(tag).ok_or_else(|| self.error(format!("<{tag}> is missing or empty")).cure("fill it in"))
    }

    pub fn attributes(self) -> impl Iterator<Item = Field<'d>> {
        let attributes = &self.document.attributes[self.element().attributes.clone()];
        attributes.iter().map(move |(name, value)| Field::attribute(self, name, value))
    }

    /// An attribute, unless it is absent or empty.
    pub fn attribute(self, name: &str) -> Option<Field<'d>> {
        self.attributes().find(|field| field.attribute == Some(name) && !field.text.is_empty())
    }

    pub fn require_attribute(self, name: &str) -> Result<Field<'d>> {
        self.attribute(name).ok_or_else(|| self.error(format!("the attribute `{name}` is missing")).cure("add it"))
    }

    /// A diagnostic at this element's line.
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        let source = self.source();
        source.document.error_at(source.element().offset, message).field(source.label())
    }

    /// What it is called, or for URDF's `<gazebo>`, what it refers to.
    fn title(self) -> Option<&'d str> {
        self.attribute("name").or(self.attribute("reference")).map(Field::text)
    }

    /// The path from the nearest link or joint, or else the nearest named element: `link "arm"/inertial/mass`.
    fn label(self) -> String {
        let chain: Vec<Self> = self.ancestors().collect();
        let owner = chain.iter().position(|node| matches!(node.tag(), "link" | "joint") && node.title().is_some());
        let start = owner.or_else(|| chain.iter().position(|node| node.title().is_some())).unwrap_or(0);
        let steps = chain[..=start].iter().rev().map(|node| match node.title() {
            None => format!("{:.80}", node.tag()),
            Some(name) => format!("{:.80} {:?}", node.tag(), format!("{name:.80}")),
        });
        steps.collect::<Vec<_>>().join("/")
    }
}

/// The trimmed text of an element or an attribute.
#[derive(Clone, Copy)]
pub(crate) struct Field<'d> {
    node: Node<'d>,
    attribute: Option<&'d str>,
    text: &'d str,
}

impl<'d> Field<'d> {
    pub(super) fn attribute(node: Node<'d>, name: &'d str, text: &'d str) -> Self {
        Self { node, attribute: Some(name), text: text.trim() }
    }

    pub fn node(self) -> Node<'d> {
        self.node
    }

    pub fn text(self) -> &'d str {
        self.text
    }

    /// The name of the attribute, or else of the element.
    pub fn key(self) -> &'d str {
        self.attribute.unwrap_or(self.node.tag())
    }

    /// A diagnostic that shows this value.
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        self.relabel(Diagnostic::new(message))
    }

    /// Points a diagnostic at this value.
    pub fn relabel(self, error: Diagnostic) -> Diagnostic {
        let source = self.node.source();
        let label = source.label() + &self.attribute.map_or(String::new(), |name| format!("/@{name:.80}"));
        source.document.place(error, source.element().offset).field(label).value(self.text)
    }

    /// A number that may be infinite, as a limit may.
    pub fn bound(self) -> Result<f64> {
        self.text.parse().ok().filter(|number: &f64| !number.is_nan()).ok_or_else(|| self.not_numbers(1))
    }

    pub fn number(self) -> Result<f64> {
        self.numbers().map(|[number]| number)
    }

    pub fn non_negative(self) -> Result<f64> {
        let number = self.number()?;
        if number < 0.0 { Err(self.error("this cannot be negative").cure("give zero or more")) } else { Ok(number) }
    }

    pub fn positive(self) -> Result<f64> {
        let number = self.number()?;
        if number > 0.0 { Ok(number) } else { Err(self.error("this must be positive").cure("give more than zero")) }
    }

    pub fn vector(self) -> Result<Vec3> {
        self.numbers().map(Vec3::from)
    }

    /// A direction, scaled to unit length.
    pub fn direction(self) -> Result<Vec3> {
        self.vector()?.normalized().ok_or_else(|| self.error("this has no direction").cure("give a unit vector"))
    }

    /// Exactly `N` finite numbers. A comma after a number is allowed, but one inside it is not.
    pub fn numbers<const N: usize>(self) -> Result<[f64; N]> {
        let mut words = self.text.split_whitespace().map(|word| word.trim_end_matches(','));
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            let parsed = words.next().and_then(|word| word.parse().ok()).filter(|number: &f64| number.is_finite());
            *number = parsed.ok_or_else(|| self.not_numbers(N))?;
        }
        if words.next().is_some() { Err(self.not_numbers(N)) } else { Ok(numbers) }
    }

    /// Any count of values.
    pub fn list<T: std::str::FromStr>(self) -> Result<Vec<T>> {
        let bad = |word| self.error("this is not a valid number here").value(word).cure("correct it");
        self.text.split_whitespace().map(|word| word.parse().map_err(|_| bad(word))).collect()
    }

    /// A whole number that is not negative, in decimal or after `0x`.
    pub fn whole(self) -> Result<u32> {
        let parsed = match self.text.strip_prefix("0x").or_else(|| self.text.strip_prefix("0X")) {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => self.text.parse(),
        };
        parsed.map_err(|_| self.error("this is not a whole number").cure("give one from 0 to 4294967295"))
    }

    pub fn flag(self) -> Result<bool> {
        match self.text.to_ascii_lowercase().as_str() {
            "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            _ => Err(self.error("this is not a truth value").cure("give true or false")),
        }
    }

    fn not_numbers(self, count: usize) -> Diagnostic {
        let error = self.error(match count {
            1 => "this is not a finite number".to_owned(),
            _ => format!("this is not {count} finite numbers"),
        });
        if self.text.contains("${") || self.text.contains("$(") {
            error.cure(crate::urdf::EXPAND_XACRO)
        } else if self.text.contains(',') {
            error.cure("write decimals with a point, and part numbers with spaces")
        } else {
            error.cure("write each like -0.25 or 1e-3, in SI units")
        }
    }
}

/// Parses an optional [`Field`], falling back to a default.
pub(crate) trait OrDefault<'d> {
    fn parse_or<T>(self, default: T, parse: impl FnOnce(Field<'d>) -> Result<T>) -> Result<T>;
}

impl<'d> OrDefault<'d> for Option<Field<'d>> {
    fn parse_or<T>(self, default: T, parse: impl FnOnce(Field<'d>) -> Result<T>) -> Result<T> {
        self.map_or(Ok(default), parse)
    }
}
