//! A contact patch: a one-sided spring at each point, and one friction wrench at their centre of pressure.
//!
//! Its six coordinates are the separation at the centre, that separation's slopes along the patch's x and y, the slips
//! along x and y, and the twist about the normal.

use super::block::{self, Block, Six};
use super::friction::{AT_LIMIT, Friction};
use super::newton::Tolerance;
use super::system::Response;
use super::tuning::{Target, Tuning};
use crate::constraint::restitution;
use crate::math::{Num, Sym3, Vec3};
use crate::model::Softness;

type V = Vec3<f64>;

/// Overlap up to this share of the patch's size may be the iterative solver's sag, and is corrected gently. A deeper one
/// is corrected fast to this depth and lingers there, so this must be too little to count as a fault.
const SHALLOW: f64 = 0.06;
/// A gap under this share of the patch's size counts as touching when guessing which points bear load.
const TOUCHING: f64 = 1e-5;
/// An overlap under this share may be rounding, and is no reason to expect a load.
const ROUNDING: f64 = 1e-6;
/// The centre of pressure may be off by this share of the patch's span while friction is at its limit.
const CENTRE_TOLERANCE: f64 = 0.25;
/// However light its load, a patch is this many times stiffer than the heavier body's mass.
const LEAST_STIFFNESS: f64 = 10.0;
/// The share of the greatest load that a new contact could take with which its friction starts.
const FIRST_GRIP: f64 = 0.1;
/// The least share of a body's mass that a push on its surface moves.
const SURFACE_MASS: f64 = 0.2;

/// A point of contact, placed in the patch's plane.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// In m; negative is overlap.
    pub separation: f64,
    /// The latest normal force, in N.
    pub force: f64,
    /// The normal impulse of the whole step so far, in N·s.
    pub total: f64,
    /// The speed at which it will leave again, if it lands in this drift.
    rebound: f64,
    target: Target,
    /// Whether it pushes in the next iteration, and whether it did in the last.
    active: bool,
    was_active: bool,
    /// The impulse that it really gave, which within the tolerance may be a pull.
    applied: f64,
}

impl Point {
    pub fn new(x: f64, y: f64, separation: f64, force: f64) -> Self {
        Self { x, y, separation, force, ..Self::default() }
    }

    #[inline(always)]
    fn row(&self) -> V {
        V::new(1.0, self.x, self.y)
    }

    #[inline(always)]
    fn speed(&self, speeds: &Six) -> f64 {
        speeds[0] + self.x * speeds[1] + self.y * speeds[2]
    }
}

/// What the two surfaces are like.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surface {
    /// The coefficients of friction along the patch's x and y.
    pub friction: [f64; 2],
    /// The most torque against rolling, and against spinning, for each newton of load, in m.
    pub rolling: f64,
    pub spinning: f64,
    /// What moving surfaces add to the slip along x and y, in m/s.
    pub slip: [f64; 2],
    pub restitution: f64,
    /// The least speed of approach that bounces, in m/s.
    pub threshold: f64,
    /// The acceleration with which gravity and forces close the gap, in m/s².
    pub closing: f64,
    /// The effective mass and the softness of each point's spring, if it is not rigid.
    pub spring: Option<(f64, Softness)>,
    /// Half the least width of the thinner shape, in m.
    pub size: f64,
}

impl Surface {
    /// Friction's limit over the load. Its three slips are scaled to make that limit a sphere.
    #[inline(always)]
    fn grip(&self) -> f64 {
        self.friction[0].at_least(self.friction[1]).at_least(self.spinning / self.size)
    }
}

