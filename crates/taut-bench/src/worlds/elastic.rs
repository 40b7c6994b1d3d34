//! Motions that lose no energy to a spring or a blow.

use std::f64::consts::{PI, TAU};

use taut_scene::{BodyState, Vec3};

use super::{Scoring, World};
use crate::job::{Body, Job, Joint, Spring};
use crate::logs::Trace;
use crate::mechanics::{G, largest};
use crate::row::Row;

/// The spring's, in Hz and rad.
const FREQUENCY: f64 = 3.0;
const TWIST: f64 = 0.5;

/// The cradle's, in m.
const CORD: f64 = 1.0;
const GAP: f64 = 5e-4;
const BALLS: usize = 5;

pub const SPRING: World = World {
    name: "spring",
    scene: "A wheel on a hinge with an undamped spring is let go 0.5 rad from rest, and rings at 3 Hz for 10 s.",
    exact_answer: "θ = θ₀ (1 − cos ωt). Energy is constant.",
    cases: |_| {
        let wheel = Body::ball("wheel", 2.5, 0.1).without_shapes();
        let spring = Some(Spring { stiffness: wheel.inertia[2] * (TAU * FREQUENCY).powi(2), rest: TWIST });
        let hinge = Joint { spring, ..Joint::hinge(None, 0, Vec3::ZERO, Vec3::Z) };
        vec![Job { joints: vec![hinge], gravity: [0.0; 3], ..Job::new(10.0, vec![wheel]) }]
    },
    fixed_step: None,
    scoring: Scoring::Direct(score_spring),
};

pub const CRADLE: World = World {
    name: "cradle",
    scene: "Five elastic balls hang 0.5 mm apart on cords of 1 m. The first is let go from 30 degrees, for 1 s.",
    exact_answer: "Each ball stops as it strikes the next, and the last takes all the energy that is left.",
    cases: |_| vec![cradle()],
    fixed_step: None,
    scoring: Scoring::Direct(score_cradle),
};

fn score_spring(_: &Job, trace: &Trace) -> Row {
    let rate = TAU * FREQUENCY;
    let angle = |state: &BodyState| state.pose.rotation.to_rotation_vector().z;
    let energy = |state: &BodyState| {
        ((angle(state) - TWIST).powi(2) + (state.angular_velocity.z / rate).powi(2)) / (TWIST * TWIST)
    };
    let errors = trace.of(0).map(|(time, state)| (angle(state) - TWIST * (1.0 - (rate * time).cos())).abs());
    Row::default()
        .with("angleErr_maxAbs", largest(errors))
        .with("energyErr_rel", largest(trace.states[0].iter().map(|state| (energy(state) - 1.0).abs())))
}

fn cradle() -> Job {
    const RADIUS: f64 = 0.05;
    let mut job = Job { restitution: 1.0, ..Job::new(1.0, Vec::new()) };
    for i in 0..BALLS {
        let pivot = Vec3::new((2.0 * RADIUS + GAP) * i as f64, 0.0, CORD);
        let (sin, cos) = if i == 0 { PI / 6.0 } else { 0.0 }.sin_cos();
        job.bodies.push(Body::ball(format!("ball_{i}"), 1.0, RADIUS).at(pivot - Vec3::new(sin, 0.0, cos) * CORD));
        job.joints.push(Joint::hinge(None, i, pivot, Vec3::Y));
    }
    job
}

/// At the end, when the last ball is near the top of its swing. Each of the others has kept the height of crossing its gap.
fn score_cradle(job: &Job, trace: &Trace) -> Row {
    let energy = |body: usize, state: &BodyState| job.bodies[body].mass_properties().energy(state, job.gravity.into());
    let end = |body: usize| energy(body, &trace.states[body][trace.times.len() - 1]);
    let start = energy(0, &job.bodies[0].start());
    let kept = (BALLS - 1) as f64 * job.bodies[0].mass * G * GAP * GAP / (2.0 * CORD);
    Row::default()
        .with("peakErr_rel", (end(BALLS - 1) / (start - kept) - 1.0).abs())
        .with("energyErr_rel", ((0..BALLS).map(end).sum::<f64>() / start - 1.0).abs())
}
