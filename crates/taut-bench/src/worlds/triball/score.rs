//! The errors of a triball log.

use taut_formats::mcap::{TriballLog, TriballModel, TriballSample};
use taut_formats::{Diagnostic, Result};
use taut_scene::{BodyState, Vec3};

use super::model::{EQUILATERAL, FACE_ANGLES, Triball};
use super::sliding::{Planar, Slider};
use crate::logs;
use crate::mechanics::{G, horizontal, largest, roll_pitch_yaw, wrapped};
use crate::row::Row;

/// The part of a motion over which loads are compared, which leaves out how contact starts and stops.
const STEADY: std::ops::RangeInclusive<f64> = 0.2..=0.8;
/// A body has stopped when it is down to this share of its first slip speed.
const STOPPED: f64 = 0.01;
/// A ball that slips slower than this share of the first slip speed has no clear direction.
const CLEAR_SLIP: f64 = 0.05;

pub fn time_step(log: &TriballLog) -> f64 {
    let span = log.times.last().unwrap_or(&0.0) - log.times.first().unwrap_or(&0.0);
    (span / log.times.len().saturating_sub(1).max(1) as f64 * 1e12).round() / 1e12
}

/// The largest force errors on each ball.
#[derive(Default)]
struct ForceErrors {
    /// In N.
    load: [f64; 3],
    /// In N.
    friction_size: [f64; 3],
    /// In rad.
    friction_direction: [f64; 3],
    /// The error of any load while the motion is steady, in N.
    steady_load: f64,
}

fn raise(worst: &mut f64, error: f64) {
    *worst = largest([*worst, error.abs()]);
}

/// One body's part of a log.
struct Run<'a> {
    log: &'a TriballLog,
    body: Triball,
    gravity: Vec3,
    /// The time and state that the exact motion starts from: the first sample's, if the log has no earlier one.
    start: (f64, BodyState),
    states: Vec<BodyState>,
    samples: &'a [TriballSample],
}

/// One row for each body.
pub fn score(log: &TriballLog) -> Result<Vec<Row>> {
    logs::check_times(&log.times)?;
    if !log.complex && log.models.len() != FACE_ANGLES.len() {
        let message = format!("a static log has five models, and this one has {}", log.models.len());
        return Err(Diagnostic::new(message).cure("it may be cut off; copy or record it again"));
    }
    let row = |(index, model): (usize, &TriballModel)| Ok(Run::new(log, index, model)?.row()?.with("model_no", index));
    log.models.iter().enumerate().map(row).collect()
}

impl<'a> Run<'a> {
    fn new(log: &'a TriballLog, index: usize, model: &'a TriballModel) -> Result<Self> {
        let states = logs::checked(&log.times, model.samples.iter().map(|sample| sample.state))?;
        Ok(Self {
            log,
            body: Triball::new(if log.complex { EQUILATERAL } else { index }, log.cog_h),
            gravity: Vec3::new(-log.slope.sin(), 0.0, -log.slope.cos()) * G,
            start: model.start.map_or((log.times[0], states[0]), |start| (0.0, start)),
            states,
            samples: &model.samples,
        })
    }

    fn elapsed(&self) -> impl Iterator<Item = f64> {
        self.log.times.iter().map(|time| time - self.start.0)
    }

    fn moves(&self) -> impl Iterator<Item = Vec3> {
        self.states.iter().map(|state| state.pose.position - self.start.1.pose.position)
    }

