//! One groom's strands on the device, and their passage to and from the host's batches.
//!
//! Eight batches make a tile, whose points lie in rows of one item for each strand. `kernels/strand.wgsl` reads them.

use taut::internal::{LANES, Lanes};
use taut::{Quat, Vec3};
use taut_hair::HairModel;
use taut_hair::backend::{Batch, Inside, Part};

use crate::Error;
use crate::device::{Device, Purpose};
use crate::kernel::{TILE, named};
use crate::records::{Item, Shelves, Tuning, item, rotation_item};

// The planes of constants with an item for each strand.
/// (root, length).
const ROOT: usize = 0;
/// (the root point's item, points | pins << 16, group of detail, number in the groom).
const BUILD: usize = 1;
const BONES: usize = 2;
const WEIGHTS: usize = 3;
/// (cosine and sine of its lag in a gust, place in TressFX's fan, points in TressFX's global range).
const AIR: usize = 4;
/// (the length of the longest, and three to spare).
const SEGMENTS: usize = 5;
const STRAND_CONSTANTS: usize = 6;

// Those with an item for each point.
/// (place, distance to the point before, negated if pinned).
const REST: usize = 0;
/// (preload, stiffness).
const SPRING: usize = 1;
/// (mass, allowance, authored density, whether it is pinned).
const BODY: usize = 2;
const POINT_CONSTANTS: usize = 3;

// The planes of state with an item for each strand.
const CARRY_POSITION: usize = 0;
const CARRY_ROTATION: usize = 1;
/// (time still, whether the last step passed it over).
const SLEEP: usize = 2;
const STRAND_STATES: usize = 3;

// Those with an item for each point.
/// (place, tension times length).
const NOW: usize = 0;
const BEFORE: usize = 1;
const MOTION: usize = 2;
const TURN: usize = 3;
const POINT_STATES: usize = 4;

/// The planes of points that a rod's step works in.
const SCRATCH_PLANES: usize = 8;
const BATCHES_PER_TILE: usize = TILE / LANES;
const PURPOSE: Purpose = Purpose { name: "a groom", cure: "split it into several, or use the CPU back end" };

pub fn constants() -> Vec<(&'static str, String)> {
    let constants = named!(ROOT, BUILD, BONES, WEIGHTS, AIR, SEGMENTS, STRAND_CONSTANTS, REST, SPRING, BODY);
    let state = named!(CARRY_POSITION, CARRY_ROTATION, SLEEP, STRAND_STATES, NOW, BEFORE, MOTION, TURN);
    constants.into_iter().chain(state).collect()
}

/// Which copy of the moving state is right.
#[derive(Clone, Copy, PartialEq)]
pub enum Newest {
    Host,
    Device,
    Both,
}

pub struct Strands<D: Device> {
    /// The first item of each tile, in a plane of points.
    tiles: Vec<usize>,
    /// The items in such a plane.
    points: usize,
    pub tuning: D::Buffer,
    pub constants: D::Buffer,
    pub state: D::Buffer,
    pub scratch: D::Buffer,
    pub newest: Newest,
    /// The head's revision that `constants` holds.
    revision: Option<u64>,
}

/// Where one strand's items are, in a buffer that has some planes of strands and then planes of points.
#[derive(Clone, Copy)]
struct Address {
    slot: usize,
    root: usize,
    slots: usize,
    points: usize,
    strand_planes: usize,
}

impl Address {
    fn strand(self, plane: usize) -> usize {
        plane * self.slots + self.slot
    }

    fn point(self, plane: usize, point: usize) -> usize {
        self.strand_planes * self.slots + plane * self.points + self.root + point * TILE
    }
}

