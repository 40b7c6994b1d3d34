//! Friction, bounce and stacking.

use taut_scene::{BodyState, Vec3};

use super::{Scoring, Size, World};
use crate::job::{Body, Job};
use crate::logs::Trace;
use crate::mechanics::{G, heading, horizontal, largest};
use crate::row::Row;

/// Motion runs at this many degrees from x, where a friction pyramid differs from a cone.
const HEADING: f64 = 30.0;
const RADIUS: f64 = 0.1;

pub const INCLINE_STICK: World = World {
    name: "incline-stick",
    scene: "A block rests for 2 s on a slope of 20 degrees, with friction 0.7.",
    exact_answer: "It stays put, as tan 20° < 0.7.",
    cases: |_| vec![incline(20.0, 0.7)],
    fixed_step: None,
    scoring: Scoring::Direct(score_stick),
};

pub const INCLINE_SLIP: World = World {
    name: "incline-slip",
    scene: "A block slides for 2 s down a slope of 35 degrees, with friction 0.5. Downhill is 30 degrees from x.",
    exact_answer: "It goes straight down with the acceleration g (sin s − μ cos s).",
    cases: |_| vec![incline(35.0, 0.5)],
    fixed_step: None,
    scoring: Scoring::Direct(score_slip),
};

pub const SLIDE_TO_ROLL: World = World {
    name: "slide-to-roll",
    scene: "A ball is sent along the ground at 3.5 m/s without spin, with friction 0.6.",
    exact_answer: "It slows at μg until t = 2v / 7μg, then rolls on at 5/7 of its speed.",
    cases: |_| {
        let ball = Body::ball("ball", 2.0, RADIUS).at(Vec3::Z * RADIUS).moving(heading(HEADING) * 3.5, Vec3::ZERO);
        vec![Job::new(1.0, vec![ball]).on_ground(0.6)]
    },
    fixed_step: None,
    scoring: Scoring::Direct(score_roll),
};

pub const BOUNCE: World = World {
    name: "bounce",
    scene: "A ball with restitution 0.8 falls 1 m and bounces for 2 s.",
    exact_answer: "Parabolas, each e² as high as the last.",
    cases: |_| {
        let ball = Body::ball("ball", 1.0, RADIUS).at(Vec3::Z * (1.0 + RADIUS));
        vec![Job { restitution: 0.8, ..Job::new(2.0, vec![ball]).on_ground(0.6) }]
    },
    fixed_step: None,
    scoring: Scoring::Direct(score_bounce),
};

pub const HEAVY_ON_LIGHT: World = World {
    name: "heavy-on-light",
    scene: "A 1,000 kg cube stands for 3 s on a column of five 1 kg cubes.",
    exact_answer: "Nothing moves.",
    cases: |size| ratios(size).into_iter().map(column).collect(),
    fixed_step: None,
    scoring: Scoring::Direct(score_column),
};

/// The heavy body's mass, in kg, where the light ones have 1 kg.
pub fn ratios(size: Size) -> Vec<f64> {
    size.choose(&[1e3], &[1e2, 1e3, 1e6])
}

fn incline(degrees: f64, friction: f64) -> Job {
    let block = Body::cuboid("block", 1.0, [0.2, 0.2, 0.1]).at([0.0, 0.0, 0.05]);
    Job::new(2.0, vec![block]).on_ground(friction).tilted(degrees, heading(HEADING))
}

fn column(ratio: f64) -> Job {
    const LIGHT: u8 = 5;
    let cube = |i: u8| {
        // Small offsets keep an engine from balancing by symmetry alone.
        let n = f64::from(i);
        let position = [0.01 * (2.4 * n).sin(), 0.01 * (1.7 * n).cos(), n + 0.5];
        Body::cuboid(format!("cube_{i}"), if i == LIGHT { ratio } else { 1.0 }, [1.0; 3]).at(position)
    };
    Job::new(3.0, (0..=LIGHT).map(cube).collect()).on_ground(0.6).named(format!("{ratio}kg"))
}

/// How far a body has moved from its start, at each time.
fn moves<'a>(job: &'a Job, trace: &'a Trace, body: usize) -> impl Iterator<Item = (f64, Vec3)> {
    trace.of(body).map(move |(time, state)| (time, state.pose.position - job.bodies[body].position.into()))
}

fn last(trace: &Trace) -> (f64, &BodyState) {
    let last = trace.times.len() - 1;
    (trace.times[last], &trace.states[0][last])
}

fn score_stick(job: &Job, trace: &Trace) -> Row {
    Row::default()
        .with("drift_maxAbs", largest(moves(job, trace, 0).map(|(_, moved)| horizontal(moved).length())))
        .with("sag_maxAbs", largest(moves(job, trace, 0).map(|(_, moved)| moved.z.abs())))
        .with("lastSpeed", last(trace).1.linear_velocity.length())
}

