//! Many shapes that act as one.

use std::fmt;

use super::mass::MassProperties;
use super::measure::Extent;
use super::mesh::{around, count};
use super::{Frame, Kind, Shape, places};
use crate::collision::bvh::Bvh;
use crate::{Error, check};
use crate::{Pose, Real};

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub pose: Pose,
    /// Never a compound or a plane.
    pub shape: Shape,
    pub(crate) frame: Frame,
    /// The number, within the compound, of the part's first convex piece.
    pub(crate) first: u32,
}

#[derive(Clone, PartialEq)]
pub struct Compound {
    pub parts: Vec<Part>,
    pub(crate) pieces: usize,
    pub(crate) has_solid_mesh: bool,
    pub(crate) tree: Bvh,
    pub(crate) extent: Extent,
    pub(crate) mass: MassProperties,
}

impl fmt::Debug for Compound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} parts", self.parts.len())
    }
}

impl Compound {
    pub(crate) fn new(given: impl Iterator<Item = (Pose, Shape)>) -> Result<Self, Error> {
        let mut parts = Vec::new();
        let mut pieces = 0;
        for (index, (pose, shape)) in given.enumerate() {
            count("compound", pieces + shape.piece_count(), "pieces")?;
            let mut add = |pose: Pose, shape: &Shape| {
                places("position", &[pose.position]).map_err(|_| {
                    Error::invalid("position", format!("{} m", pose.position), "give three finite numbers under 1e9 m")
                })?;
                let pose = Pose { rotation: check::rotation("rotation", pose.rotation)?, ..pose };
                parts.push(Part { pose, shape: shape.clone(), frame: Frame::new(pose), first: pieces as u32 });
                pieces += shape.piece_count();
                Ok(())
            };
            let added = match &shape.0 {
                Kind::Plane => Err(Error::invalid("shape", "a plane", "give the plane a collider of its own")),
                Kind::Compound(inner) => check::rotation("rotation", pose.rotation).and_then(|rotation| {
                    inner.parts.iter().try_for_each(|part| add(Pose { rotation, ..pose } * part.pose, &part.shape))
                }),
                _ => add(pose, &shape),
            };
            added.map_err(|error| error.of(format_args!("compound part {index}")))?;
        }
        count("compound", parts.len(), "parts")?;
        let bounds = |part: &Part| {
            let (low, high) = part.shape.bounds(part.pose.rotation);
            around([low + part.pose.position, high + part.pose.position].into_iter())
        };
        let tree = Bvh::build(parts.iter().map(bounds));
        let mass = MassProperties::sum(parts.iter().map(|part| (part.pose, part.shape.mass_properties())));
        let has_solid_mesh = parts.iter().any(|part| part.shape.has_solid_mesh());
        Ok(Self { extent: extent(&parts), parts, pieces, has_solid_mesh, tree, mass })
    }

    /// The index of the part that holds a piece.
    #[inline]
    pub fn part_of(&self, piece: u32) -> usize {
        if self.pieces == self.parts.len() {
            piece as usize
        } else {
            self.parts.partition_point(|part| part.first <= piece) - 1
        }
    }
}

/// The thickness is the thinnest part's. The centre is the thickest part's.
fn extent(parts: &[Part]) -> Extent {
    let mut whole = Extent { thickness: Real::MAX, ..Extent::default() };
    let mut thickest = 0.0;
    for part in parts {
        let own = part.shape.extent();
        let offset = part.pose.position.length();
        whole.reach = whole.reach.max(offset + own.reach);
        whole.swing = whole.swing.max(offset + own.swing);
        whole.thickness = whole.thickness.min(own.thickness);
        if own.thickness > thickest {
            thickest = own.thickness;
            whole.centre = part.pose.transform(own.centre);
        }
    }
    whole
}
