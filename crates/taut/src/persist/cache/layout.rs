//! What the dump of the cache holds, in order. Change it freely: the revision follows, and older dumps are dropped.

use taut_core::arena::Arena;
use taut_core::cache::*;
use taut_core::collision::broad::{BroadPhase, Record};
use taut_core::collision::bvh::Aabb;
use taut_core::collision::filter::LayerMask;
use taut_core::dynamics::flight::Compensation;
use taut_core::lanes::{Four, Lanes};
use taut_core::model::Role;
use taut_snapshot::Slots;

use super::codec::{Dump, digest, enums, layout_of, structs};
use crate::persist::{damaged, inconsistent};
use crate::{Error, Real, Softness, Vec3};

structs! {
    struct Cache {
        bodies, motions, histories, joints, pairs, manifolds, extras, active, awake_pairs, graph, broad, edited,
        breakable_joints, has_kept_pairs, siblings, window_clock
    }
    struct BodyCache { clearance, first_pair, drift, flying, edited, direct_steps, loaded_steps, stiffening, stiffens_heap, compensation }
    struct Compensation { position, velocity, momentum }
    struct Motion { past, ahead, stale, refitted, awake, searcher }
    struct Drift { windows }
    struct WindowClock { elapsed, lengths }
    struct Travel { shift, swing }
    struct IslandHistory { next_estimate, estimated_bodies, next_attempt, next_in_joint_space, next_softening, hold, next_trial, failures, halvings, joint_space_halvings, gained, lost, false_work, overlap }
    struct JointCache { forces, drive_forces, graph_index, colour }

    struct Pair {
        colliders, bodies, slack, first_manifold, hint, awake_index, next, previous, role, muted, new, touching;
        deferred: false
    }
    struct Role { sensor, reports, editable }
    struct ContactFrame<Real> { normal, tangent, along, across }
    struct Arms<Real> { a, b, twist, push_speed }
    struct Offsets<Real> { x, y }
    struct Points<Real> { separation, force }
    struct FrictionForces<Real> { force, roll_x, roll_y, mean }
    struct Extras { restitution, threshold, rolling, spinning, slip, softness }
    struct Softness { frequency, damping_ratio }

    struct ActiveSet { dynamic, kinematic, indices }
    struct Graph { constraints, colours; changed: true }
    struct Constraint { slot, bodies, colour, class }

    struct Record { fat, before, fixed, mask }
    struct LayerMask { member_of, collides_with }
    struct Aabb { low, high }

    struct Slots { generations, free }
    for<T> struct Arena<T> { items, generations, free }
    for<T> struct Vec3<T> { x, y, z }
}

enums! {
    enum Class { 0 Ball, 1 Joint, 2 Relation, 3 Contact, 4 RichContact, 5 Point }
}

/// Dumps a manifold's rows as the records that they hold, so that the revision follows those too.
macro_rules! manifold {
    ($($row:ident: $record:ident),*; $($field:ident),*) => {
        impl Dump for Manifold {
            const LAYOUT: u64 = digest(
                stringify!($($row,)* $($field),*),
                &[$($record::<Real>::LAYOUT,)* $(layout_of(|manifold: &Self| &manifold.$field)),*],
            );

            fn put(&self, out: &mut Vec<u8>) {
                $(self.$row.unpack::<$record<Real>>().put(out);)*
                $(self.$field.put(out);)*
            }

            fn take(from: &mut &[u8]) -> Result<Self, Error> {
                Ok(Self { $($row: Lanes::pack($record::<Real>::take(from)?),)* $($field: Dump::take(from)?),* })
            }
        }
    };
}

manifold! {
    frame: ContactFrame, arms: Arms, offsets: Offsets, points: Points, friction: FrictionForces;
    loads, pair, next, graph_index, part, count, colour, rich
}

impl Dump for Four<Real> {
    const LAYOUT: u64 = <[Real; 4]>::LAYOUT;

    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
    }

    fn take(from: &mut &[u8]) -> Result<Self, Error> {
        Dump::take(from).map(Self)
    }
}

/// The trees are built again, since no result depends on their shape.
impl Dump for BroadPhase {
    const LAYOUT: u64 = Vec::<Option<Record>>::LAYOUT;

    fn put(&self, out: &mut Vec<u8>) {
        self.items().len().put(out);
        self.items().for_each(|item| self.record(item).put(out));
    }

    fn take(from: &mut &[u8]) -> Result<Self, Error> {
        let records = Vec::<Option<Record>>::take(from)?;
        let is_finite = |bounds: &Aabb| {
            bounds.contains(bounds) && bounds.low.iter().chain(&bounds.high).all(|side| side.is_finite())
        };
        let is_sound = |record: &Record| {
            is_finite(&record.fat) && record.before.is_none_or(|before| before == Aabb::EMPTY || is_finite(&before))
        };
        if !records.iter().flatten().all(is_sound) {
            return Err(inconsistent("a collider's box is not finite"));
        }
        Ok(Self::from_records(&records))
    }
}
