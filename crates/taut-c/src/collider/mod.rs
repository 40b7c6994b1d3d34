//! Adding, reading and changing colliders.

mod def;

use taut::{ColliderDef, Error};

use self::def::TautColliderDef;
use crate::ids::{TautBodyId, TautColliderId};
use crate::material::{TautFilter, TautMaterial};
use crate::math::{TautBounds, TautPose, TautQuat, TautVec3};
use crate::pointers::{borrow, offer, slice};
use crate::shape::TautShape;
use crate::status::{TautStatus, give};
use crate::world::{TautWorld, edit, read};

/// Whose a collider is, and where.
#[repr(C)]
pub struct TautColliderState {
    pub body: TautBodyId,
    pub user_data: u64,
    /// In the world.
    pub pose: TautPose,
    pub bounds: TautBounds,
    pub reserved: [u32; 8],
}

/// Attaches a shape to a body, and updates the body's mass. `def` may be null, for the defaults, and so may `collider`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_add(
    world: *mut TautWorld,
    body: TautBodyId,
    shape: TautShape,
    def: *const TautColliderDef,
    collider: *mut TautColliderId,
) -> TautStatus {
    edit(world, |world| {
        let def = match def.as_ref() {
            Some(def) => def.build(shape.get()?)?,
            None => ColliderDef::new(shape.get()?),
        };
        world.add_collider(body.get()?, def).map(|id| offer(collider, id.into()))
    })
}

/// Removes a collider, and wakes whatever rested on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_remove(world: *mut TautWorld, collider: TautColliderId) -> TautStatus {
    edit(world, |world| world.remove_collider(collider.get()?))
}

/// Tells whether an id names a collider that is in the world. Events may name ones that are not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_exists(
    world: *const TautWorld,
    collider: TautColliderId,
    exists: *mut bool,
) -> TautStatus {
    read(world, exists, |world| Ok(collider.get().and_then(|id| world.collider(id)).is_ok()))
}

/// Reads whose a collider is, and where.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_get_state(
    world: *const TautWorld,
    collider: TautColliderId,
    state: *mut TautColliderState,
) -> TautStatus {
    read(world, state, |world| {
        let collider = world.collider(collider.get()?)?;
        Ok(TautColliderState {
            body: collider.body().into(),
            user_data: collider.user_data(),
            pose: collider.pose().into(),
            bounds: collider.bounds().into(),
            reserved: [0; _],
        })
    })
}

/// Reads all of a collider's settings, as the definition that would make it as it now is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_get_def(
    world: *const TautWorld,
    collider: TautColliderId,
    def: *mut TautColliderDef,
) -> TautStatus {
    read(world, def, |world| Ok(world.collider(collider.get()?)?.into()))
}

/// Gives a collider's shape. Free it with taut_shape_destroy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_get_shape(
    world: *const TautWorld,
    collider: TautColliderId,
    shape: *mut TautShape,
) -> TautStatus {
    give(shape, || TautWorld::with(world, |world| Ok(world.collider(collider.get()?)?.shape().clone().into()))?)
}

/// Gives a collider another shape. It keeps its mass if it was given one, and else its density.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_shape(
    world: *mut TautWorld,
    collider: TautColliderId,
    shape: TautShape,
) -> TautStatus {
    edit(world, |world| world.set_shape(collider.get()?, shape.get()?))
}

/// Moves a collider within its body's frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_pose(
    world: *mut TautWorld,
    collider: TautColliderId,
    position: TautVec3,
    rotation: TautQuat,
) -> TautStatus {
    edit(world, |world| world.set_collider_pose(collider.get()?, position, rotation))
}

/// Sets a collider's density, in kg/m^3, in place of any mass that it was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_density(
    world: *mut TautWorld,
    collider: TautColliderId,
    density: f32,
) -> TautStatus {
    edit(world, |world| world.set_density(collider.get()?, density))
}

/// Gives a collider this mass, in kg, whatever its shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_mass(
    world: *mut TautWorld,
    collider: TautColliderId,
    mass: f32,
) -> TautStatus {
    edit(world, |world| world.set_collider_mass(collider.get()?, mass))
}

/// Changes a collider's surface.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_material(
    world: *mut TautWorld,
    collider: TautColliderId,
    material: *const TautMaterial,
) -> TautStatus {
    edit(world, |world| world.set_material(collider.get()?, borrow("material", material)?.build()?))
}

/// Gives each triangle of a mesh or a height field, or each part of a compound, a surface of its own. `indices` has each
/// one's place among the materials. With none, they all have the collider's again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_piece_materials(
    world: *mut TautWorld,
    collider: TautColliderId,
    materials: *const TautMaterial,
    material_count: usize,
    indices: *const u8,
    index_count: usize,
) -> TautStatus {
    edit(world, |world| {
        let materials = slice("materials", materials, material_count)?.iter().map(|material| material.build());
        let materials = materials.collect::<Result<Vec<_>, Error>>()?;
        world.set_piece_materials(collider.get()?, materials, slice("indices", indices, index_count)?)
    })
}

/// Changes what a collider touches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_filter(
    world: *mut TautWorld,
    collider: TautColliderId,
    filter: TautFilter,
) -> TautStatus {
    edit(world, |world| world.set_filter(collider.get()?, filter.into()))
}

/// Switches a collider off or on. Meanwhile it touches nothing and no query finds it, but its body keeps its mass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_enabled(
    world: *mut TautWorld,
    collider: TautColliderId,
    enabled: bool,
) -> TautStatus {
    edit(world, |world| world.set_collider_enabled(collider.get()?, enabled))
}

/// Sets whether a collider is a sensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_sensor(
    world: *mut TautWorld,
    collider: TautColliderId,
    sensor: bool,
) -> TautStatus {
    edit(world, |world| world.set_sensor(collider.get()?, sensor))
}

/// Sets whether a sensor detects other sensors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_detect_sensors(
    world: *mut TautWorld,
    collider: TautColliderId,
    detects: bool,
) -> TautStatus {
    edit(world, |world| world.set_detect_sensors(collider.get()?, detects))
}

/// Sets whether a sensor on a fixed body detects fixed colliders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_detect_fixed(
    world: *mut TautWorld,
    collider: TautColliderId,
    detects: bool,
) -> TautStatus {
    edit(world, |world| world.set_detect_fixed(collider.get()?, detects))
}

/// Sets whether the beginnings and ends of a collider's contacts are events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_report_contacts(
    world: *mut TautWorld,
    collider: TautColliderId,
    reports: bool,
) -> TautStatus {
    edit(world, |world| world.set_report_contacts(collider.get()?, reports))
}

/// Sets whether taut_world_step_with offers a collider's contacts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_editable_contacts(
    world: *mut TautWorld,
    collider: TautColliderId,
    editable: bool,
) -> TautStatus {
    edit(world, |world| world.set_editable_contacts(collider.get()?, editable))
}

/// Attaches a number of your own to a collider.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_collider_set_user_data(
    world: *mut TautWorld,
    collider: TautColliderId,
    user_data: u64,
) -> TautStatus {
    edit(world, |world| world.set_collider_user_data(collider.get()?, user_data))
}
