//! A collider at work.

use taut::internal::{Num, Primitive, bounding_ball, primitive};
use taut::{Pose, Shape, Vec3};

use super::edge::BLUNT;
use super::{Flesh, HairColliderDef, HairColliderId, Source};
use crate::pack::{Pack, slide_bound};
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
                let cell = field.cell();
                let field = field.with_margin(cell * settings.collision_margin as f32);
                let weights = skin.map(|skin| skeleton.bind(&skin, mesh.vertices.len())).transpose()?;
                let flesh = weights.map(|weights| Box::new(Flesh::new(&field, weights)));
                let bounds = field.bounding_ball();
                (Solid::Field(Box::new(field)), bounds, cell, flesh)
            }
        };
        let bone = bone.map(|name| skeleton.add(&name)).or_else(|| flesh.as_ref()?.heaviest_bone());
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

    /// The first half of bending a skinned mesh: notes where the bones are, at the two moments whose poses `pick`
    /// takes from a track.
    pub fn pose_flesh(&mut self, skeleton: &Skeleton, pick: impl Fn(&Track) -> [Pose<f64>; 2]) {
        let (Some(flesh), Anchor::Bone(carrier)) = (&mut self.flesh, self.anchor) else { return };
        let own = pick(&self.track);
        let carried = |bone: usize, end: usize| pick(&skeleton.tracks[bone])[end] * own[end];
        let frames = [carried(carrier, 0), carried(carrier, 1)];
        flesh.pose(UNNOTICED_BEND * self.cell, |bone, end| carried(bone, end).relative_to(frames[end]).to_real());
    }

    /// The second half: moves the field's mesh.
    pub fn catch_up(&mut self) {
        if let (Some(flesh), Solid::Field(field)) = (&mut self.flesh, &mut self.solid)
            && flesh.catch_up(field)
        {
            self.bounds = field.bounding_ball();
        }
    }

    /// Its mesh, if that changes shape in the present step.
    pub fn bending(&self) -> Option<&Flesh> {
        self.flesh.as_deref().filter(|flesh| flesh.is_bending)
    }

    /// Its points are enough for a segment no longer than this, in m.
    #[inline(always)]
    pub fn shortest_segment(&self) -> f32 {
        match self.solid {
            Solid::Primitive(Primitive::Plane) => f32::MAX,
            Solid::Primitive(Primitive::Capsule { radius, .. }) => radius / BLUNT as f32,
            // A field holds nothing thinner than a cell.
            Solid::Field(_) => self.cell,
            Solid::Primitive(_) | Solid::Shape(_) => 0.0,
        }
    }

    /// A `slide_bound` on how far its surface slides past a strand's root frame, whose poses are in its own. Surface
    /// that `steps` of sliding cannot bring within `range` of the strand does not count.
    #[inline(always)]
    pub fn slip_bound<P: Pack>(&self, p: P, roots: [Pose<P::N>; 2], reach: P::N, range: P::N, steps: f64) -> [P::N; 2] {
        match self.bending() {
            Some(flesh) => flesh.slip_bound(p, roots, reach, range + p.splat(self.cell), steps),
            None => slide_bound(roots[0].relative_to(roots[1])),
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
    pub fn gap<P: Pack>(&self, p: P, distance: P::N, allowance: P::N) -> P::N {
        let gap = distance - p.splat(self.margin);
        if self.tolerant == Some(true) { gap + allowance } else { gap }
    }
}

impl Solid {
    pub fn of(shape: Shape) -> Self {
        primitive(&shape).map_or(Self::Shape(shape), Self::Primitive)
    }
}
