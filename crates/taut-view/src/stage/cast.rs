//! Turns a scene's bodies into pieces to draw.

use std::collections::HashMap;

use taut_scene::{Body, BodyKind, Color, Geometry, JointKind, Mesh, Pose, Quat, Scene, Vec3, convex_hull};

use super::framing::outermost;
use super::model::Model;
use super::{Bounds, palette, surface};
use crate::look::{self, times};

/// The share of a shape's least half extent that its edges are rounded by, so that neighbours stay distinct.
const BEVEL: f64 = 0.09;
/// Rounding stays under this share of the greatest half extent, which only matters for near-cubes.
const MAX_BEVEL: f64 = 0.06;
const SENSOR_OPACITY: f64 = 0.25;
/// Among up to this many pieces, the slack in a box round a body would show in the framing.
const SMALL_SCENE: usize = 40;

/// One shape of one body.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub body: usize,
    pub model: usize,
    /// In the body's frame.
    pub pose: Pose,
    pub scale: Vec3,
    pub rounding: f64,
    pub color: Vec3,
    pub opacity: f64,
    /// Whether the scene chose the colour.
    pub painted: bool,
    /// Whether it is all that a dynamic body shows, so that only its markings can tell of spin.
    pub rolls: bool,
    /// Whether it stands for an endless plane.
    pub endless: bool,
    /// Whether it is tiled, and fades with distance.
    pub floor: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ModelKey {
    Square,
    Cube,
    Ball {
        panelled: bool,
    },
    Capsule,
    Cylinder,
    Cone([u64; 2]),
    Ellipsoid([u64; 3]),
    Shared(usize),
    /// The piece with this index, which shares with nothing.
    Single(usize),
}

/// Everything that there is to draw of a scene's bodies.
pub struct Cast {
    pub models: Vec<Model>,
    pub pieces: Vec<Piece>,
    /// The box round each body's finite pieces, in its own frame.
    pub extents: Vec<Bounds>,
    /// A few points round each body, in its own frame.
    pub outlines: Vec<Vec<Vec3>>,
    /// Whether meshes lost triangles to the limit.
    pub coarsened: bool,
    known: HashMap<ModelKey, (usize, Bounds)>,
    /// Segments in a quarter turn.
    steps: usize,
    /// The share of each mesh's triangles that may stay.
    detail: f64,
}

impl Cast {
    /// The pieces of a scene, whose distinct meshes together get about `max_triangles` at most.
    pub fn new(scene: &Scene, max_triangles: usize) -> Self {
        let mut meshes = HashMap::new();
        scene.bodies.iter().flat_map(shapes).for_each(|shape| count_triangles(shape.geometry, &mut meshes));
        let detail = (max_triangles as f64 / meshes.values().sum::<usize>().max(1) as f64).min(1.0);
        let mut cast = Self {
            models: Vec::new(),
            pieces: Vec::new(),
            extents: vec![Bounds::EMPTY; scene.bodies.len()],
            outlines: Vec::new(),
            coarsened: detail < 1.0,
            known: HashMap::new(),
            steps: steps_for(&scene.bodies),
            detail,
        };
        let colors = palette::colors(&scene.bodies);
        for (index, body) in scene.bodies.iter().enumerate() {
            let (color, brightness) = colors[index];
            let brightness = if body.visuals.is_empty() { brightness } else { 1.0 };
            for shape in shapes(body) {
                let opacity = shape.color.map_or(1.0, |color| f64::from(color[3].clamp(0.0, 1.0)));
                let piece = Piece {
                    opacity: if shape.sensor { opacity.min(SENSOR_OPACITY) } else { opacity },
                    painted: shape.color.is_some(),
                    rolls: body.kind == BodyKind::Dynamic && shapes(body).nth(1).is_none(),
                    ..Piece::plain(index, shape.pose, shape.color.map_or(color, look::linear) * brightness)
                };
                if piece.opacity > 0.0 {
                    cast.add(shape.geometry, piece);
                }
            }
        }
        cast.add_arms(scene);
        cast.outlines = cast.outlines(scene);
        cast
    }

