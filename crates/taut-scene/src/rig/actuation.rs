//! Turns actuators and tendons into a command for each axis's motor, before each step.
//!
//! Their force is affine in length and rate, so a motor can follow it through the step as an implicit servo. What one
//! axis's motion does to the force on another is taken from the step's start.

use std::sync::Arc;

use super::{Actuator, Tendon, Transmission, measure};
use crate::{AxisId, JointState, Scene, SimError, Simulator, Stiffness, Target};

/// What an axis's motor and damper do in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MotorCommand {
    /// As in [`Axis`](crate::Axis).
    pub target: Option<Target>,
    /// Likewise.
    pub servo: Option<Stiffness>,
    /// Likewise.
    pub max_force: f64,
    /// Likewise.
    pub damping: f64,
}

/// f = `offset` − `stiffness` × position − `damping` × velocity.
#[derive(Clone, Copy, Default)]
struct AffineForce {
    offset: f64,
    stiffness: f64,
    damping: f64,
}

impl AffineForce {
    fn at(self, state: JointState) -> f64 {
        self.offset - self.stiffness * state.position - self.damping * state.velocity
    }

    /// Itself while it is within the range, and else the steady force at the bound.
    fn clamped(self, state: JointState, [lower, upper]: [f64; 2]) -> Self {
        let force = self.at(state);
        if (lower..=upper).contains(&force) {
            self
        } else {
            Self { offset: force.clamp(lower, upper), ..Self::default() }
        }
    }

    fn add(&mut self, other: Self) {
        self.offset += other.offset;
        self.stiffness += other.stiffness;
        self.damping += other.damping;
    }
}

/// An axis that actuators or tendons reach.
#[derive(Clone)]
struct DrivenAxis {
    id: AxisId,
    /// As the scene has it.
    own: MotorCommand,
    /// Whether its motor has been given a target of its own.
    is_released: bool,
    /// The cap on its one actuator, if the motor can apply that within the step.
    cap: Option<f64>,
    state: JointState,
    /// That of its actuators, and that of its tendons.
    forces: [AffineForce; 2],
}

const ACTIVE: usize = 0;
const PASSIVE: usize = 1;

/// A scene's actuators and tendons as they run.
#[derive(Clone, Default)]
pub struct Actuation {
    actuators: Arc<[Actuator]>,
    /// Those that exert a force.
    tendons: Arc<[Tendon]>,
    controls: Vec<f64>,
    activations: Vec<f64>,
    /// In the order of their ids.
    axes: Vec<DrivenAxis>,
}

fn key(id: AxisId) -> (usize, usize) {
    (id.joint, id.axis)
}

impl Actuation {
    /// Starts those of a valid scene.
    pub fn new(scene: &Scene) -> Self {
        let actuators = &scene.rig.actuators;
        let tendons = scene.rig.tendons.iter().filter(|tendon| tendon.stiffness > 0.0 || tendon.damping > 0.0);
        let tendons: Arc<[Tendon]> = tendons.cloned().collect();
        let mut uses: Vec<(AxisId, Option<f64>)> = Vec::new();
        for actuator in actuators {
            let [lower, upper] = actuator.force_range;
            let is_simple = actuator.transmission.len() == 1 && lower == -upper;
            let cap = |gear: f64| (is_simple && gear != 0.0).then(|| upper * gear.abs());
            uses.extend(actuator.transmission.iter().map(|&(id, gear)| (id, cap(gear))));
        }
        uses.extend(tendons.iter().flat_map(|tendon| &tendon.transmission).map(|term| (term.0, None)));
        uses.sort_by_key(|one| key(one.0));
        let axes = uses.chunk_by(|a, b| a.0 == b.0).map(|uses| {
            let (id, cap) = uses[0];
            let axis = &scene.joints[id.joint].axes[id.axis];
            DrivenAxis {
                id,
                own: MotorCommand { target: None, servo: axis.servo, max_force: axis.max_force, damping: axis.damping },
                is_released: axis.target.is_some(),
                cap: cap.filter(|_| uses.len() == 1).map(|cap| cap.min(axis.max_force)),
                state: JointState::default(),
                forces: Default::default(),
            }
        });
        Self {
            controls: actuators.iter().map(|actuator| actuator.control).collect(),
            activations: actuators.iter().map(|actuator| actuator.activation).collect(),
            actuators: actuators[..].into(),
            axes: axes.collect(),
            tendons,
        }
    }

