//! Tendons. A fixed one is a sum of joint positions, and a spatial one a path, or distance joints where it needs them.

use taut_scene::{AxisId, Geometry, Joint, JointKind, Mount, Obstacle, Pose, Span, Tendon, Transmission};

use super::attributes::{Attributes, finite_numbers};
use super::equality::gathered;
use super::include::Element;
use super::{Model, WORLD, name_or, refuse, unsupported};
use crate::Result;
use crate::xml::{Field, Node};

const TENDON_KEYS: &str = "limited range solreflimit solimplimit solreffriction solimpfriction margin frictionloss \
    springlength width stiffness damping armature actuatorfrclimited actuatorfrcrange";

/// What a tendon's length is made of. It is added to the scene only if something depends on it.
#[derive(Clone)]
pub(super) enum Route {
    Sum(Transmission),
    /// Straight spans. Each that joins two bodies becomes a distance joint, which can have limits and pull on a free body.
    Cords {
        name: String,
        spans: Vec<Span>,
    },
    /// One that acts on the joints that it crosses.
    Path(Vec<Span>),
}

impl Route {
    pub(super) fn is_sum_of_axes(&self) -> bool {
        match self {
            Self::Sum(_) => true,
            Self::Cords { spans, .. } => !spans.iter().any(is_constant),
            Self::Path(_) => false,
        }
    }
}

impl<'d> Model<'d> {
    pub(super) fn read_tendon(&mut self, element: &Element<'d>) -> Result<()> {
        let node = element.node;
        let name = name_or(node, "tendon", self.scene.rig.tendons.len());
        let given = self.defaults.apply(node, "tendon", None)?.only(TENDON_KEYS)?;
        let is_limited = given.range("range", "limited")?.is_some();
        let route = match node.tag() {
            "fixed" => Route::Sum(element.children.iter().map(|term| self.term(term.node)).collect::<Result<_>>()?),
            "spatial" => self.spatial_route(element, &name, is_limited)?,
            _ => return Err(unsupported(node)),
        };
        self.tendons.insert(node, route.clone())?;
        if given.range("actuatorfrcrange", "actuatorfrclimited")?.is_some() {
            let cure = "give it to the actuator, as `forcerange`";
            return refuse(given.require("actuatorfrcrange")?, "a tendon's range of force", cure);
        }
        let amounts = ["stiffness", "damping", "frictionloss", "armature"].map(|key| given.amount(key));
        if !is_limited && amounts.iter().all(|amount| *amount == Ok(0.0)) {
            return Ok(());
        }
        let (transmission, path) = self.length_of(route);
        let mut tendon = Tendon::new(name, transmission);
        tendon.path = path;
        tendon.stiffness = given.amount("stiffness")?;
        tendon.damping = given.amount("damping")?;
        tendon.rest = self.rest_length(&given, &tendon)?;
        self.constrain(&given, &tendon)?;
        self.scene.rig.tendons.push(tendon);
        Ok(())
    }

    fn term(&self, node: Node) -> Result<(AxisId, f64)> {
        let given = Attributes::of(node).only("joint coef")?;
        Ok((self.find_axis(given.require("joint")?)?, given.require("coef")?.number()?))
    }

    fn spatial_route(&self, element: &Element<'d>, name: &str, is_limited: bool) -> Result<Route> {
        let mut spans = Vec::new();
        let mut weight = 1.0;
        let mut last_site = None;
        let mut obstacle = None;
        for node in element.children.iter().map(|child| child.node) {
            match node.tag() {
                "site" => {
                    let site = self.sites.find(node.require_attribute("site")?)?.0;
                    if let Some(from) = last_site.replace(site) {
                        let mut span = Span::new(from, site);
                        span.obstacle = obstacle.take();
                        span.weight = weight;
                        spans.push(span);
                    }
                }
                "geom" if last_site.is_some() && obstacle.is_none() => obstacle = Some(self.obstacle(node)?),
                "pulley" if obstacle.is_none() => {
                    weight = 1.0 / node.require_attribute("divisor")?.positive()?;
                    last_site = None;
                }
                "geom" | "pulley" => {
                    return Err(node.error("a <geom> must lie between two sites").cure("add a <site>"));
                }
                _ => return Err(unsupported(node)),
            }
        }
        if spans.is_empty() || obstacle.is_some() {
            return Err(element.node.error("a spatial tendon runs between sites").cure("start and end with a <site>"));
        }
        let is_loose = spans.iter().any(|span| self.joins_free_bodies(span));
        if spans.iter().all(|span| span.obstacle.is_none()) && (spans.len() == 1 || is_limited || is_loose) {
            return Ok(Route::Cords { name: format!("{name}#length"), spans });
        }
        if is_loose {
            let problem = "taut does not support a tendon that wraps and pulls on a free body";
            return Err(element.node.error(problem).cure("give that body three slides and a ball joint"));
        }
        Ok(Route::Path(spans))
    }

    fn joins_free_bodies(&self, span: &Span) -> bool {
        let free_root = |mount: Mount| {
            let mut line =
                std::iter::successors(Some(mount.body), |&body| (body != WORLD).then_some(self.links[body].parent));
            line.find(|&body| self.links[body].joint.is_none() && self.links[body].weld != WORLD)
        };
        let mut others = span.obstacle.map(|obstacle| obstacle.mount).into_iter().chain([span.ends[1]]);
        others.any(|mount| free_root(mount) != free_root(span.ends[0]))
    }

