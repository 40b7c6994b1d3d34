//! Decides for each awake pair whether its manifolds still hold, and rebuilds them if not.
//!
//! Reusing the manifolds of pairs that barely moved is Box3D's "contact recycling". Here a reused manifold is not even
//! read: the solver has kept its separations current.

use super::draft::{Draft, Surfaces, draft_all};
use super::hollow::follow_hollow_wall;
use super::view::{PairRecords, PairView, PairsView, TASK_PAIRS};
use super::{DeferredPatch, Query, Surroundings};
use crate::aligned::AlignedVec;
use crate::arena::NONE;
use crate::cache::{Cache, Motion, Pair, Travel};
use crate::collision::broad::BroadPhase;
use crate::collision::narrow::{self, Cover, Patch};
use crate::dynamics::Bodies;
use crate::model::{BodyKind, Collider, Model};
use crate::state::State;
use crate::threads::{ThreadPool, prefetch};
use crate::{Real, Vec3};

/// How many rebuilds ahead memory is asked for.
const AHEAD: usize = 3;
const STILL: Travel = Travel { shift: Vec3::ZERO, swing: 0.0 };

/// What a pair needs done that cannot be done on several threads at once.
#[derive(Clone, Debug)]
pub enum Change {
    /// Its fat boxes have parted.
    Remove,
    /// Neither body is awake.
    Deactivate,
    /// It has gained or lost manifolds. The new ones are this range of the thread's drafts.
    Replace(std::ops::Range<usize>),
}

/// One thread's working space and findings, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub struct ContactScratch {
    pub narrow: narrow::Scratch,
    pub patches: Vec<Patch>,
    pub drafts: AlignedVec<Draft>,
    /// Each with its pair's colliders and slot.
    pub changes: Vec<([u32; 2], u32, Change)>,
    /// Whether a constraint has changed class.
    pub reclassed: bool,
    /// Pairs that events or edits concern.
    pub watched: Vec<u32>,
    pub deferred: Vec<DeferredPatch>,
    pub(super) neighbours: Vec<u32>,
    pub(super) covers: [Vec<Cover>; 2],
}

/// Brings the awake pairs, or `only` some of them, up to date as far as that can be done in place. The rest is left in each
/// thread's scratch.
pub fn update_pairs(
    model: &Model,
    state: &State,
    cache: &mut Cache,
    only: Option<&[u32]>,
    dt: Real,
    pool: &mut ThreadPool,
    scratch: &mut [ContactScratch],
) {
    cache.note_manifolds_as_written(only);
    let update = PairUpdate {
        bodies: Bodies::new(model, state),
        motions: &cache.motions,
        colliders: &model.colliders.items,
        joints_of: &model.joints_of,
        broad: &cache.broad,
        gravity: model.settings.gravity,
        dt,
    };
    let awake = only.unwrap_or(&cache.awake_pairs);
    let records = PairRecords {
        pairs: cache.pairs.items.slice_mut(awake.iter().copied()),
        manifolds: cache.manifolds.items.slice_mut([]),
        extras: cache.extras.slice_mut([]),
        constraints: &mut cache.graph.constraints,
    };
    records.each_share(awake, only.is_none(), pool, scratch, |pairs, scratch| update.run(pairs, scratch));
}

struct PairUpdate<'a> {
    bodies: Bodies<'a>,
    motions: &'a [Motion],
    colliders: &'a [Collider],
    joints_of: &'a [Vec<u32>],
    broad: &'a BroadPhase,
    gravity: Vec3,
    dt: Real,
}

#[derive(Clone, Copy, Default)]
struct Candidate {
    /// In the task's view.
    place: u32,
    /// Whether the coming step takes it past its slack.
    due: bool,
}

struct Candidates {
    list: [Candidate; TASK_PAIRS],
    count: usize,
}

impl Candidates {
    /// Adds without a branch, which would be mispredicted.
    #[inline(always)]
    fn add_if(&mut self, wanted: bool, candidate: Candidate) {
        self.list[self.count % TASK_PAIRS] = candidate;
        self.count += usize::from(wanted);
    }
}

