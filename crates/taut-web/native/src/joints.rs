//! Adds, reads and edits joints.

use taut::{Axis, BodyId, Error, JointDef, JointId, JointRef, JointType, Pose, Quat, Stiffness, Vec3};
use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::options::{Options, build};
use crate::read::{Point, Read, choices, read};
use crate::world::World;
use crate::write::{Handles, Write, list, unknown_property};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Weld,
    Hinge,
    Slider,
    Cylindrical,
    Planar,
    Universal,
    Ball,
    PointOnLine,
    General,
    Distance,
    Rod,
    Rope,
    Cone,
    Screw,
    Grab,
    OrientationMotor,
}

choices! {
    Kind {
        "weld": Weld, "hinge": Hinge, "slider": Slider, "cylindrical": Cylindrical, "planar": Planar,
        "universal": Universal, "ball": Ball, "pointOnLine": PointOnLine, "general": General, "distance": Distance,
        "rod": Rod, "rope": Rope, "cone": Cone, "screw": Screw, "grab": Grab, "orientationMotor": OrientationMotor
    }
}

/// A round cone's swing, or an elliptical one's two.
struct Swings([f32; 2]);

impl Read for Swings {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        Ok(Self(if value.is_array() { read(name, value)? } else { [read(name, value)?; 2] }))
    }
}

fn joint_of_kind(a: BodyId, b: BodyId, options: &mut Options) -> Result<JointDef, Error> {
    Ok(match options.need("type")? {
        Kind::Weld => JointDef::weld(a, b),
        Kind::Hinge => JointDef::hinge(a, b),
        Kind::Slider => JointDef::slider(a, b),
        Kind::Cylindrical => JointDef::cylindrical(a, b),
        Kind::Planar => JointDef::planar(a, b),
        Kind::Universal => JointDef::universal(a, b),
        Kind::Ball => JointDef::ball(a, b),
        Kind::PointOnLine => JointDef::point_on_line(a, b),
        Kind::General => JointDef::general(a, b),
        Kind::Distance => JointDef::distance(a, b),
        Kind::Rod => JointDef::rod(a, b, options.need("length")?),
        Kind::Rope => JointDef::rope(a, b, options.need("length")?),
        Kind::Cone => JointDef::elliptical_cone(a, b, options.need::<Swings>("swing")?.0),
        Kind::Screw => JointDef::screw(a, b, options.need("pitch")?),
        Kind::Grab if a == BodyId::WORLD => JointDef::grab(b, options.need("maxForce")?),
        Kind::Grab => return Err(Error::invalid("the first body of a grab", a, "give world.ground")),
        Kind::OrientationMotor => {
            JointDef::orientation_motor(a, b, options.need::<Stiffness>("stiffness")?, options.need("maxTorque")?)
        }
    })
}

fn placed(mut def: JointDef, options: &mut Options) -> JointDef {
    options.at_most_one(&["anchor", "anchors", "frames"]);
    options.at_most_one(&["axis", "rotation", "frames"]);
    def = options.apply("anchor", def, |def, point: Point| def.at(point));
    def = options.apply("anchors", def, |def, [on_a, on_b]: [Point; 2]| def.between(on_a, on_b));
    def = options.apply("axis", def, |def, direction: Vec3| def.axis(direction));
    def = options.apply("rotation", def, |def, rotation: Quat| def.rotation(rotation));
    options.apply("frames", def, |def, [on_a, on_b]: [Pose<f64>; 2]| def.frames(on_a, on_b))
}

