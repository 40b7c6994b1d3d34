//! A world as line segments, for a game's own renderer.

use std::f64::consts::TAU;

use crate::{BodyKind, Pose, Real, Vec3, World};
use taut_core::collision::shape::{Convex, Core};
use taut_core::math::sin_cos;

type Point = Vec3<f64>;

/// The segments in a circle.
const SEGMENTS: usize = 24;
/// A plane is drawn as a grid of metre squares, this many from its origin each way.
const PLANE_CELLS: i32 = 10;
/// The length of a contact's normal or a joint's axis, as a share of the reach of the smaller body.
const MARK: Real = 0.4;

/// What a [`DebugLine`] shows, to choose lines and colour them by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineKind {
    /// A collider of a fixed body.
    Fixed,
    /// A collider of a kinematic body.
    Kinematic,
    /// A collider of a dynamic body that is awake.
    Awake,
    /// A collider of a sleeping body.
    Asleep,
    /// A sensor.
    Sensor,
    /// The normal at a point of contact.
    Contact,
    /// The axes of a joint's frames, the gap between them, and their arms from the centres of mass.
    Joint,
    /// The box that the broad phase keeps around a collider other than a plane.
    Bounds,
}

impl LineKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Fixed,
        Self::Kinematic,
        Self::Awake,
        Self::Asleep,
        Self::Sensor,
        Self::Contact,
        Self::Joint,
        Self::Bounds,
    ];
}

/// A line segment in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugLine {
    /// One end, in m.
    pub from: Vec3<f64>,
    /// The other end, in m.
    pub to: Vec3<f64>,
    /// What it shows.
    pub kind: LineKind,
}

impl World {
    /// Calls `draw` with each line of these kinds.
    pub fn debug_lines(&self, kinds: &[LineKind], mut draw: impl FnMut(DebugLine)) {
        self.draw(kinds, &mut |kind, from, to| draw(DebugLine { from, to, kind }));
    }

    fn draw(&self, kinds: &[LineKind], draw: &mut dyn FnMut(LineKind, Point, Point)) {
        self.model.colliders.slots().for_each(|slot| self.draw_collider(slot, kinds, draw));
        if kinds.contains(&LineKind::Contact) {
            for contact in self.contacts() {
                let normal = contact.normal.to_f64() * self.mark(contact.bodies.map(|body| body.slot).into_iter());
                contact
                    .points()
                    .iter()
                    .for_each(|point| draw(LineKind::Contact, point.position, point.position + normal));
            }
        }
        if kinds.contains(&LineKind::Joint) {
            self.model
                .joints
                .slots()
                .for_each(|slot| self.draw_joint(slot, &mut |from, to| draw(LineKind::Joint, from, to)));
        }
    }

    fn draw_collider(&self, slot: u32, kinds: &[LineKind], draw: &mut dyn FnMut(LineKind, Point, Point)) {
        let collider = &self.model.colliders[slot];
        let pose = self.shape_pose(slot);
        let kind = match self.model.bodies[collider.body].kind {
            _ if collider.properties.role.sensor => LineKind::Sensor,
            BodyKind::Fixed => LineKind::Fixed,
            BodyKind::Kinematic => LineKind::Kinematic,
            BodyKind::Dynamic if self.cache.motions[collider.body as usize].awake => LineKind::Awake,
            BodyKind::Dynamic => LineKind::Asleep,
        };
        if kinds.contains(&kind) && collider.properties.enabled && !self.rigid(collider.body).state.disabled {
            for piece in collider.shape.pieces() {
                let place = |point: Point| pose.transform(piece.frame.transform(point.to_real()).to_f64());
                outline(&piece, &mut |from, to| draw(kind, place(from), place(to)));
            }
        }
        let bounded = kinds.contains(&LineKind::Bounds) && !matches!(collider.shape.piece(0).core, Core::Plane);
        if let Some(record) = self.cache.broad.record(slot).filter(|_| bounded) {
            let [low, high] = [record.fat.low, record.fat.high].map(|corner| corner.map(f64::from).into());
            box_edges(low, high, &mut |from, to| draw(LineKind::Bounds, from, to));
        }
    }

