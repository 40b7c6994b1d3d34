//! Gazebo's triball benchmark: a rigid body on three balls, whose loads are fixed by statics alone.

mod model;
mod score;
mod sliding;

use taut_formats::mcap::{BenchmarkLog, TriballLog, TriballModel, TriballSample};
use taut_scene::{BodyState, Vec3};

use self::model::{BALL_RADIUS, EQUILATERAL, FACE_ANGLES, Triball};
pub use self::score::{score, time_step};
use super::{Scoring, Size, World};
use crate::job::{Body, Job};
use crate::logs::{Push, Trace};
use crate::mechanics::heading;

const FRICTION: f64 = 0.9;
const COG_HEIGHTS: [f64; 4] = [-0.02, -0.01, 0.0, 0.01];
const GAZEBO_SPEED: f64 = 15.0;
const GAZEBO_SPIN: f64 = 150.0;
const EQUAL_ENERGY: &str = "equal-energy";

pub const STATIC: World = World {
    name: "triball-static",
    scene: "Five bodies, each on three balls in a triangle of its own shape, stand on a slope for 1 s with friction 0.9.",
    exact_answer: "Nothing moves, and the balance of moments gives each ball's load.",
    cases: static_cases,
    fixed_step: None,
    scoring: Scoring::Gazebo(to_log),
};

pub const SLIDE: World = World {
    name: "triball-slide",
    scene: "The equilateral body slides to rest from 2 m/s, along x and at 30 degrees to it.",
    exact_answer: "It goes straight and stops after v² / 2μg. The loads are (mg/3)(1 + 2μh r·u / R²).",
    cases: slide_cases,
    ..STATIC
};

pub const SPIN: World = World {
    name: "triball-spin",
    scene: "The same body spins to rest from 50 rad/s.",
    exact_answer: "It stays in place and stops after T = Iω / μmgR, having turned by ωT/2.",
    cases: |_| vec![job(0.9, vec![slider(0, 0.0, Vec3::ZERO, 50.0)])],
    ..STATIC
};

pub const SLIDE_SPIN: World = World {
    name: "triball-slide-spin",
    scene: "The same body slides at 15 m/s while it spins at 150 rad/s, for 1 s.",
    exact_answer: "Each ball's friction opposes its own slip; the planar equations of motion are integrated.",
    cases: |_| vec![job(1.0, vec![slider(0, 0.0, Vec3::Y * GAZEBO_SPEED, GAZEBO_SPIN)])],
    ..STATIC
};

pub const ROW: World = World {
    name: "triball-row",
    scene: "Gazebo's own row of 19 such bodies, with spins from −150 to 150 rad/s or with equal energies.",
    cases: row_cases,
    fixed_step: Some(0.001),
    ..SLIDE_SPIN
};

fn job(duration: f64, bodies: Vec<Body>) -> Job {
    Job { log_contacts: true, ..Job::new(duration, bodies).on_ground(FRICTION) }
}

fn slider(index: usize, cog_h: f64, velocity: Vec3, spin: f64) -> Body {
    Triball::new(EQUILATERAL, cog_h).body(index, Vec3::X * (0.3 * index as f64)).moving(velocity, Vec3::Z * spin)
}

fn static_cases(size: Size) -> Vec<Job> {
    let all: Vec<_> =
        [0.0, 7.5, 15.0, 22.5].into_iter().flat_map(|slope| COG_HEIGHTS.map(|cog_h| (slope, cog_h))).collect();
    let case = |(slope, cog_h): (f64, f64)| {
        let bodies = (0..FACE_ANGLES.len()).map(|i| Triball::new(i, cog_h).body(i, Vec3::Y * i as f64));
        job(1.0, bodies.collect()).tilted(slope, -Vec3::X).named(format!("slope{slope}-cog{cog_h}"))
    };
    size.choose(&[(22.5, 0.01)], &all).into_iter().map(case).collect()
}

