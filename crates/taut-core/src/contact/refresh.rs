//! Decides for each awake pair whether its manifolds still hold, and rebuilds them if not.
//!
//! Reusing the manifolds of pairs that barely moved is Box3D's "contact recycling". Here a reused manifold is not even
//! read: the solver has kept its separations current.

use super::manifold::Surfaces;
use super::{Doubt, Draft, Extras, IN_DOUBT, Manifold, Pair, follow_hollow_wall};
use crate::aligned::AlignedVec;
use crate::body::{Body, Motion};
use crate::collider::Collider;
use crate::collision::broad::BroadPhase;
use crate::collision::narrow::{self, Cover, Moving, Patch, Search};
use crate::graph::Link;
use crate::id::{NONE, chain};
use crate::math::Num;
use crate::threads::{Shared, prefetch};
use crate::{Ccd, Real, Vec3};

/// How far a pair may move before its manifolds are rebuilt, as a share of the thinner collider's half width.
const REUSE: Real = 0.02;
/// The step, in s, below which that share shrinks with the step, so that errors do too.
const FULL_REUSE_STEP: Real = 1.0 / 60.0;
/// The least margin, as such a share. It exceeds `REUSE`, so no point can arrive unseen while a manifold is reused.
pub const RESTING_MARGIN: Real = 0.03;

/// Past about 45 degrees, an old manifold's forces would push the wrong way.
const LEAST_LIKENESS: Real = 0.7;

/// How many pairs ahead memory is asked for.
const AHEAD: usize = 3;
/// Pairs in one task. Most take a few nanoseconds, and those that are rebuilt some hundreds.
pub const TASK_PAIRS: usize = 256;

/// What a pair needs done that cannot be done on several threads at once.
#[derive(Clone, Debug)]
pub enum Change {
    /// Its fat boxes have parted.
    Remove,
    /// Neither body is awake.
    Retire,
    /// It has gained or lost manifolds. The new ones are this range of the thread's list.
    Replace(std::ops::Range<usize>),
}

/// One thread's working space and findings, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub struct Scratch {
    pub collide: narrow::Scratch,
    pub patches: Vec<Patch>,
    pub drafts: AlignedVec<Draft>,
    /// Each with its pair's colliders and slot.
    pub changes: Vec<([u32; 2], u32, Change)>,
    /// Whether a link has changed class.
    pub reclassed: bool,
    /// Pairs that events or edits concern.
    pub watched: Vec<u32>,
    pub doubts: Vec<Doubt>,
    pub neighbours: Vec<u32>,
    pub covers: [Vec<Cover>; 2],
}

pub struct Refresher<'a> {
    pub bodies: &'a [Body],
    pub motions: &'a [Motion],
    pub colliders: &'a [Collider],
    pub broad: &'a BroadPhase,
    pub pairs: Shared<'a, Pair>,
    pub manifolds: Shared<'a, Manifold>,
    pub extras: Shared<'a, Extras>,
    pub links: Shared<'a, Link>,
    pub gravity: Vec3,
    pub dt: Real,
}

/// One half of a pair.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub body: &'a Body,
    pub collider: &'a Collider,
}

impl<'a> Side<'a> {
    #[inline(always)]
    pub fn both(pair: &Pair, bodies: &'a [Body], colliders: &'a [Collider]) -> [Self; 2] {
        let [body, collider] = [pair.bodies, pair.colliders];
        [
            Self { body: &bodies[body[0] as usize], collider: &colliders[collider[0] as usize] },
            Self { body: &bodies[body[1] as usize], collider: &colliders[collider[1] as usize] },
        ]
    }

    /// As the narrow phase sees it, from `origin`.
    #[inline(always)]
    pub fn moving(self, origin: Vec3<f64>, linear: Vec3, angular: Vec3) -> Moving<'a> {
        let offset = self.body.position - origin;
        let mut pose = self.collider.turned(self.body.rotation);
        pose.position = (offset + pose.position.to_f64()).to_real();
        Moving {
            shape: &self.collider.shape,
            extent: &self.collider.extent,
            pose,
            pivot: offset.to_real(),
            linear,
            angular,
        }
    }
}

/// Up to a task's pairs, each with its travel in the coming step, and whether that takes it past its slack.
struct Shortlist {
    entries: [(u32, Real, bool); TASK_PAIRS],
    count: usize,
}

impl Shortlist {
    /// Adds without a branch, which would be mispredicted.
    #[inline(always)]
    fn add_if(&mut self, wanted: bool, entry: (u32, Real, bool)) {
        self.entries[self.count % TASK_PAIRS] = entry;
        self.count += usize::from(wanted);
    }
}

