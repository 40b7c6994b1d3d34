//! Heavy things that depend on light ones. Light bodies weigh 1 kg, and `load` is the heavy one's mass in kg.

use glam::{DQuat, DVec3};

use super::{NONE_LOST, ball_mass, box_mass};
use crate::judge::{Check, Metric};
use crate::scene::{Body, JointKind, Pose, Scene, Shape};

const LINKS: usize = 20;
const LINK_LENGTH: f64 = 0.5;
const BALL_RADIUS: f64 = 0.5;
const STRETCH: Check = Check::peak(Metric::Stretch { length: LINKS as f64 * LINK_LENGTH });

/// A ball on a rope of 20 links swings down from the horizontal.
pub fn rope(load: f64) -> Scene {
    ball_on_rope(load, [0.0; LINKS], 0.0)
}

/// The rope starts folded, so the ball falls about 11 m and jerks it taut.
pub fn snap(load: f64) -> Scene {
    ball_on_rope(load, vee(1.3), 0.5)
}

fn ball_on_rope(load: f64, pitches: [f64; LINKS], sideways_speed: f64) -> Scene {
    let mut scene = Scene::default();
    let (last, end) = add_links(&mut scene, pitches, 0.1, JointKind::Ball);
    let ball = add_ball(&mut scene, end + BALL_RADIUS * heading(pitches[LINKS - 1]), load);
    scene.bodies[ball].velocity.linear.z = sideways_speed;
    scene.join([last, ball], end, DVec3::Z, JointKind::Ball);
    for body in &mut scene.bodies {
        body.collides = false;
    }
    let reach = LINKS as f64 * LINK_LENGTH;
    let scale = scene.gravity.length() * (LINKS as f64 * reach / 2.0 + load * (reach + BALL_RADIUS));
    scene.checks =
        vec![STRETCH, Check::peak(Metric::EnergyGained { scale }), Check::at_end(Metric::EnergyKept { scale })];
    scene
}

/// A ball rests in a V of 20 hinged planks, held by contact alone.
pub fn bridge(load: f64) -> Scene {
    const HINGE: JointKind = JointKind::Hinge { limits: None, motor: None };
    let slope = 15.0_f64.to_radians();
    let mut scene = Scene::default();
    let (last, end) = add_links(&mut scene, vee(slope), 1.0, HINGE);
    let far_bank = scene.add(Body::anchor(end));
    scene.join([last, far_bank], end, DVec3::Z, HINGE);
    let bottom = LINKS as f64 / 2.0 * LINK_LENGTH * heading(-slope);
    let body = add_ball(&mut scene, bottom + (BALL_RADIUS + 0.05) / slope.cos() * DVec3::Y, load);
    scene.checks = vec![STRETCH, Check::peak(Metric::Sag { body, rest_height: scene.bodies[body].pose.position.y })];
    scene
}

/// A heavy cube on `light` light ones, released from `drop` metres above them.
pub fn crush(light: usize, load: f64, drop: f64) -> Scene {
    let mut scene = stack(light + 1, 600);
    let top = &mut scene.bodies[light + 1];
    top.mass = Some(box_mass(DVec3::ONE, load));
    top.pose.position.y += drop;
    scene
}

/// A column of light cubes stands for 30 s.
pub fn column(cubes: usize) -> Scene {
    stack(cubes, 1800)
}

fn stack(cubes: usize, steps: usize) -> Scene {
    let mut scene = Scene::on_ground(100.0, steps);
    let cube = scene.cuboid(0.5, 0.5, 0.5);
    for level in (0..cubes).map(|level| level as f64) {
        let pose = Pose::at(0.01 * (2.4 * level).sin(), level + 0.5, 0.01 * (1.7 * level).cos());
        scene.add(Body { mass: Some(box_mass(DVec3::ONE, 1.0)), ..Body::dynamic(cube, pose) });
    }
    let sag = Metric::Sag { body: cubes, rest_height: cubes as f64 - 0.5 };
    scene.checks = vec![
        Check::peak(sag),
        Check::at_end(sag),
        Check::peak(Metric::Sway { body: cubes }),
        Check::at_end(Metric::Speed),
    ];
    scene
}

/// A heavy cube falls 1 m on to a pyramid of 55 light ones. What matters is the worst step against the mean.
pub fn impact(load: f64) -> Scene {
    let mut scene = Scene::on_ground(100.0, 600);
    scene.add_pyramid(10, 0.0, 0.0);
    for body in &mut scene.bodies[1..] {
        body.mass = Some(box_mass(DVec3::ONE, 1.0));
    }
    let cube = scene.cuboid(0.5, 0.5, 0.5);
    let body = scene.add(Body { mass: Some(box_mass(DVec3::ONE, load)), ..Body::dynamic(cube, 11.5 * DVec3::Y) });
    scene.checks = vec![Check::peak(Metric::Sag { body, rest_height: 10.5 }), NONE_LOST];
    scene
}

/// Half the links point down by `angle`, and the other half up.
fn vee(angle: f64) -> [f64; LINKS] {
    std::array::from_fn(|link| if link < LINKS / 2 { -angle } else { angle })
}

fn heading(pitch: f64) -> DVec3 {
    DVec3::new(pitch.cos(), pitch.sin(), 0.0)
}

/// Lays links end to end from an anchor at the origin. Returns the last one and its free end.
fn add_links(scene: &mut Scene, pitches: [f64; LINKS], width: f64, kind: JointKind) -> (usize, DVec3) {
    let size = DVec3::new(LINK_LENGTH, 0.1, width);
    let shape = scene.shape(Shape::Box { half_extents: size / 2.0 });
    pitches.into_iter().fold((scene.add(Body::anchor(DVec3::ZERO)), DVec3::ZERO), |(parent, start), pitch| {
        let span = LINK_LENGTH * heading(pitch);
        let pose = Pose { position: start + span / 2.0, rotation: DQuat::from_rotation_z(pitch) };
        let link = scene.add(Body { mass: Some(box_mass(size, 1.0)), ..Body::dynamic(shape, pose) });
        scene.join([parent, link], start, DVec3::Z, kind);
        (link, start + span)
    })
}

fn add_ball(scene: &mut Scene, position: DVec3, mass: f64) -> usize {
    let sphere = scene.shape(Shape::Sphere { radius: BALL_RADIUS });
    scene.add(Body { mass: Some(ball_mass(BALL_RADIUS, mass)), ..Body::dynamic(sphere, position) })
}
