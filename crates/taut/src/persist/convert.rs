//! The values that have a twin in the durable form.

use taut_core::model::{Motor, Slides, Turns};
use taut_core::state::LastStep;
use taut_snapshot::{self as form, Number};

use crate::{
    Axis, BodyId, BodyKind, BrokenJoint, Ccd, ColliderId, Combine, ContactPoint, Error, Filter, Hit, JointId, Material,
    Pose, Quat, Real, Softness, Solver, Stiffness, Vec3,
};

/// Neither way checks anything, and there and back keeps every bit.
pub(crate) trait Durable {
    type Form;
    fn store(&self) -> Self::Form;
    fn load(form: &Self::Form) -> Self;
}

/// Pairs structs field by field, or enums variant by variant. Whatever either side leaves out does not compile.
macro_rules! mirror {
    ($(struct $type:ty = $form:ident { $($field:ident $(= $stored:ident)?),* $(,)? })*) => {$(
        $crate::persist::mirror!(@fields $type, $form, $($field [$($stored)? $field])*);
    )*};
    (@fields $type:ty, $form:ident, $($field:ident [$stored:ident $($unused:ident)?])*) => {
        impl $crate::persist::Durable for $type {
            type Form = taut_snapshot::$form;

            fn store(&self) -> Self::Form {
                taut_snapshot::$form { $($stored: $crate::persist::Durable::store(&self.$field)),* }
            }

            fn load(form: &Self::Form) -> Self {
                Self { $($field: $crate::persist::Durable::load(&form.$stored)),* }
            }
        }
    };
    ($(enum $type:ident { $($variant:ident),* })*) => {$(
        impl Durable for $type {
            type Form = form::$type;

            fn store(&self) -> Self::Form {
                match self { $(Self::$variant => form::$type::$variant),* }
            }

            fn load(form: &Self::Form) -> Self {
                match form { $(form::$type::$variant => Self::$variant),* }
            }
        }
    )*};
}

pub(crate) use mirror;

mirror! {
    struct BodyId = Id { slot, generation }
    struct ColliderId = Id { slot, generation }
    struct JointId = Id { slot, generation }
    struct Pose = Pose { position, rotation }
    struct Softness = Softness { frequency, damping_ratio }
    struct LastStep = LastStep { dt, eased_substep }
    struct Filter = Filter { member_of, collides_with, either_way }
    struct Material = Material {
        friction, restitution, restitution_threshold, friction_combine, restitution_combine, rolling_resistance,
        spinning_resistance, grain = friction_along, surface_velocity, surface_spin, softness, friction_priority,
        slippery
    }
    struct ContactPoint = ReportedPoint { position, separation, force }
    struct BrokenJoint = BrokenJoint { id, bodies, user_data, position, force, torque }
    struct Hit = Hit { collider, body, piece, distance, point, normal }
}

mirror! {
    enum Solver { Auto, Iterative, Direct }
    enum BodyKind { Dynamic, Kinematic, Fixed }
    enum Ccd { Continuous, Passive, Discrete }
    enum Combine { Average, GeometricMean, Min, Multiply, Max, Sum }
    enum Axis { X, Y, Z, AboutX, AboutY, AboutZ }
    enum Slides { World, Frame, Distance, Screw }
    enum Turns { Cardan, Cone, Vector }
}

/// Pairs a type with its twin by an expression for each way.
macro_rules! twins {
    ($([$($generics:tt)*] $type:ty = $form:ty, |$value:ident| $store:expr, |$stored:ident| $load:expr;)*) => {$(
        impl<$($generics)*> Durable for $type {
            type Form = $form;

            #[inline]
            fn store(&self) -> Self::Form {
                let $value = self;
                $store
            }

            #[inline]
            fn load($stored: &Self::Form) -> Self {
                $load
            }
        }
    )*};
}

twins! {
    [] bool = bool, |flag| *flag, |flag| *flag;
    [] u32 = u32, |number| *number, |number| *number;
    [] u64 = u64, |number| *number, |number| *number;
    [] i32 = i32, |number| *number, |number| *number;
    [] f32 = Number, |number| Number((*number).into()), |number| number.0 as f32;
    [] f64 = Number, |number| Number(*number), |number| number.0;
    [T: Durable] Vec3<T> = [T::Form; 3],
        |v| [&v.x, &v.y, &v.z].map(T::store),
        |v| Self { x: T::load(&v[0]), y: T::load(&v[1]), z: T::load(&v[2]) };
    [] Quat = form::Rotation,
        |q| [q.w, q.x, q.y, q.z].store(),
        |q| Self { w: Real::load(&q[0]), x: Real::load(&q[1]), y: Real::load(&q[2]), z: Real::load(&q[3]) };
    [T: Durable] Option<T> = Option<T::Form>, |value| value.as_ref().map(T::store), |value| value.as_ref().map(T::load);
    [T: Durable] Vec<T> = Vec<T::Form>,
        |items| items.iter().map(T::store).collect(),
        |items| items.iter().map(T::load).collect();
    [T: Durable, const N: usize] [T; N] = [T::Form; N],
        |items| items.each_ref().map(T::store),
        |items| items.each_ref().map(T::load);
    [A: Durable, B: Durable] (A, B) = (A::Form, B::Form),
        |pair| (pair.0.store(), pair.1.store()),
        |pair| (A::load(&pair.0), B::load(&pair.1));
}

impl Durable for Motor {
    type Form = Option<form::Motor>;

    fn store(&self) -> Self::Form {
        match self {
            Self::Off => None,
            Self::Velocity(target) => Some(form::Motor::Velocity(target.store())),
            Self::Position(target) => Some(form::Motor::Position(target.store())),
            Self::Force(force) => Some(form::Motor::Force(force.store())),
        }
    }

    fn load(form: &Self::Form) -> Self {
        match form {
            None => Self::Off,
            Some(form::Motor::Velocity(target)) => Self::Velocity(Real::load(target)),
            Some(form::Motor::Position(target)) => Self::Position(Real::load(target)),
            Some(form::Motor::Force(force)) => Self::Force(Real::load(force)),
        }
    }
}

impl Durable for Stiffness {
    type Form = form::Stiffness;

    fn store(&self) -> Self::Form {
        match self {
            Self::Tuned(softness) => form::Stiffness::Tuned(softness.store()),
            Self::Physical { stiffness, damping } => form::Stiffness::Physical(stiffness.store(), damping.store()),
        }
    }

    fn load(form: &Self::Form) -> Self {
        match form {
            form::Stiffness::Tuned(softness) => Self::Tuned(Softness::load(softness)),
            form::Stiffness::Physical(stiffness, damping) => {
                Self::Physical { stiffness: Real::load(stiffness), damping: Real::load(damping) }
            }
        }
    }
}

/// Checks a stored rotation or direction by its squared length. Normalising it again would change its bits.
pub(crate) fn check_unit(field: &str, length_squared: Real) -> Result<(), Error> {
    if (length_squared - 1.0).abs() < 1e-3 {
        return Ok(());
    }
    let length = format!("of length {}", length_squared.sqrt());
    Err(Error::invalid(field, length, "it must be 1, so load a copy that is not damaged"))
}
