//! Every kind of collider.

use taut::{BodyDef, BodyId, ColliderDef, Pose, QueryFilter, Shape, Vec3, World};
use taut_hair::{Groom, HairColliderDef, HairModel, Mesh};
use taut_hair_gpu::wgpu31::Gpu;

use crate::support::*;

const PROBES: usize = 3000;

/// Free points throughout a cube of side 0.3 m, which nothing but a collider moves. One step puts each on the surface,
/// and so shows the distance and the normal there.
fn probes(gpu: &Gpu) -> (Twins, Groom) {
    let mut groom = Groom::default();
    for index in 0..PROBES {
        // Roberts' sequence, which spreads points evenly.
        let point = [0.819172513396, 0.671043606704, 0.549700477902].map(|step| (0.5 + step * index as f64).fract());
        groom.add_strand([[0.0, 0.0, 2.0], point.map(|part| 0.3 * (part as f32 - 0.5))], 1).unwrap();
    }
    let passes = ["gravity", "global_stiffness", "length_iterations", "collision_skip_root_vertices"];
    (Twins::wearing(gpu, &groom, &settings(HairModel::Tressfx, &passes.map(|key| (key, 0.0)))).0, groom)
}

/// Some probes moved, and all but `strays` of them to within `tolerance` of where the CPU put them.
#[track_caller]
fn assert_pushed_alike(name: &str, (mut twins, groom): (Twins, Groom), tolerance: f32, strays: usize) {
    twins.run(1, still);
    let found = twins.gpu_points();
    let count_over = |other: &[Vec3]| distances(&found, other).iter().filter(|&&apart| apart > tolerance).count();
    let moved = count_over(&authored(&groom, still(0.0)));
    let strayed = count_over(&points(&twins.cpu));
    assert!(moved > 20 && strayed <= strays, "{name}: {moved} probes moved, and {strayed} not as on the CPU");
}

fn probed(gpu: &Gpu, collider: HairColliderDef) -> (Twins, Groom) {
    let (mut twins, groom) = probes(gpu);
    both!(twins.add_collider(collider.clone().push_limit(1e3)));
    (twins, groom)
}

fn tilted(shape: Result<Shape, taut::Error>) -> HairColliderDef {
    HairColliderDef::shape(shape.unwrap()).pose(at([0.01, 0.0, -0.02]) * turned([0.3, 0.2, 0.1])).collision_margin(2.0)
}

#[test]
fn primitives_push_as_on_the_cpu() {
    let shapes = [
        ("sphere", Shape::sphere(0.1)),
        ("capsule", Shape::capsule(0.05, 0.15)),
        ("box", Shape::cuboid([0.1, 0.2, 0.15])),
        ("cylinder", Shape::cylinder(0.08, 0.15)),
        ("plane", Ok(Shape::plane())),
    ];
    for (name, shape) in shapes {
        assert_pushed_alike(name, probed(gpu!(), tilted(shape)), 1e-5, 0);
    }
}

fn hills() -> Result<Shape, taut::Error> {
    Shape::height_field(12, [1.0, 1.0], (0..144).map(|index| 0.02 * (index as f32).sin()))
}

#[test]
fn hulls_meshes_terrain_and_compounds_push_as_on_the_cpu() {
    let ball = globe(0.1, 24);
    let vertices = || ball.vertices.iter().map(|vertex| vertex.to_array().map(|part| part as f32));
    let hull = Shape::hull(vertices().step_by(37));
    let parts = [(-0.07, hull.clone()), (0.1, Shape::cuboid([0.1; 3]))];
    let shapes = [
        ("hull", hull),
        ("triangle", Shape::triangle([-0.2, -0.1, 0.0], [0.2, -0.1, 0.0], [0.0, 0.2, 0.0])),
        ("mesh", Shape::mesh(vertices(), ball.triangles.iter().copied())),
        ("terrain", hills()),
        ("compound", Shape::compound(parts.map(|(x, shape)| (at([x, 0.0, 0.0]).to_real(), shape.unwrap())))),
    ];
    for (name, shape) in shapes {
        // Triangles within a thousandth of the same distance are ranked by how they face, which rounding can tip.
        assert_pushed_alike(name, probed(gpu!(), tilted(shape)), 2e-4, 5);
    }
}

#[test]
fn cones_and_ellipsoids_put_probes_on_their_surface_within_their_facets() {
    for shape in [Shape::cone(0.1, 0.2).unwrap(), Shape::ellipsoid([0.06, 0.1, 0.13]).unwrap()] {
        let (mut twins, groom) = probed(gpu!(), HairColliderDef::shape(shape));
        twins.run(1, still);
        let pushes =
            [points(&twins.cpu), twins.gpu_points()].map(|found| distances(&found, &authored(&groom, still(0.0))));
        assert!(greatest(&pushes[1]) > 0.03);
        assert!(pushes[0].iter().zip(&pushes[1]).all(|(cpu, gpu)| (cpu - gpu).abs() < 0.004 * 0.13));
    }
}

