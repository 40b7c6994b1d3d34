//! Bodies in a fluid.

use std::f64::consts::PI;

use taut::*;

use crate::support::*;

fn water() -> Fluid {
    Fluid::below([0.0; 3], Vec3::Z)
}

fn float(world: &mut World, body: BodyId, fluid: Fluid, seconds: f64) {
    for _ in 0..(seconds * 60.0).round() as usize {
        world.apply_buoyancy(body, &fluid, DT).unwrap();
        world.step(DT).unwrap();
    }
}

/// Against counting the points of a grid that are inside the shape and under water.
#[test]
fn every_solid_displaces_what_is_below_the_surface_and_is_lifted_at_its_centre() -> Result<(), Error> {
    let mut random = Random(4);
    let part = (Pose::new([0.4, 0.0, 0.2], Quat::from_axis_angle(Vec3::X, 1.0)), Shape::cuboid([0.4, 0.5, 0.6])?);
    for shape in [
        Shape::sphere(0.6)?,
        Shape::ellipsoid([0.3, 0.5, 0.9])?,
        Shape::cuboid([0.6, 0.9, 1.2])?,
        Shape::capsule(0.4, 0.8)?,
        Shape::cylinder(0.5, 1.0)?,
        Shape::cone(0.6, 1.2)?,
        Shape::hull((0..15).map(|_| random.vector(-0.55, 0.55)))?,
        cube_mesh(0.5),
        Shape::compound([part, (Pose::new([-0.5, 0.0, 0.0], Quat::IDENTITY), Shape::sphere(0.4)?)])?,
    ] {
        let mut world = world(awake());
        let turn = Quat::from_axis_angle(random.vector(-1.0, 1.0), 1.0);
        let body = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.15]).rotation(turn), shape.clone().into());
        let mut volume = 0.0;
        let mut moment = Vec3::<f64>::default();
        for cell in 0..100 * 100 {
            let [x, y] = [cell % 100, cell / 100].map(|index| f64::from(index) / 50.0 - 0.99);
            // Each column meets one solid part at the most.
            let height =
                |from: f64| world.cast_ray(Ray::between([x, y, from], [x, y, -from]).unwrap(), QueryFilter::SOLID);
            if let (Some(bottom), Some(top)) = (height(-3.0), height(3.0)) {
                let part = (top.point.z.min(0.0) - bottom.point.z).max(0.0) / 2500.0;
                volume += part;
                moment += (Vec3::new(x, y, 0.0) - world.body(body)?.center_of_mass()) * part;
            }
        }
        assert_near(world.apply_buoyancy(body, &water(), DT)?, volume, 3e-3 * shape.volume());
        let torque = world.body(body)?.applied_torque().to_f64() / (1000.0 * G);
        assert!((torque - moment.cross(Vec3::Z.to_f64())).length() < 3e-3 * shape.volume(), "{shape:?}");
    }
    Ok(())
}

#[test]
fn a_tilted_raft_rights_itself_floats_at_its_draught_and_drifts_with_the_stream() {
    let mut world = world(awake());
    let def = BodyDef::dynamic().at([0.0, 0.0, 1.0]).rotation(Quat::from_axis_angle(Vec3::X, 0.5));
    let raft = add(&mut world, def, ColliderDef::cuboid([3.0, 2.0, 0.5]).density(300.0));
    float(&mut world, raft, water().with_velocity([1.0, 0.0, 0.0]), 10.0);
    assert_near(position(&world, raft).z, 0.25 - 0.3 * 0.5, 1e-3);
    assert_near(world.body(raft).unwrap().rotation().rotate(Vec3::Z).z, 1.0, 1e-5);
    assert_near(velocity(&world, raft).x, 1.0, 1e-3);
}

/// ω² = g / draught.
#[test]
fn with_no_drag_a_float_bobs_at_its_own_frequency_and_keeps_its_amplitude() {
    let mut world = world(awake());
    // Its period is 1.5 s.
    let draught = G * (1.5 / (2.0 * PI)).powi(2);
    let def = BodyDef::dynamic().at([0.0, 0.0, 0.5 - draught + 0.2]);
    let block = add(&mut world, def, ColliderDef::cuboid([4.0, 4.0, 1.0]).density(1000.0 * draught as Real));
    float(&mut world, block, water().with_drag(0.0, 0.0), 15.0);
    assert_near(position(&world, block).z, 0.5 - draught + 0.2, 1e-3);
}

/// (ρ_body − ρ) g = c ρ v.
#[test]
fn a_stone_sinks_at_its_terminal_speed_and_sleeps_on_the_bottom() {
    let mut world = world(Settings::default().with_threads(1));
    world.add_collider(BodyId::WORLD, ColliderDef::plane().at([0.0, 0.0, -20.0])).unwrap();
    let stone = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, -1.0]), ColliderDef::cuboid([0.5; 3]).density(1500.0));
    float(&mut world, stone, water(), 6.0);
    assert_near(velocity(&world, stone).z, -0.5 * G / 2.0, 0.04);
    float(&mut world, stone, water(), 5.0);
    assert!(world.body(stone).unwrap().is_asleep());
}

#[test]
fn drag_of_any_strength_only_slows_a_balloon() {
    let mut world = world(awake().with_gravity(Vec3::ZERO));
    let def =
        BodyDef::dynamic().at([0.0, 0.0, -9.0]).linear_velocity([1.0, 0.0, 0.0]).angular_velocity([0.0, 2.0, 0.0]);
    let balloon = add(&mut world, def, ColliderDef::sphere(0.5).density(1.0));
    float(&mut world, balloon, water().with_drag(1e30, 50.0), 0.1);
    assert!(velocity(&world, balloon).length() + spin(&world, balloon).length() < 1e-5);
    let message = world.apply_buoyancy(balloon, &water().with_density(-1.0), DT).unwrap_err().to_string();
    assert!(message.starts_with("density of the fluid is -1 kg/m³"), "{message}");
}
