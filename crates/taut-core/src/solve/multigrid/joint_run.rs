//! A run of joints, as springs about their latest impulses: λ' = clamp(λ + W (target − speed − γ λ)).
//!
//! Their Jacobians are those of the step's start. The sweeps that follow measure and report them.

use std::ops::Range;

use super::graph::Edge;
use super::nodes::{Place, Rows};
use super::tuning::{LEAST_WEIGHT, Limits, OWN_GIVE, SLOP, Tuning};
use crate::constraint::coordinates::{self, Coordinate};
use crate::constraint::drive::DriveTerms;
use crate::constraint::softness::Spring;
use crate::dynamics::RigidBody;
use crate::math::Num;
use crate::model::{DrivePart, Joint, Slides};
use crate::solve::block::{self, Block, Six, ZERO_BLOCK};
use crate::solve::timing::CLOSING;
use crate::solve::{Problem, Solution};
use crate::{Real, Vec3};

/// While it closes an error, a lock is only as firm as this many times the island's mass. The errors round a loop may be at odds.
const STIFFNESS: f64 = 200.0;
/// A joint that gave way in the linear model still does while its load is within this share of its strength.
const YIELDING: f64 = 0.1;

#[derive(Clone, Copy, Default)]
struct Row {
    /// How its speed follows from the difference of the bodies' twists about the island's origin.
    jacobian: Six,
    /// The length that makes a slide of it: one for a slide, and the joint's size for a turn.
    lever: f64,
    is_turn: bool,
    /// Whether it is a motor or a spring.
    drives: bool,
    target: f64,
    compliance: f64,
    bounds: [f64; 2],
    speed: f64,
    impulse: f64,
    /// How that falls as the speed rises, in the linear model.
    weight: f64,
}

impl Row {
    #[inline(always)]
    fn shortfall(&self) -> f64 {
        self.target - self.speed - self.compliance * self.impulse
    }

    /// Whether its impulse is at a bound, and would go past it.
    #[inline(always)]
    fn is_saturated(&self) -> bool {
        if self.shortfall() > 0.0 { self.impulse >= self.bounds[1] } else { self.impulse <= self.bounds[0] }
    }
}

#[derive(Clone, Default)]
pub(super) struct NodeJoint {
    pub edge: Edge,
    rows: Range<usize>,
    /// From the island's origin.
    centre: Vec3<f64>,
    /// How far its force acts from each body's centre of mass.
    pub levers: [Real; 2],
    /// A rope's or a rod's, in m. Else infinite.
    length: f64,
    least_weight: f64,
    /// The velocity of B over A at its centre, at first and now.
    slips: [Vec3<f64>; 2],
    /// The mass between its ends that keeps a taut rope from swinging faster than a step can follow.
    extra_mass: f64,
    pub load: f64,
    /// The impulse and the angular impulse that break it, and whether it gave way at them in the last iteration.
    strength: [f64; 2],
    pub yields: bool,
    /// The greatest speed by which a row is off.
    pub violation: f64,
    /// On B, about the island's origin.
    pub wrench: Six,
    /// The pull across it, times the step.
    pub stiffness: Real,
}

impl NodeJoint {
    /// Sums up its rows.
    #[inline(always)]
    fn review(&mut self, rows: &[Row]) {
        let inertial = (self.slips[0] - self.slips[1]) * self.extra_mass;
        self.wrench = block::join(inertial, self.centre.cross(inertial));
        rows.iter().for_each(|row| block::add_scaled(&mut self.wrench, &row.jacobian, row.impulse));
        let held = rows.iter().filter(|row| !row.is_saturated() && !self.yields);
        self.violation = held.fold(0.0, |worst, row| (row.shortfall().abs() * row.lever).at_least(worst));
    }

    /// Scales its rows' impulses and weights down to what would just break it. Returns its strength over their load.
    #[inline(always)]
    fn hold_within_strength(&self, rows: &mut [Row]) -> f64 {
        if self.strength == [f64::INFINITY; 2] {
            return f64::INFINITY;
        }
        let mut squares = [f64::MIN_POSITIVE; 2];
        rows.iter().for_each(|row| squares[usize::from(row.is_turn)] += row.impulse * row.impulse);
        let share = (self.strength[0] / squares[0].sqrt()).at_most(self.strength[1] / squares[1].sqrt());
        for row in rows.iter_mut().filter(|_| share < 1.0) {
            row.impulse *= share;
            row.weight *= share;
        }
        share
    }
}

/// Some consecutive joints, which one task looks after.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct JointRun {
    pub joints: Vec<NodeJoint>,
    rows: Vec<Row>,
    /// At the start of the step, in m.
    pub widest_gap: Real,
}

