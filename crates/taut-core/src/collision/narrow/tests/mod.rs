//! The narrow phase against closed forms and a brute-force oracle.

mod internal_edges;
mod motion;
mod oracle;
mod pairs;
mod shapes;
mod solids;

use super::{Moving, Patch, Scratch, Search, find_patches};
use crate::collision::shape::{Extent, Shape};
use crate::{Pose, Quat, Real, Vec3};

/// A seeded stream of numbers.
struct Dice(u64);

impl Dice {
    fn between(&mut self, low: Real, high: Real) -> Real {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * ((self.0 >> 40) as Real / (1 << 24) as Real)
    }

    fn vector(&mut self, low: Real, high: Real) -> Vec3 {
        Vec3::new(self.between(low, high), self.between(low, high), self.between(low, high))
    }

    fn direction(&mut self) -> Vec3 {
        self.vector(-1.0, 1.0).normalized()
    }

    fn rotation(&mut self) -> Quat {
        Quat::from_parts(self.between(-1.0, 1.0), self.vector(-1.0, 1.0)).normalized()
    }
}

#[derive(Clone, Debug)]
struct Body {
    shape: Shape,
    pose: Pose,
    linear: Vec3,
    angular: Vec3,
}

impl Body {
    fn at(shape: &Shape, position: impl Into<Vec3>) -> Self {
        Self {
            shape: shape.clone(),
            pose: Pose::new(position, Quat::IDENTITY),
            linear: Vec3::ZERO,
            angular: Vec3::ZERO,
        }
    }

    fn turned(self, rotation: Quat) -> Self {
        Self { pose: Pose { rotation, ..self.pose }, ..self }
    }

    fn moving(self, linear: impl Into<Vec3>) -> Self {
        Self { linear: linear.into(), ..self }
    }

    fn as_moving<'a>(&'a self, extent: &'a Extent) -> Moving<'a> {
        let Self { ref shape, pose, linear, angular } = *self;
        Moving { shape, extent, pose, pivot: pose.position, linear, angular }
    }
}

/// The patches of a step of one second, and the bound on the gap.
fn patches_cached(a: &Body, b: &Body, margin: Real, cache: &mut u32) -> (Vec<Patch>, Real) {
    let extents = [a.shape.extent(), b.shape.extent()];
    let [a, b] = [a.as_moving(&extents[0]), b.as_moving(&extents[1])];
    let mut out = Vec::new();
    let gap = find_patches(&a, &b, Search { dt: 1.0, margin, sweep: true }, cache, &mut Scratch::default(), &mut out);
    (out, gap)
}

fn patches(a: &Body, b: &Body, margin: Real) -> Vec<Patch> {
    patches_cached(a, b, margin, &mut 0).0
}

fn least(patches: &[Patch]) -> Real {
    patches.iter().flat_map(Patch::points).map(|point| point.separation).fold(Real::MAX, Real::min)
}

fn cube(side: Real) -> Shape {
    Shape::cuboid([side; 3]).unwrap()
}

fn corners(half: Vec3) -> Vec<Vec3> {
    (0..8).map(|k| half.scaled([1, 2, 4].map(|bit| if k & bit == 0 { -1.0 } else { 1.0 }).into())).collect()
}

/// A square of `cells` by `cells` about the origin, as vertices and triangles.
fn grid(cells: u32, cell: Real, height: impl Fn(Real, Real) -> Real) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let n = cells + 1;
    let along = |index: u32| (index as Real - 0.5 * cells as Real) * cell;
    let vertices = (0..n * n).map(|k| Vec3::new(along(k % n), along(k / n), height(along(k % n), along(k / n))));
    let firsts = (0..cells * cells).map(|k| k / cells * n + k % cells);
    (vertices.collect(), firsts.flat_map(|k| [[k, k + 1, k + n + 1], [k, k + n + 1, k + n]]).collect())
}

/// A box as a closed mesh.
fn box_mesh(half: Vec3) -> Shape {
    let quads = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    Shape::mesh(corners(half), quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])).unwrap()
}

/// How far the worst point would overlap by the step's end, by the solver's linear rule.
fn predicted(found: &[Patch], a: &Body, b: &Body) -> Real {
    let end = |patch: &Patch, arm: Vec3, gap: Real| {
        gap + (b.linear + b.angular.cross(arm + patch.shift) - a.linear - a.angular.cross(arm)).dot(patch.normal)
    };
    let ends =
        found.iter().flat_map(|patch| patch.points().iter().map(|point| end(patch, point.arm, point.separation)));
    ends.fold(Real::MAX, Real::min)
}
