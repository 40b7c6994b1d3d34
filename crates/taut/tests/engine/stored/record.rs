//! What the public API says of a game, as the lines of the text that is stored beside each sample.

use std::fmt::Debug;

use taut::{Axis, BodyDef, BodyId, ColliderDef, Contact, Event, Hit, JointDef, World};

use super::scenes::Game;
use crate::support::pinned_hash;

/// The steps between a sample and the `later` lines of its record.
const LATER: usize = 30;

/// Lines of `subject, quantity: values`.
#[derive(Default)]
struct Record(Vec<String>);

impl Record {
    fn say<T: Debug>(&mut self, subject: &str, quantity: &str, values: impl IntoIterator<Item = T>) {
        let values: String = values.into_iter().map(|value| format!(" {value:?}")).collect();
        self.0.push(format!("{subject}, {quantity}:{}", values.replace('"', "")));
    }
}

/// An id as its index and its generation.
fn id(bits: u64) -> String {
    format!("{}#{}", bits as u32, bits >> 32)
}

/// The game as it is, and after it has stepped on.
pub fn record(game: &Game) -> Vec<String> {
    let mut record = Record::default();
    record.settings(&game.world);
    record.bodies(&game.world);
    record.colliders(&game.world);
    record.joints(&game.world);
    for (index, contact) in game.world.contacts().enumerate() {
        record.contact(&format!("contact {index}"), &contact);
    }
    for (index, event) in game.world.events().iter().enumerate() {
        record.say(&format!("event {index}"), "kind", [event_name(event)]);
        if let Event::ContactBegan(contact) = event {
            record.contact(&format!("event {index}"), contact);
        }
    }
    record.next_ids(game.world.clone());
    record.characters(game);
    record.vehicles(game);
    record.later(game.clone());
    record.0
}

fn event_name(event: &Event) -> String {
    let pair = |[a, b]: [taut::ColliderId; 2]| format!("{}+{}", id(a.to_bits()), id(b.to_bits()));
    match event {
        Event::ContactBegan(contact) => format!("ContactBegan({})", pair(contact.colliders)),
        Event::ContactEnded(colliders) => format!("ContactEnded({})", pair(*colliders)),
        Event::SensorEntered(colliders) => format!("SensorEntered({})", pair(*colliders)),
        Event::SensorExited(colliders) => format!("SensorExited({})", pair(*colliders)),
        Event::FellAsleep(body) => format!("FellAsleep({})", id(body.to_bits())),
        Event::Woke(body) => format!("Woke({})", id(body.to_bits())),
        Event::JointBroke(joint) => format!("JointBroke({})", id(joint.to_bits())),
        Event::Diverged(body) => format!("Diverged({})", id(body.to_bits())),
        Event::Massless(body) => format!("Massless({})", id(body.to_bits())),
        other => format!("{other:?}"),
    }
}

impl Record {
    fn settings(&mut self, world: &World) {
        let settings = world.settings();
        self.say("world", "state hash", [format!("0x{:016x}", pinned_hash(world))]);
        self.say("world", "gravity", settings.gravity().to_array());
        self.say("world", "substeps", [settings.substeps()]);
        self.say("world", "iterations", (0..settings.substeps()).map(|substep| settings.iterations(substep)));
        self.say("world", "solver", [settings.solver()]);
        self.say("world", "sleep", [settings.sleep()]);
        for (name, softness) in [("contact", settings.contact_softness()), ("joint", settings.joint_softness())] {
            let numbers = softness.into_iter().flat_map(|softness| [softness.frequency, softness.damping_ratio]);
            self.say("world", &format!("{name} softness"), numbers);
        }
    }

    fn bodies(&mut self, world: &World) {
        for body in world.body(BodyId::WORLD).into_iter().chain(world.bodies()) {
            let name = &format!("body {}", id(body.id().to_bits()));
            let mass = body.mass();
            self.say(name, "kind", [body.kind()]);
            self.say(name, "user data", [body.user_data()]);
            self.say(name, "asleep and diverged", [body.is_asleep(), body.has_diverged()]);
            self.say(name, "position", body.position().to_array());
            self.say(name, "rotation", body.rotation().to_array());
            self.say(name, "centre of mass", body.center_of_mass().to_array());
            self.say(name, "velocity", body.linear_velocity().to_array());
            self.say(name, "angular velocity", body.angular_velocity().to_array());
            self.say(name, "mass and centre", [mass.total()].into_iter().chain(mass.center().to_array()));
            self.say(name, "inertia", mass.inertia().into_iter().flatten());
            self.say(name, "kinetic energy", [body.kinetic_energy()]);
            self.say(name, "colliders", body.colliders().map(|collider| id(collider.id().to_bits())));
            self.say(name, "joints", body.joints().map(|joint| id(joint.id().to_bits())));
        }
    }

