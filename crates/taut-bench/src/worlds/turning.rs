//! Contacts on bodies that turn.

use taut_scene::{BodyState, Mat3, Vec3};

use super::{Scoring, World};
use crate::integrate::Integrator;
use crate::job::{Body, Job, Shape};
use crate::logs::Trace;
use crate::mechanics::{G, horizontal, largest};
use crate::row::Row;

/// The top's round tip, and how far its centre is under the centre of mass, in m.
const TIP: f64 = 0.01;
const STEM: f64 = 0.03;

pub const TOP: World = World {
    name: "top",
    scene: "A top on a round tip is spun at 150 rad/s and nudged. It nods and wanders for 3 s, with friction 0.9.",
    exact_answer: "The tip rolls without slipping, as in Routh's sphere; that motion is integrated. Energy is constant.",
    cases: |_| vec![top()],
    fixed_step: None,
    scoring: Scoring::Direct(score_top),
};

pub const TURNTABLE: World = World {
    name: "turntable",
    scene: "A block rides for 5 s on a table that turns at 2 rad/s, 0.5 m from its axis, with friction 0.6.",
    exact_answer: "It needs a third of its friction, and stays on its spot.",
    cases: |_| vec![turntable()],
    fixed_step: None,
    scoring: Scoring::Direct(score_turntable),
};

fn top() -> Job {
    const MASS: f64 = 0.2;
    const DISC: f64 = 0.05;
    let spin = Vec3::new(1.0, 0.0, 150.0);
    let top = Body {
        name: "top".into(),
        mass: MASS,
        inertia: [0.3, 0.3, 0.5].map(|share| share * MASS * DISC * DISC),
        logged: true,
        shapes: vec![Shape::Sphere { radius: TIP, offset: [0.0, 0.0, -STEM] }],
        ..Body::default()
    };
    Job::new(3.0, vec![top.at(Vec3::Z * (STEM + TIP)).moving(contact_arm(Vec3::Z).cross(spin), spin)]).on_ground(0.9)
}

/// From the centre of mass of a top with this axis to where it touches the ground.
fn contact_arm(axis: Vec3) -> Vec3 {
    -(axis * STEM + Vec3::Z * TIP)
}

/// I ω' + m r × (ω' × r) = −ω × I ω − m r × (ω × r' + g), where r is the arm to the contact and the centre moves at r × ω.
fn rolling_rates(top: &Body, [axis, spin]: [Vec3; 2]) -> [Vec3; 3] {
    let [across, _, along] = top.inertia;
    let arm = contact_arm(axis);
    let turning = spin.cross(axis);
    let inertia = |v: Vec3| v * across + axis * ((along - across) * axis.dot(v));
    let about_contact = |v: Vec3| inertia(v) + arm.cross(v.cross(arm)) * top.mass;
    let torque = inertia(spin).cross(spin) + arm.cross(spin.cross(turning) * STEM + Vec3::Z * G) * top.mass;
    let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(about_contact);
    let acceleration = Mat3::symmetric(x.x, y.y, z.z, x.y, x.z, y.z).solve(torque).unwrap_or(Vec3::splat(f64::NAN));
    [turning, acceleration, arm.cross(spin)]
}

fn score_top(job: &Job, trace: &Trace) -> Row {
    let top = &job.bodies[0];
    let pack = |vectors: [Vec3; 3]| std::array::from_fn::<_, 9, _>(|i| vectors[i / 3].to_array()[i % 3]);
    let unpack = |y: &[f64; 9]| [0, 3, 6].map(|i| Vec3::new(y[i], y[i + 1], y[i + 2]));
    let mut exact = Integrator::new(0.0, pack([Vec3::Z, top.angular_velocity.into(), top.position.into()]));
    let rates = |y: &[f64; 9]| {
        let [axis, spin, _] = unpack(y);
        pack(rolling_rates(top, [axis, spin]))
    };
    let errors = trace.of(0).map(|(time, state)| {
        let [axis, _, position] = unpack(&exact.advance_to(time, rates));
        let own = state.pose.rotation.rotate(Vec3::Z);
        [own.cross(axis).length().atan2(own.dot(axis)), (state.pose.position - position).length()]
    });
    let errors: Vec<_> = errors.collect();
    let energy = |state: &BodyState| top.mass_properties().energy(state, job.gravity.into());
    let start = energy(&top.start());
    Row::default()
        .with("angleErr_maxAbs", largest(errors.iter().map(|error| error[0])))
        .with("linPositionErr_maxAbs", largest(errors.iter().map(|error| error[1])))
        .with("energyErr_rel", largest(trace.states[0].iter().map(|state| (energy(state) / start - 1.0).abs())))
}

/// The table stands on a ball at its axis, and a vast inertia keeps it level and steady. So it needs no motor or joint.
fn turntable() -> Job {
    const FOOT: f64 = 0.2;
    const BOARD: f64 = 0.1;
    const SIDE: f64 = 0.1;
    let spin = Vec3::Z * 2.0;
    let shapes = vec![
        Shape::Sphere { radius: FOOT, offset: [0.0; 3] },
        Shape::Box { size: [1.5, 1.5, BOARD], offset: [0.0, 0.0, FOOT] },
    ];
    let table = Body { name: "table".into(), mass: 10.0, inertia: [1e4; 3], logged: true, shapes, ..Body::default() };
    let spot = Vec3::new(0.5, 0.0, 2.0 * FOOT + 0.5 * (BOARD + SIDE));
    let block = Body::cuboid("block", 1.0, [SIDE; 3]).at(spot).moving(spin.cross(spot), spin);
    Job::new(5.0, vec![table.at(Vec3::Z * FOOT).moving(Vec3::ZERO, spin), block]).on_ground(0.6)
}

fn score_turntable(job: &Job, trace: &Trace) -> Row {
    let spot = |table: &BodyState, block: &BodyState| table.pose.to_local(block.pose).position;
    let start = spot(&job.bodies[0].start(), &job.bodies[1].start());
    let moves = || trace.states[0].iter().zip(&trace.states[1]).map(|(table, block)| spot(table, block) - start);
    Row::default()
        .with("drift_maxAbs", largest(moves().map(|moved| horizontal(moved).length())))
        .with("sag_maxAbs", largest(moves().map(|moved| moved.z.abs())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_top_keeps_its_energy_and_jelletts_integral() {
        let top = &top().bodies[0];
        let [across, _, along] = top.inertia;
        let integrals = |y: [f64; 6]| {
            let [axis, spin] = [0, 3].map(|i| Vec3::new(y[i], y[i + 1], y[i + 2]));
            let arm = contact_arm(axis);
            let momentum = spin * across + axis * ((along - across) * axis.dot(spin));
            let kinetic = 0.5 * (momentum.dot(spin) + top.mass * arm.cross(spin).length().powi(2));
            [kinetic - top.mass * G * arm.z, momentum.dot(arm)]
        };
        let start = [0.0, 0.0, 1.0, 3.0, 0.0, 150.0];
        let end = Integrator::new(0.0, start).advance_to(1.0, |y| {
            let [axis, spin, _] = rolling_rates(top, [0, 3].map(|i| Vec3::new(y[i], y[i + 1], y[i + 2])));
            [axis.x, axis.y, axis.z, spin.x, spin.y, spin.z]
        });
        assert!(end[2] < 1.0 - 1e-6, "it has not nodded");
        for (before, after) in integrals(start).into_iter().zip(integrals(end)) {
            assert!((after / before - 1.0).abs() < 1e-10, "{before} became {after}");
        }
    }
}
