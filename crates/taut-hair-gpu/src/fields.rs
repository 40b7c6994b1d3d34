//! The distance fields of meshes, which `kernels/field.wgsl` builds on the device and builds again when a mesh bends.

use std::collections::BTreeMap;

use taut::{Pose, Vec3};
use taut_hair::backend::{self, BRICK, Lattice, Obstacle, Solid};
use taut_hair::{Field, HairColliderId};

use crate::Error;
use crate::device::{Device, Dispatch, Purpose};
use crate::kernel::{Kernel, SKIN_THREADS, TILE, named};
use crate::records::{self, Build, Item, item};
use crate::shapes::FIELD;
use crate::tree::{Bounds, ITEMS_PER_LEAF, LEAF, bounds_of, fill_leaves};

/// A fine brick's 125 nodes, its index, its centre's distance and one word to spare.
const BRICK_WORDS: usize = 128;
/// In place of a brick's fine nodes.
const COARSE: u32 = u32::MAX;
/// The room for fine bricks, in units of those of the mesh at rest. Bricks beyond it stay coarse.
const RIGID_ROOM: f64 = 1.05;
const SKINNED_ROOM: f64 = 2.0;
const SPARE_BRICKS: u32 = 32;
const NODES: Purpose = Purpose { name: "the colliders' fields", cure: "lower num_cells_x, or use the CPU back end" };
const MESHES: Purpose = Purpose { name: "the colliders' meshes", cure: "give simpler ones, or use the CPU back end" };

