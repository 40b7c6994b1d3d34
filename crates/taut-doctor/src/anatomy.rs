//! The facts about a scene's bodies and joints that stay the same through a run.

use std::collections::BTreeSet;

use taut_scene::{
    Body, BodyKind, BodyState, Bounds, Engine, Filter, Inertial, JointKind, MergedBody, Pose, Scene, UnionFind, Vec3,
};

/// A flat body counts as this share of its length thick.
const SHEET: f64 = 0.05;
/// The size of a body that has neither a shape nor an inertia, in m.
const NOMINAL_SIZE: f64 = 0.01;
/// A body that the engine lacks counts as part of the world.
const ABSENT: MergedBody = MergedBody::new(0, BodyKind::Fixed, 0.0);

/// One of the scene's bodies. Rigidly joined ones move as one whole, whose kind, mass and size they all have.
#[derive(Clone)]
pub(crate) struct Part {
    /// The first body of the whole.
    pub root: usize,
    pub kind: BodyKind,
    /// In kg, as the engine has it.
    pub mass: f64,
    /// The whole's mass and its own, in its own frame.
    pub whole: Inertial,
    pub own: Inertial,
    /// The least and the greatest extent, in m.
    pub width: f64,
    pub length: f64,
    /// A bound on the distance from its own origin to the whole's surface, in m.
    pub reach: f64,
    /// A point inside each of its convex shapes, in its own frame.
    pub interior_points: Vec<(Vec3, Filter)>,
    /// The first body that joints tie it to, through bodies that forces move.
    pub linkage: usize,
}

impl Part {
    pub fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// A rough bound, in m/s.
    pub fn surface_speed(&self, state: &BodyState) -> f64 {
        state.linear_velocity.length() + state.angular_velocity.length() * self.reach
    }
}

/// A joint that is solved.
#[derive(Clone)]
pub(crate) struct Constraint {
    pub joint: usize,
    /// One of its bodies that forces move.
    pub mover: usize,
    /// Its share of its chain's length, in m.
    pub span: f64,
}

pub(crate) struct Anatomy {
    pub parts: Vec<Part>,
    pub constraints: Vec<Constraint>,
    pub linkages: UnionFind,
    /// The least width of a body that forces move, in m.
    pub thinnest: f64,
    /// The roots that a joint keeps from touching.
    apart: BTreeSet<[usize; 2]>,
}

impl Anatomy {
    pub fn new(scene: &Scene, engine: &dyn Engine) -> Self {
        let mut parts = parts(scene, engine);
        let mut linkages = UnionFind::new(parts.len());
        let mut apart = BTreeSet::new();
        let mut constraints = Vec::new();
        parts.iter().enumerate().for_each(|(body, part)| linkages.unite(body, part.root));
        for (index, joint) in scene.joints.iter().enumerate() {
            if let Some(parent) = joint.parent.filter(|_| !joint.collide) {
                apart.insert(ordered([parts[parent].root, parts[joint.child].root]));
            }
            let sides = [(Some(joint.child), joint.child_frame), (joint.parent, joint.parent_frame)];
            let moving: Vec<(usize, Pose)> = sides
                .into_iter()
                .filter_map(|(body, frame)| body.filter(|&body| parts[body].is_dynamic()).zip(Some(frame)))
                .collect();
            let Some(&(mover, _)) = moving.first().filter(|_| engine.is_joint_active(index)) else { continue };
            moving.iter().for_each(|&(body, _)| linkages.unite(body, mover));
            let arms: f64 = moving.iter().map(|&(body, at)| (at.position - parts[body].whole.center).length()).sum();
            let smaller = moving.iter().map(|&(body, _)| parts[body].length).fold(f64::INFINITY, f64::min);
            let cord = joint.axes.first().filter(|_| joint.kind == JointKind::Distance);
            let cord = cord.map_or(0.0, |axis| if axis.upper.is_finite() { axis.upper } else { axis.lower.max(0.0) });
            constraints.push(Constraint { joint: index, mover, span: (arms + cord).max(smaller) });
        }
        parts.iter_mut().enumerate().for_each(|(body, part)| part.linkage = linkages.find(body));
        let thinnest =
            parts.iter().filter(|part| part.is_dynamic()).map(|part| part.width).fold(f64::INFINITY, f64::min);
        Self { parts, constraints, linkages, thinnest, apart }
    }

