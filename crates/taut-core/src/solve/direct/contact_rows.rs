//! A contact patch: a one-sided spring at each point, and one friction wrench at their centre of pressure.
//!
//! Its six coordinates are the separation at the centre, that separation's slopes along the patch's x and y, the slips
//! along x and y, and the twist about the normal. A point gives `max(0, weight · (target − speed + give · centre))`, where the
//! centre is its last impulse and `give` is a compliance that therefore vanishes at the solution.

use super::friction::Friction;
use super::newton::Tolerance;
use super::system::Response;
use super::tuning::{STIFFNESS, Target, Tuning};
use crate::Real;
use crate::math::{Num, Sym3, Vec3};
use crate::model::Softness;
use crate::solve::block::{self, Block, Six};
use crate::solve::tolerance::ROUNDINGS;

type V = Vec3<f64>;

/// Overlap up to this share of the patch's size may be the iterative solver's sag, and is corrected gently. A deeper one
/// is corrected fast to this depth and lingers there, so this must be too little to count as a fault.
const SHALLOW: f64 = 0.06;
/// An overlap or a joint's gap beyond this share of a body's size is far more than correction leaves.
pub(super) const JAMMED: f64 = 4.0 * SHALLOW;
/// The time in which a shallow overlap falls by a factor of e at the least, in s.
const RECOVERY: f64 = 0.25;
/// A length under this share of the patch's size may be rounding.
const ROUNDING: f64 = (ROUNDINGS * f32::EPSILON as Real) as f64;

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
    /// The speed at which it is to leave, if the coming impact strikes it.
    rebound: Option<f64>,
    target: Target,
    centre: f64,
    /// Whether it pushes in the linear model.
    active: bool,
    /// The impulses of the latest iteration and of the one before. Either may be a pull.
    applied: f64,
    previous: f64,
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

    /// Its impulse over the patch's weight, were it able to pull.
    #[inline(always)]
    fn shortfall(&self, speeds: &Six, give: f64) -> f64 {
        self.target.speed - self.speed(speeds) + give * self.centre
    }
}

/// A point that bears no load and is about to land.
#[derive(Clone, Copy, Debug)]
pub struct Blow {
    /// Until it lands, in s.
    pub time: f64,
    /// In m/s.
    approach: f64,
    /// About the most that it brings, in J.
    pub energy: f64,
    pub bounces: bool,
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
    pub slip: [f64; 3],
    pub restitution: f64,
    /// The least speed of approach that bounces, in m/s.
    pub threshold: f64,
    /// The acceleration with which gravity and forces close the gap, in m/s².
    pub closing: f64,
    /// The effective mass and the softness of each point's spring, if it is not rigid.
    pub spring: Option<(f64, Softness)>,
    /// Half the least width of the thinner shape, in m.
    pub size: f64,
    /// The lesser and the greater mass of its movable bodies.
    pub masses: [f64; 2],
}

impl Surface {
    /// Whether a point's force counts beside a change of speed, over a time `h`.
    #[inline(always)]
    fn bears(&self, point: &Point, speed: f64, h: f64) -> bool {
        point.force * h > Tolerance::SHARE * speed * self.masses[0]
    }

    /// The limits of friction and of rolling resistance, over the load. Their slips are scaled to make each limit a sphere.
    #[inline(always)]
    fn grips(&self) -> [f64; 2] {
        [self.friction[0].at_least(self.friction[1]).at_least(self.spinning / self.size), self.rolling / self.size]
    }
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
    compliance: f64,
    give: f64,
    least_give: f64,
    /// 1 / (compliance + give).
    weight: f64,
    /// How each of friction's scaled slips follows from the last three coordinates.
    slip_rows: [V; 3],
    /// Against sliding and twisting, and against rolling.
    laws: [Friction; 2],
    /// How far it sank in unseen in the last drift, in m. It is likely to again, so that much is corrected at once.
    pub(super) sunk: f64,
    /// Whether it has a part in the linear model.
    pub(super) is_modelled: bool,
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

    /// The latest iteration's normal impulse.
    #[inline(always)]
    pub fn applied_load(&self) -> f64 {
        self.points.iter().map(|point| point.applied).sum()
    }

    /// How many of `laws` it has.
    #[inline(always)]
    fn law_count(&self) -> usize {
        1 + usize::from(self.surface.rolling > 0.0)
    }

