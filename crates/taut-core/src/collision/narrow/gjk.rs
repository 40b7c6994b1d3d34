//! The distance between any two convex pieces (Gilbert, Johnson and Keerthi, 1988).
//!
//! It runs in `f64` in both precisions: a scalar costs the same, and thin simplices stay sound.

use super::clip::{SHALLOW, TOGETHER};
use super::epa::Polytope;
use super::pair::Nearest;
use crate::collision::shape::{Convex, Frame};
use crate::{Real, Vec3};

pub(super) type Point = Vec3<f64>;

/// Curved pieces converge without end; flat ones finish in a handful.
const MOST_STEPS: usize = 48;
/// The search ends when its bounds agree to this part of the smaller piece.
const TOLERANCE: f64 = if crate::precision::DOUBLE { 1e-10 } else { 5e-7 };

/// A point of the difference `B - A`, and the point of A that it came from.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub at: Point,
    pub on_a: Point,
}

/// The set of `b - a` over two cores. They overlap if it holds the origin.
pub(super) struct Difference<'a> {
    a: &'a Convex<'a>,
    b: &'a Convex<'a>,
    pub tolerance: f64,
}

impl Difference<'_> {
    #[inline]
    pub fn support(&self, direction: Point) -> Vertex {
        let farthest = |piece: &Convex, direction: Vec3| {
            let axes = piece.frame.axes;
            let local = piece.core.support(piece.frame.axes.transposed_times(direction)).to_f64();
            piece.frame.origin.to_f64()
                + axes.x.to_f64() * local.x
                + axes.y.to_f64() * local.y
                + axes.z.to_f64() * local.z
        };
        let on_a = farthest(self.a, -direction.to_real());
        Vertex { at: farthest(self.b, direction.to_real()) - on_a, on_a }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Simplex {
    pub vertices: [Vertex; 4],
    pub count: usize,
}

/// The point of a simplex that is nearest the origin, and its weight on each vertex.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    pub at: Point,
    pub weights: [f64; 4],
}

impl Foot {
    const NONE: Self = Self { at: Vec3::splat(1e100), weights: [1.0, 0.0, 0.0, 0.0] };

    #[inline(always)]
    fn nearer(self, other: Self) -> Self {
        if other.at.length_squared() < self.at.length_squared() { other } else { self }
    }
}

impl Simplex {
    #[inline(always)]
    fn on_edge(&self, i: usize, j: usize) -> Foot {
        let from = self.vertices[i].at;
        let along = self.vertices[j].at - self.vertices[i].at;
        let part = (-from.dot(along) / (along.length_squared() + 1e-300)).clamp(0.0, 1.0);
        let mut weights = [0.0; 4];
        weights[i] = 1.0 - part;
        weights[j] = part;
        Foot { at: from + along * part, weights }
    }

    pub fn on_triangle(&self, i: usize, j: usize, k: usize) -> Foot {
        let a = self.vertices[i].at;
        let b = self.vertices[j].at;
        let c = self.vertices[k].at;
        let normal = (b - a).cross(c - a);
        let areas = [normal.dot(b.cross(c - b)), normal.dot(c.cross(a - c)), normal.dot(a.cross(b - a))];
        if areas.iter().all(|&area| area > 0.0) {
            let scale = 1.0 / (areas[0] + areas[1] + areas[2]);
            let mut weights = [0.0; 4];
            [weights[i], weights[j], weights[k]] = (Vec3::from(areas) * scale).to_array();
            return Foot { at: normal * (normal.dot(a) / normal.length_squared()), weights };
        }
        let mut best = Foot::NONE;
        for (area, from, to) in [(areas[0], j, k), (areas[1], k, i), (areas[2], i, j)] {
            if area <= 0.0 {
                best = best.nearer(self.on_edge(from, to));
            }
        }
        best
    }