    fn row(&self) -> Result<Row> {
        let log = self.log;
        let (forces, motion) = if log.complex { self.sliding()? } else { self.standing()? };
        let energy = |state: &BodyState| self.body.mass.energy(state, self.gravity);
        let mut row = Row::default()
            .with("energy0", energy(&self.states[0]))
            .with("energyErr_maxabs", largest(self.states.iter().map(|state| energy(state) - energy(&self.states[0]))));
        let columns = [
            ("contactForceErr", forces.load),
            ("frictionForceMagErr", forces.friction_size),
            ("frictionForceDirErr", forces.friction_direction),
        ];
        for (name, errors) in columns {
            for (ball, error) in ["a", "b", "c"].into_iter().zip(errors) {
                row = row.with(format!("{name}_{ball}_maxAbs"), self.if_forces_logged(error));
            }
        }
        let end = log.times[log.times.len() - 1];
        Ok(row
            .with("face_angle", self.body.face_angle)
            .with("dt", time_step(log))
            .with("engine", crate::score::engine_name(&log.engine))
            .with("friction_coefficient", log.friction)
            .with("friction_model", log.friction_model.as_str())
            .with("cog_h", log.cog_h)
            .with("surface_slope", log.slope)
            .with("isComplex", log.complex)
            .with("modelCount", log.models.len())
            .with("simTime", end)
            .with("time", log.computing_time)
            .with("timeRatio", log.computing_time / end)
            .with("classname", if log.complex { "sliding" } else { "static" })
            .with("normalForceErr_rel", self.if_forces_logged(forces.steady_load / (self.body.mass.mass * G / 3.0)))
            .with("liftOff_maxAbs", largest(self.moves().map(|moved| moved.z)))
            .with("sag_maxAbs", largest(self.moves().map(|moved| -moved.z)))
            .merged(motion))
    }

    fn if_forces_logged(&self, error: f64) -> Option<f64> {
        self.samples.iter().flat_map(|sample| sample.feet).any(|foot| foot.touching).then_some(error)
    }

    /// At rest, each ball's friction need only lie within the cone, and their sum must hold the body.
    fn standing(&self) -> Result<(ForceErrors, Row)> {
        let loads = self.body.standing_loads(self.gravity);
        let friction = self.log.friction;
        if !(self.log.slope.abs().tan() <= friction && loads.iter().all(|&load| load >= 0.0)) {
            let message = "the body would slip or tip here, and the static answer does not hold";
            return Err(Diagnostic::new(message)
                .field("slope")
                .value(self.log.slope)
                .cure("give a gentler one, in rad"));
        }
        let mut errors = ForceErrors::default();
        let mut sum_error = 0.0;
        let duration = self.elapsed().last().unwrap_or(0.0);
        for (time, sample) in self.elapsed().zip(self.samples) {
            let forces = sample.feet.map(|foot| foot.force);
            let steady = STEADY.contains(&(time / duration));
            for (ball, force) in forces.into_iter().enumerate() {
                raise(&mut errors.load[ball], force.z - loads[ball]);
                raise(&mut errors.friction_size[ball], largest([horizontal(force).length() - friction * force.z]));
                raise(&mut errors.steady_load, if steady { force.z - loads[ball] } else { 0.0 });
            }
            let unbalanced = forces[0] + forces[1] + forces[2] + self.gravity * self.body.mass.mass;
            raise(&mut sum_error, horizontal(unbalanced).length());
        }
        let row = Row::default()
            .with("frictionForceSumErr_maxAbs", self.if_forces_logged(sum_error))
            .with("drift_maxAbs", largest(self.moves().map(|moved| horizontal(moved).length())));
        Ok((errors, row))
    }

    /// The start and then each sample in the plane, with yaw counted on past a full turn.
    fn planar_states(&self) -> Vec<Planar> {
        let flatten = |state: &BodyState| Planar {
            position: horizontal(state.pose.position),
            yaw: roll_pitch_yaw(state.pose.rotation)[2],
            velocity: horizontal(state.linear_velocity),
            spin: state.angular_velocity.z,
        };
        let mut path = vec![flatten(&self.start.1)];
        let mut earlier = 0.0;
        for (time, state) in self.elapsed().zip(&self.states) {
            let last = path[path.len() - 1];
            let next = flatten(state);
            // The spin tells how many turns a long step holds.
            let expected = last.yaw + (last.spin + next.spin) / 2.0 * (time - earlier);
            path.push(Planar { yaw: expected + wrapped(next.yaw - expected), ..next });
            earlier = time;
        }
        path
    }

    fn sliding(&self) -> Result<(ForceErrors, Row)> {
        if self.log.slope != 0.0 {
            return Err(Diagnostic::new("sliding has an answer only on level ground")
                .field("slope")
                .value(self.log.slope));
        }
        let slider = Slider { body: self.body, friction: self.log.friction };
        let logged = self.planar_states();
        let exact = slider.path(logged[0], self.elapsed());
        let moving_until =
            self.elapsed().zip(&exact).find(|(_, state)| slider.slip_speed(state) == 0.0).map(|(time, _)| time);
        let moving_until = moving_until.or(self.elapsed().last()).unwrap_or(0.0);
        Ok((self.sliding_forces(&slider, &logged, moving_until), self.sliding_motion(&slider, &logged, &exact)))
    }

