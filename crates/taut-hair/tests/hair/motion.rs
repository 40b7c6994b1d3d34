//! Roots, time, sleep and detail, in both models.

use taut::{BodyDef, Pose, QueryFilter, Vec3, World};
use taut_hair::{Drawing, Groom, Hair, HairModel, Skin, View};

use crate::support::*;

#[test]
fn hair_on_a_steadily_moving_body_keeps_its_still_shape() {
    let mut world = World::new();
    let body = world.add_body(BodyDef::kinematic().linear_velocity([10.0, 0.0, 0.0])).unwrap();
    let mut hair = Hair::new();
    let groom = strand([0.0, 0.0, -0.3], 16, 1);
    hair.follow(&world, body, QueryFilter::SOLID).unwrap();
    let id = hair.add_groom(&groom, rod(&[("air_drag", 0.0)])).unwrap();
    let mut shape = Vec::new();
    for _ in 0..600 {
        world.step(1.0 / 60.0).unwrap();
        hair.follow(&world, body, QueryFilter::SOLID).unwrap();
        hair.update(1.0 / 60.0).unwrap();
        hair.write_guides(id, world.body(body).unwrap().position(), &mut shape);
        let shape: Vec<Vec3> = shape.iter().copied().map(Vec3::from).collect();
        assert_below(shape[0].length(), 1e-6);
        assert_below(farthest(&shape, &authored(&groom, still(0.0))), 1e-3);
    }
    assert_near(world.body(body).unwrap().position().x, 100.0, 1e-5);
}

#[test]
fn any_frame_rate_gives_the_same_motion_with_exact_roots_and_lengths() {
    let groom = mane(64);
    for model in HairModel::ALL {
        let [usual, others @ ..] = [60.0, 30.0, 50.0, 144.0, 1000.0].map(|rate| {
            watch(&mut on_skull(&groom, settings(model, &[])), 1.5, rate, shake, |hair, time| {
                let now = points(hair);
                assert_below((now[0] - authored(&groom, shake(time))[0]).length(), 1e-6);
                assert!(model != HairModel::Rod || stretch(&groom, &now) < 1e-5);
            })
        });
        assert!(mean_distance(&usual, &authored(&groom, shake(1.5))) > 0.005);
        others.iter().for_each(|other| assert_below(mean_distance(other, &usual), 0.004));
    }
}

#[test]
fn threads_and_lanes_give_the_same_bits() {
    for model in HairModel::ALL {
        let mut start =
            on_skull(&mane(300), settings(model, &[("volume", 1.0), ("hair_friction", 0.1), ("wind_magnitude", 3.0)]));
        start
            .add_collider(taut_hair::HairColliderDef::mesh(ball_mesh(0.12)).at([0.1, -0.3, 0.0]).num_cells_x(16))
            .unwrap();
        let changes: [fn(&mut Hair); 3] = [|_| (), |hair| hair.set_threads(3), Hair::use_scalar_step];
        let [plain, threaded, scalar] = changes.map(|change| {
            let mut hair = start.clone();
            change(&mut hair);
            run(&mut hair, 0.7, shake)
        });
        assert!(plain == threaded && plain == scalar);
    }
}

#[test]
fn a_teleport_keeps_the_shape_whether_announced_or_not() {
    let far = Pose { position: [500.0, 20.0, -300.0].into(), ..turned([0.0, 2.5, 0.0]) };
    for (model, announced) in HairModel::ALL.into_iter().flat_map(|model| [(model, true), (model, false)]) {
        let mut hair = on_skull(&mane(32), settings(model, &[]));
        let before = run(&mut hair, 16.0, nod);
        let expected: Vec<Vec3> = before.iter().map(|point| far.transform(point.to_f64()).to_real()).collect();
        if announced {
            hair.teleport(far * nod(1.0)).unwrap();
        }
        watch(
            &mut hair,
            0.5,
            60.0,
            |_| far * nod(1.0),
            |hair, _| assert_below(farthest(&points(hair), &expected), 5e-4),
        );
    }
}

#[test]
fn bones_move_hair_as_the_head_does_and_weights_blend_them() {
    let plain = mane(16);
    let mut boned = mane(16);
    let weights = |pair: [f32; 2]| vec![[(1, pair[1]), (0, pair[0]), (0, 0.0), (0, 0.0)]; 16];
    boned.skin = Some(Skin::new(vec!["neck".into(), "head".into()], weights([0.0, 0.8])));
    let mut hair = wearing(&boned, rod(&[]));
    for frame in 1..=40 {
        hair.set_bone(hair.bone("head").unwrap(), nod(f64::from(frame) / 60.0)).unwrap();
        hair.update(1.0 / 60.0).unwrap();
    }
    assert_below(farthest(&points(&hair), &run(&mut wearing(&plain, rod(&[])), 40.0 / 60.0, nod)), 1e-4);

    boned.skin.as_mut().unwrap().weights = weights([0.6, 0.2]);
    let mut hair = wearing(&boned, rod(&[]));
    hair.set_bone(1, at([0.4, 0.0, 0.0])).unwrap();
    assert_below((run(&mut hair, 0.1, still)[0] - authored(&plain, at([0.1, 0.0, 0.0]))[0]).length(), 1e-6);
}

