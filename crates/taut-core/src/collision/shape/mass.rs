//! Volume, centre and inertia.

use std::f64::consts::PI;

use super::{Core, Kind, Shape};
use crate::math::Sym3;
use crate::{Pose, Real, Vec3};

/// A shape's mass at unit density.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MassProperties {
    pub volume: f64,
    pub centre: Vec3<f64>,
    /// About the centre.
    pub inertia: Sym3<f64>,
}

impl MassProperties {
    /// A solid centred on the origin, from the mean of x², y² and z² over it.
    fn from_spread(volume: f64, spread: Vec3<f64>) -> Self {
        Self { volume, centre: Vec3::default(), inertia: inertia_of(Sym3::from_diagonal(spread * volume)) }
    }

    /// The solid that triangles enclose, as a sum of tetrahedra that meet at `apex`; and -1 if they face inwards, or 1.
    pub(super) fn enclosed(apex: Vec3, triangles: impl Iterator<Item = [Vec3; 3]>) -> (Self, Real) {
        let mut volume = 0.0;
        let mut first = Vec3::default();
        let mut second = Sym3::default();
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| corner.to_f64() - apex.to_f64());
            let part = a.dot(b.cross(c)) / 6.0;
            let sum = a + b + c;
            volume += part;
            first += sum * (part / 4.0);
            second = second + (Sym3::outer(a) + Sym3::outer(b) + Sym3::outer(c) + Sym3::outer(sum)).scaled(part / 20.0);
        }
        (Self::from_moments(volume, first, second, apex.to_f64()), volume.signum() as Real)
    }

    /// Several solids together, each in its place.
    pub(super) fn sum(parts: impl Iterator<Item = (Pose, Self)>) -> Self {
        let placed = parts.map(|(pose, part)| {
            let pose = Pose { rotation: pose.rotation.to_f64().normalized(), ..pose.to_f64() };
            Self { centre: pose.transform(part.centre), inertia: part.inertia.rotated(pose.rotation), ..part }
        });
        placed.filter(|part| part.volume > 0.0).fold(Self::default(), |sum, part| {
            let volume = sum.volume + part.volume;
            let between = part.centre - sum.centre;
            let apart = inertia_of(Sym3::outer(between)).scaled(sum.volume * part.volume / volume);
            Self {
                volume,
                centre: sum.centre + between * (part.volume / volume),
                inertia: sum.inertia + part.inertia + apart,
            }
        })
    }

    /// From ∫1, ∫r and ∫r rᵀ about `origin`. A surface that faces inwards has all three negated.
    fn from_moments(volume: f64, first: Vec3<f64>, second: Sym3<f64>, origin: Vec3<f64>) -> Self {
        if volume == 0.0 {
            return Self::default();
        }
        let centre = first / volume;
        let inertia = inertia_of(second + Sym3::outer(centre).scaled(-volume)).scaled(volume.signum());
        Self { volume: volume.abs(), centre: origin + centre, inertia }
    }
}

/// `I = trace(S) - S`, for the second moment `S`.
fn inertia_of(second: Sym3<f64>) -> Sym3<f64> {
    let d = second.diagonal;
    Sym3 { diagonal: Vec3::new(d.y + d.z, d.x + d.z, d.x + d.y), ..second.scaled(-1.0) }
}

impl Shape {
    /// Its triangles as a thin shell of unit mass for each m², whose `volume` is the area.
    /// ∫ r rᵀ = A (a aᵀ + b bᵀ + c cᵀ + s sᵀ) / 12, with s = a + b + c.
    #[doc(hidden)]
    pub fn shell_properties(&self) -> MassProperties {
        let origin = self.extent().centre.to_f64();
        let mut area = 0.0;
        let mut first = Vec3::default();
        let mut second = Sym3::default();
        for piece in self.pieces() {
            let Core::Triangle(corners) = piece.core else { continue };
            let [a, b, c] = corners.map(|corner| piece.frame.transform(corner).to_f64() - origin);
            let part = 0.5 * (b - a).cross(c - a).length();
            let sum = a + b + c;
            area += part;
            first += sum * (part / 3.0);
            second = second + (Sym3::outer(a) + Sym3::outer(b) + Sym3::outer(c) + Sym3::outer(sum)).scaled(part / 12.0);
        }
        MassProperties::from_moments(area, first, second, origin)
    }

    #[doc(hidden)]
    pub fn mass_properties(&self) -> MassProperties {
        let round = |volume, across, along| MassProperties::from_spread(volume, Vec3::new(across, across, along));
        let ellipsoid = |r: Vec3<f64>| MassProperties::from_spread(4.0 / 3.0 * PI * r.x * r.y * r.z, r.scaled(r) / 5.0);
        match &self.0 {
            Kind::Sphere { radius } => ellipsoid(Vec3::splat(*radius as f64)),
            Kind::Ellipsoid { radii } => ellipsoid(radii.to_f64()),
            Kind::Cuboid { half } => {
                let h = half.to_f64();
                MassProperties::from_spread(8.0 * h.x * h.y * h.z, h.scaled(h) / 3.0)
            }
            &Kind::Capsule { radius, half } => {
                let r = radius as f64;
                let h = half as f64;
                let tube = 2.0 * PI * r * r * h;
                let caps = 4.0 / 3.0 * PI * r * r * r;
                let along = tube * h * h / 3.0 + caps * (h * h + 0.75 * h * r + r * r / 5.0);
                round(tube + caps, r * r * (tube / 4.0 + caps / 5.0) / (tube + caps), along / (tube + caps))
            }
            &Kind::Cylinder { radius, half } => {
                let r = radius as f64;
                let h = half as f64;
                round(2.0 * PI * r * r * h, r * r / 4.0, h * h / 3.0)
            }
            &Kind::Cone { radius, half } => {
                let r = radius as f64;
                let h = half as f64;
                let centre = Vec3::new(0.0, 0.0, -0.5 * h);
                MassProperties { centre, ..round(2.0 / 3.0 * PI * r * r * h, 0.15 * r * r, 0.15 * h * h) }
            }
            Kind::Plane | Kind::Triangle(_) | Kind::HeightField(_) => MassProperties::default(),
            Kind::Hull(hull) => hull.mass,
            Kind::Mesh(mesh) => mesh.mass,
            Kind::Compound(compound) => compound.mass,
        }
    }
}
