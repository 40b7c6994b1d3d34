//! Turns actuators, tendons and motor commands into a setting for each axis's motor, before each step.
//!
//! Their force is affine in length and rate, so a motor can follow it through the step as an implicit servo. What one
//! axis's motion does to the force on another is taken at the step's middle, as the present velocities foretell it.

use std::sync::Arc;

use super::adhesion::Pad;
use super::motor::{AffineForce, MotorCommand, MotorSetting, MotorSource};
use super::{Actuator, Crossings, Rig, Tendon, Transmission, Tree, measure};
use crate::validate::finite;
use crate::{ActuatorQuantity, AxisId, Engine, JointState, Property, Scene, SimError, Simulator, Stiffness, Target};

/// An axis that actuators or tendons reach, or that has been given a command.
#[derive(Clone)]
struct DrivenAxis {
    id: AxisId,
    source: MotorSource,
    /// What it has when nothing drives it.
    own: MotorSetting,
    /// The cap on its one actuator, if the motor can apply that within the step.
    cap: Option<f64>,
    /// At the middle of the coming step, once it has been needed.
    state: Option<JointState>,
    /// That of its actuators, and that of its tendons.
    forces: [AffineForce; 2],
    /// For the coming step.
    setting: MotorSetting,
}

const ACTIVE: usize = 0;
const PASSIVE: usize = 1;

/// What never changes.
#[derive(Default)]
struct Layout {
    actuators: Vec<(Actuator, Crossings)>,
    /// Those that exert a force.
    tendons: Vec<(Tendon, Crossings)>,
    /// Each with the index of its actuator.
    pads: Vec<(usize, Pad)>,
    /// As they start.
    axes: Vec<DrivenAxis>,
}

/// What may change in an actuator.
#[derive(Clone, Copy)]
struct ActuatorState {
    control: f64,
    activation: f64,
    gain: [f64; 3],
    bias: [f64; 3],
}

impl ActuatorState {
    fn law(&self, activation: f64) -> AffineForce {
        let [offset, per_length, per_rate] = [0, 1, 2].map(|i| self.gain[i] * activation + self.bias[i]);
        AffineForce { offset, stiffness: -per_length, damping: -per_rate }
    }
}

