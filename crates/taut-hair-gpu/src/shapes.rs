//! The engine's shapes on the device: primitives as numbers, and the rest as parts made of triangles.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use taut::internal::{Outline, Primitive, is_same_shape, outlines};
use taut::{Pose, Shape, Vec3};
use taut_hair::HairColliderId;
use taut_hair::backend::{Obstacle, Solid};

use crate::Error;
use crate::device::{Device, Purpose};
use crate::kernel::named;
use crate::records::{self, Item, item, rotation_item};
use crate::tree::{ITEMS_PER_LEAF, bounds_of, rigid_tree};

// The kinds of collider and of part. Those before HULL are primitives.
const CAPSULE: u32 = 0;
const CUBOID: u32 = 1;
const CYLINDER: u32 = 2;
const PLANE: u32 = 3;
const HULL: u32 = 4;
/// Triangles with a back, and one without.
const SURFACE: u32 = 5;
const TRIANGLE: u32 = 6;
const SHAPE: u32 = 7;
pub const FIELD: u32 = 8;

/// A part is (position, kind), its rotation, a ball about it, and a primitive's size or (its tree / 4, its leaves).
const PART_ITEMS: usize = 4;
/// The facets round a cone or an ellipsoid.
const FACETS: usize = 64;
const PURPOSE: Purpose =
    Purpose { name: "the colliders' triangles", cure: "give the hair simpler shapes, or use the CPU back end" };

