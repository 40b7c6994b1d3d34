//! What hair collides with.

use std::ffi::c_char;

use taut::Error;
use taut_hair::{HairColliderDef, HairColliderId};

use super::groom::TautSkin;
use super::{TautHair, edit};
use crate::math::TautPose;
use crate::pointers::{offer, optional_text, text};
use crate::reserved::{check_reserved, reserved};
use crate::shape::{TautMesh, TautShape};
use crate::status::{Failure, TautStatus};

/// Names a collider of one TautHair. Zero names none.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TautHairColliderId {
    pub bits: u64,
}

/// Describes a collider for hair, apart from its shape.
#[repr(C)]
pub struct TautHairColliderDef {
    /// In the head's frame if it is worn, and else in the world.
    pub pose: TautPose,
    /// The name of a bone that carries it, which makes it worn, or null.
    pub bone: *const c_char,
    /// The distance that hair keeps from it, in cells.
    pub collision_margin: f64,
    /// The farthest that it pushes in one step, in cells.
    pub push_limit: f64,
    /// Cells across its bounding sphere, from 4 to 512. It is also a mesh's resolution.
    pub num_cells_x: u32,
    /// Whether it is part of the wearer, so that hair that was authored inside it may stay there.
    pub worn: bool,
    pub reserved: [u32; 16],
}

/// A collider that stands at the world's origin.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_hair_collider_def() -> TautHairColliderDef {
    let settings = taut_hair::HairSettings::default();
    TautHairColliderDef {
        pose: TautPose::default(),
        bone: std::ptr::null(),
        collision_margin: settings.collision_margin,
        push_limit: settings.push_limit,
        num_cells_x: settings.num_cells_x,
        worn: false,
        reserved: reserved(),
    }
}

impl TautHairColliderDef {
    unsafe fn apply(&self, def: HairColliderDef) -> Result<HairColliderDef, Error> {
        check_reserved("hair_collider_def", &self.reserved)?;
        let mut def = def
            .pose(self.pose.into())
            .collision_margin(self.collision_margin)
            .push_limit(self.push_limit)
            .num_cells_x(self.num_cells_x);
        if let Some(bone) = optional_text("bone", self.bone)? {
            def = def.follow_bone(bone);
        }
        Ok(if self.worn { def.worn() } else { def })
    }
}

impl TautHair {
    unsafe fn add_collider(
        &mut self,
        solid: HairColliderDef,
        def: *const TautHairColliderDef,
        collider: *mut TautHairColliderId,
    ) -> Result<(), Failure> {
        let id = self.hair.add_collider(def.as_ref().unwrap_or(&taut_default_hair_collider_def()).apply(solid)?)?;
        self.last_collider += 1;
        self.colliders.insert(self.last_collider, id);
        offer(collider, TautHairColliderId { bits: self.last_collider });
        Ok(())
    }

    fn collider(&self, id: TautHairColliderId) -> Result<HairColliderId, Error> {
        self.colliders.get(&id.bits).copied().ok_or_else(|| Error::gone(format_args!("hair collider {}", id.bits)))
    }
}

/// Adds a shape for all the grooms to collide with. Simple ones are much the fastest. Here and in the next two, `def` may
/// be null, and so may `collider`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_add_collider(
    hair: *mut TautHair,
    shape: TautShape,
    def: *const TautHairColliderDef,
    collider: *mut TautHairColliderId,
) -> TautStatus {
    edit(hair, |hair| hair.add_collider(HairColliderDef::shape(shape.get()?), def, collider))
}

/// Adds the solid inside a mesh, which may have holes. Unless `skin` is null, it is worn and the bones bend it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_add_mesh_collider(
    hair: *mut TautHair,
    mesh: TautMesh,
    skin: *const TautSkin,
    def: *const TautHairColliderDef,
    collider: *mut TautHairColliderId,
) -> TautStatus {
    edit(hair, |hair| {
        let solid = match skin.as_ref() {
            Some(skin) => HairColliderDef::skinned_mesh(mesh.to_plain()?, skin.build()?),
            None => HairColliderDef::mesh(mesh.to_plain()?),
        };
        hair.add_collider(solid, def, collider)
    })
}

/// Adds the skinned mesh in a .tfxmesh file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_add_collider_from_file(
    hair: *mut TautHair,
    path: *const c_char,
    def: *const TautHairColliderDef,
    collider: *mut TautHairColliderId,
) -> TautStatus {
    edit(hair, |hair| {
        let (mesh, skin) = taut_formats::read_skinned_mesh(text("path", path)?)?;
        hair.add_collider(HairColliderDef::skinned_mesh(mesh, skin), def, collider)
    })
}

/// Says where a collider will be at the end of the next update, in the frame that it was given in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_set_collider_pose(
    hair: *mut TautHair,
    collider: TautHairColliderId,
    pose: TautPose,
) -> TautStatus {
    edit(hair, |hair| Ok(hair.hair.set_collider_pose(hair.collider(collider)?, pose.into())?))
}

/// Takes a collider away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_remove_collider(hair: *mut TautHair, collider: TautHairColliderId) -> TautStatus {
    edit(hair, |hair| {
        hair.hair.remove_collider(hair.collider(collider)?)?;
        hair.colliders.remove(&collider.bits);
        Ok(())
    })
}
