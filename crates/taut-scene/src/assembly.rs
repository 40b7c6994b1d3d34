//! Turns a scene into the bodies that an engine should really simulate.

use std::collections::HashMap;

use crate::union_find::UnionFind;
use crate::{Axis, AxisId, Body, BodyKind, BodyState, Coupling, Inertial, Mat3, Pose, Scene, SimError, Vec3};

/// A massless moving body gets this share of the mass and inertia of the median body in its linkage: too little to
/// change the motion by much, enough to keep the equations well scaled.
const PLACEHOLDER_FRACTION: f64 = 1e-3;

/// The mass of a massless body, in kg, if no body in its linkage has any.
const FALLBACK_MASS: f64 = 1e-3;

/// The radius of gyration, in m, of a body with nothing to take one from.
const FALLBACK_RADIUS: f64 = 0.01;

/// Where a link, which is one of a scene's bodies, lies on a merged body of its [`Assembly`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkFrame {
    /// The index of the merged body that it is part of.
    pub body: usize,
    /// Its frame within that body's frame.
    pub frame: Pose,
    /// From that body's centre of mass to its own, in m along that body's axes.
    pub arm: Vec3,
}

impl LinkFrame {
    /// A link that is the whole of a merged body.
    pub fn identity(body: usize) -> Self {
        Self { body, frame: Pose::IDENTITY, arm: Vec3::ZERO }
    }

    /// The link's state, from that of the merged body.
    pub fn state(&self, merged: BodyState) -> BodyState {
        if *self == Self::identity(self.body) {
            return merged;
        }
        let tangential = merged.angular_velocity.cross(merged.pose.rotation.rotate(self.arm));
        BodyState { pose: merged.pose * self.frame, linear_velocity: merged.linear_velocity + tangential, ..merged }
    }

    /// The state of the merged body, from the link's.
    pub fn merged_state(&self, link: BodyState) -> BodyState {
        let pose = link.pose * self.frame.inverse();
        let tangential = link.angular_velocity.cross(pose.rotation.rotate(self.arm));
        BodyState { pose, linear_velocity: link.linear_velocity - tangential, ..link }
    }
}

/// A valid scene with its rigidly joined bodies merged, and the way back to the original's indices.
///
/// Every dynamic body has its [`Inertial`] filled in and positive, bodies welded to the world are fixed, and visuals
/// are left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assembly {
    /// What to simulate.
    pub scene: Scene,
    /// Where each original body went.
    pub links: Vec<LinkFrame>,
    /// Each original body's own mass, before any was made up.
    pub masses: Vec<Inertial>,
    /// For each assembled body, the original body of each of its colliders.
    pub collider_links: Vec<Vec<usize>>,
    /// The new index of each original joint; `None` if it can never move.
    pub joints: Vec<Option<usize>>,
    /// The masses that had to be made up.
    pub warnings: Vec<String>,
}

impl Assembly {
    /// Checks a scene and assembles it.
    pub fn new(source: &Scene) -> Result<Self, SimError> {
        source.validate()?;
        let source = &*source.with_driven_bodies()?;
        let mut assembly = Self {
            scene: Scene {
                bodies: Vec::new(),
                joints: Vec::new(),
                couplings: Vec::new(),
                rig: Default::default(),
                hair: Vec::new(),
                name: source.name.clone(),
                ..*source
            },
            links: vec![LinkFrame::identity(0); source.bodies.len()],
            masses: Vec::new(),
            collider_links: Vec::new(),
            joints: Vec::new(),
            warnings: Vec::new(),
        };
        let mut masses = source.mass_properties();
        for (mass, body) in masses.iter_mut().zip(&source.bodies) {
            mass.center = if body.kind == BodyKind::Kinematic { Vec3::ZERO } else { mass.center };
            // Files keep one triangle of the tensor, and a scene must move the same after it is saved.
            let [x, y, z] = mass.inertia.0;
            mass.inertia = Mat3::symmetric(x[0], y[1], z[2], x[1], x[2], y[2]);
        }
        for (kind, members) in clusters(source) {
            assembly.add_cluster(source, &masses, kind, &members);
        }
        assembly.masses = masses;
        assembly.add_joints(source);
        assembly.add_couplings(source);
        assembly.fill_in_masses();
        Ok(assembly)
    }