impl Refresher<'_> {
    /// Brings up to `TASK_PAIRS` pairs up to date. Slots that hold no awake pair are passed over.
    #[inline]
    pub fn refresh(&self, slots: impl Iterator<Item = u32>, scratch: &mut Scratch) {
        let mut list = Shortlist { entries: [(0, 0.0, false); TASK_PAIRS], count: 0 };
        slots.for_each(|slot| self.glance(slot, &mut list));
        for index in 0..std::mem::take(&mut list.count) {
            let entry @ (slot, _, due) = list.entries[index];
            list.add_if(self.stays(slot, scratch) & due, entry);
        }
        self.rebuild_all(&list.entries[..list.count], scratch);
    }

    /// Spends a pair's slack, and lists it if anything more is to be done.
    #[inline(always)]
    fn glance(&self, slot: u32, list: &mut Shortlist) {
        self.pairs.prefetch(slot as usize + 24, 0..1);
        let pair = self.pairs.own(slot as usize);
        if pair.place == NONE {
            return;
        }
        let (a, b) = (&self.motions[pair.bodies[0] as usize], &self.motions[pair.bodies[1] as usize]);
        pair.slack -= a.past.relative_to(&b.past);
        let travel = a.ahead.relative_to(&b.ahead);
        let spent = pair.new | a.stale | b.stale | pair.role.editable | (pair.slack <= travel);
        let due = spent & !(pair.muted | pair.role.sensor);
        let watched = pair.role.sensor | pair.role.reports;
        list.add_if(due | watched | pair.new | a.refitted | b.refitted | !(a.awake | b.awake), (slot, travel, due));
    }

    /// Whether a pair is still there and awake.
    #[inline(always)]
    fn stays(&self, slot: u32, scratch: &mut Scratch) -> bool {
        let pair = self.pairs.own(slot as usize);
        let (a, b) = (&self.motions[pair.bodies[0] as usize], &self.motions[pair.bodies[1] as usize]);
        let parted = !self.broad.fat(pair.colliders[0]).overlaps(self.broad.fat(pair.colliders[1]));
        if parted | !(a.awake | b.awake | pair.new) {
            scratch.changes.push((pair.colliders, slot, if parted { Change::Remove } else { Change::Retire }));
            return false;
        }
        pair.new = false;
        if pair.role != Default::default() {
            scratch.watched.push(slot);
        }
        true
    }

    /// Most of the wait would be for memory, so it asks for that ahead.
    fn rebuild_all(&self, due: &[(u32, Real, bool)], scratch: &mut Scratch) {
        for index in 0..due.len() + AHEAD {
            if let Some(&(slot, ..)) = due.get(index) {
                let pair = self.pairs.read(slot as usize);
                for side in 0..2 {
                    prefetch(&self.bodies[pair.bodies[side] as usize], 0..Body::HOT_LINES);
                    prefetch(&self.colliders[pair.colliders[side] as usize], 0..2);
                }
                if pair.first_manifold != NONE {
                    self.manifolds.prefetch(pair.first_manifold as usize, 0..self.manifolds.lines());
                }
            }
            if let Some(&(slot, travel, _)) = due.get(index.wrapping_sub(AHEAD)) {
                self.rebuild(slot, self.pairs.own(slot as usize), travel, scratch);
            }
        }
    }

    #[inline(never)]
    fn rebuild(&self, slot: u32, pair: &mut Pair, travel: Real, scratch: &mut Scratch) {
        let sides = Side::both(pair, self.bodies, self.colliders);
        let thickness = sides[0].collider.extent.thickness.at_most(sides[1].collider.extent.thickness);
        let search = self.search(pair, sides, travel, thickness);
        let origin = sides[0].body.position;
        let linear = |side: usize| self.motions[pair.bodies[side] as usize].ahead.shift * (1.0 / self.dt);
        let a = sides[0].moving(origin, linear(0), sides[0].body.angular);
        let b = sides[1].moving(origin, linear(1), sides[1].body.angular);
        scratch.patches.clear();
        let margin = search.margin;
        let gap = narrow::find_patches(&a, &b, search, &mut pair.cache, &mut scratch.collide, &mut scratch.patches);
        let reuse = reuse_distance(thickness, self.dt);
        if scratch.patches.is_empty() {
            pair.slack = (gap - (margin - travel).at_least(0.0)).at_least(reuse);
        } else if self.doubts(slot, pair, [&a, &b], margin, &scratch.patches, &mut scratch.doubts) {
            return pair.slack = IN_DOUBT;
        } else {
            pair.slack = reuse;
        }
        if !scratch.patches.is_empty() || pair.first_manifold != NONE {
            follow_hollow_wall(sides, self.dt, &mut scratch.patches);
            self.keep(slot, pair, &Surfaces::of(sides, [&a, &b]), scratch);
        }
    }

    /// The margin covers the pair's relative travel, and what it would be if a third body stopped one of the two.
    fn search(&self, pair: &Pair, [a, b]: [Side; 2], travel: Real, thickness: Real) -> Search {
        let (a, b) = (a.body, b.body);
        let pull =
            a.acceleration(self.gravity).length_squared().at_least(b.acceleration(self.gravity).length_squared());
        let alone = |side: usize| self.motions[pair.bodies[side] as usize].ahead.shift.length_squared();
        let faster = alone(0).at_least(alone(1));
        let travel = if faster > thickness * thickness { travel.at_least(faster.sqrt()) } else { travel };
        let wanted = travel + pull.sqrt() * self.dt * self.dt;
        // Only a body that moves asks for a margin or a sweep.
        let asking = [a, b].into_iter().filter(|body| body.kind != crate::BodyKind::Fixed);
        let sweep = asking.clone().any(|body| body.ccd == Ccd::Continuous);
        let (least, most) =
            asking.fold((0.0, 0.0), |sum, body| (sum.0 + body.traits.min_margin, sum.1 + body.traits.max_margin));
        let margin = if sweep { wanted } else { wanted.at_most(most) }.at_least(least);
        Search { dt: self.dt, margin: margin + RESTING_MARGIN * thickness, sweep }
    }

    /// Turns the patches into manifolds: in place if the graph need not change, else for the world to swap in.
    fn keep(&self, slot: u32, pair: &Pair, surfaces: &Surfaces, scratch: &mut Scratch) {
        if let ([patch], true) = (&scratch.patches[..], pair.first_manifold != NONE) {
            let old = self.manifolds.own(pair.first_manifold as usize);
            if old.next == NONE && old.likeness(patch) > LEAST_LIKENESS {
                let made = Draft::new(patch, surfaces, Some(old));
                if self.has_room_for(&made) {
                    return self.renew(pair.first_manifold, &made, &mut scratch.reclassed);
                }
            }
        }
        let old_slots = || chain(pair.first_manifold, |slot| self.manifolds.read(slot as usize).next);
        let start = scratch.drafts.len();
        succeed(&scratch.patches, surfaces, old_slots, |slot| self.manifolds.read(slot as usize), &mut scratch.drafts);
        let made = &scratch.drafts[start..];
        let in_place = |made: &Draft| made.manifold.link != NONE && self.has_room_for(made);
        if made.len() != old_slots().count() || !made.iter().all(in_place) {
            return scratch.changes.push((pair.colliders, slot, Change::Replace(start..scratch.drafts.len())));
        }
        made.iter().for_each(|made| self.renew(made.manifold.link, made, &mut scratch.reclassed));
        scratch.drafts.truncate(start);
    }

    #[inline(always)]
    fn has_room_for(&self, made: &Draft) -> bool {
        !(made.manifold.rich && self.extras.is_empty())
    }

    #[inline(always)]
    fn renew(&self, slot: u32, Draft { manifold: made, extras }: &Draft, reclassed: &mut bool) {
        let old = self.manifolds.own(slot as usize);
        if made.class() != old.class() && old.link != NONE {
            (self.links.own(old.link as usize).class, *reclassed) = (made.class(), true);
        }
        *old = Manifold { pair: old.pair, next: old.next, link: old.link, colour: old.colour, ..*made };
        if made.rich {
            *self.extras.own(slot as usize) = *extras;
        }
    }
}

