//! Sorts a flat scene's bodies and joints into nested models, under names that SDFormat allows.

use std::collections::HashMap;

use taut_scene::{Body, BodyKind, Scene};

use super::Losses;
use crate::sdf::frames::{MAX_DEPTH, is_reserved};

/// The names in use in one scope, each with the next suffix to try.
#[derive(Default)]
pub(super) struct Names(HashMap<String, usize>);

impl Names {
    /// The nearest name that is legal and free.
    pub fn claim(&mut self, wanted: &str, kind: &str) -> String {
        let wanted = wanted.trim().replace("::", "_").replace(char::is_control, "_");
        let mut name = match wanted.trim_matches(':').trim() {
            "" => kind.to_owned(),
            name if is_reserved(name) || self.0.contains_key(name) => format!("{name}_{kind}"),
            name => name.to_owned(),
        };
        while let Some(count) = self.0.get_mut(&name) {
            *count += 1;
            name = format!("{name}_{count}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}

#[derive(Default)]
pub(super) struct Model {
    pub name: String,
    /// The models from the outermost down to this one; empty for the world.
    path: Vec<usize>,
    pub models: Vec<usize>,
    pub bodies: Vec<usize>,
    pub joints: Vec<usize>,
    /// The added joints that hold fixed bodies in a model that is not static.
    pub pins: Vec<(String, usize)>,
    /// Whether it, or a model within it, has a body that is not fixed.
    pub moves: bool,
    names: Names,
    by_name: HashMap<String, usize>,
}

impl Model {
    /// Whether its one link has no other link to collide with, in it, within it or around it.
    pub fn is_one_link(&self) -> bool {
        self.bodies.len() == 1 && self.models.is_empty() && self.path.len() == 1
    }
}

/// The model that holds something, and its name there.
pub(super) type Place = (usize, String);

pub(super) struct Plan {
    /// The first is the world.
    pub models: Vec<Model>,
    /// `None` for a URDF's bare `world` link, which becomes the world itself.
    pub links: Vec<Option<Place>>,
    pub joints: Vec<Place>,
}

impl Plan {
    pub fn new(scene: &Scene, losses: &mut Losses) -> Self {
        let world = Model { name: Names::default().claim(&scene.name, "scene"), ..Model::default() };
        let mut plan = Self { models: vec![world], links: Vec::new(), joints: Vec::new() };
        plan.place_links(scene);
        plan.place_joints(scene);
        for (index, body) in scene.bodies.iter().enumerate().filter(|(_, body)| body.kind == BodyKind::Fixed) {
            if let Some(model) =
                plan.links[index].as_ref().map(|place| &mut plan.models[place.0]).filter(|model| model.moves)
            {
                model.pins.push((model.names.claim(&format!("{}_to_world", last_word(&body.name)), "joint"), index));
            }
        }
        plan.check_groups(scene, losses);
        plan
    }

    fn place_links(&mut self, scene: &Scene) {
        let leaders = linkages(scene);
        let mut sizes = vec![0; leaders.len()];
        leaders.iter().for_each(|&leader| sizes[leader] += 1);
        let is_one_linkage = sizes.iter().filter(|&&size| size > 1).count() == 1 && !scene.name.is_empty();
        let mut is_child = vec![false; leaders.len()];
        scene.joints.iter().for_each(|joint| is_child[joint.child] = true);
        let mut homes = HashMap::new();
        for (index, body) in scene.bodies.iter().enumerate() {
            if is_bare_world(body) && !is_child[index] {
                self.links.push(None);
                continue;
            }
            let home = match body.name.rsplit_once("::") {
                Some((scope, _)) => scope.splitn(MAX_DEPTH, "::").fold(0, |outer, name| self.model_named(outer, name)),
                None => *homes.entry(leaders[index]).or_insert_with(|| {
                    self.add_model(
                        0,
                        if is_one_linkage && sizes[leaders[index]] > 1 { &scene.name } else { &body.name },
                    )
                }),
            };
            for outer in self.models[home].path.clone() {
                self.models[outer].moves |= body.kind != BodyKind::Fixed;
            }
            self.models[home].bodies.push(index);
            self.links.push(Some((home, self.models[home].names.claim(last_word(&body.name), "link"))));
        }
    }

    /// A joint goes in the innermost model around its links, or further out if its own name says so.
    fn place_joints(&mut self, scene: &Scene) {
        for (index, joint) in scene.joints.iter().enumerate() {
            let path = |body: usize| self.links[body].as_ref().map(|place| &self.models[place.0].path);
            let child = path(joint.child).map_or(&[][..], Vec::as_slice);
            let mut depth = joint.parent.and_then(path).map_or(child.len(), |parent| shared_length(parent, child));
            if scene.bodies[joint.child].name.contains("::") {
                depth = depth.min(joint.name.matches("::").count());
            }
            let home = child[..depth].last().copied().unwrap_or(0);
            self.models[home].joints.push(index);
            self.joints.push((home, self.models[home].names.claim(last_word(&joint.name), "joint")));
        }
    }

    /// Only a model's own links pass through each other, so a group must match one outermost model.
    fn check_groups(&self, scene: &Scene, losses: &mut Losses) {
        let mut group_of_model = HashMap::new();
        let mut model_of_group = HashMap::new();
        for (body, place) in scene.bodies.iter().zip(&self.links) {
            if let (Some(group), Some((model, _))) = (body.group, place) {
                let outermost = self.models[*model].path[0];
                let matches = *group_of_model.entry(model).or_insert(group) == group
                    && *model_of_group.entry(group).or_insert(outermost) == outermost;
                losses.note(!matches, &body.name, "collision groups that do not match its models");
            }
        }
    }

    fn model_named(&mut self, outer: usize, name: &str) -> usize {
        self.models[outer].by_name.get(name).copied().unwrap_or_else(|| {
            let index = self.add_model(outer, name);
            self.models[outer].by_name.insert(name.to_owned(), index);
            index
        })
    }

    fn add_model(&mut self, outer: usize, name: &str) -> usize {
        let index = self.models.len();
        let outer = &mut self.models[outer];
        outer.models.push(index);
        let model = Model {
            name: outer.names.claim(name, "model"),
            path: [&outer.path[..], &[index]].concat(),
            ..Model::default()
        };
        self.models.push(model);
        index
    }

    /// What a model calls something; `None` if that is not within it.
    pub fn name_from(&self, model: usize, (home, name): &Place) -> Option<String> {
        let between = self.models[*home].path.strip_prefix(&self.models[model].path[..])?;
        Some(between.iter().flat_map(|&inner| [&self.models[inner].name, "::"]).chain([name.as_str()]).collect())
    }

    /// What a model calls one of its links, or the world.
    pub fn link_from(&self, model: usize, body: Option<usize>) -> String {
        body.and_then(|body| self.name_from(model, self.links[body].as_ref()?)).unwrap_or_else(|| "world".to_owned())
    }
}

fn last_word(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

fn shared_length(a: &[usize], b: &[usize]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn is_bare_world(body: &Body) -> bool {
    last_word(&body.name) == "world"
        && body.kind == BodyKind::Fixed
        && body.colliders.is_empty()
        && body.visuals.is_empty()
}

/// For each body, the first body that joints and groups connect it to. Scoped names already say their model.
fn linkages(scene: &Scene) -> Vec<usize> {
    let count = scene.bodies.len();
    let mut first_of_group = HashMap::new();
    let grouped =
        (0..count).filter_map(|body| Some([*first_of_group.entry(scene.bodies[body].group?).or_insert(body), body]));
    let jointed = scene.joints.iter().filter_map(|joint| Some([joint.parent?, joint.child]));
    let mut neighbours = vec![Vec::new(); count];
    for [a, b] in grouped.chain(jointed).filter(|pair| pair.iter().all(|&body| !scene.bodies[body].name.contains("::")))
    {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let mut leaders: Vec<usize> = (0..count).collect();
    for first in 0..count {
        let mut open = std::mem::take(&mut neighbours[first]);
        while let Some(body) = open.pop() {
            leaders[body] = first;
            open.append(&mut neighbours[body]);
        }
    }
    leaders
}