fn joint_def(a: BodyId, b: BodyId, options: &mut Options) -> Result<JointDef, Error> {
    let mut def = placed(joint_of_kind(a, b, options)?, options);
    def = options.apply("limits", def, |def, [lower, upper]: [f32; 2]| def.limits(lower, upper));
    def = options.apply("lock", def, |def, axes: Vec<Axis>| axes.into_iter().fold(def, JointDef::lock));
    def = options.apply("unlock", def, |def, axes: Vec<Axis>| axes.into_iter().fold(def, JointDef::unlock));
    def = options.apply("softness", def, JointDef::softness);
    def = options.apply("collide", def, JointDef::collide);
    def = options.apply("enabled", def, JointDef::enabled);
    let force = options.take("breakForce").unwrap_or(f32::INFINITY);
    let torque = options.take("breakTorque").unwrap_or(f32::INFINITY);
    options.skip_user_data();
    Ok(def.breaks_at(force, torque))
}

/// The axis that is named, or else the joint's slide along z if it has no turn of its own, or else its turn about z.
pub fn axis_of(joint: &JointRef, axis: &JsValue) -> Result<Axis, Error> {
    match joint.kind() {
        _ if !axis.is_undefined() => read("axis", axis),
        JointType::Slider | JointType::PointOnLine | JointType::Distance => Ok(Axis::Z),
        _ => Ok(Axis::AboutZ),
    }
}

#[wasm_bindgen]
impl World {
    pub fn add_joint(&self, a: u64, b: u64, options: &JsValue) -> Thrown<u64> {
        let def = build("options", options, |options| joint_def(BodyId::from_bits(a), BodyId::from_bits(b), options))?;
        Ok(self.edit()?.add_joint(def)?.to_bits())
    }

    pub fn add_coupling(&self, leader: u64, follower: u64, options: &JsValue) -> Thrown<u64> {
        let mut world = self.edit()?;
        let main_axis = |bits| -> Result<_, Error> {
            let id = JointId::from_bits(bits);
            Ok((id, axis_of(&world.joint(id)?, &JsValue::UNDEFINED)?))
        };
        let def = build("options", options, |options| {
            let offset = options.take("offset").unwrap_or(0.0);
            let def = JointDef::coupling(main_axis(leader)?, main_axis(follower)?, options.need("ratio")?, offset);
            options.skip_user_data();
            Ok(options.apply("play", def, JointDef::play))
        })?;
        Ok(world.add_joint(def)?.to_bits())
    }

    /// `axis` matters to the properties that each axis has.
    pub fn joint_property(&self, handles: &Handles, id: u64, key: &str, axis: &JsValue) -> Thrown {
        let world = self.get()?;
        let joint = world.joint(JointId::from_bits(id))?;
        Ok(match key {
            "position" => joint.position(axis_of(&joint, axis)?).into(),
            "velocity" => joint.velocity(axis_of(&joint, axis)?).into(),
            "effort" => joint.effort(axis_of(&joint, axis)?).into(),
            "bodies" => list(handles, joint.bodies()),
            "force" => joint.force().write(handles),
            "torque" => joint.torque().write(handles),
            "targetRotation" => joint.target_rotation().write(handles),
            "enabled" => joint.is_enabled().into(),
            _ => return Err(unknown_property(key)),
        })
    }

    pub fn set_joint_property(&self, id: u64, key: &str, value: &JsValue) -> Thrown<()> {
        let id = JointId::from_bits(id);
        Ok(match key {
            "targetRotation" => self.edit()?.set_target_rotation(id, read::<Quat>(key, value)?),
            "enabled" => self.edit()?.set_joint_enabled(id, read(key, value)?),
            _ => return Err(unknown_property(key)),
        }?)
    }

    pub fn set_joint_frame(&self, id: u64, body: u64, frame: &JsValue) -> Thrown<()> {
        let Pose { position, rotation } = read::<Pose<f64>>("frame", frame)?;
        Ok(self.edit()?.set_joint_frame(
            JointId::from_bits(id),
            BodyId::from_bits(body),
            position,
            rotation.to_real(),
        )?)
    }

    pub fn remove_joint(&self, id: u64) -> Thrown<()> {
        Ok(self.edit()?.remove_joint(JointId::from_bits(id))?)
    }
}
