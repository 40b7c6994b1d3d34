//! Finds an island's trees, and their joints' positions and rates from where the bodies are and how they move.

use std::f64::consts::TAU;

use super::JointSpaceIsland;
use super::axis::DrivenAxis;
use super::linkage::{Freedom, GROUND, Link, Linkage, MOST_FREEDOMS, UNTURNED, V};
use crate::Real;
use crate::arena::NONE;
use crate::dynamics::RigidBody;
use crate::math::{Quat, atan2};
use crate::model::{Joint, Relation, Slides, Turns};
use crate::solve::block;
use crate::solve::subset::Subset;
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution};
use crate::threads::prefetch;

const AXES: [V; 3] = [V::new(1.0, 0.0, 0.0), V::new(0.0, 1.0, 0.0), V::new(0.0, 0.0, 1.0)];
const SLIDES: u8 = 0b000_111;
const ALL: u8 = 0b111_111;

/// C = Σ factor × position − offset, for up to three freedoms: the leader, the follower and a second leader.
#[derive(Clone, Copy)]
pub(super) struct Coupling {
    pub constraint: usize,
    pub terms: [(usize, f64); 3],
    pub offset: f64,
    /// The most that |C| may be.
    pub play: f64,
    /// In the last kick.
    pub force: f64,
    /// In the whole step so far.
    pub total: f64,
}

#[derive(Default)]
pub(super) struct Assembler {
    /// Each joint's index among the problem's constraints, and its bodies' places.
    edges: Vec<(usize, [u32; 2])>,
    /// For each body and then the ground, the first of its ends: twice an edge's place, plus the side.
    heads: Vec<u32>,
    /// For each end, the next of its body's.
    next: Vec<u32>,
    /// For each link.
    places: Vec<u32>,
}

/// The one axis that a joint's kind leaves free, if it has just one.
pub(super) fn free_axis(joint: &Joint) -> Option<usize> {
    (joint.fixed_axes.count_ones() == 5).then(|| joint.fixed_axes.trailing_ones() as usize)
}

fn is_ball(joint: &Joint) -> bool {
    joint.layout.locked == SLIDES && joint.layout.driven == 0
}

fn is_supported(joint: &Joint) -> bool {
    let is_coupling = matches!(joint.relation.as_deref(), Some(Relation::Coupling { .. }));
    let is_plain = matches!(joint.layout.slides, Slides::World | Slides::Frame);
    // Cardan angles are singular on a turn about y.
    let has_one_axis =
        free_axis(joint).is_some_and(|axis| axis < 3 || (axis != 4 && joint.layout.turns == Turns::Cardan));
    let is_in_tree =
        joint.relation.is_none() && is_plain && (has_one_axis || is_ball(joint) || joint.fixed_axes == ALL);
    (is_coupling || is_in_tree) && joint.softness.is_none() && !joint.can_break()
}

impl Assembler {
    /// Lists each body's joints. Gives `None` if any is of a kind that has no place in a tree.
    fn list_edges(&mut self, problem: &Problem, subset: &Subset) -> Option<()> {
        let ground = subset.bodies.len() as u32;
        self.edges.clear();
        self.next.clear();
        self.heads.clear();
        self.heads.resize(subset.bodies.len() + 1, NONE);
        for &index in subset.constraints.iter().take_while(|&&index| !problem.constraints[index].class.is_contact()) {
            let joint = &problem.context.joints[problem.constraints[index].slot as usize];
            is_supported(joint).then_some(())?;
            if let Some(axis) = free_axis(joint) {
                prefetch(joint.drive(axis), 0..2);
            }
            if joint.relation.is_none() {
                let places = [0, 1].map(|side| subset.place(joint.bodies[side]).min(ground));
                for place in places {
                    let end = self.next.len() as u32;
                    self.next.push(std::mem::replace(&mut self.heads[place as usize], end));
                }
                self.edges.push((index, places));
            }
        }
        (!self.edges.is_empty()).then_some(())
    }
}

impl JointSpaceIsland {
    /// Gives `None` if the island is not trees of plain joints, or its bodies are not where those allow.
    pub(super) fn assemble(&mut self, problem: &Problem, solution: &Solution, subset: &Subset) -> Option<()> {
        let context = &problem.context;
        (subset.bodies.len() < MOST_FREEDOMS).then_some(())?;
        subset.bodies.iter().for_each(|&slot| context.bodies.prefetch(slot));
        self.assembler.list_edges(problem, subset)?;
        let count = subset.bodies.len();
        self.linkage.start(context.bodies.get(subset.bodies[0]).state.position, count);
        self.assembler.places.clear();
        self.assembler.places.push(count as u32);
        self.axes.clear();
        self.grow_from(GROUND, problem, solution, subset)?;
        // The heaviest body turns least, so it makes the best root.
        let inverse_mass = |place: usize| context.bodies.get(subset.bodies[place]).model.inverse_mass;
        while let Some(place) = (0..count)
            .filter(|&place| self.linkage.links_by_place[place] == GROUND)
            .min_by(|&a, &b| inverse_mass(a).total_cmp(&inverse_mass(b)))
        {
            let root = self.linkage.links.len();
            self.linkage.add_root(problem, subset.bodies[place])?;
            self.linkage.links_by_place[place] = root;
            self.assembler.places.push(place as u32);
            self.grow_from(root, problem, solution, subset)?;
            self.linkage.floating.push(root..self.linkage.links.len());
        }
        (self.linkage.freedoms.len() <= MOST_FREEDOMS).then_some(())?;
        self.couplings.clear();
        let is_relation = |&&index: &&usize| problem.constraints[index].class == crate::cache::Class::Relation;
        for &index in subset.constraints.iter().filter(is_relation) {
            self.couplings.push(self.linkage.coupling(problem, solution, index)?);
        }
        Some(())
    }

