//! Machines that work by contact.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;

use super::{Run, assert_under, assert_within};

/// The corners of a track of so many equal links, round wheels at x = ± `half` whose path has this radius.
fn track_pins(links: usize, half: f64, radius: f64) -> Vec<[f64; 2]> {
    let round = 4.0 * half + TAU * radius;
    let pin = |k: usize| {
        let way = (k as f64 / links as f64 * round) % (0.5 * round);
        let turn = ((way - 2.0 * half) / radius).clamp(0.0, PI);
        let [x, z] = [way.min(2.0 * half) - half + radius * turn.sin(), -radius * turn.cos()];
        if 2 * k < links { [x, z] } else { [-x, -z] }
    };
    (0..links).map(pin).collect()
}

/// A hull on six driven wheels, which roll inside two tracks of forty hinged links. Horns on the links guide them,
/// and springs on the front wheels keep the tracks taut.
fn tank(speed: f64) -> String {
    const WHEEL: f64 = 0.45;
    const PLATE: f64 = 0.04;
    const SLACK: f64 = 0.005;
    let axle = WHEEL + PLATE + SLACK;
    let mut text = format!(
        r#"ground = true
        defaults = {{ friction = 1 }}
        [[body]]
        name = "hull"
        box = [3, 1.4, 0.5]
        position = [0, 0, {}]
        mass = 1500
        "#,
        axle + 0.15
    );
    let pins = track_pins(40, 1.2, WHEEL + 0.5 * PLATE + SLACK);
    for (side, y) in [("left", 1.1), ("right", -1.1)] {
        for (k, x) in [-1.2, 0.0, 1.2].into_iter().enumerate() {
            let name = format!("{side}_wheel{k}");
            let shape = format!("cylinder = {{ radius = {WHEEL}, length = 0.2 }}\nz_axis = [0, 1, 0]");
            writeln!(text, "[[body]]\nname = '{name}'\n{shape}\nposition = [{x}, {y}, {axle}]\nmass = 60").unwrap();
            let motor = format!("target_velocity = {}\nmax_force = 4000", speed / (WHEEL + 0.5 * PLATE));
            let mut carrier = "hull".to_owned();
            if x > 0.0 {
                carrier = format!("{side}_tensioner");
                let body = format!("position = [{x}, {y}, {axle}]\nmass = 15\ninertia = [0.3, 0.3, 0.3]");
                let spring = "axis = [1, 0, 0]\nspring = { stiffness = 40000, damping = 3000, rest = 0.3 }";
                writeln!(text, "[[body]]\nname = '{carrier}'\n{body}").unwrap();
                writeln!(text, "[[joint]]\ntype = 'slider'\nparent = 'hull'\nchild = '{carrier}'\n{spring}").unwrap();
            }
            writeln!(
                text,
                "[[joint]]\ntype = 'hinge'\nparent = '{carrier}'\nchild = '{name}'\naxis = [0, 1, 0]\n{motor}"
            )
            .unwrap();
        }
        for (k, &[x, z]) in pins.iter().enumerate() {
            let next = (k + 1) % pins.len();
            let [dx, dz] = [pins[next][0] - x, pins[next][1] - z];
            let place =
                format!("position = {:?}\nrpy = [0, {}, 0]", [x + 0.5 * dx, y, axle + z + 0.5 * dz], -dz.atan2(dx));
            let horn = |y: f64| format!("{{ box = [0.06, 0.04, 0.1], position = [0, {y}, 0.06] }}");
            let parts = format!("[{{ box = [{}, 0.4, {PLATE}] }}, {}, {}]", dx.hypot(dz), horn(-0.13), horn(0.13));
            writeln!(text, "[[body]]\nname = '{side}{k}'\ngroup = 'track'\ncompound = {parts}\n{place}\nmass = 8")
                .unwrap();
            let pin = format!("anchor = {:?}\naxis = [0, 1, 0]", [x + dx, y, axle + z + dz]);
            writeln!(text, "[[joint]]\ntype = 'hinge'\nparent = '{side}{k}'\nchild = '{side}{next}'\n{pin}").unwrap();
        }
    }
    text
}

#[test]
fn tank_on_80_links_drives_at_the_speed_that_it_is_asked_for() {
    let text = tank(10.0);
    let run = Run::new(3.0, &text);
    let [before, after] = [120, 180].map(|step| run.track("hull").nth(step).unwrap().1.pose.position);
    assert_within((after - before).length(), 10.0, 0.03);
    assert_under((after.z - before.z).abs(), 0.1);
}
