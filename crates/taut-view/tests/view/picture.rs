use std::sync::Arc;

use taut_scene::{Body, Frame, Geometry, HeightField, Mesh, Part, Pose, Quat, Recording, Scene, Strands, Vec3};
use taut_view::{Picture, Viewpoint};

use crate::toy::{falling_ball, record, red, scene_of};

const SIDE: u32 = 32;

fn draw(recording: &Recording, azimuth: f64, elevation: f64) -> Vec<u8> {
    let viewpoint = Viewpoint::new(azimuth, elevation, 1.0).unwrap();
    Picture::new(recording).with_size(SIDE, SIDE).with_viewpoint(viewpoint).pixels().unwrap()
}

fn still(scene: &Scene) -> Recording {
    record(scene, 0, 1.0)
}

/// The column and the row of each pixel that is mostly red.
fn red_pixels(pixels: &[u8]) -> Vec<(u32, u32)> {
    let red = (0..).zip(pixels.chunks(3)).filter(|(_, rgb)| rgb[0] > rgb[1].saturating_add(50));
    red.map(|(index, _)| (index % SIDE, index / SIDE)).collect()
}

#[test]
fn every_shape_is_drawn_and_framed() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let heights = vec![0.0, 0.2, 0.1, 0.4];
    let shapes = [
        Geometry::Sphere { radius: 0.5 },
        Geometry::Capsule { radius: 0.3, length: 1.0 },
        Geometry::cuboid([1.0, 2.0, 0.5]),
        Geometry::Hull(corners.into()),
        Geometry::Cylinder { radius: 0.5, length: 1.0 },
        Geometry::Cone { radius: 0.5, length: 1.0 },
        Geometry::Ellipsoid { radii: Vec3::new(0.3, 0.5, 0.4) },
        Geometry::Triangle([Vec3::X, Vec3::Z, Vec3::Y]),
        Geometry::Mesh(Arc::new(Mesh::new(corners.into(), vec![[1, 2, 3], [0, 0, 1], [0, 1, 9]]))),
        Geometry::HeightField(Arc::new(HeightField::new(2, 2, [1.0, 1.0], heights))),
        Geometry::Compound([Part::new(Pose::at([9.0, 0.0, 0.0]), Geometry::cuboid([1.0; 3]))].into()),
    ];
    for shape in shapes {
        let name = shape.kind_name();
        let covered = red_pixels(&draw(&still(&scene_of([red(name, shape)])), 40.0, 35.0));
        assert!(covered.len() > 60, "{name} covers {} pixels", covered.len());
        assert!(covered.iter().all(|&(x, y)| [x, y].iter().all(|at| (1..SIDE - 1).contains(at))), "{name} is cut off");
    }
}

#[test]
fn a_cube_seen_face_on_fills_its_share_of_the_picture() {
    let covered = red_pixels(&draw(&still(&scene_of([red("cube", Geometry::cuboid([1.0; 3]))])), 0.0, 0.0));
    assert!(((covered.len() as f64).sqrt() - 0.88 * f64::from(SIDE)).abs() < 1.0, "{}", covered.len());
}

#[test]
fn up_is_up_and_the_picture_is_not_mirrored() {
    let cube = Geometry::cuboid([1.0; 3]);
    let scene =
        scene_of([red("red", cube.clone()).with_position([2.0, 0.0, 2.0]), Body::fixed("grey").with_collider(cube)]);
    let covered = red_pixels(&draw(&still(&scene), -90.0, 0.0));
    assert!(!covered.is_empty() && covered.iter().all(|&(x, y)| x > SIDE / 2 && y < SIDE / 2));
}

#[test]
fn a_body_casts_a_shadow_on_the_floor() {
    let mut scene = falling_ball();
    scene.bodies[1].pose.position.z = 0.5;
    let darkest_floor = |scene: &Scene| {
        draw(&still(scene), -60.0, 50.0).chunks(3).filter(|rgb| rgb[0] <= rgb[2]).map(|rgb| rgb[1]).min().unwrap()
    };
    let shaded = darkest_floor(&scene);
    scene.bodies[1].colliders[0].color = Some([1.0, 0.0, 0.0, 0.01]);
    assert!(shaded + 40 < darkest_floor(&scene));
}

