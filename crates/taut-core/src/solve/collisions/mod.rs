//! An island's own copy of its pairs and manifolds, which collides again between substeps as the bodies move.

mod lookout;
mod pair;

pub use lookout::{Lookout, Moment};
pub use pair::NearPair;

use crate::arena::{NONE, chain};
use crate::cache::{ContactFrame, Extras, FrictionForces, Manifold, Pair, Points, Travel};
use crate::collision::narrow::{self, Moving, Patch};
use crate::contact::{ContactScratch, Draft, Query, RESTING_MARGIN, Surfaces, Surroundings, draft_all};
use crate::dynamics::RigidBody;
use crate::lanes::{Four, Lanes};
use crate::math::Num;
use crate::solve::notice::Happening;
use crate::solve::subset::Subset;
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution};
use crate::state::BodyState;
use crate::{Pose, Real, Vec3};

/// The share of an error of position that one drift corrects. Any faster makes a snapping rope whip.
pub const CORRECTION: f64 = 0.25;

/// One of an island's bodies where it is now, with the velocities at which it goes on.
#[derive(Clone, Copy)]
pub struct Placement {
    pub pose: Pose<f64>,
    pub linear: Vec3<f64>,
    pub angular: Vec3<f64>,
}

/// A solver's own form of a manifold.
pub trait PatchRows: Copy {
    /// As [`Surroundings::follows_points`].
    const FOLLOWS_POINTS: bool;

    /// Its latest normal force, in N.
    fn load(&self) -> f64;
    /// Gives a manifold its new gaps and forces, and adds the impulses so far to its means over a step of `dt`.
    fn store(&self, manifold: &mut Manifold, dt: f64);
}

/// What a manifold's rows are made from.
pub struct PatchSource<'a, R> {
    pub draft: &'a Draft,
    pub near: &'a NearPair,
    /// As of the last collision.
    pub bodies: [RigidBody<'a>; 2],
    /// Its last rows, if they are still good.
    pub old: Option<&'a R>,
    /// The overlap that its last rows did not know of.
    pub sunk: Real,
}

struct NearManifold {
    draft: Draft,
    /// The problem's constraint whose manifold it stands for, if any.
    constraint: Option<usize>,
    /// Whether its patch is still there. One that has gone keeps what it has done in this step.
    live: bool,
    /// The overlap that its last rows did not know of, until the next are made.
    sunk: Real,
    /// The place of its rows, unless they have yet to be made.
    rows: Option<usize>,
}

#[derive(Default)]
pub struct Collisions {
    pub pairs: Vec<NearPair>,
    /// Each pair's colliders, the lower slot first, and its place. They are in order.
    index: Vec<([u32; 2], u32)>,
    manifolds: Vec<NearManifold>,
    /// For each movable body, the place of the first of its pairs.
    first_pairs: Vec<u32>,
    /// For each of the island's bodies, as of the last collision.
    states: Vec<BodyState>,
    ahead: Vec<Travel>,
    scratch: ContactScratch,
    /// Whether any pair has collided again.
    pub has_changed: bool,
}

/// What colliding again showed.
#[derive(Clone, Copy, Default)]
pub struct Findings {
    /// Whether the rows must be made again.
    pub has_new_rows: bool,
    /// The worst overlap that no row had foreseen, over the half width of the thinner body, and that body's place.
    pub overlap: (f64, u32),
    /// Σ |load × (true gap − the rows' gap)|: the work that contacts did by error, in J, and a body's place.
    pub work: (f64, u32),
    /// Σ load × the overlap that the rows did not know of, in J.
    pub sinking: f64,
    /// The time until it meets another island's body, in s, and that body's slot.
    pub meeting: Option<(f64, u32)>,
}

impl Collisions {
    /// Takes in the pairs within a subset, and those between it and what cannot move. With `is_outdated`, their manifolds
    /// have been through the step once already.
    pub fn load(&mut self, problem: &Problem, solution: &mut Solution, subset: &mut Subset, is_outdated: bool) {
        let context = &problem.context;
        self.pairs.clear();
        for &slot in &subset.bodies {
            let pairs = chain(solution.body(slot).first_pair, |pair| context.pairs[pair as usize].next_of(slot));
            for pair in pairs.map(|pair| &context.pairs[pair as usize]).filter(|pair| !(pair.muted || pair.role.sensor))
            {
                let other = pair.bodies[1 - pair.side(slot)];
                let is_dynamic = context.bodies.get(other).model.is_dynamic();
                if !is_dynamic || (other > slot && subset.holds(other)) {
                    self.pairs.push(NearPair::copied(problem, pair, is_outdated));
                }
            }
        }
        self.load_manifolds(problem, solution, subset);
    }

