//! Writes actuators, tendons, fluid drag, sensors, cameras and keyframes.

use taut_scene::{
    Activation, Actuator, Adhesion, AxisId, Camera, Fan, Keyframe, Measure, Mount, Pose, Scene, Sensor, Span, Tracking,
    Vec3,
};

use super::super::names::QUANTITIES;
use super::super::sensors::LANDMARKS;
use super::{Fields, Shapes, axis_name, field, plain, pose, quoted, rows, vector, word};

pub(super) fn sections(scene: &Scene, shapes: &mut Shapes) -> String {
    let rig = &scene.rig;
    let mut text = String::new();
    let usual = law(&Actuator::motor("", Vec::new()));
    for actuator in &rig.actuators {
        let fields = named(&actuator.name).and(match actuator.adhesion {
            Some(Adhesion { body, reach }) => {
                field("adhesion", field("body", quoted(&scene.bodies[body].name)).with("reach", plain(reach)).inline())
            }
            None => length(scene, &actuator.transmission, &actuator.path),
        });
        text += &fields.and(law(actuator).without(&usual)).section("[[actuator]]");
    }
    for tendon in &rig.tendons {
        text += &named(&tendon.name)
            .and(length(scene, &tendon.transmission, &tendon.path))
            .with("stiffness", plain(tendon.stiffness))
            .with("damping", plain(tendon.damping))
            .with("rest", plain(tendon.rest))
            .section("[[tendon]]");
    }
    for drag in &rig.drag_boxes {
        text += &mount(scene, Mount { body: drag.body, pose: Pose::new(Vec3::ZERO, drag.rotation) })
            .with("size", vector(drag.size))
            .with("density", plain(drag.density))
            .with("viscosity", plain(drag.viscosity))
            .with("wind", (drag.wind != Vec3::ZERO).then(|| vector(drag.wind)))
            .section("[[drag]]");
    }
    text.extend(rig.sensors.iter().map(|one| sensor(scene, one, shapes).section("[[sensor]]")));
    text.extend(rig.cameras.iter().map(|one| camera(scene, one).section("[[camera]]")));
    text.extend(rig.keyframes.iter().map(|one| keyframe(scene, one).section("[[keyframe]]")));
    text
}

fn named(name: &str) -> Fields {
    field("name", quoted(name))
}

fn joint(scene: &Scene, id: AxisId) -> Fields {
    axis_name(scene, ["joint", "joint_axis"], id)
}

fn transmission(scene: &Scene, terms: &[(AxisId, f64)]) -> Fields {
    let term = |&(id, gear): &(AxisId, f64)| joint(scene, id).with("gear", (gear != 1.0).then(|| plain(gear)));
    match terms {
        [one] => term(one),
        _ => field("joints", rows(terms.iter().map(|one| term(one).inline()))),
    }
}

fn length(scene: &Scene, terms: &[(AxisId, f64)], path: &[Span]) -> Fields {
    let span = |span: &Span| {
        let obstacle = span.obstacle.map(|obstacle| {
            mount(scene, obstacle.mount)
                .with(if obstacle.is_cylinder { "cylinder" } else { "sphere" }, plain(obstacle.radius))
                .with("side", obstacle.side.map(|side| mount(scene, side).inline()))
                .inline()
        });
        field("from", mount(scene, span.ends[0]).inline())
            .with("to", mount(scene, span.ends[1]).inline())
            .with("around", obstacle)
            .with("weight", (span.weight != 1.0).then(|| plain(span.weight)))
            .inline()
    };
    let own = if terms.is_empty() && !path.is_empty() { Fields::default() } else { transmission(scene, terms) };
    own.with("path", (!path.is_empty()).then(|| rows(path.iter().map(span))))
}

fn mount(scene: &Scene, mount: Mount) -> Fields {
    field("body", quoted(&scene.bodies[mount.body].name)).and(pose(mount.pose))
}

