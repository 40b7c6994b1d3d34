//! Jointed bodies.

use std::f64::consts::FRAC_PI_2;

use taut_scene::{BodyState, Vec3};

use super::{Scoring, World, contact};
use crate::integrate::Integrator;
use crate::job::{Body, Job, Joint, JointKind};
use crate::logs::Trace;
use crate::mechanics::{G, largest, wrapped};
use crate::row::Row;

const LINK_LENGTH: f64 = 0.5;
const LINK_WIDTH: f64 = 0.1;

pub const PENDULUM: World = World {
    name: "pendulum",
    scene: "A ball on a hinged arm of 1 m is let go level with the hinge, and swings for 5 s.",
    exact_answer: "θ'' = −(m g l / I) sin θ, with I about the hinge. Energy is constant.",
    cases: |_| {
        let bob = Body::ball("bob", 3.0, 0.2).at(Vec3::X).without_shapes();
        let hinge = Joint::hinge(None, 0, Vec3::ZERO, Vec3::Y);
        vec![Job { joints: vec![hinge], ..Job::new(5.0, vec![bob]) }]
    },
    fixed_step: None,
    scoring: Scoring::Direct(score_pendulum),
};

pub const CHAIN: World = World {
    name: "chain",
    scene: "A zigzag of five hinged links is set spinning without gravity, and flails for 5 s.",
    exact_answer: "Momentum, angular momentum and energy are constant, and the joints stay closed.",
    cases: |_| vec![chain()],
    fixed_step: None,
    scoring: Scoring::Direct(score_chain),
};

pub const WRECKING_BALL: World = World {
    name: "wrecking-ball",
    scene: "A 1,000 kg ball on a level 10 m chain of twenty 1 kg links is let go, and swings for 4 s.",
    exact_answer: "The chain keeps its length, and energy is constant.",
    cases: |size| contact::ratios(size).into_iter().map(wrecking_ball).collect(),
    fixed_step: None,
    scoring: Scoring::Direct(score_wrecking_ball),
};

/// A link of 1 kg that lies along the x or the y axis.
fn link(index: usize, start: Vec3, along: Vec3) -> Body {
    let size = Vec3::splat(LINK_WIDTH) + along * (LINK_LENGTH - LINK_WIDTH);
    Body::cuboid(format!("link_{index}"), 1.0, size.into()).at(start + along * (LINK_LENGTH / 2.0)).without_shapes()
}

fn chain() -> Job {
    let drift = Vec3::new(0.3, -0.2, 0.1);
    let spin = Vec3::new(0.5, 1.0, 2.0);
    let mut job = Job { gravity: [0.0; 3], ..Job::new(5.0, Vec::new()) };
    let mut start = Vec3::ZERO;
    for (i, along) in [Vec3::X, Vec3::Y, Vec3::X, Vec3::Y, Vec3::X].into_iter().enumerate() {
        let body = link(i, start, along);
        let velocity = drift + spin.cross(body.position.into());
        job.bodies.push(body.moving(velocity, spin));
        if let Some(parent) = i.checked_sub(1) {
            let axis = if i % 2 == 1 { Vec3::Z } else { Vec3::Y };
            job.joints.push(Joint::hinge(Some(parent), i, start, axis));
        }
        start += along * LINK_LENGTH;
    }
    job
}

/// It lies along y and so swings in roll, clear of the gimbal lock of engines whose ball joints use Euler angles.
fn wrecking_ball(ratio: f64) -> Job {
    const LINKS: usize = 20;
    const RADIUS: f64 = 0.5;
    let anchor = |i: usize| Vec3::Y * (LINK_LENGTH * i as f64);
    let ball = Body::ball("ball", ratio, RADIUS).at(anchor(LINKS) + Vec3::Y * RADIUS).without_shapes();
    let bodies = (0..LINKS).map(|i| link(i, anchor(i), Vec3::Y)).chain([ball]).collect();
    let joint = |i: usize| Joint { kind: JointKind::Ball, ..Joint::hinge(i.checked_sub(1), i, anchor(i), Vec3::Z) };
    Job { joints: (0..=LINKS).map(joint).collect(), ..Job::new(4.0, bodies) }.named(format!("{ratio}kg"))
}

/// Every body at one moment.
struct Moment<'a> {
    job: &'a Job,
    states: Vec<BodyState>,
}

