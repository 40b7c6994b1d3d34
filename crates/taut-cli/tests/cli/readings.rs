//! Files move as their own tools would move them.

use serde_json::Value;

use crate::support::{Folder, assert_close, number, vector};

const INERTIAL: &str = "<inertial><mass value='5'/><inertia ixx='1' iyy='1' izz='1'/></inertial>";

/// A floor 5 cm thick and four walls 50 cm high, each after the statement `start`.
fn bin_obj(start: &str) -> String {
    let slabs = [
        ([-0.5, -0.5, 0.0], [0.5, 0.5, 0.05]),
        ([0.45, -0.5, 0.0], [0.5, 0.5, 0.5]),
        ([-0.5, -0.5, 0.0], [-0.45, 0.5, 0.5]),
        ([-0.5, 0.45, 0.0], [0.5, 0.5, 0.5]),
        ([-0.5, -0.5, 0.0], [0.5, -0.45, 0.5]),
    ];
    let slab = |(low, high): ([f64; 3], [f64; 3])| {
        let corner = |bits: usize| [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] });
        let corners: String = (0..8).map(corner).map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
        format!(
            "{start}\n{corners}f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n"
        )
    };
    slabs.map(slab).concat()
}

fn urdf_link(inside: &str, attributes: &str, geometry: &str) -> String {
    let collision = format!("<collision {attributes}><geometry>{geometry}</geometry></collision>");
    format!("<robot name='r'><link name='link'>{INERTIAL}{inside}{collision}</link></robot>")
}

fn sdf_model(inside: &str) -> String {
    format!("<sdf version='1.11'><model name='m'>{inside}</model></sdf>")
}

fn height(result: &Value, body: &str) -> f64 {
    vector(&result["bodies"][body]["position"]).z
}

#[test]
fn a_bin_has_no_lid() {
    let mesh =
        "<link name='l'><collision name='c'><geometry><mesh><uri>bin.obj</uri></mesh></geometry></collision></link>";
    for (start, include, flags, rests_at) in [
        ("o slab", "file = 'bin.urdf'", "", 0.1),
        ("g slab", "file = 'bin.urdf'", "", 0.1),
        ("", "file = 'bin.sdf'", "", 0.1),
        ("", "file = 'bin.urdf'\nfixed_base = true", "", 0.1),
        ("", "file = 'bin.urdf'", "--fixed-base", 0.1),
        ("", "file = 'bin.urdf'\n[[joint]]\ntype = 'weld'\nchild = 'link'", "", 0.1),
        // PyBullet too takes one hull of one object.
        ("usemtl paint", "file = 'bin.urdf'", "", 0.55),
    ] {
        let ball = "[[body]]\nname = 'ball'\nsphere = 0.05\nposition = [0, 0, 0.6]";
        let folder = Folder::with_scene(&format!("ground = true\n[[include]]\n{include}\n{ball}"));
        folder.write("bin.obj", &bin_obj(start));
        folder.write("bin.urdf", &urdf_link("", "", "<mesh filename='bin.obj'/>"));
        folder.write("bin.sdf", &sdf_model(mesh));
        let end = height(&folder.json(&format!("run scene.toml --duration 1 {flags}")), "ball");
        assert!((end - rests_at).abs() < 0.005, "{start}, {include} {flags}: the ball is at {end}");
    }
}

#[test]
fn included_bitmasks_meet_the_ground_and_each_other() {
    let ball = |category: u32, mask: u32| {
        let masks = format!("<category_bitmask>{category}</category_bitmask><collide_bitmask>{mask}</collide_bitmask>");
        let shape = "<geometry><box><size>1 1 0.2</size></box></geometry>";
        sdf_model(&format!(
            "<link name='l'><collision name='c'>{shape}<surface><contact>{masks}</contact></surface></collision></link>"
        ))
    };
    for (upper_mask, rests_at) in [(2, 0.3), (8, 0.1)] {
        let folder = Folder::with_scene(
            "ground = true\ninclude = [{ file = 'lower.sdf', name = 'lower', position = [0, 0, 0.1] }, { file = 'upper.toml' }]",
        );
        folder.write("upper.toml", "include = [{ file = 'upper.sdf', name = 'upper', position = [0, 0, 0.4] }]");
        folder.write("lower.sdf", &ball(2, 1));
        folder.write("upper.sdf", &ball(4, upper_mask));
        let result = folder.json("run scene.toml --duration 1");
        assert_close(height(&result, "lower::m::l"), 0.1, 0.005);
        assert_close(height(&result, "upper::m::l"), rests_at, 0.005);
    }
}

