//! The colliders around a pair, where they are at the start of a step or within one.

use super::{ContactScratch, Side};
use crate::cache::{Pair, Travel};
use crate::collision::broad::BroadPhase;
use crate::collision::narrow::{self, Moving, Patch, Search};
use crate::collision::shape::Kind;
use crate::dynamics::RigidBody;
use crate::math::Num;
use crate::model::{BodyKind, Ccd, Collider, LEAST_MOBILITY};
use crate::{Real, Vec3};

/// How far a pair may move before its manifolds are rebuilt, as a share of the thinner collider's half width.
const REUSE: Real = 0.02;
/// The step, in s, below which that share and the tolerance shrink with the step, so that errors do too.
pub const USUAL_STEP: Real = 1.0 / 60.0;
/// The least margin, as such a share. It exceeds `REUSE`, so no point can arrive unseen while a manifold is reused.
pub const RESTING_MARGIN: Real = 0.03;

/// How far a pair may move before the narrow phase looks at it again, in steps of `dt`.
#[inline(always)]
pub(super) fn reuse_distance(thickness: Real, dt: Real) -> Real {
    REUSE * thickness * (dt / USUAL_STEP).at_most(1.0)
}

pub struct Surroundings<'a, B> {
    /// Gives a body by its slot.
    pub body: B,
    pub colliders: &'a [Collider],
    pub broad: &'a BroadPhase,
    pub gravity: Vec3,
    /// The world's step.
    pub dt: Real,
    /// Whether the solver moves each point of contact with its body. Nothing can then be learnt from a sweep against a plane.
    pub follows_points: bool,
}

/// What the narrow phase was asked about a pair.
pub struct Query<'a> {
    pub sides: [Side<'a>; 2],
    pub moving: [Moving<'a>; 2],
    pub search: Search,
}

impl<'a, B: Fn(u32) -> RigidBody<'a>> Surroundings<'a, B> {
    #[inline(always)]
    pub fn side(&self, collider: u32) -> Side<'a> {
        let collider = &self.colliders[collider as usize];
        Side { body: (self.body)(collider.body), collider }
    }

    #[inline(always)]
    pub fn sides(&self, pair: &Pair) -> [Side<'a>; 2] {
        [
            Side { body: (self.body)(pair.bodies[0]), collider: &self.colliders[pair.colliders[0] as usize] },
            Side { body: (self.body)(pair.bodies[1]), collider: &self.colliders[pair.colliders[1] as usize] },
        ]
    }

    /// Leaves in the scratch the patches of a pair whose bodies travel `ahead` in the time `span`, and renews its slack.
    #[inline(always)]
    pub fn find_patches(
        &self,
        pair: &mut Pair,
        ahead: [&Travel; 2],
        span: Real,
        scratch: &mut ContactScratch,
    ) -> Query<'a> {
        let sides = self.sides(pair);
        let thickness = sides[0].collider.extent.thickness.at_most(sides[1].collider.extent.thickness);
        let travel = ahead[0].relative_to(ahead[1]);
        let search = self.search(sides, ahead, span, thickness);
        let origin = sides[0].body.state.position;
        let a = sides[0].moving(origin, ahead[0].shift * (1.0 / span), sides[0].body.state.angular);
        let b = sides[1].moving(origin, ahead[1].shift * (1.0 / span), sides[1].body.state.angular);
        let gap = narrow::find_patches(&a, &b, search, &mut pair.hint, &mut scratch.narrow, &mut scratch.patches);
        pair.slack = reuse_distance(thickness, self.dt);
        if scratch.patches.is_empty() {
            pair.slack = (gap - (search.margin - travel).at_least(0.0)).at_least(pair.slack);
        }
        if sides[0].body.model.locks.any() || sides[1].body.model.locks.any() {
            scratch.patches.retain(|patch| can_part(sides, patch));
        }
        Query { sides, moving: [a, b], search }
    }

    /// The margin covers the pair's relative travel, and what it would be if a third body stopped one of the two.
    #[inline(always)]
    fn search(&self, [a, b]: [Side; 2], ahead: [&Travel; 2], span: Real, thickness: Real) -> Search {
        let pull = |side: Side| side.body.acceleration(self.gravity).length_squared();
        let pull = pull(a).at_least(pull(b));
        let travel = ahead[0].relative_to(ahead[1]);
        let faster = ahead[0].shift.length_squared().at_least(ahead[1].shift.length_squared());
        let travel = if faster > thickness * thickness { travel.at_least(faster.sqrt()) } else { travel };
        let wanted = travel + pull.sqrt() * span * span;
        // Only a body that moves asks for a margin or a sweep.
        let asking = [a.body.model, b.body.model].into_iter().filter(|body| body.kind != BodyKind::Fixed);
        let sweep = asking.clone().any(|body| body.ccd == Ccd::Continuous);
        let least = asking.clone().fold(0.0, |sum, body| sum + body.properties.min_margin);
        let most = asking.fold(0.0, |sum, body| sum + body.properties.max_margin);
        let margin = if sweep { wanted } else { wanted.at_most(most) }.at_least(least);
        let sweep = sweep && !(self.follows_points && matches!(b.collider.shape.0, Kind::Plane));
        Search { dt: span, margin: margin + RESTING_MARGIN * thickness, sweep }
    }
}

/// Whether the bodies' locks let a patch push them apart. If not, nothing would bound its load, or the friction of that.
#[cold]
fn can_part([a, b]: [Side; 2], patch: &Patch) -> bool {
    let least = LEAST_MOBILITY * (a.body.model.inverse_mass + b.body.model.inverse_mass);
    patch.points().iter().any(|point| {
        let at = a.body.state.position + point.arm.to_f64();
        a.body.inverse_effective_mass(at, patch.normal) + b.body.inverse_effective_mass(at, patch.normal) > least
    })
}
