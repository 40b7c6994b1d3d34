//! Finds reasons why hair may not settle, without running it, and measures whether it has.

use std::fmt;

use taut::Vec3;
use taut_scene::{Groom, HairModel};

use crate::collider::{Obstacle, Solid};
use crate::part::Part;
use crate::{GroomId, Hair, HairColliderId, rod};

/// No wearer's median strand is longer, or whole groom larger, in m.
const LONGEST_LIKELY: (f64, f64) = (2.5, 30.0);
/// TressFX's hair holds while gravity moves a point by less than this share of a segment in one step, once the
/// pulls that oppose it are counted.
const SAFE_FALL: f64 = 0.25;
/// Hair that loses its speed more slowly than this, per s, swings for many seconds.
const LEAST_DECAY: f64 = 0.6;
/// A field is too coarse if a cell is more than this share of a strand.
const COARSE_CELL: f64 = 0.25;

/// A kind of trouble.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The groom seems not to be in metres.
    Units,
    /// Gravity overpowers the stiffness.
    TooSoft,
    /// Next to nothing takes energy away.
    Undamped,
    /// Free points begin inside a collider.
    StartsInside,
    /// A field's cells are large beside the strands.
    CoarseField,
    /// One push can throw a point past its neighbours.
    HighPushLimit,
    /// A collider's mesh has holes.
    OpenMesh,
}

impl Cause {
    /// The name that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Units => "hair-units",
            Self::TooSoft => "hair-too-soft",
            Self::Undamped => "hair-undamped",
            Self::StartsInside => "hair-starts-inside",
            Self::CoarseField => "coarse-field",
            Self::HighPushLimit => "high-push-limit",
            Self::OpenMesh => "open-mesh",
        }
    }
}

/// Something that may keep hair from settling or from looking as it was authored. It prints as its message.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub cause: Cause,
    /// The groom concerned.
    pub groom: Option<GroomId>,
    /// The collider concerned.
    pub collider: Option<HairColliderId>,
    /// What is wrong, and what to do.
    pub message: String,
    /// A setting to try, and its value.
    pub cure: Option<(&'static str, f64)>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.cure.iter().try_for_each(|(key, value)| write!(f, "; try {key} = {value}"))
    }
}

