//! Grows a groom, so that a scene needs no groom file.

use std::sync::Arc;

use super::Groom;
use super::groom::{evenly_along, narrowed};
use crate::{Mesh, SimError, Vec3};

/// A strand is traced in this many steps and then resampled, so its shape does not depend on its number of points.
const TRACE_STEPS: usize = 64;
/// Roots tried for each strand before the region is called empty.
const TRIES_PER_STRAND: usize = 2000;

/// What hair grows on.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalp {
    /// A ball of this radius about the origin, in m. Strands are kept outside it.
    Sphere(f64),
    /// Triangles, anticlockwise as seen from outside.
    Mesh(Arc<Mesh>),
}

/// A description of a groom. The same one always grows the same strands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Growth {
    /// What it grows on.
    pub scalp: Scalp,
    /// The number of strands.
    pub strands: usize,
    /// The number of points in each.
    pub points: usize,
    /// The length of the longest, in m.
    pub length: f64,
    /// The share of `length` by which a strand may be shorter.
    pub variation: f64,
    /// Hair grows where the surface's normal lies within `spread` of this direction.
    pub crown: Vec3,
    /// In rad; π is everywhere.
    pub spread: f64,
    /// Keeps roots within half this vector's length of the plane through the origin at right angles to it, in m.
    pub strip: Option<Vec3>,
    /// Strands leave along the normal and bend to this direction, the sooner the longer the vector is.
    pub comb: Vec3,
    /// Strands run over the scalp to this point and are pinned there, whatever `length` and `comb` say.
    pub gather: Option<Vec3>,
    /// The depth of the layer that combed or gathered hair makes on a sphere, in m.
    pub lift: f64,
    /// Another seed gives other roots.
    pub seed: u64,
}

impl Growth {
    /// Straight strands of 16 points all over a scalp. The length is in m.
    pub fn new(scalp: Scalp, strands: usize, length: f64) -> Self {
        Self {
            scalp,
            strands,
            points: 16,
            length,
            variation: 0.2,
            crown: Vec3::Z,
            spread: std::f64::consts::PI,
            strip: None,
            comb: Vec3::ZERO,
            gather: None,
            lift: 0.01,
            seed: 0,
        }
    }

    /// Grows the strands.
    pub fn grow(&self) -> Result<Groom, SimError> {
        self.check().map_err(SimError::new)?;
        let mut groom = Groom::default();
        let mut random = Random(self.seed);
        let areas = self.running_areas();
        let crown = self.crown.normalized().unwrap_or_default();
        let least_facing = self.spread.cos();
        let in_region = |&(root, normal): &(Vec3, Vec3)| {
            normal.dot(crown) >= least_facing
                && self.strip.is_none_or(|strip| root.dot(strip).abs() <= 0.5 * strip.dot(strip))
        };
        for _ in 0..self.strands {
            let mut tries = (0..TRIES_PER_STRAND).filter_map(|_| self.root(&areas, &mut random));
            let empty = || SimError::new("hair has no room to grow; widen `spread` or `strip`, or turn `crown`");
            let (root, normal) = tries.find(in_region).ok_or_else(empty)?;
            let path = match self.gather {
                Some(tie) => self.gathered(root, tie, &mut random),
                None => self.combed(root, normal, &mut random),
            };
            groom.add_strand(evenly_along(&path, self.points).map(narrowed), 1)?;
        }
        if self.gather.is_some() {
            groom.pin_tips();
        }
        Ok(groom)
    }

