//! A recording as a glTF animation, for Blender and other viewers.

mod animation;
mod document;
mod hair;

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;

use gltf_json::animation::Property;
use gltf_json::camera::{Perspective, Type};
use gltf_json::material::{AlphaMode, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use gltf_json::mesh::{Mode, Semantic};
use gltf_json::scene::UnitQuaternion;
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, Material, Mesh, Node};
use taut_scene::{Frame, Pose, Quat, Recording, Vec3};

use crate::camera::{Camera, HALF_VIEW, Viewpoint};
use crate::page::thin::every;
use crate::stage::{Piece, Stage};
use crate::{Error, Output};
use animation::{Animation, key_times};
use document::{Document, primitive};

/// The most poses over all key frames: 560 MB.
const MAX_POSES: usize = 20_000_000;
/// An endless floor becomes a square that reaches this many of the scene's radii each way.
const FLOOR_REACH: f64 = 6.0;
/// A stage that is farther from the world's origin than this many of its radii is moved there, for `f32`'s sake.
const FAR: f64 = 1000.0;

/// Makes a binary glTF 2.0 file (`.glb`): a named node for each body, one animation and a camera.
pub fn gltf(recording: &Recording) -> Result<Output<Vec<u8>>, Error> {
    let stage = &Stage::new(recording, usize::MAX)?;
    let mut export = Export {
        stage,
        document: Document::default(),
        animation: Animation::default(),
        notes: Vec::new(),
        shapes: HashMap::new(),
        materials: HashMap::new(),
        meshes: HashMap::new(),
    };
    let mut children = export.add_bodies();
    children.extend(export.add_hair());
    children.push(export.add_camera());
    let root = export.add_root(children);
    export.animation.finish(&mut export.document.root);
    Ok(Output { content: export.document.into_glb(root)?, notes: export.notes })
}

struct Export<'a> {
    stage: &'a Stage<'a>,
    document: Document,
    animation: Animation,
    notes: Vec<String>,
    /// By model and size.
    shapes: HashMap<(usize, [u64; 4]), Shape>,
    materials: HashMap<([u16; 4], bool), Index<Material>>,
    meshes: HashMap<(Shape, Index<Material>), Index<Mesh>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape {
    positions: Index<Accessor>,
    normals: Index<Accessor>,
    indices: Index<Accessor>,
}

