//! Friction.
//!
//! In MuJoCo a pair has the friction of the geom of higher priority, or else the greater of the two. In taut each surface
//! asks for the greater or the lesser, and the greater wins. That covers the usual models, and the rest get a warning.

use std::collections::{BTreeMap, BTreeSet};

use taut_scene::{Combine, Filter, FilterRule, Material, Vec3};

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
    priority: i64,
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
        Ok(Self { friction, dimensions, priority: given.number("priority", 0.0)? as i64 })
    }

    fn sliding(self) -> f64 {
        if self.dimensions > 1 { self.friction[0] } else { 0.0 }
    }

    /// The coefficient that MuJoCo gives the two.
    fn against(self, other: Self) -> f64 {
        match self.priority.cmp(&other.priority) {
            std::cmp::Ordering::Greater => self.sliding(),
            std::cmp::Ordering::Less => other.sliding(),
            _ if self.dimensions.max(other.dimensions) == 1 => 0.0,
            _ => self.friction[0].max(other.friction[0]),
        }
    }
}

/// Two geoms that may touch, and the coefficient that MuJoCo gives them.
type Meeting = ([usize; 2], f64);

impl Model<'_> {
    /// The material of each `solid` geom.
    pub(super) fn materials(&mut self, solid: &[usize], pairs: &Pairs) -> Vec<Material> {
        let mut surfaces: Vec<Surface> = self.geoms.iter().map(|geom| geom.surface).collect();
        for (geoms, &surface) in pairs {
            // The surface of a geom that touches only in pairs is never used.
            geoms
                .iter()
                .filter(|&&geom| self.geoms[geom].filter == Filter::NONE)
                .for_each(|&geom| surfaces[geom] = surface);
        }
        let like = self.first_alike(solid, &surfaces);
        let meetings = self.meetings(&like, &surfaces, pairs);
        let greater = |[a, b]: [usize; 2]| surfaces[a].sliding().max(surfaces[b].sliding());
        let lesser = |[a, b]: [usize; 2]| surfaces[a].sliding().min(surfaces[b].sliding());
        let yielding: BTreeSet<usize> =
            meetings.iter().filter(|&&(geoms, wanted)| wanted < greater(geoms)).flat_map(|meeting| meeting.0).collect();
        for (geoms, wanted) in meetings {
            let got = if geoms.iter().all(|geom| yielding.contains(geom)) { lesser(geoms) } else { greater(geoms) };
            if got != wanted {
                let [own, other] = geoms.map(|geom| self.geoms[geom].given.node);
                let problem = "taut has no priorities, so some pairs of geoms do not get MuJoCo's friction";
                let value = format!("{got} in place of {wanted}, against geom {:?}", other.name());
                self.warn_once(
                    own.error(problem).value(value).cure("give both the friction that the pair should have"),
                );
            }
        }
        let rule = |geom: usize| if yielding.contains(&like[&geom]) { Combine::Min } else { Combine::Max };
        solid.iter().map(|&geom| self.material(geom, surfaces[geom], rule(geom))).collect()
    }

    /// For each geom, the first that has the same surface and masks, and like it does or does not move.
    fn first_alike(&self, solid: &[usize], surfaces: &[Surface]) -> BTreeMap<usize, usize> {
        let mut firsts = BTreeMap::new();
        let alike = solid.iter().map(|&index| {
            let Surface { friction, dimensions, priority } = surfaces[index];
            let key = (friction[0].to_bits(), dimensions, priority, self.geoms[index].filter, self.is_still(index));
            (index, *firsts.entry(key).or_insert(index))
        });
        alike.collect()
    }

    fn is_still(&self, geom: usize) -> bool {
        self.links[self.geoms[geom].mount.body].weld == WORLD
    }

    fn meetings(&self, like: &BTreeMap<usize, usize>, surfaces: &[Surface], pairs: &Pairs) -> Vec<Meeting> {
        let firsts: BTreeSet<usize> = like.values().copied().collect();
        let mut meetings: Vec<Meeting> =
            pairs.iter().map(|(geoms, surface)| (geoms.map(|geom| like[&geom]), surface.sliding())).collect();
        for &a in &firsts {
            let meets = |&&b: &&usize| {
                self.geoms[a].filter.touches(self.geoms[b].filter, FilterRule::Either)
                    && !(self.is_still(a) && self.is_still(b))
            };
            meetings.extend(firsts.range(..a).filter(meets).map(|&b| ([a, b], surfaces[a].against(surfaces[b]))));
        }
        meetings
    }

    fn material(&mut self, geom: usize, surface: Surface, rule: Combine) -> Material {
        let mut material = Material::new(surface.sliding(), 0.0);
        material.friction_combine = rule;
        if surface.dimensions <= 3 {
            return material;
        }
        if self.is_still(geom) {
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
