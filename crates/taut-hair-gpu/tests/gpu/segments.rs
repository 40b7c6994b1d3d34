//! Things that are thinner than a segment.

use taut::Shape;
use taut_hair::{HairColliderDef, HairModel, HairSettings};

use crate::blades::*;
use crate::support::*;

#[test]
fn a_thin_rod_sweeps_hanging_hair_aside_as_on_the_cpu() {
    for model in HairModel::ALL {
        let pose = |time| drawn_through(0.2, 0.4, 0.15, time);
        let (mut twins, _) = Twins::wearing(gpu!(), &curtain(32), &settings(model, &[]));
        let rod = both!(twins.add_collider(HairColliderDef::shape(thin_rod()).pose(pose(0.0))));
        let mut passage = Passage::default();
        for frame in 1..=75 {
            twins.run_with(1, 60.0, |twins, time| both!(twins.set_collider_pose(rod, pose(time))));
            passage.observe(&twins.gpu_points(), pose(f64::from(frame) / 60.0));
            if frame == 25 {
                twins.assert_agree(1e-4);
            }
        }
        let Passage { slips, depth, swing, .. } = passage;
        assert!(slips == 0 && depth <= 0.0 && swing > 0.1, "{model:?}: {slips} slips, {depth} m deep, {swing} m aside");
    }
}

#[test]
fn no_segment_ends_in_a_thin_rod_that_is_drawn_fast() {
    for model in HairModel::ALL {
        for speed in [1.0, 2.0, 5.0] {
            let (mut twins, _) = Twins::wearing(gpu!(), &curtain(32), &HairSettings::recipe(model, "long").unwrap());
            let start = drawn_through(0.18, speed, 0.15, 0.0);
            let rod = twins.gpu.add_collider(HairColliderDef::shape(thin_rod()).pose(start)).unwrap();
            assert_holds_hair(model.name(), 0.18, speed, 0.15, |pose| {
                twins.gpu.set_collider_pose(rod, pose).unwrap();
                twins.gpu.update(1.0 / 60.0).unwrap();
                twins.gpu_points()
            });
        }
    }
}

#[test]
fn a_blade_does_not_slip_through_a_rod_s_segments() {
    let pose = |time| drawn_through(0.2, 0.3, 0.15, time);
    let (mut twins, _) = Twins::wearing(gpu!(), &curtain(32), &settings(HairModel::Rod, &[]));
    let blade = HairColliderDef::shape(Shape::cuboid([0.03, 0.002, 1.0]).unwrap()).pose(pose(0.0));
    let blade = both!(twins.add_collider(blade.clone()));
    let mut passage = Passage::default();
    for frame in 1..=100 {
        twins.run_with(1, 60.0, |twins, time| both!(twins.set_collider_pose(blade, pose(time))));
        passage.observe(&twins.gpu_points(), pose(f64::from(frame) / 60.0));
    }
    assert!(passage.slips == 0 && passage.swing > 0.1, "{} slips", passage.slips);
}
