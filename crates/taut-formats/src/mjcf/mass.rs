//! The masses of bodies, and the fluid drag that follows from them.

use taut_scene::{BodyKind, DragBox, Inertial, Mat3, Pose, Quat, Vec3};

use super::attributes::Attributes;
use super::{Model, WORLD};
use crate::Result;
use crate::robot::inertia::Principal;
use crate::xml::Node;

const INERTIAL_KEYS: &str = "pos quat euler axisangle xyaxes zaxis mass diaginertia fullinertia";

/// A spacer has this share of the mass and the least moment of what it carries: too little to change the motion by much,
/// enough to keep the equations well scaled.
const SPACER_SHARE: f64 = 1e-3;

/// A mass along its principal axes.
#[derive(Clone, Copy, Default)]
struct PrincipalMass {
    mass: f64,
    frame: Pose,
    moments: [f64; 3],
}

impl PrincipalMass {
    /// From a mass that is given in `frame`. Where moments are equal, the axes stay that frame's.
    fn new(inertial: Inertial, frame: Pose) -> Self {
        let (axes, moments) = Principal::frame_of(inertial.inertia);
        Self { mass: inertial.mass, frame: frame * Pose::new(inertial.center, axes), moments }
    }

    fn inertial(self) -> Inertial {
        Inertial { mass: self.mass, center: Vec3::ZERO, inertia: Mat3::diagonal(self.moments) }.transformed(self.frame)
    }

    /// The extents of the even box that has this mass and these moments.
    fn equivalent_box(self) -> Vec3 {
        let sum: f64 = self.moments.iter().sum();
        self.moments.map(|moment| (6.0 * (sum - 2.0 * moment).max(0.0) / self.mass).sqrt()).into()
    }
}

impl Model<'_> {
    pub(super) fn settle_masses(&mut self) -> Result<()> {
        let bodies: Vec<usize> = (1..self.links.len()).filter(|&body| !self.links[body].is_spacer).collect();
        let masses = bodies.iter().map(|&body| self.mass_of(body)).collect::<Result<Vec<_>>>()?;
        let total: f64 = masses.iter().map(|own| own.mass).sum();
        let scale = self
            .compiler
            .of(self.links[WORLD].node)
            .total_mass
            .filter(|_| total > 0.0)
            .map_or(1.0, |wanted| wanted / total);
        self.scene.bodies[WORLD].inertial = Some(Inertial::default());
        for (body, own) in bodies.into_iter().zip(masses) {
            self.scene.bodies[body].inertial = Some(own.inertial().scaled(scale));
            self.links[body].principal = own.frame.rotation;
            if self.options.has_fluid() && own.mass > 0.0 && self.scene.bodies[body].kind == BodyKind::Dynamic {
                self.add_drag(body, own.frame.rotation, own.equivalent_box());
            }
        }
        self.weigh_spacers();
        Ok(())
    }

    fn mass_of(&self, body: usize) -> Result<PrincipalMass> {
        let link = &self.links[body];
        let compiler = self.compiler.of(link.node);
        let given = link.inertial.map(|(node, frame)| self.given_mass(node, frame)).transpose()?;
        let mut own = match (compiler.inertia_from_geoms, given) {
            ("true", _) | ("auto", None) => self.mass_of_geoms(body)?.or(given),
            _ => given,
        }
        .unwrap_or_default();
        own.mass = own.mass.max(compiler.least_mass);
        own.moments = own.moments.map(|moment| moment.max(compiler.least_inertia));
        if !Principal::of(Mat3::diagonal(own.moments)).is_physical() {
            if !compiler.balances_inertia {
                let problem = format!("no real body has the principal moments {:?}", own.moments);
                let node = link.inertial.map_or(link.node, |(node, _)| node);
                return Err(node.error(problem).cure("correct them, or give <compiler balanceinertia=\"true\"/>"));
            }
            own.moments = [own.moments.iter().sum::<f64>() / 3.0; 3];
        }
        Ok(own)
    }

    fn given_mass(&self, node: Node, frame: Pose) -> Result<PrincipalMass> {
        let given = Attributes::of(node).only(INERTIAL_KEYS)?;
        let inertia = match given.get("fullinertia") {
            Some(full) => full.numbers().map(|[xx, yy, zz, xy, xz, yz]| Mat3::symmetric(xx, yy, zz, xy, xz, yz))?,
            None => Mat3::diagonal(given.numbers("diaginertia", [0.0; 3])?),
        };
        let inertial = Inertial { mass: given.require("mass")?.non_negative()?, center: Vec3::ZERO, inertia };
        let own = PrincipalMass::new(inertial, frame * self.compiler.pose(&given)?);
        if own.moments.iter().any(|&moment| moment < 0.0) {
            return Err(node
                .error(format!("the principal moments are {:?}", own.moments))
                .cure("give none below zero"));
        }
        Ok(own)
    }

    fn mass_of_geoms(&self, body: usize) -> Result<Option<PrincipalMass>> {
        let mut parts = Vec::new();
        for geom in self.links[body].geoms.iter().map(|&geom| &self.geoms[geom]) {
            parts.extend(self.geom_mass(geom)?.map(|inertial| (inertial, geom.mount.pose)));
        }
        if let [(inertial, frame)] = parts[..] {
            return Ok(Some(PrincipalMass::new(inertial, frame)));
        }
        let placed = parts.into_iter().map(|(inertial, frame)| inertial.transformed(frame));
        Ok(placed.reduce(|sum, part| sum + part).map(|sum| PrincipalMass::new(sum, Pose::IDENTITY)))
    }

    fn add_drag(&mut self, body: usize, rotation: Quat, size: Vec3) {
        let mut drag = DragBox::new(body, size);
        drag.rotation = rotation;
        drag.density = self.options.density;
        drag.viscosity = self.options.viscosity;
        drag.wind = self.options.wind;
        self.scene.rig.drag_boxes.push(drag);
    }

    fn weigh_spacers(&mut self) {
        let mut carried = vec![Inertial::default(); self.links.len()];
        for (link, body) in self.links.iter().zip(&self.scene.bodies) {
            carried[link.weld] = carried[link.weld] + body.mass_properties().transformed(body.pose);
        }
        for (link, body) in self.links.iter().zip(&mut self.scene.bodies).filter(|(link, _)| link.is_spacer) {
            let Inertial { mass, inertia, .. } = carried[link.weld].scaled(SPACER_SHARE);
            let least = Principal::frame_of(inertia).1.into_iter().fold(f64::INFINITY, f64::min).max(0.0);
            body.inertial = Some(Inertial { mass, inertia: Mat3::diagonal([least; 3]), ..body.mass_properties() });
        }
    }
}
