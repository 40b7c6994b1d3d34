//! `<attach>`: a renamed copy of a body, a frame or a world, and of all that refers to it.

use super::names::{SECTIONS, Scope};
use super::{Expander, Spec, entries_weight, weight};
use crate::mjcf::assets::stem;
use crate::mjcf::attributes::{Attributes, MAIN};
use crate::xml::{Draft, Field, Node};
use crate::{Result, suggest};

/// The tag and the name of what an `<attach>` takes; `None` for a whole world.
fn wanted(node: Node<'_>) -> Option<(&'static str, Field<'_>)> {
    ["body", "frame"].into_iter().find_map(|tag| Some((tag, node.attribute(tag)?)))
}

/// For an `<attach>` that names no model, the tag and the name of what it takes from its own.
pub(super) fn own_template(element: &Draft) -> Option<(&'static str, String)> {
    let (tag, name) = wanted(element.source).filter(|_| element.tag == "attach" && element.get("model").is_none())?;
    Some((tag, name.text().to_owned()))
}

/// An element in a frame that hands it the class that it had where it came from.
pub(super) fn in_frame<'d>(element: Draft<'d>, class: Option<&str>) -> Draft<'d> {
    let mut frame = Draft::bare("frame", element.source, element.part);
    frame.set("childclass", class.unwrap_or(MAIN).to_owned());
    frame.children.push(element);
    frame
}

/// The body or frame of this name within an element, in a frame of its class.
fn find<'d>(within: &Draft<'d>, tag: &str, name: &str, class: Option<&str>) -> Option<Draft<'d>> {
    if within.tag == tag && within.get("name") == Some(name) {
        return Some(in_frame(within.clone(), class));
    }
    within.children.iter().find_map(|child| find(child, tag, name, within.get("childclass").or(class)))
}

fn joint_count(tree: &Draft) -> usize {
    let mut count = 0;
    tree.visit(&mut |element| count += usize::from(matches!(element.tag, "joint" | "freejoint")));
    count
}

