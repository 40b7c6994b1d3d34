//! Turns actuators and tendons into a command for each axis's motor, before each step.
//!
//! Their force is affine in length and rate, so a motor can follow it through the step as an implicit servo. What one
//! axis's motion does to the force on another is taken at the step's middle, as the present velocities foretell it.

use std::sync::Arc;

use super::{Actuator, Crossings, Rig, Tendon, Transmission, Tree, measure};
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

/// What never changes.
struct Layout {
    actuators: Vec<(Actuator, Crossings)>,
    /// Those that exert a force.
    tendons: Vec<(Tendon, Crossings)>,
}

/// A scene's actuators and tendons as they run.
#[derive(Clone)]
pub struct Actuation {
    layout: Arc<Layout>,
    controls: Vec<f64>,
    activations: Vec<f64>,
    /// In the order of their ids.
    axes: Vec<DrivenAxis>,
    /// Working space.
    terms: Transmission,
}

fn key(id: AxisId) -> (usize, usize) {
    (id.joint, id.axis)
}

fn reached(terms: &Transmission, path: &Crossings) -> impl Iterator<Item = AxisId> {
    terms.iter().map(|term| term.0).chain(path.axes())
}

/// The cap on an actuator's force on its axis, if it has one axis and one cap for both ways.
fn even_cap(actuator: &Actuator) -> Option<f64> {
    let [lower, upper] = actuator.force_range;
    let [(_, gear)] = actuator.transmission[..] else { return None };
    (actuator.path.is_empty() && lower == -upper && gear != 0.0).then(|| upper * gear.abs())
}

impl Actuation {
    /// Starts those of a valid scene.
    pub fn new(scene: &Scene) -> Self {
        let Rig { actuators, tendons, .. } = &scene.rig;
        let tree = Tree::new(scene);
        let tendons = tendons.iter().filter(|tendon| tendon.stiffness > 0.0 || tendon.damping > 0.0);
        let layout = Layout {
            actuators: actuators.iter().map(|own| (own.clone(), Crossings::new(&own.path, scene, &tree))).collect(),
            tendons: tendons.map(|own| (own.clone(), Crossings::new(&own.path, scene, &tree))).collect(),
        };
        let mut uses: Vec<(AxisId, Option<f64>)> = Vec::new();
        for (actuator, path) in &layout.actuators {
            uses.extend(reached(&actuator.transmission, path).map(|id| (id, even_cap(actuator))));
        }
        for (tendon, path) in &layout.tendons {
            uses.extend(reached(&tendon.transmission, path).map(|id| (id, None)));
        }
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
            axes: axes.collect(),
            layout: Arc::new(layout),
            terms: Vec::new(),
        }
    }

    /// Sets a control, which takes back any of the actuator's axes that were released.
    pub fn set_control(&mut self, index: usize, control: f64) -> Result<(), SimError> {
        let unknown = || SimError::new(format!("there is no actuator {index}; the scene has {}", self.controls.len()));
        let (actuator, path) = self.layout.actuators.get(index).ok_or_else(unknown)?;
        if !control.is_finite() {
            return Err(SimError::new(format!(
                "actuator `{}`: the control is {control}; give a finite number",
                actuator.name
            )));
        }
        self.controls[index] = control;
        for id in reached(&actuator.transmission, path) {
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
            axis.state = midway(simulator.joint_state(axis.id).unwrap_or_default(), dt);
            axis.forces = Default::default();
        }
        for (index, (actuator, path)) in self.layout.actuators.iter().enumerate() {
            let activation = actuator.activate(self.controls[index], &mut self.activations[index], dt);
            let [offset, per_length, per_rate] = [0, 1, 2].map(|i| actuator.gain[i] * activation + actuator.bias[i]);
            let force = AffineForce { offset, stiffness: -per_length, damping: -per_rate };
            let length = midway(linearise(&actuator.transmission, path, simulator, &mut self.terms), dt);
            spread(&mut self.axes, &self.terms, length, ACTIVE, |is_capped| {
                if is_capped { force } else { force.clamped(length, actuator.force_range) }
            });
        }
        for (tendon, path) in &self.layout.tendons {
            let length = midway(linearise(&tendon.transmission, path, simulator, &mut self.terms), dt);
            spread(&mut self.axes, &self.terms, length, PASSIVE, |_| {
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

fn midway(now: JointState, dt: f64) -> JointState {
    JointState::new(now.position + now.velocity * dt / 2.0, now.velocity)
}

/// The length and rate of a transmission and a path together. `terms` becomes the present coefficient of each axis.
fn linearise(
    transmission: &Transmission,
    path: &Crossings,
    simulator: &dyn Simulator,
    terms: &mut Transmission,
) -> JointState {
    terms.clone_from(transmission);
    let length = measure(terms, simulator).position + path.measure(simulator, terms);
    JointState::new(length, measure(terms, simulator).velocity)
}

/// Shares out the force along a transmission, which `law` gives from whether a motor will cap it.
///
/// Axis i gets the gains times |cᵢ| Σ|cⱼ|. That is exact while all the axes move alike, and stable however they move.
fn spread(
    axes: &mut [DrivenAxis],
    terms: &Transmission,
    length: JointState,
    source: usize,
    law: impl Fn(bool) -> AffineForce,
) {
    let leverage: f64 = terms.iter().map(|term| term.1.abs()).sum();
    for &(id, coefficient) in terms {
        let Some(axis) = find(axes, id) else { continue };
        let force = law(axis.cap.is_some());
        let scale = coefficient.abs() * leverage;
        let mut share = AffineForce {
            offset: coefficient * force.offset,
            stiffness: scale * force.stiffness.max(0.0),
            damping: scale * force.damping.max(0.0),
        };
        // A lone servo's command must not vary by rounding, or it would keep its bodies awake.
        if axis.cap.is_none() || force.stiffness < 0.0 || force.damping < 0.0 {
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
