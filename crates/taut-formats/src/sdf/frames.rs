//! Reads a model or a world: names its members, then resolves where each frame is and which link carries it.

use std::rc::Rc;

use taut_scene::Pose;

use super::model::{Frame, Member, Model, Nested, Reference, Slot};
use super::{Reader, joint};
use crate::robot::Host;
use crate::xml::{Field, Node, OrDefault};
use crate::{Diagnostic, Result};

/// Real models nest three or four deep.
pub(super) const MAX_DEPTH: usize = 32;

/// The most links, joints, models and shapes that a world may expand to: some ten times a very large real one.
const MAX_PARTS: usize = 5_000_000;

const MODEL_ELEMENTS: &str = "link joint frame model include pose static self_collide allow_auto_disable plugin \
    model_state enable_wind";

/// What a slot was made from.
struct Source<'d> {
    node: Node<'d>,
    name: String,
    pose: Pose,
    relative_to: Option<Field<'d>>,
    /// For a nested model, the frame within it that `pose` places.
    placed: Pose,
}

impl Reader<'_, '_> {
    pub(super) fn read_model(&mut self, node: Node) -> Result<Rc<Model>> {
        if self.depth >= MAX_DEPTH {
            return Err(too_deep(node));
        }
        self.context.ignore_others(node, MODEL_ELEMENTS);
        self.depth += 1;
        let mut model = self.read_scope(node, false)?;
        self.depth -= 1;
        let placed = node.attribute("placement_frame").parse_or(Frame::default(), |name| model.frame(name))?;
        model.default_placement = (self.read_pose(node)?.0, placed.pose);
        Ok(Rc::new(model))
    }

    pub(super) fn read_scope(&mut self, node: Node, is_world: bool) -> Result<Model> {
        let mut model = Model { is_world, slots: vec![Slot::default()], ..Model::default() };
        if !is_world {
            model.name = self.valid_name(node.require_attribute("name")?)?.to_owned();
            model.is_static = node.field("static").parse_or(false, Field::flag)?;
            model.self_collide = node.field("self_collide").parse_or(false, Field::flag)?;
        }
        let sources = self.gather(node, &mut model)?;
        resolve_poses(&mut model, &sources)?;
        resolve_links(&mut model, &sources)?;
        let can_sleep = node.field("allow_auto_disable").parse_or(true, Field::flag)?;
        for (slot, source) in sources.iter().enumerate().skip(1) {
            let frame = model.slots[slot].frame;
            match source.node.tag() {
                "link" => {
                    let (mut body, self_collide) = self.read_link(source.node, frame.pose, &model)?;
                    body.can_sleep = can_sleep;
                    model.totals.parts += body.colliders.len() + body.visuals.len();
                    let link = (model.links.len(), frame.pose);
                    self.read_sensors(source.node, (&source.name, Host::Link(&body)), frame.pose, link, &mut model);
                    model.links.push((body, self_collide));
                }
                "joint" => self.read_joint(source.node, &source.name, frame, &mut model)?,
                _ => {}
            }
        }
        model.starts = self.read_starts(node, &model)?;
        Ok(model)
    }

