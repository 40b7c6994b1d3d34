//! Which islands `Solver::Auto` gives to the direct solver.
//!
//! An island goes there on evidence: its kind of joints, its masses, the weight that its bodies carry, or an error that the
//! iterative solver keeps making. It stays while any evidence lasts, at half the thresholds, and for a while after. All
//! that the choice remembers is on the bodies, so a copy of the world chooses alike.

use super::handover;
use super::subject::Subject;
use super::survey::Surveyor;
use super::transfer::Transfer;
use crate::graph::Class;
use crate::island::{Island, Outcome};
use crate::joint::Relation;
use crate::math::Num;
use crate::roster::Part;
use crate::solver::Step;
use crate::{Real, Solver, Vec3};

/// The steps for which an island stays with the direct solver after its last evidence, or away after it was too costly.
const HOLD: u8 = 60;
/// The steps between surveys of an island whose count of bodies has not changed.
const SURVEY_INTERVAL: u8 = 16;
/// The same for one that was moving too much to be surveyed, which takes little to find out.
const TUMBLING_INTERVAL: u8 = 4;
/// An island with more constraints than this is over the budget whatever its shape.
const MOST_LINKS: usize = 4000;
/// An island of up to this many bodies costs so little that weak evidence is enough.
const FEW_BODIES: usize = 32;
/// From this ratio of the heaviest body to the lightest, the masses count as evidence: ten, less rounding.
const CONTRAST: Real = 9.99;
/// The same for jointed bodies that nothing anchors. A ragdoll's trunk and hand differ by less.
const LOOSE_CONTRAST: Real = 3.0 * CONTRAST;
/// The iterative solver cannot be trusted with a body that carries this many times its own mass.
const GREATEST_BURDEN: Real = 30.0;
/// Nor with a slender stack or chain whose `Burden::sag` is this: a column of five.
const GREATEST_SAG: Real = 15.0;
/// An island is slender if the square of its height is this many times its bodies, as a pyramid's never is.
const SLENDER: usize = 3;
/// An error of this share of the thinnest body is too much if it lasts for `PATIENCE` steps,
const TOLERATED_ERROR: Real = 0.05;
const PATIENCE: u8 = 8;
/// and this share is too much at once, where the masses differ.
const GROSS_ERROR: Real = 0.25;
/// A stack is settling, rather than tumbling, while its bodies are slower than this, in m/s for each √m of their size.
const QUIET_SPEED: Real = 0.5;

/// What the direct solver and the choice of it remember of a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Memory {
    /// The estimate of joint force times lever about each principal axis, in N·m.
    pub tension: Vec3,
    /// The steps for which it keeps its island with the direct solver.
    pub hold: u8,
    // The rest count only on an island's leader, its body of lowest slot.
    /// The steps until the next survey.
    pub wait: u8,
    /// The low bits of the count of bodies at the last survey.
    pub surveyed: u8,
    /// The steps for which the iterative solver's error has been too great.
    pub strain: u8,
    /// The steps until the whole island is tried again, after it was too costly.
    pub refused: u8,
    /// Whether the iterative solver is to leave it where it is. Always false between steps.
    pub apart: bool,
}

/// What can be told of an island at a glance. It changes only with the plan, apart from `held`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Case {
    leader: u32,
    bodies: usize,
    links: usize,
    pub joints: usize,
    /// Whether any joint is more than a plain ball joint.
    machined: bool,
    /// Whether a joint ties it to a body that it cannot move.
    anchored: bool,
    /// The heaviest body's mass over the lightest's.
    contrast: Real,
    thinnest: Real,
    /// Whether any body's `hold` is running.
    pub held: bool,
}