/// Where friction acts, and the lever of its twist.
#[derive(Clone, Copy, Debug, Default)]
struct Pressure {
    x: f64,
    y: f64,
    radius: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ContactRows {
    points: [Point; 4],
    count: usize,
    surface: Surface,
    /// The latest friction at the patch's centre: forces along x and y, in N, and the torque about the normal.
    pub friction: V,
    /// The latest torque against the growth of each slope, in N·m.
    pub resistance: [f64; 2],
    /// Friction's impulse in the whole step so far.
    pub total_friction: V,
    /// The impulse that friction really gave, which within the tolerance may be past its limit.
    applied_friction: V,
    applied_resistance: V,
    /// The lesser and the greater mass of its movable bodies.
    pub(super) masses: [f64; 2],
    compliance: f64,
    /// The extra compliance of this iteration, about the latest forces.
    give: f64,
    pressure: Pressure,
    /// How each of friction's scaled slips follows from the last three coordinates.
    slip_rows: [V; 3],
    /// How friction's wrench fell with those coordinates' speeds, in the last iteration.
    grip_weights: Sym3<f64>,
    sliding: Friction,
    rolling: Friction,
    /// Whether the last review left its points and its grip as they were, so that the same slopes would serve again.
    pub(super) kept_its_pieces: bool,
}

/// The Jacobian of a patch on one body. `arm` reaches from the body's centre of mass; `sign` is −1 on the first body.
pub(super) fn jacobian(normal: V, tangent: V, arm: V, sign: f64) -> Block {
    let across = normal.cross(tangent) * sign;
    let normal = normal * sign;
    let tangent = tangent * sign;
    let along = |axis: V| block::join(axis, arm.cross(axis));
    let about = |axis: V| block::join(V::default(), axis);
    [along(normal), about(-across), about(tangent), along(tangent), along(across), about(normal)]
}

impl ContactRows {
    pub fn new(points: &[Point], surface: Surface) -> Self {
        let mut patch = Self { count: points.len(), surface, ..Self::default() };
        patch.points[..points.len()].copy_from_slice(points);
        patch
    }

    #[inline(always)]
    pub fn points(&self) -> &[Point] {
        &self.points[..self.count]
    }

    /// The latest normal force, in N.
    #[inline(always)]
    pub fn load(&self) -> f64 {
        self.points.iter().map(|point| point.force).sum()
    }

    #[inline(always)]
    pub(super) fn is_active(&self) -> bool {
        self.points.iter().any(|point| point.active)
    }

    /// The centre of the load, or of the active points if there is none, and their mean distance from it.
    fn find_pressure(&self) -> Pressure {
        let loaded = self.load() > 0.0;
        let shares = self.points.map(|point| if loaded { point.force } else { f64::from(u8::from(point.active)) });
        let scale = shares.iter().sum::<f64>().reciprocal_or_zero();
        let mean =
            |values: [f64; 4]| values.iter().zip(shares).map(|(value, share)| value * share).sum::<f64>() * scale;
        let x = mean(self.points.map(|point| point.x));
        let y = mean(self.points.map(|point| point.y));
        Pressure { x, y, radius: mean(self.points.map(|p| ((p.x - x) * (p.x - x) + (p.y - y) * (p.y - y)).sqrt())) }
    }

    fn set_pressure(&mut self, pressure: Pressure) {
        let Pressure { x, y, radius } = pressure;
        let scale = self.surface.grip().reciprocal_or_zero();
        let [along, across] = self.surface.friction.map(|friction| friction * scale);
        let lever = 0.5 * (along + across) * radius + self.surface.spinning * scale;
        self.pressure = pressure;
        self.slip_rows = [V::new(along, 0.0, -y * along), V::new(0.0, across, x * across), V::new(0.0, 0.0, lever)];
    }

    #[inline(always)]
    fn slip(&self, speeds: &Six) -> V {
        let slip = V::new(speeds[3] + self.surface.slip[0], speeds[4] + self.surface.slip[1], speeds[5]);
        self.slip_rows.map(|row| row.dot(slip)).into()
    }

    /// The wrench at the centre of a scaled friction force.
    #[inline(always)]
    fn wrench(&self, scaled: V) -> V {
        self.slip_rows[0] * scaled.x + self.slip_rows[1] * scaled.y + self.slip_rows[2] * scaled.z
    }

    #[inline(always)]
    fn roll(&self, speeds: &Six) -> V {
        V::new(speeds[1], speeds[2], 0.0) * self.surface.size
    }

