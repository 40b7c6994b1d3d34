//! Hair against hair, through a grid of density and velocity (Petrovic, Henne and Anderson, "Volumetric Methods for
//! Simulation and Rendering of Hair", 2005).
//!
//! Only density above a point's authored density pushes, so the style stays at rest. The grid turns with the head and
//! wraps round, so it needs no bounds. Sums are whole numbers, so the order of the threads cannot change them.

use taut::internal::fearless_simd::{f32x8, i32x4, i32x8, prelude::*};
use taut::internal::{LANES, Lanes, Level, Num, ThreadPool, Wide, transpose};
use taut::{Pose, Vec3, with_lanes};

use crate::batch::Batch;
use crate::field::interpolate;
use crate::pack::{Placement, prefetch};
use crate::part::Part;
use crate::step::EARTH;

pub const SIDE: usize = 32;
/// Each row along x ends with a copy of its first node, so that the two nodes of any edge along x lie side by side.
const ROW: usize = SIDE + 1;
/// Cells across the authored hair. The rest of the grid is room to swing before it meets its own image.
const CELLS_ACROSS: f32 = 24.0;
/// The whole number that stands for one point.
pub const UNIT: f32 = 1024.0;
/// Hair pushes once it is this much denser than it was authored.
pub const SLACK: f32 = 1.1;
/// Added to the density, in points, so that a lone strand is not pushed about by itself.
pub const THIN_HAIR: f32 = 4.0;
const BATCHES_PER_TASK: usize = 16;

/// Mass, then momentum in cells per step.
type Node = [i32; 4];

#[derive(Clone)]
pub struct Volume {
    cell: f32,
    /// One for each thread. The first ends up with the sum.
    grids: Vec<Vec<Node>>,
    /// Each groom's groups of detail when the authored density was measured.
    measured_groups: Vec<u32>,
}

/// Where the strands are taken to be.
#[derive(Clone, Copy)]
enum Placing<'a> {
    Authored,
    /// With these bones.
    Present(&'a [Pose]),
}

impl Volume {
    pub fn new(batches: &[Batch], threads: usize) -> Self {
        let mut low = Vec3::splat(f32::MAX);
        let mut high = Vec3::splat(f32::MIN);
        for batch in batches {
            for rest in &batch.rest[batch.pins..] {
                for place in (0..batch.live).map(|lane| batch.root.lane(lane) + rest.place.lane(lane)) {
                    low = low.min(place);
                    high = high.max(place);
                }
            }
        }
        Self {
            cell: ((high - low).max_part() / CELLS_ACROSS).max(1e-9),
            grids: vec![vec![Node::default(); ROW * SIDE * SIDE]; threads],
            measured_groups: Vec::new(),
        }
    }

    pub fn cell(&self) -> f32 {
        self.cell
    }

    /// Measures the authored density about each point, among the strands that distance has left. Returns whether
    /// that was out of date.
    pub fn measure_style(&mut self, parts: &[Part], batches: &mut [Batch], pool: &mut ThreadPool) -> bool {
        if parts.iter().map(Part::kept_groups).eq(self.measured_groups.iter().copied()) {
            return false;
        }
        self.measured_groups = parts.iter().map(Part::kept_groups).collect();
        self.fill(parts, batches, Placing::Authored, pool);
        pool.chunks(batches, BATCHES_PER_TASK, |_, batches| {
            with_lanes!(Level::detect(), s => for batch in batches {
                let points = Points::new(s, batch, Placing::Authored);
                batch.crowding.resize(batch.points.len(), Lanes::ZERO);
                for i in batch.pins..batch.points.len() {
                    batch.crowding[i] = self.sample(s, points.at(batch, i).0).0.store();
                }
            });
        });
        true
    }

    /// Spreads over the grid every point that distance has left.
    pub fn gather(&mut self, parts: &[Part], batches: &[Batch], bones: &[Pose], pool: &mut ThreadPool) {
        self.fill(parts, batches, Placing::Present(bones), pool);
    }

    fn fill(&mut self, parts: &[Part], batches: &[Batch], placing: Placing, pool: &mut ThreadPool) {
        let per_cell = 1.0 / self.cell;
        self.grids[0].fill(Node::default());
        pool.ranges_with(batches.len(), BATCHES_PER_TASK, &mut self.grids, |run, grid| {
            with_lanes!(Level::detect(), s => for index in run {
                let batch = &batches[index];
                if parts[batch.part].widths[batch.group] != 0.0 {
                    scatter(s, grid, per_cell, batch, batches.get(index + 1), placing);
                }
            });
        });
        let (sum, others) = self.grids.split_first_mut().expect("a pool has a thread");
        for other in others {
            let pairs = sum.as_flattened_mut().iter_mut().zip(other.as_flattened_mut());
            pairs.for_each(|(sum, part)| *sum = sum.wrapping_add(std::mem::take(part)));
        }
        for row in sum.chunks_mut(ROW) {
            row[0] = std::array::from_fn(|part| row[0][part].wrapping_add(row[SIDE][part]));
            row[SIDE] = row[0];
        }
    }

