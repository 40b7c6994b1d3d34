//! The node `TautHairCollider`.

use std::rc::Rc;

use godot::classes::Mesh as GodotMesh;
use godot::prelude::*;
use taut::{Pose, Quat, Shape};
use taut_hair::{HairColliderDef, HairSettings, Mesh, Skin};

use crate::engine::{self, Warnings, Watch};
use crate::files::{self, FileWatch};
use crate::mount::{self, Mount, Placement};
use crate::outline::Outline;
use crate::{Result, meshes, rig, space};

/// A solid that hair stays out of, once a `TautHair` lists it in `collision_meshes`.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct TautHairCollider {
    #[export]
    #[init(val = true)]
    enabled: bool,
    #[export]
    mesh: Option<Gd<GodotMesh>>,
    #[export(file = "*.tfxmesh")]
    tfxmesh_path: GString,
    #[export(range = (0.0001, 10.0, 0.0001, or_greater))]
    #[init(val = 1.0)]
    import_scale: f32,
    #[var(get, set, hint = NODE_TYPE, hint_string = "Skeleton3D", usage_flags = [DEFAULT])]
    hair_skeleton: PhantomVar<Option<Gd<Node3D>>>,
    #[export]
    follow_bone: GString,
    #[export]
    #[init(val = true)]
    worn: bool,
    #[export(range = (4.0, 512.0))]
    #[init(val = 50)]
    num_cells_x: i64,
    #[export(range = (-4.0, 4.0, 0.01, or_greater, or_less, suffix = "cells"))]
    collision_margin: f64,
    #[export(range = (0.0, 8.0, 0.01, or_greater, suffix = "cells"))]
    #[init(val = 1.0)]
    push_limit: f64,
    #[export]
    #[init(val = true)]
    outline_in_editor: bool,
    #[export]
    outline_in_game: bool,

    skeleton: Option<InstanceId>,
    built: Option<Built>,
    warnings: Warnings,
    base: Base<Node3D>,
}

/// The properties that a solid is made from.
#[derive(PartialEq)]
struct Source {
    mesh: Option<Gd<GodotMesh>>,
    path: GString,
    skeleton: Option<(InstanceId, i64)>,
    follow_bone: GString,
    worn: bool,
    /// As bits, so that a NaN equals itself.
    numbers: [u64; 4],
}

struct Built {
    source: Source,
    files: FileWatch,
    mesh_edits: Option<Watch>,
    loaded: Option<(Rc<Solid>, Mount)>,
    /// With the bones that it was traced for.
    outline: Option<(Outline, Option<Vec<Pose<f64>>>)>,
}

/// What a hair node collides with. Its scale is already in it.
pub struct Solid {
    pub name: String,
    mesh: Mesh,
    shape: Option<Shape>,
    pub skin: Option<Skin>,
    pub worn: bool,
    settings: HairSettings,
}

impl Solid {
    pub fn collider(&self) -> HairColliderDef {
        let collider = match (&self.shape, &self.skin) {
            (Some(shape), _) => HairColliderDef::shape(shape.clone()),
            (None, Some(skin)) => HairColliderDef::skinned_mesh(self.mesh.clone(), skin.clone()),
            (None, None) => HairColliderDef::mesh(self.mesh.clone()),
        };
        if self.worn { collider.worn() } else { collider }.settings(&self.settings)
    }

    /// The pose of its [`collider`](Self::collider) in the node's frame. Godot's shapes stand along y, and taut's along z.
    pub fn offset(&self) -> Pose<f64> {
        let turn = if self.shape.is_some() { Quat::from_arc([0.0, 0.0, 1.0], [0.0, 1.0, 0.0]) } else { Quat::IDENTITY };
        Pose::new([0.0; 3], turn).to_f64()
    }

    fn vertices(&self, bones: &[Pose<f64>]) -> Vec<Vector3> {
        let bent = |(index, vertex): (usize, &taut_scene::Vec3)| {
            let rest = taut::Vec3::from(vertex.to_array());
            let weights = self.skin.iter().flat_map(|skin| skin.weights[index]);
            let (sum, total) = weights.fold((rest * 0.0, 0.0), |(sum, total), (bone, weight)| {
                (sum + bones[bone as usize].transform(rest) * f64::from(weight), total + f64::from(weight))
            });
            space::narrowed(if total > 0.0 { sum / total } else { rest }.to_array())
        };
        self.mesh.vertices.iter().enumerate().map(bent).collect()
    }
}

#[godot_api]
impl INode3D for TautHairCollider {
    fn process(&mut self, delta: f64) {
        self.refresh();
        let node = self.node();
        let shown = if engine::in_editor() { self.outline_in_editor } else { self.outline_in_game };
        let Some(Built { loaded: Some((solid, mount)), outline, .. }) = &mut self.built else { return };
        let Some(placement) = mount.place(&node, delta).filter(|_| shown && self.enabled) else {
            return *outline = None;
        };
        let (outline, traced) = outline.get_or_insert_with(|| (Outline::new(&node), None));
        if traced.as_ref() != Some(&placement.bones) {
            outline.trace(&solid.vertices(&placement.bones), &solid.mesh.triangles, solid.shape.is_some());
            *traced = Some(placement.bones);
        }
        let unstretch = Transform3D::new(mount.stretch.inverse(), Vector3::ZERO);
        let local = engine::drawn_transform(&node).affine_inverse() * placement.frame * unstretch;
        if local.is_finite() {
            outline.place(local);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings.to_array()
    }
}

#[godot_api]
impl TautHairCollider {
    #[func]
    fn get_hair_skeleton(&self) -> Option<Gd<Node3D>> {
        engine::find_node(self.skeleton)
    }

