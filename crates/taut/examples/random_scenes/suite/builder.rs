//! Builds a world, and notes what the judge must know of it.

use taut::{Axis, BodyDef, BodyId, ColliderDef, JointId, Quat, Real, Settings, Vec3, World};

use super::random::Random;

pub type Vector = Vec3<f64>;

pub const ORIGIN: Vector = Vec3::new(0.0, 0.0, 0.0);
pub const X: Vector = Vec3::new(1.0, 0.0, 0.0);
pub const Y: Vector = Vec3::new(0.0, 1.0, 0.0);
pub const Z: Vector = Vec3::new(0.0, 0.0, 1.0);

/// The velocities of a rigid motion.
#[derive(Clone, Copy)]
pub struct Twist {
    /// Of the material at the world's origin.
    pub linear: Vector,
    pub angular: Vector,
}

impl Twist {
    pub const REST: Self = Self { linear: ORIGIN, angular: ORIGIN };

    pub fn at(self, point: Vector) -> Vector {
        self.linear + self.angular.cross(point)
    }

    pub fn sliding(self, velocity: Vector) -> Self {
        Self { linear: self.linear + velocity, ..self }
    }

    pub fn turning(self, pivot: Vector, spin: Vector) -> Self {
        Self { linear: self.linear - spin.cross(pivot), angular: self.angular + spin }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Capsule,
    Cylinder,
    Cuboid,
    Sphere,
}

/// A centred shape along z. Its sizes are overall ones, in m.
#[derive(Clone, Copy)]
pub struct Solid {
    pub form: Form,
    pub length: f64,
    pub width: f64,
}

impl Solid {
    pub fn sphere(width: f64) -> Self {
        Self { form: Form::Sphere, length: width, width }
    }

    pub fn size(self) -> f64 {
        self.length.max(self.width)
    }

    /// How far it reaches along a unit direction of its own frame.
    pub fn support(self, direction: Vector) -> f64 {
        let Vec3 { x, y, z } = direction.abs();
        0.5 * match self.form {
            Form::Capsule | Form::Sphere => (self.length - self.width) * z + self.width,
            Form::Cylinder => self.length * z + self.width * x.hypot(y),
            Form::Cuboid => self.length * z + self.width * (x + y),
        }
    }

    fn collider(self) -> ColliderDef {
        let length = self.length as Real;
        let width = self.width as Real;
        match self.form {
            Form::Capsule => ColliderDef::capsule(0.5 * width, length - width),
            Form::Cylinder => ColliderDef::cylinder(0.5 * width, length),
            Form::Cuboid => ColliderDef::cuboid([width, width, length]),
            Form::Sphere => ColliderDef::sphere(0.5 * width),
        }
    }
}

/// A body as it starts.
#[derive(Clone, Copy)]
pub struct Link {
    pub id: BodyId,
    pub solid: Solid,
    pub center: Vector,
    pub twist: Twist,
}

impl Link {
    pub const WORLD: Self = Self {
        id: BodyId::WORLD,
        solid: Solid { form: Form::Sphere, length: f64::INFINITY, width: f64::INFINITY },
        center: ORIGIN,
        twist: Twist::REST,
    };
}

/// What a joint must hold.
pub struct Tie {
    pub joint: JointId,
    /// The size of the shorter body, in m.
    pub size: f64,
    pub locked: &'static [Axis],
    /// An axis with its lower and upper stops.
    pub limits: Vec<(Axis, f64, f64)>,
}

/// A spring and a damper on a joint's axis.
#[derive(Clone, Copy)]
pub struct Spring {
    pub joint: JointId,
    pub axis: Axis,
    pub rest: f64,
    pub stiffness: f64,
    pub damping: f64,
}

/// follower = `ratio` × leader, where the leader turns.
pub struct Gear {
    pub leader: JointId,
    pub follower: (JointId, Axis),
    pub ratio: f64,
}

/// The motions of the whole scene that change nothing, each of which conserves a momentum (Noether's theorem).
#[derive(Clone, Copy, PartialEq)]
pub enum Symmetry {
    None,
    /// Turns about the world's z axis.
    Vertical,
    /// All of them: nothing holds it, and there is no gravity.
    Free,
}

pub struct Scene {
    pub world: World,
    pub random: Random,
    pub links: Vec<Link>,
    pub ties: Vec<Tie>,
    pub springs: Vec<Spring>,
    pub gears: Vec<Gear>,
    pub symmetry: Symmetry,
    pub has_floor: bool,
    /// Whether the links touch each other.
    pub self_collides: bool,
    /// Of the links that are added from now on.
    pub friction: f64,
}

impl Scene {
    pub fn new(random: Random, settings: Settings) -> Self {
        Self {
            world: World::with_settings(settings).unwrap(),
            random,
            links: Vec::new(),
            ties: Vec::new(),
            springs: Vec::new(),
            gears: Vec::new(),
            symmetry: Symmetry::None,
            has_floor: false,
            self_collides: false,
            friction: 0.0,
        }
    }

    /// Whether it has no impacts, and so loses energy in its dampers alone.
    pub fn is_smooth(&self) -> bool {
        let has_stops = self.ties.iter().flat_map(|tie| &tie.limits).any(|(_, lower, upper)| lower < upper);
        !(self.has_floor || self.self_collides || has_stops)
    }

    /// Takes gravity away, for a scene that nothing holds.
    pub fn float(&mut self) {
        self.world.set_gravity([0.0; 3]).unwrap();
        self.symmetry = Symmetry::Free;
    }

    /// Lays a floor at z = 0, with any friction.
    pub fn lay_floor(&mut self) {
        self.friction = self.random.between(0.1, 1.0);
        self.world.add_collider(BodyId::WORLD, ColliderDef::plane().friction(self.friction as Real)).unwrap();
        self.has_floor = true;
    }

    pub fn add(&mut self, solid: Solid, mass: f64, center: Vector, attitude: Quat<f64>, twist: Twist) -> Link {
        let def = BodyDef::dynamic()
            .at(center)
            .rotation(attitude.to_real())
            .linear_velocity(twist.at(center).to_real())
            .angular_velocity(twist.angular.to_real());
        let id = self.world.add_body(if self.self_collides { def } else { def.group(0) }).unwrap();
        self.world.add_collider(id, solid.collider().mass(mass as Real).friction(self.friction as Real)).unwrap();
        let link = Link { id, solid, center, twist };
        self.links.push(link);
        link
    }

    /// Adds a shape that runs between two points.
    pub fn span(&mut self, form: Form, [from, to]: [Vector; 2], width: f64, mass: f64, twist: Twist) -> Link {
        let attitude = self.random.attitude_along(to - from);
        self.add(Solid { form, length: (to - from).length(), width }, mass, (from + to) * 0.5, attitude, twist)
    }

    /// Adds a bar of any form, which is 4 to 40 times as long as it is wide.
    pub fn bar(&mut self, ends: [Vector; 2], mass: f64, twist: Twist) -> Link {
        let form = self.random.pick(&[Form::Capsule, Form::Cylinder, Form::Cuboid]);
        let width = (ends[1] - ends[0]).length() / self.random.scale(4.0, 40.0);
        self.span(form, ends, width, mass, twist)
    }

    /// Adds a disc, whose axis is this direction.
    pub fn disc(&mut self, center: Vector, axis: Vector, width: f64, mass: f64, twist: Twist) -> Link {
        let half = axis * (width * self.random.between(0.03, 0.2));
        self.span(Form::Cylinder, [center - half, center + half], width, mass, twist)
    }
}
