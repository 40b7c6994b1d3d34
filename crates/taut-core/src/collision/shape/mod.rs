//! The shapes that colliders take.

pub(crate) mod compound;
mod convex;
mod height_field;
mod hull;
mod inspect;
mod mass;
mod measure;
pub(crate) mod mesh;
pub mod outline;
mod pieces;
mod quickhull;
mod submerged;
mod topology;

use std::borrow::Borrow;
use std::sync::Arc;

use compound::Compound;
pub use convex::{Convex, Core, Facing, Frame, box_face, greatest_axis};
use height_field::HeightField;
pub use hull::{Edge, Face, Hull};
pub use inspect::ShapeView;
#[cfg(test)]
pub use mass::MassProperties;
pub use measure::{Extent, span, turned_half};
use mesh::Mesh;
pub use pieces::{box_about, centre_and_half, unturned_half};
pub use submerged::Submerged;
pub use topology::{Features, HalfEdge, NormalCone, Topology};

use crate::{Error, check};
use crate::{Real, Vec3};

/// The least size of a shape, in m. Below it, a moment of inertia leaves the range of `f32`.
const LEAST_SIZE: Real = 1e-7;
/// The greatest size of a shape, in m, and the reach that stands in for a plane's.
pub const GREATEST_SIZE: Real = 1e9;

/// A solid or a surface, in its own frame. Clones share their data, so one shape can serve any number of bodies.
///
/// ```
/// # use taut::Shape;
/// let crate_ = Shape::cuboid([1.0, 0.5, 0.5])?;
/// assert_eq!(crate_.volume(), 0.25);
/// # Ok::<(), taut::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(#[doc(hidden)] pub Kind);

/// Lengths named `half` are half the full ones.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Sphere { radius: Real },
    Capsule { radius: Real, half: Real },
    Cuboid { half: Vec3 },
    Cylinder { radius: Real, half: Real },
    Cone { radius: Real, half: Real },
    Ellipsoid { radii: Vec3 },
    Plane,
    Triangle(Arc<[Vec3; 3]>),
    Hull(Arc<Hull>),
    Mesh(Arc<Mesh>),
    HeightField(Arc<HeightField>),
    Compound(Arc<Compound>),
}

impl Shape {
    /// A ball. The radius is in m.
    pub fn sphere(radius: Real) -> Result<Self, Error> {
        Ok(Self(Kind::Sphere { radius: size("sphere radius", radius)? }))
    }

    /// A capsule along z. `length` is that of its straight part, and may be zero. Both are in m.
    pub fn capsule(radius: Real, length: Real) -> Result<Self, Error> {
        check::not_negative("capsule length", length, "m")?;
        size("capsule length", length.max(LEAST_SIZE))?;
        Ok(Self(Kind::Capsule { radius: size("capsule radius", radius)?, half: 0.5 * length }))
    }

    /// A box with these full extents, in m.
    pub fn cuboid(extents: impl Into<Vec3>) -> Result<Self, Error> {
        Ok(Self(Kind::Cuboid { half: sizes("box size", extents.into())? * 0.5 }))
    }

    /// A true cylinder along z. The radius and the full length are in m.
    pub fn cylinder(radius: Real, length: Real) -> Result<Self, Error> {
        let radius = size("cylinder radius", radius)?;
        let length = size("cylinder length", length)?;
        Ok(Self(Kind::Cylinder { radius, half: 0.5 * length }))
    }

    /// A true cone with its base at z = -length / 2 and its tip at z = length / 2. Both sizes are in m.
    pub fn cone(radius: Real, length: Real) -> Result<Self, Error> {
        Ok(Self(Kind::Cone { radius: size("cone radius", radius)?, half: 0.5 * size("cone length", length)? }))
    }

    /// An ellipsoid with these radii along x, y and z, in m.
    pub fn ellipsoid(radii: impl Into<Vec3>) -> Result<Self, Error> {
        Ok(Self(Kind::Ellipsoid { radii: sizes("ellipsoid radius", radii.into())? }))
    }

