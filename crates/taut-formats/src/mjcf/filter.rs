//! Which geoms touch.
//!
//! MuJoCo decides by masks, by kinship, and by `<exclude>` and `<pair>`. taut has masks, and joints that keep their two
//! bodies apart. If those would decide otherwise, the masks are made anew.

use std::collections::{BTreeMap, BTreeSet};

use taut_scene::{BodyKind, Filter, FilterRule};

use super::attributes::Attributes;
use super::friction::Surface;
use super::include::Element;
use super::layers::{self, Wish};
use super::{Model, WORLD, unsupported};
use crate::Result;
use crate::xml::Node;

const PAIR_KEYS: &str = "geom1 geom2 condim friction solref solreffriction solimp margin gap";

/// Finding masks takes time that grows with the cube of the number of geoms that need different ones.
const MAX_CLASSES: usize = 500;

/// The explicit pairs of geoms, with their surfaces.
pub(super) type Pairs<'d> = BTreeMap<[usize; 2], (Node<'d>, Surface)>;

pub(super) fn ordered(a: usize, b: usize) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

/// Geoms that touch the same others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    filter: Filter,
    /// Their body, if that has any exception to its masks.
    body: Option<usize>,
    /// The one geom, if it is in an explicit pair.
    geom: Option<usize>,
}

/// What keeps bodies apart, whatever their masks.
struct Kinship<'m, 'd> {
    model: &'m Model<'d>,
    excluded: BTreeSet<[usize; 2]>,
    /// For each body, the first of those that the engine will make one with it.
    merged: Vec<usize>,
    /// Those that a joint keeps apart.
    jointed: BTreeSet<[usize; 2]>,
}

impl Kinship<'_, '_> {
    fn apart_in_mujoco(&self, a: usize, b: usize) -> bool {
        let links = &self.model.links;
        let [own, other] = [a, b].map(|body| links[body].weld);
        let are_kin = links[own].parent_weld == other || links[other].parent_weld == own;
        let is_filtered = self.model.options.filters_parents && own.min(other) != WORLD;
        own == other || (are_kin && is_filtered) || self.excluded.contains(&ordered(a, b))
    }

    fn apart_in_taut(&self, a: usize, b: usize) -> bool {
        let [own, other] = [a, b].map(|body| self.merged[body]);
        let are_still = [a, b].iter().all(|&body| self.model.links[body].weld == WORLD);
        own == other || are_still || self.jointed.contains(&ordered(own, other))
    }

    fn wish(&self, a: Class, b: Class, pairs: &Pairs) -> Wish {
        let bodies = a.body.zip(b.body);
        if bodies.is_some_and(|(a, b)| self.apart_in_taut(a, b)) {
            return Wish::Either;
        }
        let is_paired = a.geom.zip(b.geom).is_some_and(|(a, b)| pairs.contains_key(&ordered(a, b)));
        let is_filtered = bodies.is_some_and(|(a, b)| self.apart_in_mujoco(a, b));
        if is_paired || (a.filter.touches(b.filter, FilterRule::Either) && !is_filtered) {
            Wish::Touch
        } else {
            Wish::Pass
        }
    }
}

impl<'d> Model<'d> {
    /// Gives the bodies their colliders.
    pub(super) fn read_contacts(&mut self, root: &Element<'d>) -> Result<()> {
        let mut excluded = BTreeSet::new();
        let mut pairs = Pairs::new();
        for node in root.entries("contact").map(|element| element.node) {
            match node.tag() {
                "exclude" => {
                    let given = Attributes::of(node).only("body1 body2")?;
                    let [a, b] = ["body1", "body2"].map(|key| self.bodies.find(given.require(key)?));
                    excluded.insert(ordered(*a?, *b?));
                }
                "pair" => {
                    let given = self.defaults.apply(node, "pair", None)?.only(PAIR_KEYS)?;
                    let [a, b] = ["geom1", "geom2"].map(|key| self.geom_names.find(given.require(key)?));
                    pairs.insert(ordered(*a?, *b?), (node, Surface::of_pair(&given)?));
                }
                _ => return Err(unsupported(node)),
            }
        }
        let paired: BTreeSet<usize> = pairs.keys().flatten().copied().collect();
        let is_solid = |geom: &usize| self.geoms[*geom].filter != Filter::NONE || paired.contains(geom);
        let solid: Vec<usize> = (0..self.geoms.len()).filter(is_solid).collect();
        let merged = self.merged_bodies();
        let jointed = self.keep_apart_by_joints(&merged, &pairs);
        let filters = Kinship { model: self, excluded, merged, jointed }.filters(&solid, &paired, &pairs)?;
        let materials = self.materials(&solid, &pairs)?;
        for ((geom, filter), material) in solid.into_iter().zip(filters).zip(materials) {
            let mut collider = self.collider(&self.geoms[geom])?.with_material(material);
            collider.filter = filter;
            self.scene.bodies[self.geoms[geom].mount.body].colliders.push(collider);
        }
        Ok(())
    }

