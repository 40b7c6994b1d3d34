//! What a scene's cameras see: depth, segmentation and plain colour, quickly enough to train on.
//!
//! Each pixel samples the ray through its centre. Boxes, round shapes and planes are intersected exactly, within the
//! rectangle that they cover. Meshes are rasterised at the coarsest level of detail that is finer than a pixel.

mod film;
mod levels;
mod shapes;
mod solids;

use taut_scene::{Camera, Landmarks, Pose, Scene, Simulator};

use self::film::Film;
use self::shapes::{Meshes, Shape};
use crate::Error;

/// One picture. Its pixels run row by row from the top left.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// The width and the height, in pixels.
    pub size: [u32; 2],
    /// The camera's frame in the world.
    pub pose: Pose,
    /// Red, green and blue in sRGB.
    pub color: Vec<[u8; 3]>,
    /// The distance along the camera's axis, in m; +∞ where it sees nothing.
    pub depth: Vec<f32>,
    /// The index of the body; −1 where it sees nothing.
    pub segmentation: Vec<i32>,
}

impl Image {
    /// The colours as a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        crate::picture::encode_png(self.size, self.color.as_flattened())
    }
}

/// A scene's shapes, made ready for cameras. Many threads and copies of the scene can share one.
///
/// A body shows its visuals, or else its colliders. Sensor colliders and shapes that are less than half opaque are not
/// seen, and neither are the backs of surfaces, so a camera sees out of its own housing.
///
/// ```
/// use taut_scene::{Body, Camera, Geometry, Mount, Pose, Scene};
/// use taut_view::Renderer;
///
/// let mut scene = Scene::default();
/// let stand = scene.add_body(Body::fixed("stand"));
/// scene.add_body(Body::dynamic("wall").with_position([3.0, 0.0, 0.0]).with_collider(Geometry::cuboid([1.0, 9.0, 9.0])));
/// let camera = Camera::new("eye", Mount { body: stand, pose: Pose::IDENTITY });
///
/// let image = Renderer::new(&scene)?.render_posed(&camera, &|body| scene.bodies[body].pose)?;
/// assert_eq!(image.segmentation[0], 1);
/// assert!((image.depth[0] - 2.5).abs() < 1e-6);
/// # Ok::<(), taut_view::Error>(())
/// ```
pub struct Renderer {
    shapes: Vec<Shape>,
    meshes: Meshes,
    landmarks: Landmarks,
    body_count: usize,
}

impl Renderer {
    /// Checks a scene and prepares its shapes. Each level of a mesh's detail is made when a picture first needs it.
    pub fn new(scene: &Scene) -> Result<Self, Error> {
        Self::with_meshes(scene, Meshes::new())
    }

    /// A renderer of another scene, such as this one with more bodies. The meshes that both have are prepared once.
    pub fn for_scene(&self, scene: &Scene) -> Result<Self, Error> {
        Self::with_meshes(scene, self.meshes.clone())
    }

    fn with_meshes(scene: &Scene, mut meshes: Meshes) -> Result<Self, Error> {
        scene.validate().map_err(|error| Error::Invalid(error.to_string()))?;
        let shapes = shapes::of_scene(scene, &mut meshes);
        Ok(Self { shapes, meshes, landmarks: Landmarks::new(scene), body_count: scene.bodies.len() })
    }

    /// What a camera sees of a simulator that was started from the scene. It need not be one of the scene's own.
    pub fn render(&self, camera: &Camera, simulator: &dyn Simulator) -> Result<Image, Error> {
        if simulator.body_count() < self.body_count {
            let counts = format!("{} bodies, and the scene {}", simulator.body_count(), self.body_count);
            return Err(Error::Invalid(format!("the simulator has {counts}; start it from the same scene")));
        }
        self.render_posed(camera, &|body| simulator.body_state(body).pose)
    }

    /// What a camera sees when the bodies have these poses. A body whose position is not finite is left out.
    pub fn render_posed(&self, camera: &Camera, pose_of: &dyn Fn(usize) -> Pose) -> Result<Image, Error> {
        camera.validate(self.body_count).map_err(|error| Error::Invalid(error.to_string()))?;
        let eye = self.landmarks.camera_pose(camera, pose_of);
        let mut film = Film::new(camera, eye);
        for shapes in self.shapes.chunk_by(|a, b| a.body == b.body) {
            let body = eye.to_local(pose_of(shapes[0].body));
            if body.position.is_finite() {
                shapes.iter().for_each(|shape| shape.draw(body * shape.pose, &mut film));
            }
        }
        Ok(film.develop())
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("shapes", &self.shapes.len()).finish()
    }
}