impl<'d> Expander<'d> {
    pub(super) fn attach(&mut self, element: &Draft<'d>, spec: &mut Spec<'d>, depth: usize) -> Result<Draft<'d>> {
        let node = element.source;
        Attributes::of(node).only("model body frame prefix")?;
        if let Some(frame) = node.attribute("frame").filter(|_| node.attribute("body").is_some()) {
            return Err(frame.error("`body` is given too").cure("keep one of them"));
        }
        let prefix = node.attribute("prefix").map_or("", Field::text);
        match (node.attribute("model"), wanted(node)) {
            (Some(model), _) => self.attach_model(model, prefix, spec, depth),
            (None, Some((tag, name))) => self.attach_own(tag, name, prefix, spec),
            (None, None) => Err(node.error("this names nothing to attach").cure("give a `model`, a `body` or both")),
        }
    }

    fn attach_own(&mut self, tag: &'d str, name: Field, prefix: &str, spec: &mut Spec<'d>) -> Result<Draft<'d>> {
        let unknown = || name.error(format!("no {tag} of this name ends before here")).cure("attach it after its end");
        let template =
            spec.templates.get(&(tag, name.text().to_owned())).and_then(Option::as_ref).ok_or_else(unknown)?;
        let mut scope = Scope::default();
        scope.add_tree(template);
        let chosen = self.entries_of(name.node(), spec, &mut scope)?;
        self.spend(name.node(), weight(template, prefix.len()) + entries_weight(spec, &chosen, prefix.len()))?;
        let mut copy = template.clone();
        scope.rename(&mut copy, [prefix, ""]);
        self.copy_entries(spec, &chosen, &scope, [prefix, ""]);
        Ok(copy)
    }

    /// The index of the file of the `<model>` asset with this name, which by default is the one that the file gives.
    fn model_file(&self, name: Field, spec: &Spec<'d>) -> Result<usize> {
        let sections =
            spec.root.children.iter().filter(|section| section.tag == "asset" && section.part == spec.root.part);
        let mut known = Vec::new();
        for asset in sections.flat_map(|section| &section.children).filter(|asset| asset.tag == "model") {
            let file = self.files.named_by(asset.source, spec.file);
            let own =
                asset.source.attribute("name").or(self.files.root(file).attribute("model")).map_or("", Field::text);
            if own == name.text() {
                return Ok(file);
            }
            known.push(own);
        }
        let cure = if known.is_empty() { "add a <model> to <asset>".into() } else { suggest(name.text(), known) };
        Err(name.error("there is no model of this name").cure(cure))
    }

    fn attach_model(&mut self, model: Field<'d>, prefix: &str, spec: &mut Spec<'d>, depth: usize) -> Result<Draft<'d>> {
        let node = model.node();
        let file = self.model_file(model, spec)?;
        if self.open.contains(&file) {
            return Err(model.error("this model is being attached to itself").cure("break the cycle"));
        }
        let (mut child, world) = self.model(file, depth)?;
        let everything = child.entries.iter().flatten().chain([&child.root, &world]);
        self.spend(node, everything.map(|draft| weight(draft, prefix.len())).sum())?;
        self.compare_options(&child, spec);

        let all_joints = joint_count(&world);
        let mut tree = match wanted(node) {
            None => in_frame(Draft { tag: "frame", ..world }, None),
            Some(("body", name)) if name.text() == "world" => {
                in_frame(Draft { tag: "body", attributes: vec![("name", "world".into())], ..world }, None)
            }
            Some((tag, name)) => find(&world, tag, name.text(), None).ok_or_else(|| {
                name.error(format!("that model has no {tag} of this name")).cure("check its spelling there")
            })?,
        };
        let mut scope = Scope::default();
        scope.add_tree(&tree);
        for assets in child.root.children.iter_mut().filter(|section| section.tag == "asset") {
            name_assets(assets);
            scope.add_tree(assets);
        }
        let mut is_whole = joint_count(&tree) == all_joints;
        for ((section, mut entries), own) in SECTIONS.into_iter().zip(child.entries).zip(&mut spec.entries) {
            let count = entries.len();
            entries.retain(|entry| scope.references(entry).outside == 0);
            is_whole &= section != "actuator" || entries.len() == count;
            entries.iter().for_each(|entry| scope.add_entry(section, entry));
            entries.iter_mut().for_each(|entry| scope.rename(entry, [prefix, ""]));
            own.append(&mut entries);
        }
        for mut section in child.root.children {
            if section.tag == "keyframe" && !is_whole && !section.children.is_empty() {
                self.warn(
                    node.error(
                        "this takes only some of the model's joints or actuators, so its keyframes are left out",
                    ),
                );
            } else if matches!(section.tag, "compiler" | "default" | "asset" | "keyframe") {
                scope.rename(&mut section, [prefix, ""]);
                spec.root.children.push(section);
            }
        }
        scope.rename(&mut tree, [prefix, ""]);
        Ok(tree)
    }

    /// Warns of an option of an attached model that the outer one does not have too.
    fn compare_options(&mut self, child: &Spec<'d>, parent: &Spec<'d>) {
        let options = |spec: &Spec<'d>| {
            let mut fields = Vec::new();
            for section in spec.root.children.iter().filter(|section| section.tag == "option") {
                section.visit(&mut |element| fields.extend(element.source.attributes()));
            }
            fields
        };
        let outer = options(parent);
        let is_shared = |own: &Field| outer.iter().any(|other| (other.key(), other.text()) == (own.key(), own.text()));
        if let Some(field) = options(child).into_iter().find(|own| !is_shared(own)) {
            self.warn(field.error("ignored, as in MuJoCo: an attached model's options give way to the outer one's"));
        }
    }
}

/// Spells out the names that assets take from their files, so that they can get a prefix.
fn name_assets(section: &mut Draft) {
    for asset in section.children.iter_mut().filter(|asset| asset.get("name").is_none()) {
        if let Some(file) = asset.source.attribute("file") {
            asset.set("name", stem(file.text()));
        }
    }
}
