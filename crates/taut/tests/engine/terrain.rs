//! Height fields with holes and edits, and a material for each triangle.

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

/// v² / 2 = g (μ₁ s₁ + μ₂ s₂).
#[test]
fn a_block_slides_over_ice_and_stops_on_the_rough_triangles_beyond() -> Result<(), Error> {
    let corners = [-4.0, 0.0, 4.0].into_iter().flat_map(|x| [[x, -4.0, 0.0], [x, 4.0, 0.0]]);
    let mesh = Shape::mesh(corners, [[0, 2, 1], [1, 2, 3], [2, 4, 3], [3, 4, 5]])?;
    let tile = |x: Real| (Pose::new([x, 0.0, -0.5], Quat::IDENTITY), Shape::cuboid([4.0, 8.0, 1.0]).unwrap());
    let by_cell: Vec<u8> = (0..128).map(|triangle| u8::from(triangle / 2 % 8 >= 4)).collect();
    for (shape, indices) in
        [(mesh, vec![0, 0, 1, 1]), (plain(), by_cell), (Shape::compound([tile(-2.0), tile(2.0)])?, vec![0, 1])]
    {
        for mut world in both_solvers(awake()) {
            let materials = [0.1, 0.5]
                .map(|friction| Material::default().with_friction(friction).with_friction_combine(Combine::Min));
            // It lies turned and shifted, so that its pieces are not where the world's coordinates would put them.
            let def = ColliderDef::new(shape.clone()).piece_materials(materials, indices.clone());
            let ground =
                world.add_collider(BodyId::WORLD, def.at([10.0, 0.0, 0.0]).rotation(Quat::new(0.0, 0.0, 0.0, 1.0)))?;
            let def = BodyDef::dynamic().at([13.0, 0.3, 0.025]).linear_velocity([-5.0, 0.0, 0.0]);
            let block = add(&mut world, def, ColliderDef::cuboid([0.1, 0.1, 0.05]).friction(1.0));
            let mut world = without_cache(&world);
            run(&mut world, 2.5);
            assert_near(position(&world, block).x, 10.0 - (12.5 / G - 0.1 * 3.0) / 0.5, 0.08);
            let hit = world.cast_ray(Ray::new([12.0, 2.0, 1.0], -Vec3::Z, 2.0)?, QueryFilter::SOLID).unwrap();
            assert_eq!(world.collider(ground)?.material_of(hit.piece), materials[0]);
        }
    }
    Ok(())
}

#[test]
fn materials_that_do_not_fit_the_pieces_are_refused() -> Result<(), Error> {
    let mut world = World::new();
    let ice = [Material::default().with_friction(0.0)];
    let ground = world.add_collider(BodyId::WORLD, ColliderDef::new(plain()).piece_materials(ice, [0; 128]))?;
    for (result, expected) in [
        (world.set_piece_materials(ground, ice, [0; 5]), "one for each of the shape's 128 pieces"),
        (world.set_piece_materials(ground, ice, [1; 128]), "the material of piece 0 of collider 0 is 1"),
        (world.set_shape(ground, Shape::plane()), "material indices of collider 0 is 128"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    world.set_piece_materials(ground, [], [])?;
    world.set_shape(ground, Shape::plane())
}
