//! Shapes that are scaled, measured and read back.

use taut::*;

use crate::support::*;

fn askew(shape: Shape, angle: Real) -> Shape {
    let pose = Pose::new([0.5, -0.2, 0.3], Quat::from_axis_angle(Vec3::X, angle));
    Shape::compound([(pose, shape)]).unwrap()
}

fn cast(shape: &Shape, from: Vec3<f64>, to: Vec3<f64>) -> Vec3<f64> {
    let mut world = World::new();
    world.add_collider(BodyId::WORLD, shape.clone()).unwrap();
    world.cast_ray(Ray::between(from, to).unwrap(), QueryFilter::SOLID).unwrap().point
}

/// A linear map takes a ray's hit to the hit of the mapped ray, and multiplies volumes by its determinant.
#[test]
fn a_scaled_shape_is_the_image_of_the_original() -> Result<(), Error> {
    let mut random = Random(3);
    let hull = Shape::hull((0..20).map(|_| random.vector(-1.0, 1.0)))?;
    let uneven = Vec3::new(2.0, -0.5, 3.0);
    let quarter = std::f64::consts::FRAC_PI_2 as Real;
    for (shape, factors) in [
        (Shape::sphere(0.5)?, uneven),
        (Shape::cuboid([1.0, 2.0, 3.0])?, uneven),
        (Shape::ellipsoid([1.0, 2.0, 3.0])?, uneven),
        (Shape::capsule(0.5, 1.0)?, Vec3::splat(-2.0)),
        (Shape::cylinder(0.5, 1.0)?, Vec3::new(2.0, 2.0, 0.5)),
        (Shape::cone(0.5, 1.0)?, Vec3::new(-2.0, 2.0, 0.5)),
        (hull.clone(), uneven),
        (cube_mesh(1.0), uneven),
        (askew(hull.clone(), quarter), uneven),
        (askew(hull, 0.4), uneven),
        (askew(Shape::cuboid([1.0, 2.0, 3.0])?, 0.4), uneven),
        (askew(Shape::sphere(1.0)?, 0.4), uneven),
        (askew(Shape::cone(1.0, 2.0)?, quarter), Vec3::new(2.0, -0.5, 2.0)),
        (askew(Shape::capsule(0.5, 1.0)?, 0.4), Vec3::splat(2.0)),
    ] {
        let scaled = shape.scaled(factors)?;
        let factors = factors.to_f64();
        assert_near(scaled.volume() / shape.volume(), (factors.x * factors.y * factors.z).abs(), 1e-4);
        let (low, high) = shape.local_bounds();
        let middle = (low + high).to_f64() * 0.5;
        for _ in 0..5 {
            let from = random.vector(-1.0, 1.0).normalized().to_f64() * 9.0;
            let found = cast(&scaled, from.scaled(factors), middle.scaled(factors));
            assert!((found - cast(&shape, from, middle).scaled(factors)).length() < 1e-3, "{shape:?}");
        }
    }
    Ok(())
}

#[test]
fn a_mirrored_mesh_is_still_solid() -> Result<(), Error> {
    let mut world = world(awake().with_gravity(Vec3::ZERO));
    world.add_collider(BodyId::WORLD, cube_mesh(1.0).scaled([-1.0, 1.0, 1.0])?)?;
    let ball = add(&mut world, BodyDef::dynamic().at([0.7, 0.0, 0.0]), ColliderDef::sphere(0.1));
    run(&mut world, 3.0);
    assert!(position(&world, ball).x > 1.09);
    Ok(())
}

#[test]
fn a_scale_that_no_shape_can_follow_is_refused() -> Result<(), Error> {
    for (shape, factors, expected) in [
        (Shape::sphere(1.0)?, [1.0, 0.0, 1.0], "not zero"),
        (Shape::capsule(1.0, 1.0)?, [1.0, 1.0, 2.0], "the scale of a capsule"),
        (askew(Shape::cylinder(1.0, 1.0)?, 0.4), [1.0, 1.0, 2.0], "of compound part 0 is a shear"),
    ] {
        let message = shape.scaled(factors).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    Ok(())
}

#[test]
fn shapes_tell_their_dimensions_and_bodies_their_bounds() -> Result<(), Error> {
    let capsule = Shape::capsule(0.5, 2.0)?;
    assert_eq!(capsule.view(), ShapeView::Capsule { radius: 0.5, length: 2.0 });
    assert_eq!(capsule.local_bounds(), (Vec3::new(-0.5, -0.5, -1.5), Vec3::new(0.5, 0.5, 1.5)));
    let hull = Shape::hull(corners(1.0))?;
    let ShapeView::Hull { vertices, triangles } = hull.view() else { panic!("{hull:?}") };
    assert_near(Shape::mesh(vertices.iter().copied(), triangles)?.volume(), 8.0, 1e-6);

    let mut world = World::new();
    let body = add(&mut world, BodyDef::dynamic().at([10.0, 0.0, 0.0]), ColliderDef::new(capsule).axis(Vec3::X));
    world.add_collider(body, ColliderDef::sphere(1.0).at([0.0, 2.0, 0.0]))?;
    let (low, high) = world.body(body)?.bounds().unwrap();
    assert!((low - Vec3::new(8.5, -0.5, -1.0)).length() + (high - Vec3::new(11.5, 3.0, 1.0)).length() < 1e-5);
    Ok(())
}
