//! What the cameras of worlds see.

use std::sync::OnceLock;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use taut_scene::{Pose, Scene, SimError};
use taut_view::{Image, Renderer};

use crate::arrays::Flat;
use crate::member::Member;
use crate::worlds::Worlds;

/// A model's renderer, which is made for its first picture.
#[derive(Default)]
pub struct LazyRenderer(OnceLock<Result<Renderer, taut_view::Error>>);

impl LazyRenderer {
    /// For a scene that has grown from this one's.
    pub fn for_scene(&self, scene: &Scene) -> Self {
        match self.0.get() {
            Some(Ok(renderer)) => Self(renderer.for_scene(scene).into()),
            _ => Self::default(),
        }
    }
}

/// A picture, and its camera's focal length in pixels.
fn picture(member: &Member, name: &str, size: [u32; 2]) -> Result<(Image, f64), SimError> {
    let model = member.model.get();
    let unknown = || SimError::new(format!("this world has no camera `{name}`; give worlds with the same cameras"));
    let mut camera = model.scene.rig.cameras.iter().find(|camera| camera.name == name).ok_or_else(unknown)?.clone();
    camera.size = size;
    if !member.has_body(camera.mount.body) {
        return Err(SimError::new(format!("camera `{name}` is on a body that has been removed; use another")));
    }
    let renderer = model.renderer.0.get_or_init(|| Renderer::new(&model.scene));
    let renderer = renderer.as_ref().map_err(|error| SimError::new(error.to_string()))?;
    let nowhere = Pose::at([f64::NAN; 3]);
    let pose_of = |body: usize| if member.has_body(body) { member.engine.body_state(body).pose } else { nowhere };
    let image = renderer.render_posed(&camera, &pose_of).map_err(|error| SimError::new(error.to_string()))?;
    Ok((image, camera.focal_length()))
}

/// The colours, depths and bodies of each copy's pixels, and its camera's position, orientation and focal length.
type Pictures<'py> = (Flat<'py, u8>, Flat<'py, f32>, Flat<'py, i32>, Flat<'py>);

#[pyfunction]
pub fn render<'py>(
    py: Python<'py>,
    worlds: &mut Worlds,
    copies: Vec<usize>,
    camera: &str,
    size: [u32; 2],
) -> PyResult<Pictures<'py>> {
    let pictures = py.detach(|| worlds.pool.each(&copies, 1, |member, _| picture(member, camera, size)))?;
    let pixels = pictures.iter().map(|(image, _)| image.depth.len()).sum();
    let mut color = Vec::with_capacity(pixels);
    let mut depth = Vec::with_capacity(pixels);
    let mut segmentation = Vec::with_capacity(pixels);
    let mut lenses = Vec::new();
    for (image, focal_length) in pictures {
        color.extend(image.color);
        depth.extend(image.depth);
        segmentation.extend(image.segmentation);
        lenses.extend(image.pose.position.to_array().into_iter().chain(image.pose.rotation.to_array()));
        lenses.push(focal_length);
    }
    let color = color.into_flattened().into_pyarray(py);
    Ok((color, depth.into_pyarray(py), segmentation.into_pyarray(py), lenses.into_pyarray(py)))
}