    /// Gives every member a slot and a name, and numbers the links and joints.
    fn gather<'d>(&mut self, node: Node<'d>, model: &mut Model) -> Result<Vec<Source<'d>>> {
        let itself =
            Source { node, name: String::new(), pose: Pose::IDENTITY, relative_to: None, placed: Pose::IDENTITY };
        let mut sources = vec![itself];
        let is_solid =
            |child: &Node| matches!(child.tag(), "model" | "include") || child.tag() == "link" && !model.is_world;
        let solids: Vec<Node> = node.children().filter(is_solid).collect();
        for child in solids.into_iter().chain(node.all("joint")).chain(node.all("frame")) {
            let (pose, relative_to) = self.read_pose(child)?;
            let mut source = Source { node: child, name: String::new(), pose, relative_to, placed: Pose::IDENTITY };
            let mut slot = Slot::default();
            if matches!(child.tag(), "model" | "include") {
                let Some((nested, placement)) = self.read_nested(child, pose, model.is_world)? else { continue };
                (source.pose, source.placed) = placement;
                let merged = nested.model.names.keys().filter(|_| nested.name.is_none());
                let mut names: Vec<&String> = nested.name.iter().chain(merged).collect();
                names.sort();
                for name in names {
                    claim(model, name.clone(), child, nested.name.is_none())?;
                }
                slot.nested = Some(model.nested.len());
                model.nested.push(nested);
            } else {
                source.name = self.member_name(child, model, &sources)?;
                claim(model, source.name.clone(), child, false)?;
            }
            let next = |count: &mut usize| std::mem::replace(count, *count + 1);
            match child.tag() {
                "link" => slot.frame.link = Some((next(&mut model.totals.bodies), Pose::IDENTITY)),
                "joint" => slot.frame.joint = Some((next(&mut model.totals.joints), joint::axis_elements(child))),
                _ => {}
            }
            model.slots.push(slot);
            sources.push(source);
        }
        add_nested_totals(model, node)?;
        Ok(sources)
    }

    /// A `<model>` or an `<include>`, with its pose and the frame that this places. `None` if it holds no physics.
    fn read_nested(&mut self, node: Node, pose: Pose, in_world: bool) -> Result<Option<(Nested, (Pose, Pose))>> {
        if node.tag() == "include" {
            return self.read_include(node, pose, in_world);
        }
        let model = self.read_model(node)?;
        let placement = model.default_placement;
        Ok(Some((Nested::new(Some(model.name.clone()), model), placement)))
    }

    pub(super) fn valid_name<'d>(&self, field: Field<'d>) -> Result<&'d str> {
        let name = field.text();
        if is_reserved(name) {
            return Err(field.error("this name is reserved").cure("choose another"));
        }
        if self.version >= 8 && name.contains("::") {
            return Err(field.error("`::` parts the names of nested models").cure("choose a name without it"));
        }
        Ok(name)
    }

    /// Before version 1.7 a joint or a frame could share a link's name. It gets the suffix that libsdformat gives it.
    fn member_name(&mut self, node: Node, model: &Model, sources: &[Source]) -> Result<String> {
        let field = node.require_attribute("name")?;
        let name = self.valid_name(field)?;
        let other_kind = model.names.get(name).is_some_and(|member| sources[member.slot].node.tag() != node.tag());
        if self.version >= 7 || !other_kind {
            return Ok(name.to_owned());
        }
        let renamed = format!("{name}_{}", node.tag());
        self.context.warn(field.error(format!("something else has this name, so this is now {renamed:?}")));
        Ok(renamed)
    }
}

pub(super) fn is_reserved(name: &str) -> bool {
    name == "world" || name.len() >= 4 && name.starts_with("__") && name.ends_with("__")
}

fn too_deep(node: Node) -> Diagnostic {
    node.error(format!("models nest more than {MAX_DEPTH} deep")).cure("flatten them")
}

/// Names the slot that is about to be added.
fn claim(model: &mut Model, name: String, node: Node, is_merged: bool) -> Result<()> {
    if model.names.contains_key(&name) {
        let cure = "give each link, joint, frame and model in one scope its own";
        return Err(node.error("this name is already taken").value(name).cure(cure));
    }
    model.names.insert(name, Member { slot: model.slots.len(), is_merged });
    Ok(())
}

fn add_nested_totals(model: &mut Model, node: Node) -> Result<()> {
    let totals = &mut model.totals;
    totals.parts = model.slots.len();
    for nested in &mut model.nested {
        nested.first_body = totals.bodies;
        nested.first_joint = totals.joints;
        let inner = nested.model.totals;
        totals.bodies += inner.bodies;
        totals.joints += inner.joints;
        totals.parts += inner.parts;
        totals.depth = totals.depth.max(inner.depth + 1);
        if totals.parts > MAX_PARTS {
            let error = node.error(format!("this expands to over {MAX_PARTS} links, joints and shapes"));
            return Err(error.cure("include fewer models"));
        }
    }
    if totals.depth > MAX_DEPTH { Err(too_deep(node)) } else { Ok(()) }
}

