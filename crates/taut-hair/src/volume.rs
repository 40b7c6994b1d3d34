//! Hair against hair, through a grid of density and velocity (Petrovic, Henne and Anderson, "Volumetric Methods for
//! Simulation and Rendering of Hair", 2005).
//!
//! Only density above a point's authored density pushes, so the style stays at rest. The grid turns with the head and
//! wraps round, so it needs no bounds. Sums are whole numbers, so the order of the threads cannot change them.

use taut::internal::{Lanes, ThreadPool};
use taut::{Pose, Vec3};

use crate::batch::Batch;
use crate::field::{CORNERS, interpolate};
use crate::pack::Triple;
use crate::part::Part;
use crate::step::EARTH;

pub const SIDE: usize = 32;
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
}

/// Calls `each(corner, node, share)` for the eight nodes about a point, and returns its place between them.
#[inline(always)]
fn about(cells: Vec3, mut each: impl FnMut(usize, usize, f32)) -> Vec3 {
    // Truncating is flooring, once a multiple of the side has made the number positive.
    let shifted = cells + Vec3::splat((32 * SIDE) as f32);
    let whole = shifted.to_array().each(|part| part as u16);
    let at = (shifted - whole.each(f32::from).into()).max(Vec3::ZERO).min(Vec3::splat(1.0));
    let [x, y, z] = whole.each(|low| [usize::from(low) % SIDE, (usize::from(low) + 1) % SIDE]);
    let [u, v, w] = at.to_array().each(|share| [1.0 - share, share]);
    for (corner, &[i, j, k]) in CORNERS.iter().enumerate() {
        each(corner, x[i] + SIDE * (y[j] + SIDE * z[k]), u[i] * v[j] * w[k]);
    }
    at
}

impl Volume {
    /// Measures the authored density about each point.
    pub fn new(batches: &mut [Batch], pool: &mut ThreadPool) -> Self {
        let mut authored: Vec<Batch> = batches.iter().map(|batch| Batch { weights: None, ..batch.clone() }).collect();
        authored.iter_mut().for_each(Batch::reset);
        let mut low = Vec3::splat(f32::MAX);
        let mut high = Vec3::splat(f32::MIN);
        for batch in &authored {
            visit(batch, &[], |_, _, place, _| (low, high) = (low.min(place), high.max(place)));
        }
        let grids = vec![vec![Node::default(); SIDE * SIDE * SIDE]; pool.threads()];
        let mut volume = Self { cell: ((high - low).max_part() / CELLS_ACROSS).max(1e-9), grids };
        volume.gather(&authored, &[], pool);
        for (batch, authored) in batches.iter_mut().zip(&authored) {
            batch.crowding = vec![Lanes::ZERO; batch.points.len()];
            visit(authored, &[], |i, lane, place, _| batch.crowding[i].0[lane] = volume.sample(place).0);
        }
        volume
    }

    pub fn cell(&self) -> f32 {
        self.cell
    }

    /// Spreads every point over the grid.
    pub fn gather(&mut self, batches: &[Batch], bones: &[Pose], pool: &mut ThreadPool) {
        let per_cell = 1.0 / self.cell;
        self.grids[0].fill(Node::default());
        pool.ranges_with(batches.len(), BATCHES_PER_TASK, &mut self.grids, |run, grid| {
            for batch in &batches[run] {
                visit(batch, bones, |_, _, place, motion| {
                    let speed = (motion * per_cell).max(Vec3::splat(-2.0)).min(Vec3::splat(2.0)) * UNIT;
                    about(place * per_cell, |_, node, share| {
                        for (sum, load) in grid[node].iter_mut().zip(&[UNIT, speed.x, speed.y, speed.z]) {
                            *sum = sum.wrapping_add(rounded(load * share));
                        }
                    });
                });
            }
        });
        let (sum, others) = self.grids.split_first_mut().expect("a pool has a thread");
        for other in others {
            let pairs = sum.as_flattened_mut().iter_mut().zip(other.as_flattened_mut());
            pairs.for_each(|(sum, part)| *sum = sum.wrapping_add(std::mem::take(part)));
        }
    }

    /// The density in points, its rise over a cell, and the mean move in a step.
    #[inline(always)]
    fn sample(&self, place: Vec3) -> (f32, Vec3, Vec3) {
        let grid = &self.grids[0];
        let mut masses = [0.0; 8];
        let mut sums = [0.0; 4];
        let at = about(place * (1.0 / self.cell), |corner, node, share| {
            masses[corner] = grid[node][0] as f32 / UNIT;
            sums.iter_mut().zip(&grid[node]).for_each(|(sum, &part)| *sum += part as f32 * share);
        });
        let (density, slope) = interpolate(masses, at);
        let [mass, x, y, z] = sums;
        (density, slope, Vec3::new(x, y, z) * (self.cell / mass.max(1.0)))
    }

    /// The move that the other hair gives each point in this step. `pushes` stays empty for a groom that feels none.
    pub fn push(&self, batch: &Batch, part: &Part, bones: &[Pose], pushes: &mut Vec<Vec3<Lanes>>) {
        if !part.feels_other_hair() {
            return;
        }
        let (pressure, friction) = part.pressure_and_friction();
        pushes.resize(batch.points.len(), Vec3::default());
        visit(batch, bones, |i, lane, place, motion| {
            let (density, slope, flow) = self.sample(place);
            let excess = (density - SLACK * batch.crowding[i].0[lane]).max(0.0);
            let thick = density + THIN_HAIR;
            let spread = slope * (-pressure * excess / (thick * (thick * thick + slope.length_squared()).sqrt()));
            pushes[i].set_lane(lane, spread + (flow - motion) * (friction * density / thick));
        });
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
        // Thinned hair no longer has its authored density.
        wanted && !self.paused && !self.widths.contains(&0.0)
    }
}

/// The nearest whole number to a small one, by an addition that vectorises where a cast does not.
#[inline(always)]
fn rounded(value: f32) -> i32 {
    const SHIFT: f32 = (3 << 22) as f32;
    (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32
}

/// Calls `each(index, lane, place, move)` for every free point, in the head's frame.
#[inline(always)]
fn visit(batch: &Batch, bones: &[Pose], mut each: impl FnMut(usize, usize, Vec3, Vec3)) {
    for lane in 0..batch.live {
        let root = batch.root_pose(lane, bones);
        for (i, point) in batch.points.iter().enumerate().skip(batch.pins) {
            let now = point.now.lane(lane);
            let motion = point.now.lane(lane) - point.before.lane(lane);
            let (place, motion) = match batch.weights {
                Some(_) => (root.transform(now), root.rotation.rotate(motion)),
                None => (root.position + now, motion),
            };
            each(i, lane, place, motion);
        }
    }
}
