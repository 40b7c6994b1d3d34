//! Where a scene is seen from. Everything here is in stage space, whose z is up.

use taut_scene::Vec3;

use crate::Error;
use crate::look::mix;
use crate::stage::Bounds;

/// The tangent of half the vertical field of view: a mild telephoto, which keeps stacks upright.
pub const HALF_VIEW: f64 = 0.3;
/// The share of the picture's width or height that the scene fills.
pub const FILL: f64 = 0.88;

/// A direction to look from. The distance is chosen to fit the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub(crate) azimuth: f64,
    pub(crate) elevation: f64,
    pub(crate) zoom: f64,
}

impl Viewpoint {
    /// A view from `azimuth` degrees round the vertical, anticlockwise from +x, and `elevation` degrees above the
    /// horizon. A `zoom` of 1 fits the scene, and 2 is twice as close to the moving bodies.
    pub fn new(azimuth: f64, elevation: f64, zoom: f64) -> Result<Self, Error> {
        let problem = if !azimuth.is_finite() {
            format!("the camera's azimuth is {azimuth}; give a finite number of degrees")
        } else if !(-90.0..=90.0).contains(&elevation) {
            format!("the camera's elevation is {elevation}; give -90 to 90 degrees")
        } else if !(0.01..=100.0).contains(&zoom) {
            format!("the camera's zoom is {zoom}; give 0.01 to 100")
        } else {
            return Ok(Self { azimuth: azimuth.to_radians(), elevation: elevation.to_radians(), zoom });
        };
        Err(Error::Invalid(problem))
    }

    /// A three-quarter view of the longer side, from higher up for a flat scene.
    pub(crate) fn suiting(bounds: Bounds) -> Self {
        let size = bounds.size();
        let azimuth: f64 = if size.y > 1.3 * size.x { 28.0 } else { -62.0 };
        let elevation: f64 = if size.z < 0.3 * size.x.min(size.y) { 28.0 } else { 14.0 };
        Self { azimuth: azimuth.to_radians(), elevation: elevation.to_radians(), zoom: 1.0 }
    }

    /// The direction of the sun: high, and over the viewer's left shoulder.
    pub(crate) fn sun(self) -> Vec3 {
        direction(self.azimuth - 1.05, 0.85)
    }
}

/// The unit vector at these angles, in radians.
pub fn direction(azimuth: f64, elevation: f64) -> Vec3 {
    Vec3::new(azimuth.cos() * elevation.cos(), azimuth.sin() * elevation.cos(), elevation.sin())
}

/// The axes of a viewer.
#[derive(Clone, Copy, Debug)]
pub struct Basis {
    pub right: Vec3,
    pub up: Vec3,
    /// Points from the scene to the viewer.
    pub back: Vec3,
}

impl Basis {
    /// The upright axes of a viewer who lies in this unit direction.
    pub fn from_back(back: Vec3) -> Self {
        let right = Vec3::Z.cross(back).normalized().unwrap_or(Vec3::X);
        Self { right, up: back.cross(right), back }
    }

    #[inline]
    pub fn local(&self, v: Vec3) -> Vec3 {
        Vec3::new(v.dot(self.right), v.dot(self.up), v.dot(self.back))
    }

    #[inline]
    pub fn global(&self, v: Vec3) -> Vec3 {
        self.right * v.x + self.up * v.y + self.back * v.z
    }
}

/// A perspective camera.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub basis: Basis,
    pub target: Vec3,
    pub distance: f64,
}

impl Camera {
    /// The nearest camera that has all the points in a picture of this width over height.
    pub fn fitting(points: &[Vec3], viewpoint: Viewpoint, aspect: f64) -> Self {
        let basis = Basis::from_back(direction(viewpoint.azimuth, viewpoint.elevation));
        let local: Vec<Vec3> = points.iter().map(|&point| basis.local(point)).collect();
        // Push each pair of opposite sides of the view against the points; the pair meets at the eye.
        let close_in = |across: fn(&Vec3) -> f64, slope: f64| {
            let reach = |sign: f64| local.iter().map(|p| sign * across(p) + slope * p.z).fold(f64::MIN, f64::max);
            ((reach(1.0) - reach(-1.0)) / 2.0, (reach(1.0) + reach(-1.0)) / (2.0 * slope))
        };
        let (x, width_depth) = close_in(|p| p.x, HALF_VIEW * FILL * aspect);
        let (y, height_depth) = close_in(|p| p.y, HALF_VIEW * FILL);
        let middle = Bounds::of(local.iter().copied()).center().z;
        let distance = (width_depth.max(height_depth) - middle) / viewpoint.zoom;
        Self { basis, target: basis.global(Vec3::new(x, y, middle)), distance }
    }

    /// Turns towards the subject the more it is zoomed in, since it must then leave something out.
    pub fn favouring(self, subject: Option<Vec3>, viewpoint: Viewpoint) -> Self {
        let share = (1.0 - viewpoint.zoom.powi(-3)).max(0.0);
        Self { target: subject.map_or(self.target, |subject| mix(self.target, subject, share)), ..self }
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.basis.back * self.distance
    }
}
