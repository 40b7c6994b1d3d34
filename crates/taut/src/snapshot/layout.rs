//! What a snapshot's bytes hold, in order. A change here is a new version of the format.

use super::codec::{Reader, Stored, Writer, enums, structs};
use crate::world::Work;
use crate::*;
use taut_core::cache::*;
use taut_core::collision::broad::{BroadPhase, Record};
use taut_core::collision::bvh::Aabb;
use taut_core::collision::filter::LayerMask;
use taut_core::collision::shape::Extent;
use taut_core::dynamics::flight::Compensation;
use taut_core::lanes::Lanes;
use taut_core::math::Sym3;
use taut_core::model::*;
use taut_core::state::*;

structs! {
    World { model, state, cache, pending, events; report: StepReport::default(), work: Work::new(0) }
    Model { settings, bodies, colliders, joints, joints_of }
    State { bodies, joints, sleeping_islands, last_step }
    Cache {
        bodies, motions, histories, joints, pairs, manifolds, extras, active, awake_pairs, graph, broad, edited,
        breakable_joints
    }
    LastStep { dt, eased_substep }
    Settings {
        gravity, substeps, iterations, solver, sleep, contact_softness, joint_softness;
        threads: 0, baseline_vectors: false
    }
    ActiveSet { dynamic, kinematic, indices }
    Graph { constraints, colours; changed: true }
    Constraint { slot, bodies, colour, class }

    Body {
        inverse_mass, inverse_inertia, gravity_scale, reach, swing, thickness, first_collider, kind, ccd, can_sleep,
        properties, user_data
    }
    BodyState { position, rotation, linear, angular, force, torque, rest_time, sleeping_island, diverged }
    BodyCache { clearance, first_pair, flying, edited, direct_steps, tension, compensation }
    Compensation { position, velocity, momentum }
    BodyProperties { frame, linear_damping, angular_damping, min_margin, max_margin, group, locked_rotation, given_mass }
    Mass { total, center, inertia }
    Motion { past, ahead, stale, refitted, awake }
    Travel { shift, swing }
    IslandHistory { next_estimate, estimated_bodies, erring_steps, next_attempt }

    Collider { shape, extent, local, body, next, properties, user_data }
    ColliderProperties { filter, role, material, pose, density }
    Extent { reach, swing, thickness, centre }
    Filter { member_of, collides_with, either_way }
    Role { sensor, reports, editable }
    Material {
        friction, restitution, restitution_threshold, friction_combine, restitution_combine, rolling_resistance,
        spinning_resistance, grain, surface_velocity, softness
    }
    Record { fat, before, fixed, mask }
    LayerMask { member_of, collides_with }
    Aabb { low, high }

    Joint {
        anchors, bodies, softness, layout, attitudes, pitch, fixed_axes, collide, break_force, break_torque, drives,
        relation, user_data
    }
    JointState { loads, turns, coupled }
    JointCache { forces, drive_forces, tension, graph_index, colour }
    Layout { slides, turns, locked, driven }
    Drive { lower, upper, motor, max_force, max_speed, servo, spring, damping, friction }
    Softness { frequency, damping_ratio }

    Pair { colliders, bodies, slack, first_manifold, hint, awake_index, next, previous, role, muted, new, touching; deferred: false }
    Manifold { frame, arms, offsets, points, friction, loads, pair, next, graph_index, part, count, colour, rich }
    Extras { restitution, threshold, rolling, spinning, slip, softness }
    Contact { colliders, bodies, normal, points, count }
    ContactPoint { position, separation, force }

    Hit { collider, body, piece, distance, point, normal }

    BodyId { slot, generation }
    ColliderId { slot, generation }
    JointId { slot, generation }
    Vec3<f32> { x, y, z }
    Vec3<f64> { x, y, z }
    Quat { w, x, y, z }
    Pose { position, rotation }
    Sym3<f64> { diagonal, xy, xz, yz }
}

enums! {
    Solver { 0 Auto, 1 Iterative, 2 Direct }
    Class { 0 Ball, 1 Joint, 2 Relation, 3 Contact, 4 RichContact, 5 Point }
    BodyKind { 0 Dynamic, 1 Kinematic, 2 Fixed }
    Ccd { 0 Continuous, 1 Passive, 2 Discrete }
    Combine { 0 Average, 1 GeometricMean, 2 Min, 3 Multiply, 4 Max }
    Axis { 0 X, 1 Y, 2 Z, 3 AboutX, 4 AboutY, 5 AboutZ }
    Slides { 0 World, 1 Frame, 2 Distance, 3 Screw }
    Turns { 0 Cardan, 1 Cone, 2 Vector }
    Motor { 0 Off, 1 Velocity(target), 2 Position(target), 3 Force(force) }
    Stiffness { 0 Tuned(softness), 1 Physical { stiffness, damping } }
    Relation { 0 Coupling { axes, ratio, offset }, 1 Area { rest }, 2 Volume { rest } }
    Event {
        0 ContactBegan(contact), 1 ContactEnded(pair), 2 SensorEntered(pair), 3 SensorExited(pair), 4 FellAsleep(body),
        5 Woke(body), 6 JointBroke(joint), 7 Diverged(body)
    }
}

impl Stored for Lanes {
    fn put(&self, out: &mut Writer) {
        out.bytes.extend_from_slice(self.0.map(Real::to_le_bytes).as_flattened());
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        Stored::take(from).map(Self)
    }
}

/// The trees are built again, since no result depends on their shape.
impl Stored for BroadPhase {
    fn put(&self, out: &mut Writer) {
        self.items().len().put(out);
        self.items().for_each(|item| self.record(item).put(out));
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        let records = Vec::<Option<Record>>::take(from)?;
        let sound = |bounds: &Aabb| {
            bounds.contains(bounds) && bounds.low.iter().chain(&bounds.high).all(|side| side.is_finite())
        };
        if !records.iter().flatten().all(|record| {
            sound(&record.fat) && record.before.is_none_or(|before| before == Aabb::EMPTY || sound(&before))
        }) {
            return Err(super::damaged("inconsistent: a collider's box is not finite"));
        }
        Ok(Self::from_records(&records))
    }
}
