//! Describes a vehicle and its wheels.

use taut::{Error, Tyre, VehicleDef, WheelDef};

use super::drivetrain::{TautCurve, TautDifferentialDef, TautEngineDef, TautGearboxDef, TautLocking};
use crate::material::TautFilter;
use crate::math::{TautSoftness, TautVec3, or_auto, unless_auto};
use crate::pointers::slice;
use crate::reserved::{check_reserved, reserved};

/// Describes a wheel. Torques are in N m.
#[repr(C)]
pub struct TautWheelDef {
    /// Its centre in the chassis's frame when the vehicle stands on level ground.
    pub position: TautVec3,
    pub radius: f32,
    /// TAUT_AUTO is 0.6 of its radius.
    pub width: f32,
    /// How far it can rise or drop from its place. TAUT_AUTO is half its radius.
    pub travel: f32,
    pub suspension: TautSoftness,
    /// Its angle at full lock. Give a rear wheel a negative one.
    pub steering: f32,
    /// The torque of a motor of its own. It needs none to be driven by an engine.
    pub drive: f32,
    /// Its torque under full braking. TAUT_AUTO stops the vehicle at 9 m/s^2.
    pub brake: f32,
    pub handbrake: f32,
    /// Its coefficient of friction as a multiple of the ground's.
    pub grip: f32,
    /// About its axle, in kg m^2, or TAUT_AUTO.
    pub inertia: f32,
    /// The mass that its spring and tyre are chosen for. TAUT_AUTO is its share of the chassis's.
    pub sprung_mass: f32,
    /// The tyre's share of its grip against the slip ratio, and against the slip angle. Both start at {0, 0}.
    pub longitudinal: TautCurve,
    pub lateral: TautCurve,
    /// The force that resists rolling, as a share of the load.
    pub rolling_resistance: f32,
    /// Whether it runs in a track, with the other tracked wheels on its side.
    pub tracked: bool,
    pub reserved: [u32; 13],
}

impl TautWheelDef {
    fn build(&self) -> Result<WheelDef, Error> {
        check_reserved("wheel_def", &self.reserved)?;
        let tyre = Tyre::new(self.longitudinal.build("longitudinal")?, self.lateral.build("lateral")?);
        let mut def = WheelDef::new(self.position, self.radius)
            .suspension(self.suspension.into())
            .steering(self.steering)
            .drive(self.drive)
            .handbrake(self.handbrake)
            .grip(self.grip)
            .tyre(tyre.with_rolling_resistance(self.rolling_resistance));
        def.width = unless_auto(self.width);
        def.travel = unless_auto(self.travel);
        def.brake = unless_auto(self.brake);
        def.inertia = unless_auto(self.inertia);
        def.sprung_mass = unless_auto(self.sprung_mass);
        def.tracked = self.tracked;
        Ok(def)
    }
}

/// A braked wheel that neither steers nor drives.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_wheel_def(position: TautVec3, radius: f32) -> TautWheelDef {
    let def = WheelDef::new(position, radius);
    TautWheelDef {
        position,
        radius,
        width: or_auto(def.width),
        travel: or_auto(def.travel),
        suspension: def.suspension.into(),
        steering: def.steering,
        drive: def.drive,
        brake: or_auto(def.brake),
        handbrake: def.handbrake,
        grip: def.grip,
        inertia: or_auto(def.inertia),
        sprung_mass: or_auto(def.sprung_mass),
        longitudinal: def.tyre.longitudinal.into(),
        lateral: def.tyre.lateral.into(),
        rolling_resistance: def.tyre.rolling_resistance,
        tracked: def.tracked,
        reserved: reserved(),
    }
}

/// A spring between two wheels, which pushes down the one that has risen more and lifts the other.
#[repr(C)]
pub struct TautAntiRollBar {
    /// Their indices.
    pub wheels: [u32; 2],
    /// In N/m.
    pub stiffness: f32,
}

