//! Shoulders: elliptical cones, and motors that hold an attitude.

use taut::*;

use crate::support::*;

const SWINGS: [Real; 2] = [1.2, 0.4];

/// It lies along z from a shoulder at the origin.
fn arm(world: &mut World, damping: Real) -> (BodyId, JointId) {
    let arm = add(
        world,
        BodyDef::dynamic().at([0.0, 0.0, 0.25]).damping(damping, damping),
        ColliderDef::cuboid([0.1, 0.08, 0.5]).mass(2.0),
    );
    let shoulder = JointDef::elliptical_cone(BodyId::WORLD, arm, SWINGS).at([0.0; 3]).limits(-0.5, 0.5);
    (arm, world.add_joint(shoulder).unwrap())
}

/// 1 on the ellipse.
fn share_of_limit(world: &World, arm: BodyId) -> f64 {
    let direction = world.body(arm).unwrap().rotation().to_f64().rotate(Vec3::Z.to_f64());
    let swing = Vec3::new(-direction.y, direction.x, 0.0).normalized() * direction.z.acos();
    (swing.x / SWINGS[0] as f64).hypot(swing.y / SWINGS[1] as f64)
}

fn every_solver(settings: Settings) -> [World; 3] {
    [Solver::Iterative, Solver::Direct, Solver::Auto].map(|solver| world(settings.clone().with_solver(solver)))
}

/// It rests where its height is least on the ellipse, which a limit that pushed the wrong way would miss.
#[test]
fn an_arm_that_is_pulled_aside_comes_to_the_lowest_point_of_its_ellipse() {
    for pull in
        [Vec3::new(1.0, 0.0, 1.0), Vec3::new(0.0, -1.0, 0.1), Vec3::new(3.0, 1.0, 0.0), Vec3::new(-3.0, 0.5, 0.3)]
    {
        let on_ellipse = |step: i32| {
            let (sin, cos) = (f64::from(step) * 1e-3).sin_cos();
            Quat::from_rotation_vector(Vec3::new(SWINGS[0] as f64 * cos, SWINGS[1] as f64 * sin, 0.0))
                .rotate(Vec3::Z.to_f64())
        };
        let lowest = (0..6284).map(on_ellipse).max_by(|a, b| a.dot(pull).total_cmp(&b.dot(pull))).unwrap();
        for mut world in every_solver(awake().with_gravity((pull.normalized() * G).to_real())) {
            let (arm, _) = arm(&mut world, 4.0);
            let mut world = without_cache(&world);
            run(&mut world, 5.0);
            assert!(
                (position(&world, arm) * 4.0 - lowest).length() < 0.01,
                "{pull}: {} and {lowest}",
                position(&world, arm) * 4.0
            );
        }
    }
}

#[test]
fn a_flailing_arm_stays_in_its_ellipse_and_gains_no_energy() {
    for seed in 0..8 {
        for mut world in every_solver(awake().with_gravity(Vec3::ZERO)) {
            let (arm, _) = arm(&mut world, 0.0);
            let spin = Random(seed).vector(-8.0, 8.0);
            world.set_velocity(arm, spin.cross(Vec3::Z * 0.25), spin).unwrap();
            let energy = world.body(arm).unwrap().kinetic_energy();
            for _ in 0..120 {
                world.step(DT).unwrap();
                assert!(share_of_limit(&world, arm) < 1.05, "seed {seed}: {}", share_of_limit(&world, arm));
                assert!(world.body(arm).unwrap().kinetic_energy() < 1.02 * energy, "seed {seed}");
            }
        }
    }
}

#[test]
fn a_motor_takes_an_arm_to_its_target_as_far_as_the_shoulder_allows() -> Result<(), Error> {
    for mut world in every_solver(awake().with_gravity(Vec3::ZERO)) {
        let (arm, shoulder) = arm(&mut world, 0.0);
        let motor = world.add_joint(JointDef::orientation_motor(BodyId::WORLD, arm, Softness::new(5.0, 1.0), 50.0))?;
        let target = Quat::from_rotation_vector(Vec3::new(0.7, -0.2, 0.3)).to_real();
        world.set_target_rotation(motor, target)?;
        run(&mut world, 2.0);
        assert!((world.body(arm)?.rotation() * target.inverse()).to_rotation_vector().length() < 2e-3);
        assert_near(world.joint(motor)?.target_rotation().dot(target), 1.0, 1e-6);

        world.set_target_rotation(motor, Quat::from_axis_angle(Vec3::Y, 1.0))?;
        run(&mut world, 2.0);
        assert_near(share_of_limit(&world, arm), 1.0, 0.03);
        world.set_swing_limits(shoulder, [0.5, 1.5])?;
        run(&mut world, 2.0);
        assert_near(world.body(arm)?.rotation().to_rotation_vector().y, 1.0, 2e-3);
    }
    Ok(())
}

/// k θ = m g l cos θ, and a motor that is weaker than m g l gives way.
#[test]
fn a_motor_sags_by_hookes_law_and_keeps_to_its_torque() -> Result<(), Error> {
    for mut world in every_solver(awake().with_gravity([0.0, -9.81, 0.0])) {
        let (arm, _) = arm(&mut world, 1.0);
        let muscle = Stiffness::Physical { stiffness: 50.0, damping: 5.0 };
        let motor = world.add_joint(JointDef::orientation_motor(BodyId::WORLD, arm, muscle, 20.0))?;
        run(&mut world, 2.0);
        let sag = world.body(arm)?.rotation().to_rotation_vector().x as f64;
        assert_near(50.0 * sag, 2.0 * G * 0.25 * sag.cos(), 0.05);
        world.edit_drive(motor, Axis::AboutX, |drive| drive.with_max_force(1.0))?;
        run(&mut world, 2.0);
        assert_near(share_of_limit(&world, arm), 1.0, 0.01);
    }
    Ok(())
}

#[test]
fn a_cone_that_is_too_flat_is_refused() {
    let mut world = World::new();
    let body = cube(&mut world, [0.0; 3]);
    let message = world.add_joint(JointDef::elliptical_cone(BodyId::WORLD, body, [1.0, 0.01])).unwrap_err().to_string();
    assert!(message.contains("within 20 times each other"), "{message}");
}