fn finding(cause: Cause, message: String, cure: Option<(&'static str, f64)>) -> Finding {
    let cure = cure.map(|(key, value)| (key, format!("{value:.1e}").parse().unwrap_or(value)));
    Finding { cause, groom: None, collider: None, message, cure }
}

/// The median strand's length, and that of its mean segment, in m.
fn typical_lengths(groom: &Groom) -> (f64, f64) {
    let mut lengths: Vec<_> =
        (0..groom.strand_count()).map(|s| (groom.strand_length(s), groom.range(s).len())).collect();
    lengths.sort_by(|a, b| a.0.total_cmp(&b.0));
    lengths.get(lengths.len() / 2).map_or((0.0, 0.0), |&(length, points)| (length, length / (points.max(2) - 1) as f64))
}

impl Hair {
    /// Looks over the grooms and colliders as they are now set up. It runs nothing, so an editor can call it on each edit.
    pub fn check(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (id, part) in self.grooms().zip(&self.parts).filter(|(_, part)| part.reach > 0.0) {
            let lengths = typical_lengths(&part.groom);
            let first = findings.len();
            findings
                .extend([units(part, lengths.0), self.softness(part, lengths.1), damping(part)].into_iter().flatten());
            for obstacle in &self.obstacles {
                let found = self.meeting(part, obstacle, lengths).into_iter();
                findings.extend(found.map(|found| Finding { collider: Some(obstacle.id), ..found }));
            }
            findings[first..].iter_mut().for_each(|found| found.groom = Some(id));
        }
        for obstacle in &self.obstacles {
            let holes = self.field(obstacle.id).map_or(0, crate::Field::holes);
            if holes > 0 {
                let message = format!(
                    "a collider's mesh has {holes} open rim(s), so its inside is a guess; close the mesh if hair kinks there"
                );
                findings.push(Finding { collider: Some(obstacle.id), ..finding(Cause::OpenMesh, message, None) });
            }
        }
        findings
    }

    fn softness(&self, part: &Part, segment: f64) -> Option<Finding> {
        let settings = &part.settings;
        let h = 1.0 / part.settings.step_rate;
        if settings.model == HairModel::Tressfx {
            // The length sweeps pass a load on by one point each, so a strand's whole weight piles up near its root.
            let sweeps = f64::from(settings.length_iterations + settings.local_iterations).max(1.0);
            let loose = part.groom.most_points() as f64 * (1.0 - settings.global_range * settings.global_stiffness);
            let fall = settings.gravity.abs() * h * h * loose / (sweeps * segment);
            let message = format!("gravity of {} m/s² overpowers this hair, which will stretch", settings.gravity);
            return (fall > SAFE_FALL).then(|| {
                finding(Cause::TooSoft, message, Some(("gravity", settings.gravity * 0.8 * SAFE_FALL / fall)))
            });
        }
        let stiffened = |batch| rod::prepare(&mut Clone::clone(batch), settings, part.rest_down, h);
        let count = self.batches[part.batches.clone()].iter().map(stiffened).sum::<usize>();
        let all = part.groom.strand_count();
        let message =
            format!("{count} of {all} strands are too soft to hold their style, and were stiffened just enough");
        let cure = if settings.youngs_modulus > 0.0 {
            ("preload", 0.0)
        } else {
            ("stiffness", 4.0 * settings.stiffness.max(0.5))
        };
        (2 * count > all).then(|| finding(Cause::TooSoft, message, Some(cure)))
    }

    /// What goes wrong between one groom and one collider.
    fn meeting(&self, part: &Part, obstacle: &Obstacle, (length, segment): (f64, f64)) -> Vec<Finding> {
        let (view, bones) = self.field_view(obstacle);
        let mut inside = 0;
        let mut deepest = 0f32;
        let mut in_reach = false;
        for batch in &self.batches[part.batches.clone()] {
            let first = part.first_colliding(batch);
            for lane in 0..batch.live {
                let root = view * batch.root_pose(lane, &bones);
                let depths =
                    batch.rest.iter().skip(first).map(|rest| obstacle.depth(root.transform(rest.place.lane(lane))));
                let depth = depths.fold(f32::MIN, f32::max);
                in_reach |= depth > -batch.reach.0[lane];
                inside += usize::from(depth > 0.5 * obstacle.cell.min(segment as f32));
                deepest = deepest.max(depth);
            }
        }
        let cell = f64::from(obstacle.cell);
        let push = f64::from(obstacle.push_limit);
        let mut findings = Vec::new();
        if inside > 0 {
            let message = format!(
                "{inside} strand(s) begin inside a collider, by up to {:.1} mm; shrink it or lower its collision_margin",
                deepest * 1e3
            );
            findings.push(finding(Cause::StartsInside, message, None));
        }
        if in_reach && matches!(obstacle.solid, Solid::Field(_)) && cell > COARSE_CELL * length {
            let message =
                format!("a collider's cells are {:.1} mm, beside strands of {:.1} mm", cell * 1e3, length * 1e3);
            let cells = f64::from(obstacle.cells) * cell / (0.8 * COARSE_CELL * length);
            findings.push(finding(Cause::CoarseField, message, Some(("num_cells_x", cells.ceil().min(500.0)))));
        }
        if in_reach && part.settings.model == HairModel::Tressfx && push > 2.0 * segment {
            let message = format!(
                "a collider pushes by up to {:.1} mm a step, beside segments of {:.1} mm",
                push * 1e3,
                segment * 1e3
            );
            findings.push(finding(Cause::HighPushLimit, message, Some(("push_limit", segment / cell))));
        }
        findings
    }
}

fn units(part: &Part, length: f64) -> Option<Finding> {
    let size = 2.0 * part.roots.1;
    let message = format!(
        "the strands are about {length:.1} m long on a scalp {size:.1} m wide, so the groom may be in centimetres"
    );
    let cure = Some(("import_scale", 0.01 * part.settings.import_scale));
    (length > LONGEST_LIKELY.0 || size > LONGEST_LIKELY.1).then(|| finding(Cause::Units, message, cure))
}

fn damping(part: &Part) -> Option<Finding> {
    let settings = &part.settings;
    let decay = 60.0 * settings.damping + if settings.uses("air_drag") { settings.air_drag } else { 0.0 };
    let message = format!("the hair loses its speed at only {decay:.2} per s, so it will swing for a long time");
    (decay < LEAST_DECAY).then(|| finding(Cause::Undamped, message, Some(("damping", 0.068))))
}

/// TressFX's measure of flicker, over the free guide points of every groom: the share of them whose second difference
/// between frames is over 1 mm.
#[derive(Clone, Debug, Default)]
pub struct JitterCheck {
    /// The free points in the last two frames.
    frames: [Vec<Vec3>; 2],
    counted: u64,
    jittering: u64,
    largest: f32,
}

impl JitterCheck {
    /// A point jitters if its second difference is over this, in m.
    pub const THRESHOLD: f32 = 1e-3;

    /// Takes one frame's reading. Call it after each update of a head that should be at rest.
    pub fn observe(&mut self, hair: &Hair) {
        let mut newest = Vec::new();
        let mut points = Vec::new();
        for groom in hair.grooms() {
            hair.write_guides(groom, hair.head.shown.position, &mut points);
            let free = points.iter().zip(hair.groom(groom).pinned()).filter(|(_, pinned)| !**pinned);
            newest.extend(free.map(|(&point, _)| Vec3::from(point)));
        }
        for ((&old, &middle), &new) in self.frames[0].iter().zip(&self.frames[1]).zip(&newest) {
            let jerk = ((new - middle) - (middle - old)).length();
            self.counted += 1;
            self.jittering += u64::from(jerk > Self::THRESHOLD);
            self.largest = self.largest.max(jerk);
        }
        self.frames = [std::mem::take(&mut self.frames[1]), newest];
    }

    /// The share of readings that jittered, from 0 to 1.
    pub fn share(&self) -> f64 {
        self.jittering as f64 / self.counted.max(1) as f64
    }

    /// The largest second difference, in m.
    pub fn largest(&self) -> f64 {
        self.largest.into()
    }
}
