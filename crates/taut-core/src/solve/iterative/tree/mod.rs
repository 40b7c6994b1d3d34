//! Solves trees of joints exactly and in linear time, eight of one shape at a time.
//!
//! (J M⁻¹ Jᵀ + γ) λ = target − J v is factored leaves first, which fills nothing in (Baraff, "Linear-Time Dynamics using
//! Lagrange Multipliers", 1996). Each joint that is eliminated becomes part of its parent's articulated inverse inertia, so a
//! body with any number of joints costs no more for each. Drives take part through an active set: the tree is solved with one
//! linear piece for each, and again if any came out on another piece.
//!
//! A solve is a function of its pieces and tensions alone. So a tree that has settled gets the same bits from each further
//! round that a neighbouring lane asks for.

mod ball;
mod ends;
mod inertia;
mod joint;
mod node;
mod piece;
mod row;
mod tension;

pub(super) use node::Node;
pub(super) use row::TreeRow;

use super::passes::Pass;
use super::view::{BatchView, TreeView};
use crate::cache::Class;
use crate::constraint::softness::Spring;
use crate::{Real, with_lanes};
use ends::Ends;

/// The share of a joint's error that one substep closes. Closing does work against the joint's force, and any faster a
/// linkage that whips round gains energy.
const CLOSING: Real = 0.125;
/// The most solves in which a tree may find its pieces and its tension. The next substep goes on from where they end.
const MOST_ROUNDS: usize = 8;

pub(super) fn takes_part_in(pass: Pass) -> bool {
    matches!(pass, Pass::Prepare | Pass::Solve { .. } | Pass::Finish)
}

/// The trees' part of a pass. It comes after the colours', so that the bodies move with their joints closed.
pub(super) fn run(pass: Pass, mut trees: TreeView) {
    match pass {
        Pass::Prepare => {
            load(&mut trees);
            open(&mut trees, true);
            warm_start(&mut trees);
        }
        Pass::Solve { opens, .. } => {
            if opens {
                open(&mut trees, false);
            }
            solve(&mut trees);
        }
        _ => trees.joints.each_run(|run| pass.run(run)),
    }
}

impl TreeView<'_> {
    /// A node, with a batch of joints and the side of it that the node is on.
    #[inline(always)]
    fn node(&mut self, index: usize) -> (&mut Node, BatchView<'_>, usize) {
        let link = index.saturating_sub(1);
        let side = self.links[link].child_side() ^ usize::from(index == 0);
        (&mut self.nodes[index], self.joints.batch(link), side)
    }
}

fn load(trees: &mut TreeView) {
    let problem = trees.joints.problem();
    let h = problem.timing.h;
    let rigid = Spring { bias_rate: CLOSING / h, compliance: 0.0 };
    let default = if problem.context.settings.joint_softness.is_some() { problem.timing.joint } else { rigid };
    for (index, link) in trees.links.iter().enumerate() {
        if link.class == Class::Ball {
            let (mut view, batch) = trees.joints.balls(index, 0);
            view.prefetch_joints();
            batch.load(&mut view, default, h);
        } else {
            let (mut view, batch, driven) = trees.joints.joints(index, 0);
            view.prefetch_joints();
            view.prefetch_joint_records();
            batch.load(&mut view, driven, default, h);
        }
    }
    for index in 0..trees.nodes.len() {
        let (node, view, side) = trees.node(index);
        node.load(&view, side);
    }
}