    /// As [`load`](Self::load), but only the pairs that have manifolds.
    pub fn load_touching(&mut self, problem: &Problem, solution: &Solution, subset: &mut Subset) {
        self.pairs.clear();
        for &index in subset.constraints.iter().filter(|&&index| problem.constraints[index].class.is_contact()) {
            let pair = &problem.context.pairs[solution.read_manifold(index).pair as usize];
            if pair.first_manifold == problem.constraints[index].slot {
                self.pairs.push(NearPair::copied(problem, pair, false));
            }
        }
        self.load_manifolds(problem, solution, subset);
    }

    fn load_manifolds(&mut self, problem: &Problem, solution: &Solution, subset: &mut Subset) {
        let context = &problem.context;
        self.index.clear();
        self.manifolds.clear();
        self.first_pairs.clear();
        self.first_pairs.resize(subset.bodies.len(), NONE);
        self.has_changed = false;
        self.pairs.sort_unstable_by_key(|near| near.pair.colliders);
        self.pairs.iter_mut().for_each(|near| near.places = near.pair.bodies.map(|slot| subset.add(slot)));
        self.link(0);
        for &index in subset.constraints.iter().rev().filter(|&&index| problem.constraints[index].class.is_contact()) {
            let mut manifold = *solution.read_manifold(index);
            let extras = manifold.extras(problem.constraints[index].slot, context.extras);
            let Some(near) = self.find(context.pairs[manifold.pair as usize].colliders) else { continue };
            manifold.loads = [0.0; 4];
            manifold.friction = Lanes::pack(FrictionForces { mean: Vec3::ZERO, ..manifold.friction.unpack() });
            self.add(near, Draft { manifold, extras, predecessor: NONE }, Some(index));
        }
        self.states.clear();
    }

    pub fn add_pairs(&mut self, pairs: impl Iterator<Item = NearPair>) {
        let known = self.pairs.len();
        self.pairs.extend(pairs);
        self.link(known);
    }

    /// Puts the pairs from `first` on in the index, and in their bodies' lists.
    fn link(&mut self, first: usize) {
        for (index, near) in self.pairs.iter_mut().enumerate().skip(first) {
            self.index.push((key(near.pair.colliders), index as u32));
            near.pair.next = near.places.map(|place| {
                self.first_pairs.get_mut(place as usize).map_or(NONE, |head| std::mem::replace(head, index as u32))
            });
        }
        self.index.sort_unstable();
    }

    /// The place of the pair of two colliders.
    pub fn find(&self, colliders: [u32; 2]) -> Option<usize> {
        let rank = self.index.binary_search_by_key(&key(colliders), |entry| entry.0).ok()?;
        Some(self.index[rank].1 as usize)
    }

    /// The latest force between a pair, in N, if it has rows.
    pub fn load_of(&self, near: usize, patches: &[impl PatchRows]) -> Option<f64> {
        let rows = listed(&self.manifolds, &self.pairs[near].pair).filter_map(|(_, own)| own.rows);
        rows.map(|rows| patches[rows].load()).reduce(|sum, load| sum + load)
    }

    /// The least gap of a pair's manifolds, if it has any.
    #[inline(always)]
    pub fn least_gap(&self, near: usize) -> Option<Real> {
        let live = listed(&self.manifolds, &self.pairs[near].pair).filter(|(_, own)| own.live);
        live.map(|(_, own)| own.draft.manifold.gap()).reduce(Num::at_most)
    }

    fn add(&mut self, near: usize, mut draft: Draft, constraint: Option<usize>) {
        let first = &mut self.pairs[near].pair.first_manifold;
        draft.manifold.next = std::mem::replace(first, self.manifolds.len() as u32);
        self.manifolds.push(NearManifold { draft, constraint, live: true, sunk: 0.0, rows: None });
    }

