//! A recording as a glTF animation, for Blender and other viewers.

mod animation;
mod document;
mod hair;

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;

use serde_json::{Value, json};
use taut_scene::{Frame, Pose, Quat, Recording, Vec3};

use crate::camera::{Camera, HALF_VIEW, Viewpoint};
use crate::page::thin::every;
use crate::stage::{Piece, Stage};
use crate::{Error, Output};
use animation::{Animation, key_times};
use document::Document;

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
    let root = export.add_root(&children);
    export.animation.finish(&mut export.document);
    Ok(Output { content: export.document.into_glb(&[root])?, notes: export.notes })
}

struct Export<'a> {
    stage: &'a Stage<'a>,
    document: Document,
    animation: Animation,
    notes: Vec<String>,
    /// The accessors of positions, normals and indices, by model and size.
    shapes: HashMap<(usize, [u64; 4]), [usize; 3]>,
    materials: HashMap<([u16; 4], bool), usize>,
    /// By shape and material.
    meshes: HashMap<([usize; 3], usize), usize>,
}

impl Export<'_> {
    fn add_bodies(&mut self) -> Vec<usize> {
        let stage = self.stage;
        let (all, bodies) = (stage.recording.frames(), &stage.recording.scene.bodies);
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

    fn add_body(&mut self, body: usize, pieces: &[&Piece], frames: &[&Frame], times: usize) -> usize {
        let path = self.stage.path(frames, body);
        let name = &self.stage.recording.scene.bodies[body].name;
        let mut node = placed(name, path[0]);
        match pieces {
            [] => {}
            [only] if only.pose == Pose::IDENTITY => node["mesh"] = self.mesh(only).into(),
            _ => {
                let children = pieces.iter().enumerate().map(|(index, piece)| {
                    let mut child = placed(&format!("{name} shape {index}"), piece.pose);
                    child["mesh"] = self.mesh(piece).into();
                    self.document.add("nodes", child)
                });
                node["children"] = children.collect();
            }
        }
        let node = self.document.add("nodes", node);
        if path.iter().any(|pose| pose.position != path[0].position) {
            let values = self.document.keys(&path.iter().map(|pose| floats(pose.position)).collect::<Vec<_>>());
            self.animation.add(node, "translation", times, values);
        }
        if path.iter().any(|pose| pose.rotation != path[0].rotation) {
            let values = self.document.keys(&path.iter().map(|pose| turn(pose.rotation)).collect::<Vec<_>>());
            self.animation.add(node, "rotation", times, values);
        }
        node
    }

    fn mesh(&mut self, piece: &Piece) -> usize {
        let model = &self.stage.cast.models[piece.model];
        let reach = Vec3::splat(FLOOR_REACH * self.stage.bounds().radius());
        let scale = if piece.endless && piece.floor { reach } else { piece.scale };
        let size = [scale.x, scale.y, scale.z, piece.rounding].map(f64::to_bits);
        let shape = *self.shapes.entry((piece.model, size)).or_insert_with(|| {
            let positions: Vec<_> = model.vertices.iter().map(|v| floats(v.position(scale, piece.rounding))).collect();
            let normals: Vec<_> = model.vertices.iter().map(|vertex| floats(vertex.normal)).collect();
            let indices = self.document.indices(model.triangles.as_flattened());
            [self.document.attribute(&positions), self.document.attribute(&normals), indices]
        });
        let material = self.material(piece.color, piece.opacity, model.two_sided);
        *self.meshes.entry((shape, material)).or_insert_with(|| {
            let attributes = json!({ "POSITION": shape[0], "NORMAL": shape[1] });
            let primitive = json!({ "attributes": attributes, "indices": shape[2], "material": material });
            self.document.add("meshes", json!({ "primitives": [primitive] }))
        })
    }

    fn material(&mut self, color: Vec3, opacity: f64, two_sided: bool) -> usize {
        // Colours that the eye cannot tell apart share a material. The square root spaces the levels as it sees them.
        const LEVELS: f64 = 50.0;
        let levels = [color.x, color.y, color.z, opacity].map(|c| (c.clamp(0.0, 1.0).sqrt() * LEVELS).round() as u16);
        *self.materials.entry((levels, two_sided)).or_insert_with(|| {
            let factor = levels.map(|level| (f64::from(level) / LEVELS).powi(2));
            let material = json!({
                "pbrMetallicRoughness": { "baseColorFactor": factor, "metallicFactor": 0.0, "roughnessFactor": 0.5 },
                "alphaMode": if opacity < 1.0 { "BLEND" } else { "OPAQUE" },
                "doubleSided": two_sided,
            });
            self.document.add("materials", material)
        })
    }

    fn add_camera(&mut self) -> usize {
        const ASPECT: f64 = 16.0 / 9.0;
        let camera = Camera::fitting(&self.stage.action, Viewpoint::suiting(self.stage.bounds()), ASPECT);
        let (near, far) = (camera.distance / 100.0, camera.distance * 100.0);
        let lens = json!({ "yfov": 2.0 * HALF_VIEW.atan(), "aspectRatio": ASPECT, "znear": near, "zfar": far });
        let rotation = Quat::from_axes(camera.basis.right, camera.basis.up, camera.basis.back);
        let mut node = placed("camera", Pose::new(camera.eye(), rotation));
        node["camera"] = self.document.add("cameras", json!({ "type": "perspective", "perspective": lens })).into();
        self.document.add("nodes", node)
    }

    /// The node that puts the stage back in the world, with glTF's y up.
    fn add_root(&mut self, children: &[usize]) -> usize {
        let mut origin = self.stage.point(Vec3::ZERO);
        if origin.length() > FAR * self.stage.bounds().radius() {
            let Vec3 { x, y, z } = self.stage.placement.position;
            self.notes.push(format!("the glTF file's origin is the world's {x}, {y}, {z}, to keep its precision"));
            origin = Vec3::ZERO;
        }
        let upright = Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::X, -FRAC_PI_2));
        let mut node = placed(&self.stage.recording.scene.name, upright * Pose::at(-origin));
        node["children"] = children.into();
        self.document.add("nodes", node)
    }
}

fn placed(name: &str, pose: Pose) -> Value {
    json!({ "name": name, "translation": floats(pose.position), "rotation": turn(pose.rotation) })
}

fn floats(v: Vec3) -> [f32; 3] {
    v.to_array().map(|component| component as f32)
}

/// glTF puts w last.
fn turn(q: Quat) -> [f32; 4] {
    [q.x, q.y, q.z, q.w].map(|component| component as f32)
}
