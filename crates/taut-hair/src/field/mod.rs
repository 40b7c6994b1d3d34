//! Signed distance fields of meshes.

#[doc(hidden)]
mod lattice;
mod leaf;
mod node;
#[doc(hidden)]
mod surface;
mod tree;

use taut::Vec3;
use taut::internal::Num;
use taut_scene::{Groom, Mesh};

pub use self::lattice::Lattice;
use self::node::{Brick, Node, Reading};
pub use self::surface::Surface;
use self::tree::Tree;
pub use self::tree::sort_for_tree;
use crate::Error;
use crate::collider::Probe;
use crate::pack::Triple;

/// Cells along a brick's edge.
pub const BRICK: usize = 4;
/// A brick is fine if its centre is this near the surface, in cells: half its diagonal, and one and a half more.
pub const FINE_RANGE: f32 = 5.0;
/// Half the thickness that a mesh with no inside is given, in cells. Interpolation would lose a thinner one.
pub const SHELL: f32 = 0.75;
/// A cell's corners, with x counting fastest.
const CORNERS: [[usize; 3]; 8] =
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]];

/// The signed distance to a mesh, interpolated on a grid: fine near the surface, and coarse deep inside and far outside.
///
/// Each node is worked out when hair first comes near it. So a field costs time and memory only where hair is, and
/// bending its mesh costs no more than the nodes that are then asked for.
#[derive(Clone)]
pub struct Field {
    surface: Surface,
    tree: Tree,
    /// How far each vertex moves in the present step; empty while the mesh keeps its shape.
    motions: Vec<Vec3>,
    /// The fine grid reaches this much farther from the surface, in m.
    margin: f32,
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
        let mut field = Self {
            surface,
            tree,
            motions: Vec::new(),
            margin: 0.0,
            wanted_cell: cell,
            cell,
            low: Vec3::ZERO,
            counts: [0; 3],
            bricks: Vec::new(),
            is_sheet,
            bends: 0,
        };
        field.lay_out();
        Ok(field)
    }

    /// The same field, for hair that keeps this distance from it.
    pub(crate) fn with_margin(self, margin: f32) -> Self {
        Self { margin: margin.abs(), ..self }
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
        self.bricks.iter().map(Brick::bytes).sum::<usize>() + self.surface.bytes() + self.tree.bytes()
    }

    /// Works out every node now, so that no later step has to.
    pub fn fill(&self) {
        let [x, y, z] = self.counts.each(|count| BRICK * (count - 1));
        for index in 0..x * y * z {
            let cell = Vec3::from([index % x, index / x % y, index / x / y].map(|cell| cell as f32 + 0.5));
            self.sample((self.low + cell) * self.cell);
        }
    }

    /// The distance in m, negative inside, and the outward normal. Beyond the grid the distance is a lower bound.
    pub fn distance(&self, point: impl Into<Vec3>) -> (f32, Vec3) {
        let probe = self.sample(point.into());
        (probe.distance, probe.normal)
    }

    /// A lower bound on a point's distance, if the mesh is bending and one node shows that to be over `range`. It asks
    /// only for every other node along each axis, so hair that is clear of the mesh has far fewer measured.
    #[inline(always)]
    pub(crate) fn clearance(&self, point: Vec3, range: f32) -> Option<f32> {
        if self.motions.is_empty() {
            return None;
        }
        let place = point * (1.0 / self.cell) - self.low;
        let node = place.to_array().each(|part| (part + 1.0) as u32 as usize & !1);
        if (0..3).any(|axis| node[axis] / BRICK >= self.counts[axis]) {
            return None;
        }
        let offset = (place - node.each(|cell| cell as u32 as f32).into()).length() * self.cell;
        Some(self.own_node(node, 2).distance() - offset).filter(|&clearance| clearance >= range)
    }

    /// The same, with the motion of the nearest surface.
    pub(crate) fn sample(&self, point: Vec3) -> Probe<f32> {
        let place = point * (1.0 / self.cell) - self.low;
        let inner = place.max(Vec3::ZERO).min(self.counts.each(|count| (BRICK * (count - 1)) as f32 - 1e-3).into());
        let cells = inner.to_array().each(|part| part as u32 as usize);
        let first = cells.each(|cell| cell / BRICK * BRICK);
        let brick = self.brick(first);
        let mut nodes = [&brick.corner; 8];
        let (base, side) = if brick.is_fine(|| self.is_near_surface(first.each(|cell| cell + BRICK / 2))) {
            let fine = brick.fine();
            for (node, offset) in nodes.iter_mut().zip(&CORNERS) {
                let at = [0, 1, 2].each(|axis| cells[axis] + offset[axis]);
                *node = &fine[Brick::slot([0, 1, 2].each(|axis| cells[axis] % BRICK + offset[axis]))];
                node.fill(|| self.share(at));
            }
            (cells, 1.0)
        } else {
            for (node, offset) in nodes.iter_mut().zip(&CORNERS) {
                let at = [0, 1, 2].each(|axis| first[axis] + BRICK * offset[axis]);
                *node = &self.brick(at).corner;
                node.fill(|| self.measure(at, BRICK));
            }
            (first, 1.0 / BRICK as f32)
        };
        let at = (inner - base.each(|cell| cell as u32 as f32).into()) * side;
        let (distance, slope) = interpolate(std::array::from_fn(|corner| nodes[corner].distance()), at);
        let motion = if self.motions.is_empty() { Vec3::ZERO } else { mean_motion(nodes, at) };
        if inner == place {
            return Probe { distance, normal: slope.normalized(), motion };
        }
        let away = (place - inner) * self.cell;
        let normal = (away + slope.normalized() * distance).normalized();
        Probe { distance: (away.length_squared() + distance * distance).sqrt(), normal, motion }
    }

    /// The brick whose low corner is at or just before a node.
    #[inline(always)]
    fn brick(&self, [x, y, z]: [usize; 3]) -> &Brick {
        &self.bricks[x / BRICK + self.counts[0] * (y / BRICK + self.counts[1] * (z / BRICK))]
    }

    fn position(&self, node: [usize; 3]) -> Vec3 {
        (self.low + node.each(|cell| cell as u32 as f32).into()) * self.cell
    }

    fn shell(&self) -> f32 {
        if self.is_sheet { SHELL * self.cell } else { 0.0 }
    }

    /// A brick is fine if a triangle is this near its centre.
    fn fine_range(&self) -> f32 {
        FINE_RANGE * self.cell + self.margin + self.shell()
    }

    #[cold]
    fn is_near_surface(&self, node: [usize; 3]) -> bool {
        self.tree.is_within(&self.surface, self.position(node), self.fine_range())
    }

    /// A fine node. Up to eight bricks have a copy of it, and one measures it for all.
    #[inline(never)]
    fn share(&self, node: [usize; 3]) -> Reading {
        let own = self.own_node(node, 1);
        Reading { distance: own.distance(), motion: own.motion() }
    }

    /// The copy that is measured. Those `spacing` cells from it are the likeliest to be known.
    #[inline(always)]
    fn own_node(&self, node: [usize; 3], spacing: usize) -> &Node {
        let own = &self.brick(node).fine()[Brick::slot(node.each(|cell| cell % BRICK))];
        own.fill(|| self.measure(node, spacing));
        own
    }

    /// The exact distance at a node of the grid whose nodes are `spacing` cells apart.
    #[inline(never)]
    fn measure(&self, node: [usize; 3], spacing: usize) -> Reading {
        let point = self.position(node);
        let nearest = self.tree.nearest(&self.surface, point);
        let is_inside = !self.is_sheet
            && self
                .side_of_neighbours(node, spacing, nearest.distance)
                .unwrap_or_else(|| self.tree.winding(&self.surface, point) != 0);
        let motion = match self.motions.is_empty() {
            true => Vec3::ZERO,
            false => self.tree.interpolate(&self.surface, point, nearest, &self.motions),
        };
        Reading { distance: if is_inside { -nearest.distance } else { nearest.distance - self.shell() }, motion }
    }

    /// Whether a node is inside, if a known neighbour settles that: two empty balls that overlap are on the same side.
    /// A ray would give the same answer, so it does not matter which neighbours another thread has reached.
    fn side_of_neighbours(&self, node: [usize; 3], spacing: usize, distance: f32) -> Option<bool> {
        /// Covers rounding.
        const OVERLAP: f32 = 1.05;
        for (axis, step) in (0..3).flat_map(|axis| [(axis, spacing.wrapping_neg()), (axis, spacing)]) {
            let mut other = node;
            other[axis] = other[axis].wrapping_add(step);
            if other[axis] / BRICK >= self.counts[axis] {
                continue;
            }
            let brick = self.brick(other);
            let known =
                if spacing < BRICK { brick.known(other.each(|cell| cell % BRICK)) } else { brick.corner.known() };
            if let Some(known) = known.filter(|known| known.abs() + distance > OVERLAP * spacing as f32 * self.cell) {
                return Some(known < 0.0);
            }
        }
        None
    }

    pub(crate) fn surface(&self) -> (&Surface, bool) {
        (&self.surface, self.is_sheet)
    }

    pub(crate) fn fine_bricks(&self) -> usize {
        self.fine_bricks_in([0; 3], self.counts.into_iter().max().unwrap_or(1).next_power_of_two())
    }

    /// Counts within a cube of `side` bricks, and passes over the parts of it that are far from the surface.
    fn fine_bricks_in(&self, first: [usize; 3], side: usize) -> usize {
        let centre = self.position(first.each(|brick| brick * BRICK + side * BRICK / 2));
        let to_last_centre = 3f32.sqrt() * ((side - 1) * BRICK / 2) as f32 * self.cell;
        if (0..3).any(|axis| first[axis] + 1 >= self.counts[axis])
            || !self.tree.is_within(&self.surface, centre, self.fine_range() + to_last_centre)
        {
            return 0;
        }
        let eighths = CORNERS.iter().map(|corner| [0, 1, 2].each(|axis| first[axis] + corner[axis] * side / 2));
        if side == 1 { 1 } else { eighths.map(|first| self.fine_bricks_in(first, side / 2)).sum() }
    }

    pub(crate) fn vertices(&self) -> &[Vec3] {
        self.surface.own_vertices()
    }

    pub(crate) fn bounding_ball(&self) -> (Vec3, f32) {
        let (low, high) = self.tree.bounds();
        ((low + high) * 0.5, 0.5 * (high - low).length())
    }

    /// Gives each vertex a place and perhaps a motion, and forgets the distances.
    pub(crate) fn bend(&mut self, skin: impl FnOnce(&mut Vec<Vec3>, &mut Vec<Vec3>)) {
        let mut places = std::mem::take(&mut self.surface.vertices);
        places.clear();
        self.motions.clear();
        skin(&mut places, &mut self.motions);
        self.surface.extend_to_holes(&mut places);
        if !self.motions.is_empty() {
            self.surface.extend_to_holes(&mut self.motions);
        }
        self.surface.vertices = places;
        self.tree.refit(&self.surface);
        self.lay_out();
        self.bends += 1;
    }

    fn lay_out(&mut self) {
        Lattice { cell: self.cell, low: self.low, counts: self.counts } =
            Lattice::about(self.tree.bounds(), self.wanted_cell);
        self.bricks.resize_with(self.counts.iter().product(), Brick::default);
        self.bricks.iter_mut().for_each(Brick::forget);
    }
}

