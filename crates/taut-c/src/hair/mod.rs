//! A head of hair.

mod groom;

mod colliders;

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::mem::MaybeUninit;

use taut::{Error, Vec3};
use taut_hair::{Drawing, GroomId, Hair, HairColliderId, HairModel, HairSettings, View};

use self::groom::TautGroom;
use crate::enums::{c_enum, checked};
use crate::ids::TautBodyId;
use crate::math::{TautPoint, TautPose, TautVec3};
use crate::pointers::{borrow, borrow_mut, fill, offer, optional_text, required, slice, text};
use crate::query::{TautQueryFilter, with_filter};
use crate::reserved::{check_reserved, reserved};
use crate::status::{Failure, TautStatus, answer, create, destroy, guard};
use crate::world::TautWorld;

/// The grooms of one wearer, called the head, and what they collide with. In each frame, say where things are, update it,
/// and read its points.
#[derive(Clone, Default)]
pub struct TautHair {
    hair: Hair,
    /// The engine's ids cannot be made from numbers.
    colliders: BTreeMap<u64, HairColliderId>,
    last_collider: u64,
    /// What was last drawn.
    drawing: Drawing,
    strands: Vec<TautStrand>,
}

impl TautHair {
    fn groom(&self, index: u32) -> Result<GroomId, Error> {
        let cure = || format!("give an index below {}", self.hair.grooms().len());
        self.hair.grooms().nth(index as usize).ok_or_else(|| Error::invalid("groom", index, cure()))
    }
}

/// Runs an export that changes a head.
unsafe fn edit<F: FnOnce(&mut TautHair) -> Result<(), Failure>>(hair: *mut TautHair, body: F) -> TautStatus {
    guard::<F>(|| body(borrow_mut("hair", hair)?))
}

/// How strands move.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TautHairModel {
    /// Exact lengths, and the authored style at rest under real gravity.
    Rod,
    /// AMD's TressFX, so that its settings carry over.
    Tressfx,
}

c_enum!(TautHairModel = HairModel: Rod, Tressfx);

/// Describes how a head wears a groom. taut_hair_set_setting has the rest.
#[repr(C)]
pub struct TautGroomDef {
    /// The groom's own frame within the head's.
    pub pose: TautPose,
    /// "fur", "long", "scalp", "ponytail", "spikes", or null for the model's defaults.
    pub recipe: *const c_char,
    /// Multiplies its positions: 0.01 for a file in centimetres.
    pub scale: f64,
    pub model: MaybeUninit<TautHairModel>,
    pub reserved: [u32; 15],
}

impl TautGroomDef {
    unsafe fn settings(&self) -> Result<HairSettings, Failure> {
        check_reserved("groom_def", &self.reserved)?;
        let model = checked("model", self.model)?.into();
        let mut settings = match optional_text("recipe", self.recipe)? {
            Some(recipe) => HairSettings::recipe(model, recipe)?,
            None => HairSettings::new(model),
        };
        settings.import_scale = self.scale;
        Ok(settings)
    }
}

/// One strand to draw.
#[derive(Clone)]
#[repr(C)]
pub struct TautStrand {
    /// The index in the groom of its guide.
    pub guide: u32,
    pub point_count: u32,
    /// Half its width.
    pub radius: f32,
}

/// Strands to draw. Their points come one strand after another, root first.
#[repr(C)]
pub struct TautDrawing {
    pub points: *const TautVec3,
    pub point_count: usize,
    pub strands: *const TautStrand,
    pub strand_count: usize,
}

/// Rods, in the head's own frame.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_groom_def() -> TautGroomDef {
    let settings = HairSettings::default();
    TautGroomDef {
        pose: TautPose::default(),
        recipe: std::ptr::null(),
        scale: settings.import_scale,
        model: MaybeUninit::new(settings.model.into()),
        reserved: reserved(),
    }
}

/// Makes a bald head at the origin, with y up. `threads` includes the caller, and 0 is one for each core.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_create(threads: u32, hair: *mut *mut TautHair) -> TautStatus {
    create(hair, || {
        let mut hair = TautHair::default();
        hair.hair.set_threads(threads as usize);
        Ok(hair)
    })
}

/// Makes a head that goes on exactly as this one would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_clone(hair: *const TautHair, copy: *mut *mut TautHair) -> TautStatus {
    create(copy, || Ok(borrow("hair", hair)?.clone()))
}

/// Frees a head.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_destroy(hair: *mut TautHair) {
    destroy(hair);
}

/// Adds a groom, whose style is at rest with the head tilted as it now is. Grooms have indices from 0 in the order that
/// they are added. `def` may be null, and so may `index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_add_groom(
    hair: *mut TautHair,
    groom: *const TautGroom,
    def: *const TautGroomDef,
    index: *mut u32,
) -> TautStatus {
    edit(hair, |TautHair { hair, .. }| {
        let default = taut_default_groom_def();
        let def = def.as_ref().unwrap_or(&default);
        hair.add_groom_at(&borrow("groom", groom)?.0, def.pose.into(), def.settings()?)?;
        offer(index, hair.grooms().len() as u32 - 1);
        Ok(())
    })
}

fn unknown_key(key: &str) -> Error {
    Error::invalid("key", format_args!("`{key}`"), taut_formats::suggest(key, HairSettings::KEYS.iter().copied()))
}

