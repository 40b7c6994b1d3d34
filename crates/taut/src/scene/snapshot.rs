//! Stores a simulation: its world, and all that it keeps beside that.

use taut_scene as plain;
use taut_scene::{
    AxisId, BodyState, Inertial, MotorCommand, MotorSetting, MotorSource, Property, SimError, Simulator, Wrench,
};
use taut_snapshot::{self as form, Number};

use super::Simulation;
use super::edits::{AddedBody, AddedWeld};
use super::wrenches::AppliedWrenches;
use crate::persist::{Durable, PRECISION, refused};
use crate::{BodyId, BodyKind, JointId, Snapshot};

impl Simulation {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let actuation = self.rig.iter().map(|rig| &rig.actuation);
        let applied = |list: &[(usize, Wrench)]| {
            list.iter().map(|&(body, wrench)| (body, [wrench.force, wrench.torque].map(store_vector))).collect()
        };
        let stored = form::Simulation {
            world: self.world.to_bytes().into(),
            counts: self.scene_counts(),
            added_bodies: self.added_bodies.iter().map(store_body).collect(),
            added_welds: self.added_welds.iter().map(store_weld).collect(),
            properties: self.changed_properties.values().copied().map(store_property).collect(),
            actuators: actuation.clone().flat_map(|own| own.inputs()).map(|inputs| inputs.map(Number)).collect(),
            motors: actuation.flat_map(|own| own.sources()).map(store_motor).collect(),
            applied: [applied(&self.applied.last), applied(&self.applied.next)],
            sensors: self.rig.as_ref().and_then(|rig| rig.instruments.as_ref()).map(store_sensors),
        };
        stored.to_bytes(PRECISION)
    }

    pub(super) fn load_bytes(&mut self, bytes: &[u8]) -> Result<(), SimError> {
        let stored = form::Simulation::from_bytes(bytes, PRECISION).map_err(refused)?;
        let world = Snapshot::from_bytes(stored.as_ref().map_or(bytes, |stored| &stored.world))?;
        if let Some(stored) = stored {
            // On a copy, so that bytes that do not fit change nothing.
            let mut loaded = self.clone();
            loaded
                .take_on(&stored)
                .map_err(|fault| SimError::new(format!("the snapshot does not fit the scene: {fault}")))?;
            *self = loaded;
        }
        self.world.restore(&world);
        Ok(())
    }

    fn scene_counts(&self) -> [usize; 2] {
        [self.initial.links().len(), self.initial.ends().len()]
    }

    /// Takes on all but the world.
    fn take_on(&mut self, stored: &form::Simulation) -> Result<(), SimError> {
        same_count("bodies", stored.counts[0], self.scene_counts()[0])?;
        same_count("joints", stored.counts[1], self.scene_counts()[1])?;
        self.added_bodies = stored.added_bodies.iter().map(load_body).collect();
        self.added_welds.clear();
        self.changed_properties.clear();
        self.follow_edits();
        let welded = stored.added_welds.iter().flat_map(|weld| weld.parent.into_iter().chain([weld.child]));
        let pushed = stored.applied.iter().flatten().map(|&(body, _)| body);
        welded.chain(pushed).try_for_each(|body| self.link(body).map(drop))?;
        self.added_welds = stored.added_welds.iter().map(load_weld).collect();
        self.follow_edits();
        self.restart_rig();
        for property in stored.properties.iter().copied().map(load_property) {
            self.check_property(property)?;
            self.note_property(property)?;
        }
        let [last, next] = stored.applied.each_ref().map(|list| {
            let wrench = |[force, torque]: [plain::Vec3; 2]| Wrench { force, torque };
            list.iter().map(|&(body, parts)| (body, wrench(parts.map(load_vector)))).collect()
        });
        self.applied = AppliedWrenches { last, next };
        self.take_on_rig(stored)
    }

    fn take_on_rig(&mut self, stored: &form::Simulation) -> Result<(), SimError> {
        same_count(
            "actuators",
            stored.actuators.len(),
            self.rig.as_ref().map_or(0, |rig| rig.actuation.inputs().len()),
        )?;
        for (index, &inputs) in stored.actuators.iter().enumerate() {
            self.actuation().set_inputs(index, load_numbers(inputs))?;
        }
        for (id, source, own) in stored.motors.iter().map(load_motor) {
            self.axis_ids(id).map(drop).or_else(|error| self.joint_state(id).map(drop).ok_or(error))?;
            self.actuation().set_source(id, source, own)?;
        }
        let fits = match (self.rig.as_mut().and_then(|rig| rig.instruments.as_mut()), &stored.sensors) {
            (Some(instruments), Some(memory)) => load_sensors(instruments, memory),
            (own, memory) => own.is_none() && memory.is_none(),
        };
        if fits {
            Ok(())
        } else {
            Err(SimError::new("it has other sensors; start from the scene that it was taken of"))
        }
    }
}

