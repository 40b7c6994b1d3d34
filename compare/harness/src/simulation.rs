//! A scene loaded into an engine.

use std::collections::BTreeMap;

use crate::judge::State;
use crate::scene::Scene;
use crate::{Contact, Engine, Result, Settings};

enum Edit {
    Add(usize),
    Remove(usize),
}

/// Steps an engine through a scene, adding and removing bodies on time.
pub struct Simulation<'a, E: Engine> {
    pub engine: E,
    scene: &'a Scene,
    ids: Vec<Option<E::BodyId>>,
    /// What to do before each step.
    edits: BTreeMap<usize, Vec<Edit>>,
    steps_taken: usize,
}

impl<'a, E: Engine> Simulation<'a, E> {
    pub fn load(scene: &'a Scene, settings: &Settings) -> Result<Self> {
        let mut engine = E::new(scene, settings)?;
        let mut ids = vec![None; scene.bodies.len()];
        let mut edits = BTreeMap::<usize, Vec<Edit>>::new();
        for (index, body) in scene.bodies.iter().enumerate() {
            match body.lifetime.start {
                0 => ids[index] = Some(engine.add_body(index, body)?),
                start => edits.entry(start).or_default().push(Edit::Add(index)),
            }
            if body.lifetime.end != usize::MAX {
                edits.entry(body.lifetime.end).or_default().push(Edit::Remove(index));
            }
        }
        for joint in &scene.joints {
            let [Some(first), Some(second)] = joint.bodies.map(|index| ids[index]) else {
                return Err("a joint holds a body that is not there at the start".into());
            };
            engine.add_joint(joint, [first, second])?;
        }
        engine.finish_loading();
        Ok(Self { engine, scene, ids, edits, steps_taken: 0 })
    }

    pub fn step(&mut self) -> Result<()> {
        for edit in self.edits.get(&self.steps_taken).into_iter().flatten() {
            match *edit {
                Edit::Add(index) => self.ids[index] = Some(self.engine.add_body(index, &self.scene.bodies[index])?),
                Edit::Remove(index) => {
                    let id = self.ids[index].take().ok_or("a body leaves before it comes")?;
                    self.engine.remove_body(id)?;
                }
            }
        }
        self.steps_taken += 1;
        self.engine.step(self.scene.dt)
    }

    /// The contacts of the scene's body `index`, which name the other body by its index too.
    pub fn contacts(&self, index: usize) -> Option<Vec<Contact<usize>>> {
        let by_index = |Contact { other, point, force }| {
            Some(Contact { other: self.ids.iter().position(|&id| id == Some(other))?, point, force })
        };
        self.engine.contacts(self.ids[index]?)?.into_iter().map(by_index).collect()
    }

    /// Fills in one state for each of the scene's bodies; `None` for those that are not there now.
    pub fn read(&self, states: &mut [Option<State>]) {
        for (state, id) in states.iter_mut().zip(&self.ids) {
            *state = id.map(|id| State { pose: self.engine.pose(id), velocity: self.engine.velocity(id) });
        }
    }
}
