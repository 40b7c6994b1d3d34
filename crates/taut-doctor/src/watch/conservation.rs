//! What a linkage must keep while it touches nothing: its energy if nothing brakes it, and its momenta if nothing holds it.

use std::collections::BTreeMap;

use taut_scene::{Axis, AxisId, BodyState, Engine, Joint, JointKind, Stiffness, Vec3};

use super::Sighting;
use super::energy::energies;
use crate::case::Case;

/// Changes are judged against no less than those of turning at this rate, in rad/s.
const SLOW: f64 = 0.1;

/// A linkage's sums at one moment, about its centre of mass.
#[derive(Clone, Copy, Default)]
struct Totals {
    energy: f64,
    kinetic: f64,
    /// Less what gravity has given.
    linear: Vec3,
    angular: Vec3,
    /// The sums of the sizes of its bodies' momenta, linear and angular.
    sizes: [f64; 2],
}

#[derive(Clone, Default)]
struct Linkage {
    bodies: Vec<usize>,
    /// Its undamped springs, each with its stiffness and its rest.
    springs: Vec<(AxisId, f64, f64)>,
    keeps_energy: bool,
    keeps_momentum: bool,
    /// From the first look, since velocities that do not fit its joints rightly lose energy at once.
    start: Option<Totals>,
    most_kinetic: f64,
    greatest_sizes: [f64; 2],
}

#[derive(Clone)]
pub(super) struct Conservation(BTreeMap<usize, Linkage>);

fn undamped_spring(axis: &Axis) -> Option<(f64, f64)> {
    let spring = axis.spring?;
    let Stiffness::Physical { stiffness, damping: 0.0 } = spring.stiffness else { return None };
    Some((stiffness, spring.rest))
}

fn is_lossless(joint: &Joint) -> bool {
    let is_free = |axis: &Axis| {
        let is_unlimited = [axis.lower, axis.upper, axis.speed_limit].iter().all(|limit| limit.is_infinite());
        let is_undamped = axis.damping == 0.0 && (axis.spring.is_none() || undamped_spring(axis).is_some());
        is_unlimited && is_undamped && axis.friction == 0.0 && axis.target.is_none()
    };
    let has_stops = matches!(joint.kind, JointKind::Cone { .. } | JointKind::Distance);
    let may_break = joint.break_force.is_finite() || joint.break_torque.is_finite();
    joint.axes.iter().all(is_free) && joint.softness.is_none() && !has_stops && !may_break
}

impl Conservation {
    pub fn new(case: &Case) -> Self {
        let Case { scene, anatomy, .. } = case;
        let mut linkages = BTreeMap::new();
        let rigged = scene.rigged_axes();
        // A live world may have drag or locks that its scene lacks.
        for constraint in anatomy.constraints.iter().filter(|_| case.origin.warnings().is_empty()) {
            let joint = &scene.joints[constraint.joint];
            let fresh = Linkage { keeps_energy: true, keeps_momentum: true, ..Linkage::default() };
            let linkage = linkages.entry(anatomy.parts[constraint.mover].linkage).or_insert(fresh);
            let ends = [joint.parent, Some(joint.child)].map(|end| end.map(|body| anatomy.parts[body].kind));
            let is_towed = ends.contains(&Some(taut_scene::BodyKind::Kinematic));
            linkage.keeps_energy &= is_lossless(joint) && scene.settings.joint_softness.is_none() && !is_towed;
            linkage.keeps_momentum &= ends == [Some(taut_scene::BodyKind::Dynamic); 2];
            for (axis, own) in joint.axes.iter().enumerate() {
                let id = AxisId { joint: constraint.joint, axis };
                linkage.springs.extend(undamped_spring(own).map(|(stiffness, rest)| (id, stiffness, rest)));
                // A coupling passes energy and momentum to another linkage.
                let is_coupled = scene.couplings.iter().any(|coupling| coupling.terms().any(|term| term.0 == id));
                linkage.keeps_energy &= !is_coupled;
                // The energy of an armature and the work of actuators and tendons are not counted.
                linkage.keeps_energy &= own.armature == 0.0 && !rigged.contains(&id);
            }
        }
        for (index, part) in anatomy.movers() {
            let Some(linkage) = linkages.get_mut(&part.linkage) else { continue };
            let body = &scene.bodies[index];
            let is_undamped = body.linear_damping == 0.0
                && body.angular_damping == 0.0
                && scene.rig.drag_boxes.iter().all(|drag| drag.body != index)
                && scene.rig.actuators.iter().filter_map(|own| own.adhesion).all(|pad| pad.body != index);
            linkage.keeps_energy &= is_undamped;
            linkage.keeps_momentum &= is_undamped && body.gravity_scale == 1.0;
            linkage.bodies.push(index);
        }
        linkages.retain(|_, linkage| linkage.keeps_energy || linkage.keeps_momentum);
        Self(linkages)
    }