fn same_count(things: &str, stored: usize, own: usize) -> Result<(), SimError> {
    let cure = "start from the scene that it was taken of";
    if stored == own { Ok(()) } else { Err(SimError::new(format!("it has {stored} {things}, not {own}; {cure}"))) }
}

fn store_vector(vector: plain::Vec3) -> form::Vector {
    vector.to_array().map(Number)
}

fn load_numbers<const N: usize>(numbers: [Number; N]) -> [f64; N] {
    numbers.map(|number| number.0)
}

fn load_vector(vector: form::Vector) -> plain::Vec3 {
    load_numbers(vector).into()
}

fn store_inertial(inertial: Inertial) -> form::Inertial {
    (Number(inertial.mass), store_vector(inertial.center), inertial.inertia.0.map(|row| row.map(Number)))
}

fn load_inertial((mass, center, inertia): form::Inertial) -> Inertial {
    Inertial { mass: mass.0, center: load_vector(center), inertia: plain::Mat3(inertia.map(load_numbers)) }
}

fn store_stiffness(stiffness: plain::Stiffness) -> form::Stiffness {
    match stiffness {
        plain::Stiffness::Tuned(plain::Softness { frequency, damping_ratio }) => {
            form::Stiffness::Tuned(form::Softness {
                frequency: Number(frequency),
                damping_ratio: Number(damping_ratio),
            })
        }
        plain::Stiffness::Physical { stiffness, damping } => {
            form::Stiffness::Physical(Number(stiffness), Number(damping))
        }
    }
}

fn load_stiffness(stiffness: form::Stiffness) -> plain::Stiffness {
    match stiffness {
        form::Stiffness::Tuned(form::Softness { frequency, damping_ratio }) => {
            plain::Stiffness::Tuned(plain::Softness { frequency: frequency.0, damping_ratio: damping_ratio.0 })
        }
        form::Stiffness::Physical(stiffness, damping) => {
            plain::Stiffness::Physical { stiffness: stiffness.0, damping: damping.0 }
        }
    }
}

fn store_axis(id: AxisId) -> form::JointAxis {
    [id.joint, id.axis]
}

fn load_axis([joint, axis]: form::JointAxis) -> AxisId {
    AxisId { joint, axis }
}

fn store_body(body: &AddedBody) -> form::AddedBody {
    form::AddedBody { id: body.id.store(), inertial: store_inertial(body.inertial), kind: body.kind.store() }
}

fn load_body(body: &form::AddedBody) -> AddedBody {
    AddedBody { id: BodyId::load(&body.id), inertial: load_inertial(body.inertial), kind: BodyKind::load(&body.kind) }
}

fn store_weld(weld: &AddedWeld) -> form::AddedWeld {
    form::AddedWeld { id: weld.id.store(), name: weld.name.clone(), parent: weld.parent, child: weld.child }
}

fn load_weld(weld: &form::AddedWeld) -> AddedWeld {
    AddedWeld { id: JointId::load(&weld.id), name: weld.name.clone(), parent: weld.parent, child: weld.child }
}

