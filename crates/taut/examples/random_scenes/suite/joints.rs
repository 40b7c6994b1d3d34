//! Joins a scene's links, so that every joint starts closed and stays so at the starting velocities.

use taut::{Axis, Drive, JointDef, JointId, Quat, Real, Stiffness};

use super::builder::{Gear, Link, Scene, Spring, Tie, Twist, Vector, X, Z};
use super::random::Random;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Weld,
    Hinge,
    Slider,
    Cylindrical,
    Universal,
    Ball,
    /// With its greatest swing, in rad.
    Cone(f64),
    /// With its pitch, in m/rad.
    Screw(f64),
}

impl Kind {
    /// A screw's `Z` is what its slide lacks of its thread's.
    fn locked(self) -> &'static [Axis] {
        use Axis::{AboutX, AboutY, AboutZ, X, Y, Z};
        match self {
            Self::Weld => &[X, Y, Z, AboutX, AboutY, AboutZ],
            Self::Hinge | Self::Screw(_) => &[X, Y, Z, AboutX, AboutY],
            Self::Slider => &[X, Y, AboutX, AboutY, AboutZ],
            Self::Cylindrical => &[X, Y, AboutX, AboutY],
            Self::Universal => &[X, Y, Z, AboutY],
            Self::Ball | Self::Cone(_) => &[X, Y, Z],
        }
    }
}

/// A joint that is yet to be made.
#[derive(Clone, Copy)]
pub struct Pivot {
    pub kind: Kind,
    pub point: Vector,
    pub attitude: Quat<f64>,
}

impl Pivot {
    pub fn along(kind: Kind, point: Vector, axis: Vector, random: &mut Random) -> Self {
        Self { kind, point, attitude: random.attitude_along(axis) }
    }

    pub fn skewed(kind: Kind, point: Vector, random: &mut Random) -> Self {
        Self { kind, point, attitude: random.attitude() }
    }

    /// A motion that it allows a child of a parent with this one. `fastest` is in rad/s, and a tenth of it in m/s.
    pub fn allowed(self, parent: Twist, fastest: f64, random: &mut Random) -> Twist {
        let x = self.attitude.rotate(X) * random.between(-fastest, fastest);
        let z = self.attitude.rotate(Z) * random.between(-fastest, fastest);
        let slide = self.attitude.rotate(Z) * (0.1 * random.between(-fastest, fastest));
        match self.kind {
            Kind::Weld => parent,
            Kind::Hinge => parent.turning(self.point, z),
            Kind::Slider => parent.sliding(slide),
            Kind::Cylindrical => parent.turning(self.point, z).sliding(slide),
            Kind::Universal => parent.turning(self.point, x + z),
            Kind::Ball | Kind::Cone(_) => parent.turning(self.point, random.vector(fastest)),
            Kind::Screw(pitch) => parent.turning(self.point, z).sliding(z * pitch),
        }
    }
}

impl Scene {
    fn tie(&mut self, def: JointDef, links: [Link; 2], locked: &'static [Axis]) -> JointId {
        let joint = self.world.add_joint(def).unwrap();
        let size = links[0].solid.size().min(links[1].solid.size());
        self.ties.push(Tie { joint, size, locked, limits: Vec::new() });
        joint
    }

    pub fn join(&mut self, parent: Link, child: Link, pivot: Pivot) -> JointId {
        let [a, b] = [parent.id, child.id];
        let def = match pivot.kind {
            Kind::Weld => JointDef::weld(a, b),
            Kind::Hinge => JointDef::hinge(a, b),
            Kind::Slider => JointDef::slider(a, b),
            Kind::Cylindrical => JointDef::cylindrical(a, b),
            Kind::Universal => JointDef::universal(a, b),
            Kind::Ball => JointDef::ball(a, b),
            Kind::Cone(swing) => JointDef::cone(a, b, swing as Real),
            Kind::Screw(pitch) => JointDef::screw(a, b, pitch as Real),
        };
        let joint =
            self.tie(def.at(pivot.point).rotation(pivot.attitude.to_real()), [parent, child], pivot.kind.locked());
        if let Kind::Cone(swing) = pivot.kind {
            self.note_limits(joint, Axis::AboutX, f64::NEG_INFINITY, swing);
        }
        joint
    }

    /// Keeps a point of each link as far apart as they now are or, with a rope, no farther.
    pub fn tether(&mut self, links: [Link; 2], points: [Vector; 2], is_rope: bool) {
        let def = JointDef::distance(links[0].id, links[1].id).between(points[0], points[1]);
        let joint = self.tie(def, links, &[]);
        let length = (points[1] - points[0]).length();
        self.limit(joint, Axis::Z, if is_rope { f64::NEG_INFINITY } else { length }, length);
    }

    pub fn limit(&mut self, joint: JointId, axis: Axis, lower: f64, upper: f64) {
        self.edit_drive(joint, axis, |drive| drive.with_limits(lower as Real, upper as Real));
        self.note_limits(joint, axis, lower, upper);
    }

    pub fn add_spring(&mut self, spring: Spring) {
        let gains = Stiffness::Physical { stiffness: spring.stiffness as Real, damping: spring.damping as Real };
        self.edit_drive(spring.joint, spring.axis, |drive| drive.with_spring(spring.rest as Real, gains));
        self.springs.push(spring);
    }

    pub fn add_gear(&mut self, gear: Gear) {
        let def = JointDef::coupling((gear.leader, Axis::AboutZ), gear.follower, gear.ratio as Real, 0.0);
        self.world.add_joint(def).unwrap();
        self.gears.push(gear);
    }

    fn edit_drive(&mut self, joint: JointId, axis: Axis, edit: impl FnOnce(Drive) -> Drive) {
        let drive = self.world.joint(joint).unwrap().drive(axis);
        self.world.set_drive(joint, axis, edit(drive)).unwrap();
    }

    fn note_limits(&mut self, joint: JointId, axis: Axis, lower: f64, upper: f64) {
        let tie = self.ties.iter_mut().find(|tie| tie.joint == joint).unwrap();
        tie.limits.push((axis, lower, upper));
    }

    /// Hangs a bar from a pivot on `parent`, with any motion up to `fastest` that the pivot allows.
    pub fn hang(&mut self, parent: Link, pivot: Pivot, tip: Vector, mass: f64, fastest: f64) -> (Link, JointId) {
        let twist = pivot.allowed(parent.twist, fastest, &mut self.random);
        let link = self.bar([pivot.point, tip], mass, twist);
        (link, self.join(parent, link, pivot))
    }
}