/// A scene's actuators, tendons and motor commands as they run.
#[derive(Clone, Default)]
pub struct Actuation {
    layout: Arc<Layout>,
    actuators: Vec<ActuatorState>,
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
        let mut layout = Layout {
            actuators: actuators.iter().map(|own| (own.clone(), Crossings::new(&own.path, scene, &tree))).collect(),
            tendons: tendons.map(|own| (own.clone(), Crossings::new(&own.path, scene, &tree))).collect(),
            pads: Pad::of_scene(scene),
            axes: Vec::new(),
        };
        let mut uses: Vec<(AxisId, Option<f64>)> = Vec::new();
        for (actuator, path) in &layout.actuators {
            uses.extend(reached(&actuator.transmission, path).map(|id| (id, even_cap(actuator))));
        }
        for (tendon, path) in &layout.tendons {
            uses.extend(reached(&tendon.transmission, path).map(|id| (id, None)));
        }
        uses.sort_by_key(|one| key(one.0));
        layout.axes.extend(uses.chunk_by(|a, b| a.0 == b.0).map(|uses| {
            let (id, cap) = uses[0];
            let axis = &scene.joints[id.joint].axes[id.axis];
            let own =
                MotorSetting { target: None, servo: axis.servo, max_force: axis.max_force, damping: axis.damping };
            let source = if axis.target.is_some() { MotorSource::Target } else { MotorSource::Actuators };
            let cap = cap.filter(|_| uses.len() == 1).map(|cap| cap.min(axis.max_force));
            DrivenAxis { cap, ..DrivenAxis::new(id, source, own) }
        }));
        Self { layout: Arc::new(layout), ..Self::default() }.restarted()
    }

    /// The same, as the scene starts.
    pub fn restarted(&self) -> Self {
        let actuators = self.layout.actuators.iter().map(|&(Actuator { control, activation, gain, bias, .. }, _)| {
            ActuatorState { control, activation, gain, bias }
        });
        let layout = Arc::clone(&self.layout);
        Self { actuators: actuators.collect(), axes: layout.axes.clone(), layout, terms: Vec::new() }
    }

    /// Refuses an index that is not an actuator's, or a value for it that is not finite.
    fn check(&self, index: usize, field: &str, value: f64) -> Result<(), SimError> {
        let unknown = || SimError::new(format!("there is no actuator {index}; the scene has {}", self.actuators.len()));
        let (actuator, _) = self.layout.actuators.get(index).ok_or_else(unknown)?;
        finite(field, value).map_err(|fault| SimError::new(format!("actuator `{}`: {fault}", actuator.name)))
    }

    /// Sets a control, which takes back any of the actuator's axes that were given targets or commands.
    pub fn set_control(&mut self, index: usize, control: f64) -> Result<(), SimError> {
        self.check(index, "the control", control)?;
        self.actuators[index].control = control;
        let (actuator, path) = &self.layout.actuators[index];
        for id in reached(&actuator.transmission, path) {
            find(&mut self.axes, id).into_iter().for_each(|axis| axis.source = MotorSource::Actuators);
        }
        Ok(())
    }

    /// Sets an activation.
    pub fn set_activation(&mut self, index: usize, activation: f64) -> Result<(), SimError> {
        self.check(index, "the activation", activation)?;
        self.actuators[index].activation = activation;
        Ok(())
    }

    /// Sets a control and an activation, and leaves each axis to what it obeys.
    pub fn set_inputs(&mut self, index: usize, [control, activation]: [f64; 2]) -> Result<(), SimError> {
        self.check(index, "the control", control)?;
        self.set_activation(index, activation)?;
        self.actuators[index].control = control;
        Ok(())
    }

    /// Each actuator's control and activation.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = [f64; 2]> {
        self.actuators.iter().map(|state| [state.control, state.activation])
    }

    /// An actuator's gain and bias.
    pub fn gains(&self, index: usize) -> Option<[[f64; 3]; 2]> {
        self.actuators.get(index).map(|state| [state.gain, state.bias])
    }

    /// One quantity of an actuator.
    pub fn value(&self, simulator: &dyn Simulator, index: usize, quantity: ActuatorQuantity) -> Option<f64> {
        let (actuator, path) = self.layout.actuators.get(index)?;
        let state = self.actuators[index];
        let activation = actuator.present_activation(state.control, state.activation);
        Some(match quantity {
            ActuatorQuantity::Control => state.control,
            ActuatorQuantity::Activation => activation,
            ActuatorQuantity::Force => {
                let obeys = |id| self.axis(id).is_some_and(|axis| axis.source == MotorSource::Actuators);
                let length = linearise(&actuator.transmission, path, simulator, &mut Vec::new());
                let force = state.law(activation).clamped(length, actuator.force_range).at(length);
                if actuator.adhesion.is_some() || reached(&actuator.transmission, path).any(obeys) {
                    force
                } else {
                    0.0
                }
            }
        })
    }

    fn axis(&self, id: AxisId) -> Option<&DrivenAxis> {
        place(&self.axes, id).ok().map(|index| &self.axes[index])
    }

    /// What an axis has when nothing drives it, if its present setting is not that.
    pub fn own_setting(&self, id: AxisId) -> Option<MotorSetting> {
        self.axis(id).filter(|axis| axis.source != MotorSource::Target).map(|axis| axis.own)
    }

    /// Each axis that it knows, with what its motor obeys and its own setting.
    pub fn sources(&self) -> impl Iterator<Item = (AxisId, MotorSource, MotorSetting)> {
        self.axes.iter().map(|axis| (axis.id, axis.source, axis.own))
    }

    /// Says what an axis's motor obeys, and what its own setting is.
    pub fn set_source(&mut self, id: AxisId, source: MotorSource, own: MotorSetting) -> Result<(), SimError> {
        if let MotorSource::Command(command) = source {
            command.check().map_err(SimError::new)?;
        }
        match place(&self.axes, id) {
            Ok(index) => self.axes[index] = DrivenAxis { source, own, ..self.axes[index] },
            Err(index) => self.axes.insert(index, DrivenAxis::new(id, source, own)),
        }
        Ok(())
    }

    /// Leaves an axis's motor to the caller. If it was in use, returns its own setting, which the caller must apply.
    pub fn release(&mut self, id: AxisId) -> Option<MotorSetting> {
        let axis = find(&mut self.axes, id)?;
        (std::mem::replace(&mut axis.source, MotorSource::Target) != MotorSource::Target).then_some(axis.own)
    }

    /// Follows a change to a valid property. If that ends a command, returns the setting that the caller must apply.
    pub fn set_property(&mut self, property: Property) -> Option<(AxisId, MotorSetting)> {
        match property {
            Property::ActuatorGain(index, gain) => self.actuators.get_mut(index)?.gain = gain,
            Property::ActuatorBias(index, bias) => self.actuators.get_mut(index)?.bias = bias,
            Property::Damping(id, damping) => find(&mut self.axes, id)?.own.damping = damping,
            Property::Servo(id, servo) => return Some((id, find(&mut self.axes, id)?.set_servo(servo)?)),
            Property::Inertial(..) | Property::Friction(..) | Property::JointFriction(..) | Property::Armature(..) => {}
        }
        None
    }

    /// Finds the settings for the coming step, and takes the activations to its end.
    pub fn prepare(&mut self, simulator: &dyn Simulator, dt: f64) {
        for axis in &mut self.axes {
            axis.state = None;
            axis.forces = Default::default();
        }
        let step = ComingStep { simulator, dt };
        for ((actuator, path), state) in self.layout.actuators.iter().zip(&mut self.actuators) {
            let activation = actuator.activate(state.control, &mut state.activation, dt);
            let force = state.law(activation);
            if let [(id, gear)] = actuator.transmission[..]
                && let Some(axis) = find(&mut self.axes, id).filter(|axis| axis.cap.is_some())
                && force.stiffness >= 0.0
                && force.damping >= 0.0
            {
                // A lone servo's setting must not vary by rounding, or it would keep its bodies awake.
                axis.forces[ACTIVE] = share(force, gear, gear.abs());
                continue;
            }
            let length = step.midway(linearise(&actuator.transmission, path, simulator, &mut self.terms));
            step.spread(&mut self.axes, &self.terms, length, ACTIVE, force.clamped(length, actuator.force_range));
        }
        for (tendon, path) in &self.layout.tendons {
            let length = step.midway(linearise(&tendon.transmission, path, simulator, &mut self.terms));
            let [shortest, longest] = tendon.rest;
            let is_slack = shortest < length.position && length.position < longest;
            let stiffness = if is_slack { 0.0 } else { tendon.stiffness };
            let offset = stiffness * length.position.clamp(shortest, longest);
            let force = AffineForce { offset, stiffness, damping: tendon.damping };
            step.spread(&mut self.axes, &self.terms, length, PASSIVE, force);
        }
        for axis in &mut self.axes {
            let (forces, cap) = match axis.source {
                MotorSource::Target => continue,
                MotorSource::Actuators => (axis.forces, axis.cap),
                MotorSource::Command(command) => ([command.law(), AffineForce::default()], Some(axis.own.max_force)),
            };
            let own = axis.own;
            axis.setting = own.following(forces, cap, || step.state_of(axis));
        }
    }

    /// Applies the forces of the actuators that adhere, for the coming step.
    pub fn adhere(&self, engine: &mut dyn Engine) -> Result<(), SimError> {
        let mut contacts = None;
        for (index, pad) in &self.layout.pads {
            if let Some(force) = self.value(engine, *index, ActuatorQuantity::Force).filter(|&force| force != 0.0) {
                pad.pull(force, contacts.get_or_insert_with(|| engine.contacts()), engine)?;
            }
        }
        Ok(())
    }

    /// What [`prepare`](Self::prepare) found for each axis.
    pub fn settings(&self) -> impl Iterator<Item = (AxisId, MotorSetting)> {
        self.axes.iter().filter(|axis| axis.source != MotorSource::Target).map(|axis| (axis.id, axis.setting))
    }
}

