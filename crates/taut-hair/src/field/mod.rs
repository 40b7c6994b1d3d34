//! Signed distance fields of meshes.

#[doc(hidden)]
mod lattice;
#[doc(hidden)]
mod surface;
mod tree;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use taut::Vec3;
use taut_scene::{Groom, Mesh};

pub use self::lattice::Lattice;
pub use self::surface::Surface;
use self::tree::Tree;
pub use self::tree::sort_for_tree;
use crate::Error;
use crate::pack::Triple;

/// Cells along a brick's edge.
pub const BRICK: usize = 4;
const BRICK_NODES: usize = (BRICK + 1) * (BRICK + 1) * (BRICK + 1);
/// A brick is fine if its centre is this near the surface, in cells: half its diagonal, and one and a half more.
pub const FINE_RANGE: f32 = 5.0;
/// Half the thickness that a mesh with no inside is given, in cells. Interpolation would lose a thinner one.
pub const SHELL: f32 = 0.75;
/// A cell's corners, with x counting fastest.
pub(crate) const CORNERS: [[usize; 3]; 8] =
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]];

/// A distance that is worked out when it is first needed. Threads that race to do so all store the same bits.
struct Node(AtomicU32);

impl Node {
    const UNKNOWN: u32 = u32::MAX;

    #[inline]
    fn get(&self, find: impl FnOnce() -> f32) -> f32 {
        let mut bits = self.0.load(Relaxed);
        if bits == Self::UNKNOWN {
            bits = find().to_bits();
            self.0.store(bits, Relaxed);
        }
        f32::from_bits(bits)
    }
}

impl Default for Node {
    fn default() -> Self {
        Self(AtomicU32::new(Self::UNKNOWN))
    }
}

impl Clone for Node {
    fn clone(&self) -> Self {
        Self(AtomicU32::new(self.0.load(Relaxed)))
    }
}

#[derive(Clone, Default)]
struct Brick {
    /// The distance at its low corner. These make up the coarse grid.
    corner: Node,
    centre: Node,
    fine: OnceLock<Box<[Node; BRICK_NODES]>>,
}

/// The signed distance to a mesh, interpolated on a grid: fine near the surface, and coarse deep inside and far outside.
///
/// Each node is worked out when hair first comes near it. So a field costs time and memory only where hair is, and
/// bending its mesh costs no more than the nodes that are then asked for.
#[derive(Clone)]
pub struct Field {
    surface: Surface,
    tree: Tree,
    /// The cell size that was asked for, and the one in use.
    wanted_cell: f32,
    cell: f32,
    /// The first node, in cells from the origin.
    low: Vec3,
    /// The number of brick corners along each axis.
    counts: [usize; 3],
    bricks: Vec<Brick>,
    is_sheet: bool,
    bends: u64,
}

impl Field {
    /// A field with `num_cells_x` cells, 4 to 512, across the mesh's bounding sphere. Holes are closed, and a mesh
    /// that then has no inside, such as a cape, becomes a shell one and a half cells thick.
    pub fn new(mesh: &Mesh, num_cells_x: u32) -> Result<Self, Error> {
        taut_scene::HairSettings::default().set("num_cells_x", &[num_cells_x.into()])?;
        let vertices: Vec<Vec3> = mesh.vertices.iter().map(|vertex| Vec3::from(vertex.to_array()).to_real()).collect();
        if let Some(far) = vertices.iter().find(|v| !v.is_finite() || v.abs().max_part() > Groom::MAX_COORDINATE) {
            return Err(Error::new(format!("a mesh has the vertex {far}; give finite ones within a million metres")));
        }
        let mean = vertices.iter().fold(Vec3::default(), |sum, vertex| sum + vertex.to_f64()) / vertices.len() as f64;
        let radius = vertices.iter().map(|vertex| (vertex.to_f64() - mean).length()).fold(0.0, f64::max);
        let cell = ((2.0 * radius / f64::from(num_cells_x)) as f32).max(1e-9);
        let mut surface = Surface::new(vertices, &mesh.triangles)?;
        let is_sheet = surface.holes() > 0 && surface.depth() < 0.25 * f64::from(cell);
        if is_sheet {
            surface.reopen();
        }
        let tree = Tree::new(&mut surface);
        let low = Vec3::ZERO;
        let bricks = Vec::new();
        let mut field =
            Self { surface, tree, wanted_cell: cell, cell, low, counts: [0; 3], bricks, is_sheet, bends: 0 };
        field.lay_out();
        Ok(field)
    }

