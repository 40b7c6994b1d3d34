//! A model or a world in its own frame, and the names within it.

use std::collections::HashMap;
use std::rc::Rc;

use taut_scene::{AxisId, Body, Coupling, Joint, Pose, Rig};

use super::joint::Gearbox;
use super::state::Start;
use crate::xml::Field;
use crate::{Loaded, Result};

/// Bodies and joints are numbered within the model: its own first, then those of each nested model in turn.
#[derive(Default)]
pub(super) struct Model {
    pub name: String,
    pub is_world: bool,
    pub is_static: bool,
    pub self_collide: bool,
    /// The pose that its own file gives it, and the frame that this pose places.
    pub default_placement: (Pose, Pose),
    /// Each link, and whether it says that it collides with the model's other links.
    pub links: Vec<(Body, Option<bool>)>,
    /// Each joint, and its type as the file spells it.
    pub joints: Vec<(Joint, &'static str)>,
    pub couplings: Vec<Coupling>,
    /// Its sensors and cameras.
    pub rig: Rig,
    pub gearboxes: Vec<Gearbox>,
    pub starts: Vec<Start>,
    pub nested: Vec<Nested>,
    /// Everything that has a frame. The first is the model itself.
    pub slots: Vec<Slot>,
    pub names: HashMap<String, Member>,
    /// What it holds, nested models included.
    pub totals: Totals,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub bodies: usize,
    pub joints: usize,
    /// Links, joints, models and shapes: what laying it out will copy.
    pub parts: usize,
    /// The depth of the models within it.
    pub depth: usize,
}

/// One use of a model within another.
pub(super) struct Nested {
    /// `None` for a merged model, whose members join the outer model's names.
    pub name: Option<String>,
    pub model: Rc<Model>,
    pub pose: Pose,
    pub is_static: bool,
    /// Whether a joint of the outer model reaches into it, which makes the two one mechanism.
    pub is_jointed: bool,
    pub first_body: usize,
    pub first_joint: usize,
    /// Starting states that the `<include>` adds.
    pub starts: Vec<Start>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub frame: Frame,
    pub nested: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub slot: usize,
    /// Whether the name belongs to something inside the merged model at the slot.
    pub is_merged: bool,
}

/// A named frame, in a model's coordinates and numbering.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub pose: Pose,
    /// The index and pose of the link that carries it; `None` for the world.
    pub link: Option<(usize, Pose)>,
    /// If it is a joint's frame, that joint's index and its count of `<axis>` and `<axis2>`.
    pub joint: Option<(usize, usize)>,
}

/// Where a name leads: a slot, and for a name inside a nested model, the frame in that model's own terms.
#[derive(Clone, Copy, Default)]
pub(super) struct Reference {
    pub slot: usize,
    pub inner: Option<Frame>,
}

impl Nested {
    pub fn new(name: Option<String>, model: Rc<Model>) -> Self {
        let pose = Pose::IDENTITY;
        let is_static = model.is_static;
        Self { name, model, pose, is_static, is_jointed: false, first_body: 0, first_joint: 0, starts: Vec::new() }
    }

    /// One of its frames, in the outer model's terms.
    pub fn outward(&self, frame: Frame) -> Frame {
        Frame {
            pose: self.pose * frame.pose,
            link: frame.link.map(|(index, pose)| (self.first_body + index, self.pose * pose)),
            joint: frame.joint.map(|(index, axes)| (self.first_joint + index, axes)),
        }
    }
}

