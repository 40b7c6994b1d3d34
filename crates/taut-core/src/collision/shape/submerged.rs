//! The part of a solid that is below a plane.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::{Kind, Shape};
use crate::math::{Num, sin_cos};
use crate::{Pose, Real, Vec3};

/// A solid of revolution is taken as a polyhedron with this many sides, and this many rings in a capsule's cap. Scaled to the
/// true volume, its submerged part is within 0.3 % of that volume.
const SIDES: usize = 16;
const RINGS: usize = 4;

type Point = Vec3<f64>;

#[derive(Clone, Copy, Default)]
pub struct Submerged {
    pub volume: f64,
    /// ∫ r dV.
    pub moment: Point,
}

impl Submerged {
    pub fn plus(self, other: Self) -> Self {
        Self { volume: self.volume + other.volume, moment: self.moment + other.moment }
    }

    fn times(self, factor: f64) -> Self {
        Self { volume: self.volume * factor, moment: self.moment * factor }
    }

    fn tetrahedron(apex: Point, [a, b, c]: [Point; 3]) -> Self {
        let volume = (a - apex).dot((b - apex).cross(c - apex)) / 6.0;
        Self { volume, moment: (apex + a + b + c) * (0.25 * volume) }
    }
}

impl Shape {
    /// Its part where `up · r < level`, for a unit vector `up`. Both are in the frame in which the shape has this pose.
    #[doc(hidden)]
    pub fn submerged(&self, pose: Pose<f64>, up: Point, level: f64) -> Submerged {
        let own = self.submerged_in_own_frame(pose.rotation.unrotate(up), level - up.dot(pose.position));
        Submerged { moment: pose.rotation.rotate(own.moment) + pose.position * own.volume, ..own }
    }

    fn submerged_in_own_frame(&self, up: Point, level: f64) -> Submerged {
        let whole = self.mass_properties();
        let reach = self.extent().reach as f64;
        if whole.volume == 0.0 || level <= -reach {
            return Submerged::default();
        }
        if level >= reach {
            return Submerged { volume: whole.volume, moment: whole.centre * whole.volume };
        }
        let mut clip = Clip { up, level, below: Submerged::default(), whole: 0.0 };
        match &self.0 {
            &Kind::Sphere { radius } => return ellipsoid(Vec3::splat(radius as f64), up, level),
            Kind::Ellipsoid { radii } => return ellipsoid(radii.to_f64(), up, level),
            Kind::Compound(compound) => {
                let parts = compound.parts.iter().map(|part| part.shape.submerged(part.pose.to_f64(), up, level));
                return parts.fold(Submerged::default(), Submerged::plus);
            }
            Kind::Plane | Kind::Triangle(_) | Kind::HeightField(_) => return Submerged::default(),
            Kind::Cuboid { half } => {
                let corner = |bits: u8| {
                    half.to_f64().scaled([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }).into())
                };
                for face in [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]] {
                    clip.add_quadrilateral(face.map(corner));
                }
            }
            &Kind::Cylinder { radius, half } => {
                clip.add_revolved([[0.0, -half], [radius, -half], [radius, half], [0.0, half]])
            }
            &Kind::Cone { radius, half } => clip.add_revolved([[0.0, -half], [radius, -half], [0.0, half]]),
            &Kind::Capsule { radius, half } => {
                let cap = (0..=RINGS).map(|ring| sin_cos(FRAC_PI_2 * ring as f64 / RINGS as f64));
                let cap = cap.map(|(sin, cos)| [radius * cos as Real, half + radius * sin as Real]);
                clip.add_revolved(cap.clone().rev().map(|[radius, z]| [radius, -z]).chain(cap));
            }
            Kind::Hull(hull) => {
                hull.triangles
                    .iter()
                    .for_each(|corners| clip.add(corners.map(|corner| hull.vertices[corner as usize].to_f64())));
            }
            Kind::Mesh(mesh) => {
                (0..mesh.triangles.len() as u32).for_each(|index| clip.add(mesh.triangle(index).map(Vec3::to_f64)))
            }
        }
        // This also puts right a mesh that faces inwards.
        clip.below.times(whole.volume / clip.whole)
    }
}

/// The unit ball below the height t has the volume π (1 + t)² (2 − t) / 3 and the moment −π (1 − t²)² / 4, and an ellipsoid is
/// its image.
fn ellipsoid(radii: Point, up: Point, level: f64) -> Submerged {
    let normal = up.scaled(radii);
    let t = (level / normal.length()).within(1.0);
    let volume = PI * (1.0 + t) * (1.0 + t) * (2.0 - t) / 3.0;
    let moment = normal.normalized().scaled(radii) * (-0.25 * PI * (1.0 - t * t) * (1.0 - t * t));
    Submerged { volume, moment }.times(radii.x * radii.y * radii.z)
}

/// Sums a closed surface as tetrahedra that meet on the plane, so that the cut face adds nothing.
struct Clip {
    up: Point,
    level: f64,
    below: Submerged,
    whole: f64,
}

impl Clip {
    fn add(&mut self, corners: [Point; 3]) {
        let apex = self.up * self.level;
        let heights = corners.map(|corner| self.up.dot(corner) - self.level);
        let all = Submerged::tetrahedron(apex, corners);
        self.whole += all.volume;
        let is_below = heights.map(|height| height < 0.0);
        let Some(lone) = (0..3).find(|&k| is_below[k] != is_below[(k + 1) % 3] && is_below[k] != is_below[(k + 2) % 3])
        else {
            self.below = if is_below[0] { self.below.plus(all) } else { self.below };
            return;
        };
        let cut =
            |k: usize| corners[lone] + (corners[k] - corners[lone]) * (heights[lone] / (heights[lone] - heights[k]));
        let tip = Submerged::tetrahedron(apex, [corners[lone], cut((lone + 1) % 3), cut((lone + 2) % 3)]);
        self.below = self.below.plus(if is_below[lone] { tip } else { all.plus(tip.times(-1.0)) });
    }

    fn add_quadrilateral(&mut self, [a, b, c, d]: [Point; 4]) {
        self.add([a, b, c]);
        self.add([a, c, d]);
    }

    /// Turns a profile of radii and heights about z. It starts and ends on the axis.
    fn add_revolved(&mut self, profile: impl IntoIterator<Item = [Real; 2]>) {
        let spokes: [_; SIDES] = std::array::from_fn(|side| sin_cos(TAU * side as f64 / SIDES as f64));
        let point = |[radius, z]: [Real; 2], side: usize| {
            let (sin, cos) = spokes[side % SIDES];
            Vec3::new(radius as f64 * cos, radius as f64 * sin, z as f64)
        };
        profile.into_iter().reduce(|lower, upper| {
            for side in 0..SIDES {
                self.add_quadrilateral([
                    point(lower, side),
                    point(lower, side + 1),
                    point(upper, side + 1),
                    point(upper, side),
                ]);
            }
            upper
        });
    }
}