#[test]
fn fields_of_closed_open_and_flat_meshes_push_as_on_the_cpu() {
    let corners = (0..8).map(|bits: usize| [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { -0.1 } else { 0.1 }).into());
    let cube = taut_scene::convex_hull(&corners.collect::<Vec<_>>());
    let sheet = Mesh::new(cube.triangles[0].map(|at| cube.vertices[at as usize]).into(), vec![[0, 1, 2]]);
    // The lattice's rays run through the globe's vertices and along the cube's diagonals.
    for (name, mesh) in [("globe", globe(0.12, 24)), ("bowl", globe(0.12, 17)), ("cube", cube), ("sheet", sheet)] {
        let collider = HairColliderDef::mesh(mesh).num_cells_x(24).collision_margin(0.5);
        assert_pushed_alike(name, probed(gpu!(), collider), 1e-4, 3);
    }
}

#[test]
fn skinned_fields_follow_their_bones_beyond_their_first_grids() {
    let (mut twins, groom) = probes(gpu!());
    for (bands, cells) in [(24, 16), (15, 12)] {
        let mesh = globe(0.04, bands);
        let skin = left_and_right(mesh.vertices.iter().map(|vertex| 2.0 * vertex.x as f32));
        let collider = HairColliderDef::skinned_mesh(mesh, skin).at([0.0, if bands == 24 { 0.07 } else { -0.07 }, 0.0]);
        both!(twins.add_collider(collider.clone().num_cells_x(cells).push_limit(1e3)));
    }
    twins.run(1, still);
    both!(twins.set_bone(0, at([-0.02, 0.0, 0.03])));
    both!(twins.set_bone(1, at([0.05, 0.0, 0.03]) * turned([0.0, 0.4, 0.0])));
    both!(twins.teleport(still(0.0)));
    assert_pushed_alike("two limbs", (twins, groom), 1e-4, 3);
}

#[test]
fn rods_slide_over_a_field_that_bends_in_every_step() {
    let (mut twins, _) = Twins::wearing(gpu!(), &skinned_mane(80), &settings(HairModel::Rod, &[]));
    let skull = globe(SKULL.into(), 24);
    let skin = left_and_right(skull.vertices.iter().map(|vertex| vertex.x as f32));
    both!(twins.add_collider(HairColliderDef::skinned_mesh(skull.clone(), skin.clone()).num_cells_x(12)));
    twins.run_with(30, 60.0, |twins, time| {
        both!(twins.set_pose(nod(time)));
        both!(twins.set_bone(1, turned([0.0, 0.0, 0.5 * time])));
    });
    twins.assert_agree(1e-4);
    assert_eq!(twins.gpu.check(), twins.cpu.check());
}

#[test]
fn a_limb_that_bends_into_hanging_hair_drags_it_as_on_the_cpu() {
    for model in HairModel::ALL {
        let (mut twins, _) = Twins::wearing(gpu!(), &crate::blades::curtain(32), &settings(model, &[]));
        let mesh = globe(0.08, 24);
        let skin = left_and_right(mesh.vertices.iter().map(|vertex| vertex.x as f32));
        let limb =
            HairColliderDef::skinned_mesh(mesh, skin).at([-0.085, -0.2, 0.0]).follow_bone("left").num_cells_x(12);
        both!(twins.add_collider(limb.clone()));
        twins.run_with(15, 60.0, |twins, time| both!(twins.set_bone(1, at([0.2 * time, 0.0, 0.1 * time]))));
        twins.assert_agree(1e-4);
        assert!(twins.gpu_points().iter().any(|point| point.x > 0.03));
    }
}

#[test]
fn a_moving_collider_wakes_hair_and_drags_it() {
    for model in HairModel::ALL {
        let (mut twins, _) = Twins::wearing(gpu!(), &mane(80), &settings(model, &[("sleep", 1.0), ("preload", 1.0)]));
        let hand = both!(twins.add_collider(HairColliderDef::shape(Shape::sphere(0.08).unwrap()).at([0.4, -0.1, 0.0])));
        twins.run(40, still);
        assert_eq!(twins.gpu.awake_guides().unwrap(), 0);
        twins.run_with(30, 60.0, |twins, time| {
            both!(twins.set_collider_pose(hand, at([0.4 - 0.6 * (time - 40.0 / 60.0), -0.1, 0.0])));
        });
        twins.assert_agree(1e-4);
        assert!(greatest(&distances(&twins.gpu_points(), &authored(&mane(80), still(0.0)))) > 0.02);
    }
}

#[test]
fn hair_on_a_falling_body_lands_on_the_world_s_terrain() {
    let mut world = World::new();
    world.add_collider(BodyId::WORLD, hills().unwrap()).unwrap();
    let ball = world.add_body(BodyDef::dynamic().at([0.0, 0.0, 0.5])).unwrap();
    world.add_collider(ball, ColliderDef::sphere(SKULL)).unwrap();
    let mut twins = Twins::bald(gpu!());
    let upright: Pose<f64> = turned([std::f64::consts::FRAC_PI_2, 0.0, 0.0]);
    both!(twins.follow(&world, ball, QueryFilter::SOLID));
    both!(twins.add_groom_at(&mane(40), upright, settings(HairModel::Rod, &[])));
    twins.run_with(24, 60.0, |twins, _| {
        world.step(1.0 / 60.0).unwrap();
        both!(twins.follow(&world, ball, QueryFilter::SOLID));
    });
    twins.assert_agree(1e-3);
    let lowest = twins.gpu_points().iter().map(|point| point.z).fold(f32::MAX, f32::min);
    assert!((-0.025..0.025).contains(&lowest), "{lowest}");
}
