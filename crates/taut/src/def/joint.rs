//! Describes a joint before it is added.

use taut_core::check;
use taut_core::model::{Joint, Relation, Slides, Turns};
use taut_core::state::JointState;

use crate::{Axis, BodyId, Drive, Error, JointId, Pose, Quat, Real, Softness, Stiffness, Vec3};

const SLIDES: u8 = 0b000_111;
const TURNS: u8 = 0b111_000;

/// Describes a joint for [`World::add_joint`](crate::World::add_joint), which checks it.
///
/// A joint ties a frame on its first body to a frame on its second. Its coordinates are those of the second frame as
/// seen from the first, and its main axis is their z. Place it either in the world, as the bodies now lie, with
/// [`at`](Self::at) and [`axis`](Self::axis), or on each body with [`frames`](Self::frames). By default it lies at the
/// second body's origin, along the world's axes. The two bodies do not touch each other unless asked.
#[derive(Clone, Debug)]
pub struct JointDef {
    pub(crate) bodies: Vec<BodyId>,
    pub(crate) placement: Placement,
    /// The first error in a method's arguments.
    refusal: Option<Error>,
    main_axis: Axis,
    joint: Joint,
    state: JointState,
}

#[derive(Clone, Debug)]
pub(crate) enum Placement {
    InWorld { points: Option<[Vec3<f64>; 2]>, attitude: Quat },
    OnBodies([Pose<f64>; 2]),
}

impl JointDef {
    fn of(bodies: &[BodyId], slides: Slides, turns: Turns, fixed_axes: u8, main_axis: Axis) -> Self {
        let joint = Joint::new(slides, turns, fixed_axes);
        let placement = Placement::InWorld { points: None, attitude: Quat::IDENTITY };
        Self { bodies: bodies.to_vec(), placement, refusal: None, main_axis, joint, state: JointState::default() }
    }

    /// A joint that leaves only these axes free, the last being its main one.
    fn leaving(a: BodyId, b: BodyId, free: &[Axis]) -> Self {
        let locked = free.iter().fold(SLIDES | TURNS, |locked, axis| locked & !axis.bit());
        Self::of(&[a, b], Slides::Frame, Turns::Cardan, locked, free.last().copied().unwrap_or(Axis::AboutZ))
    }

    /// Holds two bodies together rigidly.
    pub fn weld(a: BodyId, b: BodyId) -> Self {
        Self::leaving(a, b, &[])
    }

    /// Leaves a turn about z.
    pub fn hinge(a: BodyId, b: BodyId) -> Self {
        Self::leaving(a, b, &[Axis::AboutZ])
    }

    /// Leaves a slide along z.
    pub fn slider(a: BodyId, b: BodyId) -> Self {
        Self::leaving(a, b, &[Axis::Z])
    }

    /// Leaves a slide along z and a turn about it.
    pub fn cylindrical(a: BodyId, b: BodyId) -> Self {
        Self::leaving(a, b, &[Axis::Z, Axis::AboutZ])
    }

    /// Leaves slides along x and y and a turn about z.
    pub fn planar(a: BodyId, b: BodyId) -> Self {
        Self::leaving(a, b, &[Axis::X, Axis::Y, Axis::AboutZ])
    }

    /// Leaves a turn about the first frame's z and one about the second frame's x.
    pub fn universal(a: BodyId, b: BodyId) -> Self {
        Self::leaving(a, b, &[Axis::AboutX, Axis::AboutZ])
    }

    /// Leaves all six axes, for you to [`lock`](Self::lock) or [`drive`](Self::drive). The turns are about z, then y, then
    /// x, and the one about y must stay within a right angle.
    pub fn general(a: BodyId, b: BodyId) -> Self {
        Self::leaving(a, b, &Axis::ALL)
    }

    /// Holds two points together. Its turns are the parts of the rotation vector between the frames.
    pub fn ball(a: BodyId, b: BodyId) -> Self {
        Self::of(&[a, b], Slides::Frame, Turns::Vector, SLIDES, Axis::AboutZ)
    }

    /// Keeps the second frame's origin on the first frame's z axis. The bodies turn freely.
    pub fn point_on_line(a: BodyId, b: BodyId) -> Self {
        Self::of(&[a, b], Slides::Frame, Turns::Vector, Axis::X.bit() | Axis::Y.bit(), Axis::Z)
    }

    /// A ball joint that keeps the two z axes within `swing` radians of each other. Its main axis is the twist.
    pub fn cone(a: BodyId, b: BodyId, swing: Real) -> Self {
        let cone = Self::of(&[a, b], Slides::Frame, Turns::Cone, SLIDES, Axis::AboutZ);
        cone.requiring(check::positive("swing", swing, "rad"))
            .drive(Axis::AboutX, Drive::FREE.with_limits(Real::NEG_INFINITY, swing))
    }

