//! Hair against things.

use taut::{BodyDef, ColliderDef, Pose, Quat, QueryFilter, Shape, Vec3, World};
use taut_hair::{Growth, Hair, HairColliderDef, HairModel, Mesh, Scalp, Skin};

use crate::support::*;

fn depth_in_skull(points: &[Vec3]) -> f32 {
    greatest(points.chunks(16).flat_map(|strand| &strand[2..]).map(|point| SKULL - point.length()))
}

#[test]
fn hair_settles_on_a_ball_and_on_its_field_without_jitter() {
    let groom = mane(200);
    for (stiffness, collider) in [2.0, 0.0].into_iter().flat_map(|stiffness| {
        [HairColliderDef::shape(Shape::sphere(SKULL).unwrap()), HairColliderDef::mesh(ball_mesh(0.101))]
            .map(|c| (stiffness, c))
    }) {
        let mut hair = wearing(&groom, rod(&[("stiffness", stiffness)]));
        hair.add_collider(collider.worn()).unwrap();
        watch(&mut hair, 7.0, 60.0, nod, |hair, _| assert_below(depth_in_skull(&points(hair)), 0.005));
        assert_below(depth_in_skull(&points(&hair)), 5e-4);
        assert_below(jitter(&mut hair), 2e-4);
    }
    assert!(depth_in_skull(&run(&mut wearing(&groom, rod(&[])), 3.0, nod)) > 0.01);
}

/// Shapes whose tops are at y = -0.05, under a level strand.
fn tables() -> Vec<HairColliderDef> {
    let upright = |y: f32| Pose::new([0.2, y, 0.0], Quat::from_arc(Vec3::Z, Vec3::Y)).to_f64();
    let corners = (0..8).map(|i| [i & 1, i >> 1 & 1, i >> 2].map(|bit| bit as f32 - 0.5));
    let square = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    let shapes = [
        (Shape::plane(), -0.05),
        (Shape::cuboid([1.0; 3]).unwrap(), -0.55),
        (Shape::cylinder(0.5, 0.2).unwrap(), -0.15),
        (Shape::hull(corners).unwrap(), -0.55),
        (Shape::mesh(square, [[0, 1, 2], [0, 2, 3]]).unwrap(), -0.05),
        (Shape::height_field(3, [2.0, 2.0], [0.0; 9]).unwrap(), -0.05),
    ];
    shapes.into_iter().map(|(shape, y)| HairColliderDef::shape(shape).pose(upright(y))).collect()
}

#[test]
fn a_strand_falls_onto_any_shape_and_rests_at_its_margin() {
    let limp = [
        rod(&[("stiffness", 0.5), ("preload", 0.0)]),
        settings(HairModel::Tressfx, &[("gravity", 3.0), ("local_stiffness", 0.1)]),
    ];
    for settings in limp {
        let lowest = |table: HairColliderDef| {
            let mut hair = wearing(&strand([0.3, 0.0, 0.0], 16, 2), settings.clone());
            hair.add_collider(table).unwrap();
            greatest(run(&mut hair, 3.0, still).iter().map(|point| -point.y))
        };
        tables().into_iter().for_each(|table| assert_near(lowest(table), 0.05, 0.01));
        assert_near(lowest(tables().remove(0).num_cells_x(100).collision_margin(0.5)), 0.04, 0.01);
    }
}

#[test]
fn friction_holds_hair_on_a_slope_only_above_its_tangent() {
    let slid = |friction| {
        let mut hair = wearing(
            &strand([0.3, 0.0, 0.0], 16, 1),
            rod(&[("stiffness", 0.0), ("preload", 0.0), ("friction", friction)]),
        );
        hair.add_collider(
            HairColliderDef::shape(Shape::plane()).pose(Pose::new([0.0; 3], Quat::from_arc(Vec3::Z, Vec3::Y)).to_f64()),
        )
        .unwrap();
        run(&mut hair, 0.5, still);
        hair.set_down([0.0, -1.0, 0.4]).unwrap();
        run(&mut hair, 3.0, still)[15].z
    };
    assert!(slid(0.2) > 0.15, "{}", slid(0.2));
    assert_below(slid(0.6), 0.003);
}

