//! Guide strands: read, grown or given.

use std::ffi::c_char;
use std::sync::Arc;

use taut::Error;
use taut_hair::{Groom, Growth, Scalp, Skin};

use crate::math::TautVec3;
use crate::pointers::{borrow, borrow_mut, fill, optional_text, slice, text, texts};
use crate::reserved::{check_reserved, reserved};
use crate::shape::TautMesh;
use crate::status::{TautStatus, answer, call, create, destroy};

/// Guide strands as they were authored, each a run of points from its root to its tip. Any number of heads can use one.
pub struct TautGroom(pub(super) Groom);

/// The four bones that carry a strand or a vertex, by their indices in a TautSkin. The weights need not sum to 1.
#[repr(C)]
pub struct TautBoneWeights {
    pub bones: [u32; 4],
    pub weights: [f32; 4],
}

/// Which bones move each strand of a groom, or each vertex of a mesh.
#[repr(C)]
pub struct TautSkin {
    pub bone_names: *const *const c_char,
    pub bone_count: usize,
    pub weights: *const TautBoneWeights,
    pub weight_count: usize,
}

impl TautSkin {
    pub(super) unsafe fn build(&self) -> Result<Skin, Error> {
        let bones = texts("bone_names", self.bone_names, self.bone_count)?.into_iter().map(String::from);
        let weights = slice("weights", self.weights, self.weight_count)?.iter();
        let weights = weights.map(|four| std::array::from_fn(|index| (four.bones[index], four.weights[index])));
        Ok(Skin::new(bones.collect(), weights.collect()))
    }
}

/// Describes a groom to grow. The same one always grows the same strands.
#[repr(C)]
pub struct TautGrowth {
    /// What it grows on, or null for a ball of `radius` about the origin.
    pub scalp: *const TautMesh,
    pub radius: f64,
    /// That of the longest strand.
    pub length: f64,
    /// The share of it by which a strand may be shorter.
    pub variation: f64,
    /// Hair grows where the surface's normal lies within this angle of `crown`.
    pub spread: f64,
    /// The depth of the layer that combed or gathered hair makes on a ball.
    pub lift: f64,
    pub seed: u64,
    pub strands: u32,
    /// In each strand.
    pub points: u32,
    pub crown: TautVec3,
    /// Strands leave along the normal and bend to this direction, the sooner the longer it is.
    pub comb: TautVec3,
    /// Unless it is zero, roots keep to a band across this vector, and as wide as it is long.
    pub strip: TautVec3,
    /// Unless it is zero, strands run over the scalp to this point and are pinned there.
    pub gather: TautVec3,
    pub reserved: [u32; 16],
}

impl TautGrowth {
    unsafe fn build(&self) -> Result<Growth, Error> {
        check_reserved("growth", &self.reserved)?;
        let scalp = match self.scalp.as_ref() {
            Some(mesh) => Scalp::Mesh(Arc::new(mesh.to_plain()?)),
            None => Scalp::Sphere(self.radius),
        };
        let mut growth = Growth::new(scalp, self.strands as usize, self.length);
        growth.variation = self.variation;
        growth.spread = self.spread;
        growth.lift = self.lift;
        growth.seed = self.seed;
        growth.points = self.points as usize;
        growth.crown = self.crown.into();
        growth.comb = self.comb.into();
        growth.strip = self.strip.given().map(|_| self.strip.into());
        growth.gather = self.gather.given().map(|_| self.gather.into());
        Ok(growth)
    }
}

/// Straight strands of 16 points all over a ball.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_growth(radius: f64, strands: u32, length: f64) -> TautGrowth {
    let growth = Growth::new(Scalp::Sphere(radius), strands as usize, length);
    TautGrowth {
        scalp: std::ptr::null(),
        radius,
        length,
        variation: growth.variation,
        spread: growth.spread,
        lift: growth.lift,
        seed: growth.seed,
        strands,
        points: growth.points as u32,
        crown: growth.crown.into(),
        comb: growth.comb.into(),
        strip: TautVec3::default(),
        gather: TautVec3::default(),
        reserved: reserved(),
    }
}

/// Makes a groom with no strands yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_groom_create(groom: *mut *mut TautGroom) -> TautStatus {
    create(groom, || Ok(TautGroom(Groom::default())))
}

/// Grows a groom.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_groom_create_grown(growth: *const TautGrowth, groom: *mut *mut TautGroom) -> TautStatus {
    create(groom, || Ok(TautGroom(borrow("growth", growth)?.build()?.grow()?)))
}

/// Reads a .tfx or .hair file, and unless `skin_path` is null its bones from a .tfxbone file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_groom_create_from_file(
    path: *const c_char,
    skin_path: *const c_char,
    groom: *mut *mut TautGroom,
) -> TautStatus {
    create(groom, || {
        let mut groom = taut_formats::read_groom(text("path", path)?)?;
        if let Some(skin_path) = optional_text("skin_path", skin_path)? {
            groom.skin = Some(taut_formats::read_groom_skin(skin_path)?);
        }
        Ok(TautGroom(groom))
    })
}

/// Reads a .tfx or .hair file that is already in memory. Its `name` gives the format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_groom_create_from_bytes(
    data: *const u8,
    size: usize,
    name: *const c_char,
    groom: *mut *mut TautGroom,
) -> TautStatus {
    create(groom, || Ok(TautGroom(taut_formats::parse_groom(slice("data", data, size)?, text("name", name)?)?)))
}

/// Frees a groom. The heads that it was added to keep their copies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_groom_destroy(groom: *mut TautGroom) {
    destroy(groom);
}

/// Adds a strand whose first `pins` points are fixed to the scalp. The root always is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_groom_add_strand(
    groom: *mut TautGroom,
    points: *const TautVec3,
    count: usize,
    pins: usize,
) -> TautStatus {
    call(|| {
        let points = slice("points", points, count)?.iter().map(|point| [point.x, point.y, point.z]);
        Ok(borrow_mut("groom", groom)?.0.add_strand(points, pins)?)
    })
}

/// Gives each strand the bones that carry its root, or with null none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_groom_set_skin(groom: *mut TautGroom, skin: *const TautSkin) -> TautStatus {
    call(|| {
        borrow_mut("groom", groom)?.0.skin = skin.as_ref().map(|skin| skin.build()).transpose()?;
        Ok(())
    })
}

/// Lists the number of points in each strand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_groom_get_point_counts(
    groom: *const TautGroom,
    point_counts: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    answer(count, || {
        let groom = &borrow("groom", groom)?.0;
        Ok(fill(point_counts, capacity, (0..groom.strand_count()).map(|strand| groom.range(strand).len() as u32))?)
    })
}
