//! Joints. Where a body has several, light spacers lie between them, so that each stays a joint with its own name.

use taut_scene::{Axis, AxisId, Body, Inertial, JointKind, Pose, Quat, Spring, Stiffness, Vec3};

use super::attributes::Attributes;
use super::body::{Link, Member};
use super::{Model, WORLD, name_or, refuse};
use crate::Result;
use crate::robot::z_along;
use crate::xml::{Field, Node, OrDefault};

const JOINT_KEYS: &str = "type pos axis springdamper limited actuatorfrclimited solreflimit solimplimit solreffriction \
    solimpfriction stiffness range actuatorfrcrange actuatorgravcomp margin ref springref armature damping frictionloss";

/// One of MuJoCo's joints.
#[derive(Clone, Copy)]
pub(super) struct Coordinate {
    /// The body that it moves.
    pub body: usize,
    /// The scene's joint; `None` for a free joint.
    pub joint: Option<usize>,
    /// For a hinge or a slide, `ref` and `springref`, in rad or m.
    pub reference: f64,
    pub spring_rest: f64,
}

/// A joint before it is added.
struct Draft<'d> {
    given: Attributes<'d>,
    /// `None` is a free joint.
    kind: Option<JointKind>,
    /// In the body's frame.
    frame: Pose,
}

