//! Forward kinematics for a running scene.
//!
//! The engine works in maximal coordinates, with a pose for every body. So setting a joint means moving every body on
//! its free side, and moving a body means moving whatever hangs on it.

use std::collections::{BTreeMap, BTreeSet};

use crate::spatial::MovingFrame;
use crate::{
    AxisChange, AxisId, Body, BodyKind, BodyState, Coupling, Engine, Inertial, Joint, JointState, LinkFrame, Pose,
    SimError, Twist, Vec3,
};

/// The longest turn that one call makes, in rad. Far past it, `f32` cannot tell one turn from the next.
const LONGEST_TURN: f64 = 1e6;

/// How the merged bodies of a scene are joined.
///
/// A *link* is one of the scene's bodies, and a *body* is a merged one. Joints have the scene's indices.
#[derive(Clone, Default)]
pub struct Articulation {
    links: Vec<LinkFrame>,
    /// Each link's own mass, and whether the scene lets forces move it.
    masses: Vec<(Inertial, bool)>,
    bodies: Vec<Node>,
    ends: Vec<JointEnds>,
    /// Between merged bodies; `None` if a joint's two sides were merged.
    joints: Vec<Option<Joint>>,
    couplings: Vec<Coupling>,
}

/// The links that a joint is between.
#[derive(Clone, Copy)]
pub struct JointEnds {
    /// `None` is the world.
    pub parent: Option<usize>,
    pub child: usize,
    /// In m in the child's frame.
    pub anchor: Vec3,
    /// Whether the engine has no joint for it, since neither side can move against the other.
    pub is_merged: bool,
}

#[derive(Clone)]
struct Node {
    /// It is read and written through the first. A dynamic body has that one's frame.
    links: Vec<usize>,
    /// Its centre of mass in its own frame, in m.
    center: Vec3,
    is_dynamic: bool,
    joints: Vec<usize>,
}

/// What [`Articulation::forward_kinematics`] finds.
#[derive(Default)]
pub struct Configuration {
    /// A state for one link of each merged body that moves.
    pub links: Vec<(usize, BodyState)>,
    /// The angle of each free rotational axis of the joints that were set. Poses alone do not tell its whole turns.
    pub angles: Vec<(AxisId, f64)>,
}

/// The bodies that move when a joint is set.
struct FreeSide {
    bodies: Vec<usize>,
    holds_child: bool,
}

impl Articulation {
    /// Appends merged bodies and the links on them, whose `body` counts from the first of these bodies. Each link
    /// comes with its own mass and kind.
    pub fn add_bodies(&mut self, bodies: &[Body], links: impl IntoIterator<Item = (LinkFrame, Inertial, BodyKind)>) {
        let first_body = self.bodies.len();
        self.bodies.extend(bodies.iter().map(|body| Node {
            links: Vec::new(),
            center: body.inertial.map_or(Vec3::ZERO, |inertial| inertial.center),
            is_dynamic: body.kind == BodyKind::Dynamic,
            joints: Vec::new(),
        }));
        for (link, inertial, kind) in links {
            let body = first_body + link.body;
            self.bodies[body].links.push(self.links.len());
            self.links.push(LinkFrame { body, ..link });
            self.masses.push((inertial, kind == BodyKind::Dynamic));
        }
    }

    /// Appends the scene's next joint, as it lies between links, and between merged bodies unless its two sides were
    /// merged.
    pub fn add_joint(&mut self, source: &Joint, joint: Option<&Joint>) {
        let anchor = source.child_frame.position;
        self.ends.push(JointEnds { parent: source.parent, child: source.child, anchor, is_merged: joint.is_none() });
        if let Some(joint) = joint {
            for body in joint.parent.into_iter().chain([joint.child]) {
                self.bodies[body].joints.push(self.joints.len());
            }
        }
        self.joints.push(joint.cloned());
    }

    /// Appends couplings between the scene's joints.
    pub fn add_couplings(&mut self, couplings: &[Coupling]) {
        self.couplings.extend_from_slice(couplings);
    }

