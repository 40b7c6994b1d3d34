//! A world, its settings and its step.

use std::cell::{Ref, RefCell, RefMut};

use taut::{BodyId, ColliderId, Error, JointId, Settings, Vec3};
use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::options::build;
use crate::read::read;
use crate::write::{Handles, Write, list, record, unknown_property};

/// Against y, which is up in three.js and in glTF. In m/s².
const GRAVITY: [f32; 3] = [0.0, -9.81, 0.0];

/// The cell lets a clock hand the world back to JavaScript in the middle of a call.
#[wasm_bindgen]
pub struct World(pub(crate) RefCell<taut::World>);

/// Options and vectors may have getters, which can run any code.
fn busy() -> Error {
    Error::invalid("the world", "in the middle of a call", "do not use it from the getter of an argument")
}

impl World {
    pub(crate) fn get(&self) -> Result<Ref<'_, taut::World>, Error> {
        self.0.try_borrow().map_err(|_| busy())
    }

    pub(crate) fn edit(&self) -> Result<RefMut<'_, taut::World>, Error> {
        self.0.try_borrow_mut().map_err(|_| busy())
    }
}

#[wasm_bindgen]
impl World {
    #[wasm_bindgen(constructor)]
    pub fn new(options: &JsValue) -> Thrown<Self> {
        let settings = build("options", options, |options| {
            let mut settings = Settings::default().with_threads(1).with_gravity(GRAVITY);
            settings = options.apply("gravity", settings, |settings, gravity: Vec3| settings.with_gravity(gravity));
            settings = options.apply("substeps", settings, Settings::with_substeps);
            settings = options.apply("solver", settings, Settings::with_solver);
            settings = options.apply("tolerance", settings, Settings::with_tolerance);
            settings = options.apply("workBudget", settings, Settings::with_work_budget);
            Ok(options.apply("sleep", settings, Settings::with_sleep))
        })?;
        Ok(Self(RefCell::new(taut::World::with_settings(settings)?)))
    }

    pub fn step(&self, dt: &JsValue) -> Thrown<()> {
        self.edit()?.step(read("dt", dt)?)?;
        Ok(())
    }

    pub fn property(&self, handles: &Handles, key: &str) -> Thrown {
        let world = self.get()?;
        let report = world.report();
        Ok(match key {
            "ground" => BodyId::WORLD.write(handles),
            "gravity" => world.settings().gravity().write(handles),
            "bodies" => list(handles, world.bodies().map(|body| body.id())),
            "colliders" => list(handles, world.colliders().map(|collider| collider.id())),
            "joints" => list(handles, world.joints().map(|joint| joint.id())),
            "events" => crate::events::events(&world, handles),
            "stateHash" => format!("{:016x}", world.state_hash()).into(),
            "report" => record!(
                handles,
                awakeBodies: report.awake_bodies,
                islands: report.islands,
                constraints: report.constraints,
                jointError: report.joint_error,
                penetration: report.penetration,
                overBudget: report.over_budget,
            ),
            _ => return Err(unknown_property(key)),
        })
    }

    pub fn set_gravity(&self, gravity: &JsValue) -> Thrown<()> {
        Ok(self.edit()?.set_gravity(read::<Vec3>("gravity", gravity)?)?)
    }

    pub fn holds(&self, kind: &str, id: u64) -> Thrown<bool> {
        let world = self.get()?;
        Ok(match kind {
            "body" => world.body(BodyId::from_bits(id)).is_ok(),
            "collider" => world.collider(ColliderId::from_bits(id)).is_ok(),
            "joint" => world.joint(JointId::from_bits(id)).is_ok(),
            _ => return Err(unknown_property(kind)),
        })
    }
}
