//! What a page needs that does not change with time: names, shapes and the first view.

use serde::Serialize;
use serde_json::{Value, json};
use taut_scene::{BodyKind, Vec3};

use super::pack::{Packer, Trend, blob};
use crate::camera::{Camera, Viewpoint};
use crate::stage::{Model, Piece, Stage, strand_color};

/// A model's vertices are stored to this share of its radius.
const VERTEX_PRECISION: f64 = 1.0 / 8000.0;
/// Normals and shades are stored in steps of this. `web/unpack.js` has the same.
const UNIT_QUANTUM: f64 = 0.01;
/// The shape of the window that the camera is aimed for. The page fits the distance to its own.
const USUAL_ASPECT: f64 = 1.5;

#[derive(Serialize)]
pub struct Set {
    /// Deflated JSON.
    description: String,
    models: String,
}

impl Set {
    pub fn new(stage: &Stage, viewpoint: Option<Viewpoint>) -> Self {
        let mut models = Packer::default();
        stage.cast.models.iter().for_each(|model| pack_model(model, &mut models));
        Self { description: blob(describe(stage, viewpoint).to_string().as_bytes()), models: models.finish() }
    }

    pub fn bytes(&self) -> usize {
        self.description.len() + self.models.len()
    }
}

fn describe(stage: &Stage, viewpoint: Option<Viewpoint>) -> Value {
    let scene = &stage.recording.scene;
    let bounds = stage.bounds();
    let viewpoint = viewpoint.unwrap_or(Viewpoint::suiting(bounds));
    let subject = stage.subject(&stage.recording.frames()[0]);
    let camera = Camera::fitting(&stage.action, viewpoint, USUAL_ASPECT).favouring(subject, viewpoint);
    let bodies =
        scene.bodies.iter().zip(scene.mass_properties()).zip(&stage.cast.extents).map(|((body, mass), extent)| {
            let kind = match body.kind {
                BodyKind::Dynamic => "dynamic",
                BodyKind::Kinematic => "kinematic",
                BodyKind::Fixed => "fixed",
            };
            json!({ "name": body.name, "kind": kind, "mass": short(mass.mass), "radius": short(extent.radius()) })
        });
    let joints = scene.joints.iter().map(|joint| {
        let on_parent = joint.parent_frame.position;
        json!({
            "name": joint.name,
            "kind": joint.kind.name(),
            "bodies": [joint.parent, joint.child],
            "anchors": [
                vector(if joint.parent.is_some() { on_parent } else { stage.point(on_parent) }),
                vector(joint.child_frame.position),
            ],
        })
    });
    let models = stage.cast.models.iter().map(|model| {
        let vertices = model.vertices.len();
        let triangles = model.triangles.len();
        json!({ "vertices": vertices, "triangles": triangles, "quantum": quantum(model), "twoSided": model.two_sided })
    });
    let hair =
        stage.recording.strands.iter().map(|set| json!({ "radius": set.radius, "color": vector(strand_color(set)) }));
    json!({
        "origin": stage.placement.position.to_array(),
        "turn": stage.placement.rotation.to_array(),
        "center": vector(bounds.center()),
        "radius": bounds.radius(),
        "tile": stage.tile(),
        "cordRadius": stage.cord_radius(),
        "outline": stage.action.iter().copied().map(vector).collect::<Value>(),
        "target": vector(camera.target),
        "azimuth": viewpoint.azimuth,
        "elevation": viewpoint.elevation,
        "zoom": viewpoint.zoom,
        "sun": vector(viewpoint.sun()),
        "bodies": bodies.collect::<Value>(),
        "joints": joints.collect::<Value>(),
        "models": models.collect::<Value>(),
        "pieces": stage.cast.pieces.iter().map(describe_piece).collect::<Value>(),
        "hair": hair.collect::<Value>(),
    })
}

/// A piece's model, and its row of the instance buffer in `web/solids.js`.
fn describe_piece(piece: &Piece) -> Value {
    let place = piece.pose.position;
    let turn = piece.pose.rotation;
    let size = piece.scale;
    let color = piece.color;
    let row = [
        [place.x, place.y, place.z, piece.body as f64],
        [turn.x, turn.y, turn.z, turn.w],
        [size.x, size.y, size.z, piece.rounding],
        [color.x, color.y, color.z, piece.opacity].map(|channel| (channel * 1000.0).round() / 1000.0),
    ];
    let row: Value = row.as_flattened().iter().copied().map(short).collect();
    json!({ "model": piece.model, "floor": piece.floor, "row": row })
}

fn quantum(model: &Model) -> f64 {
    // A power of two keeps the corners of the unit shapes exact.
    (model.anchor_bounds().radius().max(f64::MIN_POSITIVE) * VERTEX_PRECISION).log2().floor().exp2()
}

fn pack_model(model: &Model, packer: &mut Packer) {
    let vertices = model.vertices.iter();
    packer.columns(vertices.clone().map(|vertex| vertex.anchor.to_array()), quantum(model), Trend::Level);
    packer.columns(vertices.map(|v| [v.normal.x, v.normal.y, v.normal.z, v.shade]), UNIT_QUANTUM, Trend::Level);
    packer.series(model.triangles.as_flattened().iter().map(|&index| f64::from(index)), 1.0, Trend::Level);
}

/// A number with only the digits that `f32` has.
pub fn short(value: f64) -> f64 {
    (value as f32).to_string().parse().unwrap_or(value)
}

pub fn vector(v: Vec3) -> Value {
    v.to_array().into_iter().map(short).collect()
}
