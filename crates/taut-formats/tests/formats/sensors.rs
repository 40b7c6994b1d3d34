//! Lidars, force-torque sensors and cameras, in every format.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use taut_formats::{LoadOptions, from_toml, to_toml};
use taut_scene::{Camera, Fan, Geometry, Landmark, Measure, Mount, Pose, Quantity, Scene, Tracking, Vec3};

use crate::folder::{Folder, assert_near, assert_says, warnings};

const TOML: &str = include_str!("samples/sensors.toml");

const LIDAR: &str = "<sensor name='scan' type='gpu_ray'><pose>0 0 0.2 0 0 0</pose><ray>
    <scan><horizontal><samples>9</samples><min_angle>-1</min_angle><max_angle>1</max_angle></horizontal></scan>
    <range><min>0.1</min><max>30</max></range></ray></sensor>";

const CAMERA: &str = "<sensor name='eye' type='depth'><pose>0.1 0 0 0 0 0</pose><camera>
    <horizontal_fov>1.5707963267948966</horizontal_fov><image><width>200</width><height>100</height></image>
    <clip><near>0.05</near><far>8</far></clip></camera></sensor>";

fn names(scene: &Scene) -> Vec<&str> {
    scene.rig.sensors.iter().map(|sensor| sensor.name.as_str()).collect()
}

fn in_world(scene: &Scene, mount: Mount) -> Pose {
    scene.bodies[mount.body].pose * mount.pose
}

#[track_caller]
fn assert_has_the_lidar_and_the_camera(scene: &Scene, lidar: usize, at: Vec3) {
    let Measure::Lidar { mount, scan } = scene.rig.sensors[lidar].measure else { panic!("{:?}", names(scene)) };
    assert_eq!(scan.horizontal, Fan { count: 9, angles: [-1.0, 1.0] });
    assert_eq!((scan.vertical, scan.range), (Fan::STRAIGHT, [0.1, 30.0]));
    assert_near(in_world(scene, mount).position - at, [0.0, 0.0, 0.2]);
    let camera = &scene.rig.cameras[0];
    assert_eq!((camera.size, camera.range), ([200, 100], [0.05, 8.0]));
    assert!((camera.focal_length() - 100.0).abs() < 1e-9);
    assert_near(in_world(scene, camera.mount).position - at, [0.1, 0.0, 0.0]);
}

#[test]
fn toml_reads_them_all_and_writes_them_back() {
    let read = |text: &str| from_toml(text, "", &LoadOptions::default()).unwrap().scene;
    let scene = read(TOML);
    assert_eq!(read(&to_toml(&scene).unwrap()).rig, scene.rig);
    assert_eq!(scene.rig.sensors.iter().map(|sensor| sensor.width()).collect::<Vec<_>>(), [8, 6, 6]);
    let trackings: Vec<Tracking> = scene.rig.cameras.iter().map(|camera| camera.tracking).collect();
    assert_eq!(
        trackings,
        [Tracking::Rigid, Tracking::Follow(Landmark::SubtreeCenter), Tracking::Watch(1, Landmark::Origin)]
    );
    assert_near(scene.rig.cameras[1].mount.pose.rotation.rotate(Vec3::X), [0.0, 0.8, -0.6]);
}

#[test]
fn toml_names_the_line_of_a_bad_lidar_or_camera() {
    for (right, wrong, words) in [
        ("count = 4,", "count = 1000000,", "the count of rays is 2000000; give 1 to 1048576"),
        ("range = [0.1, 10]", "range = [10, 0.1]", "give the near end first"),
        ("size = [64, 48]", "size = [64, 0]", "give a whole number from 1 to 4096"),
        ("\"60 deg\"", "60", "degrees as in \"60 deg\""),
        ("look_at = [0, 0, 0]", "look_at = [0, -4, 3]", "the camera is here"),
        ("on = \"parent\"", "on = \"parnet\"", "did you mean `parent`?"),
    ] {
        let error = from_toml(&TOML.replace(right, wrong), "", &LoadOptions::default()).map(|_| "read").unwrap_err();
        assert!(error.line().is_some());
        assert_says(&error.to_string(), &[words]);
    }
}