#[test]
fn a_scene_looks_the_same_far_away_tiny_or_with_y_up() {
    let picture = |size: f64, place: Pose| {
        let mut scene = scene_of([red("box", Geometry::cuboid([size, 2.0 * size, 3.0 * size]))]);
        scene.bodies[0].pose = place;
        scene.gravity = place.rotation.rotate(scene.gravity);
        draw(&still(&scene), 30.0, 20.0)
    };
    let plain = picture(1.0, Pose::IDENTITY);
    let y_up = Pose::new(Vec3::ZERO, Quat::between(Vec3::Z, Vec3::Y));
    for other in [picture(1.0, Pose::at([1e7, -1e7, 0.0])), picture(1e-4, Pose::IDENTITY), picture(1.0, y_up)] {
        let difference: u32 = plain.iter().zip(&other).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        assert!(difference < SIDE * SIDE, "{difference}");
    }
}

#[test]
fn a_body_that_diverged_or_flew_off_does_not_spoil_the_view_of_the_rest() {
    let scene = scene_of([
        red("stays", Geometry::cuboid([1.0; 3])),
        Body::dynamic("goes").with_collider(Geometry::cuboid([0.1; 3])),
    ]);
    for height in [f64::NAN, f64::INFINITY, -1e300, -500.0] {
        let mut recording = still(&scene);
        let bodies = recording.frames()[0].bodies.clone();
        let frame = recording.push(Frame::at(1.0));
        frame.bodies = bodies;
        frame.bodies[1].state.pose.position.z = height;
        assert!(red_pixels(&draw(&recording, 30.0, 20.0)).len() > 300, "at {height}");
    }
}

#[test]
fn visuals_replace_colliders() {
    let mut body = red("link", Geometry::cuboid([1.0; 3]));
    body.visuals.push(taut_scene::Visual::new(Geometry::Sphere { radius: 0.5 }));
    body.visuals[0].color = Some([0.0, 0.0, 1.0, 1.0]);
    let pixels = draw(&still(&scene_of([body])), 0.0, 0.0);
    assert!(red_pixels(&pixels).is_empty());
    assert!(pixels.chunks(3).any(|rgb| rgb[2] > rgb[0].saturating_add(100)));
}

#[test]
fn a_strand_is_drawn_along_its_points() {
    let mut recording = Recording::new(Scene::default());
    recording.strands.push(Strands::new("hair", vec![3], 0.05));
    recording.strands[0].color = Some([1.0, 0.0, 0.0, 1.0]);
    recording.push(Frame::at(0.0)).strand_points = vec![[0.0, 0.0, 1.0], [0.0, 0.0, 0.5], [0.0; 3]];
    let covered = red_pixels(&draw(&recording, 0.0, 0.0));
    assert!(covered.len() > 25 && covered.iter().all(|&(x, _)| x.abs_diff(SIDE / 2) <= 2), "{covered:?}");
}

#[test]
fn the_nearest_frame_is_drawn_and_always_alike() {
    let recording = record(&falling_ball(), 4, 0.1);
    let at = |time| Picture::new(&recording).with_size(16, 12).with_time(time).png().unwrap();
    assert_eq!(at(0.1), at(0.14));
    assert_ne!(at(0.1), at(0.16));
    let decoded = png::Decoder::new(std::io::Cursor::new(at(9.0))).read_info().unwrap();
    assert_eq!(decoded.info().size(), (16, 12));
}

#[test]
fn an_empty_scene_is_a_backdrop() {
    assert!(draw(&still(&Scene::default()), 0.0, 0.0).iter().all(|&channel| channel > 150));
}

#[test]
fn nonsense_is_refused_with_its_value() {
    let recording = still(&falling_ball());
    let refusal = |picture: Picture| picture.png().unwrap_err().to_string();
    assert!(refusal(Picture::new(&recording).with_size(0, 9)).contains("0x9"));
    assert!(refusal(Picture::new(&recording).with_time(f64::NAN)).contains("NaN"));
    assert!(refusal(Picture::new(&Recording::new(falling_ball()))).contains("no frames"));
    assert!(Viewpoint::new(0.0, 91.0, 1.0).unwrap_err().to_string().contains("91"));
    let mut hairy = recording.clone();
    hairy.strands.push(Strands::new("hair", vec![3], 0.05));
    assert!(refusal(Picture::new(&hairy)).contains("0 strand points"));
}
