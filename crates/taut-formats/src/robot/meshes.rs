//! Turns references to mesh files into shapes, reading and simplifying each distinct one once.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use taut_scene::{BodyKind, Bounds, Color, Geometry, Mesh, Pose, Scene, Vec3, Visual, convex_hull};

use super::{Context, Decomposition};
use crate::mesh::{Piece, assemble, read_pieces};
use crate::xml::Field;
use crate::{LoadOptions, Result};

/// What becomes of a collision mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Treatment {
    /// Its triangles if forces cannot move its link, else a convex stand-in.
    Automatic,
    Triangles,
    Hull,
    Decompose(Decomposition),
}

/// A use of a mesh file.
pub(crate) struct MeshRequest<'d> {
    pub address: Field<'d>,
    pub scale: Vec3,
    /// The one named part to take, and whether to centre it.
    pub submesh: Option<(Field<'d>, bool)>,
}

/// The file, the bits of the scale, and the submesh.
type Key = (PathBuf, [u64; 3], Option<(String, bool)>);

/// Shapes to draw, each with its colour if it has one.
pub(crate) type Colored = Vec<(Option<Color>, Geometry)>;

#[derive(Default)]
pub(super) struct Meshes {
    /// By the file that holds the address, and the address.
    found: HashMap<(PathBuf, String), Result<PathBuf>>,
    files: HashMap<PathBuf, Result<Rc<[Piece]>>>,
    collisions: HashMap<(Key, Treatment), Geometry>,
    visuals: HashMap<Key, Colored>,
    /// The automatic meshes by their address, each with its convex stand-in once a moving link has needed it.
    automatic: HashMap<usize, Option<Geometry>>,
}

impl Context<'_> {
    pub fn collision_mesh(&mut self, request: &MeshRequest, treatment: Treatment) -> Result<Geometry> {
        let key = (self.mesh_key(request)?, treatment);
        if let Some(geometry) = self.meshes.collisions.get(&key) {
            return Ok(geometry.clone());
        }
        let pieces = self.meshes.pieces(request, &key.0.0)?;
        let mesh = assemble(&*pieces, request.scale).map_err(|error| request.address.error(error.to_string()))?;
        let dropped = pieces.iter().map(|piece| piece.triangles.len()).sum::<usize>() - mesh.triangles.len();
        if dropped > 0 {
            self.warn(request.address.error(format!("{dropped} triangles have no area, and are left out")));
        }
        let mesh = Arc::new(mesh);
        if treatment == Treatment::Automatic {
            self.meshes.automatic.insert(Arc::as_ptr(&mesh).addr(), None);
        }
        let geometry = treat(&mesh, treatment).map_err(|error| request.address.error(error.to_string()))?;
        Ok(self.meshes.collisions.entry(key).or_insert(geometry).clone())
    }

    /// One shape for each colour in the file.
    pub fn visual_mesh(&mut self, request: &MeshRequest) -> Result<Colored> {
        let key = self.mesh_key(request)?;
        if !self.meshes.visuals.contains_key(&key) {
            let pieces = self.meshes.pieces(request, &key.0)?;
            let mut by_color = BTreeMap::<_, Vec<&Piece>>::new();
            for piece in pieces.iter().filter(|piece| !piece.triangles.is_empty()) {
                by_color.entry(piece.color.map(|color| color.map(f32::to_bits))).or_default().push(piece);
            }
            let shapes = by_color.into_values().filter_map(|pieces| {
                Some((pieces[0].color, Geometry::Mesh(assemble(pieces, request.scale).ok()?.into())))
            });
            self.meshes.visuals.insert(key.clone(), shapes.collect());
        }
        Ok(self.meshes.visuals[&key].clone())
    }

    /// Keeps a link's visual if it could be read. Nothing that is only drawn is worth refusing a file for.
    pub fn add_visual(&mut self, visuals: &mut Vec<Visual>, name: &str, read: Result<(Pose, Colored)>) {
        match read {
            Ok((pose, shapes)) => visuals.extend(shapes.into_iter().map(|(color, geometry)| {
                let mut visual = Visual::new(geometry);
                (visual.name, visual.pose, visual.color) = (name.to_owned(), pose, color);
                visual
            })),
            Err(error) => self.warn_once("visuals", || {
                error.cure("this visual, and any other that cannot be read, is not drawn; the physics is the same")
            }),
        }
    }

    fn mesh_key(&mut self, request: &MeshRequest) -> Result<Key> {
        let address = request.address;
        let place = (address.node().file().to_owned(), address.text().to_owned());
        let path = match self.meshes.found.entry(place).or_insert_with(|| self.locator.find(address)) {
            Ok(path) => path.clone(),
            Err(error) => return Err(address.relabel(error.clone())),
        };
        let submesh = request.submesh.map(|(name, centred)| (name.text().to_owned(), centred));
        Ok((path, request.scale.to_array().map(f64::to_bits), submesh))
    }
}

impl Meshes {
    fn pieces(&mut self, request: &MeshRequest, path: &Path) -> Result<Rc<[Piece]>> {
        let all = self.files.entry(path.to_owned()).or_insert_with(|| read_pieces(path).map(Rc::from)).clone()?;
        let Some((name, centred)) = request.submesh else { return Ok(all) };
        let mut chosen: Vec<Piece> = all.iter().filter(|piece| piece.name == name.text()).cloned().collect();
        let Some(bounds) = Bounds::around(chosen.iter().flat_map(|piece| piece.triangles.as_flattened()).copied())
        else {
            let names: Vec<_> = all.iter().take(20).map(|piece| format!("{:?}", piece.name)).collect();
            return Err(name.error("the mesh has no such part").cure(format!("name one such as {}", names.join(", "))));
        };
        if centred {
            let corners = chosen.iter_mut().flat_map(|piece| piece.triangles.as_flattened_mut());
            corners.for_each(|corner| *corner -= (bounds.min + bounds.max) / 2.0);
        }
        Ok(chosen.into())
    }

    /// Replaces the automatic meshes of moving links by convex shapes.
    pub fn settle(&mut self, scene: &mut Scene, options: &LoadOptions) -> Result<()> {
        let treatment =
            if options.decompose { Treatment::Decompose(Decomposition::default()) } else { Treatment::Hull };
        let held = held(scene);
        let moving = scene.bodies.iter_mut().zip(held).filter(|(_, held)| !held);
        for collider in moving.flat_map(|(body, _)| &mut body.colliders) {
            if let Geometry::Mesh(mesh) = &collider.geometry
                && let Some(convex) = self.automatic.get_mut(&Arc::as_ptr(mesh).addr())
            {
                let geometry = convex.take().map_or_else(|| treat(mesh, treatment), Ok)?;
                collider.geometry = convex.insert(geometry).clone();
            }
        }
        Ok(())
    }
}

fn treat(mesh: &Arc<Mesh>, treatment: Treatment) -> Result<Geometry> {
    let corners = match treatment {
        Treatment::Automatic | Treatment::Triangles => Vec::new(),
        Treatment::Hull | Treatment::Decompose(_) => convex_hull(&mesh.vertices).vertices,
    };
    // A flat mesh has no hull, and stays as it is.
    Ok(match treatment {
        _ if corners.is_empty() => Geometry::Mesh(mesh.clone()),
        Treatment::Decompose(how) => how.apply(mesh)?.unwrap_or_else(|| Geometry::Hull(corners.into())),
        _ => Geometry::Hull(corners.into()),
    })
}

/// For each body, whether forces cannot move it: it is fixed or kinematic, or welded to such a body or the world.
fn held(scene: &Scene) -> Vec<bool> {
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