fn resolve_poses(model: &mut Model, sources: &[Source]) -> Result<()> {
    let base = |source: &Source| {
        let default = match source.node.tag() {
            "joint" => Some(joint::child_name(source.node)?),
            "frame" => source.node.attribute("attached_to"),
            _ => None,
        };
        source.relative_to.or(default).parse_or(Reference::default(), |name| model.refer(name))
    };
    let bases: Vec<Reference> = sources.iter().map(base).collect::<Result<_>>()?;
    let order = dependency_order(sources.len(), |slot| (slot > 0).then_some(bases[slot].slot)).map_err(|slot| {
        let cure = "break the cycle of relative_to and attached_to";
        sources[slot].node.error("this frame's pose depends on itself").cure(cure)
    })?;
    for slot in order.into_iter().filter(|&slot| slot > 0) {
        let pose = model.frame_at(bases[slot]).pose * sources[slot].pose * sources[slot].placed.inverse();
        let Slot { frame, nested } = &mut model.slots[slot];
        frame.pose = pose;
        frame.link = frame.link.map(|(index, _)| (index, pose));
        if let Some(nested) = nested.map(|index| &mut model.nested[index]) {
            nested.pose = pose;
            frame.link = nested.outward(nested.model.slots[0].frame).link;
        }
    }
    Ok(())
}

fn resolve_links(model: &mut Model, sources: &[Source]) -> Result<()> {
    let carrier = |(slot, source): (usize, &Source)| match source.node.tag() {
        _ if slot == 0 => canonical_link(model, sources),
        "joint" => model.refer(joint::child_name(source.node)?).map(Some),
        "frame" => {
            source.node.attribute("attached_to").parse_or(Reference::default(), |name| model.refer(name)).map(Some)
        }
        _ => Ok(None),
    };
    let carriers: Vec<Option<Reference>> = sources.iter().enumerate().map(carrier).collect::<Result<_>>()?;
    let order = dependency_order(sources.len(), |slot| Some(carriers[slot]?.slot)).map_err(|slot| {
        sources[slot].node.error("this frame is attached to itself, and so to no link").cure("attach it to a link")
    })?;
    for (slot, carrier) in order.into_iter().filter_map(|slot| Some((slot, carriers[slot]?))) {
        model.slots[slot].frame.link = model.frame_at(carrier).link;
    }
    Ok(())
}

/// What carries the model's own frame: the named link, the first link, or the first nested model's.
fn canonical_link(model: &Model, sources: &[Source]) -> Result<Option<Reference>> {
    let node = sources[0].node;
    if model.is_world {
        return Ok(None);
    }
    if let Some(name) = node.attribute("canonical_link") {
        let reference = model.refer(name)?;
        let is_link = reference.inner.is_some() || sources[reference.slot].node.tag() == "link";
        return if is_link { Ok(Some(reference)) } else { Err(name.error("this is not a link").cure("name one")) };
    }
    let is_separate = |slot: &Slot| slot.nested.is_some_and(|nested| model.nested[nested].name.is_some());
    let linked = model.slots.iter().enumerate().filter(|(_, slot)| slot.frame.link.is_some());
    let first = linked.min_by_key(|(_, slot)| is_separate(slot)).map(|(slot, _)| Reference { slot, inner: None });
    if first.is_none() && !model.is_static && model.nested.is_empty() {
        return Err(node.error("a model that moves needs a link").cure("add a <link>, or make it <static>"));
    }
    Ok(first)
}

/// Orders slots so that each comes after the one that it depends on. The error is a slot on a cycle.
fn dependency_order(count: usize, needs: impl Fn(usize) -> Option<usize>) -> std::result::Result<Vec<usize>, usize> {
    let mut order = Vec::with_capacity(count);
    let mut reached_from = vec![None; count];
    for start in 0..count {
        let chain = order.len();
        for slot in std::iter::successors(Some(start), |&slot| needs(slot)) {
            match reached_from[slot] {
                Some(from) if from == start => return Err(slot),
                Some(_) => break,
                None => reached_from[slot] = Some(start),
            }
            order.push(slot);
        }
        order[chain..].reverse();
    }
    Ok(order)
}