    /// Fills `patches` with the rows that `make` gives for each manifold. They were `old_rows` until now.
    #[inline(always)]
    pub fn make_rows<R>(
        &mut self,
        problem: &Problem,
        old_rows: &[R],
        patches: &mut Vec<R>,
        mut make: impl FnMut(PatchSource<R>) -> R,
    ) {
        patches.clear();
        for near in &self.pairs {
            let mut index = near.pair.first_manifold;
            while let Some(own) = self.manifolds.get_mut(index as usize) {
                index = own.draft.manifold.next;
                if own.live {
                    let bodies = [0, 1].map(|side| {
                        let body = problem.context.bodies.get(near.pair.bodies[side]);
                        RigidBody { state: self.states.get(near.places[side] as usize).unwrap_or(body.state), ..body }
                    });
                    let old = own.rows.replace(patches.len()).map(|old| &old_rows[old]);
                    let sunk = std::mem::take(&mut own.sunk);
                    patches.push(make(PatchSource { draft: &own.draft, near, bodies, old, sunk }));
                }
            }
        }
    }

    /// Finds the patches of the pairs that are due, for a drift of `span`. With `widens`, each has its own wider margin.
    pub fn collide<R: PatchRows>(
        &mut self,
        problem: &Problem,
        subset: &Subset,
        placed: impl Fn(usize) -> Placement,
        patches: &[R],
        span: Real,
        widens: bool,
    ) -> Findings {
        let context = &problem.context;
        let mut findings = Findings::default();
        self.has_changed = true;
        self.follow(problem, subset, placed, span);
        let states = std::mem::take(&mut self.states);
        let body = |slot: u32| {
            let body = context.bodies.get(slot);
            RigidBody { state: subset.find(slot).map_or(body.state, |place| &states[place]), ..body }
        };
        let gravity = context.settings.gravity;
        let around = Surroundings {
            body,
            colliders: context.colliders,
            broad: context.broad,
            gravity,
            dt: problem.timing.dt,
            follows_points: R::FOLLOWS_POINTS,
        };
        for index in 0..self.pairs.len() {
            if !self.pairs[index].due {
                continue;
            }
            findings.has_new_rows |= self.put_rows_away(index, patches, problem.timing.dt);
            let NearPair { pair, places, is_foreign, widening, thickness, .. } = &mut self.pairs[index];
            let scratch = &mut self.scratch;
            let mut ahead = places.map(|place| self.ahead[place as usize]);
            ahead[0].swing += if widens { *widening } else { 0.0 };
            let Query { sides, moving: [a, b], search } = around.find_patches(pair, ahead.each_ref(), span, scratch);
            pair.new = false;
            if *is_foreign {
                let other = pair.bodies[usize::from(subset.holds(pair.bodies[0]))];
                // One that sleeps cannot join in, and stopping for it is worth while only to keep from passing it.
                let tolerances = Tolerances::new(problem, subset.island);
                let depth = if problem.can_move(other) { tolerances.overlap(*thickness) } else { *thickness };
                let time = time_of_meeting(&scratch.patches, [&a, &b], span, depth);
                if time < findings.meeting.map_or(f64::INFINITY, |(first, _)| first) {
                    findings.meeting = Some((time, other));
                }
                continue;
            }
            findings.has_new_rows |= !scratch.patches.is_empty();
            pair.deferred = !scratch.patches.is_empty()
                && around.defer(index as u32, pair, [&a, &b], search, &scratch.patches, &mut scratch.deferred);
            if !pair.deferred {
                self.replace(index, &Surfaces::of(sides, [&a, &b]), &mut findings);
            }
        }
        let mut deferred = std::mem::take(&mut self.scratch.deferred);
        deferred.sort_unstable_by(|a, b| a.sooner(b).then((a.pair, a.index).cmp(&(b.pair, b.index))));
        for patches in deferred.chunk_by(|a, b| a.pair == b.pair) {
            let Self { pairs, manifolds, first_pairs, ahead, scratch, .. } = self;
            let (pairs, manifolds) = (&*pairs, &*manifolds);
            let manifolds_of = |slot: u32| {
                let first = first_pairs.get(subset.place(slot) as usize).copied().unwrap_or(NONE);
                let own = chain(first, move |near| pairs[near as usize].pair.next_of(slot))
                    .map(|near| &pairs[near as usize].pair);
                own.flat_map(|pair| {
                    listed(manifolds, pair).filter(|(_, own)| own.live).map(move |(_, own)| (pair, &own.draft.manifold))
                })
            };
            let index = patches[0].pair as usize;
            let travel = pairs[index].places.map(|place| ahead[place as usize].shift);
            let surfaces = around.remove_internal_edges(&pairs[index].pair, travel, patches, manifolds_of, scratch);
            self.replace(index, &surfaces, &mut findings);
            self.pairs[index].pair.deferred = false;
        }
        deferred.clear();
        self.scratch.deferred = deferred;
        self.states = states;
        findings.overlap = self.worst_surprise(problem);
        findings
    }