    fn obstacle(&self, node: Node) -> Result<Obstacle> {
        let given = Attributes::of(node).only("geom sidesite")?;
        let name = given.require("geom")?;
        let geom = &self.geoms[*self.geom_names.find(name)?];
        let Some(Geometry::Sphere { radius } | Geometry::Cylinder { radius, .. }) = geom.shape else {
            return Err(name.error("a tendon cannot wrap around this").cure("name a sphere or a cylinder"));
        };
        let mut obstacle = Obstacle::new(geom.mount, radius);
        obstacle.is_cylinder = matches!(geom.shape, Some(Geometry::Cylinder { .. }));
        let Some(side) = given.get("sidesite") else { return Ok(obstacle) };
        let site = self.sites.find(side)?.0;
        let place = |mount: Mount| self.scene.bodies[mount.body].pose.transform_point(mount.pose.position);
        if (place(site) - place(geom.mount)).length() < radius {
            return refuse(side, "tendons that are kept inside a geom", "put the side site outside it");
        }
        obstacle.side = Some(site);
        Ok(obstacle)
    }

    /// What makes up the length of the tendon that an attribute names.
    pub(super) fn find_tendon(&mut self, name: Field) -> Result<(Transmission, Vec<Span>)> {
        Ok(self.length_of(self.tendons.find(name)?.clone()))
    }

    /// The same, where only a sum of joint positions will do.
    pub(super) fn find_plain_tendon(&mut self, name: Field) -> Result<Transmission> {
        match self.find_tendon(name)? {
            (terms, path) if path.is_empty() => Ok(terms),
            _ => refuse(name, "a tendon that bends here", "name a fixed one, or one between two sites"),
        }
    }

    fn length_of(&mut self, route: Route) -> (Transmission, Vec<Span>) {
        let (name, spans) = match route {
            Route::Sum(terms) => return (terms, Vec::new()),
            Route::Path(spans) => return (Vec::new(), spans),
            Route::Cords { name, spans } => (name, spans),
        };
        let (constant, cords): (Vec<Span>, _) = spans.into_iter().partition(is_constant);
        let terms = cords.iter().enumerate().map(|(index, span)| {
            let name = if index == 0 { name.clone() } else { format!("{name}{}", index + 1) };
            (AxisId { joint: self.cord(name, span.ends), axis: 0 }, span.weight)
        });
        (terms.collect(), constant)
    }

    /// The distance joint of this name, which is added if it is new.
    fn cord(&mut self, name: String, [from, to]: [Mount; 2]) -> usize {
        self.scene.joint_index(&name).unwrap_or_else(|| {
            let mut joint = Joint::new(name, JointKind::Distance, Some(from.body), to.body);
            joint.parent_frame = from.pose;
            joint.child_frame = to.pose;
            joint.collide = true;
            self.scene.joints.push(joint);
            self.scene.joints.len() - 1
        })
    }

    /// A transmission's length in the file's own pose.
    pub(super) fn reference_length(&self, terms: &Transmission) -> f64 {
        terms.iter().map(|&(id, coefficient)| coefficient * self.reference(id)).sum()
    }

    /// By default it is the length at which the joints' own springs rest.
    fn rest_length(&self, given: &Attributes, tendon: &Tendon) -> Result<[f64; 2]> {
        if let Some(field) = given.get("springlength") {
            match finite_numbers(field)?[..] {
                [-1.0] | [-1.0, -1.0] => {}
                [length] => return Ok([length; 2]),
                [shortest, longest] if shortest <= longest => return Ok([shortest, longest]),
                _ => return Err(field.error("this is no length or range").cure("give one number, or two in order")),
            }
        }
        let states = self.states_at(|coordinate| coordinate.spring_rest);
        let length = tendon.transmission.iter().map(|&(id, coefficient)| {
            let joint = &self.scene.joints[id.joint];
            let [parent, child] = [joint.parent.unwrap_or(WORLD), joint.child].map(|body| states[body].pose);
            let own = self.coordinates.iter().find(|coordinate| coordinate.joint == Some(id.joint));
            coefficient * own.map_or_else(|| joint.offset(parent, child).position.length(), |own| own.spring_rest)
        });
        let of_path = tendon.path.iter().map(|span| span.weight * span.length(|body| states[body].pose));
        Ok([length.chain(of_path).sum(); 2])
    }

    /// Gives a tendon's limits, friction and armature to its one axis. Limits on several become a coupling with play.
    fn constrain(&mut self, given: &Attributes, tendon: &Tendon) -> Result<()> {
        let constant: f64 = tendon.path.iter().map(|span| span.weight * span.length(|_| Pose::IDENTITY)).sum();
        let range = given.range("range", "limited")?.map(|range| range.map(|length| length - constant));
        let terms = gathered(tendon.transmission.iter().copied());
        let [(id, coefficient)] = terms[..] else {
            for key in ["frictionloss", "armature"] {
                let what = format!("{key} on a tendon that bends or spans several joints");
                given.forbid(key, &what, "give it to the joints")?;
            }
            return match range {
                None => Ok(()),
                Some(range) if tendon.path.iter().all(is_constant) => {
                    self.keep_within(given.node, "limits over", &terms, range)
                }
                Some(_) => refuse(given.require("range")?, "limits on a tendon that wraps", "limit the joints"),
            };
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

/// Whether a span's length never changes.
fn is_constant(span: &Span) -> bool {
    span.obstacle.is_none() && span.ends[0].body == span.ends[1].body
}
