//! Measures a joint's six coordinates and their Jacobians. Both solvers, and the reports, use this one statement of them.

use std::f64::consts::TAU;

use crate::math::{Mat3, Num, atan2};
use crate::model::{Axis, Joint, Layout, Slides, Turns};
use crate::state::BodyState;
use crate::{Pose, Quat, Vec3};

/// A joint's frame on one body, along the world's axes.
#[derive(Clone, Copy)]
pub struct JointFrame<T> {
    /// From the centre of mass.
    pub arm: Vec3<T>,
    pub attitude: Quat<T>,
}

/// A coordinate, whose rate is `linear · (vB − vA) + on_b · ωB − on_a · ωA`.
#[derive(Clone, Copy, Default)]
pub struct Coordinate<T> {
    pub value: T,
    pub linear: Vec3<T>,
    pub on_a: Vec3<T>,
    pub on_b: Vec3<T>,
}

impl Coordinate<f64> {
    /// Its rate, given the states of the joint's two bodies.
    pub fn rate(&self, a: &BodyState, b: &BodyState) -> f64 {
        let sliding = self.linear.dot((b.linear - a.linear).to_f64());
        sliding + self.on_b.dot(b.angular.to_f64()) - self.on_a.dot(a.angular.to_f64())
    }
}

crate::lanes::load_and_store!(Coordinate: value, linear, on_a, on_b);

/// 1 / (I + m |arm × axis|²): one body's inverse inertia in a turn about its joint. `own` is 1 / I, and `sliding` is 1 / m for the
/// two bodies together. A locked turn's stiffness follows this, or a small body on a long arm would droop.
#[inline(always)]
pub fn inverse_inertia_about_joint<T: Num>(own: T, sliding: T, arm: Vec3<T>, axis: Vec3<T>) -> T {
    own * sliding * (sliding + own * arm.cross(axis).length_squared()).reciprocal_or_zero()
}

/// A joint's coordinates, given the inertial frames of its two bodies and turns that they were recently near.
pub fn measure(joint: &Joint, poses: [Pose<f64>; 2], near: [f64; 3]) -> [Coordinate<f64>; 6] {
    measure_inline(joint, poses, near)
}

/// One of those. A hinge's costs a third as much, since the compiler drops what the others need.
pub fn measure_one(joint: &Joint, poses: [Pose<f64>; 2], near: [f64; 3], axis: Axis) -> Coordinate<f64> {
    match axis {
        Axis::AboutZ => measure_inline(joint, poses, near)[Axis::AboutZ as usize],
        _ => measure(joint, poses, near)[axis as usize],
    }
}

#[inline(always)]
fn measure_inline(joint: &Joint, poses: [Pose<f64>; 2], near: [f64; 3]) -> [Coordinate<f64>; 6] {
    let frame = |side: usize| JointFrame {
        arm: poses[side].rotation.rotate(joint.anchors[side]),
        attitude: poses[side].rotation * joint.attitudes[side].to_f64(),
    };
    let (a, b) = (frame(0), frame(1));
    let gap = (poses[1].position - poses[0].position) + (b.arm - a.arm);
    coordinates(joint.layout, a, b, gap, joint.parameter() as f64, near)
}

/// `gap` runs from the first frame's origin to the second's. Turns are counted on from those in `near`.
/// `parameter` is [`Joint::parameter`].
#[inline(always)]
pub fn coordinates<T: Num>(
    layout: Layout,
    a: JointFrame<T>,
    b: JointFrame<T>,
    gap: Vec3<T>,
    parameter: T,
    near: [T; 3],
) -> [Coordinate<T>; 6] {
    let zero = gap.x.zero();
    let one = gap.x.constant(1.0);
    let axes = Mat3::from_rotation(a.attitude);
    let (directions, arm_a) = match layout.slides {
        Slides::World => ([Vec3::new(one, zero, zero), Vec3::new(zero, one, zero), Vec3::new(zero, zero, one)], a.arm),
        // The first frame's axes turn with it, so its lever reaches to the second origin.
        Slides::Frame | Slides::Screw => (axes.columns(), a.arm + gap),
        Slides::Distance => {
            let along = Vec3::select(gap.length_squared().above(one.constant(1e-24)), gap.normalized(), axes.z);
            ([Vec3::splat(zero), Vec3::splat(zero), along], a.arm)
        }
    };
    let [about_x, about_y, about_z] = match layout.turns {
        Turns::Cardan => cardan(axes, Mat3::from_rotation(b.attitude), near),
        Turns::Cone => cone(a.attitude, b.attitude, axes, parameter, near[2]),
        Turns::Vector => {
            let vector = (a.attitude.inverse() * b.attitude).to_rotation_vector();
            [turn(vector.x, axes.x), turn(vector.y, axes.y), turn(vector.z, axes.z)]
        }
    };
    let mut z = slide(directions[2], gap, arm_a, b.arm);
    if layout.slides == Slides::Screw {
        z.value -= parameter * about_z.value;
        z.on_a -= about_z.on_a * parameter;
        z.on_b -= about_z.on_b * parameter;
    }
    [slide(directions[0], gap, arm_a, b.arm), slide(directions[1], gap, arm_a, b.arm), z, about_x, about_y, about_z]
}

