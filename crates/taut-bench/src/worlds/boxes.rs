//! Gazebo's boxes benchmark: bodies in free flight.

use taut_formats::Result;
use taut_formats::mcap::{BenchmarkLog, BoxesLog};
use taut_scene::{BodyState, Quat, Vec3};

use super::{Scoring, Size, World};
use crate::integrate::Integrator;
use crate::job::{Body, Job};
use crate::logs::{self, Trace};
use crate::mechanics::{G, angle_between, largest, roll_pitch_yaw, wrapped};
use crate::row::Row;
use crate::score::SpinFrame;

const DURATION: f64 = 10.0;
/// Far enough apart, in m, that the boxes never touch.
const SPACING: f64 = 1.8;

pub const SIMPLE: World = World {
    name: "boxes-simple",
    scene: "A 10 kg box of 0.1 x 0.4 x 0.9 m drifts for 10 s without gravity, spinning about a principal axis.",
    exact_answer: "A straight line, and a steady turn of 0.5 rad/s about x.",
    cases: |_| vec![job(false, 1, true)],
    fixed_step: None,
    scoring: Scoring::Gazebo(to_log),
};

pub const COMPLEX: World = World {
    name: "boxes-complex",
    scene: "The same box is thrown under gravity, spinning near its unstable middle axis.",
    exact_answer: "A parabola. Angular momentum and energy are constant, and the attitude follows Euler's equations.",
    cases: |_| vec![job(true, 1, true)],
    ..SIMPLE
};

pub const COUNT: World = World {
    name: "boxes-count",
    scene: "From 1 to 101 tumbling boxes that never touch, to show how computing time grows.",
    cases: count_cases,
    fixed_step: Some(0.0005),
    ..COMPLEX
};

fn count_cases(size: Size) -> Vec<Job> {
    let duration = if size == Size::Full { DURATION } else { 1.0 };
    let mut cases = Vec::new();
    for collision in size.choose(&[true], &[true, false]) {
        for count in size.choose(&[1, 21, 101], &[1, 21, 41, 61, 81, 101]) {
            let name = format!("{count}{}", if collision { "" } else { "-no-collision" });
            cases.push(Job { duration, ..job(true, count, collision) }.named(name));
        }
    }
    cases
}

fn body(complex: bool, index: usize) -> Body {
    let body = Body::cuboid(format!("box_{index}"), 10.0, [0.1, 0.4, 0.9]).at([0.0, SPACING * index as f64, 0.0]);
    let body = Body { logged: index == 0, ..body };
    if complex {
        body.moving([-2.0, 2.0, 8.0], [0.1, 5.0, 0.1])
    } else {
        body.moving([-0.9, 0.4, 0.1], [0.5, 0.0, 0.0])
    }
}

fn gravity(complex: bool) -> Vec3 {
    if complex { Vec3::Z * -G } else { Vec3::ZERO }
}

fn job(complex: bool, count: usize, collision: bool) -> Job {
    let bodies = (0..count).map(|i| if collision { body(complex, i) } else { body(complex, i).without_shapes() });
    Job { gravity: gravity(complex).into(), ..Job::new(DURATION, bodies.collect()) }
}

fn to_log(job: &Job, trace: &Trace) -> BenchmarkLog {
    let mut log = BoxesLog::default();
    log.dt = job.dt;
    log.complex = job.gravity != [0.0; 3];
    log.collision = job.bodies.iter().any(|body| !body.shapes.is_empty());
    log.model_count = job.bodies.len();
    log.times = trace.times.clone();
    log.models = trace.states.clone();
    BenchmarkLog::Boxes(log)
}

pub fn class_name(log: &BoxesLog) -> &'static str {
    match (log.model_count > 1 || !log.collision, log.complex) {
        (true, _) => "Boxes",
        (false, true) => "DtComplex",
        (false, false) => "DtSimple",
    }
}

