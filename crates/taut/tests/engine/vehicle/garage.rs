//! Vehicles of three sizes, and a world to drive one in.

use taut::*;

use crate::support::*;

pub const RATES: [f64; 3] = [30.0, 60.0, 240.0];
/// The default tyre's friction on the default ground.
pub const FRICTION: f64 = 0.96;
/// The wheels' spin adds this to each kg that must be accelerated.
pub const INERTIA: f64 = 1.03;

/// In kg, m, N·m and rad/s. The chassis's origin is its centre of mass.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub mass: Real,
    /// Each axle's distance ahead. The first steers and the last is driven.
    pub axles: &'static [Real],
    pub track: Real,
    pub radius: Real,
    pub height: Real,
    pub torque: Real,
    pub max_speed: Real,
    pub gears: &'static [Real],
}

pub const KART: Model = Model {
    mass: 150.0,
    axles: &[0.6, -0.45],
    track: 1.1,
    radius: 0.14,
    height: 0.25,
    torque: 20.0,
    max_speed: 1300.0,
    gears: &[6.0],
};
pub const CAR: Model = Model {
    mass: 1200.0,
    axles: &[1.2, -1.4],
    track: 1.6,
    radius: 0.35,
    height: 0.5,
    torque: 220.0,
    max_speed: 680.0,
    gears: &[12.0, 7.4, 5.2, 3.7, 3.0],
};
pub const TRUCK: Model = Model {
    mass: 40_000.0,
    axles: &[3.2, 1.6, -1.6, -3.0],
    track: 2.2,
    radius: 0.55,
    height: 1.3,
    torque: 2500.0,
    max_speed: 220.0,
    gears: &[45.0, 28.0, 18.0, 12.0, 8.0, 5.5, 4.0],
};
pub const MODELS: [Model; 3] = [KART, CAR, TRUCK];

impl Model {
    pub fn wheelbase(self) -> f64 {
        (self.axles[0] - self.axles[self.axles.len() - 1]) as f64
    }

    /// With no drive.
    pub fn rolling(self) -> VehicleDef {
        self.axles.iter().fold(VehicleDef::new(Vec3::X, Vec3::Z), |def, &x| {
            let wheel = WheelDef::new([x, 0.5 * self.track, self.radius - self.height], self.radius);
            def.axle(wheel.steering(if x > 0.0 { 0.5 * x / self.axles[0] } else { 0.0 }))
        })
    }

    pub fn powered(self) -> VehicleDef {
        let last = 2 * self.axles.len() - 1;
        let def = self.rolling().engine(EngineDef::new(self.torque, self.max_speed));
        def.gearbox(GearboxDef::new(self.gears, 1.0)).differential(DifferentialDef::new([last - 1, last]))
    }

    /// Adds a chassis that stands on the plane through the origin with this tilt.
    pub fn chassis(self, world: &mut World, tilt: Quat, ahead: Real, speed: Real) -> BodyId {
        let length = 1.4 * self.wheelbase() as Real;
        let size = [length, self.track, self.height];
        let body = BodyDef::dynamic().at(tilt.rotate(Vec3::new(ahead, 0.0, self.height)).to_f64()).rotation(tilt);
        add(world, body.linear_velocity(tilt.rotate(Vec3::X) * speed), ColliderDef::cuboid(size).mass(self.mass))
    }
}

pub fn each_wheel(mut def: VehicleDef, edit: impl Fn(WheelDef) -> WheelDef) -> VehicleDef {
    def.wheels.iter_mut().for_each(|wheel| *wheel = edit(*wheel));
    def
}

/// Uphill along x.
pub fn tilt(degrees: f64) -> Quat {
    Quat::from_axis_angle(-Vec3::Y, degrees.to_radians() as Real)
}

#[derive(Clone)]
pub struct Trial {
    pub world: World,
    pub car: Vehicle,
    pub dt: Real,
}

impl Trial {
    pub fn new(model: Model, def: VehicleDef, speed: f64, rate: f64) -> Self {
        Self::on_slope(model, def, speed, rate, Quat::IDENTITY)
    }

    pub fn on_slope(model: Model, def: VehicleDef, speed: f64, rate: f64, tilt: Quat) -> Self {
        let mut world = world(Settings::default().with_threads(1));
        world.add_collider(BodyId::WORLD, ColliderDef::plane().rotation(tilt)).unwrap();
        let chassis = model.chassis(&mut world, tilt, 0.0, speed as Real);
        // Shown only if the test fails.
        println!("{} kg at {rate} Hz", model.mass);
        Self { car: Vehicle::new(&world, chassis, def).unwrap(), world, dt: (1.0 / rate) as Real }
    }

    pub fn step(&mut self) {
        self.car.update(&mut self.world, self.dt).unwrap();
        self.world.step(self.dt).unwrap();
    }

    pub fn watch(&mut self, seconds: f64, mut look: impl FnMut(&mut Self)) {
        for _ in 0..(seconds / self.dt as f64).round() as usize {
            self.step();
            look(self);
        }
    }

    pub fn run(&mut self, seconds: f64) {
        self.watch(seconds, |_| {});
    }

    /// The mean over this long, in m/s².
    pub fn acceleration(&mut self, seconds: f64) -> f64 {
        let before = self.speed();
        self.run(seconds);
        (self.speed() - before) / seconds
    }

    pub fn body(&self) -> BodyRef<'_> {
        self.world.body(self.car.chassis()).unwrap()
    }

    pub fn speed(&self) -> f64 {
        self.car.speed(&self.world).unwrap() as f64
    }

    pub fn position(&self) -> Vec3<f64> {
        self.body().position()
    }

    pub fn yaw_rate(&self) -> f64 {
        self.body().angular_velocity().z as f64
    }

    /// The angle between where it points and where it goes.
    pub fn drift_angle(&self) -> f64 {
        let velocity = self.body().rotation().unrotate(self.body().linear_velocity()).to_f64();
        velocity.y.atan2(velocity.x)
    }

    pub fn tune(&mut self, edit: impl FnOnce(&mut VehicleDef)) {
        self.car.tune(&mut self.world, edit).unwrap();
    }
}

#[track_caller]
pub fn assert_within(found: impl Into<f64>, expected: f64, share: f64) {
    assert_near(found, expected, share * expected.abs());
}