    fn check(&self) -> Result<(), String> {
        if !(2..=Groom::MAX_STRAND_POINTS).contains(&self.points) {
            return Err(format!("points is {}; give 2 to {}", self.points, Groom::MAX_STRAND_POINTS));
        }
        if self.strands > Groom::MAX_POINTS / self.points {
            return Err(format!("strands is {}; give at most {}", self.strands, Groom::MAX_POINTS / self.points));
        }
        match &self.scalp {
            _ if !(self.length.is_finite() && self.length > 0.0) => {
                Err(format!("length is {}; give a finite length above zero", self.length))
            }
            Scalp::Sphere(radius) if !(radius.is_finite() && *radius > 0.0) => {
                Err(format!("the scalp's radius is {radius}; give a finite length above zero"))
            }
            Scalp::Mesh(mesh) if mesh.triangles.as_flattened().iter().any(|&i| i as usize >= mesh.vertices.len()) => {
                Err("a triangle of the scalp names a vertex that does not exist; repair the mesh".to_owned())
            }
            Scalp::Sphere(_) | Scalp::Mesh(_) => Ok(()),
        }
    }

    fn running_areas(&self) -> Vec<f64> {
        let Scalp::Mesh(mesh) = &self.scalp else { return Vec::new() };
        let running = mesh.triangles.iter().scan(0.0, |total, triangle| {
            let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize]);
            *total += (b - a).cross(c - a).length();
            Some(*total)
        });
        running.collect()
    }

    /// A point drawn evenly from the surface, and the normal there.
    fn root(&self, areas: &[f64], random: &mut Random) -> Option<(Vec3, Vec3)> {
        match &self.scalp {
            Scalp::Sphere(radius) => random.in_ball().normalized().map(|normal| (normal * *radius, normal)),
            Scalp::Mesh(mesh) => {
                let wanted = random.share() * areas.last()?;
                let triangle = mesh.triangles.get(areas.partition_point(|&area| area <= wanted))?;
                let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize]);
                let out = random.share().sqrt();
                let across = random.share();
                Some((a + (b - a + (c - b) * across) * out, (b - a).cross(c - a).normalized()?))
            }
        }
    }

    fn combed(&self, root: Vec3, normal: Vec3, random: &mut Random) -> Vec<Vec3> {
        const JITTER: f64 = 0.08;
        let stride = self.length * (1.0 - self.variation * random.share()) / TRACE_STEPS as f64;
        let layer = self.lift * random.share();
        let jitter = random.in_ball() * JITTER;
        let comb = self.comb + jitter * self.comb.length();
        let mut path = vec![root];
        let mut heading = normal + jitter;
        for step in 0..TRACE_STEPS {
            heading = (heading + comb / TRACE_STEPS as f64).normalized().unwrap_or(normal);
            let next = self.kept_outside(path[step] + heading * stride, layer.min(stride * (step + 1) as f64 / 2.0));
            heading = (next - path[step]).normalized().unwrap_or(heading);
            path.push(path[step] + heading * stride);
        }
        path
    }

    fn gathered(&self, root: Vec3, tie: Vec3, random: &mut Random) -> Vec<Vec3> {
        let layer = self.lift * random.share();
        let end = tie + random.in_ball() * self.lift;
        let point = |step: usize| {
            let along = step as f64 / TRACE_STEPS as f64;
            self.kept_outside(root + (end - root) * along, layer * (4.0 * along).min(1.0))
        };
        (0..=TRACE_STEPS).map(point).collect()
    }

    fn kept_outside(&self, point: Vec3, height: f64) -> Vec3 {
        match self.scalp {
            Scalp::Sphere(radius) if point.length() < radius + height => {
                point.normalized().unwrap_or(Vec3::Z) * (radius + height)
            }
            Scalp::Sphere(_) | Scalp::Mesh(_) => point,
        }
    }
}

/// A 64-bit linear congruential generator with Knuth's constants, of which only the high bits are used.
struct Random(u64);

impl Random {
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 32) as f64 / (1u64 << 32) as f64
    }

    fn in_ball(&mut self) -> Vec3 {
        loop {
            let point = Vec3::from([(); 3].map(|()| 2.0 * self.share() - 1.0));
            if point.dot(point) <= 1.0 {
                return point;
            }
        }
    }
}
