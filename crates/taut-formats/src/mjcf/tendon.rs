//! Tendons. A fixed one is a sum of joint positions, and a straight one between two sites a distance joint.

use taut_scene::{AxisId, Joint, JointKind, Mount, Tendon, Transmission};

use super::attributes::{Attributes, finite_numbers};
use super::include::Element;
use super::{Model, name_or, refuse, unsupported};
use crate::xml::{Field, Node};
use crate::{Diagnostic, Result};

const TENDON_KEYS: &str = "limited range solreflimit solimplimit solreffriction solimpfriction margin frictionloss \
    springlength width stiffness damping armature actuatorfrclimited actuatorfrcrange";

/// What a tendon's length is made of. It is added to the scene only if something depends on it.
#[derive(Clone)]
pub(super) enum Route<'d> {
    Sum(Transmission),
    Straight {
        name: String,
        ends: [Mount; 2],
    },
    /// The element at which it leaves a straight line.
    Bent(Node<'d>),
}

fn refuse_bent(node: Node) -> Diagnostic {
    let what = match node.tag() {
        "geom" => "tendons that wrap around geoms",
        "pulley" => "pulleys",
        _ => "spatial tendons through more than two sites",
    };
    node.error(format!("taut does not support {what}")).cure("use a <fixed> tendon over the joints that it crosses")
}

impl<'d> Model<'d> {
    pub(super) fn read_tendon(&mut self, element: &Element<'d>) -> Result<()> {
        let node = element.node;
        let name = name_or(node, "tendon", self.scene.rig.tendons.len());
        let route = match node.tag() {
            "fixed" => Route::Sum(element.children.iter().map(|term| self.term(term.node)).collect::<Result<_>>()?),
            "spatial" => self.spatial_route(element, &name)?,
            _ => return Err(unsupported(node)),
        };
        self.tendons.insert(node, route.clone())?;
        let given = self.defaults.apply(node, "tendon", None)?.only(TENDON_KEYS)?;
        if given.range("actuatorfrcrange", "actuatorfrclimited")?.is_some() {
            let cure = "give it to the actuator, as `forcerange`";
            return refuse(given.require("actuatorfrcrange")?, "a tendon's range of force", cure);
        }
        let amounts = ["stiffness", "damping", "frictionloss", "armature"].map(|key| given.amount(key));
        let is_inert = amounts.iter().all(|amount| *amount == Ok(0.0)) && given.range("range", "limited")?.is_none();
        if is_inert {
            return Ok(());
        }
        let mut tendon = Tendon::new(name, self.transmission(route)?);
        tendon.stiffness = given.amount("stiffness")?;
        tendon.damping = given.amount("damping")?;
        tendon.rest = self.rest_length(&given, &tendon.transmission)?;
        self.constrain(&given, &tendon.transmission)?;
        self.scene.rig.tendons.push(tendon);
        Ok(())
    }

    fn term(&self, node: Node) -> Result<(AxisId, f64)> {
        let given = Attributes::of(node).only("joint coef")?;
        Ok((self.find_axis(given.require("joint")?)?, given.require("coef")?.number()?))
    }

    fn spatial_route(&self, element: &Element<'d>, name: &str) -> Result<Route<'d>> {
        let nodes: Vec<Node> = element.children.iter().map(|child| child.node).collect();
        if let Some(&bend) = nodes.iter().find(|node| node.tag() != "site").or(nodes.get(2)) {
            return Ok(Route::Bent(bend));
        }
        let [first, second] = nodes[..] else {
            return Err(element.node.error("a spatial tendon runs between sites").cure("give two <site>s"));
        };
        let [first, second] = [first, second].map(|node| self.sites.find(node.require_attribute("site")?));
        Ok(Route::Straight { name: format!("{name}#length"), ends: [first?.0, second?.0] })
    }

    /// The length of the tendon that an attribute names.
    pub(super) fn find_tendon(&mut self, name: Field) -> Result<Transmission> {
        self.transmission(self.tendons.find(name)?.clone())
    }

    fn transmission(&mut self, route: Route) -> Result<Transmission> {
        let (name, [from, to]) = match route {
            Route::Sum(terms) => return Ok(terms),
            Route::Bent(node) => return Err(refuse_bent(node)),
            Route::Straight { name, ends } => (name, ends),
        };
        let joint = self.scene.joint_index(&name).unwrap_or_else(|| {
            let mut joint = Joint::new(name, JointKind::Distance, Some(from.body), to.body);
            joint.parent_frame = from.pose;
            joint.child_frame = to.pose;
            joint.collide = true;
            self.scene.joints.push(joint);
            self.scene.joints.len() - 1
        });
        Ok(vec![(AxisId { joint, axis: 0 }, 1.0)])
    }

    /// A transmission's length in the file's own pose.
    pub(super) fn reference_length(&self, terms: &Transmission) -> f64 {
        terms.iter().map(|&(id, coefficient)| coefficient * self.reference(id)).sum()
    }

    /// By default it is the length at which the joints' own springs rest.
    fn rest_length(&self, given: &Attributes, terms: &Transmission) -> Result<[f64; 2]> {
        if let Some(field) = given.get("springlength") {
            match finite_numbers(field)?[..] {
                [-1.0] | [-1.0, -1.0] => {}
                [length] => return Ok([length; 2]),
                [shortest, longest] if shortest <= longest => return Ok([shortest, longest]),
                _ => return Err(field.error("this is no length or range").cure("give one number, or two in order")),
            }
        }
        let states = self.states_at(|coordinate| coordinate.spring_rest);
        let length = terms.iter().map(|&(id, coefficient)| {
            let joint = &self.scene.joints[id.joint];
            let [parent, child] = [joint.parent.unwrap_or(super::WORLD), joint.child].map(|body| states[body].pose);
            let own = self.coordinates.iter().find(|coordinate| coordinate.joint == Some(id.joint));
            coefficient * own.map_or_else(|| joint.offset(parent, child).position.length(), |own| own.spring_rest)
        });
        Ok([length.sum(); 2])
    }

    /// Gives a tendon's limits, friction and armature to its one axis.
    fn constrain(&mut self, given: &Attributes, terms: &Transmission) -> Result<()> {
        let range = given.range("range", "limited")?;
        let (id, coefficient) = match terms[..] {
            [(id, coefficient)] if coefficient != 0.0 => (id, coefficient),
            _ if range.is_some() => {
                return refuse(given.require("range")?, "limits on a tendon over several joints", "limit the joints");
            }
            _ => {
                return ["frictionloss", "armature"].into_iter().try_for_each(|key| {
                    given.forbid(key, &format!("{key} on a tendon over several joints"), "give it to the joints")
                });
            }
        };
        let axis = &mut self.scene.joints[id.joint].axes[id.axis];
        if let Some([a, b]) = range.map(|range| range.map(|length| length / coefficient)) {
            axis.lower = axis.lower.max(a.min(b));
            axis.upper = axis.upper.min(a.max(b));
        }
        axis.friction += given.amount("frictionloss")? * coefficient.abs();
        axis.armature += given.amount("armature")? * coefficient * coefficient;
        Ok(())
    }
}