fn place(axes: &[DrivenAxis], id: AxisId) -> Result<usize, usize> {
    axes.binary_search_by_key(&key(id), |axis| key(axis.id))
}

fn find(axes: &mut [DrivenAxis], id: AxisId) -> Option<&mut DrivenAxis> {
    place(axes, id).ok().map(|index| &mut axes[index])
}

/// The length and rate of a transmission and a path together. `terms` becomes the present coefficient of each axis.
fn linearise(
    transmission: &Transmission,
    path: &Crossings,
    simulator: &dyn Simulator,
    terms: &mut Transmission,
) -> JointState {
    terms.clone_from(transmission);
    let straight = measure(terms, simulator);
    let length = straight.position + path.measure(simulator, terms);
    JointState::new(length, straight.velocity + measure(&terms[transmission.len()..], simulator).velocity)
}

/// An axis's part of the force along a transmission, whose coefficients' sizes add up to `leverage`.
///
/// Axis i gets the gains times |cᵢ| Σ|cⱼ|. That is exact while all the axes move alike, and stable however they move.
fn share(force: AffineForce, coefficient: f64, leverage: f64) -> AffineForce {
    let scale = coefficient.abs() * leverage;
    AffineForce {
        offset: coefficient * force.offset,
        stiffness: scale * force.stiffness.max(0.0),
        damping: scale * force.damping.max(0.0),
    }
}