    fn draw_joint(&self, slot: u32, line: &mut dyn FnMut(Point, Point)) {
        let joint = &self.model.joints[slot];
        let bodies = || joint.body_slots().map(|body| self.rigid(body)).enumerate();
        if joint.relation.is_some() {
            let moving = || bodies().filter(|(_, body)| body.model.kind != BodyKind::Fixed);
            return moving().for_each(|(rank, a)| {
                moving().filter(|b| b.0 > rank).for_each(|b| line(a.state.position, b.1.state.position))
            });
        }
        let mark = self.mark(joint.body_slots());
        let mut ends = [Point::default(); 2];
        for (side, body) in bodies() {
            let frame = body.state.inertial_pose() * Pose::new(joint.anchors[side], joint.attitudes[side].to_f64());
            ends[side] = frame.position;
            for axis in [Vec3::X * 0.5, Vec3::Y * 0.5, Vec3::Z] {
                line(frame.position, frame.transform(axis.to_f64() * mark));
            }
            if body.model.is_dynamic() {
                line(body.state.position, frame.position);
            }
        }
        line(ends[0], ends[1]);
    }

    fn mark(&self, bodies: impl Iterator<Item = u32>) -> f64 {
        let reaches =
            bodies.map(|body| self.rigid(body)).filter(|body| body.model.is_dynamic()).map(|body| body.model.reach);
        (MARK * reaches.reduce(Real::min).unwrap_or(1.0)) as f64
    }
}

/// In the piece's own frame.
fn outline(piece: &Convex, line: &mut dyn FnMut(Point, Point)) {
    let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(Vec3::to_f64);
    let spokes = [x, y, -x, -y];
    let origin = Point::default();
    match piece.core {
        Core::Point | Core::Ellipsoid { .. } => {
            let radii =
                if let Core::Ellipsoid { radii } = piece.core { radii } else { Vec3::splat(piece.radius) }.to_f64();
            [[x, y], [y, z], [z, x]]
                .into_iter()
                .for_each(|axes| arc(origin, axes.map(|axis| axis.scaled(radii)), SEGMENTS, line));
        }
        Core::Segment { half } => {
            let radius = piece.radius as f64;
            let end = z * half as f64;
            tube(end, [radius; 2], line);
            for (spoke, side) in [(x, 1.0), (y, 1.0), (x, -1.0), (y, -1.0)] {
                arc(end * side, [spoke * radius, z * (side * radius)], SEGMENTS / 2, line);
            }
        }
        Core::Cylinder { radius, half } => tube(z * half as f64, [radius as f64; 2], line),
        Core::Cone { radius, half } => tube(z * half as f64, [radius as f64, 0.0], line),
        Core::Cuboid { half } => box_edges(-half.to_f64(), half.to_f64(), line),
        Core::Hull(hull) => {
            let ends = hull.edges.iter().map(|edge| edge.ends.map(|end| hull.vertices[end as usize].to_f64()));
            ends.for_each(|[from, to]| line(from, to));
        }
        Core::Triangle(corners) => (0..3).for_each(|k| line(corners[k].to_f64(), corners[(k + 1) % 3].to_f64())),
        Core::Plane => {
            for (cell, k) in (-PLANE_CELLS..=PLANE_CELLS).flat_map(|cell| [(cell, 0), (cell, 1)]) {
                let middle = spokes[k] * f64::from(cell);
                let half = spokes[k + 1] * f64::from(PLANE_CELLS);
                line(middle - half, middle + half);
            }
        }
    }
}

/// Two rings, at `-end` and `end`, and four lines between them.
fn tube(end: Point, radii: [f64; 2], line: &mut dyn FnMut(Point, Point)) {
    let [x, y] = [Vec3::X, Vec3::Y].map(Vec3::to_f64);
    for (centre, radius) in [-end, end].into_iter().zip(radii).filter(|(_, radius)| *radius > 0.0) {
        arc(centre, [x * radius, y * radius], SEGMENTS, line);
    }
    [x, y, -x, -y].into_iter().for_each(|spoke| line(spoke * radii[0] - end, spoke * radii[1] + end));
}

fn arc(centre: Point, [u, v]: [Point; 2], segments: usize, line: &mut dyn FnMut(Point, Point)) {
    let mut last = centre + u;
    for segment in 1..=segments {
        let (sin, cos) = sin_cos(TAU * segment as f64 / SEGMENTS as f64);
        let next = centre + u * cos + v * sin;
        line(std::mem::replace(&mut last, next), next);
    }
}

fn box_edges(low: Point, high: Point, line: &mut dyn FnMut(Point, Point)) {
    let corner =
        |bits: usize| Point::from([0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] }));
    for (bits, axis) in
        (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))).filter(|(bits, axis)| bits & axis == 0)
    {
        line(corner(bits), corner(bits | axis));
    }
}