    /// The density in points, its rise over a cell, and the mean move in a step.
    #[inline(always)]
    fn sample<S: Simd>(&self, s: S, place: Vec3<Wide<S>>) -> (Wide<S>, Vec3<Wide<S>>, Vec3<Wide<S>>) {
        let zero = Wide::splat(s, 0.0);
        let cell = Cell::about(s, place * Wide::splat(s, 1.0 / self.cell));
        let mut masses = [zero; 8];
        let mut ends = [Vec3::splat(zero); 2];
        for edge in 0..4 {
            let mut pairs = [zero; LANES];
            for (pair, &first) in pairs.iter_mut().zip(&cell.edges[edge]) {
                let whole = i32x8::from_slice(s, self.grids[0][first as usize..][..2].as_flattened());
                *pair = Lanes(f32x8::float_from(whole).to_array()).load(s);
            }
            let [low_mass, low_x, low_y, low_z, high_mass, high_x, high_y, high_z] = transpose(s, pairs);
            masses[2 * edge] = low_mass;
            masses[2 * edge + 1] = high_mass;
            ends[0] += Vec3::new(low_x, low_y, low_z) * cell.shares[edge];
            ends[1] += Vec3::new(high_x, high_y, high_z) * cell.shares[edge];
        }
        let (mass, slope) = interpolate(masses, cell.at);
        let momentum = ends[0] + (ends[1] - ends[0]) * cell.at.x;
        let per_unit = Wide::splat(s, 1.0 / UNIT);
        let flow = momentum * (Wide::splat(s, self.cell) / mass.at_least(Wide::splat(s, 1.0)));
        (mass * per_unit, slope * per_unit, flow)
    }

    /// The move that the other hair gives each point in this step. `pushes` stays empty for a groom that feels none.
    pub fn push(&self, batch: &Batch, part: &Part, bones: &[Pose], pushes: &mut Vec<Vec3<Lanes>>) {
        if !part.feels_other_hair() {
            return;
        }
        let (pressure, friction) = part.pressure_and_friction();
        pushes.resize(batch.points.len(), Vec3::default());
        with_lanes!(Level::detect(), s => {
            let points = Points::new(s, batch, Placing::Present(bones));
            for (i, push) in pushes.iter_mut().enumerate().skip(batch.pins) {
                let (place, motion) = points.at(batch, i);
                let (density, slope, flow) = self.sample(s, place);
                let excess = (density - batch.crowding[i].load(s) * SLACK).at_least(density.zero());
                let thick = density + Wide::splat(s, THIN_HAIR);
                let spread = slope * (excess * -pressure / (thick * (thick * thick + slope.length_squared()).sqrt()));
                *push = (spread + (flow - motion) * (density * friction / thick)).store();
            }
        });
    }
}

/// Adds a batch's free points to a grid.
#[inline(always)]
fn scatter<S: Simd>(s: S, grid: &mut [Node], per_cell: f32, batch: &Batch, next: Option<&Batch>, placing: Placing) {
    /// In cells per step. A faster point counts as this fast, so that the sums cannot overflow.
    const TOP_SPEED: f32 = 2.0;
    let per_cell = Wide::splat(s, per_cell);
    let top_speed = Vec3::splat(Wide::splat(s, TOP_SPEED));
    let points = Points::new(s, batch, placing);
    for i in batch.pins..batch.points.len() {
        prefetch(next.and_then(|next| next.points.get(i)));
        let (place, motion) = points.at(batch, i);
        let cell = Cell::about(s, place * per_cell);
        let speed = (motion * per_cell).max(-top_speed).min(top_speed);
        let high_mass = cell.at.x * UNIT;
        let low_mass = Wide::splat(s, UNIT) - high_mass;
        let low = speed * low_mass;
        let high = speed * high_mass;
        let pairs = transpose(s, [low_mass, low.x, low.y, low.z, high_mass, high.x, high.y, high.z]);
        let [a, b, c, d] = cell.shares;
        let shares = [a.store(), b.store(), c.store(), d.store()];
        for (lane, pair) in pairs.into_iter().enumerate().take(batch.live) {
            for (firsts, shares) in cell.edges.iter().zip(&shares) {
                // Two narrow additions, since a wide load stalls on a store that it half overlaps.
                let (low, high) = rounded(s, pair * shares.0[lane]).split();
                let nodes = &mut grid[firsts[lane] as usize..][..2];
                nodes[0] = (i32x4::load_array(s, nodes[0]) + low).to_array();
                nodes[1] = (i32x4::load_array(s, nodes[1]) + high).to_array();
            }
        }
    }
}

