//! Lines to draw a world with.

use std::ffi::c_void;

use taut::LineKind;

use super::TautWorld;
use crate::math::TautPoint;
use crate::pointers::null;
use crate::status::{TautStatus, call};

/// What a debug line shows.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TautLineKind {
    /// A collider of a fixed body.
    Fixed,
    /// A collider of a kinematic body.
    Kinematic,
    /// A collider of a dynamic body that is awake.
    Awake,
    /// A collider of a sleeping body.
    Asleep,
    Sensor,
    /// The normal at a point of contact.
    Contact,
    /// A joint's frames, and their arms from the centres of mass.
    Joint,
    /// The box that the broad phase keeps around a collider.
    Bounds,
}

const KINDS: [(LineKind, TautLineKind); LineKind::ALL.len()] = [
    (LineKind::Fixed, TautLineKind::Fixed),
    (LineKind::Kinematic, TautLineKind::Kinematic),
    (LineKind::Awake, TautLineKind::Awake),
    (LineKind::Asleep, TautLineKind::Asleep),
    (LineKind::Sensor, TautLineKind::Sensor),
    (LineKind::Contact, TautLineKind::Contact),
    (LineKind::Joint, TautLineKind::Joint),
    (LineKind::Bounds, TautLineKind::Bounds),
];

/// Draws one line in the world.
pub type TautDrawLine =
    Option<unsafe extern "C" fn(from: TautPoint, to: TautPoint, kind: TautLineKind, context: *mut c_void)>;

/// Calls `draw` with each line of some kinds. `kinds` has the bit `1u << kind` for each, so `~0u` draws all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_draw(
    world: *const TautWorld,
    kinds: u32,
    draw: TautDrawLine,
    context: *mut c_void,
) -> TautStatus {
    call(|| {
        let draw = draw.ok_or_else(|| null("draw"))?;
        TautWorld::with(world, |world| {
            for (kind, ours) in KINDS.into_iter().filter(|&(_, ours)| kinds >> ours as u32 & 1 == 1) {
                world.debug_lines(&[kind], |line| draw(line.from.into(), line.to.into(), ours, context));
            }
        })
    })
}
