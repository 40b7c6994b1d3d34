use taut_scene::{Joint, JointKind, Pose};

use crate::{Dice, assert_near};

pub const KINDS: [JointKind; 12] = [
    JointKind::Weld,
    JointKind::Hinge,
    JointKind::Slider,
    JointKind::Ball,
    JointKind::Universal,
    JointKind::Cylindrical,
    JointKind::Planar,
    JointKind::PointOnLine,
    JointKind::Distance,
    JointKind::Cone { swing: 1.0 },
    JointKind::Screw { pitch: 0.3 },
    JointKind::General,
];

fn positions(dice: &mut Dice) -> [f64; 6] {
    std::array::from_fn(|_| 0.8 + 0.7 * dice.number())
}

#[test]
fn jacobian_columns_are_the_derivatives_of_the_offset() {
    const H: f64 = 1e-6;
    let mut dice = Dice(7);
    for kind in KINDS {
        for _ in 0..20 {
            let now = dice.pose();
            // A ball joint's velocities are the derivatives of its positions only at zero.
            let at = if kind == JointKind::Ball { [0.0; 6] } else { positions(&mut dice) };
            for (axis, column) in kind.jacobian(at, now).into_iter().enumerate() {
                let [before, after] = [-H, H].map(|step| {
                    let mut moved = at;
                    moved[axis] += step;
                    kind.offset_at(moved, now)
                });
                let turn = (after.rotation * before.rotation.inverse()).to_rotation_vector();
                assert_near((after.position - before.position) / (2.0 * H), column.linear, 1e-8);
                assert_near(turn / (2.0 * H), column.angular, 1e-8);
            }
        }
    }
}

#[test]
fn positions_are_recovered_from_their_offset() {
    let mut dice = Dice(8);
    for kind in KINDS {
        let given = positions(&mut dice);
        let offset = kind.offset_at(given, dice.pose());
        let found = Joint::new("", kind, None, 0).positions(offset);
        for axis in 0..kind.axis_count() {
            assert!((found[axis] - given[axis]).abs() < 1e-12, "{kind:?}, axis {axis}");
        }
        assert!(kind.translation_error(offset.position, |_, _| 0.0) < 1e-12, "{kind:?}");
    }
}

#[test]
fn aligning_rotation_leaves_no_error() {
    let mut dice = Dice(9);
    for kind in KINDS {
        let Pose { rotation, .. } = dice.pose();
        let aligned = kind.aligning_rotation(rotation).inverse() * rotation;
        assert!(kind.rotation_error(aligned) < 1e-7, "{kind:?}");
    }
}

#[test]
fn turning_axes_are_the_rotational_degrees_of_freedom() {
    for kind in KINDS {
        let rotations: Vec<bool> = kind.dofs().iter().map(|dof| dof.is_rotation()).collect();
        assert_eq!(kind.turning_axes(), rotations, "{kind:?}");
    }
}
