//! Bodies.

use super::{Arena, Cursor, Recent};
use crate::{Body, BodyKind, Ccd, Error, Mass, Number, Pose};

pub(super) struct StoredBody {
    /// Its colliders and `moving` are filled in later.
    pub body: Body,
    pub first_collider: u32,
}

/// What bodies shared.
#[derive(Clone, Copy)]
struct Traits {
    frame: Pose,
    damping: [Number; 2],
    margins: [Number; 2],
    group: Option<u32>,
    locked_rotation: bool,
    given_mass: Option<Mass>,
}

pub(super) fn read(from: &mut Cursor) -> Result<Arena<StoredBody>, Error> {
    let mut recent = Recent::new();
    Arena::read(from, |from| body(from, &mut recent))
}

fn body(from: &mut Cursor, recent: &mut Recent<Traits>) -> Result<StoredBody, Error> {
    let pose = Pose { position: from.doubles()?, rotation: from.reals()? };
    let linear_velocity = from.reals()?;
    let angular_velocity = from.reals()?;
    // The inverse mass and inertia.
    from.skip_reals(4)?;
    let force = from.reals()?;
    let torque = from.reals()?;
    let gravity_scale = from.real()?;
    // Its sizes, and the room left in its boxes.
    from.skip_reals(4)?;
    let rest_time = from.real()?;
    let first_collider = from.u32()?;
    let kind = from.choice("kind of body", [BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed])?;
    let ccd = from.choice("kind of CCD", [Ccd::Continuous, Ccd::Passive, Ccd::Discrete])?;
    let can_sleep = from.bool()?;
    // Free flight's flag, rounding errors and angular momentum.
    from.skip(1)?;
    from.skip_reals(6)?;
    from.skip(24)?;
    // The direct solver's tension and counters.
    from.skip_reals(3)?;
    from.skip(5)?;
    let Traits { frame, damping, margins, group, locked_rotation, given_mass } = recent.read(from, traits)?;
    // Its first pair, its sleeping island, and whether it was edited.
    from.skip(9)?;
    let body = Body {
        diverged: from.bool()?,
        joints: from.list(Cursor::u32)?,
        user_data: from.u64()?,
        kind,
        ccd,
        can_sleep,
        gravity_scale,
        linear_damping: damping[0],
        angular_damping: damping[1],
        min_margin: margins[0],
        max_margin: margins[1],
        group,
        locked_rotation,
        given_mass,
        frame,
        colliders: Vec::new(),
        pose,
        linear_velocity,
        angular_velocity,
        force,
        torque,
        rest_time,
        moving: false,
        tolerance: None,
        work_budget: None,
        locked_axes: 0,
        disabled: false,
        sleep_threshold: None,
    };
    Ok(StoredBody { body, first_collider })
}

fn traits(from: &mut Cursor) -> Result<Traits, Error> {
    Ok(Traits {
        frame: from.pose()?,
        damping: from.reals()?,
        margins: from.reals()?,
        group: from.option(Cursor::u32)?,
        locked_rotation: from.bool()?,
        given_mass: from.option(mass)?,
    })
}

fn mass(from: &mut Cursor) -> Result<Mass, Error> {
    Ok(Mass { total: from.double()?, center: from.doubles()?, moments: from.doubles()?, products: from.doubles()? })
}

/// Reads a body's record of motion.
pub(super) fn is_awake(from: &mut Cursor) -> Result<bool, Error> {
    // Its travel in the last step and the next, and two flags for its pairs.
    from.skip_reals(8)?;
    from.skip(2)?;
    from.bool()
}
