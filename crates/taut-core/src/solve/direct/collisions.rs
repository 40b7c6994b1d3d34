//! An island's own copy of its pairs and manifolds, which collides again between substeps as the bodies move.

use super::body::DirectBody;
use super::contact_rows::ContactRows;
use super::contacts;
use super::subset::Subset;
use super::system::System;
use crate::arena::{NONE, chain};
use crate::cache::{ContactFrame, Extras, FrictionForces, Manifold, Pair, Points, Travel};
use crate::contact::{ContactScratch, Draft, Query, RESTING_MARGIN, Surfaces, Surroundings, draft_all};
use crate::dynamics::RigidBody;
use crate::lanes::{Four, Lanes};
use crate::math::Num;
use crate::solve::{Problem, Solution};
use crate::state::BodyState;
use crate::{Real, Vec3};

struct NearPair {
    /// Its list of manifolds is among the island's.
    pair: Pair,
    places: [u32; 2],
    due: bool,
    /// The deepest overlap that its rows knew of when it last fell due.
    known_overlap: Real,
}

struct NearManifold {
    draft: Draft,
    /// The problem's constraint whose manifold it stands for, if any.
    constraint: Option<usize>,
    /// Whether its patch is still there. One that has gone keeps what it has done in this step.
    live: bool,
    /// The place of its rows, unless they have yet to be made.
    rows: Option<usize>,
}

#[derive(Default)]
pub(super) struct Collisions {
    /// In the order of their colliders.
    pairs: Vec<NearPair>,
    manifolds: Vec<NearManifold>,
    /// For each movable body, the slot of the first of its pairs in the world.
    first_pairs: Vec<u32>,
    /// For each of the island's bodies, as of the last collision.
    states: Vec<BodyState>,
    ahead: Vec<Travel>,
    old_rows: Vec<ContactRows>,
    scratch: ContactScratch,
    /// Whether any pair has collided again.
    pub has_changed: bool,
}

/// An overlap that no row had foreseen.
#[derive(Clone, Copy, Default)]
pub(super) struct Surprise {
    /// Over the half width of the thinner body.
    pub overlap: f64,
    pub place: u32,
}

impl Collisions {
    /// Takes in the pairs within a subset, and those between it and what cannot move. With `is_outdated`, their manifolds
    /// have been through the step once already.
    pub fn load(&mut self, problem: &Problem, solution: &mut Solution, subset: &mut Subset, is_outdated: bool) {
        let context = &problem.context;
        self.pairs.clear();
        self.manifolds.clear();
        self.first_pairs.clear();
        self.has_changed = false;
        for &slot in &subset.bodies {
            let first = solution.body(slot).first_pair;
            self.first_pairs.push(first);
            let pairs = chain(first, |pair| context.pairs[pair as usize].next_of(slot));
            for pair in pairs.map(|pair| &context.pairs[pair as usize]).filter(|pair| !(pair.muted || pair.role.sensor))
            {
                let other = pair.bodies[1 - pair.side(slot)];
                let is_dynamic = context.bodies.get(other).model.is_dynamic();
                if !is_dynamic || (other > slot && subset.holds(other)) {
                    let slack = if is_outdated && pair.first_manifold != NONE { Real::MIN } else { pair.slack };
                    let pair = Pair { first_manifold: NONE, slack, ..*pair };
                    self.pairs.push(NearPair { pair, places: [0; 2], due: false, known_overlap: 0.0 });
                }
            }
        }
        self.pairs.sort_unstable_by_key(|near| near.pair.colliders);
        self.pairs.iter_mut().for_each(|near| near.places = near.pair.bodies.map(|slot| subset.add(slot)));
        for &index in subset.constraints.iter().rev().filter(|&&index| problem.constraints[index].class.is_contact()) {
            let mut manifold = *solution.manifold(index);
            let extras = manifold.extras(problem.constraints[index].slot, context.extras);
            let Some(near) = find(&self.pairs, &context.pairs[manifold.pair as usize]) else { continue };
            manifold.loads = [0.0; 4];
            manifold.friction = Lanes::pack(FrictionForces { mean: Vec3::ZERO, ..manifold.friction.unpack() });
            self.add(near, Draft { manifold, extras, predecessor: NONE }, Some(index));
        }
        self.states.clear();
    }

