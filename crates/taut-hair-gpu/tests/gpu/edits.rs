//! Changes to a head while its hair moves.

use taut::Shape;
use taut_hair::{Groom, HairColliderDef, HairModel};
use taut_hair_gpu::wgpu31::Hair;

use crate::support::*;

#[test]
fn grooms_settings_and_colliders_change_in_mid_swing_without_a_read() {
    let (mut twins, first) = Twins::wearing(gpu!(), &mane(70), &settings(HairModel::Rod, &[]));
    twins.run(20, nod);
    let second = both!(twins.add_groom(&skinned_mane(9), settings(HairModel::Tressfx, &[])));
    both!(twins.add_groom(&Groom::default(), settings(HairModel::Rod, &[])));
    twins.run(5, nod);
    both!(twins.set_settings(first, settings(HairModel::Rod, &[("stiffness", 8.0), ("step_rate", 90.0)])));
    // It holds the roots, so the hair may stay as deep in it as it was authored.
    let hat = both!(twins.add_collider(HairColliderDef::shape(Shape::sphere(1.1 * SKULL).unwrap()).worn()));
    twins.run(5, nod);
    both!(twins.set_settings(second, settings(HairModel::Rod, &[])));
    both!(twins.set_down([0.3, -1.0, 0.0]));
    twins.run(5, nod);
    both!(twins.remove_collider(hat));
    twins.run(5, nod);
    twins.assert_agree(5e-5);
}

#[test]
fn a_reset_restores_the_style_and_bad_input_changes_nothing() {
    let (mut twins, id) = Twins::wearing(gpu!(), &mane(20), &settings(HairModel::Rod, &[]));
    twins.run(30, nod);
    let mut wrong = settings(HairModel::Tressfx, &[]);
    wrong.damping = f64::NAN;
    assert!(twins.gpu.set_settings(id, wrong.clone()).is_err() && twins.gpu.add_groom(&mane(1), wrong).is_err());
    assert!(twins.gpu.update(-1.0).is_err());
    twins.assert_agree(1e-5);
    twins.run(1, nod);
    twins.cpu.reset();
    twins.gpu.reset();
    assert!(greatest(&distances(&twins.gpu_points(), &authored(&mane(20), nod(31.0 / 60.0)))) < 1e-6);
    twins.run(10, nod);
    twins.assert_agree(1e-5);
}

#[test]
fn the_back_ends_trade_places_in_mid_swing() {
    for model in HairModel::ALL {
        let (mut twins, _) = Twins::wearing(gpu!(), &mane(75), &settings(model, &[]));
        twins.run(30, nod);
        let mut unbroken = twins.cpu.clone();
        let from_gpu = twins.gpu.read_back().unwrap().clone();
        twins.gpu = Hair::from_cpu(gpu!(), std::mem::replace(&mut twins.cpu, from_gpu)).unwrap();
        twins.run_with(10, 60.0, |twins, time| {
            both!(twins.set_pose(nod(time)));
            unbroken.set_pose(nod(time)).and_then(|()| unbroken.update(1.0 / 60.0)).unwrap();
        });
        twins.assert_agree(1e-5);
        assert!(greatest(&distances(&points(&unbroken), &points(&twins.cpu))) < 1e-4);
    }
}
