//! A mesh at several levels of detail, each cut into clusters that are skipped when no pixel sees them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use taut_scene::{Mesh, Pose, Vec3};

use super::film::{Film, Paint};
use crate::stage::{Bounds, WELD_CELLS, clustered};

/// A cluster has at most this many triangles, so that a byte can index its vertices.
const CLUSTER_TRIANGLES: usize = 85;

/// A mesh with no more triangles than this is always drawn in full.
const FEW_TRIANGLES: usize = 100;

/// The cells across the mesh at the coarsest level. Each of the next has √2 times as many, and the last is the mesh itself.
const COARSEST_CELLS: f64 = 4.0;
const LEVELS: usize = 18;

struct Cluster {
    bounds: Bounds,
    vertices: Vec<Vec3>,
    triangles: Vec<[u8; 3]>,
}

pub struct Levels {
    mesh: Arc<Mesh>,
    bounds: Bounds,
    levels: [OnceLock<Vec<Cluster>>; LEVELS],
}

fn cells_at(level: usize) -> f64 {
    COARSEST_CELLS * f64::from(1 << level).sqrt()
}

/// A pose as a matrix, for the sake of many points.
struct Transform {
    axes: [Vec3; 3],
    origin: Vec3,
}

impl Transform {
    #[inline]
    fn apply(&self, point: Vec3) -> Vec3 {
        self.origin + self.axes[0] * point.x + self.axes[1] * point.y + self.axes[2] * point.z
    }

    /// The centre and the half extents of the box round a moved box.
    fn bound(&self, bounds: Bounds) -> (Vec3, Vec3) {
        let [x, y, z] = self.axes.map(|axis| axis.zip(axis, |part, _| part.abs()));
        let half = bounds.size() / 2.0;
        (self.apply(bounds.center()), x * half.x + y * half.y + z * half.z)
    }
}

impl Levels {
    pub fn new(mesh: Arc<Mesh>) -> Self {
        Self { bounds: Bounds::of(mesh.vertices.iter().copied()), mesh, levels: Default::default() }
    }

    /// The coarsest level whose vertices are merged over no more than this distance.
    fn level(&self, cell_size: f64) -> &[Cluster] {
        let needed = 2.0 * self.bounds.radius() / cell_size;
        let may_coarsen = self.mesh.triangles.len() > FEW_TRIANGLES;
        let coarse = (0..LEVELS - 1).find(|&level| may_coarsen && cells_at(level) >= needed);
        self.levels[coarse.unwrap_or(LEVELS - 1)].get_or_init(|| {
            let Mesh { vertices, mut triangles, .. } = clustered(&self.mesh, coarse.map_or(WELD_CELLS, cells_at));
            // Merging vertices leaves many triangles alike.
            for triangle in &mut triangles {
                let least = (0..3).min_by_key(|&corner| triangle[corner]).unwrap_or(0);
                triangle.rotate_left(least);
            }
            triangles.sort_unstable();
            triangles.dedup();
            let mut clusters = Vec::new();
            split(&vertices, &mut triangles, &mut clusters);
            clusters
        })
    }

    /// Draws it at a pose in the camera's frame.
    pub fn draw(&self, pose: Pose, paint: Paint, film: &mut Film) {
        let axes = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| pose.rotation.rotate(axis));
        let transform = Transform { axes, origin: pose.position };
        let (center, half) = transform.bound(self.bounds);
        if film.window(center, half).is_none() {
            return;
        }
        let pixel_size = (center.x - half.x).max(film.near) / film.focal_length;
        let mut corners = Vec::new();
        for cluster in self.level(pixel_size) {
            let (center, half) = transform.bound(cluster.bounds);
            if film.window(center, half).is_some() {
                corners.clear();
                corners.extend(cluster.vertices.iter().map(|&vertex| Corner::new(transform.apply(vertex), film)));
                draw_triangles(&cluster.triangles, &corners, paint, film);
            }
        }
    }
}

/// A vertex as the camera sees it.
struct Corner {
    point: Vec3,
    projected: Vec3,
    /// The first column and row whose centres are past it; `None` if it is short of the near plane.
    cell: Option<[u32; 2]>,
}

impl Corner {
    #[inline]
    fn new(point: Vec3, film: &Film) -> Self {
        let projected = film.project(point);
        let cell = [projected.x, projected.y].map(|place| (place + 0.5) as u32);
        Self { point, projected, cell: (point.x >= film.near).then_some(cell) }
    }
}

fn draw_triangles(triangles: &[[u8; 3]], corners: &[Corner], paint: Paint, film: &mut Film) {
    for triangle in triangles {
        let own = triangle.map(|corner| &corners[usize::from(corner)]);
        let points = || own.map(|corner| corner.point);
        match own.map(|corner| corner.cell) {
            [Some(a), Some(b), Some(c)] => {
                // Most small triangles lie between two columns or two rows of centres.
                let spans = |axis: usize| (a[axis] != b[axis]) | (a[axis] != c[axis]);
                if spans(0) & spans(1) {
                    film.fill(own.map(|corner| corner.projected), points, paint);
                }
            }
            [None, None, None] => {}
            _ => film.fill_clipped(points(), paint),
        }
    }
}

/// Halves the triangles across their longest side until they fit in clusters.
fn split(vertices: &[Vec3], triangles: &mut [[u32; 3]], clusters: &mut Vec<Cluster>) {
    if triangles.len() <= CLUSTER_TRIANGLES {
        return clusters.push(cluster(vertices, triangles));
    }
    let sum = |triangle: &[u32; 3]| triangle.iter().fold(Vec3::ZERO, |sum, &corner| sum + vertices[corner as usize]);
    let size = Bounds::of(triangles.iter().map(sum)).size().to_array();
    let axis = (0..3).max_by(|&a, &b| size[a].total_cmp(&size[b])).unwrap_or(0);
    let half = triangles.len() / 2;
    // The corners break ties, so that the halves do not depend on how the library selects.
    triangles.select_nth_unstable_by(half, |a, b| {
        sum(a).to_array()[axis].total_cmp(&sum(b).to_array()[axis]).then(a.cmp(b))
    });
    let (first, second) = triangles.split_at_mut(half);
    split(vertices, first, clusters);
    split(vertices, second, clusters);
}

fn cluster(all_vertices: &[Vec3], triangles: &mut [[u32; 3]]) -> Cluster {
    triangles.sort_unstable();
    let mut vertices = Vec::new();
    let mut places = HashMap::new();
    let mut place = |corner: u32| {
        *places.entry(corner).or_insert_with(|| {
            vertices.push(all_vertices[corner as usize]);
            (vertices.len() - 1) as u8
        })
    };
    let triangles = triangles.iter().map(|triangle| triangle.map(&mut place)).collect();
    Cluster { bounds: Bounds::of(vertices.iter().copied()), vertices, triangles }
}
