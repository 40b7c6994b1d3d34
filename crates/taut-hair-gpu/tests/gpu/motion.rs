//! Both models, against closed forms and against the CPU.

use taut::{Pose, Vec3};
use taut_hair::{Groom, HairModel, JitterCheck};

use crate::support::*;

#[test]
fn rods_keep_their_style_under_real_gravity() {
    let (mut twins, _) = Twins::wearing(gpu!(), &mane(70), &settings(HairModel::Rod, &[]));
    twins.run(120, still);
    assert!(greatest(&distances(&twins.gpu_points(), &authored(&mane(70), still(0.0)))) < 1e-5);
}

#[test]
fn tressfx_s_global_pull_leaves_its_known_sag() {
    let alone = [("global_range", 1.0), ("local_iterations", 0.0), ("length_iterations", 0.0), ("damping", 0.2)];
    let (mut twins, _) = Twins::wearing(gpu!(), &mane(5), &settings(HairModel::Tressfx, &alone));
    twins.run(120, still);
    let sag = mane(5).points()[15][1] - twins.gpu_points()[15].y;
    let expected = 1.5 / 3600.0 * (1.0 - 0.06) / 0.06;
    assert!((sag / expected - 1.0).abs() < 1e-2, "{sag} against {expected}");
}

#[test]
fn hair_falls_over_a_bowing_head_as_on_the_cpu_at_any_frame_rate() {
    for (model, rate) in HairModel::ALL.into_iter().flat_map(|model| [(model, 60), (model, 23), (model, 143)]) {
        let (mut twins, _) = Twins::on_skull(gpu!(), &mane(150), &settings(model, &[]));
        twins.run_with(rate * 3 / 4, rate as f64, |twins, time| both!(twins.set_pose(nod(time))));
        twins.assert_agree(5e-5);
        assert!(mean_of(&distances(&twins.gpu_points(), &authored(&mane(150), nod(0.75)))) > 5e-3);
    }
}

#[test]
fn rods_keep_their_lengths_settle_outside_the_head_sleep_and_wake() {
    let groom = mane(100);
    let (mut twins, _) =
        Twins::on_skull(gpu!(), &groom, &settings(HairModel::Rod, &[("sleep", 1.0), ("damping", 0.2)]));
    twins.run(300, nod);
    let points = twins.gpu_points();
    let mut jitter = JitterCheck::default();
    for strand in 0..100 {
        let points = &points[groom.range(strand)];
        let length: f32 = distances(&points[1..], &points[..15]).iter().sum();
        assert!((length / groom.strand_length(strand) as f32 - 1.0).abs() < 1e-5);
        assert!(points[2..].iter().all(|point| point.length() > SKULL - 5e-4));
    }
    for _ in 0..20 {
        twins.run(1, nod);
        jitter.observe(twins.gpu.read_back().unwrap());
    }
    assert!(jitter.largest() < 1e-5);
    // The last strands creep over the skull for a long time.
    twins.run(1200, nod);
    assert_eq!(twins.gpu.awake_guides().unwrap(), 0);
    twins.run(1, |_| nod(0.98));
    assert_eq!(twins.gpu.awake_guides().unwrap(), 100);
}

#[test]
fn roots_follow_blended_bones() {
    for model in HairModel::ALL {
        let (mut twins, _) = Twins::wearing(gpu!(), &skinned_mane(100), &settings(model, &[]));
        twins.run_with(50, 70.0, |twins, time| {
            both!(twins.set_bone(0, nod(time)));
            both!(twins.set_bone(1, at([0.2 * time, 0.0, 0.0]) * turned([0.0, time, 0.0])));
        });
        twins.assert_agree(1e-5);
    }
}

/// The mean distance between two settings' hair on the GPU, each of which must agree with the CPU's.
fn effect_of(
    gpu: &taut_hair_gpu::wgpu31::Gpu,
    model: HairModel,
    groom: &Groom,
    changes: &[(&str, f64)],
    mean: f32,
) -> f32 {
    let [with, without] = [changes, &[]].map(|changes| {
        let (mut twins, _) = Twins::wearing(gpu, groom, &settings(model, changes));
        twins.run(40, nod);
        twins.assert_agree(mean);
        twins.gpu_points()
    });
    mean_of(&distances(&with, &without))
}