impl Model {
    /// A URDF robot, as SDFormat includes it.
    pub fn from_robot(robot: Loaded) -> Self {
        let scene = robot.scene;
        let mut model = Self { name: scene.name.clone(), ..Self::default() };
        let link = |index: usize| Some((index, scene.bodies[index].pose));
        model.slots.push(Slot { frame: Frame { link: link(0), ..Frame::default() }, nested: None });
        let joints = scene.joints.iter().enumerate().map(|(index, joint)| {
            let child = scene.bodies[joint.child].pose;
            (&joint.name, Frame { pose: child, link: link(joint.child), joint: Some((index, joint.axes.len().min(1))) })
        });
        let links = scene.bodies.iter().enumerate();
        let links = links.map(|(index, body)| (&body.name, Frame { pose: body.pose, link: link(index), joint: None }));
        for (name, frame) in joints.chain(links) {
            model.names.insert(name.clone(), Member { slot: model.slots.len(), is_merged: false });
            model.slots.push(Slot { frame, nested: None });
        }
        let bodies = scene.bodies.len();
        let joints = scene.joints.len();
        let shapes: usize = scene.bodies.iter().map(|body| body.colliders.len() + body.visuals.len()).sum();
        model.totals = Totals { bodies, joints, parts: bodies + joints + shapes, depth: 0 };
        model.links = scene
            .bodies
            .into_iter()
            .map(|body| (body.group.is_none(), body))
            .map(|(own, body)| (body, Some(own)))
            .collect();
        model.joints = scene.joints.into_iter().zip(robot.joint_types).collect();
        model.couplings = scene.couplings;
        model.totals.parts += scene.rig.sensors.len() + scene.rig.cameras.len();
        model.rig = scene.rig;
        model
    }

    fn locate(&self, name: &str) -> Option<Reference> {
        if name == if self.is_world { "world" } else { "__model__" } {
            return Some(Reference::default());
        }
        // Before version 1.8 a name could itself contain `::`, so the whole is tried before any prefix.
        let splits =
            name.match_indices("::").take(super::frames::MAX_DEPTH).map(|(at, _)| (&name[..at], Some(&name[at + 2..])));
        let mut splits = [(name, None)].into_iter().chain(splits);
        let (member, rest) = splits.find_map(|(head, rest)| Some((*self.names.get(head)?, rest)))?;
        let inner = match if member.is_merged { Some(name) } else { rest } {
            Some(inner) => Some(self.nested[self.slots[member.slot].nested?].model.find(inner)?),
            None => None,
        };
        Some(Reference { slot: member.slot, inner })
    }

    pub fn refer(&self, name: Field) -> Result<Reference> {
        self.locate(name.text()).ok_or_else(|| {
            let scope = if self.is_world { "the world".to_owned() } else { format!("model {:?}", self.name) };
            let cure = "check the spelling; write inner::name for something in a nested model";
            name.error(format!("{scope} has no link, joint, frame or model of this name")).cure(cure)
        })
    }

    /// The frame that a reference leads to. Its slot must have been resolved.
    pub fn frame_at(&self, reference: Reference) -> Frame {
        let slot = self.slots[reference.slot];
        slot.nested.zip(reference.inner).map_or(slot.frame, |(nested, inner)| self.nested[nested].outward(inner))
    }

    pub fn find(&self, name: &str) -> Option<Frame> {
        self.locate(name).map(|reference| self.frame_at(reference))
    }

    pub fn frame(&self, name: Field) -> Result<Frame> {
        self.refer(name).map(|reference| self.frame_at(reference))
    }

    /// The first or second axis of a named joint.
    pub fn axis(&self, joint: Field, axis: usize) -> Result<AxisId> {
        match self.frame(joint)?.joint {
            Some((index, axes)) if axis < axes => Ok(AxisId { joint: index, axis }),
            _ => Err(joint.error("this is not a joint with such an axis").cure("name a joint that turns or slides")),
        }
    }

    /// The index of a model that is nested directly in this one.
    pub fn nested_named(&self, name: &str) -> Option<usize> {
        self.names.get(name).filter(|member| !member.is_merged).and_then(|member| self.slots[member.slot].nested)
    }

    /// Notes that a joint of this model holds a body.
    pub fn mark_jointed(&mut self, body: usize) {
        if let Some(index) = self.nested.partition_point(|nested| nested.first_body <= body).checked_sub(1) {
            self.nested[index].is_jointed = !self.is_world;
        }
    }
}