/// C = d · gap.
#[inline(always)]
fn slide<T: Num>(direction: Vec3<T>, gap: Vec3<T>, arm_a: Vec3<T>, arm_b: Vec3<T>) -> Coordinate<T> {
    Coordinate {
        value: direction.dot(gap),
        linear: direction,
        on_a: arm_a.cross(direction),
        on_b: arm_b.cross(direction),
    }
}

#[inline(always)]
fn turn<T: Num>(value: T, axis: Vec3<T>) -> Coordinate<T> {
    Coordinate { value, linear: Vec3::splat(value.zero()), on_a: axis, on_b: axis }
}

/// B = A·Rz(γ)·Ry(β)·Rx(α), so ωB − ωA = γ' az + β' n + α' bx, with n along az × bx. The rows are the dual basis.
#[inline(always)]
fn cardan<T: Num>(a: Mat3<T>, b: Mat3<T>, near: [T; 3]) -> [Coordinate<T>; 3] {
    let lean = a.z.dot(b.x);
    let across = a.z.cross(b.x);
    // The floor keeps the rows finite at the singularity.
    let cosine = across.length().at_least(lean.constant(1e-2));
    let secant = lean.constant(1.0) / cosine;
    [
        turn(count_on(atan2(a.z.dot(b.y), a.z.dot(b.z)), near[0]), (b.x - a.z * lean) * (secant * secant)),
        turn(atan2(-lean, cosine), across * secant),
        turn(count_on(atan2(a.y.dot(b.x), a.x.dot(b.x)), near[2]), (a.z - b.x * lean) * (secant * secant)),
    ]
}

/// swing = acos(az · bz). With q = A⁻¹B, twist = 2 atan(qz / qw), whose rate is (az + bz) · ω / (1 + az · bz).
///
/// An elliptical cone measures g θ, where θ is that swing and g = √(1 + ovality sin² φ) for a swing about an axis n that is φ
/// from ax. So one limit bounds it to an ellipse. The rate of φ is (bz × n) · ω / sin θ.
#[inline(always)]
fn cone<T: Num>(a: Quat<T>, b: Quat<T>, axes: Mat3<T>, ovality: T, near: T) -> [Coordinate<T>; 3] {
    let az = axes.z;
    let bz = Mat3::from_rotation(b).z;
    let between = a.inverse() * b;
    let cosine = az.dot(bz);
    let across = az.cross(bz);
    let twist_axis = (az + bz) / (cosine + near.constant(1.0)).at_least(near.constant(1e-2));
    let swing = atan2(across.length(), cosine);
    let axis = across.normalized();
    let sine = axis.dot(axes.y);
    let stretch = (near.constant(1.0) + ovality * sine * sine).sqrt();
    // θ g' / sin θ. The floor keeps it finite where the two z axes are in line.
    let slope = swing * ovality * sine * axis.dot(axes.x) / (stretch * across.length().at_least(near.constant(1e-4)));
    [
        turn(swing * stretch, axis * stretch + bz.cross(axis) * slope),
        turn(near.zero(), Vec3::splat(near.zero())),
        turn(count_on(atan2(between.z, between.w).times(2.0), near), twist_axis),
    ]
}

/// The angle, plus the whole turns that bring it nearest to `near`.
#[inline(always)]
fn count_on<T: Num>(angle: T, near: T) -> T {
    // Adding and removing this leaves no bits below the units, which rounds alike on every CPU.
    let shift = angle.constant(if T::DOUBLE { 6_755_399_441_055_744.0 } else { 12_582_912.0 });
    angle + (((near - angle).times(1.0 / TAU) + shift) - shift).times(TAU)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_the_derivatives_of_the_values() {
        let v = Vec3::<f64>::new;
        let velocities = [v(0.3, -0.2, 0.9), v(-0.7, 0.4, 0.1)];
        let spins = [v(0.5, 1.1, -0.6), v(-0.9, 0.2, 0.8)];
        let modes = [(Slides::World, Turns::Cardan), (Slides::Screw, Turns::Cardan), (Slides::Distance, Turns::Cone)];
        for (slides, turns) in modes {
            let at = |t: f64| {
                let [a, b] = [(0, v(0.2, 0.1, -0.4)), (1, v(-0.3, 0.6, 0.5))].map(|(side, start)| {
                    let attitude = Quat::from_rotation_vector(spins[side] * t) * Quat::from_rotation_vector(start);
                    JointFrame { arm: attitude.rotate(start + v(0.4, 0.0, 0.1)), attitude }
                });
                let gap = v(0.5, 0.2, -0.3) + (velocities[1] - velocities[0]) * t + b.arm - a.arm;
                coordinates(Layout { slides, turns, locked: 0, driven: 0 }, a, b, gap, 0.3, [0.0, 0.0, 20.0])
            };
            for ((now, before), after) in at(0.0).into_iter().zip(at(-1e-6)).zip(at(1e-6)) {
                let rate =
                    now.linear.dot(velocities[1] - velocities[0]) + now.on_b.dot(spins[1]) - now.on_a.dot(spins[0]);
                assert!((rate - (after.value - before.value) / 2e-6).abs() < 1e-7, "{slides:?} {turns:?}");
            }
        }
    }
}
