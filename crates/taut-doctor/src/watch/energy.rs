//! Energy gained: by each group of bodies that have met, so that a heavy bystander cannot hide it.
//!
//! It is a share of the energy in play: the most kinetic energy that each body has had, and that of lifting it by its
//! own length. A group that a motor, a conveyor or a moving kinematic body has driven is not judged.

use taut_scene::{AxisId, BodyKind, BodyState, Target, UnionFind, Vec3};

use super::Sighting;
use crate::case::Case;
use crate::joints;

#[derive(Clone, Copy, Default)]
struct Account {
    /// In J.
    start: f64,
    stored: f64,
    most_kinetic: f64,
    /// Whether it puts energy into what it touches.
    drives: bool,
    driven: bool,
    sprung: bool,
}

#[derive(Clone, Copy, Default)]
struct Total {
    gain: f64,
    kinetic: f64,
    lift: f64,
    driven: bool,
    sprung: bool,
    /// The most that one body has gained for its mass, and that body.
    leader: (f64, usize),
}

#[derive(Clone)]
pub(super) struct Energy {
    accounts: Vec<Account>,
    /// By each group's first body.
    totals: Vec<Total>,
}

/// Kinetic and potential, in J.
pub(super) fn energies(case: &Case, body: usize, state: &BodyState) -> [f64; 2] {
    let mass = case.anatomy.parts[body].own;
    let given = &case.scene.bodies[body];
    let spin = state.pose.rotation.inverse().rotate(state.angular_velocity);
    let kinetic = 0.5 * (mass.mass * state.linear_velocity.dot(state.linear_velocity) + spin.dot(mass.inertia * spin));
    let height = -case.scene.gravity.dot(state.pose.transform_point(mass.center) - given.pose.position);
    [kinetic, mass.mass * given.gravity_scale * height]
}

impl Energy {
    pub fn new(case: &Case, states: &[BodyState]) -> Self {
        let mut accounts = vec![Account::default(); states.len()];
        for (index, (account, body)) in accounts.iter_mut().zip(&case.scene.bodies).enumerate() {
            let moves = states[index].linear_velocity != Vec3::ZERO || states[index].angular_velocity != Vec3::ZERO;
            let conveys = body.colliders.iter().any(|collider| collider.material.moves());
            account.drives = conveys || (moves && case.anatomy.parts[index].kind == BodyKind::Kinematic);
            account.driven = conveys;
        }
        for constraint in &case.anatomy.constraints {
            let joint = &case.scene.joints[constraint.joint];
            let towed = joint.parent.into_iter().chain([joint.child]).any(|body| accounts[body].drives);
            let account = &mut accounts[constraint.mover];
            account.driven |= towed;
            for (index, axis) in joint.axes.iter().enumerate() {
                let idle = matches!(axis.target, None | Some(Target::Velocity(0.0) | Target::Force(0.0)));
                account.driven |= !idle && axis.max_force > 0.0;
                let position = || case.scene.joint_position(AxisId { joint: constraint.joint, axis: index });
                if let Some(spring) = axis.spring {
                    let mass = joints::axis_mass(&case.anatomy, joint, index);
                    let strain = position().unwrap_or(0.0);
                    account.stored += joints::stored_energy(spring.stiffness, mass, strain - spring.rest);
                    account.sprung = true;
                }
            }
        }
        let mut energy = Self { accounts, totals: vec![Total::default(); states.len()] };
        energy.restart(case, states);
        energy
    }

    /// Counts gains from these states on.
    pub fn restart(&mut self, case: &Case, states: &[BodyState]) {
        for (body, _) in case.anatomy.movers() {
            let [kinetic, potential] = energies(case, body, &states[body]);
            let account = &mut self.accounts[body];
            account.start = kinetic + potential;
            account.most_kinetic = kinetic;
        }
    }

    /// Notes a contact with a body that forces do not move.
    pub fn touch(&mut self, a: usize, b: usize) {
        self.accounts[a].driven |= self.accounts[b].drives;
        self.accounts[b].driven |= self.accounts[a].drives;
    }

    /// Whether the group with this first body had a reason to keep moving, at the last look.
    pub fn is_driven(&self, group: usize) -> bool {
        self.totals[group].driven || self.totals[group].sprung
    }

    pub fn look(&mut self, case: &Case, states: &[BodyState], groups: &mut UnionFind) -> Option<Sighting> {
        self.totals.fill(Total::default());
        let gravity = case.scene.gravity.length();
        for (body, part) in case.anatomy.movers() {
            let [kinetic, potential] = energies(case, body, &states[body]);
            let account = &mut self.accounts[body];
            account.most_kinetic = account.most_kinetic.max(kinetic);
            let gain = kinetic + potential - account.start;
            let total = &mut self.totals[groups.find(body)];
            total.gain += gain - account.stored;
            total.kinetic += account.most_kinetic;
            // Without gravity, the measure is that of moving by its own length in a second.
            total.lift += part.own.mass * part.length * gravity.max(part.length);
            total.driven |= account.driven;
            total.sprung |= account.sprung;
            total.leader = if gain / part.mass > total.leader.0 { (gain / part.mass, body) } else { total.leader };
        }
        let judged = self.totals.iter().filter(|total| !total.driven && total.gain > 0.0 && total.lift > 0.0);
        let shares = judged.map(|total| (total.gain / (total.lift + (total.kinetic - total.gain).max(0.0)), total));
        let (value, total) = shares.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Sighting::at(value, vec![total.leader.1], states))
    }
}