#[test]
fn pybullets_filter_lets_a_link_through_only_if_neither_side_wants_the_other() {
    for (attributes, falls) in [("group='0' mask='0'", true), ("mask='0'", false), ("group='0' mask='-1'", false)] {
        let folder = Folder::with_scene("ground = true\ninclude = [{ file = 'r.urdf', position = [0, 0, 0.1] }]");
        folder.write("r.urdf", &urdf_link("", attributes, "<sphere radius='0.1'/>"));
        assert_eq!(height(&folder.json("run scene.toml --duration 0.5"), "link") < 0.0, falls, "{attributes}");
    }
}

#[test]
fn pybullets_friction_is_the_product() {
    let folder = Folder::with_scene(
        "gravity = [5, 0, -5]\nground = { friction = 0.2 }\ninclude = [{ file = 'r.urdf', position = [0, 0, 0.05] }]",
    );
    folder.write("r.urdf", &urdf_link("<contact><lateral_friction value='3'/></contact>", "", "<box size='1 1 0.1'/>"));
    let result = folder.json("run scene.toml --duration 1");
    assert_close(vector(&result["bodies"]["link"]["linear_velocity"]).x, 5.0 * (1.0 - 0.6), 0.02);
}

#[test]
fn velocity_decay_takes_its_share_in_each_of_the_worlds_steps() {
    let folder = Folder::empty();
    folder.write(
        "w.sdf",
        "<sdf version='1.6'><world name='w'><physics><max_step_size>0.01</max_step_size></physics><model name='m'>
        <link name='l'><velocity_decay><linear>0.02</linear></velocity_decay></link>
        <plugin name='v' filename='libInitialVelocityPlugin.so'><linear>1 0 0</linear></plugin></model></world></sdf>",
    );
    folder.exits(0, "convert w.sdf copy.sdf");
    let written = folder.read("copy.sdf");
    let share = written.split(['<', '>']).skip_while(|&word| word != "linear").nth(1).unwrap();
    assert_close(share.parse().unwrap(), 0.02, 1e-12);
    let result = folder.json("run w.sdf --duration 1");
    assert_close(vector(&result["bodies"]["m::l"]["linear_velocity"]).x, 0.98_f64.powi(100), 1e-3);
}

fn slider(axis: &str) -> String {
    sdf_model(&format!(
        "<link name='l'/><joint name='j' type='prismatic'><parent>world</parent><child>l</child>
        <axis><xyz>0 0 1</xyz>{axis}</axis></joint>"
    ))
}

#[test]
fn a_velocity_limit_brakes_a_passive_joint_and_never_pushes_it() {
    let folder = Folder::empty();
    let joint = |axis: &str, flags: &str| {
        folder.write("m.sdf", &slider(axis));
        folder.json(&format!("run m.sdf {flags}"))["joints"]["m::j"].take()
    };
    let limit = "<limit><lower>-1</lower><velocity>0.5</velocity></limit>";
    for flags in ["--solver iterative", "--solver direct", "--precision f64 --dt 0.001"] {
        assert_close(number(&joint(limit, &format!("--duration 1 {flags}"))["velocity"]), -0.5, 1e-3);
        assert_close(number(&joint(limit, &format!("--duration 3 {flags}"))["position"]), -1.0, 1e-3);
    }
    assert_close(number(&joint(limit, "--duration 1 --ideal")["velocity"]), -9.8, 1e-3);

    let spring = "<dynamics><spring_stiffness>20</spring_stiffness><damping>6</damping></dynamics>";
    assert_close(number(&joint(&format!("{limit}{spring}"), "--duration 0.4")["velocity"]), -0.5, 1e-3);
    assert_close(number(&joint(&format!("{limit}{spring}"), "--duration 5")["position"]), -9.8 / 20.0, 1e-3);
}