/// Describes a vehicle.
#[repr(C)]
pub struct TautVehicleDef {
    pub wheels: *const TautWheelDef,
    pub wheel_count: usize,
    /// It may be null. An engine needs a differential to drive.
    pub engine: *const TautEngineDef,
    /// It may be null, for the default.
    pub gearbox: *const TautGearboxDef,
    pub differentials: *const TautDifferentialDef,
    pub differential_count: usize,
    pub anti_roll_bars: *const TautAntiRollBar,
    pub anti_roll_bar_count: usize,
    /// In the chassis's frame.
    pub forward: TautVec3,
    pub up: TautVec3,
    /// How the driven axles resist turning at different speeds.
    pub center_locking: TautLocking,
    /// The speed past which the wheels are not driven. It may be infinite.
    pub top_speed: f32,
    /// Its coefficients of drag and of downforce, each times its frontal area, in m^2.
    pub drag_area: f32,
    pub downforce_area: f32,
    /// The rate at which its tracks would turn it at full lock if they did not slip, in rad/s.
    pub track_steering: f32,
    /// What the wheels roll on.
    pub filter: TautFilter,
    /// Whether the brakes ease off before a wheel skids.
    pub anti_lock: bool,
    pub reserved: [u32; 16],
}

impl TautVehicleDef {
    pub(super) unsafe fn build(&self) -> Result<VehicleDef, Error> {
        check_reserved("vehicle_def", &self.reserved)?;
        let mut def = VehicleDef::new(self.forward, self.up)
            .center_locking(self.center_locking.into())
            .top_speed(self.top_speed)
            .drag_area(self.drag_area)
            .downforce_area(self.downforce_area)
            .track_steering(self.track_steering)
            .filter(self.filter.into())
            .anti_lock(self.anti_lock);
        for (index, wheel) in slice("wheels", self.wheels, self.wheel_count)?.iter().enumerate() {
            def = def.wheel(wheel.build().map_err(|error| error.of(format_args!("wheel {index}")))?);
        }
        if let Some(engine) = self.engine.as_ref() {
            def = def.engine(engine.build()?);
        }
        if let Some(gearbox) = self.gearbox.as_ref() {
            def = def.gearbox(gearbox.build()?);
        }
        for differential in slice("differentials", self.differentials, self.differential_count)? {
            def = def.differential(differential.build()?);
        }
        for bar in slice("anti_roll_bars", self.anti_roll_bars, self.anti_roll_bar_count)? {
            def = def.anti_roll_bar(bar.wheels.map(|wheel| wheel as usize), bar.stiffness);
        }
        Ok(def)
    }
}

/// A vehicle with no wheels yet, whose chassis has these directions in its own frame.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_vehicle_def(forward: TautVec3, up: TautVec3) -> TautVehicleDef {
    let def = VehicleDef::new(forward, up);
    TautVehicleDef {
        wheels: std::ptr::null(),
        wheel_count: 0,
        engine: std::ptr::null(),
        gearbox: std::ptr::null(),
        differentials: std::ptr::null(),
        differential_count: 0,
        anti_roll_bars: std::ptr::null(),
        anti_roll_bar_count: 0,
        forward,
        up,
        center_locking: def.center_locking.into(),
        top_speed: def.top_speed,
        drag_area: def.drag_area,
        downforce_area: def.downforce_area,
        track_steering: def.track_steering,
        filter: def.filter.into(),
        anti_lock: def.anti_lock,
        reserved: reserved(),
    }
}

#[test]
fn the_default_vehicle_is_the_engines() {
    use taut::{DifferentialDef, EngineDef, Vec3};

    use super::drivetrain::{taut_default_differential_def, taut_default_engine_def, taut_default_gearbox_def};

    let def = TautVehicleDef {
        wheels: &taut_default_wheel_def(Vec3::Y.into(), 0.3),
        wheel_count: 1,
        engine: &taut_default_engine_def(150.0, 600.0),
        gearbox: &taut_default_gearbox_def(),
        differentials: &taut_default_differential_def(0, 1),
        differential_count: 1,
        ..taut_default_vehicle_def(Vec3::X.into(), Vec3::Z.into())
    };
    let wanted = VehicleDef::new(Vec3::X, Vec3::Z)
        .wheel(WheelDef::new(Vec3::Y, 0.3))
        .engine(EngineDef::new(150.0, 600.0))
        .differential(DifferentialDef::new([0, 1]));
    assert_eq!(unsafe { def.build() }, Ok(wanted));
}
