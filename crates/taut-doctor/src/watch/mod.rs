//! Watches a run for symptoms.

mod angles;
mod conservation;
mod energy;
mod jitter;
mod log;
mod overlap;
mod passage;
mod rest;
mod stall;
mod stretch;

pub(crate) use log::{Log, Reading};
use taut_scene::{BodyState, Contact, Engine, UnionFind, Vec3};

use self::conservation::Conservation;
use self::energy::Energy;
use self::jitter::Jitter;
use self::overlap::Overlap;
use self::passage::Step;
use self::rest::Rest;
use self::stall::Stall;
use crate::anatomy::ordered;
use crate::case::Case;
use crate::cost::Workload;
use crate::{Limits, SymptomKind};

/// Most symptoms are looked for this often, in s, however short the step.
const FRAME: f64 = 1.0 / 60.0;

/// The worst of one kind of symptom at one moment.
pub(crate) struct Sighting {
    value: f64,
    /// The one that suffers is first.
    bodies: Vec<usize>,
    joint: Option<usize>,
    position: Vec3,
    /// How long it had to last to be seen, in s.
    age: f64,
}

impl Sighting {
    fn at(value: f64, bodies: Vec<usize>, states: &[BodyState]) -> Self {
        Self { value, position: states[bodies[0]].pose.position, bodies, joint: None, age: 0.0 }
    }
}

#[derive(Clone)]
pub(crate) struct Watcher {
    pub log: Log,
    limits: Limits,
    grace: f64,
    states: Vec<BodyState>,
    /// The states before, and the times of both.
    earlier: Vec<BodyState>,
    times: [f64; 2],
    /// Whether some body is so fast that every step must be looked at.
    hurried: bool,
    /// The bodies that have ever pushed or pulled each other.
    groups: UnionFind,
    /// Whether each body has ever touched another.
    touched: Vec<bool>,
    energy: Energy,
    conservation: Conservation,
    rest: Rest,
    stall: Stall,
    overlap: Overlap,
    jitter: Jitter,
}

impl Watcher {
    pub fn new(case: &Case, limits: Limits, grace: f64) -> Self {
        let states: Vec<_> = (0..case.scene.bodies.len()).map(|body| case.origin.body_state(body)).collect();
        Self {
            log: Log::new(states.len()),
            limits,
            grace,
            earlier: states.clone(),
            times: [0.0; 2],
            hurried: true,
            groups: case.anatomy.linkages.clone(),
            touched: vec![false; states.len()],
            energy: Energy::new(case, &states),
            conservation: Conservation::new(case),
            rest: Rest::new(&states),
            stall: Stall::new(case),
            overlap: Overlap::new(states.len()),
            jitter: Jitter::new(case, &states),
            states,
        }
    }

    pub fn steps_in_a_frame(dt: f64) -> u64 {
        (FRAME / dt).round().max(1.0) as u64
    }

    /// A copy that goes on from here with an empty log.
    pub fn afresh(&self) -> Self {
        Self { log: Log::new(self.states.len()), ..self.clone() }
    }

    /// Looks at a step of `dt` that ended at `time`. One that ends a frame comes with its load.
    pub fn observe(&mut self, case: &Case, engine: &dyn Engine, time: f64, dt: f64, frame: Option<Workload>) {
        let contacts = engine.contacts();
        self.join_groups(case, &contacts);
        if !(self.hurried || frame.is_some()) {
            return;
        }
        self.read_states(case, engine, time, dt);
        let mut seen = Vec::new();
        if self.times[1] - self.times[0] < 1.5 * dt {
            let step = Step { case, engine, before: &self.earlier, after: &self.states, dt };
            seen.extend([(SymptomKind::Tunnelling, step.tunnelling()), (SymptomKind::GhostHit, step.ghost(&contacts))]);
        }
        if let Some(load) = frame {
            seen.extend(self.look(case, engine, &contacts, Self::steps_in_a_frame(dt) as f64 * dt, load));
        }
        if time <= self.grace {
            self.conservation.restart();
            return self.energy.restart(case, &self.states);
        }
        for (kind, sighting) in seen {
            let Some(sighting) = sighting else { continue };
            if let Some(reading) = self.log.note(kind, sighting, self.limits, time) {
                reading.group = self.groups.around(&reading.bodies);
                reading.has_touched = reading.group.iter().any(|&body| self.touched[body]);
                let islands = engine.report().islands.into_iter().filter(|island| island.error > 1.0);
                let mut own = islands.filter(|island| island.bodies.contains(&reading.bodies[0]));
                reading.signal = own.next().map(|island| (island.signal, island.error));
                reading.pushing = pushing(&contacts);
                reading.speeds = self.states.iter().map(|state| state.linear_velocity.length()).collect();
            }
        }
    }

