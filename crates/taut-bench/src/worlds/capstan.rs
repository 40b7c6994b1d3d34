//! A rope of beads over a post, with a weight at each end.

use std::f64::consts::PI;

use taut_scene::Vec3;

use super::{Scoring, World};
use crate::integrate::Integrator;
use crate::job::{Body, Job, Joint};
use crate::logs::Trace;
use crate::mechanics::{G, largest};
use crate::row::Row;

const FRICTION: f64 = 0.5;
/// Radii, in m. The rope's is that of the beads' centres.
const POST: f64 = 0.2;
const BEAD: f64 = 0.005;
const ROPE: f64 = POST + BEAD;
/// The links that lie on the post, and that hang from it on the light side.
const WRAPPED: usize = 24;
const HANGING: usize = 12;
/// In kg.
const BEAD_MASS: f64 = 0.01;
const LIGHT: f64 = 1.0;

pub const HOLD: World = World {
    name: "capstan-hold",
    scene: "A rope of beads lies over a post, with 1 kg at one end and 3.5 kg at the other, for 2 s. Friction is 0.5.",
    exact_answer: "It holds, as 3.5 < exp(μπ).",
    cases: |_| vec![capstan(3.5, 2.0)],
    fixed_step: None,
    scoring: Scoring::Direct(score_hold),
};

pub const SLIP: World = World {
    name: "capstan-slip",
    scene: "The same rope, with 1 kg and 10 kg, slides for 0.4 s.",
    exact_answer: "The capstan law, with the rope's own weight and inertia. It is that of a smooth rope, which the beads only approach.",
    cases: |_| vec![capstan(10.0, 0.4)],
    fixed_step: None,
    scoring: Scoring::Direct(score_slip),
};

fn link() -> f64 {
    2.0 * ROPE * (0.5 * PI / WRAPPED as f64).sin()
}

/// The post comes first, then the rope from its light end. The post's hinge is upright, so the rope cannot turn it.
fn capstan(heavy: f64, duration: f64) -> Job {
    let on_post = |i: usize| {
        let (sin, cos) = (PI * i as f64 / WRAPPED as f64).sin_cos();
        Vec3::new(-cos, 0.0, sin) * ROPE
    };
    let hanging = (1..=HANGING).rev().map(|i| on_post(0) - Vec3::Z * (link() * i as f64));
    let places = hanging.chain((0..=WRAPPED).map(on_post)).chain([on_post(WRAPPED) - Vec3::Z * link()]);
    let last = HANGING + WRAPPED + 1;
    let mut job = Job { friction: FRICTION, ..Job::new(duration, vec![Body::ball("post", 100.0, POST)]) };
    job.joints.push(Joint::hinge(None, 0, Vec3::ZERO, Vec3::Z));
    for (i, place) in places.enumerate() {
        let mass = [(0, LIGHT), (last, heavy)].into_iter().find(|end| end.0 == i).map_or(BEAD_MASS, |end| end.1);
        job.joints.extend((i > 0).then(|| Joint::hinge(Some(i), i + 1, job.bodies[i].position.into(), Vec3::Y)));
        job.bodies.push(Body { logged: i == last, ..Body::ball(format!("bead_{i}"), mass, BEAD).at(place) });
    }
    job.bodies[0].logged = false;
    job
}

/// How far the heavy weight has fallen, at each time.
fn falls<'a>(job: &Job, trace: &'a Trace) -> impl Iterator<Item = (f64, f64)> + use<'a> {
    let start = job.bodies[job.bodies.len() - 1].position[2];
    trace.of(0).map(move |(time, state)| (time, start - state.pose.position.z))
}

fn score_hold(job: &Job, trace: &Trace) -> Row {
    Row::default().with("sag_maxAbs", largest(falls(job, trace).map(|(_, fall)| fall.abs())))
}

/// dT/dθ = μ (T − λ v²) + λ R (a + g cos θ + μ g sin θ) round the post, for a rope of λ kg/m that has moved by `fall`.
/// Friction acts at the post's radius and not the rope's, which scales μ.
fn acceleration(heavy: f64, [fall, speed]: [f64; 2]) -> f64 {
    let friction = FRICTION * POST / ROPE;
    let grip = (friction * PI).exp();
    let density = BEAD_MASS / link();
    let light = LIGHT + density * ((HANGING as f64 - 0.5) * link() - fall);
    let heavy = heavy + density * (0.5 * link() + fall);
    let lying = density * ROPE * 2.0 * friction * (grip + 1.0) / (1.0 + friction * friction);
    let pull = G * (heavy - grip * light - lying) + density * speed * speed * (grip - 1.0);
    pull / (heavy + grip * light + density * ROPE * (grip - 1.0) / friction)
}

fn score_slip(job: &Job, trace: &Trace) -> Row {
    let heavy = job.bodies[job.bodies.len() - 1].mass;
    let mut exact = Integrator::new(0.0, [0.0; 2]);
    let errors = falls(job, trace)
        .map(|(time, fall)| (fall - exact.advance_to(time, |&y| [y[1], acceleration(heavy, y)])[0]).abs());
    let worst = largest(errors);
    Row::default().with("linPositionErr_maxAbs", worst).with("distanceErr_rel", worst / exact.state[0])
}
