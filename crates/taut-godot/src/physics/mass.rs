//! A body's centre of mass and inertia. Godot gives the mass, and spreads it evenly through the shapes.

use godot::prelude::*;
use taut::internal::Sym3;
use taut::{Mass, Quat, Vec3};

use super::convert::{basis_of, to_godot, to_taut};
use super::object::{Object, Part};

/// The least width of the box that stands in for a surface, as a share of its greatest.
const LEAST_WIDTH: f64 = 0.01;

/// How the mass is spread, within the body's pose.
#[derive(Clone, Copy, PartialEq)]
pub struct Distribution {
    pub center: Vec3,
    /// About the centre, in kg·m².
    pub tensor: Sym3<f64>,
    pub moments: Vec3,
    pub axes: Quat,
}

impl Default for Distribution {
    fn default() -> Self {
        Self { center: Vec3::ZERO, tensor: Sym3::default(), moments: Vec3::ZERO, axes: Quat::IDENTITY }
    }
}

/// A solid at unit density.
struct Solid {
    volume: f64,
    center: Vec3<f64>,
    inertia: Sym3<f64>,
}

impl Solid {
    fn cuboid(center: Vec3<f64>, size: Vec3<f64>) -> Self {
        let volume = size.x * size.y * size.z;
        let moments = (Vec3::splat(size.length_squared()) - size.scaled(size)) * (volume / 12.0);
        Self { volume, center, inertia: Sym3::from_diagonal(moments) }
    }

    /// An open surface counts as the box about it.
    fn of(part: &Part) -> Self {
        let unit = part.built.shape.mass_properties();
        let own = if unit.volume > 0.0 {
            Self { volume: unit.volume, center: unit.centre, inertia: unit.inertia }
        } else {
            let (center, half) = part.built.shape.own_box();
            let size = half.to_f64() * 2.0;
            Self::cuboid(center.to_f64(), size.max(Vec3::splat(LEAST_WIDTH * size.max_part())))
        };
        let pose = part.pose.to_f64();
        Self { center: pose.transform(own.center), inertia: own.inertia.rotated(pose.rotation), ..own }
    }

    /// The parallel-axis theorem: I + m (|d|² − d dᵀ).
    fn inertia_about(&self, point: Vec3<f64>) -> Sym3<f64> {
        let d = self.center - point;
        let diagonal = Vec3::splat(d.length_squared()) - d.scaled(d);
        self.inertia + Sym3 { diagonal, xy: -d.x * d.y, xz: -d.x * d.z, yz: -d.y * d.z }.scaled(self.volume)
    }
}

impl Object {
    /// The parts must be up to date.
    pub fn update_mass(&mut self) {
        if !self.is_dynamic() || !std::mem::take(&mut self.body.has_stale_mass) {
            return;
        }
        let has_mass = |part: &&Part| !part.built.is_ray() && part.built.shape != taut::Shape::plane();
        let mut solids: Vec<Solid> = self.parts().map(|(_, part)| part).filter(has_mass).map(Solid::of).collect();
        if solids.is_empty() {
            solids.push(Solid::cuboid(Vec3::default(), Vec3::splat(1.0)));
        }
        let body = &mut self.body;
        let volume: f64 = solids.iter().map(|solid| solid.volume).sum();
        let center = match body.given_center {
            Some(center) => to_taut(self.stretch.unwrap_or(Basis::IDENTITY) * center).to_f64(),
            None => solids.iter().fold(Vec3::default(), |sum, solid| sum + solid.center * (solid.volume / volume)),
        };
        let unit = solids.iter().fold(Sym3::default(), |sum, solid| sum + solid.inertia_about(center));
        let mut tensor = unit.scaled(f64::from(body.mass) / volume);
        if body.given_inertia != Vector3::ZERO {
            let given = to_taut(body.given_inertia).to_f64();
            let moment = |axis: usize| if given[axis] > 0.0 { given[axis] } else { tensor.diagonal[axis] };
            tensor = Sym3::from_diagonal(Vec3::new(moment(0), moment(1), moment(2)));
        }
        let (moments, axes) = tensor.principal();
        body.distribution =
            Distribution { center: center.to_real(), tensor, moments: moments.to_real(), axes: axes.to_real() };
    }

    pub fn mass_for_taut(&self) -> Mass {
        let Distribution { center, tensor, .. } = self.body.distribution;
        Mass::new(self.body.mass, tensor.diagonal.to_real()).with_center(center).with_products(
            tensor.xy as f32,
            tensor.xz as f32,
            tensor.yz as f32,
        )
    }

    /// Within its pose. A body that is not dynamic turns about its origin.
    fn own_center(&self) -> Vec3 {
        if self.is_dynamic() { self.body.distribution.center } else { Vec3::ZERO }
    }

    /// From its origin, along the world's axes.
    pub fn center_of_mass(&self) -> Vector3 {
        to_godot(self.pose.rotation.to_real().rotate(self.own_center()))
    }

    /// In its own frame, which may be scaled.
    pub fn local_center_of_mass(&self) -> Vector3 {
        self.stretch.map_or(Vector3::ZERO, |stretch| stretch.inverse() * to_godot(self.own_center()))
    }

    pub fn inverse_mass(&self) -> f32 {
        if self.is_dynamic() { self.body.mass.recip() } else { 0.0 }
    }

    /// About the principal axes.
    pub fn inverse_inertia(&self) -> Vector3 {
        let turns = self.is_dynamic() && self.body.freedom()[1] != Vector3::ZERO;
        if turns { Vector3::ONE / to_godot(self.body.distribution.moments) } else { Vector3::ZERO }
    }

    pub fn principal_axes(&self) -> Basis {
        basis_of(self.pose.rotation.to_real() * self.body.distribution.axes)
    }

    /// Along the world's axes.
    pub fn inverse_inertia_tensor(&self) -> Basis {
        let axes = self.principal_axes();
        let inverse = self.inverse_inertia();
        let free = self.body.freedom()[1];
        let rows = axes.rows.map(|row| row * inverse);
        Basis { rows: std::array::from_fn(|row| axes * rows[row] * free * free.to_array()[row]) }
    }
}