pub fn constants() -> [(&'static str, String); 8] {
    named!(CAPSULE, CUBOID, CYLINDER, HULL, SURFACE, SHAPE, FIELD, PART_ITEMS)
}

pub struct Shapes<D: Device> {
    pub buffer: D::Buffer,
    residents: BTreeMap<HairColliderId, Resident>,
    /// Shapes are appended until the buffer is full, so one that comes near does not cost another's upload.
    used: usize,
}

struct Resident {
    shape: Shape,
    parts: usize,
    items: Vec<Item>,
    /// Its first item in the buffer, once it is there.
    first: Option<usize>,
}

impl<D: Device> Shapes<D> {
    pub fn new(gpu: &D) -> Result<Self, Error> {
        Ok(Self { buffer: gpu.storage(PURPOSE, 0)?, residents: BTreeMap::new(), used: 0 })
    }

    pub fn is_empty(&self) -> bool {
        self.residents.is_empty()
    }

    /// Makes the device's shapes those of these colliders.
    pub fn upload(&mut self, gpu: &D, obstacles: &[Obstacle]) -> Result<(), Error> {
        let mut known = std::mem::take(&mut self.residents);
        for obstacle in obstacles {
            let Solid::Shape(shape) = &obstacle.solid else { continue };
            let known = known.remove(&obstacle.id).filter(|known| is_same_shape(&known.shape, shape));
            self.residents.insert(obstacle.id, known.unwrap_or_else(|| Resident::new(shape)));
        }
        let absent = self.residents.values().filter(|resident| resident.first.is_none());
        let wanted = self.used + absent.map(|resident| resident.items.len()).sum::<usize>();
        if wanted * size_of::<Item>() > D::bytes_in(&self.buffer) {
            let bytes = self.residents.values().map(|resident| size_of_val(&*resident.items)).sum();
            gpu.fit(&mut self.buffer, PURPOSE, bytes)?;
            self.residents.values_mut().for_each(|resident| resident.first = None);
            self.used = 0;
        }
        for resident in self.residents.values_mut().filter(|resident| resident.first.is_none()) {
            gpu.write_at(&self.buffer, self.used, &resident.items)?;
            resident.first = Some(self.used);
            self.used += resident.items.len();
        }
        Ok(())
    }

    /// Says in a collider's record where its shape is.
    pub fn describe(&self, id: HairColliderId, record: &mut records::Obstacle) {
        let resident = &self.residents[&id];
        record.kind = SHAPE;
        record.counts[0] = resident.parts as u32;
        record.first = resident.first.unwrap_or(0) as u32;
    }
}

pub fn describe_primitive(primitive: Primitive, record: &mut records::Obstacle) {
    let (kind, size) = kind_and_size(primitive);
    record.kind = kind;
    record.size = size.to_array();
    if kind == PLANE {
        record.bounds = item(Vec3::ZERO, 1e30);
    }
}

fn kind_and_size(primitive: Primitive) -> (u32, Vec3) {
    match primitive {
        Primitive::Capsule { radius, half } => (CAPSULE, Vec3::new(radius, radius, half)),
        Primitive::Cuboid { half } => (CUBOID, half),
        Primitive::Cylinder { radius, half } => (CYLINDER, Vec3::new(radius, radius, half)),
        Primitive::Plane => (PLANE, Vec3::ZERO),
    }
}

impl Resident {
    fn new(shape: &Shape) -> Self {
        let mut parts = outlines(shape);
        parts.retain(|(_, outline)| !matches!(outline, Outline::Surface(triangles) if triangles.is_empty()));
        let count = parts.len();
        let mut items = vec![Item::default(); PART_ITEMS * parts.len()];
        for (index, (pose, outline)) in parts.into_iter().enumerate() {
            let part = part(pose, outline, &mut items);
            items[PART_ITEMS * index..][..PART_ITEMS].copy_from_slice(&part);
        }
        Self { shape: shape.clone(), parts: count, items, first: None }
    }
}

/// Describes a part, and appends its tree to `items`.
fn part(pose: Pose, outline: Outline, items: &mut Vec<Item>) -> [Item; PART_ITEMS] {
    let described =
        |kind: u32, ball, size| [item(pose.position, kind as f32), rotation_item(pose.rotation), ball, item(size, 0.0)];
    let (kind, triangles) = match outline {
        Outline::Primitive(primitive) => {
            let (kind, size) = kind_and_size(primitive);
            return described(kind, item(Vec3::ZERO, size.length() + size.x), size);
        }
        Outline::Cone { radius, half } => {
            (HULL, revolved(&[(0.0, -1.0), (1.0, -1.0), (0.0, 1.0)], Vec3::new(radius, radius, half)))
        }
        Outline::Ellipsoid { radii } => {
            let meridian = (1..FACETS / 2).map(|ring| (TAU * ring as f32 / FACETS as f32 - 0.5 * PI).sin_cos());
            let profile = [(0.0, -1.0)].into_iter().chain(meridian.map(|(sin, cos)| (cos, sin))).chain([(0.0, 1.0)]);
            (HULL, revolved(&profile.collect::<Vec<_>>(), radii))
        }
        Outline::Triangle(corners) => (TRIANGLE, vec![corners]),
        Outline::Hull(triangles) => (HULL, triangles),
        Outline::Surface(triangles) => (SURFACE, triangles),
    };
    let (low, high) = bounds_of(triangles.as_flattened().iter().copied());
    let tree = rigid_tree(&triangles);
    let place = Vec3::new((items.len() / 4) as f32, (tree.len() / ITEMS_PER_LEAF) as f32, 0.0);
    items.extend(tree);
    described(kind, item((low + high) * 0.5, 0.5 * (high - low).length()), place)
}

/// Turns a line of (radius, z), which rises from the axis and back to it, about z, and scales the result.
fn revolved(profile: &[(f32, f32)], scale: Vec3) -> Vec<[Vec3; 3]> {
    let point = |(radius, z): (f32, f32), facet: usize| {
        let (sin, cos) = (TAU * (facet % FACETS) as f32 / FACETS as f32).sin_cos();
        Vec3::new(radius * cos, radius * sin, z).scaled(scale)
    };
    let quads = profile.windows(2).flat_map(|band| {
        (0..FACETS).map(|k| [point(band[0], k), point(band[0], k + 1), point(band[1], k + 1), point(band[1], k)])
    });
    quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).filter(|[a, b, c]| a != b && b != c).collect()
}