    /// Sets a control, which takes back any of the actuator's axes that were released.
    pub fn set_control(&mut self, index: usize, control: f64) -> Result<(), SimError> {
        let unknown = || SimError::new(format!("there is no actuator {index}; the scene has {}", self.actuators.len()));
        let actuator = self.actuators.get(index).ok_or_else(unknown)?;
        if !control.is_finite() {
            return Err(SimError::new(format!(
                "actuator `{}`: the control is {control}; give a finite number",
                actuator.name
            )));
        }
        self.controls[index] = control;
        for &(id, _) in &actuator.transmission {
            find(&mut self.axes, id).into_iter().for_each(|axis| axis.is_released = false);
        }
        Ok(())
    }

    /// Leaves an axis's motor to the caller. If it was in use, returns the command that makes it as the scene has it.
    pub fn release(&mut self, id: AxisId) -> Option<MotorCommand> {
        let axis = find(&mut self.axes, id)?;
        (!std::mem::replace(&mut axis.is_released, true)).then_some(axis.own)
    }

    /// Finds the forces for the coming step, and takes the activations to its end.
    pub fn prepare(&mut self, simulator: &dyn Simulator, dt: f64) {
        for axis in &mut self.axes {
            axis.state = simulator.joint_state(axis.id).unwrap_or_default();
            axis.forces = Default::default();
        }
        for (index, actuator) in self.actuators.iter().enumerate() {
            let activation = actuator.activate(self.controls[index], &mut self.activations[index], dt);
            let [offset, per_length, per_rate] = [0, 1, 2].map(|i| actuator.gain[i] * activation + actuator.bias[i]);
            let force = AffineForce { offset, stiffness: -per_length, damping: -per_rate };
            spread(&mut self.axes, &actuator.transmission, simulator, ACTIVE, |length, is_capped| {
                if is_capped { force } else { force.clamped(length, actuator.force_range) }
            });
        }
        for tendon in self.tendons.iter() {
            spread(&mut self.axes, &tendon.transmission, simulator, PASSIVE, |length, _| {
                let [shortest, longest] = tendon.rest;
                let is_slack = shortest < length.position && length.position < longest;
                let stiffness = if is_slack { 0.0 } else { tendon.stiffness };
                let offset = stiffness * length.position.clamp(shortest, longest);
                AffineForce { offset, stiffness, damping: tendon.damping }
            });
        }
    }

    /// What [`prepare`](Self::prepare) found for each axis.
    pub fn commands(&self) -> impl Iterator<Item = (AxisId, MotorCommand)> {
        self.axes.iter().filter(|axis| !axis.is_released).map(|axis| (axis.id, axis.command()))
    }
}

fn find(axes: &mut [DrivenAxis], id: AxisId) -> Option<&mut DrivenAxis> {
    let index = axes.binary_search_by_key(&key(id), |axis| key(axis.id)).ok()?;
    Some(&mut axes[index])
}

/// Shares out the force along a transmission, which `law` gives from its length and from whether a motor will cap it.
///
/// Axis i gets the gains times |cᵢ| Σ|cⱼ|. That is exact while all the axes move alike, and stable however they move.
fn spread(
    axes: &mut [DrivenAxis],
    terms: &Transmission,
    simulator: &dyn Simulator,
    source: usize,
    law: impl Fn(JointState, bool) -> AffineForce,
) {
    let length = measure(terms, simulator);
    let leverage: f64 = terms.iter().map(|term| term.1.abs()).sum();
    for &(id, coefficient) in terms {
        let Some(axis) = find(axes, id) else { continue };
        let force = law(length, axis.cap.is_some());
        let scale = coefficient.abs() * leverage;
        let mut share = AffineForce {
            offset: coefficient * force.offset,
            stiffness: scale * force.stiffness.max(0.0),
            damping: scale * force.damping.max(0.0),
        };
        // A lone servo's command must not vary by rounding, or it would keep its bodies awake.
        if terms.len() > 1 || force.stiffness < 0.0 || force.damping < 0.0 {
            share.offset += coefficient * force.at(length) - share.at(axis.state);
        }
        axis.forces[source].add(share);
    }
}

impl DrivenAxis {
    fn command(&self) -> MotorCommand {
        let mut force = self.forces[ACTIVE];
        let servo_cap = self.cap.filter(|_| force.stiffness > 0.0);
        if servo_cap.is_none() {
            let cap = self.cap.unwrap_or(self.own.max_force);
            force = force.clamped(self.state, [-cap, cap]);
        }
        force.add(self.forces[PASSIVE]);
        let AffineForce { offset, stiffness, damping } = force;
        let command = MotorCommand { max_force: servo_cap.unwrap_or(f64::INFINITY), ..self.own };
        if stiffness > 0.0 {
            let servo = Some(Stiffness::Physical { stiffness, damping });
            MotorCommand { target: Some(Target::Position(offset / stiffness)), servo, ..command }
        } else {
            MotorCommand { target: Some(Target::Force(offset)), damping: self.own.damping + damping, ..command }
        }
    }
}