fn score_slip(job: &Job, trace: &Trace) -> Row {
    let along = heading(HEADING);
    let gravity = Vec3::from(job.gravity);
    let distance = |t: f64| (gravity.dot(along) + job.friction * gravity.z) * t * t / 2.0;
    let block = &job.bodies[0];
    let (end, state) = last(trace);
    let energy = |state: &BodyState| block.mass_properties().energy(state, gravity);
    let friction_work = -job.friction * block.mass * gravity.z * distance(end);
    let worst = largest(moves(job, trace, 0).map(|(t, moved)| (moved - along * distance(t)).length()));
    Row::default()
        .with("linPositionErr_maxAbs", worst)
        .with("distanceErr_rel", worst / distance(end))
        .with("sideDrift_maxAbs", largest(moves(job, trace, 0).map(|(_, moved)| along.cross(moved).z.abs())))
        .with("dissipationErr_rel", ((energy(&block.start()) - energy(state)) / friction_work - 1.0).abs())
}

fn score_roll(job: &Job, trace: &Trace) -> Row {
    let ball = &job.bodies[0];
    let along = heading(HEADING);
    let speed = ball.start().linear_velocity.length();
    let braking = job.friction * G;
    let rolls_at = 2.0 * speed / (7.0 * braking);
    let distance = |t: f64| speed * t - braking * t.min(rolls_at) * (t - t.min(rolls_at) / 2.0);
    let state = last(trace).1;
    let kept = ball.mass_properties().kinetic_energy(state) / ball.mass_properties().kinetic_energy(&ball.start());
    Row::default()
        .with(
            "linPositionErr_maxAbs",
            largest(moves(job, trace, 0).map(|(t, moved)| (moved - along * distance(t)).length())),
        )
        .with("rollingSpeedErr_rel", (state.linear_velocity / (speed * 5.0 / 7.0) - along).length())
        .with("sideDrift_maxAbs", largest(moves(job, trace, 0).map(|(_, moved)| along.cross(moved).z.abs())))
        .with("dissipationErr_rel", ((1.0 - kept) / (2.0 / 7.0) - 1.0).abs())
}

/// The gap under a ball that was dropped from `drop` metres.
fn bounce_height(drop: f64, restitution: f64, time: f64) -> f64 {
    // The drop is the second half of a flight.
    let mut half_flight = (2.0 * drop / G).sqrt();
    let mut time = time + half_flight;
    while time > 2.0 * half_flight && half_flight > 1e-9 {
        time -= 2.0 * half_flight;
        half_flight *= restitution;
    }
    (G * time * (half_flight - time / 2.0)).max(0.0)
}

fn score_bounce(job: &Job, trace: &Trace) -> Row {
    let drop = job.bodies[0].position[2] - RADIUS;
    let e = job.restitution;
    let gap = |state: &BodyState| state.pose.position.z - RADIUS;
    // Adding v²/2g finds the peak even when it falls between two samples.
    let reach = |state: &BodyState| gap(state) + state.linear_velocity.z.powi(2) / (2.0 * G);
    let rising = |state: &&BodyState| state.linear_velocity.z > 0.0;
    let peak = trace.states[0].iter().skip_while(|state| !rising(state)).take_while(rising).last().map_or(0.0, reach);
    Row::default()
        .with("linPositionErr_maxAbs", largest(trace.of(0).map(|(t, s)| (gap(s) - bounce_height(drop, e, t)).abs())))
        .with("peakErr_rel", (peak / (e * e * drop) - 1.0).abs())
        .with("penetration_maxAbs", largest(trace.states[0].iter().map(|state| -gap(state))))
        .with("energyGain_rel", largest(trace.states[0].iter().map(|state| reach(state) / drop - 1.0)))
}

fn score_column(job: &Job, trace: &Trace) -> Row {
    let all_moves = || (0..trace.states.len()).flat_map(|body| moves(job, trace, body).map(|(_, moved)| moved));
    let last_second = (0..trace.states.len()).flat_map(|body| trace.of(body)).filter(|(t, _)| *t > job.duration - 1.0);
    Row::default()
        .with("linPositionErr_maxAbs", largest(all_moves().map(Vec3::length)))
        .with("sag_maxAbs", largest(all_moves().map(|moved| moved.z.abs())))
        .with("drift_maxAbs", largest(all_moves().map(|moved| horizontal(moved).length())))
        .with("lastSpeed", largest(last_second.map(|(_, state)| state.linear_velocity.length())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_exact_bounce_peaks_at_e_squared_of_the_last() {
        let fall = (2.0 / G).sqrt();
        for (falls, height) in [(0.0, 1.0), (1.0, 0.0), (1.8, 0.64), (2.6, 0.0), (3.24, 0.4096), (20.0, 0.0)] {
            assert!((bounce_height(1.0, 0.8, falls * fall) - height).abs() < 1e-12, "after {falls} falls");
        }
    }
}
