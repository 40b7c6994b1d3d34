//! Writes states without tearing joints. The engine keeps a pose for every body, so whatever hangs on a body that is
//! moved must be moved with it.

use std::collections::BTreeSet;

use taut_scene::{Assembly, AxisId, Body, BodyKind, BodyState, Joint, JointKind, JointState, Link, Pose, Scene};
use taut_scene::{SimError, Vec3};

use crate::engine::{Engine, JointAxis};

/// The most that a joint is turned between two counts of its turns, in rad: under half a turn.
const STRIDE: f64 = 3.0;
/// The longest turn that one call makes, in rad. It takes time in proportion.
const LONGEST_TURN: f64 = 1e6;
/// The move by which a joint's rates are turned into velocities, in m or rad. It leaves an error of about 1e-10.
const NUDGE: f64 = 1e-6;

/// How the engine's bodies, here called carriers, are joined. Each carries one or more of the scene's.
pub struct Linkage {
    assembly: Assembly,
    /// For each carrier, one of the scene's bodies on it.
    riders: Vec<usize>,
    /// For each carrier, its joints: their indices in the scene and in the assembly.
    joints: Vec<Vec<(usize, usize)>>,
}

/// A new position or rate for one axis.
#[derive(Clone, Copy)]
pub struct AxisChange {
    pub id: AxisId,
    pub position: Option<f64>,
    pub velocity: Option<f64>,
}

/// A frame, with the velocity of its origin and its spin.
#[derive(Clone, Copy, Default)]
struct Moving {
    pose: Pose,
    linear: Vec3,
    angular: Vec3,
}

impl Moving {
    /// The motion in the world of a frame that moves as `inner` does within this one.
    fn then(self, inner: Self) -> Self {
        let turned = |vector| self.pose.rotation.rotate(vector);
        Self {
            pose: self.pose * inner.pose,
            linear: self.linear + self.angular.cross(turned(inner.pose.position)) + turned(inner.linear),
            angular: self.angular + turned(inner.angular),
        }
    }

    fn inverse(self) -> Self {
        let back = |vector| self.pose.rotation.inverse().rotate(vector);
        Self {
            pose: self.pose.inverse(),
            linear: back(self.angular.cross(self.pose.position) - self.linear),
            angular: -back(self.angular),
        }
    }
}

/// How the child moves within the parent when the joint's axes have these states. `now` gives what they leave open.
fn posed(joint: &Joint, now: Pose, states: &[JointState]) -> Result<Moving, SimError> {
    let mut alone = Scene::default();
    alone.add_body(Body::dynamic(""));
    alone.joints.push(joint.clone());
    (alone.bodies[0].pose, alone.joints[0].parent, alone.joints[0].child) = (now, None, 0);
    if states.len() > 1 {
        // Axes are set one at a time. From zero, a ball joint's never pass half a turn on the way.
        alone.bodies[0].pose = joint.parent_frame * joint.child_frame.inverse();
        alone.joints[0].axes.iter_mut().for_each(|axis| axis.start = 0.0);
    }
    let mut after = |time: f64| {
        for (axis, state) in states.iter().enumerate() {
            alone.set_joint_position(AxisId { joint: 0, axis }, state.position + state.velocity * time)?;
        }
        Ok::<_, SimError>(alone.bodies[0].pose)
    };
    let (pose, fastest) = (after(0.0)?, states.iter().map(|state| state.velocity.abs()).fold(0.0, f64::max));
    if let (JointKind::Ball, [x, y, z]) = (joint.kind, states) {
        // Its rates are the parts of the spin, not the derivatives of its positions.
        let angular = joint.parent_frame.rotation.rotate(Vec3::new(x.velocity, y.velocity, z.velocity));
        return Ok(Moving { pose, linear: angular.cross(pose.position - joint.parent_frame.position), angular });
    }
    if fastest < f64::MIN_POSITIVE {
        return Ok(Moving { pose, ..Moving::default() });
    }
    let (before, ahead, rate) = (after(-NUDGE / fastest)?, after(NUDGE / fastest)?, fastest / (2.0 * NUDGE));
    let turn = (ahead.rotation * before.rotation.inverse()).to_rotation_vector();
    Ok(Moving { pose, linear: (ahead.position - before.position) * rate, angular: turn * rate })
}

