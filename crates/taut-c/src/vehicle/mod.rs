//! A body on wheels.

mod def;
mod drivetrain;

use taut::{Error, Pose, Vehicle, Wheel};

use self::def::TautVehicleDef;
use crate::ids::TautBodyId;
use crate::math::{TautPose, TautVec3};
use crate::pointers::{borrow, borrow_mut, fill, slice};
use crate::query::TautHit;
use crate::status::{TautStatus, answer, call, create, destroy, give};
use crate::world::snapshot::TautBytes;
use crate::world::{TautWorld, edit, read};

/// A dynamic body on sprung wheels that steer, drive and brake. The wheels have no colliders, and their state is here.
pub struct TautVehicle(Vehicle);

/// What the driver does. All zeros do nothing, and values outside their ranges are clamped.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TautControls {
    /// From -1, full reverse, to 1. With a manual gearbox, from 0 to 1 in any gear.
    pub throttle: f32,
    /// From -1, full right, to 1, full left.
    pub steering: f32,
    /// These three are from 0 to 1.
    pub brake: f32,
    pub handbrake: f32,
    pub clutch: f32,
    /// For a manual gearbox: 1 is first, 0 neutral and -1 reverse.
    pub gear: i32,
}

/// A vehicle after its last update.
#[repr(C)]
pub struct TautVehicleState {
    pub chassis: TautBodyId,
    /// Along its forward direction.
    pub speed: f32,
    /// In rad/s, or zero if it has no engine.
    pub engine_speed: f32,
    /// The gear that it is in or is shifting into.
    pub gear: i32,
    pub shifting: bool,
    pub reserved: [u32; 8],
}

/// A wheel after the last update.
#[repr(C)]
pub struct TautWheel {
    /// In the chassis's frame, to draw it with.
    pub pose: TautPose,
    /// What is under it, if it touches.
    pub ground: TautHit,
    /// The ground's whole force on it along the world's axes, and the part along the normal, in N.
    pub force: TautVec3,
    pub load: f32,
    /// How far it has risen from its place.
    pub rise: f32,
    /// How far it is steered to the left.
    pub steering: f32,
    /// How far it has rolled forwards, from -pi to pi, and how fast.
    pub angle: f32,
    pub spin: f32,
    /// How fast its tread slides over the ground. It is zero until the tyre passes the peak of its curves.
    pub slip: f32,
    pub slip_ratio: f32,
    pub slip_angle: f32,
    pub reserved: [u32; 7],
}

impl From<(&Wheel, Pose)> for TautWheel {
    fn from((wheel, pose): (&Wheel, Pose)) -> Self {
        Self {
            pose: pose.to_f64().into(),
            ground: wheel.ground.into(),
            force: wheel.force.into(),
            load: wheel.load,
            rise: wheel.rise,
            steering: wheel.steering,
            angle: wheel.angle,
            spin: wheel.spin,
            slip: wheel.slip,
            slip_ratio: wheel.slip_ratio,
            slip_angle: wheel.slip_angle,
            reserved: [0; _],
        }
    }
}

unsafe fn get<'a>(vehicle: *const TautVehicle) -> Result<&'a Vehicle, Error> {
    Ok(&borrow("vehicle", vehicle)?.0)
}

unsafe fn get_mut<'a>(vehicle: *mut TautVehicle) -> Result<&'a mut Vehicle, Error> {
    Ok(&mut borrow_mut("vehicle", vehicle)?.0)
}

/// Puts a dynamic body on wheels. The springs are set for its present mass, so add its colliders first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_create(
    world: *const TautWorld,
    chassis: TautBodyId,
    def: *const TautVehicleDef,
    vehicle: *mut *mut TautVehicle,
) -> TautStatus {
    create(vehicle, || {
        let def = borrow("def", def)?.build()?;
        Ok(TautVehicle(Vehicle::new(TautWorld::contents(world)?.world(), chassis.get()?, def)?))
    })
}

