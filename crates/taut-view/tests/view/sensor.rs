//! What cameras see, against the geometry of their rays.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use taut_scene::{
    Body, Camera, Collider, Geometry, HeightField, JointKind, Landmark, Mesh, Mount, Part, Pose, Quat, Scene, Tracking,
    Vec3, Visual, convex_hull,
};
use taut_view::{Image, Renderer};

/// A scene whose first body is a bare stand at the origin, and a camera on that.
fn studio(shapes: impl IntoIterator<Item = (Geometry, Pose)>) -> (Scene, Camera) {
    let mut scene = Scene::default();
    let stand = scene.add_body(Body::fixed("stand"));
    for (geometry, pose) in shapes {
        let mut body = Body::fixed(format!("shape{}", scene.bodies.len())).with_collider(geometry);
        body.pose = pose;
        scene.add_body(body);
    }
    let mut camera = Camera::new("eye", Mount { body: stand, pose: Pose::IDENTITY });
    camera.size = [61, 45];
    (scene, camera)
}

fn shoot(scene: &Scene, camera: &Camera) -> Image {
    Renderer::new(scene).unwrap().render_posed(camera, &|body| scene.bodies[body].pose).unwrap()
}

/// The direction of each pixel's ray in the camera's frame, at a unit of depth.
fn rays(camera: &Camera) -> impl Iterator<Item = Vec3> {
    let [width, height] = camera.size;
    let pixel = 2.0 * (camera.field_of_view / 2.0).tan() / f64::from(height);
    let offset = move |index: u32, count: u32| (f64::from(count) / 2.0 - f64::from(index) - 0.5) * pixel;
    (0..width * height).map(move |index| Vec3::new(1.0, offset(index % width, width), offset(index / width, height)))
}

/// A convex function of a point that is zero on the shape's surface.
fn outside(geometry: &Geometry, point: Vec3) -> f64 {
    let Vec3 { x, y, z } = point;
    match *geometry {
        Geometry::Sphere { radius } => point.length() - radius,
        Geometry::Ellipsoid { radii } => point.zip(radii, |along, radius| along / radius).length() - 1.0,
        Geometry::Capsule { radius, length } => x.hypot(y).hypot((z.abs() - length / 2.0).max(0.0)) - radius,
        Geometry::Cylinder { radius, length } => (x.hypot(y) - radius).max(z.abs() - length / 2.0),
        Geometry::Cone { radius, length } => (x.hypot(y) - radius * (0.5 - z / length)).max(-z - length / 2.0),
        Geometry::Box { size } => (x.abs() - size.x / 2.0).max(y.abs() - size.y / 2.0).max(z.abs() - size.z / 2.0),
        _ => unreachable!(),
    }
}

/// The depth at which a ray enters a convex shape, by searching for its deepest point and then for the surface.
fn searched_depth(geometry: &Geometry, pose: Pose, ray: Vec3) -> Option<f64> {
    let at = |depth: f64| outside(geometry, pose.inverse().transform_point(ray * depth));
    let mut range = [0.0, 10.0];
    for _ in 0..50 {
        let thirds = [1.0, 2.0].map(|count| range[0] + count * (range[1] - range[0]) / 3.0);
        range = if at(thirds[0]) < at(thirds[1]) { [range[0], thirds[1]] } else { [thirds[0], range[1]] };
    }
    let mut range = [0.0, Some(range[0]).filter(|&depth| at(depth) < 0.0)?];
    for _ in 0..30 {
        let middle = range[0].midpoint(range[1]);
        range[usize::from(at(middle) < 0.0)] = middle;
    }
    Some(range[0])
}

#[test]
fn simple_shapes_have_their_exact_outlines_and_depths() {
    let shapes = [
        Geometry::Sphere { radius: 0.5 },
        Geometry::Ellipsoid { radii: Vec3::new(0.6, 0.3, 0.4) },
        Geometry::Capsule { radius: 0.3, length: 0.7 },
        Geometry::Cylinder { radius: 0.4, length: 0.7 },
        Geometry::Cone { radius: 0.5, length: 0.9 },
        Geometry::cuboid([0.5, 0.8, 0.6]),
    ];
    let poses = [
        Pose::at([2.0, 0.0, 0.0]),
        Pose::at([2.0, 0.5, 0.1]),
        Pose::new([2.0, 0.0, 0.0], Quat::from_axes(-Vec3::Z, Vec3::Y, Vec3::X)),
        Pose::new([2.0, 0.0, 0.0], Quat::from_rpy(0.0, -FRAC_PI_2, 0.0)),
        Pose::new([1.7, -0.6, 0.3], Quat::from_rpy(0.7, 2.1, -0.4)),
        // Beside the camera, and partly behind it.
        Pose::new([0.4, 0.52, -0.1], Quat::from_rpy(0.0, 1.5, 0.2)),
    ];
    for (geometry, pose) in shapes.iter().flat_map(|shape| poses.map(|pose| (shape, pose))) {
        let (scene, camera) = studio([(geometry.clone(), pose)]);
        let image = shoot(&scene, &camera);
        assert!(image.segmentation.contains(&1), "{geometry:?} at {pose:?}");
        for (index, ray) in rays(&camera).enumerate() {
            let expected = searched_depth(geometry, pose, ray);
            let found = f64::from(image.depth[index]);
            let is_right = expected.map_or(found == f64::INFINITY, |depth| (found - depth).abs() < 1e-5);
            assert!(is_right, "{geometry:?} at {pose:?}, pixel {index}: {found} is not {expected:?}");
            assert_eq!(image.segmentation[index], if expected.is_some() { 1 } else { -1 });
        }
    }
}