#[test]
fn roots_inside_a_collider_do_not_raise_the_hair() {
    let groom = mane(64);
    for (model, worn) in HairModel::ALL.into_iter().flat_map(|model| [(model, true), (model, false)]) {
        let mut hair = wearing(&groom, settings(model, &[]));
        let too_big = HairColliderDef::shape(Shape::sphere(0.115).unwrap());
        hair.add_collider(if worn { too_big.worn() } else { too_big }).unwrap();
        let bare = run(&mut wearing(&groom, settings(model, &[])), 2.0, still);
        assert_below(farthest(&run(&mut hair, 2.0, still), &bare), 2e-3);
    }
}

#[test]
fn a_world_s_ball_wakes_sleeping_hair_and_sweeps_it_aside() {
    let mut world = World::new();
    let head = world.add_body(BodyDef::fixed()).unwrap();
    let ball = world.add_body(BodyDef::kinematic().at([-4.0, 0.0, -0.22]).linear_velocity([2.0, 0.0, 0.0])).unwrap();
    world.add_collider(ball, ColliderDef::sphere(0.08)).unwrap();
    let mut hair = Hair::new();
    hair.follow(&world, head, QueryFilter::SOLID).unwrap();
    hair.add_groom(&strand([0.0, 0.0, -0.3], 16, 2), rod(&[("sleep", 1.0)])).unwrap();
    let mut swing = 0f32;
    for step in 0..240 {
        world.step(1.0 / 60.0).unwrap();
        hair.follow(&world, head, QueryFilter::SOLID).unwrap();
        hair.update(1.0 / 60.0).unwrap();
        assert!(step != 60 || hair.awake_guides() == 0);
        let centre = world.body(ball).unwrap().position().to_real();
        assert_below(greatest(points(&hair).iter().map(|&point| 0.08 - (point - centre).length())), 0.01);
        swing = swing.max(points(&hair)[15].x);
    }
    assert!(swing > 0.15, "{swing}");
}

#[test]
fn a_skinned_field_is_rebuilt_only_when_it_bends() {
    let mesh = ball_mesh(0.1);
    let weights = mesh.vertices.iter().map(|v| [(u32::from(v.x > 0.05), 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]).collect();
    let skin = Skin::new(vec!["trunk".into(), "nose".into()], weights);
    let mut hair = Hair::new();
    hair.add_groom_at(&strand([0.0, -0.4, 0.0], 32, 2), at([0.14, 0.3, 0.0]), rod(&[])).unwrap();
    let body = hair.add_collider(HairColliderDef::skinned_mesh(mesh, skin).num_cells_x(20)).unwrap();
    let mut pose_bones = |poses: &dyn Fn(f64) -> [Pose<f64>; 2]| {
        for frame in 1..=90 {
            (0..2).for_each(|bone| hair.set_bone(bone, poses(f64::from(frame.min(30)) / 30.0)[bone]).unwrap());
            hair.update(1.0 / 60.0).unwrap();
        }
        (hair.field(body).unwrap().rebuilds(), points(&hair)[23].x)
    };
    assert_eq!(pose_bones(&|u| [turned([u * (1.0 - u), 0.0, 0.0]); 2]), (0, 0.14));
    let (rebuilds, x) = pose_bones(&|u| [still(0.0), at([0.08 * u, 0.0, 0.0])]);
    assert!(rebuilds == 30 && x > 0.17, "{rebuilds} rebuilds, and the strand is at x = {x}");
}

#[test]
fn fur_grows_on_a_mesh_and_stays_out_of_it() {
    let mesh: Mesh = ball_mesh(SKULL.into());
    let groom = Growth::new(Scalp::Mesh(mesh.clone().into()), 200, 0.05).grow().unwrap();
    (0..200).for_each(|strand| assert_near(Vec3::from(groom.strand(strand)[0]).length(), 0.1, 0.01));
    let mut hair = wearing(&groom, rod(&[("stiffness", 0.3), ("preload", 0.0)]));
    hair.add_collider(HairColliderDef::mesh(mesh).worn()).unwrap();
    let depth = depth_in_skull(&run(&mut hair, 3.0, still));
    assert!((0.0..0.002).contains(&depth), "{depth}");
}
