//! A log of any scene, in Foxglove's standard schemas.

use std::path::Path;

use taut_scene::{Body, BodyKind, BodyState, Geometry, HeightField, Mesh, Pose, Scene, Simulator, Vec3, convex_hull};

use super::container::Writer;
use super::foxglove_messages::{
    Color, CubePrimitive, CylinderPrimitive, FrameTransform, FrameTransforms, Odometry, Point3, SceneEntity,
    SceneUpdate, SpherePrimitive, Timestamp, TriangleListPrimitive,
};
use crate::Result;

const WORLD_FRAME: &str = "world";
const NANOSECONDS: u64 = 1_000_000_000;
/// An endless plane is drawn as a slab of this size, in m.
const PLANE_SLAB: Vec3 = Vec3::new(100.0, 100.0, 0.01);
const MOVING_COLOR: [f32; 4] = [0.25, 0.5, 0.85, 1.0];
const FIXED_COLOR: [f32; 4] = [0.6, 0.6, 0.6, 1.0];

/// Writes a simulation as MCAP.
///
/// | Topic | Schema | Holds |
/// |---|---|---|
/// | `/scene` | `foxglove.SceneUpdate` | once, every body's shapes |
/// | `/tf` | `foxglove.FrameTransforms` | at each sample, the pose of every body that is not fixed |
/// | `/odometry` | `foxglove.Odometry` | for each such body, its frame's pose and that frame's velocity, in its own axes |
pub struct FoxgloveLog {
    writer: Writer,
    transforms: u16,
    odometry: u16,
    moving: Vec<Moving>,
}

struct Moving {
    body: usize,
    frame: String,
    /// The point whose velocity the simulator gives, in the body's frame.
    center: Vec3,
}

impl std::fmt::Debug for FoxgloveLog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FoxgloveLog").finish_non_exhaustive()
    }
}

impl FoxgloveLog {
    /// Starts a log. Nothing is at `path` until [`commit`](Self::commit).
    pub fn create(path: impl AsRef<Path>, scene: &Scene) -> Result<Self> {
        let mut writer = Writer::create(path.as_ref())?;
        let shapes = writer.topic::<SceneUpdate>("/scene")?;
        writer.write(shapes, 0, &SceneUpdate { entities: scene.bodies.iter().map(entity).collect() })?;
        let moving = scene.bodies.iter().enumerate().filter(|(_, body)| body.kind != BodyKind::Fixed);
        let masses = scene.mass_properties();
        let moving = moving.map(|(index, body)| {
            let center = if body.kind == BodyKind::Kinematic { Vec3::ZERO } else { masses[index].center };
            Moving { body: index, frame: frame_of(body), center }
        });
        Ok(Self {
            transforms: writer.topic::<FrameTransforms>("/tf")?,
            odometry: writer.topic::<Odometry>("/odometry")?,
            moving: moving.collect(),
            writer,
        })
    }

    /// Adds the present states, at `time` in s.
    pub fn record(&mut self, time: f64, simulator: &dyn Simulator) -> Result<()> {
        let now = (time * NANOSECONDS as f64).round() as u64;
        let timestamp = Some(Timestamp { seconds: (now / NANOSECONDS) as i64, nanos: (now % NANOSECONDS) as i32 });
        let mut transforms = Vec::with_capacity(self.moving.len());
        for Moving { body, frame, center } in &self.moving {
            let BodyState { pose, linear_velocity, angular_velocity } = simulator.body_state(*body);
            let own_axes = |vector| Some(pose.rotation.inverse().rotate(vector).into());
            let odometry = Odometry {
                timestamp: timestamp.clone(),
                frame_id: WORLD_FRAME.into(),
                body_frame_id: frame.clone(),
                pose: Some(pose.into()),
                linear_velocity: own_axes(linear_velocity - angular_velocity.cross(pose.rotation.rotate(*center))),
                angular_velocity: own_axes(angular_velocity),
            };
            self.writer.write(self.odometry, now, &odometry)?;
            transforms.push(FrameTransform {
                timestamp: odometry.timestamp,
                parent_frame_id: odometry.frame_id,
                child_frame_id: odometry.body_frame_id,
                translation: Some(pose.position.into()),
                rotation: Some(pose.rotation.into()),
            });
        }
        self.writer.write(self.transforms, now, &FrameTransforms { transforms })
    }

    /// Finishes the file and puts it in its place.
    pub fn commit(self) -> Result<()> {
        self.writer.commit()
    }
}

/// A frame cannot be its own parent, so a moving body named `world` gets another name.
fn frame_of(body: &Body) -> String {
    if body.name == WORLD_FRAME { format!("{WORLD_FRAME} (body)") } else { body.name.clone() }
}

