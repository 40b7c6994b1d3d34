//! The shapes of a scene that a camera sees.

use std::collections::HashMap;
use std::sync::Arc;

use taut_scene::{Geometry, Mesh, Pose, Scene, Vec3, convex_hull};

use super::film::{Film, Paint};
use super::levels::Levels;
use super::solids::Solid;
use crate::look;
use crate::stage::{body_colors, shapes, terrain};

/// A plane has tiles of this side, in m, so that motion over it shows.
const TILE: f64 = 0.5;
const DARK_TILE: f64 = 0.8;

enum Form {
    Plane,
    Solid(Solid),
    Mesh(Arc<Levels>),
}

pub struct Shape {
    pub body: usize,
    /// In the body's frame.
    pub pose: Pose,
    /// In sRGB.
    color: [u8; 3],
    form: Form,
}

/// The shared meshes, by the address of their geometry. Keeping that stops another from getting its address.
pub type Meshes = HashMap<usize, (Geometry, Arc<Levels>)>;

/// They are in the order of the bodies.
pub fn of_scene(scene: &Scene, meshes: &mut Meshes) -> Vec<Shape> {
    let mut found = Vec::new();
    for (index, (body, (tint, brightness))) in scene.bodies.iter().zip(body_colors(&scene.bodies)).enumerate() {
        for shown in shapes(body).filter(|shown| !shown.sensor && shown.color.is_none_or(|color| color[3] >= 0.5)) {
            let unpainted = if *shown.geometry == Geometry::Plane { look::FLOOR } else { tint * brightness };
            let color = match shown.color {
                Some([red, green, blue, _]) => [red, green, blue].map(|channel| (channel * 255.0).round() as u8),
                None => unpainted.to_array().map(look::display),
            };
            let mut open = vec![(shown.geometry, shown.pose)];
            while let Some((geometry, pose)) = open.pop() {
                match geometry {
                    Geometry::Compound(parts) => {
                        open.extend(parts.iter().map(|part| (&part.geometry, pose * part.pose)))
                    }
                    _ => found.extend(form(geometry, meshes).map(|form| Shape { body: index, pose, color, form })),
                }
            }
        }
    }
    found
}

fn form(geometry: &Geometry, meshes: &mut Meshes) -> Option<Form> {
    if let Some((_, known)) = geometry.shared_address().and_then(|address| meshes.get(&address)) {
        return Some(Form::Mesh(Arc::clone(known)));
    }
    let mesh = match geometry {
        Geometry::Plane => return Some(Form::Plane),
        Geometry::Mesh(mesh) => Arc::clone(mesh),
        Geometry::Hull(points) => convex_hull(points).into(),
        Geometry::HeightField(field) => terrain(field).into(),
        Geometry::Triangle(corners) => Mesh::new(corners.to_vec(), vec![[0, 1, 2], [0, 2, 1]]).into(),
        other => return Solid::of(other).map(Form::Solid),
    };
    let levels = Arc::new(Levels::new(mesh));
    meshes.extend(geometry.shared_address().map(|address| (address, (geometry.clone(), Arc::clone(&levels)))));
    Some(Form::Mesh(levels))
}

impl Shape {
    /// Draws it at a pose in the camera's frame.
    pub fn draw(&self, pose: Pose, film: &mut Film) {
        let paint = Paint { body: self.body as i32, color: self.color };
        let to_shape = pose.inverse();
        let eye = to_shape.position;
        match self.form {
            Form::Mesh(ref levels) => levels.draw(pose, paint, film),
            Form::Solid(solid) => {
                let half = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| solid.reach(to_shape.rotation.rotate(axis)));
                let Some(window) = film.window(pose.position, half.into()) else { return };
                let surface = |direction, depth| (solid.normal(eye + direction * depth), 1.0);
                film.trace(window, pose, paint, |direction| solid.enter(eye, direction), surface);
            }
            Form::Plane if eye.z > 0.0 => {
                // A pixel at depth d covers about d² / (height × focal length) of the plane.
                let blur = 1.0 / (eye.z * film.focal_length * TILE);
                let surface =
                    |direction, depth: f64| (Vec3::Z, tile_shade(eye + direction * depth, blur * depth * depth));
                film.trace(film.whole(), pose, paint, |ray| (ray.z < 0.0).then(|| eye.z / -ray.z), surface);
            }
            Form::Plane => {}
        }
    }
}

/// The tiles fade to their mean as a pixel comes to cover one, so that far ones do not flicker.
#[inline]
fn tile_shade(point: Vec3, tiles_per_pixel: f64) -> f64 {
    let index = |along: f64| (along / TILE) as i64 ^ i64::from(along < 0.0);
    let sign = if (index(point.x) ^ index(point.y)) & 1 == 0 { 1.0 } else { -1.0 };
    let contrast = (1.0 - tiles_per_pixel).max(0.0);
    (1.0 + DARK_TILE + (1.0 - DARK_TILE) * sign * contrast) / 2.0
}
