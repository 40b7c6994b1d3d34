//! The tree of bodies.

use taut_scene::{Body, BodyKind, JointKind, Pose, Quat};

use super::attributes::Attributes;
use super::include::Element;
use super::{Model, WORLD, name_or, unsupported};
use crate::Result;
use crate::xml::{Field, Node};

const BODY_KEYS: &str = "childclass pos quat euler axisangle xyaxes zaxis mocap gravcomp sleep";
const FRAME_KEYS: &str = "childclass pos quat euler axisangle xyaxes zaxis";

/// Deciding what touches what takes time that grows with the square of this.
const MAX_BODIES: usize = 10_000;

/// What is known of one of the scene's bodies besides what the scene says.
pub(super) struct Link<'d> {
    pub node: Node<'d>,
    pub parent: usize,
    /// The nearest body, going towards the world, that has a joint.
    pub weld: usize,
    /// For such a body, that of its parent in the file.
    pub parent_weld: usize,
    /// The scene's joint that it hangs on.
    pub joint: Option<usize>,
    /// Whether it was added to lie between two joints of one body.
    pub is_spacer: bool,
    /// Its `<inertial>`, and the frame that this is in.
    pub inertial: Option<(Node<'d>, Pose)>,
    /// Its principal axes, within its frame.
    pub principal: Quat,
    pub geoms: Vec<usize>,
}

impl<'d> Link<'d> {
    pub fn world(node: Node<'d>) -> Self {
        Self {
            node,
            parent: WORLD,
            weld: WORLD,
            parent_weld: WORLD,
            joint: None,
            is_spacer: false,
            inertial: None,
            principal: Quat::IDENTITY,
            geoms: Vec::new(),
        }
    }
}

/// A child of a body, with what the `<frame>`s around it give it.
pub(super) struct Member<'e, 'd> {
    pub element: &'e Element<'d>,
    pub frame: Pose,
    pub class: Option<Field<'d>>,
}

impl Member<'_, '_> {
    pub fn is_joint(&self) -> bool {
        matches!(self.element.node.tag(), "joint" | "freejoint")
    }
}

impl<'d> Model<'d> {
    pub(super) fn read_bodies(&mut self, root: &Element<'d>) -> Result<()> {
        let mut members = Vec::new();
        for element in root.all("worldbody") {
            self.gather(&Member { element, frame: Pose::IDENTITY, class: None }, &mut members)?;
        }
        if let Some(member) = members.iter().find(|member| member.is_joint() || member.element.node.tag() == "inertial")
        {
            return Err(member.element.node.error("the world has no joint and no mass").cure("put this in a <body>"));
        }
        self.read_members(&members, WORLD)
    }

    /// Lists the children of a body or a frame, with frames replaced by what they hold.
    fn gather<'e>(&self, owner: &Member<'e, 'd>, members: &mut Vec<Member<'e, 'd>>) -> Result<()> {
        let class = owner.element.node.attribute("childclass").or(owner.class);
        for element in &owner.element.children {
            if element.node.tag() == "frame" {
                let frame = owner.frame * self.compiler.pose(&Attributes::of(element.node).only(FRAME_KEYS)?)?;
                self.gather(&Member { element, frame, class }, members)?;
            } else {
                members.push(Member { element, frame: owner.frame, class });
            }
        }
        Ok(())
    }

    fn read_members(&mut self, members: &[Member<'_, 'd>], body: usize) -> Result<()> {
        for member in members {
            let node = member.element.node;
            match node.tag() {
                "geom" => self.read_geom(member, body)?,
                "site" => self.read_site(member, body)?,
                "inertial" if self.links[body].inertial.is_some() => {
                    return Err(node.error("the body has an <inertial> already").cure("keep one of them"));
                }
                "inertial" => self.links[body].inertial = Some((node, member.frame)),
                "camera" => self.note_camera(member, body)?,
                "body" => self.read_body(member, body)?,
                "joint" | "freejoint" | "light" => {}
                _ => return Err(unsupported(node)),
            }
        }
        Ok(())
    }

    fn read_body(&mut self, member: &Member<'_, 'd>, parent: usize) -> Result<()> {
        let node = member.element.node;
        if self.links.len() > MAX_BODIES {
            return Err(node.error(format!("a model may have {MAX_BODIES} bodies")).cure("split it"));
        }
        let given = Attributes::of(node).only(BODY_KEYS)?;
        let mut members = Vec::new();
        self.gather(&Member { frame: Pose::IDENTITY, ..*member }, &mut members)?;
        let mut body = Body::dynamic(name_or(node, "body", self.links.len()));
        body.pose = self.scene.bodies[parent].pose * member.frame * self.compiler.pose(&given)?;
        body.pose.rotation = body.pose.rotation.normalized().unwrap_or_default();
        body.can_sleep = given.word("sleep", "auto never allowed init")? != "never";
        if self.options.has_passive_forces {
            body.gravity_scale = 1.0 - given.number("gravcomp", 0.0)?;
        }
        let joints: Vec<_> = members.iter().filter(|member| member.is_joint()).collect();
        let index = if given.flag("mocap", false)? {
            if parent != WORLD || !joints.is_empty() {
                return Err(node.error("a mocap body has no joint and no parent").cure("put it alone in <worldbody>"));
            }
            body.kind = BodyKind::Kinematic;
            self.add_link(body, Link::world(node))
        } else if joints.is_empty() {
            self.add_welded(body, node, parent)
        } else {
            self.add_jointed(body, node, parent, &joints)?
        };
        self.bodies.insert(node, index)?;
        self.read_members(&members, index)
    }

    pub(super) fn add_link(&mut self, body: Body, link: Link<'d>) -> usize {
        self.links.push(link);
        self.scene.add_body(body)
    }

    fn add_welded(&mut self, mut body: Body, node: Node<'d>, parent: usize) -> usize {
        let mut link = Link { parent, weld: self.links[parent].weld, ..Link::world(node) };
        if self.scene.bodies[parent].kind == BodyKind::Fixed {
            body.kind = BodyKind::Fixed;
            return self.add_link(body, link);
        }
        if link.weld == WORLD {
            // It rides on a mocap body, and only bodies that are alike in this become one.
            body.gravity_scale = self.scene.bodies[parent].gravity_scale;
        }
        let name = format!("{}#weld", body.name);
        let frame = body.pose;
        link.joint = Some(self.scene.joints.len());
        let index = self.add_link(body, link);
        self.scene.join(name, JointKind::Weld, Some(parent), index, frame);
        index
    }
}
