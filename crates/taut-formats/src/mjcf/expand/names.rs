//! Which attributes give names and which refer to them, so that a copy can be renamed.

use std::collections::HashSet;

use crate::xml::Draft;

/// The sections whose entries refer to the tree of bodies. An entry may also refer to those of an earlier section.
pub(super) const SECTIONS: [&str; 5] = ["contact", "tendon", "equality", "actuator", "sensor"];

/// The kind of thing that a tag of the tree or of the assets makes, if anything can refer to it.
fn kind_of_tag(tag: &str) -> Option<&'static str> {
    let tag = match tag {
        "freejoint" => "joint",
        "xbody" => "body",
        other => other,
    };
    let kinds = ["body", "joint", "geom", "site", "camera", "tendon", "actuator", "mesh", "hfield", "material"];
    kinds.into_iter().find(|&kind| kind == tag)
}

/// The kind of thing that an attribute refers to.
fn kind_referred_to(element: &Draft, key: &str) -> Option<&'static str> {
    match key {
        "objname" => kind_of_tag(element.get("objtype")?),
        "refname" => kind_of_tag(element.get("reftype")?),
        "target" | "subtree1" | "subtree2" => Some("body"),
        "jointinparent" => Some("joint"),
        "refsite" | "sidesite" | "cranksite" | "slidersite" => Some("site"),
        _ => kind_of_tag(key.trim_end_matches(['1', '2'])),
    }
}

/// The names of the things that are being copied.
#[derive(Default)]
pub(super) struct Scope(HashSet<(&'static str, String)>);

/// How many of an entry's references lie within a scope, and how many outside. Assets and the world are not counted.
pub(super) struct References {
    pub inside: usize,
    pub outside: usize,
}

impl Scope {
    /// Adds what a part of the tree, or a section of assets, names.
    pub fn add_tree(&mut self, tree: &Draft) {
        tree.visit(&mut |element| self.0.extend(kind_of_tag(element.tag).zip(element.get("name").map(str::to_owned))));
    }

    /// Adds the name of an entry of a section.
    pub fn add_entry(&mut self, section: &'static str, entry: &Draft) {
        self.0.extend(entry.get("name").map(|name| (section, name.to_owned())));
    }

    fn has(&self, kind: &'static str, name: &str) -> bool {
        self.0.contains(&(kind, name.to_owned()))
    }

    pub fn references(&self, entry: &Draft) -> References {
        let mut references = References { inside: 0, outside: 0 };
        entry.visit(&mut |element| {
            for (key, name) in element.attributes.iter().filter(|(_, name)| !name.is_empty()) {
                match kind_referred_to(element, key) {
                    None | Some("mesh" | "hfield" | "material") => {}
                    Some(kind) if self.has(kind, name) => references.inside += 1,
                    Some("body") if name == "world" => {}
                    Some(_) => references.outside += 1,
                }
            }
        });
        references
    }

    /// Puts a prefix and a suffix on every name within an element, and on its references to things in the scope.
    pub fn rename(&self, element: &mut Draft, affixes: [&str; 2]) {
        for index in 0..element.attributes.len() {
            let (key, name) = &element.attributes[index];
            let is_own = *key == "name" || kind_referred_to(element, key).is_some_and(|kind| self.has(kind, name));
            if is_own && !name.is_empty() {
                element.attributes[index].1 = [affixes[0], name, affixes[1]].concat().into();
            }
        }
        element.children.iter_mut().for_each(|child| self.rename(child, affixes));
    }
}
