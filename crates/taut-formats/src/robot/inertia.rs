//! Judges and repairs the inertia tensors that files give.

use std::f64::consts::PI;

use taut_scene::{Body, Collider, Geometry, Inertial, Mat3, Quat, Vec3};

use super::Context;
use crate::Result;
use crate::xml::{Field, Node, OrDefault};

/// A principal moment counts as zero below this share of the largest: above rounding, below any real rod's.
const ROUNDING: f64 = 1e-13;

/// An inertia counts as zero below this many m² times the mass: that of a grain of 0.01 µm.
const LEAST_GYRATION_SQUARED: f64 = 1e-16;

/// A missing principal moment becomes this share of the largest, as for a rod 40 times as long as it is thick.
const THIN_SHARE: f64 = 1e-3;

/// Jacobi's method converges quadratically, and needs about five sweeps for a 3 × 3 matrix.
const SWEEPS: usize = 8;

pub(crate) const ENTRIES: [&str; 6] = ["ixx", "iyy", "izz", "ixy", "ixz", "iyz"];

/// A tensor from its six [`ENTRIES`]. What an exporter's rounding left of a zero tensor, such as 1e-35, is zero.
pub(crate) fn tensor<'d>(entry: impl Fn(&str) -> Option<Field<'d>>, default_moment: f64, mass: f64) -> Result<Mat3> {
    let mut values = [default_moment, default_moment, default_moment, 0.0, 0.0, 0.0];
    for (value, name) in values.iter_mut().zip(ENTRIES) {
        *value = entry(name).parse_or(*value, Field::number)?;
    }
    if values.iter().all(|value| value.abs() < LEAST_GYRATION_SQUARED * mass) {
        return Ok(Mat3::default());
    }
    let [xx, yy, zz, xy, xz, yz] = values;
    Ok(Mat3::symmetric(xx, yy, zz, xy, xz, yz))
}

/// The principal moments of a tensor in rising order, in kg·m², and their unit axes.
#[derive(Clone, Copy)]
pub(crate) struct Principal {
    moments: [f64; 3],
    axes: [Vec3; 3],
}

impl Principal {
    /// The principal axes that are nearest to the tensor's own, and the moments about them.
    pub fn frame_of(tensor: Mat3) -> (Quat, [f64; 3]) {
        let mut frame = Quat::IDENTITY;
        let mut seen = tensor.0;
        let planes = [(1, 2, Vec3::X), (2, 0, Vec3::Y), (0, 1, Vec3::Z)];
        for &(i, j, axis) in planes.iter().cycle().take(3 * SWEEPS) {
            if seen[i][j].abs() > f64::EPSILON * (seen[i][i].abs() + seen[j][j].abs()) {
                let angle = 0.5 * (2.0 * seen[i][j] / (seen[i][i] - seen[j][j])).atan();
                frame = (frame * Quat::from_axis_angle(axis, angle)).normalized().unwrap_or(frame);
                seen = tensor.rotated(frame.inverse()).0;
            }
        }
        (frame, [seen[0][0], seen[1][1], seen[2][2]])
    }

    pub fn of(tensor: Mat3) -> Self {
        let (frame, [x, y, z]) = Self::frame_of(tensor);
        let mut pairs = [(x, Vec3::X), (y, Vec3::Y), (z, Vec3::Z)];
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { moments: pairs.map(|pair| pair.0), axes: pairs.map(|pair| frame.rotate(pair.1)) }
    }

    fn is_positive(self) -> bool {
        self.moments[0] > ROUNDING * self.moments[2].abs()
    }

    /// Whether some mass distribution has these moments: none exceeds the sum of the other two.
    pub fn is_physical(self) -> bool {
        let [least, middle, most] = self.moments;
        least + middle >= most - ROUNDING * most.abs()
    }

    /// The tensor of a real body, with the same axes and largest moment, and the two smaller raised as needed.
    pub fn raised(self) -> Mat3 {
        let [least, middle, most] = self.moments;
        let middle = middle.max(most / 2.0);
        let moments = [least.max(most - middle + most * THIN_SHARE).min(middle), middle, most];
        moments
            .iter()
            .zip(self.axes)
            .fold(Mat3::default(), |sum, (&moment, axis)| sum + Mat3::outer(axis, axis) * moment)
    }

    pub fn describe(self) -> String {
        let [least, middle, most] = self.moments;
        format!("principal moments {least:.3e}, {middle:.3e} and {most:.3e} kg·m²")
    }
}

/// Gives a body the mass that `node` declares. A tensor that is not positive definite is repaired, with a warning.
pub(crate) fn declare(body: &mut Body, mut inertial: Inertial, node: Node, context: &mut Context) {
    let principal = Principal::of(inertial.inertia);
    let mut warn = |what: &str| {
        let cure = "give the link's real mass and inertia";
        context.warn(node.error(format!("{what} (given: {})", principal.describe())).cure(cure));
    };
    if inertial.mass == 0.0 {
        if inertial.inertia != Mat3::default() {
            warn("the link has no mass, so its inertia is dropped");
        }
        inertial.inertia = Mat3::default();
    } else if principal.is_positive() {
        if !principal.is_physical() {
            warn("no real body has this inertia, as one moment exceeds the sum of the others; it is used as written");
        }
    } else if principal.moments[2] > 0.0 {
        warn("the inertia is singular or negative, so its smaller moments are raised");
        inertial.inertia = principal.raised();
    } else {
        let (shape, source) = stand_in(body, inertial.mass);
        warn(&format!("the inertia is zero or negative, so that of {source} of the same mass is used"));
        inertial.inertia = shape.inertia * (inertial.mass / shape.mass);
    }
    body.inertial = Some(inertial);
}

fn stand_in(body: &Body, mass: f64) -> (Inertial, &'static str) {
    let shapes = body.mass_properties();
    if shapes.mass > 0.0 && shapes.is_positive_definite() {
        return (shapes, "its collision shapes");
    }
    let radius = (3.0 * mass / (4.0 * PI * Collider::DEFAULT_DENSITY)).cbrt();
    (Geometry::Sphere { radius }.inertial(Collider::DEFAULT_DENSITY), "a ball of water")
}