    /// Brings its states up to date, and finds each body's travel in a drift.
    fn follow(&mut self, problem: &Problem, subset: &Subset, placed: impl Fn(usize) -> Placement, span: Real) {
        self.states.clear();
        self.ahead.clear();
        for (place, slot) in subset.slots().enumerate() {
            let RigidBody { model, state } = problem.context.bodies.get(slot);
            let Placement { pose, linear, angular } = placed(place);
            let [linear, angular] = [linear.to_real(), angular.to_real()];
            self.ahead.push(Travel { shift: linear * span, swing: model.swing_in(angular.length() * span) });
            let rotation = pose.rotation.to_real();
            self.states.push(BodyState { position: pose.position, rotation, linear, angular, ..*state });
        }
    }

    /// Gives a pair's manifolds what their rows have found, and drops the rows. Returns whether it had any.
    fn put_rows_away(&mut self, near: usize, patches: &[impl PatchRows], dt: Real) -> bool {
        let near = &mut self.pairs[near];
        near.known_overlap = 0.0;
        let mut any = false;
        let mut index = near.pair.first_manifold;
        while let Some(own) = self.manifolds.get_mut(index as usize) {
            index = own.draft.manifold.next;
            if let Some(rows) = own.rows.take() {
                patches[rows].store(&mut own.draft.manifold, dt as f64);
                near.known_overlap = near.known_overlap.at_least(own.draft.manifold.overlap());
                any = true;
            }
        }
        any
    }

    /// Gives a pair the manifolds of the patches in the scratch.
    fn replace(&mut self, near: usize, surfaces: &Surfaces, findings: &mut Findings) {
        let pair = self.pairs[near].pair.clone();
        let mut drafts = std::mem::take(&mut self.scratch.drafts);
        let old = || listed(&self.manifolds, &pair).map(|(index, own)| (index, &own.draft.manifold));
        draft_all(&self.scratch.patches, surfaces, old, &mut drafts);
        let mut index = pair.first_manifold;
        while let Some(own) = self.manifolds.get_mut(index as usize) {
            if own.live && !drafts.iter().any(|draft| draft.predecessor == index) {
                own.retire(surfaces.thickness);
            }
            index = own.draft.manifold.next;
        }
        for &(mut draft) in drafts.iter() {
            let claimed = |index: u32| drafts.iter().any(|draft| draft.predecessor == index);
            let spare = || listed(&self.manifolds, &pair).find(|&(index, own)| !(own.live || claimed(index)));
            let index =
                if draft.predecessor == NONE { spare().map_or(NONE, |(index, _)| index) } else { draft.predecessor };
            match self.manifolds.get_mut(index as usize) {
                // The user was not asked about a new patch, and what was asked holds for the whole step.
                None if pair.role.editable => {}
                Some(own) if own.draft.manifold.count == 0 => {}
                None => self.add(near, draft, None),
                Some(own) => {
                    if pair.role.editable {
                        keep_edits(&mut draft, &own.draft);
                    }
                    let old = &own.draft.manifold;
                    let work = (draft.manifold.force() * (draft.manifold.gap() - old.gap()).abs()) as f64;
                    let place = if work > findings.work.0 { self.pairs[near].places.into_iter().min() } else { None };
                    findings.work = (findings.work.0 + work, place.unwrap_or(findings.work.1));
                    let sunk = draft.manifold.overlap() - old.overlap();
                    findings.sinking += (draft.manifold.force() * sunk) as f64;
                    own.sunk = if draft.manifold.force() > 0.0 { sunk.at_least(0.0) } else { 0.0 };
                    draft.manifold.inherit_loads(&own.draft.manifold);
                    own.draft = Draft { manifold: draft.in_place_of(&own.draft.manifold), ..draft };
                    own.live = true;
                }
            }
        }
        drafts.clear();
        self.scratch.drafts = drafts;
    }