fn law(actuator: &Actuator) -> Fields {
    let dynamics = match actuator.dynamics {
        Activation::Instant => Fields::default(),
        Activation::Integrator => field("integrate", plain(true)),
        Activation::Filter { time_constant } => field("time_constant", plain(time_constant)),
    };
    field("gain", plain(actuator.gain))
        .with("bias", plain(actuator.bias))
        .and(dynamics)
        .with("control", plain(actuator.control))
        .with("activation", plain(actuator.activation))
        .with("control_range", plain(actuator.control_range))
        .with("activation_range", plain(actuator.activation_range))
        .with("force_range", plain(actuator.force_range))
}

fn sensor(scene: &Scene, sensor: &Sensor, shapes: &mut Shapes) -> Fields {
    let kind = |kind: &str| field("type", quoted(kind));
    let measure = match sensor.measure {
        Measure::Position(ref terms) => kind("joint_position").and(transmission(scene, terms)),
        Measure::Velocity(ref terms) => kind("joint_velocity").and(transmission(scene, terms)),
        Measure::Touch { mount: own, ref zone } => kind("touch").and(mount(scene, own)).and(shapes.shape(zone)),
        Measure::Lidar { mount: own, scan } => kind("lidar")
            .and(mount(scene, own))
            .with("horizontal", fan(scan.horizontal))
            .with("vertical", (scan.vertical != Fan::STRAIGHT).then(|| fan(scan.vertical)))
            .with("range", plain(scan.range)),
        Measure::ForceTorque { joint, on_parent, mount: own } => kind("force_torque")
            .with("joint", quoted(&scene.joints[joint].name))
            .with("on", on_parent.then(|| quoted("parent")))
            .and(mount(scene, own)),
        Measure::AtMount { quantity, mount: own, reference } => Fields::default()
            .with("type", word(QUANTITIES, quantity))
            .and(mount(scene, own))
            .with("reference", reference.map(|reference| mount(scene, reference).inline())),
    };
    named(&sensor.name).and(measure).with("cutoff", sensor.cutoff.is_finite().then(|| plain(sensor.cutoff)))
}

fn fan(fan: Fan) -> String {
    field("count", plain(fan.count)).with("angles", plain(fan.angles)).inline()
}

fn camera(scene: &Scene, camera: &Camera) -> Fields {
    let lens = |camera: &Camera| {
        field("size", plain(camera.size))
            .with("field_of_view", plain(camera.field_of_view))
            .with("range", plain(camera.range))
    };
    let tracking = match camera.tracking {
        Tracking::Rigid => Fields::default(),
        Tracking::Follow(landmark) => Fields::default().with("follow", word(LANDMARKS, landmark)),
        Tracking::Watch(body, landmark) => {
            let target = field("body", quoted(&scene.bodies[body].name)).with("point", word(LANDMARKS, landmark));
            field("watch", target.inline())
        }
    };
    let usual = lens(&Camera::new("", camera.mount));
    named(&camera.name).and(mount(scene, camera.mount)).and(tracking).and(lens(camera).without(&usual))
}

fn keyframe(scene: &Scene, keyframe: &Keyframe) -> Fields {
    let bodies = keyframe.bodies.iter().map(|&(body, state)| {
        mount(scene, Mount { body, pose: state.pose })
            .with("velocity", vector(state.linear_velocity))
            .with("angular_velocity", vector(state.angular_velocity))
            .inline()
    });
    let joints = keyframe.positions.iter().map(|&(id, near)| joint(scene, id).with("near", plain(near)).inline());
    let actuators = keyframe.actuators.iter().map(|&(index, [control, activation])| {
        field("actuator", quoted(&scene.rig.actuators[index].name))
            .with("control", plain(control))
            .with("activation", plain(activation))
            .inline()
    });
    named(&keyframe.name).with("bodies", rows(bodies)).with("joints", rows(joints)).with("actuators", rows(actuators))
}