    fn add_cluster(&mut self, source: &Scene, masses: &[Inertial], kind: BodyKind, members: &[usize]) {
        let index = self.scene.bodies.len();
        let root = &source.bodies[members[0]];
        let mut body =
            Body { kind, name: root.name.clone(), colliders: root.colliders.clone(), visuals: Vec::new(), ..*root };
        let mut owners = vec![members[0]; root.colliders.len()];
        let mut total = masses[members[0]];
        self.links[members[0]] = LinkFrame::identity(index);
        for &member in &members[1..] {
            let link = &source.bodies[member];
            let frame = root.pose.to_local(link.pose);
            self.links[member] = LinkFrame { frame, ..LinkFrame::identity(index) };
            body.colliders
                .extend(link.colliders.iter().map(|collider| collider.clone().with_pose(frame * collider.pose)));
            body.can_sleep &= link.can_sleep;
            body.sleep_threshold = body.sleep_threshold.min(link.sleep_threshold);
            body.tolerance = body.tolerance.into_iter().chain(link.tolerance).reduce(f64::min);
            body.work_budget = body.work_budget.max(link.work_budget);
            owners.resize(body.colliders.len(), member);
            if kind == BodyKind::Dynamic {
                total = total + masses[member].transformed(frame);
            }
        }
        for &member in members {
            let link = &mut self.links[member];
            link.arm = link.frame.transform_point(masses[member].center) - total.center;
        }
        body.inertial = Some(total);
        if kind == BodyKind::Fixed {
            body.linear_velocity = Vec3::ZERO;
            body.angular_velocity = Vec3::ZERO;
        } else if kind == BodyKind::Dynamic && members.len() > 1 && total.mass > 0.0 {
            let parts = members.iter().map(|&member| (&source.bodies[member], masses[member], self.links[member].arm));
            conserve_momentum(&mut body, total, parts);
        }
        self.scene.bodies.push(body);
        self.collider_links.push(owners);
    }

    fn add_joints(&mut self, source: &Scene) {
        for joint in &source.joints {
            let parent = joint.parent.map(|parent| self.links[parent]);
            let child = self.links[joint.child];
            let moves = |link: LinkFrame| self.scene.bodies[link.body].kind != BodyKind::Fixed;
            let is_live =
                parent.map(|link| link.body) != Some(child.body) && (moves(child) || parent.is_some_and(moves));
            self.joints.push(is_live.then_some(self.scene.joints.len()));
            if is_live {
                let mut joint = joint.clone();
                joint.parent = parent.map(|link| link.body);
                joint.child = child.body;
                joint.parent_frame = parent.map_or(joint.parent_frame, |link| link.frame * joint.parent_frame);
                joint.child_frame = child.frame * joint.child_frame;
                self.scene.joints.push(joint);
            }
        }
    }

    /// An axis that is coupled to one that cannot move is locked instead.
    fn add_couplings(&mut self, source: &Scene) {
        for differential in source.couplings.iter().filter(|coupling| !coupling.is_one_to_one()) {
            self.add_differential(source, differential);
        }
        let renumbered = |id: AxisId| self.joints[id.joint].map(|joint| AxisId { joint, ..id });
        for coupling in source.couplings.iter().filter(|coupling| coupling.is_one_to_one()) {
            let stuck = match (renumbered(coupling.leader), renumbered(coupling.follower)) {
                (Some(leader), Some(follower)) => {
                    self.scene.couplings.push(Coupling { leader, follower, ..*coupling });
                    continue;
                }
                (None, _) => coupling.leader,
                (_, None) => coupling.follower,
            };
            let forced = source.joint_position(stuck).and_then(|position| coupling.other_side(stuck, position));
            if let Some((Some(id), at)) = forced.map(|(id, at)| (renumbered(id), at)) {
                let axis = &mut self.scene.joints[id.joint].axes[id.axis];
                *axis = Axis { start: axis.start, ..Axis::limited(at, at) };
            }
        }
    }

    /// The axes that cannot move become part of the offset.
    fn add_differential(&mut self, source: &Scene, differential: &Coupling) {
        let mut total = differential.offset;
        let mut terms = Vec::new();
        for (id, coefficient) in differential.terms().filter(|term| term.1 != 0.0) {
            match self.joints[id.joint] {
                Some(joint) => terms.push((AxisId { joint, ..id }, coefficient)),
                None => total -= coefficient * source.joint_position(id).unwrap_or(0.0),
            }
        }
        let range = [total - differential.play, total + differential.play];
        self.scene.couplings.extend(Coupling::of_sum(&terms, range));
        if let [(id, coefficient)] = terms[..] {
            let [a, b] = range.map(|total| total / coefficient);
            let axis = &mut self.scene.joints[id.joint].axes[id.axis];
            if a == b {
                *axis = Axis { start: axis.start, ..Axis::limited(a, a) };
            } else {
                [axis.lower, axis.upper] = [axis.lower, axis.upper].map(|limit| limit.clamp(a.min(b), a.max(b)));
            }
        }
    }