/// The attitude at each time, from Euler's equations I ω' = Iω × ω and q' = q ω / 2 in the body's axes.
fn exact_attitudes(body: &Body, times: &[f64]) -> Vec<Quat> {
    let [a, b, c] = body.inertia;
    let [p, q, r] = body.angular_velocity;
    let rate = |&[w, x, y, z, p, q, r]: &[f64; 7]| {
        let turn = Quat::new(w, x, y, z) * Quat::new(0.0, p / 2.0, q / 2.0, r / 2.0);
        [turn.w, turn.x, turn.y, turn.z, (b - c) * q * r / a, (c - a) * r * p / b, (a - b) * p * q / c]
    };
    let mut integrator = Integrator::new(0.0, [1.0, 0.0, 0.0, 0.0, p, q, r]);
    times.iter().map(|&time| integrator.advance_to(time, rate)).map(|[w, x, y, z, ..]| Quat::new(w, x, y, z)).collect()
}

/// One row for each logged box.
pub fn score(log: &BoxesLog, frame: SpinFrame) -> Result<Vec<Row>> {
    logs::check_times(&log.times)?;
    let attitudes = exact_attitudes(&body(log.complex, 0), &log.times);
    let row = |(index, states): (usize, &Vec<BodyState>)| {
        let states = logs::checked(&log.times, states.iter().copied())?;
        Ok(score_box(log, &body(log.complex, index), &states, &attitudes, frame).with("model_no", index + 1))
    };
    log.models.iter().enumerate().map(row).collect()
}

fn score_box(log: &BoxesLog, body: &Body, states: &[BodyState], attitudes: &[Quat], frame: SpinFrame) -> Row {
    let mass = body.mass_properties();
    let start = body.start();
    let g = gravity(log.complex);
    let worst =
        |error: &dyn Fn(f64, &BodyState) -> f64| largest(log.times.iter().zip(states).map(|(&t, s)| error(t, s)));
    let momentum = mass.spin_momentum(&start);
    let energy = mass.energy(&start, g);
    let spin_energy = mass.spin_energy(&start);
    let seen = |state: &BodyState| frame.apply(state);
    let angle_error = |axis: usize| {
        let error =
            |t, s: &BodyState| wrapped(roll_pitch_yaw(s.pose.rotation)[axis] - body.angular_velocity[axis] * t).abs();
        if log.complex { 0.0 } else { worst(&error) }
    };
    let position = |t: f64| start.pose.position + start.linear_velocity * t + g * (t * t / 2.0);
    let end = log.times[log.times.len() - 1];
    Row::default()
        .with("angMomentum0", momentum.length())
        .with(
            "angMomentumErr_maxAbs",
            worst(&|_, s| (mass.spin_momentum(&seen(s)) - momentum).length()) / momentum.length(),
        )
        .with("angPositionErr_x_maxAbs", angle_error(0))
        .with("angPositionErr_y_maxAbs", angle_error(1))
        .with("angPositionErr_z_maxAbs", angle_error(2))
        .with("collision", log.collision)
        .with("dt", log.dt)
        .with("energyError_maxAbs", worst(&|_, s| (mass.energy(&seen(s), g) - energy).abs()) / energy)
        .with("engine", crate::score::engine_name(&log.engine))
        .with("isComplex", log.complex)
        .with("linPositionErr_maxAbs", worst(&|t, s| (s.pose.position - position(t)).length()))
        .with("linVelocityErr_maxAbs", worst(&|t, s| (s.linear_velocity - start.linear_velocity - g * t).length()))
        .with("modelCount", log.model_count)
        .with("simTime", end)
        .with("time", log.computing_time)
        .with("timeRatio", log.computing_time / end)
        .with("classname", class_name(log))
        .with(
            "attitudeErr_maxAbs",
            largest(states.iter().zip(attitudes).map(|(s, &q)| angle_between(s.pose.rotation, q))),
        )
        .with("rotEnergyErr_maxAbs", worst(&|_, s| (mass.spin_energy(&seen(s)) / spin_energy - 1.0).abs()))
        .with("spinFrame", frame.label())
}
