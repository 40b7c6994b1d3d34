//! Turns references to mesh files into shapes, reading and simplifying each distinct one once.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use taut_scene::{Bounds, Color, Geometry, Mesh, Pose, Scene, Vec3, Visual};

use super::convex::{Hulled, StandIns, held, hull_of_each};
use super::{Context, Decomposition};
use crate::mesh::{Piece, assemble, read_pieces, stand_upright};
use crate::xml::Field;
use crate::{Diagnostic, Result};

/// What becomes of a collision mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Treatment {
    /// Its triangles if forces cannot move its link, else what its format's own tool makes of it.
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
    /// The automatic meshes by their address.
    automatic: HashMap<usize, Automatic>,
}

/// A collision mesh whose shape waits until it is known whether its link moves.
struct Automatic {
    mesh: Arc<Mesh>,
    pieces: Rc<[Piece]>,
    scale: Vec3,
    if_hollow: Diagnostic,
}

impl Context<'_> {
    pub fn collision_mesh(&mut self, request: &MeshRequest, treatment: Treatment) -> Result<Geometry> {
        let key = (self.mesh_key(request)?, treatment);
        if let Some(geometry) = self.meshes.collisions.get(&key) {
            return Ok(geometry.clone());
        }
        let pieces = self.pieces(request, &key.0.0)?;
        let mesh = assemble(&*pieces, request.scale).map_err(|error| request.address.error(error.to_string()))?;
        let dropped = pieces.iter().map(|piece| piece.triangles.len()).sum::<usize>() - mesh.triangles.len();
        if dropped > 0 {
            self.warn(request.address.error(format!("{dropped} triangles have no area, and are left out")));
        }
        let mesh = Arc::new(mesh);
        if treatment == Treatment::Automatic {
            let if_hollow = request
                .address
                .error(
                    "a moving link's mesh collides as its convex hull, as in PyBullet, which fills this one's hollow",
                )
                .cure("to keep hollows, give --decompose, or concave=\"yes\" on the <collision>");
            let automatic = Automatic { mesh: mesh.clone(), pieces, scale: request.scale, if_hollow };
            self.meshes.automatic.insert(Arc::as_ptr(&mesh).addr(), automatic);
        }
        let geometry = treat(&mesh, treatment).map_err(|error| request.address.error(error.to_string()))?;
        Ok(self.meshes.collisions.entry(key).or_insert(geometry).clone())
    }

    /// One shape for each colour in the file.
    pub fn visual_mesh(&mut self, request: &MeshRequest) -> Result<Colored> {
        let key = self.mesh_key(request)?;
        if !self.meshes.visuals.contains_key(&key) {
            let pieces = self.pieces(request, &key.0)?;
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
                visual.name = name.to_owned();
                visual.pose = pose;
                visual.color = color;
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

    fn pieces(&mut self, request: &MeshRequest, path: &Path) -> Result<Rc<[Piece]>> {
        let read = || {
            let mut pieces = read_pieces(path)?;
            // RViz 2 and Drake do this, and Gazebo does not.
            if !self.is_gazebo {
                stand_upright(&mut pieces, path);
            }
            Ok(Rc::from(pieces))
        };
        let all = self.meshes.files.entry(path.to_owned()).or_insert_with(read).clone()?;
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

    /// Gives the automatic meshes of moving links the shapes that their format's own tool would.
    pub(super) fn settle_meshes(&mut self, scene: &mut Scene) -> Result<StandIns> {
        let mut stand_ins = StandIns::default();
        let mut settled = HashMap::new();
        let held = held(scene);
        let moving = scene.bodies.iter_mut().zip(held).filter(|(_, held)| !held);
        for collider in moving.flat_map(|(body, _)| &mut body.colliders) {
            let Some(address) = collider.geometry.shared_address() else { continue };
            if let Some(automatic) = self.meshes.automatic.remove(&address) {
                settled.insert(address, self.moving_shape(automatic, &mut stand_ins)?);
            }
            if let Some(geometry) = settled.get(&address) {
                collider.geometry = geometry.clone();
            }
        }
        Ok(stand_ins)
    }

    /// Gazebo keeps a mesh's triangles, and PyBullet takes the hull of each of its objects.
    fn moving_shape(&mut self, automatic: Automatic, stand_ins: &mut StandIns) -> Result<Geometry> {
        let whole = Hulled::new(automatic.mesh);
        if whole.is_flat() || whole.is_convex() {
            return Ok(whole.geometry());
        }
        let geometry = if self.options.decompose {
            treat(&whole.mesh, Treatment::Decompose(Decomposition::default()))?
        } else if self.is_gazebo {
            return Ok(Geometry::Mesh(whole.mesh));
        } else {
            let objects = automatic.pieces.chunk_by(|a, b| a.object == b.object);
            let meshes = objects.filter_map(|pieces| assemble(pieces, automatic.scale).ok());
            let objects: Vec<Hulled> =
                meshes.map(|mesh| Hulled::new(mesh.into())).filter(|object| !object.is_degenerate()).collect();
            if objects.iter().any(Hulled::is_hollow) {
                self.warn_once("lid", || automatic.if_hollow);
            }
            if objects.is_empty() { whole.geometry() } else { hull_of_each(&objects) }
        };
        stand_ins.insert(&geometry, whole.mesh);
        Ok(geometry)
    }
}

fn treat(mesh: &Arc<Mesh>, treatment: Treatment) -> Result<Geometry> {
    Ok(match treatment {
        Treatment::Automatic | Treatment::Triangles => Geometry::Mesh(mesh.clone()),
        Treatment::Hull => Hulled::new(mesh.clone()).geometry(),
        Treatment::Decompose(how) => {
            let whole = Hulled::new(mesh.clone());
            let parts = if whole.is_flat() { None } else { how.apply(mesh)? };
            parts.unwrap_or_else(|| whole.geometry())
        }
    })
}
