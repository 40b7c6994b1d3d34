//! Changes to a whole scene.

use std::collections::BTreeSet;

use crate::{Axis, Body, BodyKind, Bounds, Filter, Geometry, JointKind, Pose, Scene, SimError};

/// The gap that [`Scene::add_ground`] leaves, in m: nothing starts in overlap, and nothing falls far.
const GROUND_GAP: f64 = 1e-3;

/// Something that an ideal mechanism lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effect {
    /// Between colliders.
    #[default]
    Contacts,
    /// Of bodies, joints and tendons, and fluid drag.
    Damping,
    /// In joints.
    Friction,
    /// Of the positions and speeds of joints, and the lengths of tendons.
    Limits,
    /// In joints and tendons.
    Springs,
    /// Between joints.
    Couplings,
}

impl Effect {
    /// Every effect.
    pub const ALL: [Self; 6] =
        [Self::Contacts, Self::Damping, Self::Friction, Self::Limits, Self::Springs, Self::Couplings];

    /// The name that flags use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Contacts => "contacts",
            Self::Damping => "damping",
            Self::Friction => "friction",
            Self::Limits => "limits",
            Self::Springs => "springs",
            Self::Couplings => "couplings",
        }
    }
}

impl Scene {
    /// Makes a joint rigid where it now stands. Its axes stay, with equal limits, and go on reporting their positions.
    ///
    /// # Panics
    /// If `joint` is not the index of a joint.
    pub fn lock_joint(&mut self, joint: usize) {
        let offset = self.offset_of(&self.joints[joint]);
        let joint = &mut self.joints[joint];
        if !joint.kind.axes_fix_the_offset() {
            joint.kind = JointKind::Weld;
            joint.parent_frame = joint.parent_frame * offset;
        }
        let positions = joint.positions(offset).into_iter().take(joint.kind.axis_count());
        joint.axes = positions.map(|at| Axis { start: at, ..Axis::limited(at, at) }).collect();
    }

    /// Welds the root of each free linkage to the world. A scene with no joints has its first body welded.
    pub fn fix_bases(&mut self) {
        let mut sets = self.linkages(|_| true);
        let mut anchored = BTreeSet::from([sets.find(self.bodies.len())]);
        let children: BTreeSet<usize> = self.joints.iter().map(|joint| joint.child).collect();
        let mut parents: Vec<usize> = self.joints.iter().filter_map(|joint| joint.parent).collect();
        parents.sort_by_key(|parent| (children.contains(parent), *parent));
        if self.joints.is_empty() {
            parents.extend(self.bodies.iter().position(|body| body.kind == BodyKind::Dynamic));
        }
        let mut names: BTreeSet<String> = self.joints.iter().map(|joint| joint.name.clone()).collect();
        for root in parents {
            if anchored.insert(sets.find(root)) && self.bodies[root].kind == BodyKind::Dynamic {
                let name = unused_name("fixed_base", |name| names.contains(name));
                names.insert(name.clone());
                self.join(name, JointKind::Weld, None, root, self.bodies[root].pose);
            }
        }
    }

    /// Lays a level floor 1 mm under the lowest collider, or under the lowest body if there is none.
    pub fn add_ground(&mut self) {
        let shapes = self.bodies.iter().filter_map(Body::bounds).reduce(Bounds::union);
        let bounds = shapes.or_else(|| Bounds::around(self.bodies.iter().map(|body| body.pose.position)));
        let height = bounds.map_or(0.0, |bounds| bounds.min.z - GROUND_GAP);
        let name = unused_name("ground", |name| self.body_index(name).is_some());
        self.add_body(Body::fixed(name).with_position([0.0, 0.0, height]).with_collider(Geometry::Plane));
    }

    /// Leaves the textbook mechanism: no contacts, damping, joint friction, limits, springs or couplings.
    ///
    /// A distance joint, and a locked axis among several, keep their limits, which are what the joint is made of.
    pub fn make_ideal(&mut self) {
        Effect::ALL.into_iter().for_each(|effect| self.leave_out(effect));
    }