    fn merged_bodies(&self) -> Vec<usize> {
        let mut merged: Vec<usize> = (0..self.links.len()).collect();
        for (index, link) in self.links.iter().enumerate() {
            let [own, parent] = [index, link.parent].map(|body| &self.scene.bodies[body]);
            let is_welded = link.joint.is_some_and(|joint| self.scene.joints[joint].is_rigid());
            if is_welded && own.kind == BodyKind::Dynamic && own.gravity_scale == parent.gravity_scale {
                merged[index] = merged[link.parent];
            }
        }
        merged
    }

    /// Lets the two sides of a joint collide if any of their geoms should. Returns the sides of the other joints.
    fn keep_apart_by_joints(&mut self, merged: &[usize], pairs: &Pairs) -> BTreeSet<[usize; 2]> {
        let side = |geom: usize| merged[self.geoms[geom].mount.body];
        let wanted: BTreeSet<_> = pairs.keys().map(|&[a, b]| ordered(side(a), side(b))).collect();
        let mut jointed = BTreeSet::new();
        for (body, link) in self.links.iter().enumerate() {
            let Some(joint) = link.joint.map(|joint| &mut self.scene.joints[joint]) else { continue };
            let sides = ordered(merged[body], merged[link.parent]);
            let are_strangers = self.links[link.parent].weld == WORLD || !self.options.filters_parents;
            joint.collide = !joint.is_rigid() && (are_strangers || wanted.contains(&sides));
            jointed.extend((!joint.collide).then_some(sides));
        }
        jointed
    }
}

impl Kinship<'_, '_> {
    /// The bodies that MuJoCo keeps from some other that taut would not.
    fn exceptions(&self, solid: &[usize]) -> BTreeSet<usize> {
        let mut masks = BTreeMap::new();
        for geom in solid.iter().map(|&geom| &self.model.geoms[geom]) {
            let all: &mut Filter = masks.entry(geom.mount.body).or_insert(Filter::NONE);
            *all = Filter::new(all.category | geom.filter.category, all.mask | geom.filter.mask);
        }
        let mut found = BTreeSet::new();
        for (&a, own) in &masks {
            for (&b, &other) in masks.range(..a) {
                if own.touches(other, FilterRule::Either) && self.apart_in_mujoco(a, b) && !self.apart_in_taut(a, b) {
                    found.extend([a, b]);
                }
            }
        }
        found
    }

    /// The filter of each `solid` geom.
    fn filters(&self, solid: &[usize], paired: &BTreeSet<usize>, pairs: &Pairs) -> Result<Vec<Filter>> {
        let geoms = &self.model.geoms;
        let mut special = self.exceptions(solid);
        special.extend(paired.iter().map(|&geom| geoms[geom].mount.body));
        if special.is_empty() {
            return Ok(solid.iter().map(|&geom| geoms[geom].filter).collect());
        }
        let class_of = |&index: &usize| Class {
            filter: geoms[index].filter,
            body: special.get(&geoms[index].mount.body).copied(),
            geom: paired.get(&index).copied(),
        };
        let classes = Vec::from_iter(solid.iter().map(class_of).collect::<BTreeSet<_>>());
        let wishes = || classes.iter().map(|&a| classes.iter().map(|&b| self.wish(a, b, pairs)).collect()).collect();
        let filters = (classes.len() <= MAX_CLASSES).then(wishes).and_then(layers::cover).ok_or_else(|| {
            let problem =
                "taut does not support so many exceptions to the collision masks, as it has 32 layers for them";
            self.model.links[WORLD]
                .node
                .error(problem)
                .cure("use contype and conaffinity for some <exclude>s and <pair>s")
        })?;
        Ok(solid.iter().map(|geom| filters[classes.partition_point(|&class| class < class_of(geom))]).collect())
    }
}
