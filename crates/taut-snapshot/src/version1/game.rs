//! Characters and vehicles.

use super::Cursor;
use crate::{
    Character, Controls, Drivetrain, Error, Footing, Hit, Number, OutsideLoad, Pushes, Vehicle, Wheel, WheelDef,
    WheelImpulses,
};

pub(crate) fn character(from: &mut Cursor) -> Result<Character, Error> {
    Ok(Character {
        height: from.real()?,
        radius: from.real()?,
        start: from.doubles()?,
        given_up: from.option(Cursor::reals)?,
        max_slope: from.real()?,
        step_height: from.real()?,
        mass: from.real()?,
        push_force: from.real()?,
        filter: from.filter()?,
        up: from.reals()?,
        body: from.id()?,
        collider: from.id()?,
        position: from.doubles()?,
        velocity: from.reals()?,
        flight: from.reals()?,
        footing: from.option(footing)?,
        bumps: from.list(hit)?,
        gravity: None,
        traction: None,
        crush_force: None,
        ground_yaw: Number(0.0),
        pushes: Pushes::default(),
    })
}

fn footing(from: &mut Cursor) -> Result<Footing, Error> {
    Ok(Footing { hit: hit(from)?, anchor: from.doubles()?, velocity: from.reals()?, rotation: None })
}

fn hit(from: &mut Cursor) -> Result<Hit, Error> {
    Ok(Hit {
        collider: from.id()?,
        body: from.id()?,
        piece: from.u32()?,
        distance: from.real()?,
        point: from.doubles()?,
        normal: from.reals()?,
    })
}

pub(crate) fn vehicle(from: &mut Cursor) -> Result<Vehicle, Error> {
    let mut vehicle = Vehicle {
        controls: controls(from)?,
        chassis: from.id()?,
        forward: from.reals()?,
        up: from.reals()?,
        top_speed: from.real()?,
        filter: from.filter()?,
        gravity: from.real()?,
        // After the point about which it steers, which follows from the wheels.
        rest_time: from.skip_reals(3).and_then(|()| from.real())?,
        wheels: from.list(wheel)?,
        engine: None,
        gearbox: None,
        differentials: Vec::new(),
        center_locking: None,
        anti_roll_bars: Vec::new(),
        anti_lock: None,
        drag_area: Number(0.0),
        downforce_area: Number(0.0),
        track_steering: None,
        drivetrain: Drivetrain::default(),
        outside_load: OutsideLoad::default(),
    };
    // A vehicle that was never updated has no rows.
    for (wheel, (braking, impulses)) in vehicle.wheels.iter_mut().zip(from.list(rows)?) {
        wheel.braking = braking;
        wheel.impulses = impulses;
    }
    Ok(vehicle)
}

fn controls(from: &mut Cursor) -> Result<Controls, Error> {
    Ok(Controls {
        throttle: from.real()?,
        steering: from.real()?,
        brake: from.real()?,
        handbrake: from.real()?,
        clutch: Number(0.0),
        gear: 0,
    })
}

fn wheel(from: &mut Cursor) -> Result<Wheel, Error> {
    Ok(Wheel {
        rise: from.real()?,
        steering: from.real()?,
        angle: from.real()?,
        spin: from.real()?,
        ground: from.option(hit)?,
        load: from.real()?,
        slip: from.real()?,
        def: wheel_def(from)?,
        carried: from.real()?,
        braking: Number(0.0),
        impulses: WheelImpulses::default(),
        slip_ratio: Number(0.0),
        slip_angle: Number(0.0),
        force: [Number(0.0); 3],
        extra_torque: Number(0.0),
        extra_brake: Number(0.0),
    })
}

fn wheel_def(from: &mut Cursor) -> Result<WheelDef, Error> {
    Ok(WheelDef {
        position: from.reals()?,
        radius: from.real()?,
        travel: from.option(Cursor::real)?,
        suspension: from.softness()?,
        steering: from.real()?,
        drive: from.real()?,
        brake: from.option(Cursor::real)?,
        handbrake: from.real()?,
        grip: from.real()?,
        inertia: from.option(Cursor::real)?,
        width: None,
        tyre: None,
        sprung_mass: None,
        tracked: false,
    })
}

/// A wheel's braking torque and impulses.
fn rows(from: &mut Cursor) -> Result<(Number, WheelImpulses), Error> {
    let braking = from.real()?;
    // The arm, axes, inverse masses and ground, which each update finds afresh.
    from.skip_reals(21)?;
    let impulses = WheelImpulses {
        spring: from.real()?,
        bump_stop: from.real()?,
        tread: from.reals()?,
        brake: from.real()?,
        drive: from.real()?,
    };
    Ok((braking, impulses))
}