    /// The length of a cell's edge, in m.
    pub fn cell(&self) -> f32 {
        self.cell
    }

    /// The number of holes that the mesh had.
    pub fn holes(&self) -> usize {
        self.surface.holes()
    }

    /// How often the mesh has been bent, and so the field begun afresh.
    pub fn rebuilds(&self) -> u64 {
        self.bends
    }

    /// The memory that it takes now, its mesh included, in bytes.
    pub fn bytes(&self) -> usize {
        let fine = self.bricks.iter().filter(|brick| brick.fine.get().is_some()).count();
        size_of_val(&*self.bricks) + fine * size_of::<[Node; BRICK_NODES]>() + self.surface.bytes() + self.tree.bytes()
    }

    /// Works out every node now, so that no later step has to.
    pub fn fill(&self) {
        let [x, y, z] = self.counts.each(|count| BRICK * (count - 1));
        for index in 0..x * y * z {
            let cell = Vec3::from([index % x, index / x % y, index / x / y].map(|cell| cell as f32 + 0.5));
            self.sample((self.low + cell) * self.cell, 0.0);
        }
    }

    /// The distance in m, negative inside, and the outward normal. Beyond the grid the distance is a lower bound.
    pub fn distance(&self, point: impl Into<Vec3>) -> (f32, Vec3) {
        self.sample(point.into(), 0.0)
    }

    /// The same, with the fine grid reaching `margin` farther from the surface.
    pub(crate) fn sample(&self, point: Vec3, margin: f32) -> (f32, Vec3) {
        let place = point * (1.0 / self.cell) - self.low;
        let inner = place.max(Vec3::ZERO).min(self.counts.each(|count| (BRICK * (count - 1)) as f32 - 1e-3).into());
        let cells = inner.to_array().each(|part| part as u32 as usize);
        let first = cells.each(|cell| cell / BRICK * BRICK);
        let [x, y, _] = self.counts;
        let index = (first[0] + x * (first[1] + y * first[2])) / BRICK;
        let brick = &self.bricks[index];
        let from_surface = brick.centre.get(|| self.measure(first.each(|cell| cell + BRICK / 2))).abs();
        let mut values = [0.0; 8];
        let (base, side) = if from_surface < FINE_RANGE * self.cell + margin.abs() {
            let nodes = brick.fine.get_or_init(|| Box::new(std::array::from_fn(|_| Node::default())));
            for (value, offset) in values.iter_mut().zip(CORNERS) {
                let [i, j, k] = [0, 1, 2].each(|axis| cells[axis] % BRICK + offset[axis]);
                let node = &nodes[i + (BRICK + 1) * (j + (BRICK + 1) * k)];
                *value = node.get(|| self.measure([first[0] + i, first[1] + j, first[2] + k]));
            }
            (cells, 1.0)
        } else {
            for (value, [i, j, k]) in values.iter_mut().zip(CORNERS) {
                let node = &self.bricks[index + i + x * (j + y * k)].corner;
                *value = node.get(|| self.measure([first[0] + BRICK * i, first[1] + BRICK * j, first[2] + BRICK * k]));
            }
            (first, 1.0 / BRICK as f32)
        };
        let (distance, slope) = interpolate(values, (inner - base.each(|cell| cell as u32 as f32).into()) * side);
        if inner == place {
            return (distance, slope.normalized());
        }
        let away = (place - inner) * self.cell;
        ((away.length_squared() + distance * distance).sqrt(), (away + slope.normalized() * distance).normalized())
    }

