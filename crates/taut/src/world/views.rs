//! Reads bodies, colliders and joints.

use taut_core::constraint::breaking;
use taut_core::constraint::coordinates::{self, Coordinate};
use taut_core::dynamics::RigidBody;
use taut_core::model::Collider;
use taut_core::state::BodyState;

use super::World;
use crate::{
    Axis, BodyId, BodyKind, ColliderId, Drive, Error, Filter, JointId, Mass, Material, Pose, Quat, Real, Shape, Vec3,
};

macro_rules! view {
    ($(#[$doc:meta])* $view:ident, $id:ident, $arena:ident, $set_user_data:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $view<'a> {
            world: &'a World,
            slot: u32,
        }

        impl $view<'_> {
            /// Its id.
            pub fn id(&self) -> $id {
                $id::at(&self.world.model.$arena, self.slot)
            }

            /// The number of your own that is attached to it.
            pub fn user_data(&self) -> u64 {
                self.world.model.$arena[self.slot].user_data
            }
        }

        impl World {
            #[doc = concat!("Changes the number that [`", stringify!($view), "::user_data`] gives.")]
            pub fn $set_user_data(&mut self, id: $id, user_data: u64) -> Result<(), Error> {
                let slot = id.find(&self.model.$arena)?;
                self.model.$arena[slot].user_data = user_data;
                Ok(())
            }
        }

        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}", self.id())
            }
        }
    };
}

view!(
    /// A body, for reading.
    BodyRef, BodyId, bodies, set_user_data
);
view!(
    /// A collider, for reading.
    ColliderRef, ColliderId, colliders, set_collider_user_data
);
view!(
    /// A joint, for reading.
    JointRef, JointId, joints, set_joint_user_data
);

impl World {
    /// Reads a body.
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef { world: self, slot: id.find(&self.model.bodies)? })
    }

    /// Reads a collider.
    pub fn collider(&self, id: ColliderId) -> Result<ColliderRef<'_>, Error> {
        Ok(ColliderRef { world: self, slot: id.find(&self.model.colliders)? })
    }

    /// Reads a joint.
    pub fn joint(&self, id: JointId) -> Result<JointRef<'_>, Error> {
        Ok(JointRef { world: self, slot: id.find(&self.model.joints)? })
    }

    /// Every body that was added, in the order of their indices.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.model.bodies.slots().skip(1).map(|slot| BodyRef { world: self, slot })
    }

    /// Every collider, in the order of their indices.
    pub fn colliders(&self) -> impl Iterator<Item = ColliderRef<'_>> {
        self.model.colliders.slots().map(|slot| ColliderRef { world: self, slot })
    }

    /// Every joint, in the order of their indices.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.model.joints.slots().map(|slot| JointRef { world: self, slot })
    }

    /// The number of bodies that were added and not removed.
    pub fn body_count(&self) -> usize {
        self.model.bodies.len() - 1
    }

    pub(crate) fn joint_coordinate(&self, slot: u32, axis: Axis) -> Coordinate<f64> {
        let joint = &self.model.joints[slot];
        let poses = [0, 1].map(|side| self.rigid(joint.bodies[side]).state.inertial_pose());
        coordinates::measure_one(joint, poses, self.state.joints[slot as usize].turns_f64(), axis)
    }

    /// The mean force on a joint's second body, and the torque about its anchor.
    pub(crate) fn joint_load(&self, slot: u32) -> (Vec3, Vec3) {
        let joint = &self.model.joints[slot];
        let state = &self.state.joints[slot as usize];
        let poses = [0, 1].map(|side| self.rigid(joint.bodies[side]).state.inertial_pose());
        let [force, torque] = breaking::wrench(joint, poses, state.turns_f64(), state.loads.map(|load| load as f64));
        (force.to_real(), torque.to_real())
    }
}

