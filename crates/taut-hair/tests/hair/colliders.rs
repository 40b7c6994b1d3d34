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
    // Once for each step that bends it, and once more when it has stopped.
    assert!(rebuilds == 31 && x > 0.17, "{rebuilds} rebuilds, and the strand is at x = {x}");
}

/// A slab whose top is at y = 0, on the bone `belt`. A heavier bone, which keeps still, has a ball far away.
fn conveyor() -> HairColliderDef {
    let corner = |i: u32| [f64::from(i & 1) - 0.3, -0.2 * f64::from(i >> 1 & 1), f64::from(i >> 2) - 0.5].into();
    let mut mesh = taut_scene::convex_hull(&(0..8).map(corner).collect::<Vec<_>>());
    let ball = ball_mesh(0.1);
    mesh.triangles.extend(ball.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + 8)));
    mesh.vertices.extend(ball.vertices.iter().map(|&vertex| vertex + [0.0, -0.6, 0.0].into()));
    let weights = (0..mesh.vertices.len()).map(|vertex| [(u32::from(vertex < 8), 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]);
    let skin = Skin::new(vec!["trunk".into(), "belt".into()], weights.collect());
    HairColliderDef::skinned_mesh(mesh, skin)
}

#[test]
fn friction_carries_hair_along_with_a_surface_that_bends() {
    let carried = |settings| {
        let mut hair = wearing(&strand([0.3, 0.0, 0.0], 16, 1), settings);
        hair.add_collider(conveyor()).unwrap();
        run(&mut hair, 0.5, still);
        for frame in 1..=60 {
            hair.set_bone(1, at([0.0, 0.0, 0.02 * f64::from(frame) / 60.0])).unwrap();
            hair.update(1.0 / 60.0).unwrap();
        }
        points(&hair)[15].z
    };
    let limp = |friction| rod(&[("stiffness", 0.0), ("preload", 0.0), ("friction", friction)]);
    assert_near(carried(limp(0.6)), 0.02, 0.05);
    assert_below(carried(limp(0.0)).abs(), 1e-4);
    let loose =
        [("gravity", 1.0), ("global_stiffness", 0.0), ("local_iterations", 0.0), ("vsp_coeff", 0.0), ("damping", 0.0)];
    assert_near(carried(settings(HairModel::Tressfx, &loose)), 0.02, 0.05);
}

#[test]
fn hair_rides_a_limb_as_it_rides_a_rigid_mesh() {
    let lift = |time: f64| at([0.0, 0.1 * (1.0 - (4.0 * time).cos()), 0.0]);
    let start = || {
        let mut groom = strand([0.3, 0.0, 0.0], 16, 1);
        groom.skin = Some(Skin::new(vec!["belt".into()], vec![[(0, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]]));
        let mut hair = wearing(&groom, rod(&[("stiffness", 0.0), ("preload", 0.0)]));
        hair.add_collider(conveyor()).unwrap();
        hair
    };
    let mut rigid = start();
    let mut bent = start();
    watch(&mut rigid, 1.5, 60.0, lift, |rigid, time| {
        bent.set_bone(bent.bone("belt").unwrap(), lift(time)).unwrap();
        bent.update(1.0 / 60.0).unwrap();
        assert_below(farthest(&points(&bent), &points(rigid)), 1e-4);
    });
}

#[test]
fn a_bending_field_gives_the_same_bits_on_any_threads_and_lanes() {
    for model in HairModel::ALL {
        let mesh = ball_mesh(0.1);
        let shares = mesh.vertices.iter().map(|vertex| 0.5 + 5.0 * vertex.y as f32);
        let weights = shares.map(|share| [(0, 1.0 - share), (1, share), (0, 0.0), (0, 0.0)]).collect();
        let mut start = wearing(&mane(600), settings(model, &[]));
        let skin = Skin::new(vec!["jaw".into(), "brow".into()], weights);
        start.add_collider(HairColliderDef::skinned_mesh(mesh, skin).num_cells_x(16)).unwrap();
        let changes: [fn(&mut Hair); 3] = [|_| (), |hair| hair.set_threads(3), Hair::use_scalar_step];
        let [plain, threaded, scalar] = changes.map(|change| {
            let mut hair = start.clone();
            change(&mut hair);
            for frame in 1..=20 {
                hair.set_bone(1, at([0.001 * f64::from(frame), 0.0, 0.0]) * shake(f64::from(frame) / 60.0)).unwrap();
                hair.update(1.0 / 60.0).unwrap();
            }
            points(&hair)
        });
        assert!(plain == threaded && plain == scalar);
    }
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
