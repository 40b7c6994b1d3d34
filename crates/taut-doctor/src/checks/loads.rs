//! Mass ratios along the paths by which loads reach the ground.

use std::collections::BinaryHeap;

use taut_scene::Solver;

use crate::Cause;
use crate::case::Case;
use crate::suspect::Suspect;
use crate::watch::Reading;
use crate::words::number;

/// From this ratio, masses may explain a symptom. It is ten, less rounding.
const UNEVEN: f64 = 9.99;
/// From this ratio, they are a risk for the iterative solver even where no symptom shows.
pub(crate) const RISKY: f64 = 30.0;
/// A body is on the move at this many of its lengths in a second.
const MOVING: f64 = 0.1;

/// A heavy body that depends on a light one.
pub(crate) struct LoadPath {
    pub heavy: usize,
    pub light: usize,
    pub ratio: f64,
    /// From the heavy body towards the ground: each body, and the joint that ties it to the next, if it is not a contact.
    pub path: Vec<(usize, Option<usize>)>,
}

/// Two wholes that act on each other. `None` is whatever forces do not move.
#[derive(Clone, Copy)]
struct Edge {
    ends: [Option<usize>; 2],
    joint: Option<usize>,
}

/// A body's best way to the ground: the lightest body on it, and its first step.
#[derive(Clone, Copy)]
struct Route {
    lightest: usize,
    next: Option<usize>,
    joint: Option<usize>,
}

fn edges(case: &Case, touching: &[[usize; 2]]) -> Vec<Edge> {
    let whole = |body: Option<usize>| {
        body.map(|body| &case.anatomy.parts[body]).filter(|part| part.is_dynamic()).map(|part| part.root)
    };
    let joints = case.anatomy.constraints.iter().map(|constraint| {
        let joint = &case.scene.joints[constraint.joint];
        Edge { ends: [joint.parent, Some(joint.child)].map(whole), joint: Some(constraint.joint) }
    });
    joints.chain(touching.iter().map(|pair| Edge { ends: pair.map(Some).map(whole), joint: None })).collect()
}

/// The greatest ratio, among `bodies`, of a body's mass to the lightest on its best path to the ground.
fn supported(case: &Case, edges: &[Edge], bodies: impl Iterator<Item = usize>) -> Option<LoadPath> {
    let parts = &case.anatomy.parts;
    let mut neighbours = vec![Vec::new(); parts.len()];
    // Dijkstra's search for the widest path. Positive numbers sort as their bits do.
    let mut frontier = BinaryHeap::new();
    for edge in edges {
        for (from, to) in [(edge.ends[0], edge.ends[1]), (edge.ends[1], edge.ends[0])] {
            match (from, to) {
                (Some(from), Some(to)) => neighbours[from].push((to, edge.joint)),
                (None, Some(to)) => frontier.push((parts[to].mass.to_bits(), to, to, None, edge.joint)),
                _ => {}
            }
        }
    }
    let mut routes: Vec<Option<Route>> = vec![None; parts.len()];
    while let Some((_, body, lightest, next, joint)) = frontier.pop() {
        if routes[body].is_none() {
            routes[body] = Some(Route { lightest, next, joint });
            for &(other, joint) in &neighbours[body] {
                let lightest = if parts[other].mass < parts[lightest].mass { other } else { lightest };
                frontier.push((parts[lightest].mass.to_bits(), other, lightest, Some(body), joint));
            }
        }
    }
    let ratios = bodies.filter_map(|body| {
        routes[body].map(|route| (parts[body].mass / parts[route.lightest].mass, body, route.lightest))
    });
    let (ratio, heavy, light) = ratios.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let path = std::iter::successors(Some(heavy), |&body| routes[body]?.next)
        .map(|body| (body, routes[body].and_then(|route| route.joint)));
    Some(LoadPath { heavy, light, ratio, path: path.collect() })
}

/// What the bodies around a symptom had to bear when it showed: a weight, or else a heavy neighbour on the move.
pub(crate) fn at(case: &Case, symptom: &Reading) -> Option<LoadPath> {
    let parts = &case.anatomy.parts;
    let edges = edges(case, &symptom.pushing);
    let mut islands = case.anatomy.linkages.clone();
    edges.iter().filter_map(|edge| edge.ends[0].zip(edge.ends[1])).for_each(|(a, b)| islands.unite(a, b));
    let island = islands.around(&symptom.bodies);
    let is_uneven = |load_path: &LoadPath| load_path.ratio >= UNEVEN;
    let struck = || {
        let pairs = edges.iter().filter_map(|edge| edge.ends[0].zip(edge.ends[1])).flat_map(|(a, b)| [(a, b), (b, a)]);
        let moving = pairs.filter(|&(heavy, _)| {
            symptom.speeds[heavy] > MOVING * parts[heavy].length && island.binary_search(&heavy).is_ok()
        });
        let ratios = moving.map(|(heavy, light)| (parts[heavy].mass / parts[light].mass, heavy, light));
        let (ratio, heavy, light) = ratios.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(LoadPath { heavy, light, ratio, path: vec![(heavy, None), (light, None)] })
    };
    supported(case, &edges, island.iter().copied()).filter(is_uneven).or_else(struck).filter(is_uneven)
}

impl LoadPath {
    pub fn suspect(&self, case: &Case) -> Suspect {
        let [heavy, light] = [self.heavy, self.light]
            .map(|body| format!("`{}` ({} kg)", case.name(body), number(case.anatomy.parts[body].mass)));
        let advice = match case.tuning.solver {
            Solver::Iterative => "The iterative solver's constraints are only as stiff as the light body is heavy",
            _ => "Even the masses, or take shorter steps",
        };
        let message = format!("{heavy} bears on {light}, a ratio of {}:1. {advice}", number(self.ratio));
        Suspect::new(case, Cause::MassRatio, &[self.heavy, self.light], &[], message)
    }
}

/// A ratio at the start that only the direct solver is sure to hold.
pub(super) fn risk(case: &Case, touching: impl FnOnce() -> Vec<[usize; 2]>) -> Option<Suspect> {
    let edges = (case.tuning.solver == Solver::Iterative).then(|| edges(case, &touching()))?;
    let load_path = supported(case, &edges, case.anatomy.wholes().map(|whole| whole.0))?;
    (load_path.ratio >= RISKY).then(|| load_path.suspect(case))
}
