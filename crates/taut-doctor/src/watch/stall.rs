//! Motors with no cap on their force that something holds still. The force between them then has no bound.

use taut_scene::{Axis, AxisId, BodyState, Engine, JointState, Target};

use super::Sighting;
use crate::case::Case;

/// A motor that makes under this share of the speed that it is asked for has stalled.
const STALLED: f64 = 0.1;
/// An axis within this of a goal or a limit, in m or rad, has reached it.
const REACHED: f64 = 0.01;

#[derive(Clone)]
pub(super) struct Stall {
    motors: Vec<Motor>,
}

#[derive(Clone, Copy)]
struct Motor {
    id: AxisId,
    /// The body that it moves.
    mover: usize,
    /// Its axis's, at the last look. A motor can keep its velocity while position correction takes all its travel back.
    position: f64,
    /// How long it has been stalled, in s.
    age: f64,
}

impl Stall {
    pub fn new(case: &Case) -> Self {
        let mut motors = Vec::new();
        for constraint in &case.anatomy.constraints {
            let axes = case.scene.joints[constraint.joint].axes.iter().enumerate();
            let uncapped = axes.filter(|(_, axis)| axis.target.is_some() && axis.max_force.is_infinite());
            motors.extend(uncapped.map(|(axis, _)| Motor {
                id: AxisId { joint: constraint.joint, axis },
                mover: constraint.mover,
                position: f64::NAN,
                age: 0.0,
            }));
        }
        Self { motors }
    }

    /// One that has been stalled for over `patience`, after another `frame`.
    pub fn look(
        &mut self,
        case: &Case,
        engine: &dyn Engine,
        states: &[BodyState],
        patience: f64,
        frame: f64,
    ) -> Option<Sighting> {
        for Motor { id, position, age, .. } in &mut self.motors {
            let axis = &case.scene.joints[id.joint].axes[id.axis];
            let state = engine.joint_state(*id).filter(|_| engine.is_joint_active(id.joint));
            let now = state.map_or(f64::NAN, |state| state.position);
            let travel = now - std::mem::replace(position, now);
            *age = if is_stalled(axis, JointState::new(now, travel / frame)) { *age + frame } else { 0.0 };
        }
        let &Motor { id, mover, age, .. } = self.motors.iter().find(|motor| motor.age > patience.max(frame))?;
        Some(Sighting { joint: Some(id.joint), age, ..Sighting::at(1.0, vec![mover], states) })
    }
}

fn is_stalled(axis: &Axis, state: JointState) -> bool {
    // A rigid servo would close its error within a second, and a springy one pushes only as hard as its spring.
    let wanted = match axis.target {
        Some(Target::Velocity(speed)) => speed,
        Some(Target::Position(goal)) if axis.servo.is_none() && (goal - state.position).abs() > REACHED => {
            goal - state.position
        }
        _ => return false,
    };
    let room = if wanted > 0.0 { axis.upper - state.position } else { state.position - axis.lower };
    let speed = wanted.abs().min(axis.max_speed).min(axis.speed_limit);
    room > REACHED && state.velocity.abs() < STALLED * speed
}