    /// Sets the targets for a kick, and guesses what will bear load. `unsupported` says that one of the bodies bore none.
    /// Rigid points are `stiffening` times as stiff as usual.
    pub(super) fn start(&mut self, tuning: &Tuning, speeds: &Six, unsupported: bool, stiffening: f64) {
        let Tuning { kick, .. } = *tuning;
        let surface = self.surface;
        let rigid = surface.spring.is_none();
        let spring = surface.spring.map_or(tuning.contact, |(mass, softness)| tuning.soft(mass, softness));
        self.compliance = 1.0 / (spring.weight * stiffening);
        for point in &mut self.points[..self.count] {
            let speed = point.speed(speeds);
            let depth = -point.separation;
            let loaded = point.force > 0.0;
            let bearing = point.force * kick.duration() * self.compliance;
            if !(kick.closes() && loaded) {
                point.rebound = 0.0;
            }
            point.target = Target::at(if point.rebound > 0.0 {
                point.rebound
            } else if depth < 0.0 && kick.closes() && !loaded {
                // An impact that has yet to start belongs to the next step.
                f64::MIN
            } else if depth <= 0.0 {
                depth / tuning.horizon()
            } else if !rigid {
                spring.rate * depth
            } else if kick.closes() {
                (spring.rate * depth / stiffening).at_most(bearing)
            } else {
                // The cap comes on top of the speed at which the spring bears its load, or a heavy load would sink.
                let deep = (spring.rate * (depth - SHALLOW * surface.size)).at_most(tuning.fastest_correction);
                (spring.rate * depth).at_most(bearing + deep.at_least(tuning.gentle_correction))
            });
            let clearance = (speed - point.target.speed) * tuning.h / surface.size;
            point.active = loaded || clearance < if unsupported { TOUCHING } else { -ROUNDING };
            // The velocities are those of the middle of the last drift.
            let approach = 0.5 * kick.before * surface.closing - speed;
            if !kick.closes() && surface.restitution > 0.0 && approach > surface.threshold {
                let gap = point.separation.at_least(0.0);
                point.rebound = restitution::rebound(surface.restitution, approach, surface.closing, gap);
            }
        }
        self.start_friction(tuning, speeds);
    }

    /// Whether it bears load, and did not slide in the last kick.
    pub(super) fn grips(&self) -> bool {
        let Surface { friction: [along, across], .. } = self.surface;
        let used = V::new(self.friction.x * across, self.friction.y * along, 0.0).length();
        used < AT_LIMIT * along * across * self.load()
    }

    fn start_friction(&mut self, tuning: &Tuning, speeds: &Six) {
        if !self.is_active() {
            self.friction = Default::default();
            self.resistance = Default::default();
            return;
        }
        self.set_pressure(self.find_pressure());
        let duration = tuning.kick.duration();
        let load = self.load() * duration;
        let weight = tuning.contact.weight;
        let wrench = self.friction * duration;
        let [along, across, twist] = self.slip_rows;
        let x = wrench.x * along.x.reciprocal_or_zero();
        let y = wrench.y * across.y.reciprocal_or_zero();
        let turn = if twist.z > TOUCHING * self.surface.size {
            (wrench.z - x * along.z - y * across.z) / twist.z
        } else {
            0.0
        };
        self.sliding = Friction::start(V::new(x, y, turn), weight, self.surface.grip() * load, self.slip(speeds));
        if self.surface.rolling > 0.0 {
            let last = V::new(self.resistance[0], self.resistance[1], 0.0) * (duration / self.surface.size);
            let limit = self.surface.rolling / self.surface.size * load;
            self.rolling = Friction::start(last, weight, limit, self.roll(speeds));
        }
    }

    /// Whether a point landed in the last drift, and will leave again.
    pub(super) fn bounces(&self) -> bool {
        self.points().iter().any(|point| point.force > 0.0 && point.rebound > 0.0)
    }