impl<'a> Surfaces<'a> {
    #[inline(always)]
    pub fn of(sides: [Side<'a>; 2], [a, b]: [&Moving; 2]) -> Self {
        let (materials, rotations) = (
            [&sides[0].collider.traits.material, &sides[1].collider.traits.material],
            [a.pose.rotation, b.pose.rotation],
        );
        Self { materials, rotations, thickness: a.extent.thickness.at_most(b.extent.thickness) }
    }
}

/// How far a pair may move before the narrow phase looks at it again.
#[inline(always)]
pub fn reuse_distance(thickness: Real, dt: Real) -> Real {
    REUSE * thickness * (dt / FULL_REUSE_STEP).at_most(1.0)
}

/// Adds to `made` a manifold for each patch. Until it is placed, its `link` names the old one that it succeeds.
#[inline(always)]
pub fn succeed<'m, Slots: Iterator<Item = u32>>(
    patches: &[Patch],
    surfaces: &Surfaces,
    old_slots: impl Fn() -> Slots,
    old: impl Fn(u32) -> &'m Manifold,
    made: &mut AlignedVec<Draft>,
) {
    let start = made.len();
    for patch in patches {
        let (mut link, mut best) = (NONE, LEAST_LIKENESS);
        for slot in old_slots() {
            let likeness = old(slot).likeness(patch);
            if likeness > best && !made[start..].iter().any(|made| made.manifold.link == slot) {
                (link, best) = (slot, likeness);
            }
        }
        let mut draft = Draft::new(patch, surfaces, (link != NONE).then(|| old(link)));
        draft.manifold.link = link;
        made.push(draft);
    }
}