    /// The exact distance at a node.
    #[cold]
    fn measure(&self, node: [usize; 3]) -> f32 {
        let point = (self.low + node.each(|cell| cell as f32).into()) * self.cell;
        let distance = self.tree.distance(&self.surface, point);
        match self.is_sheet {
            true => distance - SHELL * self.cell,
            false if self.tree.winding(&self.surface, point) != 0 => -distance,
            false => distance,
        }
    }

    pub(crate) fn surface(&self) -> (&Surface, bool) {
        (&self.surface, self.is_sheet)
    }

    pub(crate) fn fine_bricks(&self, margin: f32) -> usize {
        let side = self.counts.into_iter().max().unwrap_or(1).next_power_of_two();
        self.fine_bricks_in([0; 3], side, FINE_RANGE * self.cell + margin.abs())
    }

    /// Counts within a cube of `side` bricks, and passes over the parts of it that are far from the surface.
    fn fine_bricks_in(&self, first: [usize; 3], side: usize, range: f32) -> usize {
        let to_last_centre = 3f32.sqrt() * ((side - 1) * BRICK / 2) as f32 * self.cell;
        if (0..3).any(|axis| first[axis] + 1 >= self.counts[axis])
            || self.measure(first.each(|brick| brick * BRICK + side * BRICK / 2)).abs() >= range + to_last_centre
        {
            return 0;
        }
        let eighths = CORNERS.iter().map(|corner| [0, 1, 2].each(|axis| first[axis] + corner[axis] * side / 2));
        if side == 1 { 1 } else { eighths.map(|first| self.fine_bricks_in(first, side / 2, range)).sum() }
    }

    pub(crate) fn vertices(&self) -> &[Vec3] {
        self.surface.own_vertices()
    }

    pub(crate) fn bounding_ball(&self) -> (Vec3, f32) {
        let (low, high) = self.tree.bounds();
        ((low + high) * 0.5, 0.5 * (high - low).length())
    }

    /// Moves each vertex, and forgets the distances.
    pub(crate) fn bend(&mut self, place: impl Fn(usize) -> Vec3) {
        self.surface.bend(place);
        self.tree.refit(&self.surface);
        self.lay_out();
        self.bends += 1;
    }

    fn lay_out(&mut self) {
        Lattice { cell: self.cell, low: self.low, counts: self.counts } =
            Lattice::about(self.tree.bounds(), self.wanted_cell);
        self.bricks.resize_with(self.counts.iter().product(), Brick::default);
        for brick in &mut self.bricks {
            // A brick that the last pose did not use is freed; the others keep their memory.
            if *brick.centre.0.get_mut() == Node::UNKNOWN {
                brick.fine.take();
            }
            brick.corner = Default::default();
            brick.centre = Default::default();
            brick.fine.get_mut().into_iter().for_each(|nodes| nodes.fill_with(Node::default));
        }
    }
}

/// The trilinear value and its slope. The corners count x fastest.
#[inline(always)]
pub(crate) fn interpolate(v: [f32; 8], at: Vec3) -> (f32, Vec3) {
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let rises = [v[1] - v[0], v[3] - v[2], v[5] - v[4], v[7] - v[6]];
    let edges = [v[0] + rises[0] * at.x, v[2] + rises[1] * at.x, v[4] + rises[2] * at.x, v[6] + rises[3] * at.x];
    let near = mix(edges[0], edges[1], at.y);
    let far = mix(edges[2], edges[3], at.y);
    let x = mix(mix(rises[0], rises[1], at.y), mix(rises[2], rises[3], at.y), at.z);
    (mix(near, far, at.z), Vec3::new(x, mix(edges[1] - edges[0], edges[3] - edges[2], at.z), far - near))
}
