//! The hair of a scene, on any engine that runs its bodies.

use std::collections::BTreeSet;

use taut::internal::bounding_ball;
use taut::{Pose, Shape, Vec3};
use taut_scene::{
    AxisId, Body, BodyState, Color, Contact, Drag, Geometry, JointState, Scene, Settings, Simulator, StepReport,
    Strands, Target,
};

use crate::motion::{LAYOUT, Stored, Tape, misfit};
use crate::world::Neighbour;
use crate::{Drawing, Error, GroomId, Hair, HairColliderDef};

/// A [`Simulator`] that adds a scene's hair to another, which moves the bodies.
pub struct SceneHair {
    bodies: Box<dyn Simulator>,
    heads: Vec<Head>,
    /// Each of the scene's patches: its head, its groom and its look.
    patches: Vec<(usize, GroomId, Strands)>,
    pieces: Vec<Piece>,
}

#[derive(Clone)]
struct Head {
    body: Option<usize>,
    hair: Hair,
}

/// One collider of one body.
#[derive(Clone)]
struct Piece {
    body: usize,
    pose: Pose<f64>,
    shape: Shape,
    /// A wearer's own meshes are fields, which know their inside.
    is_mesh: bool,
}

fn converted(pose: taut_scene::Pose) -> Pose<f64> {
    Pose::new(pose.position.to_array(), pose.rotation.to_array())
}

fn solid_colliders(body: &Body) -> impl Iterator<Item = &taut_scene::Collider> {
    body.colliders.iter().filter(|collider| !collider.sensor)
}

fn pieces(bodies: &[Body], first: usize) -> Result<Vec<Piece>, Error> {
    let colliders = || (first..).zip(bodies).flat_map(|(index, body)| solid_colliders(body).map(move |c| (index, c)));
    let shapes = taut::scene::shapes(colliders().map(|(_, collider)| &collider.geometry))?;
    let pieces = colliders().zip(shapes).map(|((body, collider), shape)| Piece {
        body,
        pose: converted(collider.pose),
        shape,
        is_mesh: matches!(collider.geometry, Geometry::Mesh(_)),
    });
    Ok(pieces.collect())
}

impl HairColliderDef {
    /// A collider for a scene's shape. A mesh becomes a field.
    pub fn geometry(geometry: &Geometry, pose: taut_scene::Pose) -> Result<Self, Error> {
        let collider = match geometry {
            Geometry::Mesh(mesh) => Self::mesh((**mesh).clone()),
            _ => Self::shape(taut::scene::shapes([geometry])?.remove(0)),
        };
        Ok(collider.pose(converted(pose)))
    }
}

impl Hair {
    /// How a groom looks in a [`Recording`](taut_scene::Recording), whose points come from [`draw`](Self::draw).
    pub fn strands(&self, groom: GroomId, name: &str, color: Option<Color>) -> Strands {
        let mut drawing = Drawing::default();
        self.draw(groom, Vec3::default(), &mut drawing);
        let lengths = drawing.strands.iter().map(|strand| strand.points).collect();
        let mut strands = Strands::new(name, lengths, self.settings(groom).draw_radius);
        strands.color = color;
        strands
    }
}

impl SceneHair {
    /// Puts the scene's hair on the bodies of a simulator that was started from the same scene.
    pub fn new(scene: &Scene, bodies: Box<dyn Simulator>) -> Result<Self, Error> {
        scene.validate()?;
        let wearers: BTreeSet<_> = scene.hair.iter().map(|patch| patch.body).collect();
        let mut heads: Vec<_> = wearers.into_iter().map(|body| Head { body, hair: Hair::new() }).collect();
        for Head { body, hair } in &mut heads {
            hair.set_threads(scene.settings.threads.unwrap_or(0));
            hair.teleport(converted(scene.pose_of(*body)))?;
            if scene.gravity.length() > 0.0 {
                hair.set_down(scene.gravity.to_array())?;
            }
        }
        let mut patches = Vec::new();
        for patch in &scene.hair {
            let head = heads.partition_point(|head| head.body < patch.body);
            let hair = &mut heads[head].hair;
            let mut settings = patch.settings.clone();
            settings.sleep &= scene.settings.sleep != Some(false);
            let added = hair.add_groom_at(&patch.groom, converted(patch.pose), settings);
            let groom = added.map_err(|error| Error::new(format!("hair `{}`: {error}", patch.name)))?;
            patches.push((head, groom, hair.strands(groom, &patch.name, patch.color)));
        }
        for Head { body, hair } in &mut heads {
            let own = body.iter().flat_map(|&body| solid_colliders(&scene.bodies[body]));
            for mesh in own.filter(|collider| matches!(collider.geometry, Geometry::Mesh(_))) {
                hair.add_tuned(HairColliderDef::geometry(&mesh.geometry, mesh.pose)?.worn())?;
            }
        }
        let mut all = Self { bodies, heads, patches, pieces: pieces(&scene.bodies, 0)? };
        all.follow()?;
        all.heads.iter_mut().for_each(|head| head.hair.prepare());
        Ok(all)
    }

