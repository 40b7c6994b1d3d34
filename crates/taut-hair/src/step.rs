//! One fixed step of one batch.

use taut::internal::{LANES, Lanes, Level, Num, sin_cos};
use taut::{Pose, Vec3, with_lanes};
use taut_scene::{HairModel, HairSettings};

use crate::batch::Batch;
use crate::collider::Obstacle;
use crate::collider::wrap::wrap;
use crate::pack::{Eight, One, Pack, Placement, prefetch};
use crate::part::Part;
use crate::volume::Volume;
use crate::{rod, tressfx};

/// The gravity that stiffness and pressure are measured against, in m/s².
pub const EARTH: f64 = 9.81;
/// Hair is still while no point moves by more than this share of its strand's length in a second.
pub const STILL_SPEED: f32 = 2e-3;
/// Hair that has been still for this long sleeps, in s. It is longer than the pause at the top of a swing.
pub const TIME_TO_SLEEP: f32 = 0.5;
/// The angular frequencies of the two waves that make up a rod's gusts, in rad/s. Their ratio is far from simple.
const GUST_RATES: [f64; 2] = [1.3, 3.7];

/// What a groom's settings come to in one step. Accelerations are times h², and vectors are in the head's frame.
#[derive(Clone, Copy, Default)]
pub struct Tuning {
    pub h: f32,
    pub gravity: Vec3,
    pub wind: Vec3,
    /// The strength of a gust is these times the cosine and the sine of a strand's lag.
    pub gust: [f32; 2],
    /// The share of its velocity that `damping` leaves.
    pub decay: f32,
    /// The wind's sideways part at the edge of TressFX's fan.
    pub fan: Vec3,
}

impl Tuning {
    /// `head` is the head's pose and `down` the direction of gravity, both in the world.
    pub fn new(settings: &HairSettings, h: f64, time: f64, head: Pose<f64>, down: Vec3<f64>) -> Self {
        let in_head = |v: Vec3<f64>| head.rotation.unrotate(v * (h * h)).to_real().flushed();
        let direction = Vec3::from(settings.wind_direction.to_array()).normalized();
        let (along, fan) = match settings.model {
            HairModel::Rod => (direction, Vec3::default()),
            HairModel::Tressfx => tressfx::wind(direction, time),
        };
        let [slow, quick] = GUST_RATES.map(|rate| sin_cos(rate * time));
        let gust = [0.6 * slow.0 + 0.4 * quick.0, 0.6 * slow.1 - 0.4 * quick.1];
        Self {
            h: h as f32,
            gravity: in_head(down * settings.gravity),
            wind: in_head(along * settings.wind_magnitude),
            gust: gust.map(|wave| (wave * settings.wind_gust) as f32),
            decay: decay(60.0 * settings.damping * h) as f32,
            fan: in_head(fan * settings.wind_magnitude),
        }
    }
}

/// e⁻ˣ by a short series and repeated squaring, since each platform's library rounds in its own way.
pub fn decay(x: f64) -> f64 {
    const SQUARINGS: u32 = 12;
    let small = x / f64::from(1 << SQUARINGS);
    (0..SQUARINGS).fold(1.0 / (1.0 + small * (1.0 + small * (0.5 + small / 6.0))), |power, _| power * power)
}

/// Which instructions step the strands. All give the same bits.
#[derive(Clone, Copy, Debug)]
pub enum Width {
    Lanes(Level),
    Scalar,
}

/// What the head does in one step.
#[derive(Clone, Copy)]
pub struct Stride {
    /// Takes the head's frame at the step's start to that at its end.
    pub shift: Pose,
    /// Whether something has happened that wakes all the hair.
    pub disturbed: bool,
    /// Whether the hair was just placed, and so takes on the head's velocity.
    pub restart: bool,
}

/// What every batch reads during a step.
pub struct Step<'a> {
    pub parts: &'a [Part],
    pub obstacles: &'a [Obstacle],
    pub volume: Option<&'a Volume>,
    /// The bones in the head's frame, at the start and at the end.
    pub bones: [&'a [Pose]; 2],
    pub stride: Stride,
    pub width: Width,
}

/// One thread's working memory. Every batch writes to it, so it shares no cache line with another thread's.
#[derive(Clone, Default)]
#[repr(align(128))]
pub struct Scratch {
    pub rows: Vec<rod::Row>,
    pub snags: rod::snag::Snags,
    /// Above zero for a strand that has come near an edge.
    pub near_edge: Lanes,
    /// The distance from each point to the one before.
    pub spans: Vec<Lanes>,
    /// The push of other hair on each point, in the head's frame.
    pub pushes: Vec<Vec3<Lanes>>,
}

/// A batch's root frames during a step.
pub struct Roots<'a, T> {
    /// The batch that will be stepped after this one.
    pub next: Option<&'a Batch>,
    /// In the head's frame, at the start and at the end.
    pub poses: [Pose<T>; 2],
    /// Takes the root frame at the start to that at the end.
    pub carry: Placement<T>,
    /// If the head's share of the points' `motion` is out of date: the carry that it came from.
    pub restart: Option<Pose<T>>,
}

