//! `<replicate>`: numbered copies of a part of the tree, and of all that refers to it.

use taut_scene::Vec3;

use super::names::Scope;
use super::{Expander, Spec, entries_weight, weight};
use crate::Result;
use crate::mjcf::attributes::Attributes;
use crate::mjcf::compiler::Compiler;
use crate::xml::{Draft, Field};

fn spelled(numbers: &[f64]) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(" ")
}

impl<'d> Expander<'d> {
    /// A frame with a frame for each copy. Copy i is turned by i times the angles, and lies `offset` on from the one before,
    /// along that one's axes.
    pub(super) fn replicate(&mut self, element: &mut Draft<'d>, spec: &mut Spec<'d>) -> Result<Draft<'d>> {
        let node = element.source;
        let given = Attributes::of(node).only("count offset euler sep childclass")?;
        let count = given.require("count")?.whole()? as usize;
        let offset = Vec3::from(given.numbers("offset", [0.0; 3])?);
        let angles = given.numbers("euler", [0.0; 3])?;
        let separator = given.get("sep").map_or("", Field::text);
        let sections =
            spec.root.children.iter().filter(|section| section.tag == "compiler" && section.part == element.part);
        let compiler = Compiler::read(spec.root.source, sections.map(|section| section.source).collect())?;
        if let Some(joint) =
            element.children.iter().find(|child| matches!(child.tag, "joint" | "freejoint" | "inertial"))
        {
            return Err(joint.source.error("this cannot be replicated without its body").cure("put it in a <body>"));
        }

        let mut template = Draft::bare("frame", node, element.part);
        template.children = std::mem::take(&mut element.children);
        let mut scope = Scope::default();
        scope.add_tree(&template);
        let chosen = self.entries_of(node, spec, &mut scope)?;
        let digits = count.to_string().len();
        let affix_length = separator.len() + digits;
        self.spend(
            node,
            count.saturating_mul(weight(&template, affix_length) + entries_weight(spec, &chosen, affix_length)),
        )?;

        let mut all = Draft::bare("frame", node, element.part);
        given.get("childclass").into_iter().for_each(|class| all.set("childclass", class.text()));
        let mut position = Vec3::ZERO;
        for index in 0..count {
            let rotation = compiler.euler(angles.map(|angle| angle * index as f64));
            let suffix = format!("{separator}{index:0digits$}");
            let mut copy = template.clone();
            scope.rename(&mut copy, ["", &suffix]);
            copy.set("pos", spelled(&position.to_array()));
            copy.set("quat", spelled(&rotation.to_array()));
            all.children.push(copy);
            self.copy_entries(spec, &chosen, &scope, ["", &suffix]);
            position += rotation.rotate(offset);
        }
        for (entries, originals) in spec.entries.iter_mut().zip(chosen) {
            let mut places = 0..;
            entries.retain(|_| places.next().is_some_and(|place| originals.binary_search(&place).is_err()));
        }
        Ok(all)
    }
}