#[test]
fn sdformat_sensors_keep_their_frames_in_nested_models() {
    let model = format!(
        "<model name='bot'><pose>5 0 0 0 0 0</pose>
        <link name='base'><sensor name='imu' type='imu'/></link>
        <link name='head'><pose>0 0 1 0 0 0</pose>{LIDAR}{CAMERA}
            <collision name='skull'><geometry><box><size>1 1 1</size></box></geometry></collision>
            <collision name='nose'><pose>1 0 0 0 0 0</pose><geometry><sphere><radius>0.1</radius></sphere></geometry></collision>
            <sensor name='bump' type='contact'><contact><collision>nose</collision></contact></sensor></link>
        <joint name='neck' type='fixed'><pose>0 0 -0.5 0 0 {FRAC_PI_2}</pose><parent>base</parent><child>head</child>
            <sensor name='plain' type='force_torque'/>
            <sensor name='own' type='force_torque'><pose>1 0 0 0 0 0</pose><force_torque>
                <frame>sensor</frame><measure_direction>parent_to_child</measure_direction></force_torque></sensor>
        </joint></model>"
    );
    let first = "<model name='first'><link name='l'/><joint name='j' type='fixed'><parent>world</parent><child>l</child></joint></model>";
    let loaded =
        Folder::with(&[("w.sdf", &format!("<sdf version='1.11'><world name='w'>{first}{model}</world></sdf>"))])
            .load("w.sdf");
    let scene = &loaded.scene;
    assert_eq!(warnings(&loaded), "");
    let imu = "bot::base::imu.orientation bot::base::imu.gyro bot::base::imu.accelerometer";
    assert_eq!(
        names(scene).join(" "),
        format!("{imu} bot::head::scan bot::head::bump bot::neck::plain bot::neck::own")
    );
    assert_has_the_lidar_and_the_camera(scene, 3, Vec3::new(5.0, 0.0, 1.0));
    let Measure::Touch { mount, ref zone } = scene.rig.sensors[4].measure else { panic!() };
    assert_eq!(*zone, Geometry::Sphere { radius: 0.1 });
    assert_near(in_world(scene, mount).position, [6.0, 0.0, 1.0]);
    for (sensor, is_on_parent, origin, x) in
        [(5, true, [5.0, 0.0, 0.5], [1.0, 0.0, 0.0]), (6, false, [5.0, 1.0, 0.5], [0.0, 1.0, 0.0])]
    {
        let Measure::ForceTorque { joint, on_parent, mount } = scene.rig.sensors[sensor].measure else { panic!() };
        assert_eq!((scene.joints[joint].name.as_str(), on_parent), ("bot::neck", is_on_parent));
        assert_near(in_world(scene, mount).position, origin);
        assert_near(in_world(scene, mount).rotation.rotate(Vec3::X), x);
    }
}

#[test]
fn urdf_takes_sensors_from_gazebo_elements_and_keeps_them_in_an_include() {
    let urdf = format!(
        "<robot name='r'><link name='base'/><link name='head'/>
        <joint name='neck' type='continuous'><origin xyz='0 0 1'/><parent link='base'/><child link='head'/></joint>
        <gazebo reference='head'>{LIDAR}{CAMERA}</gazebo><gazebo reference='base'>{LIDAR}</gazebo>
        <gazebo reference='neck'><sensor name='ft' type='force_torque'/></gazebo></robot>"
    );
    let world = "<sdf version='1.11'><world name='w'><include><uri>r.urdf</uri><pose>2 0 0 0 0 0</pose></include></world></sdf>";
    let folder = Folder::with(&[("r.urdf", &urdf), ("w.sdf", world)]);
    let scene = folder.load("r.urdf").scene;
    assert_eq!(names(&scene), ["scan", "base::scan", "ft"]);
    assert_has_the_lidar_and_the_camera(&scene, 0, Vec3::Z);
    let included = folder.load("w.sdf").scene;
    assert_eq!(names(&included), ["r::scan", "r::base::scan", "r::ft"]);
    assert_has_the_lidar_and_the_camera(&included, 0, Vec3::new(2.0, 0.0, 1.0));
}