    /// The impulses and slopes for an iteration in which losing all its load opens the patch at the speed `regularisation`.
    #[inline(always)]
    pub(super) fn respond(&mut self, speeds: &Six, h: f64, regularisation: f64) -> Response {
        self.give = regularisation / (self.load() * h + LEAST_STIFFNESS * self.masses[1] * regularisation);
        let weight = 1.0 / (self.compliance + self.give);
        let mut normal = V::default();
        let mut weights = Sym3::default();
        let mut closing = 0.0;
        for point in self.points().iter().filter(|point| point.active) {
            let row = point.row();
            let shortfall = point.target.speed - point.speed(speeds);
            normal += row * (weight * (shortfall + self.give * h * point.force));
            weights = weights + Sym3 { diagonal: row.scaled(row), xy: row.y, xz: row.z, yz: row.y * row.z };
            closing = closing.at_least(shortfall);
        }
        weights = weights.scaled(weight);
        let guess = FIRST_GRIP * (closing + regularisation) * weight;
        let mass = SURFACE_MASS * self.masses[0];
        if self.surface.rolling > 0.0 {
            let size = self.surface.size;
            self.rolling.linearise(self.give, guess * self.surface.rolling / size, mass);
            let slopes = self.rolling.weights.scaled(size * size);
            normal += self.resistance_at(speeds);
            let diagonal = V::new(0.0, slopes.diagonal.x, slopes.diagonal.y);
            weights = weights + Sym3 { yz: slopes.xy, ..Sym3::from_diagonal(diagonal) };
        }
        self.sliding.linearise(self.give, guess * self.surface.grip(), mass);
        let columns = [0, 1, 2].map(|k| V::from(self.slip_rows.map(|row| row[k])));
        self.grip_weights = Sym3::products(columns, columns.map(|column| self.sliding.weights * column));
        Response {
            impulses: block::join(normal, self.wrench(self.sliding.impulse_at(self.slip(speeds)))),
            weights: [weights, self.grip_weights],
        }
    }

    /// The impulses for an iteration with the last one's slopes, now that the forces have been reviewed.
    #[inline(always)]
    pub(super) fn impulses(&self, speeds: &Six, h: f64) -> Six {
        let weight = 1.0 / (self.compliance + self.give);
        let mut normal = V::default();
        for point in self.points().iter().filter(|point| point.active) {
            let impulse = weight * (point.target.speed - point.speed(speeds) + self.give * h * point.force);
            normal += point.row() * impulse;
        }
        normal += self.resistance_at(speeds);
        block::join(normal, self.wrench(self.sliding.impulse_at(self.slip(speeds))))
    }

    /// The impulse against rolling, on the first three coordinates.
    #[inline(always)]
    fn resistance_at(&self, speeds: &Six) -> V {
        let torque = if self.surface.rolling > 0.0 { self.rolling.impulse_at(self.roll(speeds)) } else { V::default() };
        V::new(0.0, torque.x, torque.y) * self.surface.size
    }

    /// The impulses that take the correction back out.
    pub(super) fn split_impulse(&self) -> Option<Six> {
        let correction = self.points().iter().filter(|point| point.was_active && point.target.correction > 0.0);
        let each = correction.map(|point| point.row() * (-point.target.correction / (self.compliance + self.give)));
        each.reduce(|a, b| a + b).map(|sum| block::join(sum, V::default()))
    }

    /// Notes the share of a split impulse that changed the speeds by `change`.
    pub(super) fn note_split_impulse(&mut self, change: &Six) {
        if self.points.iter().any(|point| point.was_active) {
            let weight = 1.0 / (self.compliance + self.give);
            for point in self.points.iter_mut().filter(|point| point.was_active) {
                point.applied -= weight * (point.target.correction + point.speed(change));
            }
            self.applied_friction -= self.grip_weights * block::split(*change).1;
        }
    }

    /// The power that a moving surface or a spring of its own may rightly put in, in W.
    pub(super) fn power(&self, speeds: &Six) -> f64 {
        let driven = (self.friction.x * self.surface.slip[0] + self.friction.y * self.surface.slip[1]).abs();
        let pushing = |point: &Point| (point.force * point.speed(speeds)).at_least(0.0);
        driven + if self.surface.spring.is_some() { self.points().iter().map(pushing).sum() } else { 0.0 }
    }

