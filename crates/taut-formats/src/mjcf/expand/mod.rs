//! Replaces `<attach>` and `<replicate>` by the elements that they stand for.
//!
//! Each attachment of another model is a *part*, with its own number. Its elements keep that model's compiler settings and
//! default classes. The outermost model is part 0.

mod attach;
mod names;
mod replicate;

use std::collections::{HashMap, HashSet};

use self::names::{SECTIONS, Scope};
use super::check_model;
use super::include::{Files, check_depth};
use crate::xml::{Draft, Field, Node};
use crate::{Diagnostic, Result};

/// The most elements that attaching and replicating may make: fifty for each body of the largest model.
const MAX_COPIES: usize = 500_000;

/// A name counts as one more element for each so many bytes.
const BYTES_PER_ELEMENT: usize = 100;

/// One use of a model.
pub(super) struct Part<'d> {
    /// The root of its file.
    pub root: Node<'d>,
    /// The parts from its own number up to this one are it and those within it.
    pub end: usize,
}

/// A model with nothing left to expand.
pub(super) struct Expanded<'d> {
    pub root: Draft<'d>,
    pub parts: Vec<Part<'d>>,
    pub warnings: Vec<Diagnostic>,
}

/// A model as it is expanded.
struct Spec<'d> {
    /// The index of its file.
    file: usize,
    /// With every section but the `<worldbody>`s and those of `entries`.
    root: Draft<'d>,
    /// The children of the [`SECTIONS`].
    entries: [Vec<Draft<'d>>; SECTIONS.len()],
    /// The tags and names of its own bodies and frames that it attaches, and each that has been expanded, as a frame.
    templates: HashMap<(&'d str, String), Option<Draft<'d>>>,
}

struct Expander<'d> {
    files: &'d Files<'d>,
    parts: Vec<Part<'d>>,
    /// The files of the models that are being expanded.
    open: HashSet<usize>,
    copies: usize,
    warnings: Vec<Diagnostic>,
}

pub(super) fn expand<'d>(files: &'d Files<'d>) -> Result<Expanded<'d>> {
    let mut expander = Expander { files, parts: Vec::new(), open: HashSet::new(), copies: 0, warnings: Vec::new() };
    let (Spec { mut root, entries, .. }, world) = expander.model(0, 0)?;
    root.children.push(world);
    for (section, children) in SECTIONS.into_iter().zip(entries) {
        root.children.push(Draft { children, ..Draft::bare(section, root.source, 0) });
    }
    Ok(Expanded { root, parts: expander.parts, warnings: expander.warnings })
}

/// The elements that a copy of this takes, with affixes of so many bytes on its names.
fn weight(draft: &Draft, affix_length: usize) -> usize {
    let mut weight = 0;
    draft.visit(&mut |element| {
        let names = element.attributes.iter().filter(|(key, _)| !matches!(*key, "vertex" | "face" | "elevation"));
        weight += 1 + names.map(|(_, text)| (text.len() + affix_length) / BYTES_PER_ELEMENT).sum::<usize>();
    });
    weight
}

impl<'d> Expander<'d> {
    /// The model in a file, and its world, with the contents of all its `<worldbody>`s.
    fn model(&mut self, file: usize, depth: usize) -> Result<(Spec<'d>, Draft<'d>)> {
        let part = self.parts.len();
        let mut root = self.files.join(file, part, depth)?;
        check_model(&root)?;
        self.parts.push(Part { root: root.source, end: 0 });
        let mut world = Draft::bare("worldbody", root.source, part);
        let sections = std::mem::take(&mut root.children);
        let mut spec = Spec { file, root, entries: Default::default(), templates: HashMap::new() };
        for section in sections {
            match SECTIONS.iter().position(|&tag| tag == section.tag) {
                Some(index) => spec.entries[index].extend(section.children),
                None if section.tag == "worldbody" => world.children.push(Draft { tag: "frame", ..section }),
                None => spec.root.children.push(section),
            }
        }
        world.visit(&mut |element| spec.templates.extend(attach::own_template(element).map(|key| (key, None))));
        self.open.insert(file);
        self.expand_children(&mut world, &mut spec, None, depth)?;
        self.open.remove(&file);
        self.parts[part].end = self.parts.len();
        Ok((spec, world))
    }