impl Export<'_> {
    fn add_bodies(&mut self) -> Vec<Index<Node>> {
        let stage = self.stage;
        let all = stage.recording.frames();
        let bodies = &stage.recording.scene.bodies;
        let mut frames = every(all, (all.len() * bodies.len()).div_ceil(MAX_POSES).max(1));
        let times = key_times(&mut frames);
        if frames.len() < all.len() {
            self.notes.push(format!("the glTF file keeps {} of {} frames", frames.len(), all.len()));
        }
        let mut pieces = vec![Vec::new(); bodies.len()];
        stage.cast.pieces.iter().for_each(|piece| pieces[piece.body].push(piece));
        let times = self.document.keys(&times);
        pieces.iter().enumerate().map(|(body, pieces)| self.add_body(body, pieces, &frames, times)).collect()
    }

    fn add_body(&mut self, body: usize, pieces: &[&Piece], frames: &[&Frame], times: Index<Accessor>) -> Index<Node> {
        let path = self.stage.path(frames, body);
        let name = &self.stage.recording.scene.bodies[body].name;
        let mut node = placed(name, path[0]);
        match pieces {
            [] => {}
            [only] if only.pose == Pose::IDENTITY => node.mesh = Some(self.mesh(only)),
            _ => {
                let children = pieces.iter().enumerate().map(|(index, piece)| {
                    let mut child = placed(&format!("{name} shape {index}"), piece.pose);
                    child.mesh = Some(self.mesh(piece));
                    self.document.root.push(child)
                });
                node.children = Some(children.collect());
            }
        }
        let node = self.document.root.push(node);
        if path.iter().any(|pose| pose.position != path[0].position) {
            let values = self.document.keys(&path.iter().map(|pose| floats(pose.position)).collect::<Vec<_>>());
            self.animation.add(node, Property::Translation, times, values);
        }
        if path.iter().any(|pose| pose.rotation != path[0].rotation) {
            let values = self.document.keys(&path.iter().map(|pose| turn(pose.rotation)).collect::<Vec<_>>());
            self.animation.add(node, Property::Rotation, times, values);
        }
        node
    }

    fn mesh(&mut self, piece: &Piece) -> Index<Mesh> {
        let model = &self.stage.cast.models[piece.model];
        let reach = Vec3::splat(FLOOR_REACH * self.stage.bounds().radius());
        let scale = if piece.endless && piece.floor { reach } else { piece.scale };
        let size = [scale.x, scale.y, scale.z, piece.rounding].map(f64::to_bits);
        let shape = *self.shapes.entry((piece.model, size)).or_insert_with(|| {
            let positions: Vec<_> = model.vertices.iter().map(|v| floats(v.position(scale, piece.rounding))).collect();
            let normals: Vec<_> = model.vertices.iter().map(|vertex| floats(vertex.normal)).collect();
            Shape {
                positions: self.document.attribute(&positions),
                normals: self.document.attribute(&normals),
                indices: self.document.indices(model.triangles.as_flattened()),
            }
        });
        let material = self.material(piece.color, piece.opacity, model.two_sided);
        *self.meshes.entry((shape, material)).or_insert_with(|| {
            let attributes = [(Semantic::Positions, shape.positions), (Semantic::Normals, shape.normals)];
            self.document.mesh(primitive(Mode::Triangles, attributes, shape.indices, material))
        })
    }

    fn material(&mut self, color: Vec3, opacity: f64, two_sided: bool) -> Index<Material> {
        // Colours that the eye cannot tell apart share a material. The square root spaces the levels as it sees them.
        const LEVELS: f64 = 50.0;
        let levels = [color.x, color.y, color.z, opacity].map(|c| (c.clamp(0.0, 1.0).sqrt() * LEVELS).round() as u16);
        *self.materials.entry((levels, two_sided)).or_insert_with(|| {
            let factor = levels.map(|level| (f64::from(level) / LEVELS).powi(2) as f32);
            self.document.root.push(Material {
                pbr_metallic_roughness: PbrMetallicRoughness {
                    base_color_factor: PbrBaseColorFactor(factor),
                    metallic_factor: StrengthFactor(0.0),
                    roughness_factor: StrengthFactor(0.5),
                    ..PbrMetallicRoughness::default()
                },
                alpha_mode: Valid(if opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque }),
                double_sided: two_sided,
                ..Material::default()
            })
        })
    }

    fn add_camera(&mut self) -> Index<Node> {
        const ASPECT: f64 = 16.0 / 9.0;
        let camera = Camera::fitting(&self.stage.action, Viewpoint::suiting(self.stage.bounds()), ASPECT);
        let perspective = Perspective {
            yfov: (2.0 * HALF_VIEW.atan()) as f32,
            aspect_ratio: Some(ASPECT as f32),
            znear: (camera.distance / 100.0) as f32,
            zfar: Some((camera.distance * 100.0) as f32),
            extensions: None,
            extras: Default::default(),
        };
        let rotation = Quat::from_axes(camera.basis.right, camera.basis.up, camera.basis.back);
        let mut node = placed("camera", Pose::new(camera.eye(), rotation));
        node.camera = Some(self.document.root.push(gltf_json::Camera {
            type_: Valid(Type::Perspective),
            perspective: Some(perspective),
            orthographic: None,
            name: None,
            extensions: None,
            extras: Default::default(),
        }));
        self.document.root.push(node)
    }

    /// The node that puts the stage back in the world, with glTF's y up.
    fn add_root(&mut self, children: Vec<Index<Node>>) -> Index<Node> {
        let mut origin = self.stage.point(Vec3::ZERO);
        if origin.length() > FAR * self.stage.bounds().radius() {
            let Vec3 { x, y, z } = self.stage.placement.position;
            self.notes.push(format!("the glTF file's origin is the world's {x}, {y}, {z}, to keep its precision"));
            origin = Vec3::ZERO;
        }
        let upright = Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::X, -FRAC_PI_2));
        let mut node = placed(&self.stage.recording.scene.name, upright * Pose::at(-origin));
        node.children = Some(children);
        self.document.root.push(node)
    }
}

fn placed(name: &str, pose: Pose) -> Node {
    Node {
        name: Some(name.to_owned()),
        translation: Some(floats(pose.position)),
        rotation: Some(UnitQuaternion(turn(pose.rotation))),
        ..Node::default()
    }
}

fn floats(v: Vec3) -> [f32; 3] {
    v.to_array().map(|component| component as f32)
}

/// glTF puts w last.
fn turn(q: Quat) -> [f32; 4] {
    [q.x, q.y, q.z, q.w].map(|component| component as f32)
}