    /// Records the forces and chooses the points and the grip for the next iteration. Returns the error as a speed, when
    /// an impulse of `slack` is negligible.
    #[inline(always)]
    pub(super) fn review(&mut self, tuning: &Tuning, speeds: &Six, slack: f64, tolerance: &Tolerance) -> f64 {
        let was_active = self.is_active();
        let h = tolerance.duration;
        let weight = 1.0 / (self.compliance + self.give);
        let mut error = 0.0;
        let mut load = 0.0;
        for point in &mut self.points[..self.count] {
            let shortfall = point.target.speed - point.speed(speeds);
            point.was_active = point.active;
            point.applied = 0.0;
            if point.active {
                let impulse = weight * (shortfall + self.give * h * point.force);
                // Whatever speed a rigid point's overlap gives it is correction, be it the rebound of its own give.
                let parting = point.speed(speeds).at_most(point.target.speed);
                let corrects = parting > tolerance.speed && self.surface.spring.is_none() && !(tuning.kick.closes() && point.rebound > 0.0);
                point.applied = impulse;
                point.target.correction = if corrects { parting } else { 0.0 };
                error = error.at_least((impulse - point.force * h).abs() * self.give);
                point.force = impulse.at_least(0.0) / h;
                load += impulse;
                if impulse < -slack {
                    point.active = false;
                    error = error.at_least(tolerance.speed);
                }
            } else if shortfall >= tolerance.speed {
                point.active = true;
                error = error.at_least(shortfall);
            }
        }
        self.applied_friction = V::default();
        self.applied_resistance = V::default();
        self.kept_its_pieces = self.points.iter().all(|point| point.active == point.was_active);
        if was_active {
            self.applied_friction = self.wrench(self.sliding.impulse_at(self.slip(speeds)));
            self.applied_resistance = self.resistance_at(speeds);
            error = error.at_least(self.review_friction(speeds, load.at_least(0.0), slack, tolerance));
        }
        if was_active != self.is_active() {
            self.start_friction(tuning, speeds);
        }
        error
    }

    #[inline(always)]
    fn review_friction(&mut self, speeds: &Six, load: f64, slack: f64, tolerance: &Tolerance) -> f64 {
        let limit = self.surface.grip() * load;
        let size = self.surface.size;
        let pieces = [self.sliding.piece(), self.rolling.piece()];
        let mut error = self.sliding.review(self.slip(speeds), limit, slack, tolerance);
        self.friction = self.wrench(self.sliding.impulse) / tolerance.duration;
        if self.surface.rolling > 0.0 {
            let limit = self.surface.rolling / size * load;
            error = error.at_least(self.rolling.review(self.roll(speeds), limit, slack, tolerance));
            self.resistance = [self.rolling.impulse.x, self.rolling.impulse.y].map(|part| part * size / tolerance.duration);
        }
        self.kept_its_pieces &= pieces == [self.sliding.piece(), self.rolling.piece()];
        let used = self.sliding.impulse.length();
        if self.count > 1 && used > CENTRE_TOLERANCE * limit + slack {
            let old = self.pressure;
            let new = self.find_pressure();
            let moved = (new.x - old.x).abs() + (new.y - old.y).abs() + (new.radius - old.radius).abs();
            let span = self.points().iter().fold(0.0, |most, point| most.at_least(point.x.abs() + point.y.abs()));
            if moved * used > CENTRE_TOLERANCE * span * limit {
                self.set_pressure(new);
                self.kept_its_pieces = false;
                error = error.at_least(tolerance.speed);
            }
        }
        error
    }

    /// Moves the separations on by a substep at `speeds`.
    pub(super) fn advance(&mut self, speeds: &Six, h: f64) {
        for point in &mut self.points[..self.count] {
            point.separation += h * point.speed(speeds);
        }
    }

    /// The impulses that it last gave along its coordinates.
    #[inline(always)]
    pub(super) fn applied(&self) -> Six {
        let normal = self.points().iter().fold(self.applied_resistance, |sum, point| sum + point.row() * point.applied);
        block::join(normal, self.applied_friction)
    }

    /// Adds those to the step's totals.
    pub(super) fn count_in(&mut self) {
        self.points.iter_mut().for_each(|point| point.total += point.applied);
        self.total_friction += self.applied_friction;
    }
}
