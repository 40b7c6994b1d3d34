//! Takes a subject out of the world, through the direct solver, and back.

use super::contacts;
use super::island::{Body, Island};
use super::joints::JointList;
use super::step::GENTLE_MENDING;
use super::subject::{Subject, ends};
use super::tree::GROUND;
use crate::island::Outcome;
use crate::math::Num;
use crate::solver::{Landing, Outbox, Step};
use crate::{Real, Solver, Vec3};

/// The inertia of a body that may not turn, as a multiple of mass × size². No torque that it meets can tell.
const UNTURNING: f64 = 1e18;
/// How many of the latest immovable bodies are searched before one is added again. Repeats cost only time.
const RECENT_GUESTS: usize = 8;

/// One subject on its way through the solver.
#[derive(Default)]
pub(super) struct Transfer {
    pub subject: Subject,
    pub island: Island,
    joints: JointList,
    /// The slots of the immovable bodies, which follow the subject's in the island.
    guests: Vec<u32>,
}

impl Transfer {
    /// Copies the subject's state. Returns false if one iteration on it would take over `most_work`.
    pub fn load(&mut self, step: &Step, most_work: u64) -> bool {
        let Self { subject, island, joints, guests } = self;
        island.clear();
        island.level = step.level;
        joints.clear();
        guests.clear();
        for &slot in &subject.bodies {
            island.add_body(movable(step, slot));
        }
        for link in &subject.links {
            let (mut places, mut count) = ([0; 4], 0);
            for slot in ends(step, link) {
                let recent = guests.iter().rev().take(RECENT_GUESTS).position(|&guest| guest == slot);
                places[count] = match (subject.place(slot), recent) {
                    (GROUND, Some(age)) => (island.bodies.len() - 1 - age) as u32,
                    (GROUND, None) => {
                        guests.push(slot);
                        island.add_body(immovable(step, slot))
                    }
                    (place, _) => place,
                };
                count += 1;
            }
            if link.class.is_contact() {
                contacts::load(island, step, link, [places[0], places[1]]);
            } else {
                joints.load(island, link.item, step.joints.read(link.item as usize), &places[..count]);
            }
        }
        island.plan(most_work)
    }

    /// Solves what was loaded, and gives the world the result. `stale` says that the bodies have other contacts too.
    pub fn solve(&mut self, step: &Step, stale: bool, outbox: &mut Outbox) -> Outcome {
        let (island, dt) = (&mut self.island, step.timing.dt as f64);
        let mut joints = self.joints.open(step, &island.bodies[..self.subject.bodies.len()]);
        let over_budget = island.step(&mut joints, dt, step.timing.substeps).cut_short;
        drop(joints);

        let joint_error = self.joints.store(step, island);
        let mut penetration = 0.0;
        for (link, patch) in self.subject.split().1.iter().zip(&island.patches) {
            penetration = contacts::store(step.manifolds.own(link.item as usize), patch, dt).at_least(penetration);
        }
        let pushed = stale
            || island.joints.iter().any(|joint| joint.total != [0.0; 6])
            || island.patches.iter().any(|patch| patch.points().iter().any(|point| point.total != 0.0));
        for (&slot, solved) in self.subject.bodies.iter().zip(&island.bodies) {
            let body = step.bodies.own(slot as usize);
            body.direct.tension = solved.tension.to_real().flushed();
            let (shift, rotation) = (solved.position - body.position, solved.rotation.to_real());
            let (linear, angular, angle) = (solved.linear.to_real(), solved.angular.to_real(), solved.turned as Real);
            if pushed {
                step.land(slot, Landing { shift, angle, rotation, linear, angular, stale }, outbox);
                // Mending leaves no velocity, but a body should not fall asleep halfway out of an overlap.
                if shift.length() > 0.4 * GENTLE_MENDING * dt {
                    step.bodies.own(slot as usize).rest_time = 0.0;
                }
            } else {
                step.fly(slot, outbox);
            }
        }
        Outcome { solver: Solver::Direct, pushed, steady: false, over_budget, joint_error, penetration }
    }
}

fn immovable(step: &Step, slot: u32) -> Body {
    let body = step.bodies.read(slot as usize);
    let zero = Vec3::default();
    Body {
        position: body.position,
        rotation: body.rotation.to_f64(),
        linear: body.linear.to_f64(),
        angular: body.angular.to_f64(),
        mass: 0.0,
        inertia: zero,
        size: 0.0,
        acceleration: zero,
        torque: zero,
        damping: [0.0; 2],
        tension: zero,
        turned: 0.0,
    }
}

fn movable(step: &Step, slot: u32) -> Body {
    let body = step.bodies.read(slot as usize);
    let (mass, inertia) = (1.0 / body.inverse_mass as f64, body.inertia().to_f64());
    let turns = inertia.min_part() > 0.0;
    let size = if turns { (inertia.max_part() / mass).sqrt() } else { body.thickness as f64 };
    Body {
        rotation: body.rotation.to_f64().normalized(),
        mass,
        inertia: if turns { inertia } else { Vec3::splat(UNTURNING * mass * size * size) },
        size,
        acceleration: body.acceleration(step.settings.gravity).to_f64(),
        torque: body.torque.to_f64(),
        damping: [body.traits.linear_damping as f64, body.traits.angular_damping as f64],
        tension: body.direct.tension.to_f64(),
        ..immovable(step, slot)
    }
}