    /// The outermost vertices of terrain and of each body of a small scene, and the box's corners of any other.
    fn outlines(&self, scene: &Scene) -> Vec<Vec<Vec3>> {
        let mut outlines = vec![Vec::new(); scene.bodies.len()];
        for pieces in self.pieces.chunk_by(|a, b| a.body == b.body) {
            let body = pieces[0].body;
            let terrain = scene.bodies[body].kind == BodyKind::Fixed && self.models[pieces[0].model].two_sided;
            if !terrain && self.pieces.len() > SMALL_SCENE {
                outlines[body] = self.extents[body].corners().collect();
                continue;
            }
            let vertices = pieces.iter().filter(|piece| !piece.endless).flat_map(|piece| {
                let vertices = self.models[piece.model].vertices.iter();
                vertices.map(|vertex| piece.pose.transform_point(vertex.position(piece.scale, piece.rounding)))
            });
            outlines[body].extend(outermost(vertices.collect()));
        }
        outlines
    }

    /// Draws a thin arm from a bare body to each joint well outside it, so that a pendulum hangs from something.
    fn add_arms(&mut self, scene: &Scene) {
        let extents = self.extents.clone();
        for joint in scene.joints.iter().filter(|joint| matches!(joint.kind, JointKind::Ball | JointKind::Hinge)) {
            for (body, frame) in [(joint.parent, joint.parent_frame), (Some(joint.child), joint.child_frame)] {
                let bare =
                    |&body: &usize| scene.bodies[body].visuals.is_empty() && scene.bodies[body].kind != BodyKind::Fixed;
                let Some(body) = body.filter(bare).filter(|&body| !extents[body].is_empty()) else { continue };
                let extent = extents[body];
                let reach = frame.position - extents[body].center();
                let outside = !extent.grown(0.1 * extent.radius()).contains(frame.position);
                if let Some(axis) = reach.normalized().filter(|_| outside) {
                    let pose = Pose::new(extent.center() + reach / 2.0, Quat::between(Vec3::Z, axis));
                    let radius = (0.2 * least(extent.size())).min(0.05 * extent.radius());
                    self.add(
                        &Geometry::Capsule { radius, length: reach.length() },
                        Piece::plain(body, pose, look::CORD),
                    );
                }
            }
        }
    }

    fn add(&mut self, geometry: &Geometry, mut piece: Piece) {
        let key = match *geometry {
            Geometry::Compound(ref parts) => {
                return parts.iter().for_each(|p| self.add(&p.geometry, Piece { pose: piece.pose * p.pose, ..piece }));
            }
            Geometry::Plane => {
                piece.endless = true;
                ModelKey::Square
            }
            Geometry::Sphere { radius } => {
                piece.scale = Vec3::ZERO;
                piece.rounding = radius;
                ModelKey::Ball { panelled: piece.rolls }
            }
            Geometry::Capsule { radius, length } => {
                piece.scale = Vec3::Z * (length / 2.0);
                piece.rounding = radius;
                ModelKey::Capsule
            }
            Geometry::Box { size } => {
                (piece.scale, piece.rounding) = bevelled(size / 2.0);
                ModelKey::Cube
            }
            Geometry::Cylinder { radius, length } => {
                (piece.scale, piece.rounding) = bevelled(Vec3::new(radius, radius, length / 2.0));
                ModelKey::Cylinder
            }
            Geometry::Cone { radius, length } => ModelKey::Cone([radius, length].map(f64::to_bits)),
            Geometry::Ellipsoid { radii } => ModelKey::Ellipsoid(radii.to_array().map(f64::to_bits)),
            Geometry::Hull(_) | Geometry::Triangle(_) | Geometry::Mesh(_) | Geometry::HeightField(_) => {
                geometry.shared_address().map_or(ModelKey::Single(self.pieces.len()), ModelKey::Shared)
            }
        };
        if !self.known.contains_key(&key) {
            let mut model = self.model(geometry);
            if key == (ModelKey::Ball { panelled: false }) {
                model.vertices.iter_mut().for_each(|vertex| vertex.shade = 1.0);
            }
            self.known.insert(key, (self.models.len(), model.anchor_bounds()));
            self.models.push(model);
        }
        let (model, anchors) = self.known[&key];
        if self.models[model].triangles.is_empty() {
            return;
        }
        if !piece.endless {
            let core = Bounds::of(anchors.corners().map(|corner| times(corner, piece.scale)));
            self.extents[piece.body] = self.extents[piece.body].union(core.moved(piece.pose).grown(piece.rounding));
        }
        self.pieces.push(Piece { model, ..piece });
    }