    /// Whether neither a joint nor a group keeps two bodies from touching. Their colliders' filters still may.
    pub fn may_touch(&self, scene: &Scene, a: usize, b: usize) -> bool {
        let roots = ordered([self.parts[a].root, self.parts[b].root]);
        let group = scene.bodies[a].group;
        roots[0] != roots[1] && (group.is_none() || group != scene.bodies[b].group) && !self.apart.contains(&roots)
    }

    /// The narrower of two bodies, of those that forces move.
    pub fn smaller(&self, a: usize, b: usize) -> usize {
        let width = |body: usize| if self.parts[body].is_dynamic() { self.parts[body].width } else { f64::INFINITY };
        if width(a) <= width(b) { a } else { b }
    }

    /// The bodies that forces move.
    pub fn movers(&self) -> impl Iterator<Item = (usize, &Part)> {
        self.parts.iter().enumerate().filter(|(_, part)| part.is_dynamic())
    }

    /// The first body of each whole that forces move.
    pub fn wholes(&self) -> impl Iterator<Item = (usize, &Part)> {
        self.movers().filter(|(body, part)| part.root == *body)
    }
}

pub(crate) fn ordered([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

fn parts(scene: &Scene, engine: &dyn Engine) -> Vec<Part> {
    let merged_bodies: Vec<_> =
        (0..scene.bodies.len()).map(|body| engine.merged_body(body).unwrap_or(ABSENT)).collect();
    let mut firsts = vec![None; merged_bodies.iter().map(|merged| merged.index + 1).max().unwrap_or(0)];
    let roots: Vec<usize> =
        (0..).zip(&merged_bodies).map(|(body, merged)| *firsts[merged.index].get_or_insert(body)).collect();
    let masses = scene.mass_properties();
    let frame = |body: usize| scene.bodies[roots[body]].pose.to_local(scene.bodies[body].pose);
    let mut wholes: Vec<(Inertial, Option<Bounds>)> = vec![Default::default(); roots.len()];
    for (index, body) in scene.bodies.iter().enumerate() {
        let (mass, bounds) = &mut wholes[roots[index]];
        *mass = *mass + masses[index].transformed(frame(index));
        let shapes = solids(body).filter_map(|collider| collider.geometry.bounds(frame(index) * collider.pose));
        *bounds = shapes.chain(*bounds).reduce(Bounds::union);
    }
    let part = |(index, body): (usize, &Body)| {
        let root = roots[index];
        let (whole, bounds) = wholes[roots[index]];
        let [width, length] = size(whole, bounds);
        let corner = bounds.map_or(Vec3::ZERO, |bounds| bounds.max.zip(bounds.min, |high, low| high.max(-low)));
        let reach = corner.length() + frame(index).position.length();
        let mut interior_points = Vec::new();
        for collider in solids(body) {
            let points = collider.geometry.interior_points(collider.pose);
            interior_points.extend(points.into_iter().map(|point| (point, collider.filter)));
        }
        let kind = merged_bodies[index].kind;
        let mass = merged_bodies[index].mass;
        let whole = whole.transformed(frame(index).inverse());
        Part { root, kind, mass, whole, own: masses[index], width, length, reach, interior_points, linkage: root }
    };
    scene.bodies.iter().enumerate().map(part).collect()
}

pub(crate) fn solids(body: &Body) -> impl Iterator<Item = &taut_scene::Collider> {
    body.colliders.iter().filter(|collider| !collider.sensor)
}

/// A body with no shape is as large as a cube with its inertia: tr I = m s² / 2.
fn size(mass: Inertial, bounds: Option<Bounds>) -> [f64; 2] {
    let cube = (2.0 * mass.inertia.trace() / mass.mass).sqrt();
    let [x, y, z] = bounds.map_or([cube; 3], |bounds| (bounds.max - bounds.min).to_array());
    let length = Some(x.max(y).max(z)).filter(|length| length.is_normal()).unwrap_or(NOMINAL_SIZE);
    [Some(x.min(y).min(z)).filter(|width| *width > 1e-6 * length).unwrap_or(SHEET * length), length]
}