impl<'d> Model<'d> {
    fn draft(&self, member: &Member<'_, 'd>) -> Result<Draft<'d>> {
        let node = member.element.node;
        if node.tag() == "freejoint" {
            let given = Attributes::of(node).only("align")?;
            given.word("align", "auto false")?;
            return Ok(Draft { given, kind: None, frame: Pose::IDENTITY });
        }
        let given = self.defaults.apply(node, "joint", member.class)?.only(JOINT_KEYS)?;
        let anchor = member.frame.transform_point(given.numbers("pos", [0.0; 3])?.into());
        let kind = match given.word("type", "hinge slide ball free")? {
            "hinge" => JointKind::Hinge,
            "slide" => JointKind::Slider,
            "ball" => return Ok(Draft { given, kind: Some(JointKind::Ball), frame: Pose::at(anchor) }),
            _ => return Ok(Draft { given, kind: None, frame: Pose::IDENTITY }),
        };
        let axis = member.frame.rotation.rotate(given.get("axis").parse_or(Vec3::Z, Field::direction)?);
        Ok(Draft { given, kind: Some(kind), frame: Pose::at(anchor) * z_along(axis) })
    }

    /// Adds a body that has joints, and returns its index.
    pub(super) fn add_jointed(
        &mut self,
        body: Body,
        node: Node<'d>,
        mut parent: usize,
        joints: &[&Member<'_, 'd>],
    ) -> Result<usize> {
        let mut drafts = joints.iter().map(|member| self.draft(member)).collect::<Result<Vec<_>>>()?;
        // A slide is the same wherever it is anchored, and is solved best with no lever to the next joint.
        let pivot = drafts.iter().find(|draft| draft.kind != Some(JointKind::Slider)).map(|draft| draft.frame.position);
        for draft in drafts.iter_mut().filter(|draft| draft.kind == Some(JointKind::Slider)) {
            draft.frame.position = pivot.unwrap_or_default();
        }
        let weld = self.links.len() + drafts.len() - 1;
        let parent_weld = self.links[parent].weld;
        for (place, draft) in drafts.iter().enumerate() {
            let name = name_or(draft.given.node, "joint", self.coordinates.len());
            let mut own = body.clone();
            let next = drafts.get(place + 1);
            if let Some(next) = next {
                own.name = format!("{}#{name}", body.name);
                own.inertial = Some(Inertial { center: next.frame.position, ..Inertial::default() });
            }
            let joint = draft.kind.map(|_| self.scene.joints.len());
            let link = Link { parent, weld, parent_weld, joint, is_spacer: next.is_some(), ..Link::world(node) };
            let child = self.add_link(own, link);
            match draft.kind {
                Some(kind) => self.add_joint(name, kind, draft, parent, child)?,
                None => check_free(&draft.given, parent == WORLD && drafts.len() == 1)?,
            }
            self.tuned_springs.extend(draft.given.get("springdamper").map(|field| (self.coordinates.len(), field)));
            self.joints.insert(draft.given.node, self.coordinates.len())?;
            let [reference, spring_rest] = ["ref", "springref"].map(|key| self.position(&draft.given, key, draft.kind));
            self.coordinates.push(Coordinate { body: child, joint, reference: reference?, spring_rest: spring_rest? });
            parent = child;
        }
        Ok(weld)
    }

    fn add_joint(&mut self, name: String, kind: JointKind, draft: &Draft, parent: usize, child: usize) -> Result<()> {
        let axis = self.axis(&draft.given, kind)?;
        let Body { pose, gravity_scale, .. } = self.scene.bodies[child];
        if draft.given.flag("actuatorgravcomp", false)? && axis.max_force.is_finite() && gravity_scale != 1.0 {
            let what = "gravity compensation that counts against the actuators' range";
            return refuse(draft.given.require("actuatorgravcomp")?, what, "remove it");
        }
        let joint = self.scene.join(name, kind, (parent != WORLD).then_some(parent), child, pose * draft.frame);
        // The file places the body where the joint's position is `ref`.
        let at_reference = match kind {
            JointKind::Hinge => Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::Z, axis.start)),
            _ => Pose::at(Vec3::Z * axis.start),
        };
        joint.parent_frame = joint.parent_frame * at_reference.inverse();
        joint.axes.fill(axis);
        Ok(())
    }

    /// A position of a hinge or a slide, in rad or m. Other joints have none.
    fn position(&self, given: &Attributes, key: &str, kind: Option<JointKind>) -> Result<f64> {
        match kind {
            Some(JointKind::Hinge) => Ok(given.number(key, 0.0)? * self.compiler.of(given.node).angle),
            Some(JointKind::Slider) => given.number(key, 0.0),
            _ => Ok(0.0),
        }
    }

    fn axis(&self, given: &Attributes, kind: JointKind) -> Result<Axis> {
        let unit = if kind == JointKind::Hinge { self.compiler.of(given.node).angle } else { 1.0 };
        let mut axis = Axis::FREE;
        if let Some([lower, upper]) = given.range("range", "limited")? {
            if kind == JointKind::Ball {
                return refuse(given.require("range")?, "a limit on a ball joint's whole angle", "use three hinges");
            }
            axis = Axis::limited(lower * unit, upper * unit);
        }
        if let Some([lower, upper]) = given.range("actuatorfrcrange", "actuatorfrclimited")? {
            if lower != -upper {
                let cure = "give it to the actuator, as `forcerange`";
                return refuse(given.require("actuatorfrcrange")?, "a joint's range of force that is lopsided", cure);
            }
            axis.max_force = upper;
        }
        let stiffness = given.amount("stiffness")?;
        let rest = self.position(given, "springref", Some(kind))?;
        axis.spring = (stiffness > 0.0).then_some(Spring::new(rest, Stiffness::Physical { stiffness, damping: 0.0 }));
        axis.damping = given.amount("damping")?;
        axis.friction = given.amount("frictionloss")?;
        axis.armature = given.amount("armature")?;
        axis.start = self.position(given, "ref", Some(kind))?;
        Ok(axis)
    }

    /// The axis of the hinge or slide that an attribute names.
    pub(super) fn find_axis(&self, name: Field) -> Result<AxisId> {
        match self.coordinates[*self.joints.find(name)?].joint {
            Some(joint) if self.scene.joints[joint].axes.len() == 1 => Ok(AxisId { joint, axis: 0 }),
            _ => refuse(name, "a ball or free joint here", "name a hinge or a slide"),
        }
    }

    /// The position of an axis in the file's own pose.
    pub(super) fn reference(&self, id: AxisId) -> f64 {
        self.scene.joint_position(id).unwrap_or(0.0)
    }
}

fn check_free(given: &Attributes, is_alone_in_world: bool) -> Result<()> {
    if !is_alone_in_world {
        let problem = "a free joint must be the only joint of a child of <worldbody>";
        return Err(given.node.error(problem).cure("move the body there, or remove its other joints"));
    }
    ["stiffness", "damping", "springdamper", "armature", "frictionloss"].into_iter().try_for_each(|key| {
        given.forbid(key, &format!("{key} on a free joint"), "use <freejoint/>, or three slides and a ball")
    })
}