    fn fill_in_masses(&mut self) {
        let is_sound = |mass: &Inertial| mass.mass > 0.0 && mass.is_positive_definite();
        let bodies = &mut self.scene.bodies;
        let mut sets = UnionFind::new(bodies.len());
        for joint in &self.scene.joints {
            if let Some(parent) = joint.parent.filter(|&parent| bodies[parent].kind == BodyKind::Dynamic) {
                sets.unite(parent, joint.child);
            }
        }
        let dynamic = bodies.iter().enumerate().filter(|(_, body)| body.kind == BodyKind::Dynamic);
        let (mut sound, lacking): (Vec<_>, Vec<_>) = dynamic
            .map(|(index, body)| (sets.find(index), index, body.mass_properties()))
            .partition(|b| is_sound(&b.2));
        sound.sort_by(|a, b| a.0.cmp(&b.0).then(a.2.mass.total_cmp(&b.2.mass)));
        let medians: HashMap<usize, Inertial> =
            sound.chunk_by(|a, b| a.0 == b.0).map(|linkage| (linkage[0].0, linkage[linkage.len() / 2].2)).collect();
        for (linkage, index, given) in lacking {
            let (inertial, warning) = placeholder_mass(&bodies[index].name, given, medians.get(&linkage));
            bodies[index].inertial = Some(inertial);
            self.warnings.push(warning);
        }
    }
}

/// A mass that an engine can use in place of one that it cannot, and the warning that states it.
fn placeholder_mass(name: &str, given: Inertial, typical: Option<&Inertial>) -> (Inertial, String) {
    let small = typical.map_or(FALLBACK_MASS, |typical| typical.mass * PLACEHOLDER_FRACTION);
    let radius_squared =
        typical.map_or(FALLBACK_RADIUS * FALLBACK_RADIUS, |typical| typical.inertia.trace() / 3.0 / typical.mass);
    let mass = if given.mass > 0.0 { given.mass } else { small };
    let moment = (given.inertia.trace() / 3.0).max(mass.min(small) * radius_squared);
    let warning = if given.mass > 0.0 {
        format!(
            "body `{name}` has no inertia about some axis, so it gets {moment:.3e} kg·m² about each; give it an inertia"
        )
    } else {
        format!("body `{name}` moves but has no mass, so it gets {mass:.3e} kg and {moment:.3e} kg·m²; give it a mass")
    };
    (Inertial { mass, center: given.center, inertia: Mat3::diagonal([moment; 3]) }, warning)
}

/// Gives a merged body the linear and angular momentum of its parts, each given with its mass and its arm.
fn conserve_momentum<'a>(body: &mut Body, total: Inertial, parts: impl Iterator<Item = (&'a Body, Inertial, Vec3)>) {
    let mut linear = Vec3::ZERO;
    let mut angular = Vec3::ZERO;
    for (part, mass, arm) in parts {
        let momentum = part.linear_velocity * mass.mass;
        linear += momentum;
        angular += mass.inertia.rotated(part.pose.rotation) * part.angular_velocity;
        angular += body.pose.rotation.rotate(arm).cross(momentum);
    }
    body.linear_velocity = linear / total.mass;
    body.angular_velocity = total.inertia.rotated(body.pose.rotation).solve(angular).unwrap_or(body.angular_velocity);
}

/// The sets of bodies that move as one, each with the body whose frame and settings it takes first.
///
/// Fixed bodies gain nothing from merging, so they stay apart and keep their own groups and joints.
fn clusters(scene: &Scene) -> Vec<(BodyKind, Vec<usize>)> {
    let is_kinematic = |body: Option<usize>| body.is_some_and(|body| scene.bodies[body].kind == BodyKind::Kinematic);
    let rigid: Vec<bool> = scene.joints.iter().map(|joint| scene.holds_as_one(joint)).collect();
    let mut anchored = scene.linkages(|index| {
        let joint = &scene.joints[index];
        rigid[index] && !is_kinematic(joint.parent) && !is_kinematic(Some(joint.child))
    });
    let ground = anchored.find(scene.bodies.len());
    let mut kinds: Vec<BodyKind> = (0..scene.bodies.len())
        .map(|body| if anchored.find(body) == ground { BodyKind::Fixed } else { scene.bodies[body].kind })
        .collect();

    let mut sets = UnionFind::new(scene.bodies.len());
    for (joint, _) in scene.joints.iter().zip(&rigid).filter(|(_, rigid)| **rigid) {
        let Some(parent) =
            joint.parent.filter(|&parent| scene.bodies[parent].can_merge_with(&scene.bodies[joint.child]))
        else {
            continue;
        };
        let a = sets.find(parent);
        let b = sets.find(joint.child);
        if let (BodyKind::Dynamic, kind) | (kind, BodyKind::Dynamic) = (kinds[a], kinds[b])
            && kind != BodyKind::Fixed
        {
            sets.unite(a, b);
            kinds[sets.find(a)] = kind;
        }
    }

    let mut members = vec![Vec::new(); scene.bodies.len()];
    for body in 0..scene.bodies.len() {
        let cluster: &mut Vec<usize> = &mut members[sets.find(body)];
        cluster.insert(if is_kinematic(Some(body)) { 0 } else { cluster.len() }, body);
    }
    kinds.into_iter().zip(members).filter(|(_, members)| !members.is_empty()).collect()
}