    /// Has friction act at the centre of the load, with the points' mean distance from it as the lever of its twist.
    fn follow_pressure(&mut self) {
        let scale = self.load().reciprocal_or_zero();
        let mean =
            |of: &dyn Fn(&Point) -> f64| self.points().iter().map(|point| of(point) * point.force).sum::<f64>() * scale;
        let x = mean(&|point| point.x);
        let y = mean(&|point| point.y);
        let radius = mean(&|point| ((point.x - x) * (point.x - x) + (point.y - y) * (point.y - y)).sqrt());
        let scale = self.surface.grips()[0].reciprocal_or_zero();
        let [along, across] = self.surface.friction.map(|friction| friction * scale);
        let lever = 0.5 * (along + across) * radius + self.surface.spinning * scale;
        self.slip_rows = [V::new(along, 0.0, -y * along), V::new(0.0, across, x * across), V::new(0.0, 0.0, lever)];
    }

    /// The scaled slips of each law.
    #[inline(always)]
    fn slips(&self, speeds: &Six) -> [V; 2] {
        let slip = V::new(speeds[3], speeds[4], speeds[5]) + V::from(self.surface.slip);
        [self.slip_rows.map(|row| row.dot(slip)).into(), V::new(speeds[1], speeds[2], 0.0) * self.surface.size]
    }

    /// The impulses along its coordinates, of those at its points and of each law's scaled ones.
    #[inline(always)]
    fn impulses(&self, at: impl Fn(&Point) -> f64, [sliding, rolling]: [V; 2]) -> Six {
        let resistance = V::new(0.0, rolling.x, rolling.y) * self.surface.size;
        let normal = self.points().iter().fold(resistance, |sum, point| sum + point.row() * at(point));
        block::join(
            normal,
            self.slip_rows[0] * sliding.x + self.slip_rows[1] * sliding.y + self.slip_rows[2] * sliding.z,
        )
    }

    /// Sets the targets for a kick, and guesses what will bear load. `unsupported` says that one of the bodies bore none.
    pub(super) fn start(&mut self, tuning: &Tuning, speeds: &Six, unsupported: bool) {
        let Tuning { kick, .. } = *tuning;
        let surface = self.surface;
        let is_struck = self.points().iter().any(|point| point.rebound.is_some());
        let springy = surface.spring.filter(|_| !is_struck);
        let spring = springy.map_or(tuning.rigid, |(mass, softness)| tuning.soft(mass, softness));
        self.least_give = 1.0 / tuning.rigid.weight;
        // A deep overlap may be a jam, in which an exact hold would build up forces without bound.
        self.compliance = if springy.is_some() || (self.is_deep() && !is_struck) { 1.0 / spring.weight } else { 0.0 };
        let slop = tuning.slop.at_least(ROUNDING * surface.size / tuning.h);
        let blows = if tuning.strikes { self.blows(speeds, 0.5 * kick.before, tuning.usual_h) } else { [None; 4] };
        for (point, blow) in self.points[..self.count].iter_mut().zip(blows) {
            let speed = point.speed(speeds);
            let depth = -point.separation;
            let loaded = point.force > 0.0;
            point.centre = point.force * kick.duration();
            point.applied = point.centre;
            // A blow that lands as the drift ends is struck there, and must not be slowed before that.
            let is_awaited =
                |blow: Blow| kick.closes() || (Tolerance::AT_LIMIT..2.0).contains(&(blow.time / kick.after));
            let is_idle =
                tuning.is_impact && surface.restitution > 0.0 && !surface.bears(point, surface.threshold, tuning.h);
            let closing = depth / tuning.horizon() + slop;
            point.target = Target::at(if let Some(rebound) = point.rebound {
                rebound
            } else if is_idle || blow.is_some_and(is_awaited) {
                f64::MIN
            } else if closing < 0.0 {
                // An impact that has yet to start belongs to the next step.
                if kick.closes() && !loaded { f64::MIN } else { closing }
            } else if surface.spring.is_some() {
                spring.rate * depth
            } else {
                0.0
            });
            if depth > 0.0 && surface.spring.is_none() && !kick.closes() {
                let deep = (spring.rate * (depth - SHALLOW * surface.size)).at_most(tuning.fastest_correction);
                let wanted = (spring.rate * depth - tuning.slop).at_least(0.0);
                let usual = wanted.at_most(deep.at_least(tuning.gentle_correction).at_least(depth / RECOVERY));
                let at_once = (if depth > SHALLOW * surface.size {
                    depth.at_most(self.sunk) / tuning.h - tuning.slop
                } else {
                    0.0
                })
                .at_most(tuning.fastest_correction);
                point.target.correction = (usual + at_once.at_least(0.0)).at_most(depth / tuning.h);
            }
            let clearance = (speed - point.target.speed - point.target.correction) * tuning.h / surface.size;
            let is_free = point.target.speed == f64::MIN;
            point.active = (loaded && !is_free) || clearance < if unsupported { ROUNDING } else { -ROUNDING };
        }
        self.start_friction(kick.duration());
    }