    #[func]
    fn set_hair_skeleton(&mut self, skeleton: Option<Gd<Node3D>>) {
        self.skeleton = rig::identify(skeleton);
    }

    /// What is wrong with the collider, as the scene dock shows it.
    #[func]
    fn get_warnings(&mut self) -> PackedStringArray {
        self.refresh();
        self.warnings.to_array()
    }

    /// Reads its file and its skeleton's rest pose again.
    #[func]
    fn reload(&mut self) {
        self.built = None;
    }
}

impl TautHairCollider {
    /// The solid and where it now is; `None` if hair should pass through it.
    pub fn observe(&mut self) -> Option<(Rc<Solid>, Placement)> {
        self.refresh();
        let node = Some(self.node()).filter(|node| self.enabled && node.is_inside_tree())?;
        let (solid, mount) = self.built.as_mut()?.loaded.as_mut()?;
        Some((Rc::clone(solid), mount.place(&node, 0.0)?))
    }

    fn node(&self) -> Gd<Node3D> {
        self.to_gd().upcast()
    }

    fn refresh(&mut self) {
        let numbers = [self.import_scale.into(), self.num_cells_x as f64, self.collision_margin, self.push_limit];
        let source = Source {
            mesh: self.mesh.clone(),
            path: self.tfxmesh_path.clone(),
            skeleton: rig::version(self.skeleton),
            follow_bone: self.follow_bone.clone(),
            worn: self.worn,
            numbers: numbers.map(f64::to_bits),
        };
        let is_current = |built: &mut Built| {
            built.source == source
                && !built.files.has_changed()
                && !built.mesh_edits.as_ref().is_some_and(Watch::has_changed)
                && !built.loaded.as_ref().is_some_and(|(_, mount)| mount.is_rescaled())
        };
        if !self.base().is_inside_tree() || self.built.as_mut().is_some_and(is_current) {
            return;
        }
        let node = self.node();
        let files = FileWatch::new(&[&source.path]);
        let (warning, loaded) = match self.load(engine::find_node(source.skeleton.map(|(id, _)| id))) {
            Ok((solid, mut mount)) => (mount.warning.take(), Some((Rc::new(solid), mount))),
            Err(error) => (Some(error.to_string()), None),
        };
        self.warnings.show(&node, warning.into_iter().collect());
        let mesh_edits = source.mesh.clone().map(|mesh| Watch::new(mesh.upcast()));
        self.built = Some(Built { source, files, mesh_edits, loaded, outline: None });
    }

    fn load(&self, skeleton: Option<Gd<Node3D>>) -> Result<(Solid, Mount)> {
        let mut settings = HairSettings::default();
        settings.set("import_scale", &[self.import_scale.into()])?;
        settings.set("num_cells_x", &[self.num_cells_x as f64])?;
        settings.set("collision_margin", &[self.collision_margin])?;
        settings.set("push_limit", &[self.push_limit])?;

        let resource = self.mesh.as_ref().filter(|_| self.tfxmesh_path.is_empty());
        let (mut mesh, skin) = self.read(resource, skeleton.as_ref())?;
        let mut mount = Mount::new(&self.node(), skeleton, &self.follow_bone, skin.as_ref(), resource);
        let stretch = mount.stretch * self.import_scale;
        for vertex in &mut mesh.vertices {
            *vertex = space::widened(stretch * space::narrowed(vertex.to_array())).into();
        }
        mount.centre = space::middle(mesh.vertices.iter().map(|vertex| space::narrowed(vertex.to_array())));

        // Each primitive is its own mirror image, so a mirror changes nothing.
        let size = space::size_of(stretch);
        let is_even = space::are_alike(Basis::IDENTITY * (size * size), stretch.transposed() * stretch);
        let shape = resource.filter(|_| is_even).and_then(|mesh| meshes::exact_shape(mesh, size));
        // Colliders and grooms may be bound differently to bones of one name, so each has its own.
        let own = |name: &String| format!("{}/{name}", self.node().instance_id());
        let skin = skin.map(|skin| Skin::new(skin.bones.iter().map(own).collect(), skin.weights));
        let name = self.base().get_name().to_string();
        let worn = self.worn || skin.is_some();
        Ok((Solid { name, mesh, shape, skin, worn, settings }, mount))
    }

    /// The triangles, and their skin if there is a skeleton to bend them.
    fn read(&self, resource: Option<&Gd<GodotMesh>>, skeleton: Option<&Gd<Node3D>>) -> Result<(Mesh, Option<Skin>)> {
        let (mesh, skin) = match resource {
            Some(resource) => {
                let (mesh, weights) = meshes::triangles(resource)?;
                let binds = skeleton.into_iter().flat_map(|skeleton| rig::skin_binds(skeleton, Some(resource)));
                (mesh, Skin::new(binds.map(|(name, _)| name).collect(), weights))
            }
            None if self.tfxmesh_path.is_empty() => return Err("it has no shape; set mesh or tfxmesh_path".into()),
            None => files::read(&self.tfxmesh_path, taut_formats::parse_skinned_mesh)?,
        };
        if skeleton.is_none() {
            return Ok((mesh, None));
        }
        skin.check(mesh.vertices.len())?;
        Ok((mesh, mount::trimmed(skin)))
    }
}
