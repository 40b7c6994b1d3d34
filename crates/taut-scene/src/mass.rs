//! Mass, centre of mass and inertia of shapes and bodies.

use std::collections::HashMap;
use std::ops::Add;

use crate::{Body, Geometry, Inertial, Mat3, Mesh, Pose, Scene, Vec3};

/// A mesh counts as closed if its triangles' area vectors cancel to this share of its area.
const CLOSED_TOLERANCE: f64 = 1e-4;

impl Inertial {
    /// The same mass, seen from the frame in which its own frame lies at `pose`.
    pub fn transformed(self, pose: Pose) -> Self {
        Self {
            mass: self.mass,
            center: pose.transform_point(self.center),
            inertia: self.inertia.rotated(pose.rotation),
        }
    }

    /// The same distribution with `factor` times the mass.
    pub fn scaled(self, factor: f64) -> Self {
        Self { mass: self.mass * factor, center: self.center, inertia: self.inertia * factor }
    }

    /// The inertia about another point, in kg·m²: I + m (|r|² 1 − r rᵀ).
    pub fn inertia_about(self, point: Vec3) -> Mat3 {
        let arm = self.center - point;
        self.inertia + inertia_of_moments(Mat3::outer(arm, arm) * self.mass)
    }

    /// Whether the inertia is positive definite, as an engine needs it to be.
    #[doc(hidden)]
    pub fn is_positive_definite(self) -> bool {
        let m = (self.inertia * (1.0 / self.inertia.trace().abs())).0;
        m[0][0] > 0.0 && m[0][0] * m[1][1] > m[0][1] * m[1][0] && Mat3(m).determinant() > 0.0
    }
}

impl Add for Inertial {
    type Output = Self;

    /// Two masses in one frame, held rigidly together.
    fn add(self, other: Self) -> Self {
        let mass = self.mass + other.mass;
        let center = match (self.mass > 0.0, other.mass > 0.0) {
            (true, true) => self.center + (other.center - self.center) * (other.mass / mass),
            (false, true) => other.center,
            (_, false) => self.center,
        };
        Self { mass, center, inertia: self.inertia_about(center) + other.inertia_about(center) }
    }
}

/// I = tr(C) 1 − C, for the second moments C = ∫ r rᵀ dm.
fn inertia_of_moments(moments: Mat3) -> Mat3 {
    let [x, y, z] = moments.0;
    Mat3::symmetric(y[1] + z[2], x[0] + z[2], x[0] + y[1], 0.0 - x[1], 0.0 - x[2], 0.0 - y[2])
}

/// A solid of unit density, from its volume and the mean squares of x, y and z about its centre.
pub(crate) fn solid(volume: f64, mean_squares: [f64; 3]) -> Inertial {
    Inertial { mass: volume, center: Vec3::ZERO, inertia: inertia_of_moments(Mat3::diagonal(mean_squares) * volume) }
}

/// Sums the signed tetrahedra from one vertex to each triangle. `None` if they enclose nothing.
pub(crate) fn enclosed(mesh: &Mesh) -> Option<Inertial> {
    let origin = *mesh.vertices.first()?;
    let mut volume = 0.0;
    let mut moment = Vec3::ZERO;
    let mut moments = Mat3::default();
    let mut area = 0.0;
    let mut net_area = Vec3::ZERO;
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|corner| mesh.vertices.get(corner as usize).map(|&vertex| vertex - origin));
        let a = a?;
        let b = b?;
        let c = c?;
        let part = a.dot(b.cross(c)) / 6.0;
        let sum = a + b + c;
        let across = (b - a).cross(c - a);
        volume += part;
        moment += sum * (part / 4.0);
        moments = [a, b, c, sum].iter().fold(moments, |total, &v| total + Mat3::outer(v, v) * (part / 20.0));
        area += across.length();
        net_area += across;
    }
    if net_area.length() > CLOSED_TOLERANCE * area || volume.abs() <= 1e-12 * area * area.sqrt() {
        return None;
    }
    let center = moment / volume;
    let inertia = inertia_of_moments(moments + Mat3::outer(center, center) * -volume);
    // A mesh that is inside out still has its volume.
    Some(Inertial { mass: volume, center: origin + center, inertia }.scaled(volume.signum()))
}

/// Remembers the shared shapes that it has measured.
#[derive(Default)]
pub(crate) struct MassCache(HashMap<usize, Inertial>);

impl MassCache {
    pub fn at_unit_density(&mut self, geometry: &Geometry) -> Inertial {
        let Some(address) = geometry.shared_address() else { return geometry.unit_inertial(self) };
        let inertial = self.0.get(&address).copied().unwrap_or_else(|| geometry.unit_inertial(self));
        self.0.insert(address, inertial);
        inertial
    }

    fn of_body(&mut self, body: &Body) -> Inertial {
        body.inertial.unwrap_or_else(|| {
            let solids = body.colliders.iter().filter(|collider| !collider.sensor);
            let placed = solids.map(|c| self.at_unit_density(&c.geometry).scaled(c.density).transformed(c.pose));
            placed.reduce(Add::add).unwrap_or_default()
        })
    }
}

impl Geometry {
    /// The mass of the shape as a solid of this density, in kg/m³.
    ///
    /// A plane, a triangle and a height field have none. A mesh that is not closed counts as its convex hull.
    pub fn inertial(&self, density: f64) -> Inertial {
        self.unit_inertial(&mut MassCache::default()).scaled(density)
    }
}

impl Body {
    /// The mass given outright, or else that of the colliders that are not sensors.
    pub fn mass_properties(&self) -> Inertial {
        MassCache::default().of_body(self)
    }
}

impl Scene {
    /// [`Body::mass_properties`] of every body, measuring each shared shape once.
    pub fn mass_properties(&self) -> Vec<Inertial> {
        let mut cache = MassCache::default();
        self.bodies.iter().map(|body| cache.of_body(body)).collect()
    }
}