impl JointRun {
    /// Takes in the joints and their last forces.
    pub fn load(
        &mut self,
        problem: &Problem,
        solution: &Solution,
        edges: &[Edge],
        rows: &Rows,
        origin: Vec3<f64>,
        limits: &Limits,
    ) {
        self.joints.clear();
        self.rows.clear();
        self.joints.reserve_exact(edges.len());
        self.rows.reserve_exact(6 * edges.len());
        self.widest_gap = 0.0;
        for &edge in edges {
            self.add_joint(problem, solution, rows, edge, origin, limits);
        }
        self.measure(rows, limits);
        for joint in &mut self.joints {
            joint.slips[0] = joint.slips[1];
            if std::mem::take(&mut joint.yields) {
                joint.review(&self.rows[joint.rows.clone()]);
            }
        }
    }

    fn add_joint(
        &mut self,
        problem: &Problem,
        solution: &Solution,
        rows: &Rows,
        edge: Edge,
        origin: Vec3<f64>,
        limits: &Limits,
    ) {
        let context = &problem.context;
        let dt = problem.timing.dt;
        let constraint = &problem.constraints[edge.index as usize];
        let joint = &context.joints[constraint.slot as usize];
        let (state, cache) = solution.read_joint(edge.index as usize);
        let bodies = constraint.bodies.map(|slot| context.bodies.get(slot));
        let poses = bodies.map(|body| body.state.inertial_pose());
        let found = coordinates::measure(joint, poses, state.turns_f64());
        let [a, b] = edge.ends.map(|node| rows.places[node as usize].unpack::<Place<Real>>());
        // Both bodies are pushed along one line, which is the lighter one's.
        let lighter = usize::from(b.inverse_mass > a.inverse_mass);
        let centre = [a, b][lighter].centre.to_f64();
        let levers =
            [0, 1].map(|side| if bodies[side].model.is_dynamic() { joint.anchors[side].length() as Real } else { 0.0 });
        let size = a.size.at_most(b.size).at_least(levers[lighter]) as f64;
        let slop = (SLOP * problem.islands[0].tolerance * a.size.at_most(b.size)) as f64;
        let softness = joint.softness.or(context.settings.joint_softness).map(|own| Spring::on_unit_mass(own, dt));
        let first = self.rows.len();
        for (axis, part) in joint.rows() {
            let Coordinate { value, linear, on_a, on_b } = found[axis];
            let lever = if axis < 3 { 1.0 } else { size };
            let mut row = Row {
                jacobian: block::join(linear, [on_a, on_b][lighter] + centre.cross(linear)),
                lever,
                is_turn: axis >= 3,
                drives: softness.is_some() || matches!(part, Some(DrivePart::Motor | DrivePart::Spring)),
                bounds: [f64::NEG_INFINITY, f64::INFINITY],
                ..Row::default()
            };
            let inverse_mass = || inverse_effective_mass(joint, bodies, axis, &found[axis]);
            let spring = match softness {
                Some(soft) => {
                    Spring { bias_rate: soft.bias_rate as f64, compliance: soft.compliance as f64 * inverse_mass() }
                }
                None => Spring { bias_rate: (CLOSING / dt) as f64, compliance: 0.0 },
            };
            let force = if let (Some(part), Some(forces)) = (part, &cache.drive_forces) {
                let terms = DriveTerms::new(joint.drive(axis)).to_f64();
                let mass = terms.total_mass(inverse_mass().reciprocal_or_zero());
                let mut drive = terms.row(part, value, mass, spring, dt as f64);
                if part == DrivePart::Spring {
                    drive = terms.with_armature(drive, found[axis].rate(bodies[0].state, bodies[1].state));
                }
                row.target = drive.target.within(drive.speed_cap.abs());
                row.compliance = drive.compliance;
                row.bounds = [drive.low, drive.high];
                forces[axis][part as usize]
            } else {
                let error = value - joint.rest(axis) as f64;
                self.widest_gap = self.widest_gap.at_least(if axis < 3 { error.abs() as Real } else { 0.0 });
                row.target =
                    if softness.is_some() || (error * lever).abs() > slop { -spring.bias_rate * error } else { 0.0 };
                let least =
                    if row.target == 0.0 { 0.0 } else { 1.0 / (STIFFNESS * limits.mass as f64 * lever * lever) };
                row.compliance = spring.compliance.at_least(least);
                cache.forces[axis]
            };
            row.impulse = ((force * dt) as f64).at_least(row.bounds[0]).at_most(row.bounds[1]);
            self.rows.push(row);
        }
        let heavier = [a, b].map(|place| place.inverse_mass.reciprocal_or_zero()).into_iter().fold(0.0, Num::at_least);
        self.joints.push(NodeJoint {
            edge,
            rows: first..self.rows.len(),
            centre: poses[lighter].transform(joint.anchors[lighter]) - origin,
            levers,
            strength: [joint.break_force, joint.break_torque].map(|limit| (limit * dt) as f64),
            length: if joint.layout.slides == Slides::Distance { found[2].value.at_least(size) } else { f64::INFINITY },
            least_weight: (LEAST_WEIGHT * heavier) as f64,
            ..NodeJoint::default()
        });
    }