    /// Where each of the scene's bodies lies on a merged one.
    pub fn links(&self) -> &[LinkFrame] {
        &self.links
    }

    /// One of the [`links`](Self::links), or an error that names the index.
    pub fn link(&self, link: usize) -> Result<LinkFrame, SimError> {
        let unknown = || SimError::new(format!("there is no body {link}; give an index below {}", self.links.len()));
        self.links.get(link).copied().ok_or_else(unknown)
    }

    /// The number of merged bodies.
    pub fn body_count(&self) -> usize {
        self.bodies.len()
    }

    /// The links of a merged body.
    pub fn links_of(&self, body: usize) -> &[usize] {
        &self.bodies[body].links
    }

    /// The links that each joint is between.
    pub fn ends(&self) -> &[JointEnds] {
        &self.ends
    }

    /// Whether the scene made a link dynamic, whatever it has been merged with.
    pub fn is_dynamic_link(&self, link: usize) -> bool {
        self.masses[link].1
    }

    /// A link's own mass.
    pub fn inertial(&self, link: usize) -> Inertial {
        self.masses[link].0
    }

    /// A merged body's centre of mass in the world.
    pub fn center(&self, engine: &dyn Engine, body: usize) -> Vec3 {
        self.frame(engine, body).pose.transform_point(self.bodies[body].center)
    }

    /// The mass of the dynamic body that a link is part of, in that body's frame, if the link had this one.
    pub fn merged_inertial_with(&self, link: usize, inertial: Inertial) -> Inertial {
        let links = &self.bodies[self.links[link].body].links;
        let of = |member: usize| if member == link { inertial } else { self.inertial(member) };
        links[1..].iter().fold(of(links[0]), |sum, &member| sum + of(member).transformed(self.links[member].frame))
    }

    /// Gives a link another mass, and follows the shift of its body's centre of mass.
    pub fn set_inertial(&mut self, link: usize, inertial: Inertial) {
        self.masses[link].0 = inertial;
        let body = self.links[link].body;
        if self.bodies[body].is_dynamic {
            self.bodies[body].center = self.merged_inertial_with(link, inertial).center;
        }
        let node = &self.bodies[body];
        for &member in &node.links {
            let link = &mut self.links[member];
            link.arm = link.frame.transform_point(self.masses[member].0.center) - node.center;
        }
    }

    /// Does the work of [`Engine::set_body_states`].
    pub fn set_body_states(&self, engine: &mut dyn Engine, states: &[(usize, BodyState)]) -> Result<(), SimError> {
        let bodies = states.iter().map(|&(link, _)| Ok(self.link(link)?.body));
        let listed: BTreeSet<usize> = bodies.collect::<Result<_, SimError>>()?;
        let mut written = BTreeSet::new();
        let mut reached = BTreeSet::new();
        for &(link, state) in states {
            let body = self.links[link].body;
            if state == engine.body_state(link) || !written.insert(body) {
                continue;
            }
            let old = self.frame(engine, body);
            engine.set_body_state(link, state)?;
            if reached.contains(&body) {
                continue;
            }
            let (linkage, is_anchored) = self.connected(engine, body, None);
            reached.extend(linkage.iter().copied());
            if is_anchored {
                continue;
            }
            let new = self.frame(engine, body);
            for other in linkage.into_iter().filter(|other| !listed.contains(other)) {
                let moved = new.compose(old.inverse().compose(self.frame(engine, other)));
                engine.set_body_state(self.bodies[other].links[0], self.link_state(other, moved))?;
            }
        }
        Ok(())
    }

