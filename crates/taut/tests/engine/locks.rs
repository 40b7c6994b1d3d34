//! Bodies that are locked along and about the world's axes.

use taut::*;

use crate::support::*;

fn every_solver(settings: Settings) -> [World; 3] {
    [Solver::Iterative, Solver::Direct, Solver::Auto].map(|solver| world(settings.clone().with_solver(solver)))
}

fn flat() -> BodyDef {
    BodyDef::dynamic().planar(Axis::Y)
}

#[track_caller]
fn assert_in_plane(world: &World, body: BodyId, y: f64) {
    let body = world.body(body).unwrap();
    assert_eq!(body.center_of_mass().y, y);
    assert_eq!([body.linear_velocity().y, body.angular_velocity().x, body.angular_velocity().z], [0.0; 3]);
}

#[test]
fn a_locked_axis_takes_no_force_and_no_velocity() {
    let mut world = world(awake());
    let body = add(
        &mut world,
        BodyDef::dynamic().lock(Axis::Z).linear_velocity([1.0, 0.0, 5.0]),
        ColliderDef::sphere(0.5).mass(2.0),
    );
    world.apply_impulse(body, [0.0, 4.0, 4.0]).unwrap();
    run(&mut world, 1.0);
    assert!((position(&world, body) - Vec3::new(1.0, 2.0, 0.0)).length() < 1e-6);
    assert_eq!(position(&world, body).z, 0.0);
    world.set_locked(body, Axis::Z, false).unwrap();
    world.set_locked(body, Axis::X, true).unwrap();
    run(&mut world, 1.0);
    assert!((position(&world, body) - Vec3::new(1.0, 4.0, -0.5 * G)).length() < 1e-5);
}

/// The moment about the axle is nᵀ I n, which is greater than 1 / (nᵀ I⁻¹ n) for a body that is askew.
#[test]
fn a_body_that_is_askew_turns_with_its_moment_about_the_free_axis() {
    for mut world in every_solver(awake().with_gravity(Vec3::ZERO)) {
        let tilt = Quat::from_axis_angle(Vec3::X, 0.6);
        let def = BodyDef::dynamic().planar(Axis::Z).rotation(tilt).mass(Mass::new(1.0, [5.0, 4.0, 1.0]));
        let moment = 4.0 * 0.6_f64.sin().powi(2) + 0.6_f64.cos().powi(2);
        let [free, pinned] = [(); 2].map(|()| world.add_body(def.clone()).unwrap());
        let motor = Drive::FREE.with_force(3.0);
        world.add_joint(JointDef::hinge(BodyId::WORLD, pinned).drive(Axis::AboutZ, motor)).unwrap();
        for _ in 0..60 {
            world.apply_torque(free, [7.0, -2.0, 3.0]).unwrap();
            world.step(DT).unwrap();
        }
        for body in [free, pinned] {
            assert_near(spin(&world, body).z, 3.0 / moment, 2e-3);
            assert_eq!([spin(&world, body).x, spin(&world, body).y], [0.0; 2]);
        }
    }
}

/// On a rail along x, a blow along n meets the mass m / nₓ².
#[test]
fn a_slanting_blow_on_a_rail_keeps_energy_and_the_momentum_along_it() {
    for mut world in every_solver(awake().with_gravity(Vec3::ZERO)) {
        let ball = ColliderDef::sphere(0.5).mass(1.0).friction(0.0).restitution(1.0);
        let normal = Vec3::new(0.6, 0.8, 0.0);
        let bead = add(&mut world, BodyDef::dynamic().lock(Axis::Y), ball.clone());
        let shot =
            add(&mut world, BodyDef::dynamic().at(normal * -1.5).linear_velocity((normal * 2.0).to_real()), ball);
        run(&mut world, 1.0);
        let impulse = 2.0 * 2.0 / (1.0 + 0.36);
        assert!((velocity(&world, bead) - Vec3::new(0.6 * impulse, 0.0, 0.0)).length() < 0.02);
        assert!((velocity(&world, shot) - normal * (2.0 - impulse)).length() < 0.02);
    }
}

/// The rail takes the slope's push across it. Along it, a = g (sin θ − μ cos θ).
#[test]
fn a_block_in_a_plane_slides_down_a_skewed_slope_as_coulomb_says() {
    for (friction, shape) in [(0.0, 0), (0.2, 0), (0.2, 1)] {
        for mut world in every_solver(awake()) {
            let normal = Vec3::new(0.5, 0.3, 0.8).normalized();
            let turn = Quat::from_arc(Vec3::Z, normal.to_real());
            world.add_collider(BodyId::WORLD, ColliderDef::plane().rotation(turn).friction(friction)).unwrap();
            let collider = [ColliderDef::cuboid([1.0; 3]), ColliderDef::sphere(0.5)][shape].clone().friction(friction);
            let def = flat().lock(Axis::AboutY).at(normal * 0.5).rotation(turn);
            let block = add(&mut world, def, collider);
            run(&mut world, 1.0);
            let in_plane = normal.x.hypot(normal.z);
            let load = G * normal.z / (in_plane * in_plane);
            assert_near(velocity(&world, block).length(), G * normal.x / in_plane - friction as f64 * load, 0.03);
            assert_in_plane(&world, block, normal.y * 0.5);
        }
    }
}