#[test]
fn a_kinematic_link_follows_its_joint_whatever_it_meets() {
    let folder = Folder::with_scene(
        "ground = true\n[[body]]\nname = 'crate'\nbox = 1\nmass = 50\nposition = [1.2, 0, 0.5]
        [[include]]\nfile = 'm.sdf'\n[include.joints]\n'm::j' = { target_velocity = 1 }",
    );
    // The link is sunk in the ground, and its motor is far too weak for the crate.
    let shape = "<collision name='c'><geometry><box><size>1 1 2</size></box></geometry></collision>";
    let model = slider("<limit><effort>0.1</effort></limit>").replace("0 0 1", "1 0 0");
    folder.write(
        "m.sdf",
        &model.replace("<link name='l'/>", &format!("<link name='l'><kinematic>true</kinematic>{shape}</link>")),
    );
    let result = folder.json("run scene.toml --duration 1");
    assert_close(number(&result["joints"]["m::j"]["position"]), 1.0, 0.01);
    assert_close(height(&result, "m::l"), 0.0, 1e-3);
    assert_close(vector(&result["bodies"]["crate"]["position"]).x, 2.0, 0.05);
    assert_close(number(&folder.json("run m.sdf --duration 1")["joints"]["m::j"]["position"]), 0.0, 1e-6);
}

#[test]
fn a_fuel_address_means_its_own_version() {
    let folder = Folder::empty();
    for version in [1, 2, 10] {
        let model = format!("cache/fuel.example/owner/models/part/{version}");
        std::fs::create_dir_all(folder.path(&model)).unwrap();
        let link = format!("<link name='l'><inertial><mass>{version}</mass></inertial></link>");
        folder.write(&format!("{model}/model.sdf"), &sdf_model(&link));
    }
    for (ending, mass) in [("/2", Some(2.0)), ("", Some(10.0)), ("/tip", Some(10.0)), ("/3", None)] {
        let include = format!("<include><uri>https://fuel.example/1.0/Owner/models/Part{ending}</uri></include>");
        folder.write("w.sdf", &format!("<sdf version='1.9'><world name='w'>{include}</world></sdf>"));
        let output =
            folder.command("info w.sdf --json").env("GZ_FUEL_CACHE_PATH", folder.path("cache")).output().unwrap();
        let info: Option<Value> = serde_json::from_slice(&output.stdout).ok();
        assert_eq!(info.map(|info| number(&info["total_mass"])), mass, "{ending}");
    }
}

#[test]
fn a_gripper_closes_though_its_followers_limits_have_the_wrong_sign() {
    let joint = |name: &str, rest: &str| {
        format!(
            "<link name='{name}'>{INERTIAL}</link><joint name='{name}' type='revolute'><parent link='world'/>
            <child link='{name}'/><limit lower='0' upper='1' effort='100' velocity='2'/>{rest}</joint>"
        )
    };
    let folder =
        Folder::with_scene("include = [{ file = 'r.urdf', joints = { knuckle = { target_position = 0.8 } } }]");
    let joints = joint("knuckle", "") + &joint("tip", "<mimic joint='knuckle' multiplier='-1'/>");
    folder.write("r.urdf", &format!("<robot><link name='world'/>{joints}</robot>"));
    assert_close(number(&folder.json("run scene.toml --duration 1")["joints"]["tip"]["position"]), -0.8, 1e-3);
    assert!(folder.json("info r.urdf")["warnings"][0].as_str().unwrap().contains("from -1 to 0"));

    folder.write("r.urdf", &folder.read("r.urdf").replace("multiplier='-1'", "multiplier='2'"));
    let info = folder.json("info r.urdf");
    assert_eq!((number(&info["joints"]["tip"]["upper"]), info["warnings"].as_array().unwrap().len()), (1.0, 0));
}

#[test]
fn sheets_and_specks_among_a_meshs_objects_do_not_cost_the_file() {
    let sheet = "o sheet\nv -1 -1 1\nv 1 -1 1\nv 1 1 1.000000001\nv -1 1 1\nf -4 -3 -2\nf -4 -2 -1\n";
    let speck = "o speck\nv 1 0 0\nv 1.000000001 0 0\nv 1 0.000000001 0\nf -3 -2 -1\n";
    let folder = Folder::with_scene(
        "ground = true\nbody = [{ name = 'ball', sphere = 0.05, position = [0, 0, 1.1] }]\ninclude = [{ file = 'r.urdf' }]",
    );
    folder.write("m.obj", &(bin_obj("o slab") + sheet + speck));
    folder.write("r.urdf", &urdf_link("", "", "<mesh filename='m.obj'/>"));
    assert_close(height(&folder.json("run scene.toml --duration 0.5"), "ball"), 1.05, 0.005);
}
