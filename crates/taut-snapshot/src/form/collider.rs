//! Colliders, their surfaces and their shapes.

use minicbor::{Decode, Encode};

use super::{Number, Pose, Softness, Vector};

/// A shape on a body. The body lists it.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Collider {
    /// Its place in the world's shapes.
    #[n(0)]
    pub shape: u32,
    /// In the frame that the user gave the body.
    #[n(1)]
    pub pose: Pose,
    /// In kg/m³.
    #[n(2)]
    pub density: Number,
    /// Its surface.
    #[n(3)]
    pub material: Material,
    /// What it touches.
    #[n(4)]
    pub filter: Filter,
    /// Whether it only reports overlaps.
    #[n(5)]
    pub sensor: bool,
    /// Whether its contacts make events.
    #[n(6)]
    pub reports_contacts: bool,
    /// Whether its contacts are offered for editing.
    #[n(7)]
    pub editable_contacts: bool,
    /// The user's own number.
    #[n(8)]
    pub user_data: u64,
    /// Whether it was added or replaced since the last step, so that its contacts have yet to be found.
    #[n(9)]
    pub new: bool,
    /// Whether it meets nothing.
    #[n(10)]
    #[cbor(default)]
    pub disabled: bool,
    /// Whether, as a sensor, it detects other sensors.
    #[n(11)]
    #[cbor(default)]
    pub detects_sensors: bool,
    /// Whether, as a fixed sensor, it detects fixed colliders.
    #[n(12)]
    #[cbor(default)]
    pub detects_fixed: bool,
    /// What it weighs whatever its shape, in kg.
    #[n(13)]
    pub given_mass: Option<Number>,
    /// Its pieces' surfaces, in place of its own.
    #[n(14)]
    pub palette: Option<Palette>,
}

/// A surface for each piece of a shape.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Palette {
    /// The surfaces.
    #[n(0)]
    pub materials: Vec<Material>,
    /// For each piece, its place among those.
    #[n(1)]
    pub indices: Vec<u8>,
}

/// Layers, one to a bit.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Filter {
    /// Those that it belongs to.
    #[n(0)]
    pub member_of: u32,
    /// Those that it wants to touch.
    #[n(1)]
    pub collides_with: u32,
    /// Whether it is enough that one of two such filters wants the other.
    #[n(2)]
    pub either_way: bool,
}

/// A surface.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Material {
    /// Coulomb's coefficient.
    #[n(0)]
    pub friction: Number,
    /// From 0 to 1.
    #[n(1)]
    pub restitution: Number,
    /// The approach speed below which nothing bounces, in m/s.
    #[n(2)]
    pub restitution_threshold: Option<Number>,
    /// How a pair's friction is found.
    #[n(3)]
    pub friction_combine: Combine,
    /// How a pair's restitution is found.
    #[n(4)]
    pub restitution_combine: Combine,
    /// As a share of load × radius.
    #[n(5)]
    pub rolling_resistance: Number,
    /// As a share of load × radius.
    #[n(6)]
    pub spinning_resistance: Number,
    /// A unit direction in the collider's frame, and the friction along it.
    #[n(7)]
    pub friction_along: Option<(Vector, Number)>,
    /// In m/s in the collider's frame.
    #[n(8)]
    pub surface_velocity: Vector,
    /// Of its contacts.
    #[n(9)]
    pub softness: Option<Softness>,
    /// The surface of higher priority has its way.
    #[n(10)]
    #[cbor(default)]
    pub friction_priority: i32,
    /// Whether it has no friction against its like.
    #[n(11)]
    #[cbor(default)]
    pub slippery: bool,
    /// In rad/s about the collider's origin, in its frame.
    #[n(12)]
    #[cbor(default)]
    pub surface_spin: Vector,
}

/// How two surfaces' values make the pair's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Combine {
    /// The arithmetic mean.
    #[n(0)]
    Average,
    /// The square root of the product.
    #[n(1)]
    GeometricMean,
    /// The smaller value.
    #[n(2)]
    Min,
    /// The product.
    #[n(3)]
    Multiply,
    /// The larger value.
    #[n(4)]
    Max,
    /// The sum.
    #[n(5)]
    Sum,
}

/// A solid or a surface. Sizes are in m, and lengths are full ones, along z.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub enum Shape {
    /// The radius.
    #[n(0)]
    Sphere(#[n(0)] Number),
    /// The radius, and the length of the straight part.
    #[n(1)]
    Capsule(#[n(0)] Number, #[n(1)] Number),
    /// The extents.
    #[n(2)]
    Cuboid(#[n(0)] Vector),
    /// The radius and the length.
    #[n(3)]
    Cylinder(#[n(0)] Number, #[n(1)] Number),
    /// The radius and the length.
    #[n(4)]
    Cone(#[n(0)] Number, #[n(1)] Number),
    /// The radii.
    #[n(5)]
    Ellipsoid(#[n(0)] Vector),
    /// Solid below z = 0.
    #[n(6)]
    Plane,
    /// The corners.
    #[n(7)]
    Triangle(#[n(0)] [Vector; 3]),
    /// A closed convex surface that uses every vertex.
    #[n(8)]
    Hull(#[n(0)] Surface),
    /// Any triangles.
    #[n(9)]
    Mesh(#[n(0)] Surface),
    /// Terrain.
    #[n(10)]
    HeightField(#[n(0)] HeightField),
    /// Shapes that act as one.
    #[n(11)]
    Compound(#[n(0)] Vec<Part>),
}

/// Triangles.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Surface {
    /// In m.
    #[n(0)]
    pub vertices: Vec<Vector>,
    /// Places among the vertices.
    #[n(1)]
    pub triangles: Vec<[u32; 3]>,
}

/// Heights over a grid that is centred on the origin.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct HeightField {
    /// Along x and y, in m.
    #[n(0)]
    pub size: [Number; 2],
    /// The heights in a row.
    #[n(1)]
    pub columns: u32,
    /// Row by row from the least x and y, in m.
    #[n(2)]
    pub heights: Vec<Number>,
    /// The column and the row of each cell that is left out.
    #[n(3)]
    #[cbor(default)]
    pub holes: Vec<[u32; 2]>,
}

/// A part of a compound.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Part {
    /// In the compound's frame.
    #[n(0)]
    pub pose: Pose,
    /// Its place in the world's shapes. It comes before the compound, and is not one itself.
    #[n(1)]
    pub shape: u32,
}