impl<'a> Moment<'a> {
    fn start(job: &'a Job) -> Self {
        Self { job, states: job.bodies.iter().map(Body::start).collect() }
    }

    fn all(job: &'a Job, trace: &'a Trace) -> Vec<Self> {
        (0..trace.times.len())
            .map(|i| Self { job, states: trace.states.iter().map(|states| states[i]).collect() })
            .collect()
    }

    fn sum(&self, each: impl Fn(&Body, &BodyState) -> Vec3) -> Vec3 {
        self.job.bodies.iter().zip(&self.states).fold(Vec3::ZERO, |sum, (body, state)| sum + each(body, state))
    }

    fn energy(&self) -> f64 {
        let energy = |(body, state): (&Body, _)| body.mass_properties().energy(state, self.job.gravity.into());
        self.job.bodies.iter().zip(&self.states).map(energy).sum()
    }

    fn momentum(&self) -> Vec3 {
        self.sum(|body, state| state.linear_velocity * body.mass)
    }

    /// About the centre of mass.
    fn angular_momentum(&self) -> Vec3 {
        let mass: f64 = self.job.bodies.iter().map(|body| body.mass).sum();
        let centre = self.sum(|body, state| state.pose.position * body.mass) / mass;
        self.sum(|body, state| {
            body.mass_properties().spin_momentum(state)
                + (state.pose.position - centre).cross(state.linear_velocity * body.mass)
        })
    }

    /// The sum over the joints of the distance between their two halves.
    fn gaps(&self) -> f64 {
        let gap = |joint: &Joint| {
            let anchor = Vec3::from(joint.anchor);
            let on =
                |body: usize| self.states[body].pose.transform_point(anchor - self.job.bodies[body].position.into());
            (on(joint.child) - joint.parent.map_or(anchor, on)).length()
        };
        self.job.joints.iter().map(gap).sum()
    }
}

/// The columns that all linkages share. Energy is measured in units of `energy_scale` joules.
fn energy_and_gaps(job: &Job, moments: &[Moment], energy_scale: f64) -> Row {
    let start = Moment::start(job).energy();
    let changes: Vec<_> = moments.iter().map(|moment| (moment.energy() - start) / energy_scale).collect();
    Row::default()
        .with("energyErr_rel", largest(changes.iter().map(|change| change.abs())))
        .with("energyGain_rel", largest(changes.iter().copied()))
        .with("energyLoss_rel", largest(changes.iter().map(|change| -change)))
        .with("jointGap_maxAbs", largest(moments.iter().map(Moment::gaps)))
}

/// The energy of the fall from level to hanging.
fn energy_of_fall(job: &Job) -> f64 {
    job.bodies.iter().map(|body| body.mass * G * Vec3::from(body.position).length()).sum()
}

fn score_pendulum(job: &Job, trace: &Trace) -> Row {
    let bob = &job.bodies[0];
    let arm = job.bodies[0].position[0];
    let stiffness = bob.mass * G * arm / (bob.inertia[1] + bob.mass * arm * arm);
    let mut exact = Integrator::new(0.0, [FRAC_PI_2, 0.0]);
    let errors = trace.of(0).map(|(time, state)| {
        let [angle, _] = exact.advance_to(time, |&[angle, rate]| [rate, -stiffness * angle.sin()]);
        wrapped(state.pose.position.x.atan2(-state.pose.position.z) - angle).abs()
    });
    energy_and_gaps(job, &Moment::all(job, trace), energy_of_fall(job)).with("angleErr_maxAbs", largest(errors))
}

fn score_chain(job: &Job, trace: &Trace) -> Row {
    let start = Moment::start(job);
    let moments = Moment::all(job, trace);
    let change = |of: &dyn Fn(&Moment) -> Vec3| {
        let first = of(&start);
        largest(moments.iter().map(|moment| (of(moment) - first).length())) / first.length()
    };
    energy_and_gaps(job, &moments, start.energy())
        .with("linMomentumErr_rel", change(&|moment| moment.momentum()))
        .with("angMomentumErr_maxAbs", change(&|moment| moment.angular_momentum()))
}

fn score_wrecking_ball(job: &Job, trace: &Trace) -> Row {
    let moments = Moment::all(job, trace);
    let length = LINK_LENGTH * (job.bodies.len() - 1) as f64;
    energy_and_gaps(job, &moments, energy_of_fall(job))
        .with("stretch_rel", largest(moments.iter().map(Moment::gaps)) / length)
}