#[test]
fn a_wedge_lifts_a_piston_by_its_slope() {
    for mut world in every_solver(awake()) {
        let ramp = ColliderDef::plane().axis([-0.5, 0.0, 1.0]).friction(0.0);
        add(&mut world, BodyDef::kinematic().linear_velocity([-1.0, 0.0, 0.0]), ramp);
        let def = BodyDef::dynamic().lock(Axis::X).lock(Axis::Y).at([0.0, 0.0, 0.5 * 1.25_f64.sqrt()]);
        let piston = add(&mut world, def, ColliderDef::sphere(0.5).friction(0.0));
        run(&mut world, 1.0);
        assert!((velocity(&world, piston) - Vec3::new(0.0, 0.0, 0.5)).length() < 5e-3);
    }
}

#[test]
fn a_backdrop_that_a_flat_body_overlaps_neither_holds_nor_throws_it() {
    for mut world in every_solver(awake()) {
        let wall =
            ColliderDef::cuboid([50.0, 1.0, 50.0]).at([0.0, 0.9, 0.0]).rotation(Quat::from_axis_angle(Vec3::Z, 1e-5));
        world.add_collider(BodyId::WORLD, wall).unwrap();
        let body = add(&mut world, flat(), ColliderDef::cuboid([1.0; 3]));
        run(&mut world, 1.0);
        assert!((velocity(&world, body) - Vec3::new(0.0, 0.0, -G)).length() < 1e-4);
    }
}

/// The joints repeat the locks, about axes that rounding has turned a little.
#[test]
fn a_flat_chain_swings_as_a_free_one_does_and_bears_no_load_across() {
    for join in [JointDef::hinge, JointDef::ball] {
        for solver in [Solver::Iterative, Solver::Direct, Solver::Auto] {
            let [free, locked] = [BodyDef::dynamic(), flat()].map(|def| {
                let mut world = world(awake().with_solver(solver));
                let mut last = BodyId::WORLD;
                for x in [0.0, 1.0, 2.0] {
                    let link = add(
                        &mut world,
                        def.clone().at([x + 0.5, 0.3, 0.0]),
                        ColliderDef::capsule(0.1, 0.8).axis(Vec3::X).mass(1.0),
                    );
                    world.add_joint(join(last, link).at([x, 0.3, 0.0]).axis(Vec3::Y)).unwrap();
                    last = link;
                }
                run(&mut world, 0.8);
                assert!(world.joints().all(|joint| joint.force().y.abs() < 0.1 && joint.torque().length() < 0.1));
                position(&world, last)
            });
            assert!((free - locked).length() < 0.02, "{free} {locked}");
        }
    }
}

/// With the cart's mass M and the bob's m, ω² = g (M + m) / (M l). The locks alone bear the weight.
#[test]
fn a_pendulum_on_a_locked_cart_has_the_period_of_the_textbook() {
    for mut world in every_solver(awake()) {
        let on_rail = [Axis::Y, Axis::Z, Axis::AboutX, Axis::AboutY, Axis::AboutZ]
            .into_iter()
            .fold(BodyDef::dynamic(), BodyDef::lock);
        let cart = world.add_body(on_rail.mass(Mass::new(1.0, [1.0; 3]))).unwrap();
        let bob = world.add_body(BodyDef::dynamic().at([0.1, 0.0, -1.0]).mass(Mass::new(3.0, [0.03; 3]))).unwrap();
        world.add_joint(JointDef::rod(cart, bob, 1.01_f64.sqrt() as Real).between([0.0; 3], [0.1, 0.0, -1.0])).unwrap();
        // Half a period.
        run(&mut world, 0.5);
        assert_near(position(&world, cart).x, 0.15, 3e-3);
        assert_near(position(&world, cart).x + 3.0 * position(&world, bob).x, 0.3, 1e-4);
        assert_eq!(position(&world, cart).z, 0.0);
    }
}