impl<D: Device> Strands<D> {
    /// Makes room for a groom.
    pub fn new(gpu: &D, head: Inside, part: &Part) -> Result<Self, Error> {
        let mut tiles = Vec::new();
        let mut points = 0;
        for tile in head.batches[part.batches.clone()].chunks(BATCHES_PER_TILE) {
            tiles.push(points);
            points += TILE * tile.iter().map(|batch| batch.points.len()).max().unwrap_or(0);
        }
        let planes = |of_strands: usize, of_points: usize| {
            gpu.storage(PURPOSE, (of_strands * tiles.len() * TILE + of_points * points) * size_of::<Item>())
        };
        Ok(Self {
            scratch: planes(0, if part.settings.model == HairModel::Rod { SCRATCH_PLANES } else { 0 })?,
            state: planes(STRAND_STATES, POINT_STATES)?,
            constants: planes(STRAND_CONSTANTS, POINT_CONSTANTS)?,
            tuning: gpu.uniform::<Tuning>()?,
            tiles,
            points,
            newest: Newest::Host,
            revision: None,
        })
    }

    pub fn tiles(&self) -> usize {
        self.tiles.len()
    }

    pub fn shelves(&self, head: Inside, part: &Part) -> Shelves {
        let bones = if part.weights.is_some() { head.skeleton.names.len() as u32 } else { 0 };
        Shelves { strands: (self.tiles() * TILE) as u32, points: self.points as u32, bones, padding: 0 }
    }

    /// Makes room for the work of this model.
    pub fn fit(&mut self, gpu: &D, model: HairModel) -> Result<(), Error> {
        let planes = if model == HairModel::Rod { SCRATCH_PLANES } else { 0 };
        gpu.fit(&mut self.scratch, PURPOSE, planes * self.points * size_of::<Item>())
    }

    /// Sends what the host has changed.
    pub fn upload(&mut self, gpu: &D, head: Inside, part: &Part) -> Result<(), Error> {
        let batches = &head.batches[part.batches.clone()];
        if self.revision != Some(head.revision) {
            let pack = |items: &mut [Item], at, batch: &Batch, lane| pack_constants(items, at, part, batch, lane);
            self.send(gpu, &self.constants, STRAND_CONSTANTS, batches, pack)?;
            self.revision = Some(head.revision);
        }
        if self.newest == Newest::Host {
            self.send(gpu, &self.state, STRAND_STATES, batches, pack_state)?;
            self.newest = Newest::Both;
        }
        Ok(())
    }

    fn send(
        &self,
        gpu: &D,
        buffer: &D::Buffer,
        strand_planes: usize,
        batches: &[Batch],
        pack: impl Fn(&mut [Item], Address, &Batch, usize),
    ) -> Result<(), Error> {
        let mut items = vec![Item::default(); D::bytes_in(buffer) / size_of::<Item>()];
        for (index, batch) in batches.iter().enumerate() {
            (0..batch.live).for_each(|lane| pack(&mut items, self.address(index, lane, strand_planes), batch, lane));
        }
        gpu.write(buffer, &items)
    }

    /// Brings the host's batches up to date.
    pub fn download(&mut self, gpu: &D, batches: &mut [Batch]) -> Result<(), Error> {
        if self.newest == Newest::Device {
            gpu.read(&self.state, |items| {
                for (index, batch) in batches.iter_mut().enumerate() {
                    // Strands sleep one by one here, and eight at a time there.
                    batch.calm = f32::MAX;
                    batch.idle = true;
                    for lane in 0..LANES {
                        unpack_state(items, self.address(index, lane.min(batch.live - 1), STRAND_STATES), batch, lane);
                    }
                }
            })?;
            self.newest = Newest::Both;
        }
        Ok(())
    }

    fn address(&self, batch: usize, lane: usize, strand_planes: usize) -> Address {
        let slot = batch * LANES + lane;
        let root = self.tiles[slot / TILE] + slot % TILE;
        Address { slot, root, slots: self.tiles() * TILE, points: self.points, strand_planes }
    }
}