fn entity(body: &Body) -> SceneEntity {
    let (frame_id, base, plain) = match body.kind {
        BodyKind::Fixed => (WORLD_FRAME.into(), body.pose, FIXED_COLOR),
        _ => (frame_of(body), Pose::IDENTITY, MOVING_COLOR),
    };
    let timestamp = Some(Timestamp::default());
    let mut entity =
        SceneEntity { timestamp, frame_id, id: body.name.clone(), frame_locked: true, ..Default::default() };
    let visuals = body.visuals.iter().map(|visual| (&visual.geometry, visual.pose, visual.color));
    let colliders = body.colliders.iter().map(|collider| (&collider.geometry, collider.pose, collider.color));
    for (geometry, pose, color) in visuals.chain(colliders.filter(|_| body.visuals.is_empty())) {
        let [r, g, b, a] = color.unwrap_or(plain).map(f64::from);
        Painter { entity: &mut entity, color: Color { r, g, b, a } }.draw(geometry, base * pose);
    }
    entity
}

struct Painter<'a> {
    entity: &'a mut SceneEntity,
    color: Color,
}

impl Painter<'_> {
    fn draw(&mut self, geometry: &Geometry, pose: Pose) {
        let lifted = |z: f64| pose * Pose::at([0.0, 0.0, z]);
        match *geometry {
            Geometry::Sphere { radius } => self.ellipsoid(pose, Vec3::splat(radius)),
            Geometry::Ellipsoid { radii } => self.ellipsoid(pose, radii),
            Geometry::Box { size } => self.cube(pose, size),
            Geometry::Plane => self.cube(lifted(-PLANE_SLAB.z / 2.0), PLANE_SLAB),
            Geometry::Cylinder { radius, length } => self.cylinder(pose, radius, length, 1.0),
            Geometry::Cone { radius, length } => self.cylinder(pose, radius, length, 0.0),
            Geometry::Capsule { radius, length } => {
                self.cylinder(pose, radius, length, 1.0);
                self.ellipsoid(lifted(length / 2.0), Vec3::splat(radius));
                self.ellipsoid(lifted(-length / 2.0), Vec3::splat(radius));
            }
            Geometry::Triangle(corners) => self.mesh(pose, &Mesh::new(corners.into(), vec![[0, 1, 2]])),
            Geometry::Hull(ref points) => self.mesh(pose, &convex_hull(points)),
            Geometry::Mesh(ref mesh) => self.mesh(pose, mesh),
            Geometry::HeightField(ref field) => self.mesh(pose, &terrain(field)),
            Geometry::Compound(ref parts) => parts.iter().for_each(|part| self.draw(&part.geometry, pose * part.pose)),
        }
    }

    fn color(&self) -> Option<Color> {
        Some(self.color.clone())
    }

    fn ellipsoid(&mut self, pose: Pose, radii: Vec3) {
        let sphere = SpherePrimitive { pose: Some(pose.into()), size: Some((radii * 2.0).into()), color: self.color() };
        self.entity.spheres.push(sphere);
    }

    fn cube(&mut self, pose: Pose, size: Vec3) {
        self.entity.cubes.push(CubePrimitive { pose: Some(pose.into()), size: Some(size.into()), color: self.color() });
    }

    fn cylinder(&mut self, pose: Pose, radius: f64, length: f64, top_scale: f64) {
        let pose = Some(pose.into());
        let size = Some(Vec3::new(2.0 * radius, 2.0 * radius, length).into());
        self.entity.cylinders.push(CylinderPrimitive { pose, size, bottom_scale: 1.0, top_scale, color: self.color() });
    }

    fn mesh(&mut self, pose: Pose, mesh: &Mesh) {
        self.entity.triangles.push(TriangleListPrimitive {
            pose: Some(pose.into()),
            points: mesh.vertices.iter().map(|&Vec3 { x, y, z }| Point3 { x, y, z }).collect(),
            color: self.color(),
            indices: mesh.triangles.as_flattened().to_vec(),
        });
    }
}

fn terrain(field: &HeightField) -> Mesh {
    let grid =
        |columns: usize, rows: usize| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let cell = |(column, row): (usize, usize)| {
        let [near, far] = [row, row + 1].map(|row| (row * field.columns + column) as u32);
        [[near, near + 1, far + 1], [near, far + 1, far]]
    };
    Mesh::new(
        grid(field.columns, field.rows).map(|(column, row)| field.point(column, row)).collect(),
        grid(field.columns - 1, field.rows - 1).flat_map(cell).collect(),
    )
}
