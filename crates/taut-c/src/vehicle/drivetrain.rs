//! Describes an engine, a gearbox and differentials.

use taut::{Curve, DifferentialDef, EngineDef, Error, GearboxDef, Locking};

use crate::math::{or_auto, unless_auto};
use crate::reserved::{check_reserved, reserved};

/// Straight lines through points {x, y} whose x rises, and level beyond them.
#[repr(C)]
pub struct TautCurve {
    pub points: [[f32; 2]; 16],
    pub count: u32,
}

impl From<Curve> for TautCurve {
    fn from(curve: Curve) -> Self {
        Self { points: padded(curve.points()), count: curve.points().len() as u32 }
    }
}

impl TautCurve {
    pub(super) fn build(&self, name: &str) -> Result<Curve, Error> {
        counted("the number of points", &self.points, self.count).and_then(Curve::new).map_err(|error| error.of(name))
    }
}

fn padded<T: Copy + Default, const N: usize>(items: &[T]) -> [T; N] {
    std::array::from_fn(|index| items.get(index).copied().unwrap_or_default())
}

fn counted<'a, T>(name: &str, items: &'a [T], count: u32) -> Result<&'a [T], Error> {
    items.get(..count as usize).ok_or_else(|| Error::invalid(name, count, format_args!("give at most {}", items.len())))
}

/// Describes an engine, which never stalls. Speeds are in rad/s: 1,000 rpm is 104.7.
#[repr(C)]
pub struct TautEngineDef {
    /// At full throttle, in N m, against its speed.
    pub torque: TautCurve,
    /// Where its limiter cuts in.
    pub max_speed: f32,
    /// Give an electric motor zero.
    pub idle_speed: f32,
    /// In kg m^2, or TAUT_AUTO.
    pub inertia: f32,
    /// The torque that slows it at its greatest speed with the throttle shut, in N m, or TAUT_AUTO.
    pub braking: f32,
    pub reserved: [u32; 8],
}

impl TautEngineDef {
    pub(super) fn build(&self) -> Result<EngineDef, Error> {
        check_reserved("engine_def", &self.reserved)?;
        let mut def = EngineDef::from_curve(self.torque.build("the engine's torque")?).idle_speed(self.idle_speed);
        def.max_speed = self.max_speed;
        def.inertia = unless_auto(self.inertia);
        def.braking = unless_auto(self.braking);
        Ok(def)
    }
}

/// An engine with this peak torque, in N m, and this greatest speed, in rad/s.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_engine_def(peak_torque: f32, max_speed: f32) -> TautEngineDef {
    let def = EngineDef::new(peak_torque, max_speed);
    TautEngineDef {
        torque: def.torque.into(),
        max_speed: def.max_speed,
        idle_speed: def.idle_speed,
        inertia: or_auto(def.inertia),
        braking: or_auto(def.braking),
        reserved: reserved(),
    }
}

/// Describes a gearbox and its clutch. A ratio is the speed that goes in over the speed that comes out.
#[repr(C)]
pub struct TautGearboxDef {
    /// The ratios of gears 1, 2 and so on, which fall.
    pub forward: [f32; 24],
    pub forward_count: u32,
    /// Those of gears -1, -2 and so on, which are positive and fall.
    pub reverse: [f32; 8],
    pub reverse_count: u32,
    /// Multiplies every gear's ratio.
    pub final_drive: f32,
    /// How long a shift leaves the wheels without drive, in s.
    pub shift_time: f32,
    /// The shares of the engine's greatest speed at which it shifts at full throttle.
    pub shift_up: f32,
    pub shift_down: f32,
    /// The torque past which the clutch slips, in N m, or TAUT_AUTO.
    pub clutch_torque: f32,
    /// Whether it chooses its gear, or else the controls do.
    pub automatic: bool,
    pub reserved: [u32; 8],
}

impl TautGearboxDef {
    pub(super) fn build(&self) -> Result<GearboxDef, Error> {
        check_reserved("gearbox_def", &self.reserved)?;
        let mut def = GearboxDef::new(counted("forward_count", &self.forward, self.forward_count)?, self.final_drive)
            .reverse(counted("reverse_count", &self.reverse, self.reverse_count)?)
            .shift_time(self.shift_time)
            .shift_points(self.shift_down, self.shift_up);
        def.clutch_torque = unless_auto(self.clutch_torque);
        def.automatic = self.automatic;
        Ok(def)
    }
}

/// A car's, automatic with five gears.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_gearbox_def() -> TautGearboxDef {
    let def = GearboxDef::default();
    TautGearboxDef {
        forward: padded(&def.forward),
        forward_count: def.forward.len() as u32,
        reverse: padded(&def.reverse),
        reverse_count: def.reverse.len() as u32,
        final_drive: def.final_drive,
        shift_time: def.shift_time,
        shift_up: def.shift_up,
        shift_down: def.shift_down,
        clutch_torque: or_auto(def.clutch_torque),
        automatic: def.automatic,
        reserved: reserved(),
    }
}

/// How a differential resists its sides turning at different speeds: {1, 0} is open, and {1, INFINITY} locked.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TautLocking {
    /// The most torque that the slower side gets, over the faster side's.
    pub bias_ratio: f32,
    /// A torque that passes from the faster side to the slower besides, in N m.
    pub preload: f32,
}

impl From<Locking> for TautLocking {
    fn from(locking: Locking) -> Self {
        Self { bias_ratio: locking.bias_ratio, preload: locking.preload }
    }
}

impl From<TautLocking> for Locking {
    fn from(locking: TautLocking) -> Self {
        Self::limited_slip(locking.bias_ratio, locking.preload)
    }
}

/// Describes a driven axle.
#[repr(C)]
pub struct TautDifferentialDef {
    /// Their indices. To drive one wheel, give it twice.
    pub wheels: [u32; 2],
    pub locking: TautLocking,
    /// Its part of the gearbox's torque, against the other differentials' shares.
    pub share: f32,
    /// Multiplies the gearbox's ratio.
    pub ratio: f32,
    pub reserved: [u32; 6],
}

impl TautDifferentialDef {
    pub(super) fn build(&self) -> Result<DifferentialDef, Error> {
        check_reserved("differential_def", &self.reserved)?;
        let def = DifferentialDef::new(self.wheels.map(|wheel| wheel as usize));
        Ok(def.locking(self.locking.into()).share(self.share).ratio(self.ratio))
    }
}

/// An open differential between two wheels, by their indices.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_differential_def(left: u32, right: u32) -> TautDifferentialDef {
    let def = DifferentialDef::new([left as usize, right as usize]);
    TautDifferentialDef {
        wheels: [left, right],
        locking: def.locking.into(),
        share: def.share,
        ratio: def.ratio,
        reserved: reserved(),
    }
}
