//! Friction. A pair has that of the geom of higher priority, or else the greater of the two.

use std::cmp::Ordering;

use taut_scene::{Combine, Filter, Material, Vec3};

use super::attributes::Attributes;
use super::filter::Pairs;
use super::geom::Geom;
use super::{Model, WORLD, refuse};
use crate::Result;

#[derive(Clone, Copy)]
pub(super) struct Surface {
    /// Against sliding; then against spinning and rolling, in m.
    friction: [f64; 3],
    /// `condim`: 1 has no friction, 3 has the first, 4 two and 6 all.
    dimensions: u8,
    priority: i32,
}

impl Surface {
    pub fn read(given: &Attributes) -> Result<Self> {
        Self::new(given, given.numbers("friction", [1.0, 0.005, 0.0001])?)
    }

    pub fn of_pair(given: &Attributes) -> Result<Self> {
        let [sliding, across, spinning, rolling, _] = given.numbers("friction", [1.0, 1.0, 0.005, 0.0001, 0.0001])?;
        if sliding != across {
            return refuse(given.require("friction")?, "a pair's friction that differs by direction", "give it twice");
        }
        Self::new(given, [sliding, spinning, rolling])
    }

    fn new(given: &Attributes, friction: [f64; 3]) -> Result<Self> {
        if friction.iter().any(|&coefficient| coefficient < 0.0) {
            return Err(given.require("friction")?.error("this cannot be negative").cure("give zero or more"));
        }
        let dimensions = given.word("condim", "3 1 4 6")?.as_bytes()[0] - b'0';
        Ok(Self { friction, dimensions, priority: given.number("priority", 0.0)? as i32 })
    }

    fn sliding(self) -> f64 {
        if self.dimensions > 1 { self.friction[0] } else { 0.0 }
    }

    /// The coefficient that the two get.
    fn against(self, other: Self) -> f64 {
        match self.priority.cmp(&other.priority) {
            Ordering::Greater => self.sliding(),
            Ordering::Less => other.sliding(),
            Ordering::Equal if self.dimensions.max(other.dimensions) == 1 => 0.0,
            Ordering::Equal => self.friction[0].max(other.friction[0]),
        }
    }
}

impl Model<'_> {
    /// The material of each `solid` geom.
    pub(super) fn materials(&mut self, solid: &[usize], pairs: &Pairs) -> Result<Vec<Material>> {
        let mut surfaces: Vec<Surface> = self.geoms.iter().map(|geom| geom.surface).collect();
        // A geom that touches only in pairs has no other use for its surface.
        for (geoms, &(_, surface)) in pairs {
            for &geom in geoms.iter().filter(|&&geom| self.geoms[geom].filter == Filter::NONE) {
                surfaces[geom] = Surface { priority: i32::MAX, ..surface };
            }
        }
        for (&[a, b], &(node, surface)) in pairs {
            let got = surfaces[a].against(surfaces[b]);
            if got != surface.sliding() {
                let problem = format!(
                    "taut does not support a pair's own friction, here {}, where its geoms have {got}",
                    surface.sliding()
                );
                return Err(node.error(problem).cure("give the geoms that friction, with `priority` if need be"));
            }
        }
        Ok(solid.iter().map(|&geom| self.material(geom, surfaces[geom])).collect())
    }

    fn material(&mut self, geom: usize, surface: Surface) -> Material {
        let mut material = Material::new(surface.friction[0], 0.0);
        material.friction_combine = Combine::Max;
        material.friction_priority = surface.priority;
        material.slippery = surface.dimensions == 1;
        if surface.dimensions <= 3 {
            return material;
        }
        if self.links[self.geoms[geom].mount.body].weld == WORLD {
            let problem = "friction against spinning and rolling is ignored on geoms that do not move";
            self.warn_once(self.geoms[geom].given.node.error(problem).cure("give it to the geoms that roll on them"));
            return material;
        }
        // MuJoCo's coefficients are lengths, and taut's are shares of the lever from the centre of mass to the contact.
        let lever = self.lever(&self.geoms[geom]);
        material.spinning_resistance = surface.friction[1] / lever;
        material.rolling_resistance = if surface.dimensions == 6 { surface.friction[2] / lever } else { 0.0 };
        material
    }

    /// From the centre of mass of a geom's body to its own middle, and on by its least half width.
    fn lever(&self, geom: &Geom) -> f64 {
        let center = self.scene.bodies[geom.mount.body].mass_properties().center;
        let bounds = self.collider(geom).ok().and_then(|collider| collider.geometry.bounds(Default::default()));
        bounds.map_or(f64::INFINITY, |bounds| {
            let Vec3 { x, y, z } = (bounds.max - bounds.min) / 2.0;
            let middle = geom.mount.pose.transform_point((bounds.min + bounds.max) / 2.0);
            ((middle - center).length() + x.min(y).min(z)).max(f64::EPSILON)
        })
    }
}