    /// The hair of each body that has any, with that body's index; `None` is the world.
    pub fn heads(&self) -> impl Iterator<Item = (Option<usize>, &Hair)> {
        self.heads.iter().map(|head| (head.body, &head.hair))
    }

    fn follow(&mut self) -> Result<(), Error> {
        let pose_of = |body: usize| converted(self.bodies.body_state(body).pose);
        for Head { body, hair } in &mut self.heads {
            let head = body.map_or(Pose::IDENTITY.to_f64(), pose_of);
            let notice = hair.notice();
            // A body that has diverged is reported by its engine, and its hair stays where it was.
            if hair.set_pose(head).is_err() {
                continue;
            }
            hair.mirror((0..).zip(&self.pieces).filter_map(|(key, piece)| {
                let worn = Some(piece.body) == *body;
                let pose = pose_of(piece.body) * piece.pose;
                let (centre, radius) = bounding_ball(&piece.shape);
                let near = (pose.transform(centre.to_f64()) - head.position).length() < notice + f64::from(radius);
                let pose = if worn { piece.pose } else { pose };
                (near && !(worn && piece.is_mesh)).then_some(Neighbour { key, shape: &piece.shape, pose, worn })
            }))?;
        }
        Ok(())
    }
}

/// Shared with the Python package. Not part of the API.
#[doc(hidden)]
impl SceneHair {
    /// A copy of the hair that goes on from this moment on other bodies, which lie as these do.
    pub fn copied_onto(&self, bodies: Box<dyn Simulator>, threads: usize) -> Self {
        let mut heads = self.heads.clone();
        heads.iter_mut().for_each(|head| head.hair.set_threads(threads));
        Self { bodies, heads, patches: self.patches.clone(), pieces: self.pieces.clone() }
    }

    /// All that has changed in the hair since it was made.
    pub fn motion(&mut self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.exchange(&mut Tape::Writing(&mut bytes)).map(|()| bytes)
    }

    /// Takes on the [`motion`](Self::motion) of the same scene's hair. After an error it is of no further use.
    pub fn set_motion(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let mut tape = Tape::Reading(bytes);
        self.exchange(&mut tape)?;
        if matches!(tape, Tape::Reading([])) { Ok(()) } else { Err(misfit()) }
    }

    fn exchange(&mut self, tape: &mut Tape) -> Result<(), Error> {
        let mut layout = LAYOUT;
        layout.exchange(tape)?;
        if layout != LAYOUT {
            return Err(Error::new(format!("the stored hair is of version {layout}, not {LAYOUT}; update taut")));
        }
        self.heads.iter_mut().try_for_each(|Head { body, hair }| {
            hair.exchange_motion(tape, |key| {
                let piece = self.pieces.get(key as usize)?;
                Some(Neighbour { key, shape: &piece.shape, pose: piece.pose, worn: Some(piece.body) == *body })
            })
        })
    }
}

macro_rules! from_the_bodies {
    ($(fn $name:ident(&self $(, $argument:ident: $type:ty)*) -> $result:ty;)*) => {
        $(fn $name(&self $(, $argument: $type)*) -> $result {
            self.bodies.$name($($argument),*)
        })*
    };
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)*);)*) => {
        $(fn $name(&mut self $(, $argument: $type)*) -> Result<(), Error> {
            self.bodies.$name($($argument),*)
        })*
    };
}

impl Simulator for SceneHair {
    fn step(&mut self, dt: f64) -> Result<(), Error> {
        self.bodies.step(dt)?;
        self.follow()?;
        self.heads.iter_mut().try_for_each(|head| head.hair.update(dt).map(drop))
    }

    fn strands(&self) -> Vec<Strands> {
        self.patches.iter().map(|patch| patch.2.clone()).collect()
    }

    fn strand_points(&self) -> Vec<[f32; 3]> {
        let mut points = Vec::new();
        let mut drawing = Drawing::default();
        for &(head, groom, _) in &self.patches {
            self.heads[head].hair.draw(groom, Vec3::default(), &mut drawing);
            points.append(&mut drawing.points);
        }
        points
    }

    fn add_body(&mut self, body: &Body) -> Result<usize, Error> {
        let index = self.bodies.add_body(body)?;
        self.pieces.extend(pieces(std::slice::from_ref(body), index)?);
        Ok(index)
    }

    from_the_bodies! {
        fn body_count(&self) -> usize;
        fn body_state(&self, body: usize) -> BodyState;
        fn is_asleep(&self, body: usize) -> bool;
        fn diverged(&self) -> Vec<usize>;
        fn joint_state(&self, axis: AxisId) -> Option<JointState>;
        fn contacts(&self) -> Vec<Contact>;
        fn report(&self) -> StepReport;
        fn settings(&self) -> Settings;
        fn state_hash(&self) -> u64;
    }

    from_the_bodies! {
        fn set_target(&mut self, axis: AxisId, target: Option<Target>);
        fn set_body_state(&mut self, body: usize, state: BodyState);
        fn apply_force(&mut self, body: usize, force: taut_scene::Vec3, torque: taut_scene::Vec3);
        fn drag(&mut self, drag: Option<Drag>);
        fn set_settings(&mut self, settings: &Settings);
    }
}