impl<'a> BodyRef<'a> {
    fn rigid(&self) -> RigidBody<'a> {
        self.world.rigid(self.slot)
    }

    fn state(&self) -> &'a BodyState {
        &self.world.state.bodies[self.slot as usize]
    }

    /// What moves it.
    pub fn kind(&self) -> BodyKind {
        self.rigid().model.kind
    }

    /// Its own [tolerance](crate::BodyDef::tolerance), if it has one.
    pub fn tolerance(&self) -> Option<Real> {
        self.rigid().model.properties.tolerance
    }

    /// Its own [work budget](crate::BodyDef::work_budget), if it has one.
    pub fn work_budget(&self) -> Option<u32> {
        self.rigid().model.properties.work_budget
    }

    /// Its frame in the world.
    pub fn pose(&self) -> Pose<f64> {
        self.rigid().pose()
    }

    /// The origin of its frame in the world, in m.
    pub fn position(&self) -> Vec3<f64> {
        self.pose().position
    }

    /// Its attitude.
    pub fn rotation(&self) -> Quat {
        self.pose().rotation.to_real()
    }

    /// Its centre of mass in the world, in m. For a body that is not dynamic, its origin.
    pub fn center_of_mass(&self) -> Vec3<f64> {
        self.state().position
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn linear_velocity(&self) -> Vec3 {
        self.state().linear
    }

    /// Its spin, in rad/s along the world's axes.
    pub fn angular_velocity(&self) -> Vec3 {
        self.state().angular
    }

    /// The velocity, in m/s, of its material at a point of the world.
    pub fn velocity_at(&self, point: impl Into<Vec3<f64>>) -> Vec3 {
        self.state().velocity_at(point.into())
    }

    /// The mass that it has while it is dynamic.
    pub fn mass(&self) -> Mass {
        self.world.mass_of(self.slot)
    }

    /// About its centre of mass, in kg·m²/s along the world's axes. Zero unless it is dynamic.
    pub fn angular_momentum(&self) -> Vec3 {
        let RigidBody { model, state } = self.rigid();
        state.rotation.rotate(state.rotation.unrotate(state.angular).scaled(model.inertia()))
    }

    /// In J. Zero unless it is dynamic.
    pub fn kinetic_energy(&self) -> Real {
        let RigidBody { model, state } = self.rigid();
        let moving = if model.is_dynamic() { state.linear.length_squared() / model.inverse_mass } else { 0.0 };
        0.5 * (moving + self.angular_momentum().dot(state.angular))
    }

    /// Whether it is a dynamic body that is asleep.
    pub fn is_asleep(&self) -> bool {
        self.state().is_asleep()
    }

    /// Whether it has [diverged](crate::Event::Diverged), and takes no part in the simulation.
    pub fn has_diverged(&self) -> bool {
        self.state().diverged
    }

    /// Its colliders, the newest first.
    pub fn colliders(&self) -> impl Iterator<Item = ColliderRef<'a>> + use<'a> {
        let world = self.world;
        world.model.colliders_of(self.slot).map(move |slot| ColliderRef { world, slot })
    }

    /// Its joints.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'a>> + use<'a> {
        let world = self.world;
        world.model.joints_of[self.slot as usize].iter().map(move |&slot| JointRef { world, slot })
    }
}

impl<'a> ColliderRef<'a> {
    fn record(&self) -> &'a Collider {
        &self.world.model.colliders[self.slot]
    }

    /// The body that it is attached to.
    pub fn body(&self) -> BodyId {
        self.world.body_id(self.record().body)
    }

    /// Its shape.
    pub fn shape(&self) -> &'a Shape {
        &self.record().shape
    }

    /// Its frame in the world.
    pub fn pose(&self) -> Pose<f64> {
        self.world.rigid(self.record().body).state.inertial_pose() * self.record().local.to_f64()
    }

    /// Its frame within its body's.
    pub fn local_pose(&self) -> Pose {
        self.record().properties.pose
    }

    /// Its surface.
    pub fn material(&self) -> Material {
        self.record().properties.material
    }

    /// What it touches.
    pub fn filter(&self) -> Filter {
        self.record().properties.filter
    }

    /// Whether it is a sensor.
    pub fn is_sensor(&self) -> bool {
        self.record().properties.role.sensor
    }
}

impl<'a> JointRef<'a> {
    /// The two bodies that it joins, or the two to four of a coupling, an area or a volume.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + use<'a> {
        let world = self.world;
        world.model.joints[self.slot].body_slots().map(move |slot| world.body_id(slot))
    }

    /// Its frames on the first and second bodies, in the world.
    pub fn frames(&self) -> [Pose<f64>; 2] {
        let joint = &self.world.model.joints[self.slot];
        let frame = |side: usize| Pose::new(joint.anchors[side], joint.attitudes[side].to_f64());
        [0, 1].map(|side| self.world.rigid(joint.bodies[side]).state.inertial_pose() * frame(side))
    }

    /// An axis's position: in m, or in rad counted on past a full turn.
    pub fn position(&self, axis: Axis) -> f64 {
        self.world.joint_coordinate(self.slot, axis).value
    }

    /// An axis's velocity, in m/s or rad/s.
    pub fn velocity(&self, axis: Axis) -> Real {
        self.position_and_velocity(axis).1
    }

    /// Both, for the cost of one.
    pub(crate) fn position_and_velocity(&self, axis: Axis) -> (f64, Real) {
        let row = self.world.joint_coordinate(self.slot, axis);
        let [a, b] = [0, 1].map(|side| self.world.rigid(self.world.model.joints[self.slot].bodies[side]).state);
        (row.value, row.rate(a, b) as Real)
    }

    /// The mean force or torque along a free axis over the last step, from all that acts on it, in N or N·m.
    pub fn effort(&self, axis: Axis) -> Real {
        self.world.state.joints[self.slot as usize].loads[axis as usize]
    }

    /// The mean force on the second body over the last step, in N along the world's axes. For a coupling, an area or a
    /// volume, x is the force conjugate to its equation.
    pub fn force(&self) -> Vec3 {
        self.world.joint_load(self.slot).0
    }

    /// The mean torque on the second body about the joint over the last step, in N·m along the world's axes.
    pub fn torque(&self) -> Vec3 {
        self.world.joint_load(self.slot).1
    }

    /// What acts on an axis.
    pub fn drive(&self, axis: Axis) -> Drive {
        *self.world.model.joints[self.slot].drive(axis as usize)
    }
}
