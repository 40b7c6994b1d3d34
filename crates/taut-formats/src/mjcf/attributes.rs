//! Default classes, and the attributes that an element has with its class's behind them.

use super::include::Element;
use super::{Names, refuse};
use crate::robot::lists;
use crate::xml::{Field, Node, OrDefault};
use crate::{Result, suggest};

/// Attributes that any element may have.
const COMMON: &str = "name class group user rgba material";

/// The class that elements have unless they are given another.
pub(super) const MAIN: &str = "main";

/// A model's classes. Each is the elements that set its defaults, its ancestors' first.
type Classes<'d> = Names<'d, Vec<Node<'d>>>;

/// The classes of each part.
pub(super) struct Defaults<'d>(Vec<Classes<'d>>);

impl<'d> Defaults<'d> {
    pub fn read(root: &Element<'d>, part_count: usize) -> Result<Self> {
        let mut parts: Vec<Classes> = (0..part_count).map(|_| Names::new("class")).collect();
        parts.iter_mut().for_each(|classes| classes.items.extend([(MAIN, Vec::new())]));
        for section in root.all("default") {
            let classes = &mut parts[section.node.part()];
            let main = read_class(classes, section, classes.items[MAIN].clone())?;
            classes.items.insert(MAIN, main);
        }
        Ok(Self(parts))
    }

    /// An element with the defaults that have one of the space-separated `tags`, from its own class or else the `inherited`.
    pub fn apply(&self, node: Node<'d>, tags: &str, inherited: Option<Field<'d>>) -> Result<Attributes<'d>> {
        let classes = &self.0[node.part()];
        let class = match node.attribute("class").or(inherited) {
            Some(name) => classes.find(name)?,
            None => &classes.items[MAIN],
        };
        let layers = class.iter().copied().filter(|layer| lists(tags, layer.tag())).chain([node]).collect();
        Ok(Attributes { node, layers })
    }
}

fn read_class<'d>(classes: &mut Classes<'d>, class: &Element<'d>, mut layers: Vec<Node<'d>>) -> Result<Vec<Node<'d>>> {
    layers.extend(class.children.iter().map(|child| child.node).filter(|node| node.tag() != "default"));
    for inner in class.all("default") {
        let name = inner.node.require_attribute("class")?;
        let own = read_class(classes, inner, layers.clone())?;
        if classes.items.insert(name.text(), own).is_some() {
            return Err(name.error("another class has this name").cure("give each its own"));
        }
    }
    Ok(layers)
}

/// An element's attributes.
#[derive(Clone)]
pub(super) struct Attributes<'d> {
    pub node: Node<'d>,
    /// The element itself comes last.
    pub layers: Vec<Node<'d>>,
}

impl<'d> Attributes<'d> {
    /// Those of an element that has no class.
    pub fn of(node: Node<'d>) -> Self {
        Self { node, layers: vec![node] }
    }

    /// Those of the sections with this tag, of which later ones override earlier ones.
    pub fn of_sections(root: &Element<'d>, tag: &str) -> Self {
        Self { node: root.node, layers: root.all(tag).map(|section| section.node).collect() }
    }

    /// Refuses any attribute that is not among the space-separated `known`, since it might change the motion.
    pub fn only(self, known: &str) -> Result<Self> {
        let mut all = self.layers.iter().flat_map(|layer| layer.attributes());
        match all.find(|field| !lists(known, field.key()) && !lists(COMMON, field.key())) {
            Some(field) => refuse(field, "this attribute", &suggest(field.key(), known.split(' '))),
            None => Ok(self),
        }
    }

    pub fn get(&self, key: &str) -> Option<Field<'d>> {
        self.layers.iter().rev().find_map(|layer| layer.attribute(key))
    }

    pub fn require(&self, key: &str) -> Result<Field<'d>> {
        self.get(key).map_or_else(|| self.node.require_attribute(key), Ok)
    }

    pub fn number(&self, key: &str, default: f64) -> Result<f64> {
        self.get(key).parse_or(default, Field::number)
    }

    /// A number that is zero by default and never negative.
    pub fn amount(&self, key: &str) -> Result<f64> {
        self.get(key).parse_or(0.0, Field::non_negative)
    }

    pub fn flag(&self, key: &str, default: bool) -> Result<bool> {
        self.get(key).parse_or(default, Field::flag)
    }

    /// Up to `N` numbers. Those that a layer leaves out stay as the layer behind it has them.
    pub fn numbers<const N: usize>(&self, key: &str, mut values: [f64; N]) -> Result<[f64; N]> {
        for field in self.layers.iter().filter_map(|layer| layer.attribute(key)) {
            overwrite(field, &mut values)?;
        }
        Ok(values)
    }

    /// One of the space-separated `words`, the first by default.
    pub fn word(&self, key: &str, words: &'static str) -> Result<&'static str> {
        let Some(field) = self.get(key) else { return Ok(words.split(' ').next().unwrap_or_default()) };
        let found = words.split(' ').find(|&word| word == field.text());
        found.map_or_else(
            || refuse(field, &format!("`{:.80}` here", field.text()), &suggest(field.text(), words.split(' '))),
            Ok,
        )
    }

    /// Refuses an attribute that has any number but zero.
    pub fn forbid(&self, key: &str, what: &str, cure: &str) -> Result<()> {
        match self.get(key) {
            Some(field) if finite_numbers(field)?.iter().any(|&number| number != 0.0) => refuse(field, what, cure),
            _ => Ok(()),
        }
    }

    /// The range under `key`, if the switch under `limited` says that it holds, or leaves that to its being given.
    pub fn range(&self, key: &str, limited: &str) -> Result<Option<[f64; 2]>> {
        let range = self.numbers(key, [0.0; 2])?;
        match self.word(limited, "auto true false")? {
            "false" => Ok(None),
            "auto" if range == [0.0; 2] => Ok(None),
            _ if range[0] < range[1] => Ok(Some(range)),
            _ => Err(self.require(key)?.error("this range is empty").cure("give the lower bound first")),
        }
    }
}

pub(super) fn finite_numbers(field: Field) -> Result<Vec<f64>> {
    let numbers: Vec<f64> = field.list()?;
    if numbers.iter().all(|number| number.is_finite()) {
        return Ok(numbers);
    }
    Err(field.error("these are not all finite").cure("write each like -0.25 or 1e-3"))
}

/// Replaces the first of `values` with those that a field has.
pub(super) fn overwrite(field: Field, values: &mut [f64]) -> Result<()> {
    let given = finite_numbers(field)?;
    let most = values.len();
    let too_many =
        || field.error(format!("there are {} numbers here", given.len())).cure(format!("give at most {most}"));
    values.get_mut(..given.len()).ok_or_else(too_many)?.copy_from_slice(&given);
    Ok(())
}