    /// Its deepest overlap, over its size.
    fn overlap(&self) -> f64 {
        self.points().iter().fold(0.0, |deepest, point| deepest.at_least(-point.separation)) / self.surface.size
    }

    pub(super) fn is_jammed(&self) -> bool {
        self.overlap() > JAMMED
    }

    pub(super) fn is_deep(&self) -> bool {
        self.overlap() > SHALLOW
    }

    /// Starts each law from the latest forces.
    fn start_friction(&mut self, duration: f64) {
        let limits = self.surface.grips().map(|grip| grip * self.load() * duration);
        self.follow_pressure();
        let wrench = self.friction * duration;
        let [along, across, twist] = self.slip_rows;
        let x = wrench.x * along.x.reciprocal_or_zero();
        let y = wrench.y * across.y.reciprocal_or_zero();
        let turn = if twist.z > ROUNDING * self.surface.size {
            (wrench.z - x * along.z - y * across.z) / twist.z
        } else {
            0.0
        };
        let resistance = V::new(self.resistance[0], self.resistance[1], 0.0) * (duration / self.surface.size);
        self.laws = [Friction::new(V::new(x, y, turn), limits[0]), Friction::new(resistance, limits[1])];
    }

    pub(super) fn is_elastic(&self) -> bool {
        self.surface.restitution > 0.0
    }

    /// gap = u t + a t² / 2 for each point that is about to land, at speeds that are `age` seconds old.
    pub(super) fn blows(&self, speeds: &Six, age: f64, h: f64) -> [Option<Blow>; 4] {
        let surface = &self.surface;
        let least = surface.threshold.at_least(ROUNDING * surface.size / h);
        std::array::from_fn(|index| {
            let point = self.points().get(index)?;
            let approach = age * surface.closing - point.speed(speeds);
            let gap = point.separation.at_least(0.0);
            let arrival = approach * approach + 2.0 * surface.closing * gap;
            let is_hard = self.is_elastic() || surface.spring.is_none();
            (is_hard && approach > least && arrival > 0.0 && !surface.bears(point, approach, h)).then(|| Blow {
                time: 2.0 * gap / (approach + arrival.sqrt()),
                approach,
                energy: 0.5 * surface.masses[0] * approach * approach,
                bounces: self.is_elastic(),
            })
        })
    }

    /// Has the coming impact strike those of its blows that are `chosen`.
    pub(super) fn choose_blows(&mut self, speeds: &Six, h: f64, chosen: impl Fn(&Blow) -> bool) {
        for (blow, point) in self.blows(speeds, 0.0, h).into_iter().zip(&mut self.points) {
            point.rebound = blow.filter(&chosen).map(|blow| self.surface.restitution * blow.approach);
        }
    }

    /// Goes back to the forces of an earlier copy of itself.
    pub(super) fn take_forces(&mut self, earlier: &Self) {
        self.points.iter_mut().zip(&earlier.points).for_each(|(point, earlier)| point.force = earlier.force);
        self.friction = earlier.friction;
        self.resistance = earlier.resistance;
    }

    /// Its speeds, with what moving surfaces add.
    pub(super) fn with_surface_slip(&self, mut speeds: Six) -> Six {
        speeds[3..].iter_mut().zip(self.surface.slip).for_each(|(speed, slip)| *speed += slip);
        speeds
    }

    pub(super) fn scale_impulses(&mut self, share: f64) {
        self.points.iter_mut().for_each(|point| point.applied *= share);
        self.laws.iter_mut().for_each(|law| law.scale(share));
    }