/// Points of contact that locks tie together would be too stiff for a substep, and shake it for ever.
#[test]
fn a_pyramid_that_cannot_tilt_comes_to_rest() {
    use Axis::*;
    for locks in [&[AboutX][..], &[Y, AboutX, AboutZ], &[AboutX, AboutY, AboutZ], &[]] {
        for size in [[1.0; 3], [1.0, 4.0, 0.3], [3.0, 1.0, 0.5]] {
            let mut world = world(awake().with_solver(Solver::Iterative));
            floor(&mut world);
            let cubes = pyramid(&mut world, 10, 0.0);
            for &cube in &cubes {
                let collider = world.body(cube).unwrap().colliders().next().unwrap().id();
                world.set_shape(collider, Shape::cuboid(size).unwrap()).unwrap();
                let at = position(&world, cube).scaled(Vec3::from(size).to_f64());
                world.set_pose(cube, at, Quat::IDENTITY).unwrap();
                world.set_rotation_locked(cube, locks.is_empty()).unwrap();
                locks.iter().for_each(|&axis| world.set_locked(cube, axis, true).unwrap());
            }
            run(&mut world, 4.0);
            let fastest = cubes.iter().map(|&cube| velocity(&world, cube).length()).fold(0.0, f64::max);
            assert!(fastest < 1e-3, "{locks:?} {size:?}: {fastest}");
        }
    }
}

/// It is too large to factor, and too heavy for the iterative solver.
#[test]
fn a_large_flat_pyramid_bears_a_heavy_load_that_pulls_across() {
    let sag = |def: BodyDef, across: Real| {
        let mut world = world(awake().with_gravity([0.0, across, -9.81]));
        floor(&mut world);
        let places = (0..36).flat_map(|row| {
            (0..40 - row).map(move |i| [f64::from(i) + 0.5 * f64::from(row), 0.0, f64::from(row) + 0.5])
        });
        let cubes: Vec<_> =
            places.map(|at| add(&mut world, def.clone().at(at), ColliderDef::cuboid([1.0; 3]))).collect();
        let load = add(&mut world, def.at([19.5, 0.0, 36.5]), ColliderDef::cuboid([5.0, 1.0, 1.0]).mass(1e6));
        run(&mut world, 1.5);
        assert_eq!(world.islands().next().unwrap().substeps, 1, "it takes the multigrid solver's one step");
        if across != 0.0 {
            cubes.iter().chain([&load]).for_each(|&body| assert_in_plane(&world, body, 0.0));
        }
        assert!(velocity(&world, load).length() < 0.01);
        36.5 - position(&world, load).z
    };
    let free = sag(BodyDef::dynamic(), 0.0);
    assert!(sag(flat(), 5.0) < free + 0.01);
}

#[test]
fn a_flat_heap_stays_flat_and_falls_asleep() {
    for mut world in every_solver(Settings::default().with_threads(1)) {
        floor(&mut world);
        let mut random = Random(5);
        let bodies: Vec<_> = (0..12)
            .map(|i| {
                let y = random.between(-0.1, 0.1);
                let turn = Quat::from_axis_angle(random.vector(-1.0, 1.0), 1.0);
                let def = flat().at([random.between(-1.0, 1.0), y, 1.0 + 1.3 * f64::from(i)]).rotation(turn);
                (add(&mut world, def, ColliderDef::cuboid(random.vector(0.4, 0.8))), y)
            })
            .collect();
        run(&mut world, 10.0);
        for (body, y) in bodies {
            assert_in_plane(&world, body, y);
            assert!(world.body(body).unwrap().is_asleep() && position(&world, body).z > 0.15);
        }
    }
}

#[test]
fn a_locked_neighbour_changes_no_bit_of_a_free_island() {
    let [alone, in_company] = [BodyDef::dynamic(), flat()].map(|neighbour| {
        let mut world = world(awake());
        floor(&mut world);
        let mut watched = Vec::new();
        for (def, y) in [(neighbour, 20.0), (BodyDef::dynamic(), 0.0)] {
            let shapes = [
                ColliderDef::cuboid([1.0, 0.7, 0.5]),
                ColliderDef::sphere(0.4).restitution(0.5),
                ColliderDef::sphere(0.3),
            ];
            let def = def.angular_velocity([1.0, 2.0, 3.0]);
            watched = (0..3).map(|i| add(&mut world, def.clone().at([i as f64, y, 0.8]), shapes[i].clone())).collect();
            world.add_joint(JointDef::hinge(watched[0], watched[1]).axis(Vec3::Y)).unwrap();
            world.add_joint(JointDef::ball(watched[1], watched[2])).unwrap();
            world.add_joint(JointDef::ball(watched[2], watched[0])).unwrap();
        }
        run(&mut world, 1.5);
        watched.iter().map(|&body| world.body(body).unwrap().pose()).collect::<Vec<_>>()
    });
    assert_eq!(alone, in_company);
}