    /// Forces are judged by the motion that was logged, so that an early error of phase is not counted again.
    fn sliding_forces(&self, slider: &Slider, logged: &[Planar], moving_until: f64) -> ForceErrors {
        let mut errors = ForceErrors::default();
        for ((time, sample), ends) in self.elapsed().zip(self.samples).zip(logged.windows(2)) {
            if !STEADY.contains(&(time / moving_until)) {
                continue;
            }
            // A logged force is the mean over its step.
            let middle = Planar {
                yaw: (ends[0].yaw + ends[1].yaw) / 2.0,
                velocity: (ends[0].velocity + ends[1].velocity) / 2.0,
                spin: (ends[0].spin + ends[1].spin) / 2.0,
                ..ends[0]
            };
            let exact = slider.forces(&middle);
            let slips = slider.slips(&middle);
            for (ball, foot) in sample.feet.iter().enumerate() {
                let friction = horizontal(foot.force);
                let slip = slips[ball];
                raise(&mut errors.load[ball], foot.force.z - exact[ball].z);
                if slip.length() > CLEAR_SLIP * slider.slip_speed(&logged[0]) && friction != Vec3::ZERO {
                    raise(&mut errors.friction_direction[ball], friction.cross(slip).z.atan2(-friction.dot(slip)));
                }
                raise(&mut errors.friction_size[ball], friction.length() - horizontal(exact[ball]).length());
            }
        }
        ForceErrors { steady_load: largest(errors.load), ..errors }
    }

    fn sliding_motion(&self, slider: &Slider, logged: &[Planar], exact: &[Planar]) -> Row {
        let start = logged[0];
        let end = logged[logged.len() - 1];
        let exact_end = exact[exact.len() - 1];
        let worst =
            |error: &dyn Fn(&Planar, &Planar) -> f64| largest(logged[1..].iter().zip(exact).map(|(a, b)| error(a, b)));
        let travel = exact_end.position - start.position;
        let turn = exact_end.yaw - start.yaw;
        let along = start.velocity.normalized().filter(|_| travel.length() > 1e-6);
        let stop = slider.time_to_stop(&start).filter(|_| slider.slip_speed(&exact_end) == 0.0);
        let stop_distance_error =
            |along: Vec3| ((end.position - start.position).dot(along) / travel.dot(along) - 1.0).abs();
        let side_drift = |a: &Planar, b: &Planar| {
            along.map_or((a.position - b.position).length(), |along| along.cross(a.position - b.position).z.abs())
        };
        let energies =
            self.states.iter().zip(exact).map(|(a, b)| self.body.mass.kinetic_energy(a) - slider.kinetic_energy(b));
        Row::default()
            .with("linPositionErr_maxAbs", worst(&|a, b| (a.position - b.position).length()))
            .with("sideDrift_maxAbs", worst(&side_drift))
            .with("stopDistanceErr_rel", stop.and(along).map(stop_distance_error))
            .with(
                "stopTimeErr_rel",
                stop.map(|stop| (self.stop_time(slider, logged) / ((1.0 - STOPPED) * stop) - 1.0).abs()),
            )
            .with("angleTurnedErr_rel", (turn.abs() > 1e-3).then(|| ((end.yaw - start.yaw) / turn - 1.0).abs()))
            .with("dissipationErr_rel", largest(energies.map(f64::abs)) / slider.kinetic_energy(&start))
    }

    /// When the slip last falls through [`STOPPED`], between samples; the end of the log if it never does.
    fn stop_time(&self, slider: &Slider, logged: &[Planar]) -> f64 {
        let times: Vec<_> = std::iter::once(0.0).chain(self.elapsed()).collect();
        let excess: Vec<_> =
            logged.iter().map(|state| slider.slip_speed(state) - STOPPED * slider.slip_speed(&logged[0])).collect();
        let i = excess.iter().rposition(|&excess| excess > 0.0).unwrap_or(0);
        let Some(after) = excess.get(i + 1) else { return times[i] };
        // The body rests for part of its last step, so the step before it may show the braking better.
        let braking = largest([excess[i] - after, excess[i.saturating_sub(1)] - excess[i]]);
        times[i] + (times[i + 1] - times[i]) * excess[i] / braking
    }
}
