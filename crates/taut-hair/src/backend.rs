//! What `taut-hair-gpu` needs to step a [`Hair`] elsewhere. It is no part of the API, and changes without notice.
//!
//! The `Hair` still checks input, prepares grooms, keeps time and chooses detail. The other back end moves the strands.

use taut::Pose;

pub use crate::batch::{Batch, GROUPS, Point, Weights};
pub use crate::collider::{Flesh, Obstacle, Solid};
pub use crate::field::{BRICK, Lattice, Surface, sort_for_tree};
pub use crate::part::Part;
pub use crate::rod::Segment;
pub use crate::skeleton::Skeleton;
pub use crate::step::Stride;
pub use crate::tressfx::LEASH;
use crate::volume::Volume;
use crate::{Error, Field, GroomId, Hair, collider, field, rod, step, tressfx, volume};

/// The nodes along each side of the grid of hair against hair.
pub const VOLUME_SIDE: usize = volume::SIDE;

/// The constants of the models, with their values as source text.
pub fn constants() -> Vec<(&'static str, String)> {
    macro_rules! named {
        ($($($module:ident)::+ { $($name:ident),+ })+) => {{
            let mut all = Vec::new();
            $({
                use $($module)::+ as home;
                $(all.push((stringify!($name), format!("{:?}", home::$name)));)+
            })+
            all
        }};
    }
    named! {
        step { EARTH, STILL_SPEED, TIME_TO_SLEEP }
        rod { PENALTY }
        rod::contact { FILM, BRAKED_MASS, BRAKING_STEPS }
        rod::snag { EDGE_PASSES, RELEASE_PASSES, EDGE_TOLERANCE }
        rod::solve { SUDDEN_TENSION, ROUNDING_GUARD }
        tressfx { MOST_LOCAL_STIFFNESS, FIRST_BLOWN, LEAST_SEGMENT, LEASH }
        tressfx::contact { EDGE_ROUNDS }
        collider::edge { BLUNT, CLEAR_TURN, EDGE_SKIN, EDGE_PROBES, LEVEL_SLOPE, SAME_WAY, WIDENING }
        collider::walk { LOOK_AHEAD }
        collider::wrap { SOFT_SKIN }
        field { BRICK, FINE_RANGE, SHELL }
        volume { SIDE, UNIT, SLACK, THIN_HAIR }
    }
}

/// A head's insides.
#[derive(Clone, Copy)]
pub struct Inside<'a> {
    pub parts: &'a [Part],
    pub batches: &'a [Batch],
    pub obstacles: &'a [Obstacle],
    pub skeleton: &'a Skeleton,
    /// The head at the last frame.
    pub shown: Pose<f64>,
    /// How far that frame is behind the last step, as a share of a step.
    pub behind: f32,
    /// The edge of a cell of the grid of hair against hair, if any groom feels it now.
    pub volume_cell: Option<f32>,
    /// Rises whenever preparation changes a batch.
    pub revision: u64,
}

pub fn inside(hair: &Hair) -> Inside<'_> {
    Inside {
        parts: &hair.parts,
        batches: &hair.batches,
        obstacles: &hair.obstacles,
        skeleton: &hair.skeleton,
        shown: hair.head.shown,
        behind: hair.behind(),
        volume_cell: hair.volume.as_ref().filter(|_| hair.parts.iter().any(Part::feels_other_hair)).map(Volume::cell),
        revision: hair.revision,
    }
}

/// A groom's place in [`Inside::parts`].
pub fn index(groom: GroomId) -> usize {
    groom.0
}

pub fn batches_mut(hair: &mut Hair, part: usize) -> &mut [Batch] {
    &mut hair.batches[hair.parts[part].batches.clone()]
}

/// [`Hair::update`], with `step` in place of the strands' own step. The fields of skinned meshes are left unbent.
pub fn update(
    hair: &mut Hair,
    dt: f64,
    mut step: impl FnMut(Inside, Stride) -> Result<(), Error>,
) -> Result<usize, Error> {
    hair.update_with(dt, &mut |hair| {
        let stride = hair.begin_step(|_| ());
        if hair.parts.iter().any(Part::feels_other_hair) {
            hair.start_volume();
        }
        step(inside(hair), stride)
    })
}

/// A clone whose fields are bent as [`update`] last left their bones.
pub fn caught_up(hair: &Hair) -> Hair {
    let mut hair = hair.clone();
    hair.obstacles.iter_mut().for_each(Obstacle::catch_up);
    hair
}

/// Runs `add`, and takes away the grooms, colliders and bones that it added if it fails.
pub fn all_or_nothing<T>(hair: &mut Hair, add: impl FnOnce(&mut Hair) -> Result<T, Error>) -> Result<T, Error> {
    let skeleton = hair.skeleton.clone();
    let counts = (hair.parts.len(), hair.batches.len(), hair.obstacles.len());
    add(hair).inspect_err(|_| {
        hair.skeleton = skeleton;
        hair.parts.truncate(counts.0);
        hair.batches.truncate(counts.1);
        hair.obstacles.truncate(counts.2);
    })
}

/// A field's closed mesh, and whether it is a shell about that.
pub fn surface(field: &Field) -> (&Surface, bool) {
    field.surface()
}

/// The number of a field's bricks that are fine.
pub fn fine_bricks(field: &Field) -> usize {
    field.fine_bricks()
}