impl PairUpdate<'_> {
    /// Slots that hold no awake pair are passed over.
    #[inline(never)]
    fn run(&self, mut pairs: PairsView, scratch: &mut ContactScratch) {
        let mut candidates = Candidates { list: [Candidate::default(); TASK_PAIRS], count: 0 };
        pairs.for_each(
            #[inline(always)]
            |place, pair| {
                if pair.awake_index != NONE {
                    self.spend_slack(place as u32, pair, &mut candidates);
                }
            },
        );
        for index in 0..std::mem::take(&mut candidates.count) {
            let candidate = candidates.list[index];
            candidates.add_if(self.stays(pairs.get(candidate.place as usize), scratch) & candidate.due, candidate);
        }
        self.rebuild_all(&mut pairs, &candidates.list[..candidates.count], scratch);
    }

    #[inline(always)]
    fn motions_of(&self, pair: &Pair) -> [&Motion; 2] {
        [&self.motions[pair.bodies[0] as usize], &self.motions[pair.bodies[1] as usize]]
    }

    /// Lists the pair if anything more is to be done.
    #[inline(always)]
    fn spend_slack(&self, place: u32, pair: &mut Pair, candidates: &mut Candidates) {
        let [a, b] = self.motions_of(pair);
        pair.slack -= a.past.relative_to(&b.past);
        let travel = a.ahead.relative_to(&b.ahead);
        let spent = pair.new | a.stale | b.stale | pair.role.editable | (pair.slack <= travel);
        let mut due = spent & !(pair.muted | pair.role.sensor);
        if a.searcher != 0 && due && pair.first_manifold == NONE && self.is_left_to_island(pair) {
            pair.slack = Real::MIN;
            due = false;
        }
        let watched = pair.role.sensor | pair.role.reports;
        let wanted = due | watched | pair.new | a.refitted | b.refitted | !(a.awake | b.awake);
        candidates.add_if(wanted, Candidate { place, due });
    }

    /// Whether a pair is still there and awake.
    #[inline(always)]
    fn stays(&self, PairView { slot, pair, .. }: PairView, scratch: &mut ContactScratch) -> bool {
        let [a, b] = self.motions_of(pair);
        let parted = !self.broad.fat(pair.colliders[0]).overlaps(self.broad.fat(pair.colliders[1]));
        if parted | !(a.awake | b.awake | pair.new) {
            scratch.changes.push((pair.colliders, slot, if parted { Change::Remove } else { Change::Deactivate }));
            return false;
        }
        pair.new = false;
        if pair.role != Default::default() {
            scratch.watched.push(slot);
        }
        true
    }

    /// Most of the wait would be for memory, so it asks for that ahead.
    fn rebuild_all(&self, pairs: &mut PairsView, due: &[Candidate], scratch: &mut ContactScratch) {
        for index in 0..due.len() + AHEAD {
            if let Some(later) = due.get(index) {
                let view = pairs.get(later.place as usize);
                for side in 0..2 {
                    self.bodies.prefetch(view.pair.bodies[side]);
                    prefetch(&self.colliders[view.pair.colliders[side] as usize], 0..2);
                }
                view.prefetch_manifold();
            }
            if let Some(candidate) = due.get(index.wrapping_sub(AHEAD)) {
                self.rebuild(pairs.get(candidate.place as usize), scratch);
            }
        }
    }

    /// Whether the pair is within an island that finds its own contacts, or between that and a fixed body.
    #[inline(always)]
    fn is_left_to_island(&self, pair: &Pair) -> bool {
        let [a, b] = self.motions_of(pair);
        let is_fixed = || self.bodies.get(pair.bodies[1]).model.kind == BodyKind::Fixed;
        // A loose body may leave the island at any step.
        let is_jointed = |side: usize| !self.joints_of[pair.bodies[side] as usize].is_empty();
        let is_within = || a.searcher == b.searcher && is_jointed(1);
        a.searcher != 0 && !pair.role.editable && is_jointed(0) && (is_within() || is_fixed())
    }

    #[inline(never)]
    fn rebuild(&self, mut view: PairView, scratch: &mut ContactScratch) {
        let Self { colliders, broad, gravity, dt, .. } = *self;
        let around =
            Surroundings { body: |slot| self.bodies.get(slot), colliders, broad, gravity, dt, follows_points: false };
        let [a, b] = self.motions_of(view.pair);
        let mut ahead = [&a.ahead, &b.ahead];
        // The island keeps up the manifolds that push. The others go unless they touch.
        if self.is_left_to_island(view.pair) {
            if view.manifolds().all(|(_, manifold)| manifold.force() > 0.0) {
                return view.pair.slack = Real::MIN;
            }
            ahead = [&STILL; 2];
        }
        let pair = &mut *view.pair;
        let Query { sides, moving: [a, b], search } = around.find_patches(pair, ahead, dt, scratch);
        let touches = !scratch.patches.is_empty();
        if touches && around.defer(view.slot, pair, [&a, &b], search, &scratch.patches, &mut scratch.deferred) {
            return pair.deferred = true;
        }
        if touches || pair.first_manifold != NONE {
            follow_hollow_wall(sides, dt, &mut scratch.patches);
            keep_patches(&mut view, &Surfaces::of(sides, [&a, &b]), scratch);
        }
    }
}

/// Turns the patches into manifolds: in place if the graph need not change, else for the world to swap in.
fn keep_patches(view: &mut PairView, surfaces: &Surfaces, scratch: &mut ContactScratch) {
    let only = view.manifolds().next().filter(|(_, old)| old.next == NONE);
    if let ([patch], Some(old)) = (&scratch.patches[..], only)
        && Draft::may_follow(old.1, patch)
    {
        let draft = Draft::new(patch, surfaces, Some(old));
        if view.can_overwrite(&draft) {
            return scratch.reclassed |= view.overwrite(&draft);
        }
    }
    let start = scratch.drafts.len();
    draft_all(&scratch.patches, surfaces, || view.manifolds(), &mut scratch.drafts);
    let drafts = &scratch.drafts[start..];
    if drafts.len() != view.manifolds().count() || !drafts.iter().all(|draft| view.can_overwrite(draft)) {
        return scratch.changes.push((view.pair.colliders, view.slot, Change::Replace(start..scratch.drafts.len())));
    }
    drafts.iter().for_each(|draft| scratch.reclassed |= view.overwrite(draft));
    scratch.drafts.truncate(start);
}