struct ComingStep<'a> {
    simulator: &'a dyn Simulator,
    dt: f64,
}

impl ComingStep<'_> {
    fn midway(&self, now: JointState) -> JointState {
        JointState::new(now.position + now.velocity * self.dt / 2.0, now.velocity)
    }

    fn state_of(&self, axis: &mut DrivenAxis) -> JointState {
        *axis.state.get_or_insert_with(|| self.midway(self.simulator.joint_state(axis.id).unwrap_or_default()))
    }

    /// Shares out the force along a transmission, so that each axis's part is exact at the step's middle.
    fn spread(
        &self,
        axes: &mut [DrivenAxis],
        terms: &Transmission,
        length: JointState,
        source: usize,
        force: AffineForce,
    ) {
        let leverage: f64 = terms.iter().map(|term| term.1.abs()).sum();
        for &(id, coefficient) in terms {
            let Some(axis) = find(axes, id) else { continue };
            let mut part = share(force, coefficient, leverage);
            part.offset += coefficient * force.at(length) - part.at(self.state_of(axis));
            axis.forces[source].add(part);
        }
    }
}

impl DrivenAxis {
    fn new(id: AxisId, source: MotorSource, own: MotorSetting) -> Self {
        Self { id, source, own, cap: None, state: None, forces: Default::default(), setting: own }
    }

    /// A command takes on new gains. Without any it becomes a plain target, whose setting is returned.
    fn set_servo(&mut self, servo: Option<Stiffness>) -> Option<MotorSetting> {
        self.own.servo = servo;
        let MotorSource::Command(command) = self.source else { return None };
        if let Some(Stiffness::Physical { stiffness, damping }) = servo {
            self.source = MotorSource::Command(MotorCommand { stiffness, damping, ..command });
            return None;
        }
        self.source = MotorSource::Target;
        let target = command.position.map_or(Target::Velocity(command.velocity), Target::Position);
        Some(MotorSetting { target: Some(target), ..self.own })
    }
}
