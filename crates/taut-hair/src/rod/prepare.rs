//! Finds each rod's masses, stiffnesses and preloads.

use taut::Vec3;
use taut::internal::{LANES, Sym3};
use taut_scene::HairSettings;

use super::Segment;
use crate::batch::Batch;
use crate::step::EARTH;

/// `stiffness` is stated for a strand of this many segments, and scaled so that any number bends alike.
const USUAL_SEGMENTS: f64 = 15.0;
/// A style must stay stable at this share of its stiffness, or it would come back to rest too slowly.
const STABLE_SHARE: f64 = 0.5;
/// No segment counts as shorter than this share of the mean, so that a repeated point does no harm.
const LEAST_LENGTH: f64 = 1e-2;
/// The range of a joint's stiffness times h², in m², within which `f32` solves it safely.
const STIFFNESS_RANGE: (f64, f64) = (1e-14, 1e12);

/// One free segment, with the joint at its start. Loads are for a mean point mass of 1.
#[derive(Clone, Copy, Default)]
struct Link {
    along: Vec3<f64>,
    mass: f64,
    /// What a `stiffness` of 1 comes to.
    unit: f64,
    stiffness: f64,
    /// The weight that the style carries beyond the joint.
    weight: Vec3<f64>,
    preload: Vec3<f64>,
}

/// Sets up a batch for steps of `h`, at rest under gravity along `down`, and keeps its present shape. Returns the
/// number of strands that had to be stiffened to stand.
pub fn prepare(batch: &mut Batch, settings: &HairSettings, down: Vec3<f64>, h: f64) -> usize {
    batch.segments.resize(batch.points.len(), Segment::default());
    let mut links = Vec::new();
    let mut stiffened = 0;
    for lane in 0..LANES {
        links.clear();
        let places =
            batch.rest[batch.pins - 1..].windows(2).map(|two| two[1].place.lane(lane) - two[0].place.lane(lane));
        links.extend(places.map(|along| Link { along: along.to_f64(), ..Link::default() }));
        load(&mut links, settings, down * (settings.gravity * settings.preload));
        let extra = extra_stiffness(&links);
        stiffened += usize::from(extra > 0.0 && lane < batch.live);
        for (segment, link) in batch.segments[batch.pins..].iter_mut().zip(&links) {
            let stiffness = (link.stiffness + extra * link.unit) * h * h;
            segment.along.set_lane(lane, link.along.to_real());
            segment.mass.0[lane] = link.mass as f32;
            segment.stiffness.0[lane] = stiffness.clamp(STIFFNESS_RANGE.0, STIFFNESS_RANGE.1) as f32;
            segment.preload.set_lane(lane, (link.preload * (h * h)).to_real().flushed());
        }
    }
    stiffened
}

/// From the tip to the root: adds up what each joint carries. A joint stands for half of each segment beside it.
fn load(links: &mut [Link], settings: &HairSettings, gravity: Vec3<f64>) {
    let total = links.iter().map(|link| link.along.length()).sum::<f64>().max(1e-12);
    let mean = total / links.len() as f64;
    let count = links.len();
    let length = |link: Option<&Link>| link.map_or(0.0, |link| link.along.length().max(LEAST_LENGTH * mean));
    // E I over the mass of a unit length, for a round fibre.
    let rigidity = settings.youngs_modulus * settings.thickness * settings.thickness / (16.0 * settings.density);
    let mut mass = 0.0;
    let mut level_torque = 0.0;
    let mut preload = Vec3::default();
    let mut remaining = 0.0;
    for i in (0..count).rev() {
        let own = length(links.get(i));
        let span = 0.5 * (own + length(i.checked_sub(1).map(|before| &links[before])));
        links[i].mass = 0.5 * (own + length(links.get(i + 1))) / mean;
        let link = &mut links[i];
        mass += link.mass;
        remaining += own;
        level_torque += EARTH * mass * own;
        preload -= link.along.cross(gravity * mass);
        link.weight = gravity * mass;
        link.preload = preload;
        link.unit = level_torque * total / (USUAL_SEGMENTS * span);
        let taper = 1.0 + (settings.tip_stiffness - 1.0) * (1.0 - remaining / total).max(0.0);
        link.stiffness = if rigidity > 0.0 { rigidity / (span * mean) } else { settings.stiffness * taper * link.unit };
    }
}

/// A preloaded shape is in balance, but may be so as a pencil on its point is. Finds the least cure, by bisection.
fn extra_stiffness(links: &[Link]) -> f64 {
    const FIRST_TRY: f64 = 0.25;
    const DOUBLINGS: usize = 24;
    const HALVINGS: usize = 4;
    if is_stable(links, 0.0) {
        return 0.0;
    }
    let mut tries = std::iter::successors(Some(FIRST_TRY), |extra| Some(2.0 * extra)).take(DOUBLINGS);
    let mut enough = tries.find(|&extra| is_stable(links, extra)).unwrap_or(FIRST_TRY);
    let mut short = if enough > FIRST_TRY { 0.5 * enough } else { 0.0 };
    for _ in 0..HALVINGS {
        let middle = 0.5 * (short + enough);
        *if is_stable(links, middle) { &mut enough } else { &mut short } = middle;
    }
    enough
}

/// Whether the Hessian of the energy at rest is positive definite, by block elimination. A segment's weight adds
/// (W·e) I − (W eᵀ + e Wᵀ)/2 to its own block, and a joint couples two blocks by −k I − [P]×/2.
fn is_stable(links: &[Link], extra: f64) -> bool {
    let mut beyond = Sym3::from_diagonal(Vec3::default());
    for link in links.iter().rev().take_while(|link| link.weight != Vec3::default()) {
        let k = STABLE_SHARE * (link.stiffness + extra * link.unit);
        let w = link.weight;
        let e = link.along;
        let mixed = |i: usize, j: usize| -0.5 * (w[i] * e[j] + w[j] * e[i]);
        let diagonal = Vec3::splat(k + w.dot(e)) - w.scaled(e);
        let block = beyond + Sym3 { diagonal, xy: mixed(0, 1), xz: mixed(0, 2), yz: mixed(1, 2) };
        let inverse = block.inverse();
        if !(block.diagonal.x > 0.0
            && block.diagonal.x * block.diagonal.y > block.xy * block.xy
            && inverse.trace() > 0.0)
        {
            return false;
        }
        let rows = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| axis.to_f64() * k + axis.to_f64().cross(link.preload) * 0.5);
        beyond = Sym3::from_diagonal(Vec3::splat(k)) + Sym3::products(rows, rows.map(|row| inverse * row)).scaled(-1.0);
    }
    true
}
