//! Equalities. They become joints and couplings.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use taut_scene::{AxisId, BodyKind, Coupling, Joint, JointKind, Mount, Pose, Quat, Softness, Transmission};

use super::attributes::Attributes;
use super::{Model, WORLD, name_or, refuse, unsupported};
use crate::Result;
use crate::xml::{Node, OrDefault};

const EQUALITY_KEYS: &str = "active solref solimp body1 body2 site1 site2 anchor relpose torquescale joint1 joint2 \
    tendon1 tendon2 polycoef";

/// The most bodies that the engine's couplings reach.
const MAX_COUPLED_BODIES: usize = 4;

impl<'d> Model<'d> {
    pub(super) fn read_equality(&mut self, node: Node<'d>) -> Result<()> {
        if !matches!(node.tag(), "connect" | "weld" | "joint" | "tendon") {
            return Err(unsupported(node));
        }
        let given = self.defaults.apply(node, "equality", None)?.only(EQUALITY_KEYS)?;
        match node.tag() {
            _ if !(self.options.has_equalities && given.flag("active", true)?) => Ok(()),
            "connect" => self.tie(&given, JointKind::Ball),
            "weld" if given.number("torquescale", 1.0)? == 0.0 => self.tie(&given, JointKind::Ball),
            "weld" => self.tie(&given, JointKind::Weld),
            _ => self.couple(&given),
        }
    }

    /// The two frames that a connect or a weld holds together.
    fn tied_frames(&self, given: &Attributes) -> Result<[Mount; 2]> {
        if let Some(first) = given.get("site1") {
            return Ok([self.sites.find(first)?.0, self.sites.find(given.require("site2")?)?.0]);
        }
        let first = *self.bodies.find(given.require("body1")?)?;
        let second = given.get("body2").parse_or(WORLD, |name| self.bodies.find(name).copied())?;
        let anchor = Pose::at(given.numbers("anchor", [0.0; 3])?);
        let between = self.scene.bodies[first].pose.to_local(self.scene.bodies[second].pose);
        let [x, y, z, rotation @ ..] = given.numbers("relpose", [0.0; 7])?;
        let [on_first, on_second] = match (given.node.tag(), Quat::from(rotation).normalized()) {
            ("connect", _) => [anchor, between.to_local(anchor)],
            (_, Some(rotation)) => [Pose::new([x, y, z], rotation), anchor],
            (_, None) => [between * anchor, anchor],
        };
        Ok([Mount { body: first, pose: on_first }, Mount { body: second, pose: on_second }])
    }

    fn tie(&mut self, given: &Attributes, kind: JointKind) -> Result<()> {
        let [child, parent] = self.tied_frames(given)?;
        if child.body == parent.body {
            return Err(given.node.error("this ties a body to itself").cure("name two different bodies"));
        }
        let name = format!("{}#{}", name_or(given.node, "equality", self.scene.joints.len()), given.node.tag());
        let mut joint = Joint::new(name, kind, Some(parent.body), child.body);
        joint.parent_frame = parent.pose;
        joint.child_frame = child.pose;
        joint.collide = true;
        // What a mocap body pulls must still stop at an obstacle.
        if [child, parent].iter().any(|end| self.scene.bodies[end.body].kind == BodyKind::Kinematic) {
            joint.softness = Some(softness(given)?);
        }
        self.scene.joints.push(joint);
        Ok(())
    }

    /// y − y₀ = a₀ + a₁ (x − x₀), for two joints or two tendons, or y − y₀ = a₀ for one.
    fn couple(&mut self, given: &Attributes) -> Result<()> {
        let [constant, ratio, higher @ ..] = given.numbers("polycoef", [0.0, 1.0, 0.0, 0.0, 0.0])?;
        let kind = given.node.tag();
        let leader = given.get(&format!("{kind}2"));
        if leader.is_some() && higher != [0.0; 3] {
            return refuse(given.require("polycoef")?, "couplings that are not linear", "give two coefficients");
        }
        let mut terms = Transmission::new();
        for (name, factor) in [(given.require(&format!("{kind}1"))?, 1.0)].into_iter().chain(leader.zip(Some(-ratio))) {
            let own = if kind == "joint" { vec![(self.find_axis(name)?, 1.0)] } else { self.find_plain_tendon(name)? };
            terms.extend(own.into_iter().map(|(id, coefficient)| (id, factor * coefficient)));
        }
        let terms = gathered(terms);
        let total = self.reference_length(&terms) + constant;
        if let [(id, coefficient)] = terms[..] {
            let axis = &mut self.scene.joints[id.joint].axes[id.axis];
            axis.lower = total / coefficient;
            axis.upper = axis.lower;
            return Ok(());
        }
        self.keep_within(given.node, "an equality of", &terms, [total; 2])
    }

    /// Couples the terms of a sum, none of which is zero. `what` names the element in a refusal.
    pub(super) fn keep_within(&mut self, node: Node, what: &str, terms: &Transmission, range: [f64; 2]) -> Result<()> {
        let joints = terms.iter().map(|term| &self.scene.joints[term.0.joint]);
        let bodies: BTreeSet<usize> = joints.flat_map(|joint| [joint.parent.unwrap_or(WORLD), joint.child]).collect();
        let coupling = Coupling::of_sum(terms, range).filter(|_| bodies.len() <= MAX_COUPLED_BODIES);
        self.scene.couplings.push(coupling.ok_or_else(|| {
            let problem = format!("taut does not support {what} {} joints on {} bodies", terms.len(), bodies.len());
            node.error(problem).cure("couple up to three joints, on up to four bodies")
        })?);
        Ok(())
    }
}

/// Adds up the terms that have one axis, and leaves out those that come to zero.
pub(super) fn gathered(terms: impl IntoIterator<Item = (AxisId, f64)>) -> Transmission {
    let mut sums = Transmission::new();
    for (id, coefficient) in terms {
        match sums.iter_mut().find(|term| term.0 == id) {
            Some(term) => term.1 += coefficient,
            None => sums.push((id, coefficient)),
        }
    }
    sums.retain(|term| term.1 != 0.0);
    sums
}

/// `solref` is a time constant 1 / (ζ ω) and the damping ratio ζ, or else −ω² and −2 ζ ω.
fn softness(given: &Attributes) -> Result<Softness> {
    let (omega, damping_ratio) = match given.numbers("solref", [0.02, 1.0])? {
        [time, ratio] if time > 0.0 && ratio > 0.0 => (1.0 / (time * ratio), ratio),
        [stiffness, damping] if stiffness < 0.0 && damping <= 0.0 => {
            ((-stiffness).sqrt(), -damping / (2.0 * (-stiffness).sqrt()))
        }
        _ => return Err(given.require("solref")?.error("this is no spring").cure("give two numbers of one sign")),
    };
    Ok(Softness { frequency: omega / TAU, damping_ratio })
}