#[test]
fn settled_hair_sleeps_until_the_head_moves() {
    for model in HairModel::ALL {
        let mut hair = on_skull(&mane(64), settings(model, &[("sleep", 1.0)]));
        let asleep = run(&mut hair, 20.0, nod);
        assert_eq!(hair.awake_guides(), 0);
        assert_eq!(run(&mut hair, 0.2, |_| nod(1.0)), asleep);
        run(&mut hair, 0.1, |time| nod(1.0 - time));
        assert_eq!(hair.awake_guides(), 64);
    }
}

fn drawing(hair: &Hair) -> Drawing {
    let mut drawing = Drawing::default();
    hair.draw(hair.grooms().next().unwrap(), [0.0; 3], &mut drawing);
    drawing
}

#[test]
fn follow_hairs_turn_with_the_head_and_spread_towards_the_tip() {
    let mut hair = wearing(&mane(8), rod(&[("num_follow_hairs", 3.0), ("tip_separation", 2.0)]));
    let offset = |hair: &Hair, i: usize| Vec3::from(drawing(hair).points[16 + i]) - drawing(hair).points[i].into();
    let before = offset(&hair, 0);
    assert!(drawing(&hair).strands.len() == 32 && before.length() > 1e-4 && before.length() < 0.012 * 1.42);
    run(&mut hair, 1.0, nod);
    assert_below((offset(&hair, 0) - nod(1.0).to_real().transform(before)).length(), 1e-6);
    assert_near(offset(&hair, 8).length() / before.length(), 2.0, 1e-3);
}

#[test]
fn distance_thins_and_widens_the_hair_and_cuts_its_cost() {
    let mut hair =
        wearing(&mane(64), rod(&[("lod_enabled", 1.0), ("lod_percent", 0.25), ("simulation_distance", 20.0)]));
    let cases =
        [(0.5, true, 64, 64), (2.6, true, 48, 48), (10.0, true, 16, 16), (30.0, true, 16, 0), (0.5, false, 64, 0)];
    for (distance, visible, drawn, simulated) in cases {
        hair.set_view(Some(View::new([distance, 0.0, 0.0], visible))).unwrap();
        run(&mut hair, 0.1, nod);
        assert_eq!((drawing(&hair).strands.len(), hair.awake_guides()), (drawn, simulated));
        assert!(distance < 5.0 || drawing(&hair).strands[0].radius == 0.002);
    }
}

#[test]
fn degenerate_and_unequal_strands_are_harmless() {
    let mut groom = mane(3);
    groom.add_strand([[0.1, 0.0, 0.0]], 1).unwrap();
    groom.add_strand([[0.1, 0.0, 0.0]; 5], 1).unwrap();
    groom.add_strand([[0.0, 0.1, 0.0], [0.0, 0.2, 0.0]], 2).unwrap();
    groom.add_strand((0..32).map(|i| [0.1 + 2e-7 * i as f32, 0.0, 0.0]), 2).unwrap();
    groom.add_strand([0.1, 0.1, 0.15, 0.15, 0.15, 0.2, 0.15].map(|x| [x, 0.0, 0.0]), 1).unwrap();
    for model in HairModel::ALL {
        let mut hair = on_skull(&groom, settings(model, &[]));
        let swung = run(&mut hair, 0.9, shake);
        assert!(farthest(&swung[..48], &authored(&groom, shake(0.9))[..48]) > 0.01);
        assert_below(farthest(&swung[48..88], &authored(&groom, shake(0.9))[48..88]), 1e-3);
        run(&mut hair, 6.0, |time| shake(0.9 + time));
        assert_below(jitter(&mut hair), 1e-3);
    }
    assert!(run(&mut wearing(&Groom::default(), rod(&[("volume", 1.0)])), 0.1, nod).is_empty());
}

#[test]
fn violent_motion_and_stalls_leave_whole_strands_that_recover() {
    let groom = mane(32);
    let mut hair = wearing(&groom, rod(&[]));
    let thrash = |t: f64| Pose {
        position: [0.3 * (90.0 * t).sin(), 0.2 * (61.0 * t).sin(), 0.0].into(),
        ..turned([(47.0 * t).sin(), 0.0, 0.0])
    };
    watch(&mut hair, 2.0, 60.0, thrash, |hair, _| assert_below(stretch(&groom, &points(hair)), 1e-4));
    [1e9, 1e-12, 1e300].into_iter().for_each(|dt| assert!(hair.update(dt).unwrap() <= 16));
    assert_below(farthest(&run(&mut hair, 10.0, still), &authored(&groom, still(0.0))), 1e-3);
}