    /// Adds all that hangs from the last link, breadth first.
    fn grow_from(&mut self, root: usize, problem: &Problem, solution: &Solution, subset: &Subset) -> Option<()> {
        let Self { assembler, linkage, axes, .. } = self;
        let tolerances = Tolerances::new(problem, 0);
        let mut parent = root;
        while let Some(&place) = assembler.places.get(parent) {
            let mut end = assembler.heads[place as usize];
            while end != NONE {
                let (index, places) = assembler.edges[end as usize / 2];
                let child_side = 1 - end as usize % 2;
                end = assembler.next[end as usize];
                if linkage.links[parent].joint == Some(index) {
                    continue;
                }
                // A body that has been reached already closes a loop.
                let child = places[child_side];
                (linkage.links_by_place.get(child as usize) == Some(&GROUND)).then_some(())?;
                linkage.links_by_place[child as usize] = linkage.links.len();
                assembler.places.push(child);
                let joint = &problem.context.joints[problem.constraints[index].slot as usize];
                let (state, cache) = solution.read_joint(index);
                let hanging = Hanging { joint, index, parent, child_side, turns: state.turns };
                linkage.add_child(problem, hanging, subset.bodies[child as usize], &tolerances)?;
                if let Some(axis) = free_axis(joint).filter(|_| joint.layout.driven != 0) {
                    axes.push(DrivenAxis::new(linkage, joint.drive(axis), cache, axis, problem)?);
                }
            }
            parent += 1;
        }
        Some(())
    }
}

/// A joint, seen from the link that is nearer the root.
struct Hanging<'a> {
    joint: &'a Joint,
    index: usize,
    parent: usize,
    child_side: usize,
    turns: [Real; 3],
}

impl Linkage {
    fn start(&mut self, origin: V, bodies: usize) {
        self.origin = origin;
        self.links.clear();
        self.links.push(Link::ground());
        self.freedoms.clear();
        self.freedoms.push(Freedom::default());
        self.links_by_place.clear();
        self.links_by_place.resize(bodies, GROUND);
        self.floating.clear();
    }

    /// A link that has yet to be joined. Gives `None` for a body that is damped, is locked or may not turn.
    fn unjoined(&self, problem: &Problem, slot: u32, parent: usize) -> Option<Link> {
        let body = problem.context.bodies.get(slot);
        let RigidBody { model, state } = body;
        let is_damped = model.properties.linear_damping > 0.0 || model.properties.angular_damping > 0.0;
        let mass = 1.0 / model.inverse_mass as f64;
        (!is_damped && !model.locks.any() && model.inverse_inertia.min_part() > 0.0).then(|| Link {
            slot,
            parent,
            freedoms: self.freedoms.len()..self.freedoms.len(),
            carrier: self.links[parent].carrier,
            mass,
            moments: model.inertia().to_f64(),
            force: body.acceleration(problem.context.settings.gravity).to_f64() * mass,
            torque: state.torque.to_f64(),
            ..Link::ground()
        })
    }

    /// Gives a link freedoms of one kind, along axes that one frame carries.
    fn add_freedoms(&mut self, link: &mut Link, axes: &[V], turns: bool, position: f64) {
        let frame = link.carrier;
        for &axis in axes {
            let parent = std::mem::replace(&mut link.carrier, self.freedoms.len());
            let stops = [f64::NEG_INFINITY, f64::INFINITY];
            self.freedoms.push(Freedom { parent, frame, axis, turns, position, stops, ..Freedom::default() });
        }
        link.freedoms.end = self.freedoms.len();
    }

    /// Places a new link, and gives its freedoms the rates of its body over its parent.
    fn add(&mut self, link: Link, body: RigidBody) {
        let index = self.links.len();
        let (carried, spin) = block::split(self.twist_of(link.parent));
        self.links.push(link);
        self.place(index);
        let link = &self.links[index];
        let turning = body.state.angular.to_f64() - spin;
        let sliding = body.state.linear.to_f64() - (carried + spin.cross(link.centre));
        for freedom in &mut self.freedoms[link.freedoms.clone()] {
            let (along, about) = block::split(freedom.motion);
            freedom.rate = if freedom.turns { turning.dot(about) } else { sliding.dot(along) };
        }
        self.find_twists(index);
    }

