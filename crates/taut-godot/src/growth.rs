//! The resource `TautGrowth`.

use std::sync::Arc;

use godot::classes::Mesh;
use godot::prelude::*;
use taut_hair::{Groom, Growth, Scalp};

use crate::space::widened;
use crate::{Result, meshes};

/// Describes a groom that is grown when it loads, and needs no file.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct TautGrowth {
    #[export(range = (1.0, 20000.0, or_greater))]
    #[init(val = 1000)]
    strands: u32,
    #[export(range = (2.0, 64.0, or_greater))]
    #[init(val = 16)]
    points: u32,
    #[export(range = (0.001, 1.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = 0.1)]
    length: f64,
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 0.2)]
    variation: f64,
    #[export]
    seed: i64,

    #[export_group(name = "Scalp")]
    #[export]
    mesh: Option<Gd<Mesh>>,
    #[export(range = (0.001, 1.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = 0.1)]
    sphere: f64,
    #[export]
    #[init(val = Vector3::UP)]
    crown: Vector3,
    #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
    #[init(val = std::f64::consts::PI)]
    spread: f64,
    #[export]
    strip: Vector3,

    #[export_group(name = "Style")]
    #[export]
    comb: Vector3,
    #[export]
    gather: Vector3,
    #[export(range = (0.0, 0.1, 0.001, or_greater, suffix = "m"))]
    #[init(val = 0.01)]
    lift: f64,
}

/// A [`TautGrowth`] as it was at one moment.
#[derive(Clone, PartialEq)]
pub struct Plan {
    growth: Growth,
    pub mesh: Option<Gd<Mesh>>,
}

impl TautGrowth {
    pub fn plan(&self) -> Plan {
        let unless_zero = |vector: Vector3| (vector != Vector3::ZERO).then(|| widened(vector).into());
        let mut growth = Growth::new(Scalp::Sphere(self.sphere), self.strands as usize, self.length);
        growth.points = self.points as usize;
        growth.variation = self.variation;
        growth.seed = self.seed as u64;
        growth.crown = widened(self.crown).into();
        growth.spread = self.spread;
        growth.strip = unless_zero(self.strip);
        growth.comb = widened(self.comb).into();
        growth.gather = unless_zero(self.gather);
        growth.lift = self.lift;
        Plan { growth, mesh: self.mesh.clone() }
    }
}

impl Plan {
    pub fn grow(&self) -> Result<Groom> {
        let mut growth = self.growth.clone();
        crate::ribbons::check_size(growth.strands, growth.strands.saturating_mul(growth.points))?;
        if let Some(mesh) = &self.mesh {
            growth.scalp = Scalp::Mesh(Arc::new(meshes::triangles(mesh)?.0));
        }
        Ok(growth.grow()?)
    }
}
