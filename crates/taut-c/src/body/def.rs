//! Describes a body.

use std::mem::MaybeUninit;

use taut::{Axis, BodyDef, BodyKind, BodyRef, Ccd, Error, Mass};

use crate::enums::{c_enum, checked};
use crate::math::{TAUT_AUTO, TautPoint, TautQuat, TautVec3, or_auto, unless_auto};
use crate::reserved::{check_reserved, reserved};

/// The group of a body that is in none.
pub const TAUT_NO_GROUP: u32 = 0xFFFF_FFFF;

/// What moves a body.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TautBodyKind {
    /// Forces, contacts and joints.
    Dynamic,
    /// Its own velocity, whatever it meets.
    Kinematic,
    /// Nothing.
    Fixed,
}

c_enum!(TautBodyKind = BodyKind: Dynamic, Kinematic, Fixed);

/// How a fast body is kept from passing through others.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TautCcd {
    /// It is swept whenever it is fast for its size.
    Continuous,
    /// It is never swept for its own sake, but continuous bodies see it along its whole path.
    Passive,
    /// It is found only within its speculative margin.
    Discrete,
}

c_enum!(TautCcd = Ccd: Continuous, Passive, Discrete);

/// A body's mass and how it is spread, in the body's frame.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct TautMass {
    /// In kg.
    pub total: f32,
    /// In m.
    pub center: TautVec3,
    /// The inertia tensor's diagonal, about the centre, in kg m^2.
    pub moments: TautVec3,
    /// Its xy, xz and yz, signed as in URDF.
    pub products: [f32; 3],
}

impl From<Mass> for TautMass {
    fn from(mass: Mass) -> Self {
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = mass.inertia();
        Self { total: mass.total(), center: mass.center().into(), moments: [xx, yy, zz].into(), products: [xy, xz, yz] }
    }
}

impl From<TautMass> for Mass {
    fn from(mass: TautMass) -> Self {
        let [xy, xz, yz] = mass.products;
        Self::new(mass.total, mass.moments).with_center(mass.center).with_products(xy, xz, yz)
    }
}

/// Describes a body.
#[repr(C)]
pub struct TautBodyDef {
    /// Of its frame in the world.
    pub position: TautPoint,
    pub rotation: TautQuat,
    /// Of its centre of mass, in m/s.
    pub linear_velocity: TautVec3,
    /// In rad/s along the world's axes.
    pub angular_velocity: TautVec3,
    /// A number or a pointer of your own.
    pub user_data: u64,
    pub kind: MaybeUninit<TautBodyKind>,
    /// All zeros, the default, takes it from the colliders. To give only the kilograms, set a collider's mass.
    pub mass: TautMass,
    /// The rates at which its velocities decay, in 1/s.
    pub linear_damping: f32,
    pub angular_damping: f32,
    /// Multiplies the gravity that it feels.
    pub gravity_scale: f32,
    /// It may sleep once it has been slower than this for half a second, in m/s. At 0 it must come to rest.
    pub sleep_threshold: f32,
    pub ccd: MaybeUninit<TautCcd>,
    /// The bounds on how far ahead contacts are sought on account of its speed, in m.
    pub least_margin: f32,
    pub greatest_margin: f32,
    /// Bodies of one group never touch each other.
    pub group: u32,
    /// Its own tolerance, or TAUT_AUTO for the world's.
    pub tolerance: f32,
    /// Its own work budget, or 0 for the world's.
    pub work_budget: u32,
    /// For each TautAxis of the world, whether it cannot move along or about it.
    pub locked: [bool; 6],
    /// Whether torques, contacts and joints cannot turn it. A spin that you set stays.
    pub rotation_locked: bool,
    pub can_sleep: bool,
    /// Whether it takes part in the simulation.
    pub enabled: bool,
    pub reserved: [u32; 16],
}

pub(super) fn given_group(group: u32) -> Option<u32> {
    (group != TAUT_NO_GROUP).then_some(group)
}

pub(super) fn given_budget(work_budget: u32) -> Option<u32> {
    (work_budget != 0).then_some(work_budget)
}

impl TautBodyDef {
    pub(super) unsafe fn build(&self) -> Result<BodyDef, Error> {
        check_reserved("body_def", &self.reserved)?;
        let mut def = BodyDef::new(checked("kind", self.kind)?.into())
            .at(self.position)
            .rotation(self.rotation)
            .linear_velocity(self.linear_velocity)
            .angular_velocity(self.angular_velocity)
            .user_data(self.user_data)
            .damping(self.linear_damping, self.angular_damping)
            .gravity_scale(self.gravity_scale)
            .sleep_threshold(self.sleep_threshold)
            .ccd(checked("ccd", self.ccd)?.into())
            .speculative_margin(self.least_margin, self.greatest_margin)
            .tolerance(unless_auto(self.tolerance))
            .work_budget(given_budget(self.work_budget))
            .can_sleep(self.can_sleep)
            .enabled(self.enabled);
        if self.mass != TautMass::default() {
            def = def.mass(self.mass.into());
        }
        if let Some(group) = given_group(self.group) {
            def = def.group(group);
        }
        if self.rotation_locked {
            def = def.lock_rotation();
        }
        Ok(Axis::ALL.into_iter().filter(|&axis| self.locked[axis as usize]).fold(def, BodyDef::lock))
    }
}

impl From<BodyRef<'_>> for TautBodyDef {
    fn from(body: BodyRef) -> Self {
        Self {
            position: body.position().into(),
            rotation: body.rotation().into(),
            linear_velocity: body.linear_velocity().into(),
            angular_velocity: body.angular_velocity().into(),
            user_data: body.user_data(),
            kind: MaybeUninit::new(body.kind().into()),
            mass: body.given_mass().map(Into::into).unwrap_or_default(),
            linear_damping: body.damping().0,
            angular_damping: body.damping().1,
            gravity_scale: body.gravity_scale(),
            sleep_threshold: body.sleep_threshold(),
            ccd: MaybeUninit::new(body.ccd().into()),
            least_margin: body.speculative_margin().0,
            greatest_margin: body.speculative_margin().1,
            group: body.group().unwrap_or(TAUT_NO_GROUP),
            tolerance: or_auto(body.tolerance()),
            work_budget: body.work_budget().unwrap_or(0),
            locked: Axis::ALL.map(|axis| body.is_locked(axis)),
            rotation_locked: body.is_rotation_locked(),
            can_sleep: body.can_sleep(),
            enabled: body.is_enabled(),
            reserved: reserved(),
        }
    }
}

/// A dynamic body at rest at the origin.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_body_def() -> TautBodyDef {
    TautBodyDef {
        position: TautPoint::default(),
        rotation: TautQuat::default(),
        linear_velocity: TautVec3::default(),
        angular_velocity: TautVec3::default(),
        user_data: 0,
        kind: MaybeUninit::new(TautBodyKind::Dynamic),
        mass: TautMass::default(),
        linear_damping: 0.0,
        angular_damping: 0.0,
        gravity_scale: 1.0,
        sleep_threshold: 0.0,
        ccd: MaybeUninit::new(Ccd::default().into()),
        least_margin: 0.0,
        greatest_margin: f32::INFINITY,
        group: TAUT_NO_GROUP,
        tolerance: TAUT_AUTO,
        work_budget: 0,
        locked: [false; 6],
        rotation_locked: false,
        can_sleep: true,
        enabled: true,
        reserved: reserved(),
    }
}

#[test]
fn the_default_body_is_the_engines() {
    let built = unsafe { taut_default_body_def().build() }.unwrap();
    assert_eq!(format!("{built:?}"), format!("{:?}", BodyDef::dynamic()));
}