fn store_property(property: Property) -> form::Property {
    match property {
        Property::Inertial(body, inertial) => form::Property::Inertial(body, store_inertial(inertial)),
        Property::Friction(body, friction) => form::Property::Friction(body, Number(friction)),
        Property::Servo(id, servo) => form::Property::Servo(store_axis(id), servo.map(store_stiffness)),
        Property::Damping(id, damping) => form::Property::Damping(store_axis(id), Number(damping)),
        Property::JointFriction(id, friction) => form::Property::JointFriction(store_axis(id), Number(friction)),
        Property::Armature(id, armature) => form::Property::Armature(store_axis(id), Number(armature)),
        Property::ActuatorGain(index, gain) => form::Property::ActuatorGain(index, gain.map(Number)),
        Property::ActuatorBias(index, bias) => form::Property::ActuatorBias(index, bias.map(Number)),
    }
}

fn load_property(property: form::Property) -> Property {
    match property {
        form::Property::Inertial(body, inertial) => Property::Inertial(body, load_inertial(inertial)),
        form::Property::Friction(body, friction) => Property::Friction(body, friction.0),
        form::Property::Servo(axis, servo) => Property::Servo(load_axis(axis), servo.map(load_stiffness)),
        form::Property::Damping(axis, damping) => Property::Damping(load_axis(axis), damping.0),
        form::Property::JointFriction(axis, friction) => Property::JointFriction(load_axis(axis), friction.0),
        form::Property::Armature(axis, armature) => Property::Armature(load_axis(axis), armature.0),
        form::Property::ActuatorGain(index, gain) => Property::ActuatorGain(index, load_numbers(gain)),
        form::Property::ActuatorBias(index, bias) => Property::ActuatorBias(index, load_numbers(bias)),
    }
}

fn store_motor((id, source, own): (AxisId, MotorSource, MotorSetting)) -> form::DrivenAxis {
    let source = match source {
        MotorSource::Actuators => form::MotorSource::Actuators,
        MotorSource::Target => form::MotorSource::Target,
        MotorSource::Command(MotorCommand { position, velocity, force, stiffness, damping }) => {
            form::MotorSource::Command([velocity, force, stiffness, damping].map(Number), position.map(Number))
        }
    };
    form::DrivenAxis {
        axis: store_axis(id),
        source,
        servo: own.servo.map(store_stiffness),
        max_force: Number(own.max_force),
        damping: Number(own.damping),
    }
}

fn load_motor(motor: &form::DrivenAxis) -> (AxisId, MotorSource, MotorSetting) {
    let source = match motor.source {
        form::MotorSource::Actuators => MotorSource::Actuators,
        form::MotorSource::Target => MotorSource::Target,
        form::MotorSource::Command(numbers, position) => {
            let [velocity, force, stiffness, damping] = load_numbers(numbers);
            let position = position.map(|position| position.0);
            MotorSource::Command(MotorCommand { position, velocity, force, stiffness, damping })
        }
    };
    let servo = motor.servo.map(load_stiffness);
    let own = MotorSetting { target: None, servo, max_force: motor.max_force.0, damping: motor.damping.0 };
    (load_axis(motor.axis), source, own)
}

fn store_sensors(instruments: &plain::Instruments) -> form::SensorMemory {
    let (before, dt, history) = instruments.memory();
    let state = |state: &BodyState| {
        let rotation = state.pose.rotation.to_array().map(Number);
        let pose = form::Pose { position: store_vector(state.pose.position), rotation };
        (pose, store_vector(state.linear_velocity), store_vector(state.angular_velocity))
    };
    form::SensorMemory {
        before: before.iter().map(state).collect(),
        dt: Number(dt),
        history: history.iter().map(|means| means.map(|mean| mean.map(store_vector))).collect(),
    }
}

/// Returns whether the memory fits.
fn load_sensors(instruments: &mut plain::Instruments, memory: &form::SensorMemory) -> bool {
    let before = memory.before.iter().map(|&(pose, linear, angular)| BodyState {
        pose: plain::Pose::new(load_vector(pose.position), load_numbers(pose.rotation).into()),
        linear_velocity: load_vector(linear),
        angular_velocity: load_vector(angular),
    });
    let history = memory.history.iter().map(|means| means.map(|mean| mean.map(load_vector)));
    instruments.set_memory(before.collect(), memory.dt.0, history.collect())
}