    /// None if the tetrahedron holds the origin. The last vertex is the newest, so the face without it cannot be nearest.
    fn on_tetrahedron(&self) -> Option<Foot> {
        let tip = self.vertices[3].at;
        let sides = [self.vertices[0].at - tip, self.vertices[1].at - tip, self.vertices[2].at - tip];
        let volume = sides[0].dot(sides[1].cross(sides[2]));
        let mut best = None;
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            if tip.dot(sides[i].cross(sides[j])) * volume >= 0.0 {
                best = Some(best.unwrap_or(Foot::NONE).nearer(self.on_triangle(i, j, 3)));
            }
        }
        best
    }

    pub fn push(&mut self, vertex: Vertex) {
        self.vertices[self.count] = vertex;
        self.count += 1;
    }

    /// Drops the vertices that have no weight, and returns the weighted point.
    #[inline]
    pub fn shrink_to(&mut self, foot: &Foot) -> Vertex {
        let mut on_a = Point::default();
        let count = std::mem::take(&mut self.count);
        for k in (0..count).filter(|&k| foot.weights[k] > 0.0) {
            on_a += self.vertices[k].on_a * foot.weights[k];
            self.push(self.vertices[k]);
        }
        Vertex { at: foot.at, on_a }
    }
}

/// The pieces' nearest or deepest points, or a lower bound on their gap if it is over `margin`. Neither is a plane.
pub(super) fn nearest(a: &Convex, b: &Convex, margin: Real, polytope: &mut Polytope) -> Result<Nearest, Real> {
    nearest_from(a, b, None, margin, polytope).map_err(|(gap, _)| gap)
}

/// The same from a guess at the normal. A bound comes with the direction along which it holds.
pub(super) fn nearest_from(
    a: &Convex,
    b: &Convex,
    guess: Option<Vec3>,
    margin: Real,
    polytope: &mut Polytope,
) -> Result<Nearest, (Real, Vec3)> {
    let size = (a.core.reach() + a.radius).min(b.core.reach() + b.radius) as f64;
    let difference = Difference { a, b, tolerance: TOLERANCE * size };
    let radii = a.radius + b.radius;
    let on_a = a.centre().to_f64();
    let mut best = Vertex { at: guess.map_or_else(|| b.centre().to_f64() - on_a, |guess| guess.to_f64() * size), on_a };
    if best.at.length() <= difference.tolerance {
        best.at = Vec3::new(0.0, 0.0, 1.0);
    }
    let mut simplex = Simplex::default();
    for step in 0..MOST_STEPS {
        let distance = best.at.length();
        let normal = best.at * (1.0 / distance);
        let vertex = difference.support(-normal);
        let bound = vertex.at.dot(normal);
        if bound as Real - radii > margin {
            return Err((bound as Real - radii, normal.to_real()));
        }
        if step > 0 && distance - bound <= difference.tolerance {
            break;
        }
        simplex.push(vertex);
        let foot = match simplex.count {
            1 => Some(Foot { at: vertex.at, ..Foot::NONE }),
            2 => Some(simplex.on_edge(0, 1)),
            3 => Some(simplex.on_triangle(0, 1, 2)),
            _ => simplex.on_tetrahedron(),
        };
        if let Some(foot) = &foot {
            if step > 0 && foot.at.length_squared() >= best.at.length_squared() {
                break;
            }
            best = simplex.shrink_to(foot);
        }
        if foot.is_none() || best.at.length_squared() <= difference.tolerance * difference.tolerance {
            return Ok(polytope.deepest(&difference, simplex, normal).rounded(a.radius, b.radius));
        }
    }
    let gap = best.at.length();
    let found = Nearest { normal: (best.at / gap).to_real(), on_a: best.on_a.to_real(), gap: gap as Real };
    if found.gap - radii > margin {
        Err((found.gap - radii, found.normal))
    } else {
        Ok(found.rounded(a.radius, b.radius))
    }
}

/// The same for pieces that overlapped a little along `normal` when last seen, or None if that no longer holds.
///
/// Drawn apart along that normal, they need no search for depth, which costs twice as much.
pub(super) fn nearest_again(a: &Convex, b: &Convex, normal: Vec3, polytope: &mut Polytope) -> Option<Nearest> {
    let lift = SHALLOW * a.thickness().min(b.thickness()).min(a.core.reach()).min(b.core.reach());
    let lifted = Convex { frame: Frame { origin: b.frame.origin + normal * lift, ..b.frame }, ..*b };
    let found = nearest_from(a, &lifted, Some(normal), 1.2 * lift, polytope).ok()?;
    let cosine = found.normal.dot(normal);
    (found.gap > 0.0 && cosine > TOGETHER).then_some(Nearest { gap: found.gap - lift * cosine, ..found })
}