    /// Endless ground, solid below z = 0. It has no mass.
    pub fn plane() -> Self {
        Self(Kind::Plane)
    }

    /// One triangle, which collides on both sides and has no mass. The corners are in m.
    pub fn triangle(a: impl Into<Vec3>, b: impl Into<Vec3>, c: impl Into<Vec3>) -> Result<Self, Error> {
        let corners = [a.into(), b.into(), c.into()];
        places("triangle corner", &corners)?;
        if !has_area(&corners) {
            let [a, b, c] = corners;
            return Err(Error::invalid("triangle", format!("{a}, {b}, {c}"), "give corners that are not on one line"));
        }
        Ok(Self(Kind::Triangle(Arc::new(corners))))
    }

    /// The convex hull of some points, in m. Repeated and inner points are dropped, and faces that are nearly in
    /// one plane are merged. Points that enclose no volume are refused.
    pub fn hull(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Result<Self, Error> {
        Self::simplified_hull(points, usize::MAX)
    }

    /// The hull that had these vertices and triangles, to the bit. Building one from its vertices could differ.
    #[doc(hidden)]
    pub fn stored_hull(vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Result<Self, Error> {
        places("hull point", &vertices)?;
        let broken = || Error::invalid("a hull", "not a closed convex surface", "load a copy that is not damaged");
        Ok(Self(Kind::Hull(Arc::new(Hull::from_triangles(vertices, triangles).ok_or_else(broken)?))))
    }

    /// A convex hull with at most `most_faces` faces. If the full hull has more, the points that stand out most are
    /// kept, so the result lies inside it.
    pub fn simplified_hull(
        points: impl IntoIterator<Item = impl Into<Vec3>>,
        most_faces: usize,
    ) -> Result<Self, Error> {
        let points: Vec<Vec3> = points.into_iter().map(Into::into).collect();
        places("hull point", &points)?;
        Ok(Self(Kind::Hull(Arc::new(Hull::new(&points, most_faces)?))))
    }

    /// Terrain: heights along z over a grid that is centred on the origin and spans `size` along x and y, all in m.
    /// The heights come in rows of `columns`, starting at the least x and y. It has no mass.
    pub fn height_field(
        columns: usize,
        size: [Real; 2],
        heights: impl IntoIterator<Item = impl Borrow<Real>>,
    ) -> Result<Self, Error> {
        let heights = heights.into_iter().map(|height| *height.borrow()).collect();
        Ok(Self(Kind::HeightField(Arc::new(HeightField::new(columns, size, heights, Vec::new())?))))
    }

    /// This height field with a rectangle of its heights replaced. They come in rows of `columns`, and the first goes to this
    /// `[column, row]`. It takes about as long as making the field did.
    pub fn with_heights(
        &self,
        first: [usize; 2],
        columns: usize,
        heights: impl IntoIterator<Item = impl Borrow<Real>>,
    ) -> Result<Self, Error> {
        let heights: Vec<_> = heights.into_iter().map(|height| *height.borrow()).collect();
        Ok(Self(Kind::HeightField(Arc::new(self.field()?.with_heights(first, columns, &heights)?))))
    }

    /// This height field with holes in these cells, and in no others. The cell `[column, row]` runs from that height to the
    /// next in x and y. Nothing collides with a hole, and no query finds it.
    pub fn with_holes(&self, cells: impl IntoIterator<Item = [usize; 2]>) -> Result<Self, Error> {
        Ok(Self(Kind::HeightField(Arc::new(self.field()?.with_holes(cells)?))))
    }

    fn field(&self) -> Result<&HeightField, Error> {
        match &self.0 {
            Kind::HeightField(field) => Ok(field),
            _ => Err(Error::invalid("the shape", format_args!("a {}", self.name()), "give a height field")),
        }
    }

    /// The volume, in m³. It is zero for a plane, a triangle, a height field or a mesh that is not closed.
    pub fn volume(&self) -> f64 {
        self.mass_properties().volume
    }

    #[doc(hidden)]
    pub fn is_convex(&self) -> bool {
        !matches!(self.0, Kind::Mesh(_) | Kind::HeightField(_) | Kind::Compound(_))
    }

    #[doc(hidden)]
    pub fn is_endless(&self) -> bool {
        self.0 == Kind::Plane
    }

    /// Whether it is a surface that encloses nothing.
    #[doc(hidden)]
    pub fn is_open(&self) -> bool {
        self.is_surface() && !matches!(&self.0, Kind::Mesh(mesh) if mesh.outward != 0.0)
    }

    /// Whether it is, or has a part that is, a mesh with an inside to push things out of.
    pub(crate) fn has_solid_mesh(&self) -> bool {
        match &self.0 {
            Kind::Mesh(mesh) => mesh.is_solid(),
            Kind::Compound(compound) => compound.has_solid_mesh,
            _ => false,
        }
    }

    #[doc(hidden)]
    pub fn is_surface(&self) -> bool {
        matches!(self.0, Kind::Mesh(_) | Kind::HeightField(_) | Kind::Triangle(_))
    }

    /// The shape as one convex piece in this place, unless it is made of many.
    #[inline(always)]
    #[doc(hidden)]
    pub fn convex(&self, frame: Frame) -> Option<Convex<'_>> {
        let (core, radius) = match &self.0 {
            &Kind::Sphere { radius } => (Core::Point, radius),
            &Kind::Capsule { radius, half } => (Core::Segment { half }, radius),
            &Kind::Cuboid { half } => (Core::Cuboid { half }, 0.0),
            &Kind::Cylinder { radius, half } => (Core::Cylinder { radius, half }, 0.0),
            &Kind::Cone { radius, half } => (Core::Cone { radius, half }, 0.0),
            &Kind::Ellipsoid { radii } => (Core::Ellipsoid { radii }, 0.0),
            Kind::Plane => (Core::Plane, 0.0),
            Kind::Triangle(corners) => (Core::Triangle(**corners), 0.0),
            Kind::Hull(hull) => (Core::Hull(hull), 0.0),
            Kind::Mesh(_) | Kind::HeightField(_) | Kind::Compound(_) => return None,
        };
        Some(Convex { core, radius, frame })
    }
}

fn size(field: &str, value: Real) -> Result<Real, Error> {
    check::positive(field, value, "m")?;
    if (LEAST_SIZE..=GREATEST_SIZE).contains(&value) {
        return Ok(value);
    }
    let cure = format!("give a length from {LEAST_SIZE:e} to {GREATEST_SIZE:e} m");
    Err(Error::invalid(field, format!("{value:e} m"), cure))
}

fn sizes(field: &str, values: Vec3) -> Result<Vec3, Error> {
    Ok(Vec3::new(size(field, values.x)?, size(field, values.y)?, size(field, values.z)?))
}

fn places(field: &str, points: &[Vec3]) -> Result<(), Error> {
    let Some(bad) = points.iter().position(|p| !p.is_finite() || p.abs().max_part() > GREATEST_SIZE) else {
        return Ok(());
    };
    let cure = format!("give three finite numbers within {GREATEST_SIZE:e} m of zero");
    Err(Error::invalid(format!("{field} {bad}"), format!("{} m", points[bad]), cure))
}

/// Whether a triangle is wide enough for its normal to mean something.
fn has_area(corners: &[Vec3; 3]) -> bool {
    let [a, b, c] = corners.map(Vec3::to_f64);
    let longest = (b - a).length().max((c - b).length()).max((a - c).length());
    longest >= LEAST_SIZE as f64 && (b - a).cross(c - a).length() > 1e-6 * longest * longest
}