    /// Finds the speeds at new velocities, and takes the linear model's impulses there, within their bounds.
    pub fn measure(&mut self, rows: &Rows, limits: &Limits) {
        for joint in &mut self.joints {
            let [a, b] = joint.edge.ends.map(|node| rows.twist_at_origin(node));
            let twist = block::difference(&b, &a);
            let (linear, angular) = block::split(twist);
            joint.slips[1] = linear + angular.cross(joint.centre);
            let mut square = 0.0;
            for row in &mut self.rows[joint.rows.clone()] {
                let speed = block::dot(&row.jacobian, &twist);
                let impulse = row.impulse - row.weight * (speed - std::mem::replace(&mut row.speed, speed));
                row.impulse =
                    impulse.within(limits.impulse as f64 * row.lever).at_least(row.bounds[0]).at_most(row.bounds[1]);
                square += (row.impulse / row.lever) * (row.impulse / row.lever);
            }
            let share = joint.hold_within_strength(&mut self.rows[joint.rows.clone()]);
            joint.yields = share < 1.0 || (joint.yields && share < 1.0 + YIELDING);
            joint.load = square.sqrt() * share.at_most(1.0);
            joint.review(&self.rows[joint.rows.clone()]);
        }
    }

    /// Chooses the linear model, and takes its impulses at the present speeds.
    pub fn linearise(&mut self, tuning: &Tuning) {
        for joint in &mut self.joints {
            let rows = &mut self.rows[joint.rows.clone()];
            let give = tuning.give as f64 + OWN_GIVE as f64 * joint.violation;
            let rigid = joint.load / give + joint.least_weight;
            let mut tension = 0.0;
            for row in rows.iter_mut() {
                let weight = rigid * row.lever * row.lever;
                tension += (row.impulse * row.impulse) * block::split(row.jacobian).0.length_squared();
                row.weight = if row.is_saturated() { 0.0 } else { weight / (1.0 + weight * row.compliance) };
                row.impulse += row.weight * row.shortfall();
            }
            joint.yields = joint.hold_within_strength(rows) < 1.0;
            // After the geometric stiffness of Tournier et al., "Stable constrained dynamics" (2015).
            let stiffness = tension.sqrt() * tuning.dt as f64;
            joint.extra_mass = stiffness / joint.length;
            joint.stiffness = stiffness as Real;
            joint.review(rows);
        }
    }

    /// Jᵀ W J of one joint, about the island's origin.
    #[inline(always)]
    pub fn spring(&self, joint: &NodeJoint) -> Block {
        let mut spring = ZERO_BLOCK;
        let mut add = |row: Six, weight: f64| block::add_product(&mut spring, &[row], &[block::scaled(&row, weight)]);
        self.rows[joint.rows.clone()].iter().for_each(|row| add(row.jacobian, row.weight));
        for axis in [Vec3::X, Vec3::Y, Vec3::Z].into_iter().filter(|_| joint.extra_mass > 0.0) {
            add(block::join(axis.to_f64(), joint.centre.cross(axis.to_f64())), joint.extra_mass);
        }
        spring
    }

    /// That of motors and springs, and of kinematic bodies. There are so many `movable` nodes.
    pub fn driving_work(&self, rows: &Rows, movable: usize) -> f64 {
        let mut work = 0.0;
        for joint in &self.joints {
            let carrier = joint
                .edge
                .ends
                .into_iter()
                .find(|&node| node as usize > movable)
                .map(|node| rows.twist_at_origin(node));
            for row in &self.rows[joint.rows.clone()] {
                work += if row.drives { (row.impulse * row.speed).at_least(0.0) } else { 0.0 };
                work += carrier.map_or(0.0, |twist| (row.impulse * block::dot(&row.jacobian, &twist)).abs());
            }
        }
        work
    }

    /// Gives the joints their forces.
    pub fn store(&self, problem: &Problem, solution: &mut Solution) {
        for solved in &self.joints {
            let index = solved.edge.index as usize;
            let joint = &problem.context.joints[problem.constraints[index].slot as usize];
            let (state, cache) = solution.joint(index);
            state.loads = [0.0; 6];
            for ((axis, part), row) in joint.rows().zip(&self.rows[solved.rows.clone()]) {
                let force = (row.impulse as Real / problem.timing.dt).flushed();
                *cache.force_mut(axis, part) = force;
                state.loads[axis] += force;
            }
        }
    }
}

/// Of one coordinate, for the joint's two bodies alone.
fn inverse_effective_mass(joint: &Joint, [a, b]: [RigidBody; 2], axis: usize, coordinate: &Coordinate<f64>) -> f64 {
    let sliding = a.model.inverse_mass + b.model.inverse_mass;
    if axis < 3 {
        return sliding as f64;
    }
    let turning = [(a, coordinate.on_a, joint.anchors[0]), (b, coordinate.on_b, joint.anchors[1])].map(
        |(body, about, anchor)| {
            let about = body.state.rotation.unrotate(about.to_real());
            let own = about.scaled(about).dot(body.model.inverse_inertia);
            if joint.layout.has_pivot() {
                coordinates::inverse_inertia_about_joint(own, sliding, anchor.to_real(), about)
            } else {
                own
            }
        },
    );
    (turning[0] + turning[1]) as f64
}