fn pack_constants(items: &mut [Item], at: Address, part: &Part, batch: &Batch, lane: usize) {
    let count = batch.points.len();
    let weights = batch.weights.as_ref().map(|all| all[lane]).unwrap_or_default();
    let [cos, sin, fan] = [batch.gust_lag[0], batch.gust_lag[1], batch.fan].map(|lanes| lanes.0[lane].to_bits());
    items[at.strand(ROOT)] = item(batch.root.lane(lane), batch.reach.0[lane]);
    items[at.strand(BUILD)] =
        [at.root as u32, (count | batch.pins << 16) as u32, batch.group as u32, batch.strands[lane]];
    items[at.strand(BONES)] = weights.map(|(bone, _)| bone);
    items[at.strand(WEIGHTS)] = weights.map(|(_, weight)| weight.to_bits());
    items[at.strand(AIR)] = [cos, sin, fan, (part.settings.global_range * count as f64).ceil() as u32];
    items[at.strand(SEGMENTS)] = [batch.longest_segment.0[lane].to_bits(), 0, 0, 0];
    for (i, (rest, point)) in batch.rest.iter().zip(&batch.points).enumerate() {
        let segment = batch.segments.get(i).copied().unwrap_or_default();
        let free = rest.free.0[lane];
        let crowding = batch.crowding.get(i).unwrap_or(&Lanes::ZERO).0[lane];
        items[at.point(REST, i)] = item(rest.place.lane(lane), rest.length.0[lane].copysign(free - 0.5));
        items[at.point(SPRING, i)] = item(segment.preload.lane(lane), segment.stiffness.0[lane]);
        items[at.point(BODY, i)] = item(Vec3::new(segment.mass.0[lane], point.allowance.0[lane], crowding), 1.0 - free);
    }
}

fn pack_state(items: &mut [Item], at: Address, batch: &Batch, lane: usize) {
    items[at.strand(CARRY_POSITION)] = item(batch.last_carry.0.lane(lane), 0.0);
    items[at.strand(CARRY_ROTATION)] = rotation_item(batch.last_carry.1.lane(lane));
    items[at.strand(SLEEP)] = item(Vec3::new(batch.calm, batch.idle.into(), 0.0), 0.0);
    for (i, point) in batch.points.iter().enumerate() {
        let segment = batch.segments.get(i);
        items[at.point(NOW, i)] = item(point.now.lane(lane), segment.map_or(0.0, |segment| segment.tension.0[lane]));
        items[at.point(BEFORE, i)] = item(point.before.lane(lane), 0.0);
        items[at.point(MOTION, i)] = item(point.motion.lane(lane), 0.0);
        items[at.point(TURN, i)] = rotation_item(segment.map_or(Quat::IDENTITY, |segment| segment.turn.lane(lane)));
    }
}

fn unpack_state(items: &[[f32; 4]], at: Address, batch: &mut Batch, lane: usize) {
    let vector = |index: usize| Vec3::new(items[index][0], items[index][1], items[index][2]);
    let rotation = |index: usize| Quat::from_parts(items[index][3], vector(index));
    let [calm, idle, ..] = items[at.strand(SLEEP)];
    batch.calm = batch.calm.min(calm);
    batch.idle = batch.idle && idle != 0.0;
    batch.last_carry.0.set_lane(lane, vector(at.strand(CARRY_POSITION)));
    batch.last_carry.1.set_lane(lane, rotation(at.strand(CARRY_ROTATION)));
    for (i, point) in batch.points.iter_mut().enumerate() {
        point.now.set_lane(lane, vector(at.point(NOW, i)));
        point.before.set_lane(lane, vector(at.point(BEFORE, i)));
        point.motion.set_lane(lane, vector(at.point(MOTION, i)));
    }
    for (i, segment) in batch.segments.iter_mut().enumerate() {
        segment.turn.set_lane(lane, rotation(at.point(TURN, i)));
        segment.tension.0[lane] = items[at.point(NOW, i)][3];
    }
}