    /// Sets its give so that losing all its load would open it at the speed `regularisation`. However light that
    /// load, it is rigid to its heavier body.
    #[inline(always)]
    pub(super) fn regularise(&mut self, regularisation: f64) {
        let load: f64 = self.points.iter().map(|point| point.centre).sum();
        self.give = self.least_give + regularisation / (load + STIFFNESS * self.surface.masses[1] * regularisation);
        self.weight = 1.0 / (self.compliance + self.give);
    }

    /// Chooses the linear model for a new factor: at these speeds, or else the `guess` with which the kick started.
    #[inline(always)]
    pub(super) fn linearise(&mut self, speeds: &Six, guess: bool, trust: f64) -> Option<Response> {
        let mut normal = Sym3::default();
        self.is_modelled = self.laws[0].limit + self.laws[1].limit > 0.0;
        for point in &mut self.points[..self.count] {
            point.active = if guess { point.active } else { point.shortfall(speeds, self.give) > 0.0 };
            if point.active {
                let row = point.row();
                normal = normal + Sym3 { diagonal: row.scaled(row), xy: row.y, xz: row.z, yz: row.y * row.z };
                self.is_modelled = true;
            }
        }
        if !self.is_modelled {
            return None;
        }
        let slips = self.slips(speeds);
        (0..self.law_count())
            .for_each(|law| self.laws[law].linearise(slips[law], self.weight, trust * self.surface.masses[0], guess));
        let rolling = self.laws[1].weights.scaled(self.surface.size * self.surface.size);
        let diagonal = V::new(0.0, rolling.diagonal.x, rolling.diagonal.y);
        let normal = normal.scaled(self.weight) + Sym3 { yz: rolling.xy, ..Sym3::from_diagonal(diagonal) };
        let columns = [0, 1, 2].map(|k| V::from(self.slip_rows.map(|row| row[k])));
        let sliding = Sym3::products(columns, columns.map(|column| self.laws[0].weights * column));
        Some(Response { impulses: self.modelled(speeds), weights: [normal, sliding] })
    }

    /// Whether the last model's slopes would serve at these speeds.
    #[inline(always)]
    pub(super) fn keeps_its_pieces(&self, speeds: &Six) -> bool {
        let slips = self.slips(speeds);
        self.points().iter().all(|point| point.active == (point.shortfall(speeds, self.give) > 0.0))
            && (0..self.law_count()).all(|law| self.laws[law].keeps_its_piece(slips[law], self.weight))
    }

    /// Moves the model to these speeds, and returns its impulses there.
    #[inline(always)]
    pub(super) fn recentre(&mut self, speeds: &Six) -> Six {
        let slips = self.slips(speeds);
        (0..self.law_count()).for_each(|law| self.laws[law].recentre(slips[law], self.weight));
        self.modelled(speeds)
    }

    #[inline(always)]
    fn modelled(&self, speeds: &Six) -> Six {
        let slips = self.slips(speeds);
        let at = |point: &Point| if point.active { self.weight * point.shortfall(speeds, self.give) } else { 0.0 };
        self.impulses(at, [self.laws[0].modelled(slips[0]), self.laws[1].modelled(slips[1])])
    }

    /// Notes the impulses of an iteration that ended at these speeds.
    #[inline(always)]
    pub(super) fn apply(&mut self, speeds: &Six) {
        for point in &mut self.points[..self.count] {
            let impulse = if point.active { self.weight * point.shortfall(speeds, self.give) } else { 0.0 };
            point.previous = std::mem::replace(&mut point.applied, impulse);
        }
        let slips = self.slips(speeds);
        for (law, slip) in self.laws.iter_mut().zip(slips) {
            law.apply(if self.is_modelled { law.modelled(slip) } else { V::default() });
        }
    }

    /// How far those are from the solution, in m/s, when an impulse of `slack` is negligible.
    #[inline(always)]
    pub(super) fn error(&self, speeds: &Six, slack: f64, tolerance: &Tolerance) -> f64 {
        let mut error = 0.0;
        let mut load = 0.0;
        for point in self.points() {
            let off = point.target.speed - point.speed(speeds) - self.compliance * point.applied.at_least(0.0);
            // It must neither sink in, nor pull, nor push from afar.
            let force = point.applied * (tolerance.speed / slack);
            error = error.at_least(off).at_least(-force).at_least(force.at_most(-off));
            load += point.applied;
        }
        if self.is_modelled {
            let slips = self.slips(speeds);
            for (law, grip) in (0..self.law_count()).zip(self.surface.grips()) {
                let limit = if tolerance.follows_loads { grip * load.at_least(0.0) } else { self.laws[law].limit };
                error = error.at_least(self.laws[law].error(slips[law], limit, slack, tolerance));
            }
        }
        error
    }