pub fn constants() -> [(&'static str, String); 2] {
    named!(BRICK_WORDS, COARSE)
}

/// All the fields share these buffers.
pub struct Fields<D: Device> {
    pub nodes: D::Buffer,
    meshes: D::Buffer,
    trees: D::Buffer,
    builds: D::Buffer,
    bones: D::Buffer,
    fine_counts: D::Buffer,
    residents: BTreeMap<HairColliderId, Resident>,
    /// Whether every field has its place in the buffers.
    is_arranged: bool,
}

struct Resident {
    mesh: Vec<Item>,
    /// For each bone, a box about the vertices that it pulls. Bones count from 1, and 0 keeps still.
    boxes: BTreeMap<u32, Bounds>,
    /// A box about the mesh, and the number of bends that it is for.
    bounds: Bounds,
    bends: Option<u64>,
    build: Build,
    /// The brick corners that there is room for.
    room: usize,
    is_built: bool,
    is_skinned: bool,
}

/// The pulls on one vertex: for each bone, the sums of weight times point and of weight.
type Pulls = BTreeMap<u32, (Vec3, f32)>;

impl<D: Device> Fields<D> {
    pub fn new(gpu: &D) -> Result<Self, Error> {
        let empty = || gpu.storage(MESHES, 0);
        Ok(Self {
            nodes: empty()?,
            meshes: empty()?,
            trees: empty()?,
            builds: empty()?,
            bones: empty()?,
            fine_counts: empty()?,
            residents: BTreeMap::new(),
            is_arranged: true,
        })
    }

    /// Makes room for the fields of these colliders, as their bones now stand.
    pub fn arrange(&mut self, gpu: &D, obstacles: &[Obstacle]) -> Result<(), Error> {
        self.residents.retain(|id, _| obstacles.binary_search_by_key(id, |obstacle| obstacle.id).is_ok());
        for obstacle in obstacles {
            let Solid::Field(field) = &obstacle.solid else { continue };
            let resident = self.residents.entry(obstacle.id).or_insert_with(|| Resident::new(obstacle, field));
            resident.follow_bones(obstacle);
            if resident.corners() > resident.room {
                // A mesh that has bent once will bend again.
                resident.room = resident.corners() * if resident.room > 0 { 2 } else { 1 };
                self.is_arranged = false;
            }
        }
        if self.is_arranged {
            return Ok(());
        }
        let mut words = 0;
        let mut tree_items = 0;
        let mut meshes = Vec::new();
        for Resident { mesh, build, room, is_built, is_skinned, .. } in self.residents.values_mut() {
            build.mesh = meshes.len() as u32;
            build.tree = tree_items as u32;
            build.bricks = words as u32;
            build.nodes = (words + 2 * *room) as u32;
            meshes.extend_from_slice(mesh);
            // A skinned mesh also has a motion for each corner of a triangle, and three more planes of nodes for it.
            let plane = 2 * *room + BRICK_WORDS * build.capacity as usize;
            build.motion_stride = plane as u32;
            tree_items += (ITEMS_PER_LEAF + if *is_skinned { 3 * LEAF } else { 0 }) * build.leaves as usize;
            words += plane * if *is_skinned { 4 } else { 1 };
            *is_built = false;
        }
        gpu.fit(&mut self.nodes, NODES, words * size_of::<u32>())?;
        gpu.fit(&mut self.trees, MESHES, tree_items * size_of::<Item>())?;
        gpu.fit(&mut self.fine_counts, MESHES, self.residents.len() * size_of::<u32>())?;
        gpu.fill(&mut self.meshes, MESHES, &meshes)?;
        self.is_arranged = true;
        Ok(())
    }

    /// Sends the bones of the fields that are new or have bent, and lists those fields.
    pub fn send_builds(&mut self, gpu: &D, obstacles: &[Obstacle]) -> Result<Vec<Build>, Error> {
        let mut builds = Vec::new();
        let mut bones = Vec::new();
        for obstacle in obstacles {
            if let Some(resident) = self.residents.get_mut(&obstacle.id).filter(|resident| !resident.is_built) {
                let mut build = Build { is_bending: obstacle.bending().is_some().into(), ..resident.build };
                build.bones = bones.len() as u32;
                bones.extend(bones_of(obstacle, 0).map(records::Pose::from));
                build.end_bones = bones.len() as u32;
                bones.extend(bones_of(obstacle, 1).map(records::Pose::from));
                builds.push(build);
                resident.is_built = true;
            }
        }
        gpu.fill(&mut self.builds, MESHES, &builds)?;
        gpu.fill(&mut self.bones, MESHES, &bones)?;
        Ok(builds)
    }

    /// The work that builds them.
    pub fn build(&self, builds: &[Build]) -> Vec<Dispatch<'_, D::Buffer>> {
        if builds.is_empty() {
            return Vec::new();
        }
        let all = [&self.builds, &self.meshes, &self.bones, &self.trees, &self.nodes, &self.fine_counts];
        let dispatch = |kernel, bindings: &[u32], workgroups: fn(&Build) -> usize| {
            let buffers = bindings.iter().map(|&binding| (binding, all[binding as usize]));
            Dispatch::new(kernel, buffers, [builds.iter().map(workgroups).max().unwrap_or(0), builds.len()])
        };
        vec![
            dispatch(Kernel::Skin, &[0, 1, 2, 3], |build| LEAF * build.leaves as usize / SKIN_THREADS),
            dispatch(Kernel::Fit, &[0, 3, 5], |_| 1),
            dispatch(Kernel::MeasureBricks, &[0, 3, 4, 5], |build| corners(build).div_ceil(TILE)),
            dispatch(Kernel::MeasureNodes, &[0, 3, 4, 5], |build| build.capacity as usize),
        ]
    }

    /// Says in a collider's record where its field is.
    pub fn describe(&self, id: HairColliderId, record: &mut records::Obstacle) {
        let Resident { build, bounds: (low, high), .. } = self.residents[&id];
        record.kind = FIELD;
        record.size = build.low;
        record.counts = build.counts;
        record.first = build.bricks;
        record.cell = build.cell;
        record.motion_stride = build.motion_stride;
        record.bounds = item((low + high) * 0.5, 0.5 * (high - low).length() + build.cell);
    }
}

fn corners(build: &Build) -> usize {
    build.counts.iter().map(|&count| count as usize).product()
}

/// At the start or the end of the step.
fn bones_of(obstacle: &Obstacle, end: usize) -> impl Iterator<Item = Pose> {
    let bent = obstacle.flesh.iter().flat_map(move |flesh| flesh.bent_by[end].iter().copied());
    [Pose::IDENTITY].into_iter().chain(bent)
}