    /// The states that give joints these positions and velocities, as [`Engine::set_joint_states`] describes.
    pub fn forward_kinematics(&self, engine: &dyn Engine, changes: &[AxisChange]) -> Result<Configuration, SimError> {
        changes.iter().try_for_each(|change| self.check(engine, change))?;
        let mut changes = self.with_coupled(changes);
        changes.sort_by_key(|change| change.id.joint);
        let mut configuration = Configuration::default();
        let mut moved = BTreeMap::new();
        for changes in changes.chunk_by(|a, b| a.id.joint == b.id.joint) {
            let index = changes[0].id.joint;
            let Some(joint) = self.joints[index].as_ref().filter(|_| engine.is_joint_active(index)) else { continue };
            let states = changed_states(engine, joint, changes)?;
            let side = self.free_side(engine, index, joint)?;

            let frame = |body: usize| moved.get(&body).copied().unwrap_or_else(|| self.frame(engine, body));
            let parent = joint.parent.map(frame).unwrap_or_default();
            let child = frame(joint.child);
            let relative = child_in_parent(joint, &states, joint.offset(parent.pose, child.pose));
            let old = if side.holds_child { child } else { parent };
            let new = if side.holds_child { parent.compose(relative) } else { child.compose(relative.inverse()) };
            for body in side.bodies {
                let frame = moved.entry(body).or_insert_with(|| self.frame(engine, body));
                *frame = new.compose(old.inverse().compose(*frame));
                frame.pose.rotation = frame.pose.rotation.normalized().unwrap_or_default();
            }
            for (axis, dof) in joint.kind.dofs().iter().enumerate() {
                if dof.is_rotation() && joint.axes[axis].lower < joint.axes[axis].upper {
                    configuration.angles.push((AxisId { joint: index, axis }, states[axis].position));
                }
            }
        }
        for (body, frame) in moved {
            configuration.links.push((self.bodies[body].links[0], self.link_state(body, frame)));
        }
        Ok(configuration)
    }

    fn check(&self, engine: &dyn Engine, change: &AxisChange) -> Result<(), SimError> {
        let AxisId { joint: index, axis } = change.id;
        let Some(joint) = self.joints.get(index) else {
            return Err(SimError::new(format!("there is no joint {index}; give an index below {}", self.joints.len())));
        };
        let exists =
            joint.as_ref().map_or_else(|| engine.joint_state(change.id).is_some(), |joint| axis < joint.axes.len());
        if !exists {
            return Err(SimError::new(format!("joint {index} has no axis {axis}; name one of its free axes")));
        }
        match change.position.into_iter().chain(change.velocity).find(|value| !value.is_finite()) {
            Some(value) => Err(SimError::new(format!("joint {index} cannot be set to {value}; give a finite number"))),
            None => Ok(()),
        }
    }

    /// The changes, and those that couplings force on axes that are not listed.
    fn with_coupled(&self, changes: &[AxisChange]) -> Vec<AxisChange> {
        let mut all = changes.to_vec();
        let mut next = 0;
        while let Some(&change) = all.get(next) {
            for coupling in &self.couplings {
                let Some((id, _)) = coupling.other_side(change.id, 0.0) else { continue };
                if all.iter().all(|listed| listed.id != id) {
                    // Velocities obey the coupling's equation without its offset.
                    let rates = Coupling { offset: 0.0, ..*coupling };
                    let across =
                        |coupling: &Coupling, value: Option<f64>| Some(coupling.other_side(change.id, value?)?.1);
                    all.push(AxisChange {
                        id,
                        position: across(coupling, change.position),
                        velocity: across(&rates, change.velocity),
                    });
                }
            }
            next += 1;
        }
        all
    }

    /// The child's side if nothing else holds it, or else the parent's.
    fn free_side(&self, engine: &dyn Engine, index: usize, joint: &Joint) -> Result<FreeSide, SimError> {
        let side = |end: Option<usize>, other: Option<usize>| {
            let end = end.filter(|&end| self.bodies[end].is_dynamic)?;
            let (bodies, is_anchored) = self.connected(engine, end, Some(index));
            let is_free = !is_anchored && other.is_none_or(|other| !bodies.contains(&other));
            is_free.then_some(FreeSide { bodies, holds_child: end == joint.child })
        };
        let child = Some(joint.child);
        side(child, joint.parent).or_else(|| side(joint.parent, child)).ok_or_else(|| {
            let name = &joint.name;
            SimError::new(format!("joint `{name}` is part of a closed loop; drive it there, or set the bodies instead"))
        })
    }