    /// Removes one of the things that [`make_ideal`](Self::make_ideal) does.
    pub fn leave_out(&mut self, effect: Effect) {
        let axes = self.joints.iter_mut().flat_map(|joint| &mut joint.axes);
        match effect {
            Effect::Contacts => {
                let colliders = self.bodies.iter_mut().flat_map(|body| &mut body.colliders);
                colliders.for_each(|collider| collider.filter = Filter::NONE);
            }
            Effect::Damping => {
                axes.for_each(|axis| axis.damping = 0.0);
                for body in &mut self.bodies {
                    body.linear_damping = 0.0;
                    body.angular_damping = 0.0;
                }
                self.rig.tendons.iter_mut().for_each(|tendon| tendon.damping = 0.0);
                self.rig.drag_boxes.clear();
            }
            Effect::Friction => axes.for_each(|axis| axis.friction = 0.0),
            Effect::Limits => self.remove_limits(),
            Effect::Springs => {
                axes.for_each(|axis| axis.spring = None);
                self.rig.tendons.iter_mut().for_each(|tendon| tendon.stiffness = 0.0);
            }
            Effect::Couplings => self.couplings.clear(),
        }
    }

    fn remove_limits(&mut self) {
        self.couplings.retain(|coupling| coupling.play == 0.0);
        let in_tendons = self.rig.tendons.iter().flat_map(|tendon| &tendon.transmission);
        let in_tendons: BTreeSet<usize> = in_tendons.map(|term| term.0.joint).collect();
        for (index, joint) in self.joints.iter_mut().enumerate() {
            if let JointKind::Cone { swing } = &mut joint.kind {
                *swing = std::f64::consts::PI;
            }
            let is_rope = joint.kind == JointKind::Distance && !in_tendons.contains(&index);
            for axis in &mut joint.axes {
                axis.speed_limit = f64::INFINITY;
                let shapes_the_joint = axis.lower == axis.upper && joint.kind.axis_count() > 1;
                if !shapes_the_joint && !is_rope {
                    axis.lower = Axis::FREE.lower;
                    axis.upper = Axis::FREE.upper;
                }
            }
        }
    }

    /// Adds another scene's bodies, joints, couplings, rig and hair, with its origin at `pose` and `prefix` before each name.
    pub fn append(&mut self, other: Scene, pose: Pose, prefix: &str) -> Result<(), SimError> {
        let first_body = self.bodies.len();
        let first_joint = self.joints.len();
        let first_group = self.unused_group();
        for mut body in other.bodies {
            body.name.insert_str(0, prefix);
            body.pose = pose * body.pose;
            body.linear_velocity = pose.rotation.rotate(body.linear_velocity);
            body.angular_velocity = pose.rotation.rotate(body.angular_velocity);
            body.group = body.group.map(|group| group.wrapping_add(first_group));
            self.bodies.push(body);
        }
        for mut joint in other.joints {
            joint.name.insert_str(0, prefix);
            joint.child += first_body;
            match &mut joint.parent {
                Some(parent) => *parent += first_body,
                None => joint.parent_frame = pose * joint.parent_frame,
            }
            self.joints.push(joint);
        }
        for mut coupling in other.couplings {
            coupling.shift(first_joint);
            self.couplings.push(coupling);
        }
        self.rig.append(other.rig, [first_body, first_joint], pose, prefix);
        for mut patch in other.hair {
            patch.name.insert_str(0, prefix);
            match &mut patch.body {
                Some(body) => *body += first_body,
                None => patch.pose = pose * patch.pose,
            }
            self.hair.push(patch);
        }
        let own_rule = self.filter_rule;
        if other.filter_rule == own_rule {
            return Ok(());
        }
        self.unify_filters(|body| if body < first_body { own_rule } else { other.filter_rule })
    }

    /// A collision group above every one in use.
    #[doc(hidden)]
    pub fn unused_group(&self) -> u32 {
        self.bodies.iter().filter_map(|body| body.group).max().map_or(0, |group| group.wrapping_add(1))
    }
}

fn unused_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    let mut count = 1;
    while taken(&name) {
        count += 1;
        name = format!("{wanted}_{count}");
    }
    name
}