    fn colliders(&mut self, world: &World) {
        for collider in world.colliders() {
            let name = &format!("collider {}", id(collider.id().to_bits()));
            let pose = collider.local_pose();
            self.say(name, "user data", [collider.user_data()]);
            self.say(name, "sensor", [collider.is_sensor()]);
            self.say(name, "volume", [collider.shape().volume()]);
            self.say(name, "local pose", pose.position.to_array().into_iter().chain(pose.rotation.to_array()));
            self.say(name, "position", collider.pose().position.to_array());
            self.say(name, "material", [collider.material().friction(), collider.material().restitution()]);
            self.say(name, "layers", [collider.filter().member_of(), collider.filter().collides_with()]);
        }
    }

    fn joints(&mut self, world: &World) {
        for joint in world.joints() {
            let name = &format!("joint {}", id(joint.id().to_bits()));
            self.say(name, "user data", [joint.user_data()]);
            self.say(name, "bodies", joint.bodies().map(|body| id(body.to_bits())));
            self.say(name, "anchors", joint.frames().into_iter().flat_map(|frame| frame.position.to_array()));
            self.say(name, "positions", Axis::ALL.map(|axis| joint.position(axis)));
            self.say(name, "velocities", Axis::ALL.map(|axis| joint.velocity(axis)));
            self.say(name, "efforts", Axis::ALL.map(|axis| joint.effort(axis)));
            self.say(name, "force", joint.force().to_array());
            self.say(name, "torque", joint.torque().to_array());
        }
    }

    fn contact(&mut self, name: &str, contact: &Contact) {
        self.say(name, "colliders", contact.colliders.map(|collider| id(collider.to_bits())));
        self.say(name, "bodies", contact.bodies.map(|body| id(body.to_bits())));
        self.say(name, "normal", contact.normal.to_array());
        self.say(name, "points", contact.points().iter().flat_map(|point| point.position.to_array()));
        self.say(name, "separations", contact.points().iter().map(|point| point.separation));
        self.say(name, "forces", contact.points().iter().flat_map(|point| point.force.to_array()));
    }

    /// Enough of them to use up every free slot.
    fn next_ids(&mut self, mut world: World) {
        let bodies = [(); 4].map(|()| world.add_body(BodyDef::dynamic()).unwrap());
        let colliders = bodies.map(|body| world.add_collider(body, ColliderDef::sphere(1.0)).unwrap());
        let joints = bodies.map(|body| world.add_joint(JointDef::ball(BodyId::WORLD, body)).unwrap());
        self.say("next", "bodies", bodies.map(|body| id(body.to_bits())));
        self.say("next", "colliders", colliders.map(|collider| id(collider.to_bits())));
        self.say("next", "joints", joints.map(|joint| id(joint.to_bits())));
    }

    fn hit(&mut self, name: &str, hit: &Hit) {
        self.say(name, "ids", [id(hit.collider.to_bits()), id(hit.body.to_bits()), hit.piece.to_string()]);
        self.say(name, "point", hit.point.to_array());
        self.say(name, "normal and distance", hit.normal.to_array().into_iter().chain([hit.distance]));
    }

    fn characters(&mut self, game: &Game) {
        for (index, character) in game.characters.iter().enumerate() {
            let name = &format!("character {index}");
            self.say(name, "ids", [id(character.body().to_bits()), id(character.collider().to_bits())]);
            self.say(name, "height", [character.height()]);
            self.say(name, "position", character.position().to_array());
            self.say(name, "velocity", character.velocity().to_array());
            character.ground().iter().for_each(|hit| self.hit(&format!("{name} ground"), hit));
            character.bumps().iter().for_each(|hit| self.hit(&format!("{name} bump"), hit));
        }
    }

    fn vehicles(&mut self, game: &Game) {
        for (index, vehicle) in game.vehicles.iter().enumerate() {
            let name = &format!("vehicle {index}");
            let controls = vehicle.controls;
            self.say(name, "chassis", [id(vehicle.chassis().to_bits())]);
            self.say(name, "controls", [controls.throttle, controls.steering, controls.brake, controls.handbrake]);
            self.say(name, "speed", vehicle.speed(&game.world));
            for (index, (wheel, pose)) in vehicle.wheels().iter().zip(vehicle.wheel_poses()).enumerate() {
                let name = &format!("{name} wheel {index}");
                self.say(name, "state", [wheel.rise, wheel.steering, wheel.angle, wheel.spin, wheel.load, wheel.slip]);
                self.say(name, "pose", pose.position.to_array().into_iter().chain(pose.rotation.to_array()));
                wheel.ground.iter().for_each(|hit| self.hit(&format!("{name} ground"), hit));
            }
        }
    }

    fn later(&mut self, mut game: Game) {
        for step in 1..=LATER {
            game.step();
            for event in game.world.events() {
                self.say("later", "event", [event_name(event), format!("in step {step}")]);
            }
        }
        for body in game.world.bodies() {
            self.say(&format!("later body {}", id(body.id().to_bits())), "position", body.position().to_array());
        }
        for joint in game.world.joints() {
            let positions = Axis::ALL.map(|axis| joint.position(axis));
            self.say(&format!("later joint {}", id(joint.id().to_bits())), "positions", positions);
        }
    }
}
