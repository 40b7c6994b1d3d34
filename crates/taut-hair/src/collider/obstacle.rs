//! A collider at work.

use taut::internal::{Num, Primitive, bounding_ball, primitive};
use taut::{Pose, Shape, Vec3};

use super::{HairColliderDef, HairColliderId, Source};
use crate::batch::{Point, Weights, skinned_point};
use crate::pack::Pack;
use crate::skeleton::Skeleton;
use crate::track::{Track, checked};
use crate::{Error, Field};

/// A plane has no bounding sphere to divide into cells, so it counts as one of this radius, in m.
const PLANE_RADIUS: f32 = 1.0;
/// A skinned mesh is bent afresh once a bone has moved it by this share of a cell.
const UNNOTICED_BEND: f32 = 1e-3;

#[derive(Clone)]
pub enum Solid {
    Primitive(Primitive),
    Shape(Shape),
    Field(Box<Field>),
}

/// The frame that a collider's pose is given in.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    World,
    Head,
    Bone(usize),
}

#[derive(Clone)]
pub struct Flesh {
    pub vertices: Vec<Vec3>,
    pub weights: Vec<Weights>,
    /// The bones that have any weight.
    used: Vec<usize>,
    /// The bones when the mesh was last bent, in the collider's frame.
    pub bent_by: Vec<Pose>,
    /// How often those have changed, and whether the field has yet to follow.
    pub bends: u64,
    field_lags: bool,
}

#[derive(Clone)]
pub struct Obstacle {
    pub id: HairColliderId,
    pub solid: Solid,
    pub anchor: Anchor,
    pub track: Track,
    pub flesh: Option<Box<Flesh>>,
    /// Cells across it.
    pub cells: u32,
    /// In m, as are the next two.
    pub cell: f32,
    pub margin: f32,
    pub push_limit: f32,
    /// Whether hair may stay as deep in it as it was authored; `None` until that has been looked at.
    pub tolerant: Option<bool>,
    /// The centre and radius of a ball about it, in its own frame.
    pub bounds: (Vec3, f32),
    /// The head's frame as seen from it, at the start and the end of the step.
    pub seen: [Pose; 2],
    /// A ball about its path during the step, in the head's frame.
    pub ball: (Vec3, f32),
    pub moved: bool,
}

impl Obstacle {
    pub fn new(id: HairColliderId, collider: HairColliderDef, skeleton: &mut Skeleton) -> Result<Self, Error> {
        let HairColliderDef { source, pose, worn, bone, settings } = collider;
        settings.validate()?;
        let track = Track::new(checked("a collider", pose)?);
        let (solid, bounds, cell, flesh) = match source {
            Source::Shape(shape) => {
                let bounds = bounding_ball(&shape);
                let radius = if primitive(&shape) == Some(Primitive::Plane) { PLANE_RADIUS } else { bounds.1 };
                (Solid::of(shape), bounds, 2.0 * radius / settings.num_cells_x as f32, None)
            }
            Source::Mesh(mesh, skin) => {
                let field = Field::new(&mesh, settings.num_cells_x)?;
                let weights = skin.map(|skin| skeleton.bind(&skin, mesh.vertices.len())).transpose()?;
                let flesh = weights.map(|weights| Box::new(Flesh::new(&field, weights)));
                let bounds = field.bounding_ball();
                let cell = field.cell();
                (Solid::Field(Box::new(field)), bounds, cell, flesh)
            }
        };
        let bone = bone.map(|name| skeleton.add(&name)).or_else(|| flesh.as_ref()?.used.first().copied());
        Ok(Self {
            id,
            solid,
            anchor: bone.map_or(if worn { Anchor::Head } else { Anchor::World }, Anchor::Bone),
            track,
            flesh,
            cells: settings.num_cells_x,
            cell,
            margin: cell * settings.collision_margin as f32,
            push_limit: cell * settings.push_limit as f32,
            tolerant: None,
            bounds,
            seen: [Pose::IDENTITY; 2],
            ball: bounds,
            moved: false,
        })
    }