#[test]
fn faulty_gazebo_sensors_are_left_out_with_a_warning() {
    for (sensor, words) in [
        ("<sensor name='s' type='magnetometer'/>".to_owned(), "taut has no such sensor"),
        ("<sensor name='s' type='force_torque'/>".to_owned(), "this is not in a joint"),
        ("<sensor name='s' type='contact'/>".to_owned(), "its link has no collision"),
        (LIDAR.replace(">9<", ">4000000000<"), "the count of rays is 4000000000"),
        (CAMERA.replace(">200<", ">0<"), "the size is [0, 100]"),
        (CAMERA.replace("1.5707963267948966", "90"), "give radians"),
    ] {
        let text = format!("<sdf version='1.11'><model name='m'><link name='l'>{sensor}</link></model></sdf>");
        let loaded = Folder::with(&[("m.sdf", &text)]).load("m.sdf");
        assert_eq!(loaded.scene.rig, Default::default());
        assert_says(&warnings(&loaded), &["m.sdf:", words, "so the sensor is left out"]);
    }
}

#[test]
fn mjcf_cameras_look_along_their_own_minus_z_in_every_mode() {
    let text = "<mujoco><default><camera fovy='90'/></default><worldbody>
        <camera name='watcher' pos='0 -3 0' mode='targetbodycom' target='cart' resolution='64 32'/>
        <camera name='flat' projection='orthographic'/>
        <camera name='lens' mode='trackcom' resolution='40 30' sensorsize='0.004 0.003' focal='0.006 0.006'/>
        <body name='cart' pos='1 0 0' euler='0 0 90'><freejoint/><geom size='0.1' pos='0 0 1'/>
            <camera name='rider' pos='2 0 0'/><camera name='tracker' pos='2 0 0' mode='trackcom'/>
            <site name='s'/></body></worldbody>
        <sensor><framezaxis objtype='camera' objname='rider'/></sensor></mujoco>";
    let loaded = Folder::with(&[("m.xml", text)]).load("m.xml");
    assert_says(&warnings(&loaded), &["m.xml:3", "orthographic", "so the camera is left out"]);
    let [watcher, lens, rider, tracker]: &[Camera; 4] = loaded.scene.rig.cameras[..].try_into().unwrap();
    assert_eq!((watcher.tracking, watcher.size), (Tracking::Watch(1, Landmark::SubtreeCenter), [64, 32]));
    assert_eq!(lens.tracking, Tracking::Follow(Landmark::SceneCenter));
    assert_near(lens.mount.pose.position, [-1.0, 0.0, -1.0]);
    assert!((lens.focal_length() - 60.0).abs() < 1e-9);
    assert_eq!((rider.size, rider.field_of_view), ([84; 2], 2.0 * FRAC_PI_4));
    assert_near(rider.mount.pose.rotation.rotate(Vec3::X), [0.0, 0.0, -1.0]);
    assert_near(rider.mount.pose.rotation.rotate(Vec3::Z), [0.0, 1.0, 0.0]);
    assert_eq!(tracker.tracking, Tracking::Follow(Landmark::SubtreeCenter));
    assert_near(tracker.mount.pose.position, [0.0, 2.0, -1.0]);
    assert_near(tracker.mount.pose.rotation.rotate(Vec3::Z), [-1.0, 0.0, 0.0]);
    // A sensor still has MuJoCo's own frame of the camera.
    let Measure::AtMount { quantity: Quantity::ZAxis, mount, .. } = loaded.scene.rig.sensors[0].measure else {
        panic!()
    };
    assert_near(mount.pose.rotation.rotate(Vec3::Z), [0.0, 0.0, 1.0]);
}
