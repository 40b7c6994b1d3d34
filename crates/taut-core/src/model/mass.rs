//! Mass, given outright or summed over colliders.

use super::Collider;
use crate::math::{Num, Sym3};
use crate::{Error, Quat, Real, Vec3, check};

/// A body's mass and how it is spread, in the body's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mass {
    #[doc(hidden)]
    pub total: f64,
    #[doc(hidden)]
    pub center: Vec3<f64>,
    /// About the centre.
    #[doc(hidden)]
    pub inertia: Sym3<f64>,
}

impl Mass {
    /// For a dynamic body that nothing has given a mass.
    #[doc(hidden)]
    pub const STAND_IN: Self = Self {
        total: 1.0,
        center: Vec3::splat(0.0),
        inertia: Sym3 { diagonal: Vec3::splat(0.1), xy: 0.0, xz: 0.0, yz: 0.0 },
    };

    /// A mass in kg at the body's origin, with these moments of inertia about its axes, in kg·m².
    pub fn new(mass: Real, moments: impl Into<Vec3>) -> Self {
        Self { total: mass as f64, center: Vec3::default(), inertia: Sym3::from_diagonal(moments.into().to_f64()) }
    }

    /// Moves the centre of mass, in m. The moments are about it.
    pub fn with_center(self, center: impl Into<Vec3>) -> Self {
        Self { center: center.into().to_f64(), ..self }
    }

    /// Sets the entries off the inertia tensor's diagonal, in kg·m², signed as in URDF and SDFormat.
    pub fn with_products(self, xy: Real, xz: Real, yz: Real) -> Self {
        Self { inertia: Sym3 { xy: xy as f64, xz: xz as f64, yz: yz as f64, ..self.inertia }, ..self }
    }

    /// The mass, in kg.
    pub fn total(&self) -> Real {
        self.total as Real
    }

    /// The centre of mass, in m.
    pub fn center(&self) -> Vec3 {
        self.center.to_real()
    }

    /// The inertia tensor about the centre of mass, in kg·m².
    pub fn inertia(&self) -> [[Real; 3]; 3] {
        [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| (self.inertia * axis.to_f64()).to_real().to_array())
    }

    /// The principal moments and axes. Moments that differ only by rounding are made equal, so that a cube or a ball
    /// takes the short paths for bodies that do not tumble.
    #[doc(hidden)]
    pub fn principal(&self) -> (Vec3<f64>, Quat<f64>) {
        let (moments, axes) = self.inertia.principal();
        if moments.max_part() - moments.min_part() <= 8.0 * Real::EPSILON as f64 * moments.max_part() {
            return (Vec3::splat(moments.x), Quat::IDENTITY.to_f64());
        }
        (moments, axes)
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        // Past these, the solver's products would leave f32's range.
        const USABLE: std::ops::RangeInclusive<f64> = 1e-24..=1e24;
        check::finite_vector("centre of mass", self.center, "m")?;
        if !USABLE.contains(&self.total) {
            let cure = "give a finite mass above zero (1e-24 to 1e24 kg)";
            return Err(Error::invalid("mass", format_args!("{} kg", self.total as Real), cure));
        }
        let (moments, _) = self.inertia.principal();
        let finite = Vec3::new(self.inertia.xy, self.inertia.xz, self.inertia.yz).is_finite();
        if !finite || !moments.to_array().iter().all(|moment| USABLE.contains(moment)) {
            let value = format!("a tensor with principal moments {} kg·m²", moments.to_real());
            return Err(Error::invalid("inertia", value, "give finite moments above zero (1e-24 to 1e24 kg·m²)"));
        }
        Ok(())
    }
}

/// A running total over a body's colliders.
#[derive(Default)]
pub struct MassSum(Option<Mass>);

impl MassSum {
    pub fn add(&mut self, collider: &Collider) {
        let mut unit = collider.shape.mass_properties();
        let mut density = collider.properties.density as f64;
        if let Some(mass) = collider.properties.given_mass.filter(|_| unit.volume == 0.0) {
            unit = collider.shape.shell_properties();
            density = mass as f64 * unit.volume.reciprocal_or_zero();
        }
        if collider.properties.role.sensor || unit.volume * density <= 0.0 {
            return;
        }
        let pose = collider.properties.pose.to_f64();
        let inertia = unit.inertia.scaled(density).rotated(pose.rotation);
        let part = Mass { total: unit.volume * density, center: pose.transform(unit.centre), inertia };
        self.0 = Some(self.0.map_or(part, |sum| join(sum, part)));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn total(self) -> Mass {
        self.0.unwrap_or(Mass::STAND_IN)
    }
}

/// The parallel-axis theorem: I = Ia + Ib + μ (|d|² − d dᵀ), with μ the reduced mass and d between the centres.
fn join(a: Mass, b: Mass) -> Mass {
    let total = a.total + b.total;
    let d = b.center - a.center;
    let diagonal = Vec3::splat(d.length_squared()) - d.scaled(d);
    let apart = Sym3 { diagonal, xy: -d.x * d.y, xz: -d.x * d.z, yz: -d.y * d.z }.scaled(a.total * b.total / total);
    Mass { total, center: a.center + d * (b.total / total), inertia: a.inertia + b.inertia + apart }
}