/// Measures the joints as a substep starts.
fn open(trees: &mut TreeView, first: bool) {
    let problem = trees.joints.problem();
    let h = problem.timing.h;
    with_lanes!(problem.context.level, s => {
        for index in 0..trees.nodes.len() {
            let (node, view, side) = trees.node(index);
            node.open(s, view.displacement(s, side), h);
        }
        let mut first_row = 0;
        for (index, link) in trees.links.iter().enumerate() {
            let ends = &mut Ends::new(trees.nodes, index, link);
            let rows = &mut trees.rows[first_row..][..link.row_count()];
            first_row += rows.len();
            if link.class == Class::Ball {
                ball::open(s, trees.joints.balls(index, 0).1, ends, rows, first, h);
            } else {
                let (view, batch, driven) = trees.joints.joints(index, 0);
                if first {
                    batch.gather_masses(s, &view);
                }
                joint::open(s, batch, driven, ends, rows, first, h);
            }
        }
    })
}

/// Applies the last step's forces. The tree has no need of them, but the contacts must see the loads that they bear.
fn warm_start(trees: &mut TreeView) {
    let problem = trees.joints.problem();
    begin(trees);
    reset(trees);
    with_lanes!(problem.context.level, s => for (index, link) in trees.links.iter().enumerate() {
        let ends = &mut Ends::new(trees.nodes, index, link);
        if link.class == Class::Ball {
            ball::push(s, trees.joints.balls(index, 0).1, ends, problem.timing.h);
        } else {
            let (_, batch, driven) = trees.joints.joints(index, 0);
            joint::push(s, batch, driven, ends, problem.timing.h);
        }
    });
    end(trees);
}

fn solve(trees: &mut TreeView) {
    begin(trees);
    for _ in 0..MOST_ROUNDS {
        reset(trees);
        eliminate(trees);
        if !substitute(trees) {
            break;
        }
    }
    end(trees);
}

fn begin(trees: &mut TreeView) {
    with_lanes!(trees.joints.problem().context.level, s => for index in 0..trees.nodes.len() {
        let (node, view, side) = trees.node(index);
        node.begin(s, view.velocity(s, side), view.free_spin(side), view.problem().timing.h);
    })
}

fn reset(trees: &mut TreeView) {
    with_lanes!(trees.joints.problem().context.level, s => for node in &mut *trees.nodes {
        node.reset(s);
    })
}

/// The sweep from the leaves to the root.
fn eliminate(trees: &mut TreeView) {
    with_lanes!(trees.joints.problem().context.level, s => {
        let mut first_row = trees.rows.len();
        for (index, link) in trees.links.iter().enumerate().rev() {
            first_row -= link.row_count();
            let ends = &mut Ends::new(trees.nodes, index, link);
            let rows = &mut trees.rows[first_row..][..link.row_count()];
            if link.class == Class::Ball {
                ball::eliminate(s, trees.joints.balls(index, 0).1, ends, rows);
            } else {
                joint::eliminate(s, trees.joints.joints(index, 0).1, ends, rows);
            }
        }
    })
}

/// The sweep back to the leaves. Returns whether any tree's pieces or tensions have changed.
fn substitute(trees: &mut TreeView) -> bool {
    let problem = trees.joints.problem();
    let h = problem.timing.h;
    with_lanes!(problem.context.level, s => {
        let mut changed = false;
        let mut first_row = 0;
        for (index, link) in trees.links.iter().enumerate() {
            let ends = &mut Ends::new(trees.nodes, index, link);
            let rows = &mut trees.rows[first_row..][..link.row_count()];
            first_row += rows.len();
            if link.class == Class::Ball {
                let (_, batch) = trees.joints.balls(index, 0);
                ball::substitute(s, batch, ends, rows);
                ball::push(s, batch, ends, h);
            } else {
                let (_, batch, driven) = trees.joints.joints(index, 0);
                changed |= joint::substitute(s, batch, driven, ends, rows);
                joint::push(s, batch, driven, ends, h);
            }
        }
        for node in &mut *trees.nodes {
            changed |= node.absorb_shock(s).any();
        }
        changed
    })
}

fn end(trees: &mut TreeView) {
    with_lanes!(trees.joints.problem().context.level, s => for index in 0..trees.nodes.len() {
        let (node, mut view, side) = trees.node(index);
        view.set_velocity(s, side, node.end(s));
    })
}