    /// `class` is the one that the element inherits.
    fn expand_children(
        &mut self,
        element: &mut Draft<'d>,
        spec: &mut Spec<'d>,
        class: Option<Field<'d>>,
        depth: usize,
    ) -> Result<()> {
        let own_class = element.source.attribute("childclass").or(class);
        for child in &mut element.children {
            self.expand_children(child, spec, own_class, depth + 1)?;
            match child.tag {
                "attach" => *child = self.attach(child, spec, depth + 1)?,
                "replicate" => *child = self.replicate(child, spec)?,
                _ => continue,
            }
            check_depth(child.source, depth + child.height())?;
        }
        let key = (element.tag, element.get("name").unwrap_or_default().to_owned());
        if let Some(template) = spec.templates.get_mut(&key) {
            *template = Some(attach::in_frame(element.clone(), class.map(Field::text)));
        }
        Ok(())
    }

    /// Counts elements against the limit, before they are made.
    fn spend(&mut self, cause: Node, elements: usize) -> Result<()> {
        self.copies = self.copies.saturating_add(elements);
        if self.copies <= MAX_COPIES {
            return Ok(());
        }
        Err(cause.error(format!("the model expands to over {MAX_COPIES} elements")).cure("attach or replicate less"))
    }

    /// Which of a model's entries go with a copy of a part of its own tree, section by section. They join the scope.
    fn entries_of(&mut self, cause: Node, spec: &Spec<'d>, scope: &mut Scope) -> Result<[Vec<usize>; SECTIONS.len()]> {
        // Looking at an entry costs a small share of making one.
        self.spend(cause, spec.entries.iter().map(Vec::len).sum::<usize>() / 16)?;
        let mut chosen: [Vec<usize>; SECTIONS.len()] = Default::default();
        for ((section, entries), chosen) in SECTIONS.into_iter().zip(&spec.entries).zip(&mut chosen) {
            chosen.extend((0..entries.len()).filter(|&index| scope.references(&entries[index]).inside > 0));
            chosen.iter().for_each(|&index| scope.add_entry(section, &entries[index]));
        }
        Ok(chosen)
    }

    /// Appends renamed copies of some entries. MuJoCo drops an equality that ties a copy to something outside it.
    fn copy_entries(&mut self, spec: &mut Spec<'d>, chosen: &[Vec<usize>], scope: &Scope, affixes: [&str; 2]) {
        for ((section, entries), chosen) in SECTIONS.into_iter().zip(&mut spec.entries).zip(chosen) {
            for &index in chosen {
                let mut copy = entries[index].clone();
                if section == "equality" && scope.references(&copy).outside > 0 {
                    let warning = "left out of the copies, as in MuJoCo: it also names something that is not copied";
                    self.warn(copy.source.error(warning).cure("give each copy an equality, by its own names"));
                } else {
                    scope.rename(&mut copy, affixes);
                    entries.push(copy);
                }
            }
        }
    }

    /// Warns only of the first place where a message applies.
    fn warn(&mut self, warning: Diagnostic) {
        if self.warnings.iter().all(|other| other.message() != warning.message()) {
            self.warnings.push(warning);
        }
    }
}

/// The weight of one copy of some entries.
fn entries_weight(spec: &Spec, chosen: &[Vec<usize>], affix_length: usize) -> usize {
    let entries = spec.entries.iter().zip(chosen).flat_map(|(all, chosen)| chosen.iter().map(|&index| &all[index]));
    entries.map(|entry| weight(entry, affix_length)).sum()
}