/// The cells that eight points are in.
struct Cell<S: Simd> {
    /// The first node of each edge along x, with y counting faster than z.
    edges: [[i32; LANES]; 4],
    /// Each edge's share of the point.
    shares: [Wide<S>; 4],
    /// The place in the cell, from 0 to 1.
    at: Vec3<Wide<S>>,
}

impl<S: Simd> Cell<S> {
    #[inline(always)]
    fn about(s: S, cells: Vec3<Wide<S>>) -> Self {
        const LAST: i32 = SIDE as i32 - 1;
        let (x, u) = whole_and_fraction(s, cells.x);
        let (y, v) = whole_and_fraction(s, cells.y);
        let (z, w) = whole_and_fraction(s, cells.z);
        let low_y = (x & LAST) + (y & LAST) * ROW as i32;
        let high_y = (x & LAST) + ((y + 1) & LAST) * ROW as i32;
        let low_z = (z & LAST) * (ROW * SIDE) as i32;
        let high_z = ((z + 1) & LAST) * (ROW * SIDE) as i32;
        let one = Wide::splat(s, 1.0);
        Self {
            edges: [
                (low_y + low_z).to_array(),
                (high_y + low_z).to_array(),
                (low_y + high_z).to_array(),
                (high_y + high_z).to_array(),
            ],
            shares: [(one - v) * (one - w), v * (one - w), (one - v) * w, v * w],
            at: Vec3::new(u, v, w),
        }
    }
}

/// Truncating is flooring, once a multiple of the side has made the number positive.
#[inline(always)]
fn whole_and_fraction<S: Simd>(s: S, cells: Wide<S>) -> (i32x8<S>, Wide<S>) {
    let shifted = cells + Wide::splat(s, (32 * SIDE) as f32);
    let shifted = shifted.at_least(cells.zero()).at_most(Wide::splat(s, u16::MAX.into()));
    let whole = i32x8::truncate_from(f32x8::load_array(s, shifted.store().0));
    (whole, shifted - Lanes(f32x8::float_from(whole).to_array()).load(s))
}

/// The nearest whole numbers to small ones, by an addition that pushes the fraction out of the mantissa.
#[inline(always)]
fn rounded<S: Simd>(s: S, values: Wide<S>) -> i32x8<S> {
    const SHIFT: f32 = (3 << 22) as f32;
    (f32x8::load_array(s, values.store().0) + SHIFT).bitcast::<i32x8<S>>() - SHIFT.to_bits() as i32
}

/// Reads a batch's points in the head's frame.
struct Points<S: Simd> {
    s: S,
    root: Placement<Wide<S>>,
    authored: bool,
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    fn new(s: S, batch: &Batch, placing: Placing) -> Self {
        let (position, rotation) = match placing {
            Placing::Authored => (batch.root, Default::default()),
            Placing::Present(bones) => batch.root_poses(bones),
        };
        let root = Placement::new(Pose { position: position.load(s), rotation: rotation.load(s) });
        Self { s, root, authored: matches!(placing, Placing::Authored) }
    }

    /// A point's place, and its move in the last step relative to its root.
    #[inline(always)]
    fn at(&self, batch: &Batch, i: usize) -> (Vec3<Wide<S>>, Vec3<Wide<S>>) {
        if self.authored {
            return (self.root.origin + batch.rest[i].place.load(self.s), Vec3::ZERO.in_every_lane(self.s));
        }
        let now = batch.points[i].now.load(self.s);
        let motion = now - batch.points[i].before.load(self.s);
        match batch.weights {
            Some(_) => (self.root.transform(now), self.root.axes * motion),
            None => (self.root.origin + now, motion),
        }
    }
}

impl Part {
    /// What `volume` and `hair_friction` come to in one step.
    pub fn pressure_and_friction(&self) -> (f32, f32) {
        let h = f64::from(self.tuning.h);
        ((self.settings.volume * EARTH * h * h) as f32, (self.settings.hair_friction * 60.0 * h).min(1.0) as f32)
    }

    /// Whether the grid acts on it now.
    pub fn feels_other_hair(&self) -> bool {
        let wanted = self.settings.uses("volume") && (self.settings.volume > 0.0 || self.settings.hair_friction > 0.0);
        wanted && !self.paused
    }

    /// One bit for each group of detail that distance has left.
    pub fn kept_groups(&self) -> u32 {
        self.widths.iter().enumerate().filter(|(_, width)| **width != 0.0).map(|(group, _)| 1 << group).sum()
    }
}