    fn add_root(&mut self, problem: &Problem, slot: u32) -> Option<()> {
        let body = problem.context.bodies.get(slot);
        let mut link = self.unjoined(problem, slot, GROUND)?;
        link.anchor = body.state.position - self.origin;
        link.relative = body.state.rotation.to_f64().normalized();
        self.add_freedoms(&mut link, &AXES, false, 0.0);
        self.add_freedoms(&mut link, &AXES, true, 0.0);
        self.add(link, body);
        Some(())
    }

    fn add_child(&mut self, problem: &Problem, hanging: Hanging, slot: u32, tolerances: &Tolerances) -> Option<()> {
        let Hanging { joint, index, parent, child_side, turns } = hanging;
        let body = problem.context.bodies.get(slot);
        let mut link = self.unjoined(problem, slot, parent)?;
        let mut attitude = joint.attitudes[1 - child_side].to_f64();
        link.joint = Some(index);
        link.anchor = joint.anchors[1 - child_side];
        link.arm = joint.anchors[child_side];
        if parent == GROUND {
            let pose = problem.context.bodies.get(joint.bodies[1 - child_side]).state.inertial_pose();
            link.anchor = pose.transform(link.anchor) - self.origin;
            attitude = pose.rotation * attitude;
        }
        let above = &self.links[parent];
        let rest = attitude * joint.attitudes[child_side].to_f64().inverse();
        let relative = above.rotation.inverse() * body.state.rotation.to_f64();
        let turn = relative * rest.inverse();
        let centre = above.axes.transposed_times(body.state.position - self.origin - above.centre);

        let mut allowed_turn = if is_ball(joint) { turn } else { UNTURNED };
        if is_ball(joint) {
            self.add_freedoms(&mut link, &AXES, true, 0.0);
        } else if let Some(axis) = free_axis(joint) {
            let along = attitude.rotate(AXES[axis % 3]).normalized() * if child_side == 1 { 1.0 } else { -1.0 };
            let mut position = joint.rest(axis) as f64;
            if joint.layout.locked == ALL {
                allowed_turn = Quat::from_rotation_vector(along * if axis < 3 { 0.0 } else { position });
            } else if axis < 3 {
                position = (centre + relative.rotate(link.arm) - link.anchor).dot(along);
            } else {
                let sine = turn.vector().dot(along);
                let angle = 2.0 * atan2(sine, turn.w);
                position = angle + ((turns[axis - 3] as f64 - angle) * (1.0 / TAU)).round() * TAU;
                allowed_turn = Quat::from_parts(turn.w, along * sine);
            }
            link.anchor += along * if axis < 3 { position } else { 0.0 };
            if joint.layout.locked != ALL {
                let drive = joint.drive(axis);
                self.add_freedoms(&mut link, &[along], axis >= 3, position);
                self.freedoms[link.carrier].stops = [drive.lower as f64, drive.upper as f64];
                // Only the sparse solver can take a joint back from far past its stop and leave it no speed.
                let allowed = if axis < 3 { tolerances.gap(body.model.reach) } else { tolerances.angle() };
                ((drive.lower - allowed) as f64..=(drive.upper + allowed) as f64).contains(&position).then_some(())?;
            }
        }
        link.relative = (allowed_turn * rest).normalized();
        let bend = 4.0 * (relative * link.relative.inverse()).vector().length_squared();
        self.add(link, body);
        let gap = (self.links.last()?.centre + self.origin - body.state.position).length_squared();
        let [angle, width] = [tolerances.angle(), tolerances.gap(body.model.reach)].map(|most| most as f64);
        (bend <= angle * angle && gap <= width * width).then_some(())
    }

    /// Gives `None` unless each of its axes is a freedom.
    fn coupling(&self, problem: &Problem, solution: &Solution, constraint: usize) -> Option<Coupling> {
        let relation = problem.context.joints[problem.constraints[constraint].slot as usize].relation.as_deref()?;
        let &Relation::Coupling { ratio, offset, second, play, .. } = relation else { return None };
        let factors = [-ratio as f64, 1.0, second.map_or(0.0, |(_, ratio)| -ratio as f64)];
        let mut terms = [(GROUND, 0.0); 3];
        for ((term, factor), (joint, _)) in terms.iter_mut().zip(factors).zip(relation.coupled_axes()) {
            let has_it =
                |link: &&Link| link.joint.is_some_and(|own| problem.constraints[own].slot as usize == joint.index());
            *term = (self.links.iter().find(has_it).filter(|link| link.freedoms.len() == 1)?.carrier, factor);
        }
        let force = solution.read_joint(constraint).1.forces[0] as f64;
        Some(Coupling { constraint, terms, offset: offset as f64, play: play as f64, force, total: 0.0 })
    }
}

impl Coupling {
    /// C and its rate.
    pub fn measure(&self, freedoms: &[Freedom]) -> [f64; 2] {
        self.terms.iter().fold([-self.offset, 0.0], |[value, rate], &(freedom, factor)| {
            [value + factor * freedoms[freedom].position, rate + factor * freedoms[freedom].rate]
        })
    }
}