/// The trilinear value and its slope. The corners count x fastest.
#[inline(always)]
pub(crate) fn interpolate<T: Num>(v: [T; 8], at: Vec3<T>) -> (T, Vec3<T>) {
    let rises = [v[1] - v[0], v[3] - v[2], v[5] - v[4], v[7] - v[6]];
    let edges = [v[0] + rises[0] * at.x, v[2] + rises[1] * at.x, v[4] + rises[2] * at.x, v[6] + rises[3] * at.x];
    let near = mix(edges[0], edges[1], at.y);
    let far = mix(edges[2], edges[3], at.y);
    let x = mix(mix(rises[0], rises[1], at.y), mix(rises[2], rises[3], at.y), at.z);
    (mix(near, far, at.z), Vec3::new(x, mix(edges[1] - edges[0], edges[3] - edges[2], at.z), far - near))
}

#[inline(always)]
fn mix<T: Num>(a: T, b: T, share: T) -> T {
    a + (b - a) * share
}

#[inline(always)]
fn mean_motion(nodes: [&Node; 8], at: Vec3) -> Vec3 {
    let between = |a: Vec3, b: Vec3, share: f32| a + (b - a) * share;
    let edge = |first: usize| between(nodes[first].motion(), nodes[first + 1].motion(), at.x);
    between(between(edge(0), edge(2), at.y), between(edge(4), edge(6), at.y), at.z)
}
