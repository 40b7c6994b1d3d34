//! A scene's bodies and hair as one simulator.

use taut_scene::{
    AxisId, Body, BodyState, Contact, Drag, JointState, OverBudget, Scene, Settings, Simulator, StepReport, Strands,
    Target,
};

use crate::{AttachedHair, Error, Hair};

/// A [`Simulator`] that adds a scene's hair to another, which moves the bodies.
pub struct SceneHair {
    bodies: Box<dyn Simulator>,
    hair: AttachedHair,
}

impl SceneHair {
    /// Puts the scene's hair on the bodies of a simulator that was started from the same scene.
    pub fn new(scene: &Scene, bodies: Box<dyn Simulator>) -> Result<Self, Error> {
        let hair = AttachedHair::new(scene, bodies.as_ref())?;
        Ok(Self { bodies, hair })
    }

    /// The hair of each body that has any, with that body's index; `None` is the world.
    pub fn heads(&self) -> impl Iterator<Item = (Option<usize>, &Hair)> {
        self.hair.heads()
    }
}

macro_rules! from_the_bodies {
    ($(fn $name:ident(&self $(, $argument:ident: $type:ty)*) -> $result:ty;)*) => {
        $(fn $name(&self $(, $argument: $type)*) -> $result {
            self.bodies.$name($($argument),*)
        })*
    };
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)*);)*) => {
        $(fn $name(&mut self $(, $argument: $type)*) -> Result<(), Error> {
            self.bodies.$name($($argument),*)
        })*
    };
}

impl Simulator for SceneHair {
    fn step(&mut self, dt: f64) -> Result<(), Error> {
        self.bodies.step(dt)?;
        self.hair.step(self.bodies.as_ref(), dt)
    }

    fn strands(&self) -> Vec<Strands> {
        self.hair.strands()
    }

    fn strand_points(&self) -> Vec<[f32; 3]> {
        self.hair.strand_points()
    }

    fn add_body(&mut self, body: &Body) -> Result<usize, Error> {
        let index = self.bodies.add_body(body)?;
        self.hair.add_body(body, index)?;
        Ok(index)
    }

    fn read_sensors(&mut self) -> Result<Vec<f64>, Error> {
        self.bodies.read_sensors()
    }

    from_the_bodies! {
        fn body_count(&self) -> usize;
        fn body_state(&self, body: usize) -> BodyState;
        fn is_asleep(&self, body: usize) -> bool;
        fn diverged(&self) -> Vec<usize>;
        fn joint_state(&self, axis: AxisId) -> Option<JointState>;
        fn contacts(&self) -> Vec<Contact>;
        fn report(&self) -> StepReport;
        fn worst_over_budget(&self) -> Option<OverBudget>;
        fn settings(&self) -> Settings;
        fn state_hash(&self) -> u64;
    }

    from_the_bodies! {
        fn set_target(&mut self, axis: AxisId, target: Option<Target>);
        fn set_control(&mut self, actuator: usize, control: f64);
        fn set_body_state(&mut self, body: usize, state: BodyState);
        fn apply_force(&mut self, body: usize, force: taut_scene::Vec3, torque: taut_scene::Vec3);
        fn drag(&mut self, drag: Option<Drag>);
        fn set_settings(&mut self, settings: &Settings);
    }
}