impl Linkage {
    pub fn new(scene: &Scene) -> Result<Self, SimError> {
        let mut assembly = Assembly::new(scene)?;
        assembly.scene.bodies.iter_mut().for_each(|body| body.colliders = Vec::new());
        let count = assembly.scene.bodies.len();
        let (mut riders, mut joints) = (vec![0; count], vec![Vec::new(); count]);
        for (body, link) in assembly.links.iter().enumerate().rev() {
            riders[link.body] = body;
        }
        for (source, index) in
            assembly.joints.iter().enumerate().filter_map(|(source, index)| Some((source, (*index)?)))
        {
            let joint = &assembly.scene.joints[index];
            joint.parent.into_iter().chain([joint.child]).for_each(|carrier| joints[carrier].push((source, index)));
        }
        Ok(Self { assembly, riders, joints })
    }

    /// Whether the two sides of a scene's joint are different carriers.
    pub fn can_move(&self, joint: usize) -> bool {
        self.assembly.joints[joint].is_some()
    }

    fn link(&self, carrier: usize) -> Link {
        self.assembly.links[self.riders[carrier]]
    }

    /// From a carrier's origin to its centre of mass, along the world's axes.
    fn arm(&self, carrier: usize, pose: Pose) -> Vec3 {
        pose.rotation.rotate(self.assembly.scene.bodies[carrier].inertial.map_or(Vec3::ZERO, |mass| mass.center))
    }

    fn moving(&self, carrier: usize, state: BodyState) -> Moving {
        let linear = state.linear_velocity - state.angular_velocity.cross(self.arm(carrier, state.pose));
        Moving { pose: state.pose, linear, angular: state.angular_velocity }
    }

    fn read(&self, engine: &dyn Engine, carrier: usize) -> Moving {
        self.moving(carrier, self.link(carrier).carrier_state(engine.body_state(self.riders[carrier])))
    }

    /// Moves these carriers as one rigid thing with a frame that goes from `old` to `new`.
    fn carry(&self, engine: &mut dyn Engine, carriers: &[usize], old: Moving, new: Moving) -> Result<(), SimError> {
        for &carrier in carriers {
            let Moving { mut pose, linear, angular } = new.then(old.inverse().then(self.read(engine, carrier)));
            pose.rotation = pose.rotation.normalized().unwrap_or_default();
            let linear_velocity = linear + angular.cross(self.arm(carrier, pose));
            let state = self.link(carrier).state(BodyState { pose, linear_velocity, angular_velocity: angular });
            engine.set_body_state(self.riders[carrier], state)?;
        }
        Ok(())
    }

    /// The carriers that are joined to `first`, itself included, but for one joint; and whether they are anchored.
    fn reach(&self, engine: &dyn Engine, first: usize, cut: Option<usize>) -> (Vec<usize>, bool) {
        let (mut found, mut seen, mut anchored, mut next) = (vec![first], BTreeSet::from([first]), false, 0);
        while let Some(&carrier) = found.get(next) {
            for &(_, index) in
                self.joints[carrier].iter().filter(|&&(source, index)| Some(index) != cut && engine.holds(source))
            {
                let joint = &self.assembly.scene.joints[index];
                match if joint.child == carrier { joint.parent } else { Some(joint.child) } {
                    Some(other) if other == first => {}
                    Some(other) if self.is_dynamic(other) => found.extend(seen.insert(other).then_some(other)),
                    _ => anchored = true,
                }
            }
            next += 1;
        }
        (found, anchored)
    }

    fn is_dynamic(&self, carrier: usize) -> bool {
        self.assembly.scene.bodies[carrier].kind == BodyKind::Dynamic
    }

    /// Gives the scene's bodies new states. The rest of a free linkage follows the first of them that is part of it.
    pub fn set_bodies(&self, engine: &mut dyn Engine, states: &[(usize, BodyState)]) -> Result<(), SimError> {
        let named: BTreeSet<usize> = states.iter().map(|&(body, _)| self.assembly.links[body].body).collect();
        let (mut written, mut carried) = (BTreeSet::new(), BTreeSet::new());
        for &(body, state) in states {
            let link = self.assembly.links[body];
            if state == engine.body_state(body) || !written.insert(link.body) {
                continue;
            }
            let old = self.read(engine, link.body);
            engine.set_body_state(body, state)?;
            if !carried.contains(&link.body) {
                let (mut others, anchored) = self.reach(engine, link.body, None);
                carried.extend(others.iter().copied());
                others.retain(|carrier| !anchored && !named.contains(carrier));
                let new = self.read(engine, link.body);
                self.carry(engine, &others, old, new)?;
            }
        }
        Ok(())
    }