/// Copies a vehicle, to keep beside a snapshot of its world. The copy has the same chassis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_clone(vehicle: *const TautVehicle, copy: *mut *mut TautVehicle) -> TautStatus {
    create(copy, || Ok(TautVehicle(get(vehicle)?.clone())))
}

/// Saves a vehicle, to store beside its world's bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_to_bytes(vehicle: *const TautVehicle, bytes: *mut TautBytes) -> TautStatus {
    give(bytes, || Ok(get(vehicle)?.to_bytes().into()))
}

/// Makes a vehicle from what taut_vehicle_to_bytes gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_create_from_bytes(
    data: *const u8,
    size: usize,
    vehicle: *mut *mut TautVehicle,
) -> TautStatus {
    create(vehicle, || Ok(TautVehicle(Vehicle::from_bytes(slice("data", data, size)?)?)))
}

/// Frees a vehicle. Its chassis stays in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_destroy(vehicle: *mut TautVehicle) {
    destroy(vehicle);
}

/// Finds the ground, and applies the wheels' forces for a coming step of `dt` seconds. Call it before each step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_update(
    vehicle: *mut TautVehicle,
    world: *mut TautWorld,
    controls: TautControls,
    dt: f64,
) -> TautStatus {
    edit(world, |world| {
        let vehicle = get_mut(vehicle)?;
        let before = vehicle.controls;
        vehicle.controls.throttle = controls.throttle;
        vehicle.controls.steering = controls.steering;
        vehicle.controls.brake = controls.brake;
        vehicle.controls.handbrake = controls.handbrake;
        vehicle.controls.clutch = controls.clutch;
        vehicle.controls.gear = controls.gear;
        vehicle.update(world, dt as f32).inspect_err(|_| vehicle.controls = before)
    })
}

/// Changes its definition, even as it drives. Wheels keep their state by their indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_set_def(
    vehicle: *mut TautVehicle,
    world: *mut TautWorld,
    def: *const TautVehicleDef,
) -> TautStatus {
    edit(world, |world| {
        let new = borrow("def", def)?.build()?;
        get_mut(vehicle)?.tune(world, |def| *def = new)
    })
}

/// Sets the springs for the chassis's present mass and the world's present gravity, so that it stands level again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_reset_springs(vehicle: *mut TautVehicle, world: *mut TautWorld) -> TautStatus {
    edit(world, |world| get_mut(vehicle)?.reset_springs(world))
}

/// Drives one wheel with this torque, in N m, on top of the throttle's, until you change it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_set_wheel_torque(
    vehicle: *mut TautVehicle,
    wheel: u32,
    torque: f32,
) -> TautStatus {
    call(|| Ok(get_mut(vehicle)?.set_wheel_torque(wheel as usize, torque)?))
}

/// Brakes one wheel with this torque, in N m, on top of the pedal's, until you change it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_set_wheel_brake(
    vehicle: *mut TautVehicle,
    wheel: u32,
    torque: f32,
) -> TautStatus {
    call(|| Ok(get_mut(vehicle)?.set_wheel_brake(wheel as usize, torque)?))
}

/// Reads its speed, engine and gear.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_get_state(
    vehicle: *const TautVehicle,
    world: *const TautWorld,
    state: *mut TautVehicleState,
) -> TautStatus {
    read(world, state, |world| {
        let vehicle = get(vehicle)?;
        Ok(TautVehicleState {
            chassis: vehicle.chassis().into(),
            speed: vehicle.speed(world)?,
            engine_speed: vehicle.engine_speed(),
            gear: vehicle.gear(),
            shifting: vehicle.is_shifting(),
            reserved: [0; _],
        })
    })
}

/// Lists its wheels, in the order that they were given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_vehicle_get_wheels(
    vehicle: *const TautVehicle,
    wheels: *mut TautWheel,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    answer(count, || {
        let vehicle = get(vehicle)?;
        Ok(fill(wheels, capacity, vehicle.wheels().iter().zip(vehicle.wheel_poses()).map(Into::into))?)
    })
}