impl Resident {
    fn new(obstacle: &Obstacle, field: &Field) -> Self {
        let (surface, is_sheet) = backend::surface(field);
        let flesh = obstacle.flesh.as_ref();
        let vertices = flesh.map_or(surface.own_vertices(), |flesh| &flesh.vertices);
        let weights_of = |vertex: usize| {
            let weights = flesh.map(|flesh| flesh.weights[vertex].map(|(bone, weight)| (bone + 1, weight)));
            let weights =
                weights.filter(|weights| weights[0].1 > 0.0).unwrap_or([(0, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]);
            weights.into_iter().filter(|(_, weight)| *weight > 0.0)
        };
        // Skinning is linear, so the centre of a hole is pulled by the mean of its rim's pulls.
        let mean_pulls = |rim: &[u32]| {
            let mut pulls = Pulls::new();
            for &vertex in rim {
                for (bone, weight) in weights_of(vertex as usize) {
                    let sum = pulls.entry(bone).or_default();
                    let share = weight / rim.len() as f32;
                    *sum = (sum.0 + vertices[vertex as usize] * share, sum.1 + share);
                }
            }
            pulls
        };
        let triangles = fill_leaves(&surface.triangles, SKIN_THREADS);
        let mut mesh = vec![Item::default(); triangles.len()];
        let mut starts = Vec::new();
        let own = (0..vertices.len() as u32).map(|vertex| mean_pulls(&[vertex]));
        for pulls in own.chain(surface.rims.iter().map(|rim| mean_pulls(rim))) {
            starts.push(mesh.len() as u32);
            for (rank, (&bone, &(point, weight))) in (1..).zip(&pulls) {
                mesh.extend([item(point, weight), [bone, (rank == pulls.len()).into(), 0, 0]]);
            }
        }
        for (place, triangle) in mesh.iter_mut().zip(&triangles) {
            place[..3].copy_from_slice(&triangle.map(|vertex| starts[vertex as usize]));
        }

        let mut boxes = BTreeMap::new();
        for vertex in triangles.as_flattened().iter().map(|&at| at as usize).filter(|&at| at < vertices.len()) {
            for (bone, _) in weights_of(vertex) {
                let (low, high) = boxes.entry(bone).or_insert(bounds_of([]));
                *low = vertices[vertex].min(*low);
                *high = vertices[vertex].max(*high);
            }
        }
        let room = if flesh.is_some() { SKINNED_ROOM } else { RIGID_ROOM };
        let build = Build {
            capacity: (room * backend::fine_bricks(field) as f64) as u32 + SPARE_BRICKS,
            leaves: (triangles.len() / LEAF) as u32,
            is_sheet: is_sheet.into(),
            ..bytemuck::Zeroable::zeroed()
        };
        Self {
            mesh,
            boxes,
            bounds: Bounds::default(),
            bends: None,
            build,
            room: 0,
            is_built: false,
            is_skinned: flesh.is_some(),
        }
    }

    fn corners(&self) -> usize {
        corners(&self.build)
    }

    /// A blend of the places that bones give a vertex lies in a box about them all, so no vertex need be skinned here.
    fn follow_bones(&mut self, obstacle: &Obstacle) {
        let bends = obstacle.flesh.as_ref().map_or(0, |flesh| flesh.bends);
        if self.bends.replace(bends) == Some(bends) {
            return;
        }
        let bones: Vec<Pose> = bones_of(obstacle, 0).collect();
        self.bounds = bounds_of(self.boxes.iter().flat_map(|(&bone, &(low, high))| {
            let corner =
                move |bits: usize| [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] });
            let bone = bones[bone as usize];
            (0..8).map(move |bits| bone.transform(corner(bits).into()))
        }));
        let Lattice { cell, low, counts } = Lattice::about(self.bounds, obstacle.cell);
        let low = low.to_array();
        let counts = counts.map(|count| count as u32);
        let margin = obstacle.margin / cell;
        self.build = Build { low, cell, counts, margin, ..self.build };
        self.is_built = false;
    }
}

const _: () = assert!((BRICK + 1).pow(3) + 2 <= BRICK_WORDS);