    fn add(&mut self, near: usize, mut draft: Draft, constraint: Option<usize>) {
        let first = &mut self.pairs[near].pair.first_manifold;
        draft.manifold.next = std::mem::replace(first, self.manifolds.len() as u32);
        self.manifolds.push(NearManifold { draft, constraint, live: true, rows: None });
    }

    /// Makes the system's patches those of its manifolds. Rows that are still good are kept.
    pub fn make_rows(&mut self, problem: &Problem, system: &mut System, joints: usize, patches: &mut Vec<ContactRows>) {
        system.truncate(joints);
        std::mem::swap(patches, &mut self.old_rows);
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
                    let old = own.rows.replace(patches.len());
                    patches.push(
                        old.map_or_else(|| contacts::rows(problem, &own.draft, bodies), |old| self.old_rows[old]),
                    );
                    contacts::add_jacobian(system, &own.draft.manifold, near.places);
                }
            }
        }
    }

    /// Finds the pairs that the `past` drift and the one `ahead` take beyond their slack. Returns whether there are any.
    /// A patch that is about to bounce keeps its rows for that.
    pub fn find_due(
        &mut self,
        problem: &Problem,
        subset: &Subset,
        bodies: &[DirectBody],
        patches: &[ContactRows],
        [past, ahead]: [f64; 2],
    ) -> bool {
        if self.pairs.is_empty() {
            return false;
        }
        // Over one second at first, and then over the time ahead.
        self.ahead.clear();
        self.ahead.extend(subset.slots().zip(bodies).map(|(slot, body)| Travel {
            shift: body.linear.to_real(),
            swing: body.angular.length() as Real * problem.context.bodies.get(slot).model.swing,
        }));
        let mut any = false;
        for near in &mut self.pairs {
            let speed = self.ahead[near.places[0] as usize].relative_to(&self.ahead[near.places[1] as usize]);
            near.pair.slack -= speed * past as Real;
            let mut rows = listed(&self.manifolds, &near.pair).filter_map(|(_, own)| own.rows);
            near.due =
                near.pair.slack <= speed * ahead as Real && (ahead > 0.0 || !rows.any(|rows| patches[rows].bounces()));
            any |= near.due;
        }
        any
    }

    /// Finds the patches of the pairs that are due, for a drift of `span`. Returns the worst overlap that was not foreseen.
    pub fn collide(
        &mut self,
        problem: &Problem,
        subset: &Subset,
        bodies: &[DirectBody],
        patches: &[ContactRows],
        span: Real,
    ) -> Surprise {
        let context = &problem.context;
        self.has_changed = true;
        self.follow(problem, subset, bodies, span);
        let states = std::mem::take(&mut self.states);
        let body = |slot: u32| {
            let body = context.bodies.get(slot);
            RigidBody { state: subset.find(slot).map_or(body.state, |place| &states[place]), ..body }
        };
        let gravity = context.settings.gravity;
        let around =
            Surroundings { body, colliders: context.colliders, broad: context.broad, gravity, dt: problem.timing.dt };
        for index in 0..self.pairs.len() {
            if !self.pairs[index].due {
                continue;
            }
            self.put_rows_away(index, patches, problem.timing.dt);
            let NearPair { pair, places, .. } = &mut self.pairs[index];
            let scratch = &mut self.scratch;
            let ahead = places.map(|place| &self.ahead[place as usize]);
            let Query { sides, moving: [a, b], search } = around.find_patches(pair, ahead, span, scratch);
            pair.deferred = !scratch.patches.is_empty()
                && around.defer(index as u32, pair, [&a, &b], search, &scratch.patches, &mut scratch.deferred);
            if !pair.deferred {
                self.replace(index, &Surfaces::of(sides, [&a, &b]));
            }
        }
        let mut deferred = std::mem::take(&mut self.scratch.deferred);
        deferred.sort_unstable_by(|a, b| a.sooner(b).then((a.pair, a.index).cmp(&(b.pair, b.index))));
        for patches in deferred.chunk_by(|a, b| a.pair == b.pair) {
            let Self { pairs, manifolds, first_pairs, ahead, scratch, .. } = self;
            let (pairs, manifolds) = (&*pairs, &*manifolds);
            let manifolds_of = |slot: u32| {
                let first = subset.find(slot).map_or(NONE, |place| first_pairs[place]);
                let listed_pairs = chain(first, move |pair| context.pairs[pair as usize].next_of(slot));
                let own =
                    listed_pairs.filter_map(|pair| Some(&pairs[find(pairs, &context.pairs[pair as usize])?].pair));
                own.flat_map(|pair| {
                    listed(manifolds, pair).filter(|(_, own)| own.live).map(move |(_, own)| (pair, &own.draft.manifold))
                })
            };
            let index = patches[0].pair as usize;
            let travel = pairs[index].places.map(|place| ahead[place as usize].shift);
            let surfaces = around.remove_internal_edges(&pairs[index].pair, travel, patches, manifolds_of, scratch);
            self.replace(index, &surfaces);
            self.pairs[index].pair.deferred = false;
        }
        deferred.clear();
        self.scratch.deferred = deferred;
        self.states = states;
        self.worst_surprise(problem)
    }

    /// Brings its states up to date, and makes the travel ahead that of a drift.
    fn follow(&mut self, problem: &Problem, subset: &Subset, bodies: &[DirectBody], span: Real) {
        self.states.clear();
        for ((slot, body), ahead) in subset.slots().zip(bodies).zip(&mut self.ahead) {
            let RigidBody { model, state } = problem.context.bodies.get(slot);
            *ahead = Travel { shift: ahead.shift * span, swing: (ahead.swing * span).at_most(2.0 * model.swing) };
            self.states.push(BodyState {
                position: body.pose.position,
                rotation: body.pose.rotation.to_real(),
                linear: body.linear.to_real(),
                angular: body.angular.to_real(),
                ..*state
            });
        }
    }

    /// Gives a pair's manifolds what their rows have found, and drops the rows.
    fn put_rows_away(&mut self, near: usize, patches: &[ContactRows], dt: Real) {
        let near = &mut self.pairs[near];
        near.known_overlap = 0.0;
        let mut index = near.pair.first_manifold;
        while let Some(own) = self.manifolds.get_mut(index as usize) {
            index = own.draft.manifold.next;
            if let Some(rows) = own.rows.take() {
                contacts::store(&mut own.draft.manifold, &patches[rows], dt as f64);
                near.known_overlap = near.known_overlap.at_least(own.draft.manifold.overlap());
            }
        }
    }

    /// Gives a pair the manifolds of the patches in the scratch.
    fn replace(&mut self, near: usize, surfaces: &Surfaces) {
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
        for (rank, &(mut draft)) in drafts.iter().enumerate() {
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
                    draft.manifold.inherit_loads(&own.draft.manifold, &self.scratch.patches[rank]);
                    own.draft = Draft { manifold: draft.in_place_of(&own.draft.manifold), ..draft };
                    own.live = true;
                }
            }
        }
        drafts.clear();
        self.scratch.drafts = drafts;
    }

    fn worst_surprise(&self, problem: &Problem) -> Surprise {
        let mut worst = Surprise::default();
        for near in self.pairs.iter().filter(|near| near.due) {
            let overlaps = listed(&self.manifolds, &near.pair).map(|(_, own)| own.draft.manifold.overlap());
            let overlap = overlaps.fold(0.0, Num::at_least) - near.known_overlap;
            for (slot, place) in near.pair.bodies.into_iter().zip(near.places) {
                let body = problem.context.bodies.get(slot).model;
                let overlap = (overlap / body.thickness) as f64;
                if body.is_dynamic() && overlap > worst.overlap {
                    worst = Surprise { overlap, place };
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
    pub fn store(&mut self, solution: &mut Solution, patches: &[ContactRows], dt: Real) -> Real {
        let mut deepest = 0.0;
        for own in &mut self.manifolds {
            if let Some(rows) = own.rows {
                contacts::store(&mut own.draft.manifold, &patches[rows], dt as f64);
            }
            deepest = own.draft.manifold.overlap().at_least(deepest);
            if let Some(index) = own.constraint {
                let manifold = solution.manifold(index);
                *manifold = Manifold { rich: manifold.rich, ..own.draft.in_place_of(manifold) };
            }
        }
        deepest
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

/// The place of the copy of one of the world's pairs.
fn find(pairs: &[NearPair], pair: &Pair) -> Option<usize> {
    pairs.binary_search_by_key(&pair.colliders, |near| near.pair.colliders).ok()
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
    let slip = old_tangent * old.extras.slip[0] + old_third * old.extras.slip[1];
    draft.manifold.frame = Lanes::pack(ContactFrame { along, across, ..draft.manifold.frame.unpack() });
    draft.extras =
        Extras { slip: [slip.dot(tangent), slip.dot(third)], restitution: old.extras.restitution, ..draft.extras };
}
