//! Moving and pushing a body.

use taut::Fluid;

use crate::ids::TautBodyId;
use crate::math::{TautPoint, TautPose, TautVec3};
use crate::pointers::{borrow, offer};
use crate::reserved::{check_reserved, reserved};
use crate::status::TautStatus;
use crate::world::{TautWorld, edit};

/// Teleports a body. It keeps its velocity, and hits nothing on the way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_pose(world: *mut TautWorld, body: TautBodyId, pose: TautPose) -> TautStatus {
    edit(world, |world| world.set_pose(body.get()?, pose.position, pose.rotation))
}

/// Gives a kinematic body the velocity that brings it to this pose in `dt` seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_move_to(
    world: *mut TautWorld,
    body: TautBodyId,
    pose: TautPose,
    dt: f64,
) -> TautStatus {
    edit(world, |world| world.move_to(body.get()?, pose.position, pose.rotation, dt as f32))
}

/// Sets the velocity of a body's centre of mass, in m/s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_linear_velocity(
    world: *mut TautWorld,
    body: TautBodyId,
    velocity: TautVec3,
) -> TautStatus {
    edit(world, |world| world.set_linear_velocity(body.get()?, velocity))
}

/// Sets a body's spin, in rad/s along the world's axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_angular_velocity(
    world: *mut TautWorld,
    body: TautBodyId,
    velocity: TautVec3,
) -> TautStatus {
    edit(world, |world| world.set_angular_velocity(body.get()?, velocity))
}

/// Pushes a dynamic body at its centre of mass during the next step, in N.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_apply_force(world: *mut TautWorld, body: TautBodyId, force: TautVec3) -> TautStatus {
    edit(world, |world| world.apply_force(body.get()?, force))
}

/// The same at a point of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_apply_force_at(
    world: *mut TautWorld,
    body: TautBodyId,
    force: TautVec3,
    point: TautPoint,
) -> TautStatus {
    edit(world, |world| world.apply_force_at(body.get()?, force, point))
}

/// Turns a dynamic body during the next step, in N m along the world's axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_apply_torque(
    world: *mut TautWorld,
    body: TautBodyId,
    torque: TautVec3,
) -> TautStatus {
    edit(world, |world| world.apply_torque(body.get()?, torque))
}

/// Pushes and turns a dynamic body during the next step as a field does, which lets it sleep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_apply_steady_load(
    world: *mut TautWorld,
    body: TautBodyId,
    force: TautVec3,
    torque: TautVec3,
) -> TautStatus {
    edit(world, |world| world.apply_steady_load(body.get()?, force, torque))
}

/// Changes a dynamic body's momentum at once, in N s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_apply_impulse(
    world: *mut TautWorld,
    body: TautBodyId,
    impulse: TautVec3,
) -> TautStatus {
    edit(world, |world| world.apply_impulse(body.get()?, impulse))
}

/// The same at a point of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_apply_impulse_at(
    world: *mut TautWorld,
    body: TautBodyId,
    impulse: TautVec3,
    point: TautPoint,
) -> TautStatus {
    edit(world, |world| world.apply_impulse_at(body.get()?, impulse, point))
}

/// Changes a dynamic body's angular momentum at once, in N m s along the world's axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_apply_angular_impulse(
    world: *mut TautWorld,
    body: TautBodyId,
    impulse: TautVec3,
) -> TautStatus {
    edit(world, |world| world.apply_angular_impulse(body.get()?, impulse))
}

/// Wakes a body and all that it touches or is joined to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_wake(world: *mut TautWorld, body: TautBodyId) -> TautStatus {
    edit(world, |world| world.wake(body.get()?))
}

/// Stops a dynamic body and all that it touches or is joined to, and puts them to sleep. `asleep`, which may be null,
/// is false if a moving kinematic body keeps them awake.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_put_to_sleep(
    world: *mut TautWorld,
    body: TautBodyId,
    asleep: *mut bool,
) -> TautStatus {
    edit(world, |world| world.put_to_sleep(body.get()?).map(|sleeps| offer(asleep, sleeps)))
}

/// A fluid below a plane. For waves, give each body the plane that touches the water there.
#[repr(C)]
pub struct TautFluid {
    /// A point of its surface.
    pub point: TautPoint,
    /// The way that its surface faces.
    pub up: TautVec3,
    /// In m/s.
    pub velocity: TautVec3,
    /// In kg/m^3.
    pub density: f32,
    /// The rates at which it takes the motion of a body that floats in it, in 1/s.
    pub linear_drag: f32,
    pub angular_drag: f32,
    pub reserved: [u32; 7],
}

impl TautFluid {
    fn build(&self) -> Result<Fluid, taut::Error> {
        check_reserved("fluid", &self.reserved)?;
        let fluid = Fluid::below(self.point, self.up).with_density(self.density).with_velocity(self.velocity);
        Ok(fluid.with_drag(self.linear_drag, self.angular_drag))
    }
}

/// Still water below z = 0.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_fluid() -> TautFluid {
    TautFluid {
        point: TautPoint::default(),
        up: taut::Vec3::Z.into(),
        velocity: TautVec3::default(),
        density: 1000.0,
        linear_drag: 2.0,
        angular_drag: 2.0,
        reserved: reserved(),
    }
}

/// Gives a dynamic body a fluid's buoyancy and drag for the next step, of `dt` seconds. It wakes nothing. `volume`, which
/// may be null, is what the body displaces, in m^3.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_apply_buoyancy(
    world: *mut TautWorld,
    body: TautBodyId,
    fluid: *const TautFluid,
    dt: f64,
    volume: *mut f32,
) -> TautStatus {
    edit(world, |world| {
        let fluid = borrow("fluid", fluid)?.build()?;
        world.apply_buoyancy(body.get()?, &fluid, dt as f32).map(|displaced| offer(volume, displaced))
    })
}

#[test]
fn the_default_fluid_is_the_engines() {
    assert_eq!(taut_default_fluid().build(), Ok(Fluid::below([0.0; 3], taut::Vec3::Z)));
}