    /// Stops judging the linkage of a body that has touched something.
    pub fn touch(&mut self, case: &Case, body: usize) {
        self.0.remove(&case.anatomy.parts[body].linkage);
    }

    /// Counts changes from the next look on.
    pub fn restart(&mut self) {
        self.0.values_mut().for_each(|linkage| linkage.start = None);
    }

    /// The worst loss of energy, and the worst change of momentum, as shares.
    pub fn look(&mut self, case: &Case, engine: &dyn Engine, states: &[BodyState], time: f64) -> [Option<Sighting>; 2] {
        self.0.retain(|&body, _| !engine.is_asleep(body));
        let mut worst = [(0.0, 0); 2];
        for (&body, linkage) in &mut self.0 {
            let errors = linkage.errors(case, linkage.totals(case, engine, states, time));
            for (worst, error) in worst.iter_mut().zip(errors) {
                *worst = if error > worst.0 { (error, body) } else { *worst };
            }
        }
        worst.map(|(value, body)| (value > 0.0).then(|| Sighting::at(value, vec![body], states)))
    }
}

impl Linkage {
    fn totals(&self, case: &Case, engine: &dyn Engine, states: &[BodyState], time: f64) -> Totals {
        let parts = || self.bodies.iter().map(|&body| (body, case.anatomy.parts[body].own, &states[body]));
        let mass: f64 = parts().map(|(_, own, _)| own.mass).sum();
        let mut centre = Vec3::ZERO;
        let mut velocity = Vec3::ZERO;
        for (_, own, state) in parts() {
            centre += state.pose.transform_point(own.center) * (own.mass / mass);
            velocity += state.linear_velocity * (own.mass / mass);
        }
        let mut totals = Totals { linear: (velocity - case.scene.gravity * time) * mass, ..Totals::default() };
        for (body, own, state) in parts() {
            let [kinetic, potential] = energies(case, body, state);
            let rotation = state.pose.rotation;
            let spin = rotation.rotate(own.inertia * rotation.inverse().rotate(state.angular_velocity));
            let arm = state.pose.transform_point(own.center) - centre;
            let angular = spin + arm.cross(state.linear_velocity - velocity) * own.mass;
            totals.energy += kinetic + potential;
            totals.kinetic += kinetic;
            totals.angular += angular;
            totals.sizes[0] += state.linear_velocity.length() * own.mass;
            totals.sizes[1] += angular.length();
        }
        for &(axis, stiffness, rest) in &self.springs {
            let strain = engine.joint_state(axis).map_or(0.0, |state| state.position - rest);
            totals.energy += 0.5 * stiffness * strain * strain;
        }
        totals
    }

    fn errors(&mut self, case: &Case, now: Totals) -> [f64; 2] {
        let start = *self.start.get_or_insert(now);
        self.most_kinetic = self.most_kinetic.max(now.kinetic);
        self.greatest_sizes = [0, 1].map(|kind| self.greatest_sizes[kind].max(now.sizes[kind]));
        let parts = || self.bodies.iter().map(|&body| &case.anatomy.parts[body]);
        let [first, second] =
            [1, 2].map(|power| parts().map(|part| part.own.mass * part.length.powi(power)).sum::<f64>());
        let least_energy = SLOW * SLOW * (first * case.scene.gravity.length() + second);
        let loss = (start.energy - now.energy) / (self.most_kinetic + least_energy);
        let linear = (now.linear - start.linear).length() / (self.greatest_sizes[0] + SLOW * first);
        let angular = (now.angular - start.angular).length() / (self.greatest_sizes[1] + SLOW * second);
        [if self.keeps_energy { loss } else { 0.0 }, if self.keeps_momentum { linear.max(angular) } else { 0.0 }]
    }
}
