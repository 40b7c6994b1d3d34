//! Height fields with holes and edits.

use taut::*;

use crate::support::*;

/// Flat, with cells of 1 m from −4 m to 4 m.
fn plain() -> Shape {
    Shape::height_field(9, [8.0, 8.0], [0.0; 81]).unwrap()
}

fn height_at(world: &World, x: f64, y: f64) -> Option<f64> {
    world.cast_ray(Ray::new([x, y, 9.0], -Vec3::Z, 20.0).unwrap(), QueryFilter::SOLID).map(|hit| hit.point.z)
}

#[test]
fn things_fall_through_a_hole_and_rest_beside_it() -> Result<(), Error> {
    let mut world = world(awake());
    world.add_collider(BodyId::WORLD, plain().with_holes([[5, 2]])?)?;
    let mut world = without_cache(&world);
    assert_eq!([height_at(&world, 1.5, -1.5), height_at(&world, -1.5, 1.5)], [None, Some(0.0)]);
    for (shape, x, falls) in [
        (ColliderDef::sphere(0.3), 1.5, true),
        (ColliderDef::cuboid([0.6; 3]), 1.5, true),
        (ColliderDef::sphere(0.3), 2.1, false),
        (ColliderDef::cuboid([1.4, 1.4, 0.6]), 1.5, false),
    ] {
        let body = add(&mut world, BodyDef::dynamic().at([x, -1.5, 0.5]), shape);
        run(&mut world, 1.0);
        assert_near(position(&world, body).z, if falls { 0.5 - 0.5 * G } else { 0.3 }, 1e-2);
        world.remove_body(body)?;
    }
    Ok(())
}

#[test]
fn a_sleeper_drops_into_a_crater_that_is_dug_under_it() -> Result<(), Error> {
    let mut world = world(Settings::default().with_threads(1));
    let ground = world.add_collider(BodyId::WORLD, plain().with_holes([[0, 0]])?)?;
    let body = cube(&mut world, [2.0, -0.5, 0.5]);
    run(&mut world, 1.5);
    let dug = world.collider(ground)?.shape().with_heights([5, 2], 3, [-1.0; 12])?;
    world.set_shape(ground, dug)?;
    run(&mut world, 1.5);
    assert_near(position(&world, body).z, -0.5, 1e-2);
    assert_eq!([height_at(&world, 0.5, 0.0), height_at(&world, -3.5, -3.5)], [Some(-0.5), None]);
    Ok(())
}

#[test]
fn edits_beyond_a_field_are_refused() {
    for (result, expected) in [
        (plain().with_holes([[8, 0]]), "give a column below 8"),
        (plain().with_heights([7, 0], 3, [0.0; 3]), "within the field's 9 columns"),
        (plain().with_heights([usize::MAX, 0], 0, [0.0; 3]), "in rows of 0"),
        (plain().with_heights([1, 2], 1, [Real::NAN]), "height at row 2, column 1"),
        (Shape::plane().with_holes([[0, 0]]), "is a plane; give a height field"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