    /// The side of a joint that is free to move, and whether it is the child's.
    fn free_side(&self, engine: &dyn Engine, index: usize) -> Result<(Vec<usize>, bool), SimError> {
        let joint = &self.assembly.scene.joints[index];
        let side = |end: Option<usize>, other: Option<usize>| {
            let (side, anchored) = self.reach(engine, end.filter(|&end| self.is_dynamic(end))?, Some(index));
            (!anchored && other.is_none_or(|other| !side.contains(&other))).then_some(side)
        };
        let (child, parent) = (Some(joint.child), joint.parent);
        let found = side(child, parent).map(|side| (side, true)).or_else(|| Some((side(parent, child)?, false)));
        found.ok_or_else(|| {
            let name = &joint.name;
            SimError::new(format!("joint `{name}` is part of a closed loop; drive it there, or set the bodies instead"))
        })
    }

    /// The changes, and those that couplings force on axes that are not named.
    fn with_coupled(scene: &Scene, changes: &[AxisChange]) -> Vec<AxisChange> {
        let (mut all, mut next) = (changes.to_vec(), 0);
        while let Some(&change) = all.get(next) {
            for coupling in &scene.couplings {
                let (id, ratio, offset) = match change.id {
                    id if id == coupling.leader => (coupling.follower, coupling.ratio, coupling.offset),
                    id if id == coupling.follower && coupling.ratio != 0.0 => {
                        (coupling.leader, 1.0 / coupling.ratio, -coupling.offset / coupling.ratio)
                    }
                    _ => continue,
                };
                if all.iter().all(|named| named.id != id) {
                    let position = change.position.map(|position| ratio * position + offset);
                    all.push(AxisChange { id, position, velocity: change.velocity.map(|velocity| ratio * velocity) });
                }
            }
            next += 1;
        }
        all
    }

    /// Sets joints by moving everything on their free sides. If one is refused, none has moved.
    pub fn set_joints(&self, engine: &mut dyn Engine, scene: &Scene, changes: &[AxisChange]) -> Result<(), SimError> {
        let mut changes = Self::with_coupled(scene, changes);
        changes.sort_by_key(|change| change.id.joint);
        let mut moves = Vec::new();
        for changes in changes.chunk_by(|a, b| a.id.joint == b.id.joint) {
            let joint = changes[0].id.joint;
            let from: Vec<_> = (0..).map_while(|axis| engine.joint_state(AxisId { joint, axis })).collect();
            let Some(index) = self.assembly.joints[joint].filter(|_| engine.holds(joint)) else { continue };
            let mut to = from.clone();
            for change in changes {
                let state = &mut to[change.id.axis];
                state.position = change.position.unwrap_or(state.position);
                state.velocity = change.velocity.unwrap_or(state.velocity);
            }
            let turning = scene.joints[joint].kind.turning_axes();
            let turns = (0..to.len()).filter(|&axis| turning[axis]).map(|axis| to[axis].position - from[axis].position);
            let turn = turns.map(f64::abs).fold(0.0, f64::max);
            if turn > LONGEST_TURN {
                let name = &scene.joints[joint].name;
                return Err(SimError::new(format!(
                    "joint `{name}` would turn by {turn:e} rad; give a position within {LONGEST_TURN:e} rad of its own"
                )));
            }
            moves.push((
                changes[0].id,
                index,
                self.free_side(engine, index)?,
                from,
                to,
                (turn / STRIDE).ceil().max(1.0),
            ));
        }
        for (id, index, (side, is_child), from, to, strides) in moves {
            let joint = &self.assembly.scene.joints[index];
            for stride in (0..strides as u32).rev() {
                let left = f64::from(stride) / strides;
                let between = |(from, to): (&JointState, &JointState)| {
                    JointState::new(to.position + (from.position - to.position) * left, to.velocity)
                };
                let states: Vec<_> = from.iter().zip(&to).map(between).collect();
                let parent = joint.parent.map_or_else(Moving::default, |parent| self.read(engine, parent));
                let child = self.read(engine, joint.child);
                let inner = posed(joint, parent.pose.to_local(child.pose), &states)?;
                let (old, new) =
                    if is_child { (child, parent.then(inner)) } else { (parent, child.then(inner.inverse())) };
                self.carry(engine, &side, old, new)?;
                if joint.kind != JointKind::Slider {
                    engine.recount_turns(JointAxis { id, kind: joint.kind })?;
                }
            }
        }
        Ok(())
    }
}
