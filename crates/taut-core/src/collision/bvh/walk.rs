//! The searches of a tree. Visitors are called through `dyn`, so each search is compiled once for each vector level.
// Boxes only cull, with room to spare, so a `min` or `max` that differs between CPUs cannot change an answer.
#![allow(clippy::disallowed_methods)]

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::aabb::{above, below};
use super::{Aabb, Bits, MOST_DEPTH, Node};
use crate::lanes::{LANES, Level};
use crate::{Real, Vec3, with_lanes};

/// Each level leaves at most seven lanes waiting.
pub const STACK: usize = (LANES - 1) * MOST_DEPTH + 1;
/// Covers the few roundings between a box's sides and its distance.
const SLACK: f32 = 1.0 + 8.0 * f32::EPSILON;
/// Marks a waiting child as an item.
const ITEM: u32 = 1 << 31;

pub(super) fn overlaps(nodes: &[Node], area: &Aabb, visit: &mut dyn FnMut(u32)) {
    with_lanes!(Level::detect(), s => {
        let mut stack = [0; STACK];
        let mut waiting = usize::from(!nodes.is_empty());
        while waiting > 0 {
            waiting -= 1;
            let node = &nodes[stack[waiting] as usize];
            let hits = node.boxes.overlapping(s, area);
            for lane in Bits(hits & node.branches) {
                stack[waiting] = node.children[lane];
                waiting += 1;
            }
            for lane in Bits(hits & node.items) {
                visit(node.children[lane]);
            }
        }
    })
}

/// Measures how far off each of a node's boxes is.
trait Measure {
    /// The distances, none negative, and one bit for each that is within `limit`.
    fn distances<S: Simd>(&self, s: S, node: &Node, limit: f32) -> (f32x8<S>, u8);
}

/// A box moved along a line, against the slabs of other boxes. Distances are fractions of its path.
pub struct Sweep {
    inverse: [f32; 3],
    /// On each axis, the side of a box that is met first, and the one that is left last.
    sides: [[usize; 2]; 3],
    /// On each axis, the moving box's own side that meets each of those.
    starts: [[f32; 2]; 3],
}

impl Sweep {
    #[inline]
    pub fn new(origin: Vec3<f64>, path: Vec3, padding: Vec3) -> Self {
        let mut sweep = Self { inverse: [0.0; 3], sides: [[0; 2]; 3], starts: [[0.0; 2]; 3] };
        for axis in 0..3 {
            let ends = [above(origin[axis] + padding[axis] as f64), below(origin[axis] - padding[axis] as f64)];
            let backwards = usize::from(path[axis].is_sign_negative());
            sweep.inverse[axis] = 1.0 / path[axis] as f32;
            sweep.sides[axis] = [axis + 3 * backwards, axis + 3 - 3 * backwards];
            sweep.starts[axis] = [ends[backwards], ends[1 - backwards]];
        }
        sweep
    }

    #[inline(always)]
    fn crossing<S: Simd>(&self, s: S, node: &Node, axis: usize, end: usize) -> f32x8<S> {
        (node.boxes.side(s, self.sides[axis][end]) - self.starts[axis][end]) * self.inverse[axis]
    }
}

impl Measure for Sweep {
    #[inline(always)]
    fn distances<S: Simd>(&self, s: S, node: &Node, limit: f32) -> (f32x8<S>, u8) {
        let enter = self.crossing(s, node, 0, 0).max(self.crossing(s, node, 1, 0));
        let enter = enter.max(self.crossing(s, node, 2, 0).max(0.0));
        let leave = self.crossing(s, node, 0, 1).min(self.crossing(s, node, 1, 1));
        let leave = (leave.min(self.crossing(s, node, 2, 1)) * SLACK).min(limit);
        (enter, enter.simd_le(leave).to_bitmask() as u8)
    }
}

impl Measure for Aabb {
    #[inline(always)]
    fn distances<S: Simd>(&self, s: S, node: &Node, limit: f32) -> (f32x8<S>, u8) {
        let mut square = f32x8::splat(s, 0.0);
        for axis in 0..3 {
            let gap = (node.boxes.side(s, axis) - self.high[axis])
                .max(-node.boxes.side(s, axis + 3) + self.low[axis])
                .max(0.0);
            square += gap * gap;
        }
        let distance = square.sqrt();
        (distance, distance.simd_le(limit).to_bitmask() as u8)
    }
}

pub(super) fn cast(nodes: &[Node], sweep: &Sweep, best: Real, visit: &mut dyn FnMut(u32, Real) -> Real) -> Real {
    with_lanes!(Level::detect(), s => nearest_first(s, nodes, sweep, best, visit))
}

pub(super) fn nearest(nodes: &[Node], from: &Aabb, best: Real, visit: &mut dyn FnMut(u32, Real) -> Real) -> Real {
    with_lanes!(Level::detect(), s => nearest_first(s, nodes, from, best, visit))
}

#[inline(always)]
fn nearest_first<S: Simd>(
    s: S,
    nodes: &[Node],
    measure: &impl Measure,
    mut best: Real,
    visit: &mut dyn FnMut(u32, Real) -> Real,
) -> Real {
    if nodes.is_empty() {
        return best;
    }
    // An entry is a distance's bits above a child, so entries compare as integers.
    let mut stack = [0_u64; STACK];
    let mut waiting = 0;
    let mut next = 0;
    let mut limit = best as f32 * SLACK;
    loop {
        if next & ITEM == 0 {
            let node = &nodes[next as usize];
            let (distances, hits) = measure.distances(s, node, limit);
            let distances = distances.abs().to_array();
            let mut entries = Bits(hits & node.used()).map(|lane| {
                let child = node.children[lane] | (u32::from(node.items) >> lane) << 31;
                u64::from(distances[lane].to_bits()) << 32 | u64::from(child)
            });
            // Only the nearest is picked out: a full sort costs more in mispredicted branches than it saves.
            if let Some(mut nearest) = entries.next() {
                for entry in entries {
                    stack[waiting] = nearest.max(entry);
                    nearest = nearest.min(entry);
                    waiting += 1;
                }
                next = nearest as u32;
                continue;
            }
        } else {
            best = visit(next & !ITEM, best);
            limit = best as f32 * SLACK;
        }
        loop {
            if waiting == 0 {
                return best;
            }
            waiting -= 1;
            if f32::from_bits((stack[waiting] >> 32) as u32) <= limit {
                next = stack[waiting] as u32;
                break;
            }
        }
    }
}