    /// The head's frame as seen from the collider, at the moment whose pose `pick` takes from a track.
    pub fn view(&self, head: &Track, skeleton: &Skeleton, pick: impl Fn(&Track) -> Pose<f64>) -> Pose {
        match self.anchor {
            Anchor::World => pick(head).relative_to(pick(&self.track)),
            Anchor::Head => pick(&self.track).inverse(),
            Anchor::Bone(bone) => (pick(&skeleton.tracks[bone]) * pick(&self.track)).inverse(),
        }
        .to_real()
    }

    /// Makes ready for a step whose poses are in the tracks.
    pub fn place(&mut self, head: &Track, skeleton: &Skeleton) {
        self.seen = [0, 1].map(|end| self.view(head, skeleton, |track| track.stepped[end]));
        let [from, to] = self.seen.map(|head| head.untransform(self.bounds.0));
        self.ball = (to, self.bounds.1 + self.margin.max(0.0) + (to - from).length());
        self.moved = self.track.moved();
    }

    /// Bends a skinned mesh. Motion that all its bones share is left to its pose, and costs nothing.
    pub fn bend(&mut self, skeleton: &Skeleton, pick: impl Fn(&Track) -> Pose<f64>) {
        self.pose_flesh(skeleton, pick);
        self.catch_up();
    }

    /// The first half of a bend: notes where the bones are.
    pub fn pose_flesh(&mut self, skeleton: &Skeleton, pick: impl Fn(&Track) -> Pose<f64>) {
        let (Some(flesh), Anchor::Bone(carrier)) = (&mut self.flesh, self.anchor) else { return };
        let own = pick(&self.track);
        let frame = pick(&skeleton.tracks[carrier]) * own;
        let seen = |bone: usize| (pick(&skeleton.tracks[bone]) * own).relative_to(frame).to_real();
        let (centre, radius) = self.bounds;
        let has_moved = |&bone: &usize| {
            let change = seen(bone).relative_to(flesh.bent_by[bone]);
            (change.transform(centre) - centre).length() + 2.0 * radius * change.rotation.vector().length()
                > UNNOTICED_BEND * self.cell
        };
        if flesh.used.iter().any(has_moved) {
            flesh.used.iter().for_each(|&bone| flesh.bent_by[bone] = seen(bone));
            flesh.bends += 1;
            flesh.field_lags = true;
        }
    }

    /// The second half: moves the field's mesh.
    pub fn catch_up(&mut self) {
        if let (Some(flesh), Solid::Field(field)) = (&mut self.flesh, &mut self.solid)
            && std::mem::take(&mut flesh.field_lags)
        {
            field.bend(|vertex| skinned_point(flesh.vertices[vertex], &flesh.weights[vertex], &flesh.bent_by));
            self.bounds = field.bounding_ball();
        }
    }

    /// Whether it may come within `reach` of a point of its own frame, in any lane.
    #[inline(always)]
    pub fn is_within<P: Pack>(&self, p: P, point: Vec3<P::N>, reach: P::N) -> bool {
        // A field's surface may lie up to a cell outside its mesh.
        p.any((point - p.splat3(self.bounds.0)).length().below(reach + p.splat(self.bounds.1 + self.cell)))
    }

    /// How much nearer a point at this distance may come.
    #[inline(always)]
    pub fn gap<P: Pack>(&self, p: P, distance: P::N, point: &Point) -> P::N {
        let gap = distance - p.splat(self.margin);
        if self.tolerant == Some(true) { gap + p.load(&point.allowance) } else { gap }
    }
}

impl Solid {
    pub fn of(shape: Shape) -> Self {
        primitive(&shape).map_or(Self::Shape(shape), Self::Primitive)
    }
}

impl Flesh {
    fn new(field: &Field, weights: Vec<Weights>) -> Self {
        let mut totals = Vec::new();
        for &(bone, weight) in weights.as_flattened().iter().filter(|(_, weight)| *weight > 0.0) {
            totals.resize(totals.len().max(bone as usize + 1), 0.0);
            totals[bone as usize] += weight;
        }
        let mut used: Vec<usize> = (0..totals.len()).filter(|&bone| totals[bone] > 0.0).collect();
        used.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        let bent_by = vec![Pose::IDENTITY; totals.len()];
        Self { vertices: field.vertices().to_vec(), weights, used, bent_by, bends: 0, field_lags: false }
    }
}