#[test]
fn hull_of_a_box_looks_as_the_box_does_even_across_the_near_plane() {
    let size = Vec3::new(3.0, 0.8, 0.6);
    let sign = |corner: usize, bit: usize| if corner & bit == 0 { -0.5 } else { 0.5 };
    let corners =
        (0..8).map(|corner| Vec3::new(sign(corner, 1), sign(corner, 2), sign(corner, 4)).zip(size, |a, b| a * b));
    let hull = Geometry::Compound([Part::new(Pose::IDENTITY, Geometry::Hull(corners.collect()))].into());
    for position in [[3.0, 0.2, -0.1], [1.0, 0.3, -0.55]] {
        let pose = Pose::new(position, Quat::from_rpy(0.1, 0.05, 0.3));
        let [exact, drawn] = [Geometry::cuboid(size), hull.clone()].map(|shape| studio([(shape, pose)]));
        let [exact, drawn] = [exact, drawn].map(|(scene, camera)| shoot(&scene, &camera));
        assert!(exact.segmentation.contains(&1));
        assert_eq!(drawn.segmentation, exact.segmentation);
        assert_eq!(drawn.color, exact.color);
        assert!(drawn.depth.iter().zip(&exact.depth).all(|(a, b)| a == b || (a - b).abs() < 1e-5));
    }
}

#[test]
fn fine_mesh_is_within_half_a_pixel_of_its_surface_at_any_distance() {
    let point = |index: u32| {
        let height = (f64::from(index) + 0.5) / 2000.0 - 1.0;
        let (sin, cos) = (f64::from(index) * TAU * 0.381_966).sin_cos();
        Vec3::new(cos, sin, 0.0) * (1.0 - height * height).sqrt() + Vec3::Z * height
    };
    let ball = Geometry::Mesh(convex_hull(&(0..4000).map(point).collect::<Vec<_>>()).into());
    for distance in [1.5, 4.0, 10.0, 25.0] {
        let center = Vec3::new(distance, 0.1, 0.2);
        let (scene, camera) = studio([(ball.clone(), Pose::at(center))]);
        let image = shoot(&scene, &camera);
        let slack = 0.5 * distance / camera.focal_length();
        for (ray, &depth) in rays(&camera).zip(&image.depth) {
            let passes_at = center.cross(ray).length() / ray.length();
            let off_surface = ((ray * f64::from(depth) - center).length() - 1.0).abs();
            assert!(if depth.is_finite() { off_surface < slack } else { passes_at > 1.0 - slack }, "at {distance} m");
        }
    }
}

#[test]
fn floor_and_terrain_reach_the_horizon_without_a_gap() {
    let terrain = Geometry::HeightField(HeightField::new(60, 60, [400.0; 2], vec![0.0; 3600]).into());
    for ground in [Geometry::Plane, terrain] {
        let (scene, camera) = studio([(ground, Pose::at([0.3, 0.2, -1.5]))]);
        let image = shoot(&scene, &camera);
        for (ray, &depth) in rays(&camera).zip(&image.depth) {
            let is_right =
                if ray.z < 0.0 { (f64::from(depth) * ray.z + 1.5).abs() < 1e-5 } else { depth.is_infinite() };
            assert!(is_right, "{ray:?} has a depth of {depth}");
        }
    }
}

#[test]
fn nearest_body_wins_within_the_range_and_left_is_left() {
    let ball = |position| (Geometry::Sphere { radius: 0.3 }, Pose::at(position));
    let (scene, mut camera) = studio([ball([4.0, 0.0, 0.0]), ball([2.0, 0.0, 0.0]), ball([3.0, 1.3, 0.9])]);
    let middle = 22 * 61 + 30;
    let image = shoot(&scene, &camera);
    assert_eq!(image.segmentation[middle], 2);
    assert!((image.depth[middle] - 1.7).abs() < 1e-6);
    assert_eq!(image.segmentation[6 * 61 + 6], 3);
    camera.range = [2.5, 9.0];
    assert_eq!(shoot(&scene, &camera).segmentation[middle], 1);
    camera.range = [0.1, 1.6];
    assert!(shoot(&scene, &camera).segmentation.iter().all(|&body| body == -1));
}