#[test]
fn wind_gusts_as_on_the_cpu() {
    for model in HairModel::ALL {
        assert!(effect_of(gpu!(), model, &mane(60), &[("wind_magnitude", 5.0)], 1e-5) > 2e-3);
    }
}

#[test]
fn hair_pushes_and_drags_hair_as_on_the_cpu() {
    for changes in [[("volume", 10.0)], [("hair_friction", 0.5)]] {
        assert!(effect_of(gpu!(), HairModel::Rod, &mane(400), &changes, 2e-5) > 4e-4);
    }
}

#[test]
fn thinned_hair_pushes_and_drags_hair_as_on_the_cpu() {
    let changes = [("volume", 10.0), ("hair_friction", 0.5), ("lod_enabled", 1.0)];
    let (mut twins, _) = Twins::wearing(gpu!(), &mane(400), &settings(HairModel::Rod, &changes));
    for distance in [0.5, 9.0, 0.5] {
        both!(twins.set_view(Some(taut_hair::View::new([distance, 0.0, 0.0], true))));
        twins.run(12, nod);
        twins.assert_agree(2e-5);
    }
}

#[test]
fn tressfx_s_other_settings_act_as_on_the_cpu() {
    let changes =
        [("vsp_accel_threshold", 0.0), ("clamp_position_delta", 1e-3), ("preload", 1.0), ("local_iterations", 5.0)];
    for change in changes {
        assert!(effect_of(gpu!(), HairModel::Tressfx, &mane(20), &[change], 1e-5) > 2e-4, "{change:?}");
    }
}

#[test]
fn uneven_tied_tiny_and_wholly_pinned_strands_share_a_tile() {
    let mut groom = Groom::default();
    for strand in 0..90usize {
        let count = 1 + strand * 7 % 23;
        let size = if strand % 10 == 3 { 1e-6 } else { 0.02 };
        let point = |i: usize| [0.002 * strand as f32, -size * i as f32, size * (0.3 * i as f32).sin()];
        groom.add_strand((0..count).map(point), (1 + strand % 3).min(count)).unwrap();
        if strand % 5 == 0 {
            groom.pin(strand, count - 1);
        }
    }
    for model in HairModel::ALL {
        let (mut twins, _) = Twins::wearing(gpu!(), &groom, &settings(model, &[]));
        twins.run(40, nod);
        twins.assert_agree(1e-5);
    }
}

#[test]
fn a_teleport_far_away_keeps_the_shape() {
    for model in HairModel::ALL {
        let (mut twins, id) = Twins::wearing(gpu!(), &mane(30), &settings(model, &[]));
        twins.run(30, nod);
        let far = [1e6, 0.0, -3e5];
        twins.run(10, |time| at(far) * nod(time));
        let [mut cpu, mut gpu] = [Vec::new(), Vec::new()];
        twins.cpu.write_guides(id, far, &mut cpu);
        twins.gpu.write_guides(id, far, &mut gpu).unwrap();
        assert!(cpu.iter().zip(gpu).all(|(&cpu, gpu)| (Vec3::from(cpu) - gpu.into()).length() < 1e-4));
    }
}

#[test]
fn an_absurd_speed_does_not_spoil_the_hair_for_good() {
    for model in HairModel::ALL {
        let (mut twins, _) = Twins::on_skull(gpu!(), &mane(10), &settings(model, &[("teleport_distance", 1e9)]));
        twins.run(20, |time| at([1e12 * time * time, 0.0, 0.0]));
        twins.run(3, |time| at([1e300 * time, 0.0, 0.0]));
        both!(twins.teleport(Pose::IDENTITY.to_f64()));
        twins.run(30, still);
        assert!(twins.gpu_points().iter().all(|point| point.length() < 2.0));
    }
}