    /// Its part of the merit's slope, a `share` of the way from the speeds before the iteration to those after.
    #[inline(always)]
    pub(super) fn slope(&self, [before, after]: [&Six; 2], share: f64) -> f64 {
        let mut slope = 0.0;
        for point in self.points() {
            let change = point.speed(after) - point.speed(before);
            let shortfall = point.shortfall(before, self.give) - share * change;
            slope +=
                self.weight * change * if point.active { shortfall.at_most(0.0) } else { -shortfall.at_least(0.0) };
        }
        let slips = [self.slips(before), self.slips(after)];
        for law in (0..self.law_count()).filter(|_| self.is_modelled) {
            slope += self.laws[law].slope([slips[0][law], slips[1][law]], self.weight, share);
        }
        slope
    }

    /// Keeps only this share of the last iteration.
    #[inline(always)]
    pub(super) fn shorten(&mut self, share: f64) {
        self.points
            .iter_mut()
            .for_each(|point| point.applied = point.previous + (point.applied - point.previous) * share);
        self.laws.iter_mut().for_each(|law| law.shorten(share));
    }

    /// Makes the latest impulses its forces, and the centres of the next iterations.
    #[inline(always)]
    pub(super) fn update(&mut self, tolerance: &Tolerance) {
        let was_loaded = self.load() > 0.0;
        for point in &mut self.points[..self.count] {
            point.centre = point.applied.at_least(0.0);
            point.force = point.centre / tolerance.duration;
        }
        let load = self.load() * tolerance.duration;
        for (law, grip) in self.laws.iter_mut().zip(self.surface.grips()) {
            law.update(if tolerance.follows_loads { grip * load } else { law.limit });
        }
        if !was_loaded && tolerance.follows_loads && self.laws[0].applied == V::default() {
            self.follow_pressure();
        }
        let [_, x, y, friction @ ..] = self.impulses(|_| 0.0, [self.laws[0].centre, self.laws[1].centre]);
        self.resistance = [x, y].map(|impulse| impulse / tolerance.duration);
        self.friction = V::from(friction) / tolerance.duration;
    }

    /// The split impulses that correct its overlap, if that is at over `least_speed`.
    pub(super) fn split_impulse(&self, least_speed: f64) -> Option<Six> {
        let correction = |point: &Point| if point.active { point.target.correction } else { 0.0 };
        let corrects = self.points().iter().any(|point| correction(point) > least_speed);
        corrects.then(|| self.impulses(|point| self.weight * correction(point), Default::default()))
    }

    /// The power that a moving surface or a spring of its own may rightly put in, in W.
    pub(super) fn power(&self, speeds: &Six) -> f64 {
        let driven = self.friction.dot(self.surface.slip.into()).abs();
        let pushing = |point: &Point| (point.force * point.speed(speeds)).at_least(0.0);
        driven + if self.surface.spring.is_some() { self.points().iter().map(pushing).sum() } else { 0.0 }
    }

    /// Σ impulse × speed over its points.
    pub(super) fn normal_power(&self, speeds: &Six) -> f64 {
        self.points().iter().map(|point| point.applied * point.speed(speeds)).sum()
    }

    /// Moves the separations on by a drift at `speeds`.
    pub(super) fn advance(&mut self, speeds: &Six, h: f64) {
        for point in &mut self.points[..self.count] {
            point.separation += h * point.speed(speeds);
        }
    }

    /// The impulses that it last gave along its coordinates.
    #[inline(always)]
    pub(super) fn applied(&self) -> Six {
        self.impulses(|point| point.applied, [self.laws[0].applied, self.laws[1].applied])
    }

    /// Adds those to the step's totals.
    pub(super) fn count_in(&mut self) {
        for point in &mut self.points {
            point.total += point.applied;
            point.rebound = None;
        }
        self.sunk = 0.0;
        self.total_friction += block::split(self.applied()).1;
    }
}