    fn worst_surprise(&self, problem: &Problem) -> (f64, u32) {
        let mut worst = (0.0, 0);
        for near in self.pairs.iter().filter(|near| near.due) {
            let overlaps = listed(&self.manifolds, &near.pair).map(|(_, own)| own.draft.manifold.overlap());
            let whole = overlaps.fold(0.0, Num::at_least);
            // One that comes in every drift may add up until correction keeps pace.
            let overlap = whole.at_most((whole - near.known_overlap) / CORRECTION as Real);
            for (slot, place) in near.pair.bodies.into_iter().zip(near.places) {
                let body = problem.context.bodies.get(slot).model;
                let overlap = (overlap / body.thickness) as f64;
                if body.is_dynamic() && overlap > worst.0 {
                    worst = (overlap, place);
                }
            }
        }
        worst
    }

    /// The pairs of convex pieces that it has ever tested. The count wraps round.
    pub fn tests(&self) -> u32 {
        self.scratch.narrow.tests
    }

    /// Gives the world's manifolds their places and their forces at the end of the step. Returns the deepest overlap.
    pub fn store(&mut self, solution: &mut Solution, patches: &[impl PatchRows], dt: Real) -> Real {
        let mut deepest = 0.0;
        for own in &mut self.manifolds {
            if let Some(rows) = own.rows {
                patches[rows].store(&mut own.draft.manifold, dt as f64);
            }
            deepest = own.draft.manifold.overlap().at_least(deepest);
            if let Some(index) = own.constraint {
                let manifold = solution.manifold(index);
                *manifold = Manifold { rich: manifold.rich, ..own.draft.in_place_of(manifold) };
            }
        }
        deepest
    }

    /// After [`store`](Self::store): the patches which pushed, and which the world has no manifold for.
    pub fn passing_contacts(&self) -> impl Iterator<Item = Happening> {
        self.pairs.iter().flat_map(|near| {
            let own = listed(&self.manifolds, &near.pair).map(|(_, own)| own);
            let pushed =
                own.filter(|own| own.constraint.is_none() && own.draft.manifold.loads.iter().any(|&load| load > 0.0));
            pushed.map(|own| Happening::Touched(near.pair.colliders, own.draft))
        })
    }
}

impl NearManifold {
    /// A patch is gone when its points are beyond the margin.
    fn retire(&mut self, thickness: Real) {
        let manifold = &mut self.draft.manifold;
        let separation = manifold.points.unpack::<Points<Real>>().separation.0;
        let separation = Four(separation.map(|gap| gap.at_least(RESTING_MARGIN * thickness)));
        let mean = manifold.friction.unpack::<FrictionForces<Real>>().mean;
        manifold.points = Lanes::pack(Points { separation, force: Four([0.0; 4]) });
        manifold.friction = Lanes::pack(FrictionForces { mean, ..Lanes::ZERO.unpack() });
        self.live = false;
    }
}

fn key([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// When a pair first touches, in s, if it would overlap by more than `depth` within a drift of `span`.
fn time_of_meeting(patches: &[Patch], pair: [&Moving; 2], span: Real, depth: Real) -> f64 {
    let gaps = patches.iter().map(|patch| narrow::gaps_over(patch, pair, span));
    let meetings = gaps.filter(|&[start, end]| end < start.at_most(-depth));
    meetings
        .fold(f64::INFINITY, |first, [start, end]| first.at_most((span * start.at_least(0.0) / (start - end)) as f64))
}

fn listed<'a>(manifolds: &'a [NearManifold], pair: &Pair) -> impl Iterator<Item = (u32, &'a NearManifold)> + use<'a> {
    let indices = chain(pair.first_manifold, |index| manifolds[index as usize].draft.manifold.next);
    indices.map(|index| (index, &manifolds[index as usize]))
}

/// Carries over all that the user can have changed of a contact.
fn keep_edits(draft: &mut Draft, old: &Draft) {
    let ContactFrame::<Real> { along, across, .. } = old.manifold.frame.unpack();
    let [_, old_tangent, old_third] = old.manifold.axes();
    let [_, tangent, third] = draft.manifold.axes();
    let sliding = old_tangent * old.extras.slip[0] + old_third * old.extras.slip[1];
    let slip = [sliding.dot(tangent), sliding.dot(third), old.extras.slip[2]];
    draft.manifold.frame = Lanes::pack(ContactFrame { along, across, ..draft.manifold.frame.unpack() });
    draft.extras = Extras { slip, restitution: old.extras.restitution, ..draft.extras };
}
