//! The convex shapes that stand in for the meshes of moving links.

use std::collections::HashMap;
use std::sync::Arc;

use taut_scene::{BodyKind, Geometry, Mesh, Part, Pose, Scene, convex_hull};

/// A mesh is convex if its area and volume are within this share of its hull's: above the rounding in mesh files.
const CONVEX_TOLERANCE: f64 = 1e-3;

/// A hull hides a hollow if it has this many times the volume of its mesh. Most solid parts stay below it.
const HOLLOW_RATIO: f64 = 3.0;

/// A length below this share of a mesh's distance from its origin is lost in f32.
const RESOLUTION: f64 = 1e-5;

/// A mesh and its convex hull.
pub(crate) struct Hulled {
    pub mesh: Arc<Mesh>,
    hull: Arc<Mesh>,
}

fn area(mesh: &Mesh) -> f64 {
    let corners = mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

fn volume(mesh: &Arc<Mesh>) -> f64 {
    Geometry::Mesh(mesh.clone()).inertial(1.0).mass
}

impl Hulled {
    pub fn new(mesh: Arc<Mesh>) -> Self {
        Self { hull: convex_hull(&mesh.vertices).into(), mesh }
    }

    fn reach(&self) -> f64 {
        self.mesh.vertices.iter().map(|vertex| vertex.length()).fold(0.0, f64::max)
    }

    /// Whether the hull has no thickness to speak of, as with a sheet whose corners were rounded.
    pub fn is_flat(&self) -> bool {
        self.hull.triangles.is_empty() || 2.0 * volume(&self.hull) / area(&self.hull) < RESOLUTION * self.reach()
    }

    /// Whether it is a mere line or speck.
    pub fn is_degenerate(&self) -> bool {
        self.is_flat() && area(&self.mesh) < RESOLUTION * self.reach() * self.reach()
    }

    /// The hull. A flat mesh has none, and stays as it is.
    pub fn geometry(&self) -> Geometry {
        if self.is_flat() { Geometry::Mesh(self.mesh.clone()) } else { Geometry::Hull(self.hull.vertices[..].into()) }
    }

    /// Whether the hull is the same shape. The areas tell an open box from a closed one.
    pub fn is_convex(&self) -> bool {
        let agree = |own: f64, hull: f64| (own - hull).abs() <= CONVEX_TOLERANCE * hull;
        !self.is_flat() && agree(area(&self.mesh), area(&self.hull)) && agree(volume(&self.mesh), volume(&self.hull))
    }

    /// Whether the hull would put a lid on it.
    pub fn is_hollow(&self) -> bool {
        !self.is_flat() && volume(&self.hull) > HOLLOW_RATIO * volume(&self.mesh)
    }
}

/// One shape made of the hull of each object.
pub(super) fn hull_of_each(objects: &[Hulled]) -> Geometry {
    match objects {
        [only] => only.geometry(),
        _ => Geometry::Compound(objects.iter().map(|object| Part::new(Pose::IDENTITY, object.geometry())).collect()),
    }
}

/// The concave meshes that were replaced, so that a link that is welded down later gets its triangles back.
///
/// Each is found by the address of its stand-in, which is kept so that no other shape can take that address.
#[derive(Clone, Debug, Default)]
pub(crate) struct StandIns(HashMap<usize, (Geometry, Arc<Mesh>)>);

impl StandIns {
    pub(super) fn insert(&mut self, stand_in: &Geometry, mesh: Arc<Mesh>) {
        self.0.extend(stand_in.shared_address().map(|address| (address, (stand_in.clone(), mesh))));
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Gives their triangles back to the links that forces cannot move.
    pub fn restore(&self, scene: &mut Scene) {
        if self.0.is_empty() {
            return;
        }
        let held = held(scene);
        let bodies = scene.bodies.iter_mut().zip(held).filter(|(_, held)| *held);
        for collider in bodies.flat_map(|(body, _)| &mut body.colliders) {
            if let Some((_, mesh)) = collider.geometry.shared_address().and_then(|address| self.0.get(&address)) {
                collider.geometry = Geometry::Mesh(mesh.clone());
            }
        }
    }
}

/// For each body, whether forces cannot move it: it is fixed or kinematic, or welded to such a body or the world.
pub(super) fn held(scene: &Scene) -> Vec<bool> {
    let mut held: Vec<bool> = scene.bodies.iter().map(|body| body.kind != BodyKind::Dynamic).collect();
    let mut welded = vec![Vec::new(); held.len()];
    for joint in scene.joints.iter().filter(|joint| joint.is_rigid()) {
        match joint.parent {
            Some(parent) => {
                welded[parent].push(joint.child);
                welded[joint.child].push(parent);
            }
            None => held[joint.child] = true,
        }
    }
    let mut open: Vec<usize> = (0..held.len()).filter(|&body| held[body]).collect();
    while let Some(body) = open.pop() {
        open.extend(welded[body].iter().filter(|&&other| !std::mem::replace(&mut held[other], true)));
    }
    held
}