    /// A [cone](Self::cone) whose limit is an ellipse, as a shoulder's is. It swings by up to `swings[0]` radians about the first
    /// frame's x, and `swings[1]` about its y, so place it with [`rotation`](Self::rotation) or [`frames`](Self::frames).
    pub fn elliptical_cone(a: BodyId, b: BodyId, swings: [Real; 2]) -> Self {
        let mut cone = Self::cone(a, b, swings[0]).requiring(check::positive("swing", swings[1], "rad"));
        cone.joint.ovality = ovality(swings);
        cone
    }

    /// Turns the second body towards an attitude relative to the first, as a muscle does, with at most `max_torque` N·m about
    /// each axis. It holds nothing else, so add it beside the joint that has the limits. It starts by holding the bodies as they
    /// lie; aim it with [`World::set_target_rotation`](crate::World::set_target_rotation).
    pub fn orientation_motor(a: BodyId, b: BodyId, stiffness: impl Into<Stiffness>, max_torque: Real) -> Self {
        let servo = Drive::FREE.with_position(0.0).with_max_force(max_torque).with_servo_stiffness(stiffness);
        let motor = Self::of(&[a, b], Slides::Frame, Turns::Vector, 0, Axis::AboutZ).collide(true);
        motor.drive(Axis::AboutX, servo).drive(Axis::AboutY, servo).drive(Axis::AboutZ, servo)
    }

    /// Turns about z and slides along it by `pitch` metres for each radian; positive is a right-handed thread.
    pub fn screw(a: BodyId, b: BodyId, pitch: Real) -> Self {
        let mut screw = Self::hinge(a, b).requiring(check::finite("pitch", pitch, "m/rad"));
        screw.joint.layout.slides = Slides::Screw;
        screw.joint.pitch = pitch;
        screw
    }

    /// Measures the distance between two points, for you to limit or spring. Place it with [`between`](Self::between).
    pub fn distance(a: BodyId, b: BodyId) -> Self {
        Self::of(&[a, b], Slides::Distance, Turns::Vector, 0, Axis::Z)
    }

    /// Keeps two points exactly `length` metres apart.
    pub fn rod(a: BodyId, b: BodyId, length: Real) -> Self {
        Self::distance(a, b).requiring(check::positive("length", length, "m")).limits(length, length)
    }

    /// Keeps two points at most `length` metres apart.
    pub fn rope(a: BodyId, b: BodyId, length: Real) -> Self {
        Self::distance(a, b).requiring(check::positive("length", length, "m")).limits(Real::NEG_INFINITY, length)
    }

    /// Pulls a point of a body towards a frame in the world, as a hand does, with at most `max_force` newtons along each
    /// axis. Move that frame with [`World::set_joint_frame`](crate::World::set_joint_frame). To hold the attitude too,
    /// give the three turns servos.
    pub fn grab(body: BodyId, max_force: Real) -> Self {
        let servo =
            Drive::FREE.with_position(0.0).with_max_force(max_force).with_servo_stiffness(Softness::new(8.0, 1.0));
        let grab = Self::of(&[BodyId::WORLD, body], Slides::Frame, Turns::Vector, 0, Axis::Z).collide(true);
        grab.drive(Axis::X, servo).drive(Axis::Y, servo).drive(Axis::Z, servo)
    }

    /// A gear, a rack or a mimic: follower = `ratio` × leader + `offset`. Force passes both ways.
    /// It is removed with either joint.
    pub fn coupling(leader: (JointId, Axis), follower: (JointId, Axis), ratio: Real, offset: Real) -> Self {
        Self::relating(&[], Relation::Coupling { axes: [leader, follower], ratio, offset, second: None, play: 0.0 })
            .requiring(check::finite("ratio", ratio, ""))
            .requiring(check::finite("offset", offset, ""))
    }

    /// Keeps follower = the sum of each leader times its ratio + offset. The three joints may have four bodies between them,
    /// as they do in a row or on one base.
    pub fn differential(leaders: [((JointId, Axis), Real); 2], follower: (JointId, Axis), offset: Real) -> Self {
        let [(leader, ratio), second] = leaders;
        Self::relating(
            &[],
            Relation::Coupling { axes: [leader, follower], ratio, offset, second: Some(second), play: 0.0 },
        )
        .requiring(check::finite("ratio", ratio, ""))
        .requiring(check::positive("size of the second ratio", second.1.abs(), ""))
        .requiring(check::finite("offset", offset, ""))
    }

    /// Keeps the triangle of three centres of mass at this area, in m².
    pub fn area(corners: [BodyId; 3], area: Real) -> Self {
        Self::relating(&corners, Relation::Area { rest: area }).requiring(check::positive("area", area, "m²"))
    }

    /// Keeps the tetrahedron of four centres of mass at this volume, in m³. It is positive when the last three run
    /// clockwise as seen from the first.
    pub fn volume(corners: [BodyId; 4], volume: Real) -> Self {
        Self::relating(&corners, Relation::Volume { rest: volume }).requiring(check::finite("volume", volume, "m³"))
    }

    fn relating(bodies: &[BodyId], relation: Relation) -> Self {
        let mut def = Self::of(bodies, Slides::Frame, Turns::Vector, 0, Axis::X).collide(true);
        def.joint.relation = Some(Box::new(relation));
        def
    }