#[test]
fn visuals_show_their_colours_through_housings_glass_and_sensors() {
    let (mut scene, camera) = studio([(Geometry::cuboid([0.2; 3]), Pose::IDENTITY)]);
    let cube = Geometry::cuboid([1.0; 3]);
    let mut trigger = Collider::new(cube.clone());
    trigger.sensor = true;
    scene.add_body(Body::fixed("trigger").with_position([1.0, 0.0, 0.0]).with_collider(trigger));
    let mut lamp = Body::fixed("lamp").with_collider(Geometry::Mesh(Mesh::new(vec![Vec3::X], vec![[0; 3]]).into()));
    for (distance, color) in [(2.0, [0.0, 0.0, 1.0, 0.3]), (4.0, [1.0, 0.5, 0.0, 1.0])] {
        let mut visual = Visual::new(cube.clone());
        visual.pose = Pose::at(Vec3::X * distance);
        visual.color = Some(color);
        lamp.visuals.push(visual);
    }
    let lamp = scene.add_body(lamp);
    let image = shoot(&scene, &camera);
    let middle = 22 * 61 + 30;
    assert_eq!(image.segmentation[middle], lamp as i32);
    assert!((image.depth[middle] - 3.5).abs() < 1e-6);
    let [red, green, blue] = image.color[middle];
    assert!(red > 180 && green.abs_diff(red / 2) <= 1 && blue == 0, "{:?}", image.color[middle]);
    assert!(image.png().unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn cameras_ride_on_follow_and_watch_bodies() {
    let (mut scene, mut camera) = studio([]);
    let ball = Geometry::Sphere { radius: 0.1 };
    let cart = scene.add_body(Body::dynamic("cart").with_position([1.0, 2.0, 0.0]).with_collider(ball.clone()));
    let load = scene.add_body(Body::dynamic("load").with_position([1.0, 2.0, 4.0]).with_collider(ball));
    scene.join("pole", JointKind::Ball, Some(cart), load, Pose::IDENTITY);
    scene.bodies[cart].pose.rotation = Quat::from_rpy(0.0, 0.0, PI / 2.0);
    camera.mount = Mount { body: cart, pose: Pose::at([-3.0, 0.0, 0.0]) };
    for (tracking, position, forward) in [
        (Tracking::Rigid, [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]),
        (Tracking::Follow(Landmark::Origin), [-2.0, 2.0, 0.0], [1.0, 0.0, 0.0]),
        (Tracking::Follow(Landmark::SubtreeCenter), [-2.0, 2.0, 2.0], [1.0, 0.0, 0.0]),
        (Tracking::Follow(Landmark::SceneCenter), [-2.0, 2.0, 2.0], [1.0, 0.0, 0.0]),
        (Tracking::Watch(load, Landmark::Origin), [1.0, -1.0, 0.0], [0.0, 0.6, 0.8]),
    ] {
        camera.tracking = tracking;
        let Pose { position: found, rotation } = shoot(&scene, &camera).pose;
        assert!((found - position.into()).length() < 1e-12, "{tracking:?}: {found:?}");
        assert!((rotation.rotate(Vec3::X) - forward.into()).length() < 1e-12, "{tracking:?}: {rotation:?}");
        assert!(rotation.rotate(Vec3::Y).z.abs() < 1e-12 && rotation.rotate(Vec3::Z).z > 0.0);
    }
}

#[test]
fn bad_cameras_are_refused_and_lost_bodies_left_out() {
    let (scene, camera) = studio([(Geometry::Sphere { radius: 1.0 }, Pose::at([3.0, 0.0, 0.0]))]);
    let renderer = Renderer::new(&scene).unwrap();
    let refusal = |edit: fn(&mut Camera)| {
        let mut camera = camera.clone();
        edit(&mut camera);
        renderer.render_posed(&camera, &|_| Pose::IDENTITY).unwrap_err().to_string()
    };
    assert!(refusal(|camera| camera.size = [0, 9]).contains("camera `eye`: the size is [0, 9]; give 1 to 4096"));
    assert!(refusal(|camera| camera.field_of_view = 45.0).contains("the field of view is 45.0"));
    assert!(refusal(|camera| camera.range = [0.0, 1.0]).contains("the least depth is 0.0"));
    assert!(refusal(|camera| camera.tracking = Tracking::Watch(9, Landmark::Origin)).contains("a body's index is 9"));
    let lost = |body: usize| if body == 0 { Pose::IDENTITY } else { Pose::at([f64::NAN; 3]) };
    assert!(renderer.render_posed(&camera, &lost).unwrap().segmentation.iter().all(|&body| body == -1));
}