    /// The bodies that active joints other than `cut` connect to `first`, itself included, and whether any of them is
    /// joined to something that forces do not move.
    fn connected(&self, engine: &dyn Engine, first: usize, cut: Option<usize>) -> (Vec<usize>, bool) {
        let mut found = vec![first];
        let mut seen = BTreeSet::from([first]);
        let mut is_anchored = false;
        let mut next = 0;
        while let Some(&body) = found.get(next) {
            let active =
                self.bodies[body].joints.iter().filter(|&&index| Some(index) != cut && engine.is_joint_active(index));
            for joint in active.filter_map(|&index| self.joints[index].as_ref()) {
                match if joint.child == body { joint.parent } else { Some(joint.child) } {
                    Some(other) if other == first => {}
                    Some(other) if self.bodies[other].is_dynamic => found.extend(seen.insert(other).then_some(other)),
                    _ => is_anchored = true,
                }
            }
            next += 1;
        }
        (found, is_anchored)
    }

    /// A body's own frame, as it now moves in the world.
    fn frame(&self, engine: &dyn Engine, body: usize) -> MovingFrame {
        let center = self.bodies[body].center;
        let link = self.bodies[body].links[0];
        let state = self.links[link].merged_state(engine.body_state(link));
        let linear = state.linear_velocity - state.angular_velocity.cross(state.pose.rotation.rotate(center));
        MovingFrame { pose: state.pose, twist: Twist { linear, angular: state.angular_velocity } }
    }

    /// The state of a body's first link, when the body's own frame moves like this.
    fn link_state(&self, body: usize, frame: MovingFrame) -> BodyState {
        let center = self.bodies[body].center;
        let link = self.bodies[body].links[0];
        let pose = Pose::new(frame.pose.position, frame.pose.rotation.normalized().unwrap_or_default());
        let linear_velocity = frame.twist.linear + frame.twist.angular.cross(pose.rotation.rotate(center));
        self.links[link].state(BodyState { pose, linear_velocity, angular_velocity: frame.twist.angular })
    }
}

/// The states of all of a joint's axes after changes to some of them.
fn changed_states(engine: &dyn Engine, joint: &Joint, changes: &[AxisChange]) -> Result<Vec<JointState>, SimError> {
    let index = changes[0].id.joint;
    let before: Vec<_> = (0..).map_while(|axis| engine.joint_state(AxisId { joint: index, axis })).collect();
    let mut states = before.clone();
    for change in changes {
        let axis = change.id.axis;
        let state = &mut states[axis];
        state.position = change.position.unwrap_or(state.position);
        state.velocity = change.velocity.unwrap_or(state.velocity);
        let turn = (state.position - before[axis].position).abs();
        if joint.kind.dofs()[axis].is_rotation() && turn > LONGEST_TURN {
            let name = &joint.name;
            return Err(SimError::new(format!(
                "joint `{name}` would turn by {turn:e} rad; give a position within {LONGEST_TURN:e} rad of its own"
            )));
        }
    }
    Ok(states)
}

/// How the child's frame moves within the parent's: X = P · offset(q) · C⁻¹, where the offset's twist is J(q) q̇.
/// What the axes leave open keeps the value that it has at the offset `now`, and comes to rest.
fn child_in_parent(joint: &Joint, states: &[JointState], now: Pose) -> MovingFrame {
    let positions = std::array::from_fn(|axis| states.get(axis).map_or(0.0, |state| state.position));
    let mut offset = MovingFrame::at_rest(joint.kind.offset_at(positions, now));
    for (column, state) in joint.kind.jacobian(positions, now).into_iter().zip(states) {
        offset.twist.linear += column.linear * state.velocity;
        offset.twist.angular += column.angular * state.velocity;
    }
    MovingFrame::at_rest(joint.parent_frame).compose(offset).compose(MovingFrame::at_rest(joint.child_frame.inverse()))
}