    fn requiring(mut self, check: Result<(), Error>) -> Self {
        self.refusal = self.refusal.or(check.err());
        self
    }

    /// Places the joint at this point of the world, in m.
    pub fn at(self, point: impl Into<Vec3<f64>>) -> Self {
        let point = point.into();
        self.between(point, point)
    }

    /// Places each body's frame at its own point of the world, in m.
    pub fn between(mut self, on_a: impl Into<Vec3<f64>>, on_b: impl Into<Vec3<f64>>) -> Self {
        let attitude = if let Placement::InWorld { attitude, .. } = self.placement { attitude } else { Quat::IDENTITY };
        self.placement = Placement::InWorld { points: Some([on_a.into(), on_b.into()]), attitude };
        self
    }

    /// Points the joint's z along this direction of the world.
    pub fn axis(self, direction: impl Into<Vec3>) -> Self {
        let direction = direction.into();
        self.requiring(check::direction("joint axis", direction).map(drop)).rotation(Quat::from_arc(Vec3::Z, direction))
    }

    /// Sets the attitude of the joint's frames in the world.
    pub fn rotation(mut self, rotation: impl Into<Quat>) -> Self {
        let points = if let Placement::InWorld { points, .. } = self.placement { points } else { None };
        self.placement = Placement::InWorld { points, attitude: rotation.into() };
        self
    }

    /// Gives each frame within its own body's frame, in place of a placement in the world.
    pub fn frames(self, on_a: Pose<f64>, on_b: Pose<f64>) -> Self {
        Self { placement: Placement::OnBodies([on_a, on_b]), ..self }
    }

    /// Says roughly where a turning axis starts, in rad. The poses fix it only up to whole turns; this picks the turn.
    pub fn starting_near(mut self, axis: Axis, angle: Real) -> Self {
        if let Some(turn) = (axis as usize).checked_sub(3) {
            self.state.turns[turn] = angle;
        }
        self.requiring(check::finite("starting angle", angle, "rad"))
    }

    /// Sets what acts on a free axis. Limits that were set before stay, unless the drive was given its own.
    pub fn drive(mut self, axis: Axis, drive: Drive) -> Self {
        let old = &mut self.joint.drives.get_or_insert_default()[axis as usize];
        *old = drive.in_place_of(old);
        self
    }

    /// Limits the main axis: the turn of a hinge, cone or screw, or the slide of a slider, in rad or m.
    pub fn limits(self, lower: Real, upper: Real) -> Self {
        let axis = self.main_axis;
        let drive = *self.joint.drive(axis as usize);
        self.drive(axis, drive.with_limits(lower, upper))
    }

    /// Holds an axis at zero.
    pub fn lock(mut self, axis: Axis) -> Self {
        self.joint.fixed_axes |= axis.bit();
        self
    }

    /// Frees an axis that this kind of joint locks.
    pub fn unlock(mut self, axis: Axis) -> Self {
        self.joint.fixed_axes &= !axis.bit();
        self
    }

    /// Makes its locks and limits springy. By default they are as stiff as the solver can hold.
    pub fn softness(mut self, softness: Softness) -> Self {
        self.joint.softness = Some(softness);
        self
    }

    /// Lets a coupling's follower stray this far either way before it is stopped, in m or rad: half of a gear's backlash.
    pub fn play(mut self, play: Real) -> Self {
        let Some(Relation::Coupling { play: own, .. }) = self.joint.relation.as_deref_mut() else {
            return self.requiring(Err(Error::invalid(
                "play",
                play,
                "give it to a coupling; other joints take limits",
            )));
        };
        *own = play;
        self.requiring(check::not_negative("play", play, ""))
    }

    /// Sets whether its two bodies touch each other.
    pub fn collide(mut self, collide: bool) -> Self {
        self.joint.collide = collide;
        self
    }

    /// Makes it break when its mean force over a step passes `force`, in N, or its torque passes `torque`, in N·m.
    /// Either may be infinite.
    pub fn breaks_at(mut self, force: Real, torque: Real) -> Self {
        self.joint.break_force = force;
        self.joint.break_torque = torque;
        self
    }

    /// Sets whether it acts. See [`World::set_joint_enabled`](crate::World::set_joint_enabled).
    pub fn enabled(mut self, enabled: bool) -> Self {
        self.joint.enabled = enabled;
        self
    }

    /// Attaches a number of your own.
    pub fn user_data(mut self, user_data: u64) -> Self {
        self.joint.user_data = user_data;
        self
    }

    /// The joint, not yet given its bodies or placed.
    pub(crate) fn build(&self) -> Result<(Joint, JointState), Error> {
        self.refusal.clone().map_or(Ok(()), Err)?;
        let mut joint = self.joint.clone();
        joint.check()?;
        joint.update_layout();
        Ok((joint, self.state))
    }
}

pub(crate) fn ovality([about_x, about_y]: [Real; 2]) -> Real {
    (about_x / about_y) * (about_x / about_y) - 1.0
}
