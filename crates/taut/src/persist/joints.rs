//! Joints to the durable form and back.

use taut_core::arena::NONE;
use taut_core::check;
use taut_core::model::{Joint, Layout, Relation, Slides, Turns};
use taut_core::state::JointState;
use taut_snapshot as form;

use super::convert::check_unit;
use super::{Durable, inconsistent, of_stored};
use crate::{Axis, Drive, Error, Real, World};

pub(super) fn store(world: &World, slot: u32) -> form::Joint {
    let joint = &world.model.joints[slot];
    let state = &world.state.joints[slot as usize];
    let drives = Axis::ALL.into_iter().map(|axis| (axis, joint.drive(axis as usize)));
    let frame =
        |side: usize| form::Pose { position: joint.anchors[side].store(), rotation: joint.attitudes[side].store() };
    form::Joint {
        bodies: joint.body_slots().collect(),
        frames: [0, 1].map(frame),
        slides: joint.layout.slides.store(),
        turns: joint.layout.turns.store(),
        locked_axes: joint.fixed_axes,
        pitch: joint.pitch.store(),
        drives: drives
            .filter(|(_, drive)| **drive != Drive::FREE)
            .map(|(axis, drive)| store_drive(axis, drive))
            .collect(),
        softness: joint.softness.store(),
        collide: joint.collide,
        disabled: !joint.enabled,
        ovality: (joint.ovality != 0.0).then(|| joint.ovality.store()),
        break_force: joint.break_force.store(),
        break_torque: joint.break_torque.store(),
        relation: joint.relation.as_deref().map(|relation| store_relation(relation, state)),
        user_data: joint.user_data,
        angles: state.turns.store(),
        loads: state.loads.store(),
    }
}

/// Fills the next slot.
pub(super) fn load(world: &mut World, slot: u32, stored: Option<&form::Joint>) -> Result<(), Error> {
    let Some(stored) = stored else {
        world.insert_joint(Joint::new(Slides::Frame, Turns::Vector, 0), JointState::default());
        return Ok(());
    };
    if stored.bodies.len() > 4 {
        return Err(inconsistent(format_args!("joint {slot} has {} bodies", stored.bodies.len())));
    }
    let slides = Durable::load(&stored.slides);
    let mut joint = Joint {
        anchors: stored.frames.map(|frame| Durable::load(&frame.position)),
        attitudes: stored.frames.map(|frame| Durable::load(&frame.rotation)),
        bodies: std::array::from_fn(|index| stored.bodies.get(index).copied().unwrap_or(NONE)),
        softness: Durable::load(&stored.softness),
        layout: Layout { slides, turns: Durable::load(&stored.turns), locked: 0, driven: 0 },
        pitch: Durable::load(&stored.pitch),
        fixed_axes: stored.locked_axes,
        collide: stored.collide,
        enabled: !stored.disabled,
        ovality: stored.ovality.as_ref().map_or(0.0, Real::load),
        break_force: Durable::load(&stored.break_force),
        break_torque: Durable::load(&stored.break_torque),
        drives: None,
        relation: stored.relation.as_ref().map(|relation| Box::new(load_relation(relation))),
        user_data: stored.user_data,
    };
    for drive in &stored.drives {
        joint.drives.get_or_insert_default()[Axis::load(&drive.axis) as usize] = load_drive(drive);
    }
    check_joint(&joint).map_err(of_stored("joint", slot))?;
    joint.update_layout();
    let coupled = match &stored.relation {
        Some(form::Relation::Coupling(coupling)) => Durable::load(&coupling.positions),
        _ => [0.0; 2],
    };
    let state = JointState { loads: Durable::load(&stored.loads), turns: Durable::load(&stored.angles), coupled };
    world.insert_joint(joint, state);
    Ok(())
}

fn check_joint(joint: &Joint) -> Result<(), Error> {
    joint.check()?;
    check::finite("pitch", joint.pitch, "m/rad")?;
    for (anchor, attitude) in joint.anchors.into_iter().zip(joint.attitudes) {
        check::finite_vector("anchor", anchor, "m")?;
        check_unit("rotation", attitude.dot(attitude))?;
    }
    match joint.relation.as_deref() {
        None => Ok(()),
        Some(&Relation::Coupling { ratio, offset, second, play, .. }) => {
            check::not_negative("play", play, "")?;
            second.map_or(Ok(()), |(_, ratio)| check::positive("size of the second ratio", ratio.abs(), ""))?;
            check::finite("ratio", ratio, "").and(check::finite("offset", offset, ""))
        }
        Some(&Relation::Area { rest }) => check::positive("area", rest, "m²"),
        Some(&Relation::Volume { rest }) => check::finite("volume", rest, "m³"),
    }
}

fn store_drive(axis: Axis, drive: &Drive) -> form::Drive {
    form::Drive {
        axis: axis.store(),
        lower: drive.lower.store(),
        upper: drive.upper.store(),
        motor: drive.motor.store(),
        max_force: drive.max_force.store(),
        max_speed: drive.max_speed.store(),
        servo: drive.servo.store(),
        spring: drive.spring.store(),
        damping: drive.damping.store(),
        friction: drive.friction.store(),
        speed_limit: drive.speed_limit.is_finite().then(|| drive.speed_limit.store()),
        armature: (drive.armature > 0.0).then(|| drive.armature.store()),
    }
}

fn load_drive(stored: &form::Drive) -> Drive {
    Drive {
        lower: Durable::load(&stored.lower),
        upper: Durable::load(&stored.upper),
        motor: Durable::load(&stored.motor),
        max_force: Durable::load(&stored.max_force),
        max_speed: Durable::load(&stored.max_speed),
        servo: Durable::load(&stored.servo),
        spring: Durable::load(&stored.spring),
        damping: Durable::load(&stored.damping),
        friction: Durable::load(&stored.friction),
        speed_limit: stored.speed_limit.as_ref().map_or(Real::INFINITY, Real::load),
        armature: stored.armature.as_ref().map_or(0.0, Real::load),
        ..Drive::FREE
    }
}

fn store_relation(relation: &Relation, state: &JointState) -> form::Relation {
    match relation {
        Relation::Coupling { axes, ratio, offset, second, play } => form::Relation::Coupling(form::Coupling {
            axes: axes.store(),
            ratio: ratio.store(),
            offset: offset.store(),
            positions: state.coupled.store(),
            second: second.store(),
            play: (*play > 0.0).then(|| play.store()),
        }),
        Relation::Area { rest } => form::Relation::Area(rest.store()),
        Relation::Volume { rest } => form::Relation::Volume(rest.store()),
    }
}

fn load_relation(stored: &form::Relation) -> Relation {
    match stored {
        form::Relation::Coupling(coupling) => Relation::Coupling {
            axes: Durable::load(&coupling.axes),
            ratio: Durable::load(&coupling.ratio),
            offset: Durable::load(&coupling.offset),
            second: Durable::load(&coupling.second),
            play: coupling.play.as_ref().map_or(0.0, Durable::load),
        },
        form::Relation::Area(rest) => Relation::Area { rest: Durable::load(rest) },
        form::Relation::Volume(rest) => Relation::Volume { rest: Durable::load(rest) },
    }
}