impl<T: Num> Roots<'_, T> {
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        if let Some(next) = self.next {
            next.prefetch(row);
        }
    }

    /// Where a point was in the world when the step began, and its motion, both in the new root frame.
    #[inline(always)]
    pub fn carried<P: Pack<N = T>>(&self, p: P, point: &crate::batch::Point) -> (Vec3<T>, Vec3<T>) {
        let now = p.load3(&point.now);
        let start = self.carry.transform(now);
        if let Some(last) = &self.restart {
            let before = p.load3(&point.before);
            return (start, p.load3(&point.motion) - (before - last.transform(before)) + (now - start));
        }
        (start, self.carry.axes * p.load3(&point.motion))
    }

    /// A vector of the head's frame, in the new root frame.
    #[inline(always)]
    pub fn local<P: Pack<N = T>>(&self, p: P, vector: Vec3) -> Vec3<T> {
        self.poses[1].rotation.unrotate(p.splat3(vector))
    }
}

impl Step<'_> {
    pub fn run(&self, mut batches: &mut [Batch], scratch: &mut Scratch) {
        while let Some((batch, later)) = batches.split_first_mut() {
            prefetch(later.get(1));
            self.run_one(batch, later.first(), scratch);
            batches = later;
        }
    }

    fn run_one(&self, batch: &mut Batch, next: Option<&Batch>, scratch: &mut Scratch) {
        let part = &self.parts[batch.part];
        if self.stride.disturbed || part.is_restless() || self.is_approached(batch) {
            batch.calm = 0.0;
        }
        if part.paused || part.widths[batch.group] == 0.0 || batch.is_asleep() {
            if !std::mem::replace(&mut batch.idle, true) {
                batch.points.iter_mut().for_each(|point| point.before = point.now);
            }
            return;
        }
        scratch.fit(batch.points.len());
        scratch.pushes.clear();
        if let Some(volume) = self.volume {
            volume.push(batch, part, self.bones[0], &mut scratch.pushes);
        }
        match self.width {
            Width::Lanes(level) => with_lanes!(level, s => self.strands(Eight(s), batch, next, scratch)),
            Width::Scalar => {
                (0..LANES).for_each(|lane| self.strands(One(lane), batch, next.filter(|_| lane == 0), scratch))
            }
        }
        batch.idle = false;
        if !batch.stir.0.iter().all(|stir| stir.is_finite()) {
            // Only absurd input gets here, such as a head at 10³⁰ m/s. It must not spoil the hair for good.
            return batch.reset();
        }
        let limit = STILL_SPEED * part.tuning.h;
        let still = (0..LANES).all(|lane| batch.stir.0[lane] <= limit * batch.reach.0[lane].max(part.least_reach()));
        batch.calm = if still { batch.calm + part.tuning.h } else { 0.0 };
    }

    /// Whether a moving collider is within reach.
    fn is_approached(&self, batch: &Batch) -> bool {
        let mut moving = self.obstacles.iter().filter(|obstacle| obstacle.moved).peekable();
        if batch.calm == 0.0 || moving.peek().is_none() {
            return false;
        }
        let roots = batch.root_poses(self.bones[1]).0;
        moving.any(|obstacle| {
            (0..LANES).any(|lane| (roots.lane(lane) - obstacle.ball.0).length() < obstacle.ball.1 + batch.reach.0[lane])
        })
    }

    #[inline(always)]
    fn strands<P: Pack>(&self, p: P, batch: &mut Batch, next: Option<&Batch>, scratch: &mut Scratch) {
        let old = batch.root_poses(self.bones[0]);
        let new = batch.root_poses(self.bones[1]);
        let old = Pose { position: p.load3(&old.0), rotation: p.load_quat(&old.1) };
        let new = Pose { position: p.load3(&new.0), rotation: p.load_quat(&new.1) };
        let carry = (p.splat_pose(self.stride.shift) * old).relative_to(new);
        let last = Pose { position: p.load3(&batch.last_carry.0), rotation: p.load_quat(&batch.last_carry.1) };
        p.store3(&mut batch.last_carry.0, carry.position);
        p.store_quat(&mut batch.last_carry.1, carry.rotation);
        let restart = if self.stride.restart || batch.idle { Some(last) } else { None };
        let roots = Roots { next, poses: [old, new], carry: Placement::new(carry), restart };
        let part = &self.parts[batch.part];
        p.store(&mut scratch.near_edge, p.splat(0.0));
        match part.settings.model {
            HairModel::Rod => rod::step(p, batch, part, &roots, self.obstacles, scratch),
            HairModel::Tressfx => tressfx::step(p, batch, part, &roots, self.obstacles, scratch),
        }
        let near_edge = p.load(&scratch.near_edge).above(p.splat(0.0));
        for obstacle in self.obstacles {
            wrap(p, batch, part, &roots, obstacle, near_edge);
        }
    }
}

impl Part {
    /// Whether its settings keep it awake.
    pub fn is_restless(&self) -> bool {
        self.settings.wind_magnitude != 0.0 || !self.settings.sleep
    }

    /// Shorter strands are judged still as if they had this length.
    pub fn least_reach(&self) -> f32 {
        0.1 * self.reach as f32
    }
}

impl Batch {
    pub fn is_asleep(&self) -> bool {
        self.calm >= TIME_TO_SLEEP
    }
}

impl Scratch {
    fn fit(&mut self, points: usize) {
        if self.rows.len() < points {
            self.rows.resize(points, rod::Row::default());
            self.spans.resize(points, Lanes::ZERO);
        }
    }
}