impl Case {
    pub fn new(step: &Step, island: &Island) -> Self {
        let (bodies, links) = (island.bodies.len(), island.links.len());
        let mut case = Self { leader: u32::MAX, bodies, links, thinnest: Real::INFINITY, ..Self::default() };
        let (mut heaviest, mut lightest) = (Real::INFINITY, 0.0);
        for (&slot, body) in step.plan.bodies[island.bodies.clone()].iter().zip(&step.plan.gists[island.bodies.clone()])
        {
            (heaviest, lightest) = (heaviest.at_most(body.inverse_mass), lightest.at_least(body.inverse_mass));
            (case.leader, case.thinnest) = (case.leader.min(slot), case.thinnest.at_most(body.thickness));
            case.held |= body.held;
        }
        case.contrast = lightest / heaviest;
        for link in step.plan.links[island.links.clone()].iter().filter(|link| !link.class.is_contact()) {
            case.joints += 1;
            case.machined |= link.class != Class::Ball;
            case.anchored |= link.bodies.iter().any(|&slot| !matches!(step.roster.part(slot), Part::Dynamic(_)));
        }
        case
    }

    fn memory<'a>(&self, step: &Step<'a>) -> &'a mut Memory {
        &mut step.bodies.own(self.leader as usize).direct
    }

    /// Whether its masses differ by more than the iterative solver can be trusted with.
    fn is_uneven(&self) -> bool {
        self.contrast >= self.bulk() * if self.joints > 0 && !self.anchored { LOOSE_CONTRAST } else { CONTRAST }
    }

    /// The factor by which evidence must be stronger, since a pile costs more for each body the larger it is.
    fn bulk(&self) -> Real {
        (self.bodies.saturating_sub(self.joints) as Real / FEW_BODIES as Real).at_least(1.0)
    }

    /// Whether its masses or the layout of its joints alone call for the direct solver.
    pub fn is_hard(&self) -> bool {
        let looped = self.joints >= self.bodies + usize::from(self.anchored) && self.joints >= 2;
        let mechanism = self.joints >= 2 && (self.is_uneven() || (self.machined && self.anchored));
        mechanism || (self.bodies <= FEW_BODIES && (looped || (self.is_uneven() && self.links >= 2)))
    }

    /// Whether the whole island is worth an attempt in this step. It counts the leader's timers down.
    pub fn deserves_a_look(&self, step: &Step) -> bool {
        let memory = self.memory(step);
        (memory.wait, memory.refused) = (memory.wait.saturating_sub(1), memory.refused.saturating_sub(1));
        if memory.refused > 0 || step.settings.solver == Solver::Direct {
            return memory.refused == 0;
        }
        if self.links > MOST_LINKS {
            let strained = memory.strain >= PATIENCE && self.is_uneven();
            memory.refused = u8::from(self.is_hard() || strained);
            return false;
        }
        self.held || self.is_hard() || memory.strain >= PATIENCE || (self.survey_is_due(memory) && self.merits_survey())
    }

    fn survey_is_due(&self, memory: &Memory) -> bool {
        memory.wait == 0 || memory.surveyed != self.bodies as u8
    }

    /// Whether a survey could find anything, even in a single column.
    fn merits_survey(&self) -> bool {
        let bodies = self.bodies as Real;
        (self.machined && self.joints >= 2) || self.contrast * bodies * (bodies + 1.0) / 2.0 >= GREATEST_SAG
    }

    /// Decides on an island that deserves a look. If it needs the direct solver, `subject` is left holding it.
    pub fn needs_direct(
        &mut self,
        step: &Step,
        island: &Island,
        subject: &mut Subject,
        surveyor: &mut Surveyor,
    ) -> bool {
        let (memory, uneven) = (self.memory(step), self.is_uneven());
        let (strained, due) = (memory.strain >= PATIENCE, self.survey_is_due(memory));
        let tumbling = !(self.held || self.anchored || uneven || is_quiet(step, island));
        let mut evidence = self.is_hard()
            || (strained && !tumbling && (uneven || self.bodies <= FEW_BODIES))
            || (due && self.machined && self.joints >= 2 && is_machine(step, island));
        memory.strain = 0;
        if due {
            (memory.wait, memory.surveyed) =
                (if tumbling { TUMBLING_INTERVAL } else { SURVEY_INTERVAL }, self.bodies as u8);
        }
        if !(evidence || self.held || (due && !tumbling)) {
            return false;
        }
        subject.take(step, island);
        if due && !evidence {
            let (burden, margin) = (surveyor.survey(step, subject), if self.held { 0.5 } else { 1.0 });
            let slender = (burden.height as usize).pow(2) >= SLENDER * self.bodies;
            evidence = (uneven && burden.greatest >= margin * self.bulk() * GREATEST_BURDEN)
                || (slender && burden.sag >= margin * GREATEST_SAG);
            // A few held bodies must not take a whole pile with them.
            if !(evidence || uneven) && self.bulk() > 2.0 {
                return false;
            }
        }
        if evidence {
            (self.memory(step).hold, self.held) = (HOLD, true);
        }
        self.held
    }

    /// Notes that the island was over the budget.
    pub fn refuse(&self, step: &Step) {
        self.memory(step).refused = HOLD;
    }

    /// Whether it needs the direct solver in this step, and may not have it.
    pub fn is_refused(&self, step: &Step) -> bool {
        self.memory(step).refused > 0
    }

    /// Ends the hold of an island that goes to the iterative solver although it has heavy loads.
    pub fn hand_over(&mut self, step: &Step, island: &Island) {
        let held = |slot: &u32| step.bodies.read(*slot as usize).direct.hold > 0;
        let links = step.plan.links[island.links.clone()].iter();
        links.filter(|link| link.bodies.iter().any(held)).for_each(|link| handover::ease(step, link));
        step.plan.bodies[island.bodies.clone()].iter().for_each(|&slot| step.bodies.own(slot as usize).direct.hold = 0);
        self.held = false;
    }

    /// Weighs the error that the iterative solver has just made.
    pub fn judge_iterative(&self, step: &Step, outcome: &Outcome) {
        let (error, memory) = (outcome.joint_error.at_least(outcome.penetration) / self.thinnest, self.memory(step));
        memory.strain = match error {
            _ if error > GROSS_ERROR && self.is_uneven() => PATIENCE,
            _ if error > TOLERATED_ERROR => memory.strain.saturating_add(1),
            _ => 0,
        };
    }

    /// Keeps with the direct solver the bodies whose loads the iterative one could not bear, and lets the others' time run.
    pub fn judge_direct(&mut self, step: &Step, transfer: &Transfer, outcome: &Outcome) {
        let erring = outcome.joint_error.at_least(outcome.penetration) > 0.5 * TOLERATED_ERROR * self.thinnest;
        // An acceleration of one makes a spring of the iterative solver's give by this much.
        let give = step.timing.contact.leak * step.timing.h / step.timing.contact.speed;
        self.held = false;
        for (place, &slot) in transfer.subject.bodies.iter().enumerate() {
            let body = step.bodies.own(slot as usize);
            let sag = transfer.island.greatest_force(place) as Real * body.inverse_mass * give;
            let pressed = sag > 0.5 * TOLERATED_ERROR * body.thickness || (erring && slot == self.leader);
            body.direct.hold = if pressed { HOLD } else { body.direct.hold.saturating_sub(1) };
            self.held |= body.direct.hold > 0;
        }
    }
}

fn is_quiet(step: &Step, island: &Island) -> bool {
    let mut bodies = step.plan.bodies[island.bodies.clone()].iter().map(|&slot| step.bodies.read(slot as usize));
    bodies.all(|body| body.linear.length_squared() <= QUIET_SPEED * QUIET_SPEED * body.reach)
}

/// Whether its joints are a robot's or a structure's, and not a ragdoll's: two or more are actuated, welded or coupled.
fn is_machine(step: &Step, island: &Island) -> bool {
    let joints = step.plan.links[island.links.clone()].iter().filter(|link| !link.class.is_contact());
    let exacting =
        joints.map(|link| step.joints.read(link.item as usize)).map(|joint| match joint.relation.as_deref() {
            Some(Relation::Coupling { .. }) => 2,
            Some(_) => 0,
            None => {
                let actuated = joint.drives.iter().flat_map(|drives| &drives.axes).any(|drive| drive.is_actuated());
                usize::from(actuated || joint.layout.locked == 0b111_111)
            }
        });
    exacting.sum::<usize>() >= 2
}