/// Changes one of the settings that docs/hair.md lists, such as "stiffness". A direction is three values, and a switch is
/// 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_set_setting(
    hair: *mut TautHair,
    groom: u32,
    key: *const c_char,
    values: *const f64,
    count: usize,
) -> TautStatus {
    edit(hair, |hair| {
        let groom = hair.groom(groom)?;
        let key = text("key", key)?;
        if !HairSettings::KEYS.contains(&key) {
            return Err(unknown_key(key).into());
        }
        let mut settings = hair.hair.settings(groom).clone();
        settings.set(key, slice("values", values, count)?)?;
        Ok(hair.hair.set_settings(groom, settings)?)
    })
}

/// Lists a setting's values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_get_setting(
    hair: *const TautHair,
    groom: u32,
    key: *const c_char,
    values: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    answer(count, || {
        let hair = borrow("hair", hair)?;
        let key = text("key", key)?;
        Ok(fill(values, capacity, hair.hair.settings(hair.groom(groom)?).get(key).ok_or_else(|| unknown_key(key))?)?)
    })
}

/// Sets the direction of gravity in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_set_down(hair: *mut TautHair, direction: TautVec3) -> TautStatus {
    edit(hair, |hair| Ok(hair.hair.set_down(Vec3::from(direction).to_f64())?))
}

/// Says where the head will be at the end of the next update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_set_pose(hair: *mut TautHair, pose: TautPose) -> TautStatus {
    edit(hair, |hair| Ok(hair.hair.set_pose(pose.into())?))
}

/// Puts the head somewhere at once. The hair keeps its shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_teleport(hair: *mut TautHair, pose: TautPose) -> TautStatus {
    edit(hair, |hair| Ok(hair.hair.teleport(pose.into())?))
}

/// Makes a body the head for the next update, with its world's direction of gravity and the colliders near it that pass
/// `filter`, which may be null. Call it once before adding grooms, and then after each step. Hair pushes nothing back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_follow(
    hair: *mut TautHair,
    world: *const TautWorld,
    head: TautBodyId,
    filter: *const TautQueryFilter,
) -> TautStatus {
    edit(hair, |hair| {
        let contents = TautWorld::contents(world)?;
        let head = contents.world().body(head.get()?)?.id();
        Ok(with_filter(filter, |filter| hair.hair.follow(contents.world(), head, filter))??)
    })
}

/// Gives the index of a bone, or -1 if no groom or collider uses it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_find_bone(hair: *const TautHair, name: *const c_char, bone: *mut i32) -> TautStatus {
    answer(bone, || Ok(borrow("hair", hair)?.hair.bone(text("name", name)?).map_or(-1, |bone| bone as i32)))
}

/// Sets a bone's skinning transform: its pose in the head's frame, times the inverse of its bind pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_set_bone(hair: *mut TautHair, bone: i32, pose: TautPose) -> TautStatus {
    edit(hair, |hair| {
        let bone = usize::try_from(bone).map_err(|_| Error::invalid("bone", bone, "give one that the hair uses"))?;
        Ok(hair.hair.set_bone(bone, pose.into())?)
    })
}

/// Says where the camera is and whether it sees the hair, for level of detail. With null, nothing is left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_set_view(
    hair: *mut TautHair,
    camera: *const TautPoint,
    visible: bool,
) -> TautStatus {
    edit(hair, |hair| Ok(hair.hair.set_view(camera.as_ref().map(|&camera| View::new(camera, visible)))?))
}

/// Puts all the hair back in its authored style.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_reset(hair: *mut TautHair) -> TautStatus {
    edit(hair, |hair| {
        hair.hair.reset();
        Ok(())
    })
}

/// Advances by a frame of `dt` seconds, to the poses that were last set. The frame rate does not change the motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_update(hair: *mut TautHair, dt: f64) -> TautStatus {
    edit(hair, |hair| Ok(hair.hair.update(dt).map(drop)?))
}

/// Lists a groom's guide points in their authored order, along the world's axes and measured from `origin`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_get_guides(
    hair: *mut TautHair,
    groom: u32,
    origin: TautPoint,
    points: *mut TautVec3,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    edit(hair, |hair| {
        hair.hair.write_guides(hair.groom(groom)?, origin, &mut hair.drawing.points);
        required("count", count)?.write(fill(points, capacity, hair.drawing.points.iter().map(|&point| point.into()))?);
        Ok(())
    })
}

/// Gives a groom's guides and their followers, less those that distance has dropped, measured likewise. The arrays are the
/// head's own, and last until you next read its points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_hair_draw(
    hair: *mut TautHair,
    groom: u32,
    origin: TautPoint,
    drawing: *mut TautDrawing,
) -> TautStatus {
    edit(hair, |hair| {
        hair.hair.draw(hair.groom(groom)?, origin, &mut hair.drawing);
        let strands = hair.drawing.strands.iter();
        hair.strands.clear();
        hair.strands.extend(strands.map(|strand| TautStrand {
            guide: strand.guide,
            point_count: strand.points,
            radius: strand.radius,
        }));
        required("drawing", drawing)?.write(TautDrawing {
            points: hair.drawing.points.as_ptr().cast(),
            point_count: hair.drawing.points.len(),
            strands: hair.strands.as_ptr(),
            strand_count: hair.strands.len(),
        });
        Ok(())
    })
}