    fn model(&self, geometry: &Geometry) -> Model {
        // A mesh may always keep this many, so that small parts do not vanish beside large ones.
        const LEAST_TRIANGLES: usize = 200;
        let limited = |mesh: &Mesh| {
            surface::shaded(mesh, ((mesh.triangles.len() as f64 * self.detail) as usize).max(LEAST_TRIANGLES))
        };
        match geometry {
            Geometry::Plane => Model::square(),
            Geometry::Sphere { .. } => Model::ball(self.steps, false),
            Geometry::Capsule { .. } => Model::ball(self.steps, true),
            Geometry::Box { .. } => Model::cube(),
            Geometry::Cylinder { .. } => Model::cylinder(self.steps),
            Geometry::Cone { radius, length } => Model::cone(*radius, *length, self.steps),
            Geometry::Ellipsoid { radii } => Model::ellipsoid(*radii, self.steps),
            Geometry::Hull(points) => surface::shaded(&convex_hull(points), usize::MAX),
            Geometry::Triangle(corners) => limited(&Mesh::new(corners.to_vec(), vec![[0, 1, 2]])),
            Geometry::Mesh(mesh) => limited(mesh),
            Geometry::HeightField(field) => limited(&surface::terrain(field)),
            Geometry::Compound(_) => Model::default(),
        }
    }

    /// Whether the piece is a box.
    pub fn is_box(&self, piece: &Piece) -> bool {
        self.known.get(&ModelKey::Cube).is_some_and(|&(model, _)| model == piece.model)
    }
}

impl Piece {
    fn plain(body: usize, pose: Pose, color: Vec3) -> Self {
        let scale = Vec3::splat(1.0);
        Self {
            body,
            model: 0,
            pose,
            scale,
            rounding: 0.0,
            color,
            opacity: 1.0,
            painted: false,
            rolls: false,
            endless: false,
            floor: false,
        }
    }
}

pub struct Shape<'a> {
    pub geometry: &'a Geometry,
    pub pose: Pose,
    pub color: Option<Color>,
    pub sensor: bool,
}

/// A body's visuals or, if it has none, its colliders.
pub fn shapes(body: &Body) -> impl Iterator<Item = Shape<'_>> {
    let visuals =
        body.visuals.iter().map(|v| Shape { geometry: &v.geometry, pose: v.pose, color: v.color, sensor: false });
    let colliders = body.colliders.iter().filter(|_| body.visuals.is_empty());
    visuals.chain(colliders.map(|c| Shape { geometry: &c.geometry, pose: c.pose, color: c.color, sensor: c.sensor }))
}

fn count_triangles(geometry: &Geometry, counts: &mut HashMap<Option<usize>, usize>) {
    let count = match geometry {
        Geometry::Mesh(mesh) => mesh.triangles.len(),
        Geometry::HeightField(field) => 2 * field.heights.len(),
        Geometry::Compound(parts) => return parts.iter().for_each(|part| count_triangles(&part.geometry, counts)),
        Geometry::Sphere { .. }
        | Geometry::Capsule { .. }
        | Geometry::Box { .. }
        | Geometry::Plane
        | Geometry::Hull(_)
        | Geometry::Cylinder { .. }
        | Geometry::Cone { .. }
        | Geometry::Ellipsoid { .. }
        | Geometry::Triangle(_) => return,
    };
    counts.insert(geometry.shared_address(), count);
}

/// The more round shapes there are, the smaller each is on the screen.
fn steps_for(bodies: &[Body]) -> usize {
    match bodies.iter().flat_map(shapes).filter(|shape| !matches!(shape.geometry, Geometry::Box { .. })).count() {
        0..100 => 12,
        100..500 => 6,
        500..5000 => 4,
        _ => 2,
    }
}

/// The core and the rounding of a shape with these half extents.
fn bevelled(half: Vec3) -> (Vec3, f64) {
    let rounding = (BEVEL * least(half)).min(MAX_BEVEL * half.x.max(half.y).max(half.z));
    (half - Vec3::splat(rounding), rounding)
}

/// The least component.
pub fn least(v: Vec3) -> f64 {
    v.x.min(v.y).min(v.z)
}
