//! Scales shapes. The result is an ordinary shape, so collision detection knows nothing of scale.

use super::shape::{Frame, Kind, Shape};
use crate::math::{Mat3, Num, atan2};
use crate::{Error, Pose, Quat, Real, Vec3};

/// Factors that differ by less than this share count as equal. Those taken from a matrix differ by its rounding.
const EQUAL: Real = 1e-5;

impl Shape {
    /// The shape stretched by these factors along its own axes, about its origin. A negative factor mirrors it.
    ///
    /// The result is exact, or else an error. A sphere becomes an ellipsoid, and a box that lies askew in a compound becomes a
    /// hull. A capsule needs three equal factors, a cylinder or a cone equal ones across its axis, and a height field positive
    /// ones along x and y. A hull, a mesh, a height field or a compound is built anew, so keep the result for reuse.
    pub fn scaled(&self, factors: impl Into<Vec3>) -> Result<Self, Error> {
        let factors = factors.into();
        if !factors.is_finite() || factors.abs().min_part() == 0.0 {
            return Err(Error::invalid("scale", factors, "give three finite numbers that are not zero"));
        }
        if factors == Vec3::splat(1.0) {
            return Ok(self.clone());
        }
        let size = factors.abs();
        let is_round = are_equal(size.x, size.y);
        let is_uniform = is_round && are_equal(size.x, size.z);
        let refuse = |cure: &str| Err(Error::invalid(format_args!("the scale of a {}", self.name()), factors, cure));
        match &self.0 {
            Kind::Sphere { radius } if is_uniform => Self::sphere(radius * size.x),
            &Kind::Sphere { radius } => Self::ellipsoid(size * radius),
            Kind::Ellipsoid { radii } => Self::ellipsoid(radii.scaled(size)),
            Kind::Cuboid { half } => Self::cuboid(half.scaled(size) * 2.0),
            Kind::Capsule { radius, half } if is_uniform => Self::capsule(radius * size.x, 2.0 * half * size.z),
            Kind::Capsule { .. } => refuse("give three equal factors, or use a hull"),
            Kind::Cylinder { radius, half } if is_round => Self::cylinder(radius * size.x, 2.0 * half * size.z),
            Kind::Cone { radius, half } if is_round && factors.z > 0.0 => {
                Self::cone(radius * size.x, 2.0 * half * size.z)
            }
            Kind::Cylinder { .. } => refuse("give equal factors along x and y, or use a hull"),
            Kind::Cone { .. } => refuse("give equal factors along x and y and a positive one along z, or use a hull"),
            Kind::Plane if factors.z > 0.0 => Ok(Self::plane()),
            Kind::Plane => refuse("give a positive factor along z, and turn the collider over"),
            Kind::HeightField(field) if factors.x > 0.0 && factors.y > 0.0 => {
                let extents = [field.size[0] * factors.x, field.size[1] * factors.y];
                let heights = field.heights.iter().map(|height| height * factors.z);
                Self::height_field(field.columns, extents, heights)?.with_holes(field.hole_cells())
            }
            Kind::HeightField(_) => refuse("give positive factors along x and y"),
            Kind::Triangle(_) | Kind::Hull(_) | Kind::Mesh(_) => self.mapped(stretched(Frame::IDENTITY.axes, factors)),
            Kind::Compound(compound) => {
                let parts = compound.parts.iter().enumerate().map(|(index, part)| {
                    let scaled = part.shape.scaled_as_part(part.pose, factors);
                    scaled.map_err(|error| error.of(format_args!("compound part {index}")))
                });
                Self::compound(parts.collect::<Result<Vec<_>, _>>()?)
            }
        }
    }

    /// S R = R' S', if S leaves the part's axes at right angles. Otherwise it shears the part.
    fn scaled_as_part(&self, pose: Pose, factors: Vec3) -> Result<(Pose, Self), Error> {
        let position = pose.position.scaled(factors);
        if matches!(self.0, Kind::Sphere { .. }) || pose.rotation == Quat::IDENTITY {
            return Ok((Pose { position, ..Pose::IDENTITY }, self.scaled(factors)?));
        }
        let axes = stretched(Mat3::from_rotation(pose.rotation), factors);
        let [x, y, z] = axes.columns().map(Vec3::normalized);
        if Vec3::new(x.dot(y), y.dot(z), z.dot(x)).abs().max_part() > EQUAL {
            return Ok((Pose { position, ..Pose::IDENTITY }, self.mapped(axes)?));
        }
        let first = Quat::from_arc(Vec3::Z, z);
        let seen = first.unrotate(y);
        let rotation = first * Quat::from_axis_angle(Vec3::Z, atan2(-seen.x, seen.y));
        // Any mirroring is left to x.
        let own = Vec3::new(axes.x.dot(y.cross(z)), axes.y.length(), axes.z.length());
        Ok((Pose { position, rotation }, self.scaled(own)?))
    }

    /// The image of a shape with corners under a linear map.
    fn mapped(&self, map: Mat3) -> Result<Self, Error> {
        let image = |point: &Vec3| map * *point;
        match &self.0 {
            Kind::Triangle(corners) => Self::triangle(image(&corners[0]), image(&corners[1]), image(&corners[2])),
            Kind::Hull(hull) => Self::hull(hull.vertices.iter().map(image)),
            Kind::Cuboid { half } => {
                let signs =
                    (0..8).map(|corner| Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })));
                Self::hull(signs.map(|signs| image(&half.scaled(signs))))
            }
            Kind::Mesh(mesh) => {
                // A mirror would turn it inside out.
                let mirrors = map.x.cross(map.y).dot(map.z) < 0.0;
                let triangles = mesh.triangles.iter().map(|&[a, b, c]| if mirrors { [a, c, b] } else { [a, b, c] });
                Self::mesh(mesh.vertices.iter().map(image), triangles)
            }
            _ => {
                let cure = "give three equal factors, turn the part square to the axes, or use a hull";
                Err(Error::invalid(format_args!("the scale of a {}", self.name()), "a shear", cure))
            }
        }
    }
}

fn are_equal(a: Real, b: Real) -> bool {
    (a - b).abs() <= EQUAL * a.at_least(b)
}

/// S R.
fn stretched(axes: Mat3, factors: Vec3) -> Mat3 {
    Mat3 { x: axes.x.scaled(factors), y: axes.y.scaled(factors), z: axes.z.scaled(factors) }
}