    fn join_groups(&mut self, case: &Case, contacts: &[Contact]) {
        let parts = &case.anatomy.parts;
        for &Contact { body_a: a, body_b: b, .. } in contacts {
            for body in [a, b].into_iter().filter(|&body| parts[body].is_dynamic()) {
                if !std::mem::replace(&mut self.touched[body], true) {
                    self.conservation.touch(case, body);
                }
            }
            if parts[a].is_dynamic() && parts[b].is_dynamic() {
                self.groups.unite(a, b);
            } else {
                self.energy.touch(a, b);
            }
        }
    }

    fn read_states(&mut self, case: &Case, engine: &dyn Engine, time: f64, dt: f64) {
        std::mem::swap(&mut self.states, &mut self.earlier);
        self.times = [self.times[1], time];
        self.hurried = false;
        for (body, part) in
            case.anatomy.parts.iter().enumerate().filter(|(_, part)| part.kind != taut_scene::BodyKind::Fixed)
        {
            let state = engine.body_state(body);
            self.hurried |= part.surface_speed(&state) * dt > 0.5 * passage::FAST * case.anatomy.thinnest;
            let displacement = (state.pose.position - case.scene.bodies[body].pose.position).length();
            self.log.displacement[body] = self.log.displacement[body].max(displacement / part.width);
            self.states[body] = state;
        }
    }

    /// The symptoms that are looked for once in a `frame` of this length.
    fn look(
        &mut self,
        case: &Case,
        engine: &dyn Engine,
        contacts: &[Contact],
        frame: f64,
        load: Workload,
    ) -> [(SymptomKind, Option<Sighting>); 12] {
        let states = &self.states;
        let event = |bodies: Vec<usize>| (!bodies.is_empty()).then(|| Sighting::at(1.0, bodies, states));
        let exhausted = || engine.report().islands.into_iter().find(|island| island.over_budget);
        let (peak, lasting) = self.overlap.look(case, contacts, self.limits.patience, frame);
        self.log.figures.peak_penetration = self.log.figures.peak_penetration.max(peak);
        let gained = self.energy.look(case, states, &mut self.groups);
        let time = self.times[1];
        let [lost, momentum] = self.conservation.look(case, engine, states, time);
        let [limit, bend] = angles::look(case, engine, states);
        let is_excused = |group: usize| self.energy.is_driven(group) || !self.touched[group];
        let restless = self.rest.look(case, engine, (states, time), &mut self.groups, is_excused);
        let is_driven = |body| self.energy.is_driven(self.groups.find(body));
        [
            (SymptomKind::Jitter, self.jitter.look(case, states, contacts, frame, is_driven)),
            (SymptomKind::Stretch, stretch::look(case, engine, states)),
            (SymptomKind::Penetration, lasting),
            (SymptomKind::Energy, gained),
            (SymptomKind::Limit, limit),
            (SymptomKind::Bend, bend),
            (SymptomKind::EnergyLoss, lost),
            (SymptomKind::Momentum, momentum),
            (SymptomKind::Restless, restless),
            (SymptomKind::Stall, self.stall.look(case, engine, states, self.limits.patience, frame)),
            (SymptomKind::Divergence, event(engine.diverged())),
            (SymptomKind::Budget, load.over_budget.then(exhausted).flatten().and_then(|island| event(island.bodies))),
        ]
    }
}

fn pushing(contacts: &[Contact]) -> Vec<[usize; 2]> {
    let forceful = contacts.iter().filter(|contact| contact.force != Vec3::ZERO);
    let mut pairs: Vec<_> = forceful.map(|contact| ordered([contact.body_a, contact.body_b])).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