fn slide_cases(size: Size) -> Vec<Job> {
    let case = |degrees: f64, cog_h: f64| {
        job(0.45, vec![slider(0, cog_h, heading(degrees) * 2.0, 0.0)]).named(format!("heading{degrees}-cog{cog_h}"))
    };
    size.choose(&[0.01], &COG_HEIGHTS).into_iter().flat_map(|cog_h| [case(0.0, cog_h), case(30.0, cog_h)]).collect()
}

fn row_cases(size: Size) -> Vec<Job> {
    let row = |cog_h: f64, name: &str, motion: &dyn Fn(f64) -> (f64, f64)| {
        let body = |i: usize| {
            let (speed, spin) = motion(i as f64 - 9.0);
            slider(i, cog_h, Vec3::Y * speed, spin)
        };
        job(1.0, (0..19).map(body).collect()).named(format!("{name}-cog{cog_h}"))
    };
    let mass = Triball::new(EQUILATERAL, 0.0).mass;
    let all_in_spin = GAZEBO_SPEED * (mass.mass / mass.inertia.z).sqrt();
    let equal_speed = |n: f64| (GAZEBO_SPEED, GAZEBO_SPIN * n / 9.0);
    // The nth body from the middle has |n| tenths of its energy in spin.
    let equal_energy =
        |n: f64| (GAZEBO_SPEED * (1.0 - n.abs() / 10.0).sqrt(), (all_in_spin * (n.abs() / 10.0).sqrt()).copysign(n));
    let rows = |cog_h| [row(cog_h, "equal-speed", &equal_speed), row(cog_h, EQUAL_ENERGY, &equal_energy)];
    size.choose(&[0.0], &COG_HEIGHTS).into_iter().flat_map(rows).collect()
}

fn to_log(job: &Job, trace: &Trace) -> BenchmarkLog {
    let mut log = TriballLog::default();
    log.slope = job.gravity[0].abs().atan2(-job.gravity[2]);
    log.friction = job.friction;
    log.complex = job.world != STATIC.name;
    log.cog_h = ((job.bodies[0].position[2] - BALL_RADIUS) * 1e12).round() / 1e12;
    log.equal_energy = job.case.starts_with(EQUAL_ENERGY);
    log.times = trace.times.clone();
    let model = |(i, body): (usize, &Body)| {
        let shape = Triball::new(if log.complex { EQUILATERAL } else { i }, log.cog_h);
        let samples = samples(&shape, body.start(), &trace.states[i], &trace.pushes[i], job.dt);
        TriballModel { start: Some(body.start()), samples }
    };
    log.models = job.bodies.iter().enumerate().map(model).collect();
    BenchmarkLog::Triball(log)
}

/// Adds accelerations to the states, and gives each contact to its ball.
fn samples(shape: &Triball, start: BodyState, states: &[BodyState], pushes: &[Push], dt: f64) -> Vec<TriballSample> {
    let before = |step: usize| step.checked_sub(1).map_or(start, |step| states[step]);
    let sample = |(step, &state): (usize, &BodyState)| TriballSample {
        state,
        linear_acceleration: (state.linear_velocity - before(step).linear_velocity) / dt,
        angular_acceleration: (state.angular_velocity - before(step).angular_velocity) / dt,
        feet: Default::default(),
    };
    let mut samples: Vec<_> = states.iter().enumerate().map(sample).collect();
    for push in pushes {
        // Engines place a contact at either end of its step.
        let ends = [before(push.step), states[push.step]];
        let arms =
            ends.iter().flat_map(|end| shape.feet.iter().enumerate().map(move |(ball, &foot)| (end, ball, foot)));
        let distances =
            arms.map(|(end, ball, foot)| ((end.pose.transform_point(foot) - push.point).length(), ball, end));
        let Some((_, ball, end)) = distances.min_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        let foot = &mut samples[push.step].feet[ball];
        foot.touching = true;
        foot.position = push.point;
        foot.normal = Vec3::Z;
        foot.force += push.force;
        foot.torque += (push.point - end.pose.position).cross(push.force);
    }
    samples
}
