//! Watches a run for islands that go over their work budget.

use serde_json::{Value, json};
use taut_scene::{OverBudget, Scene, Simulator};

/// An island that was over budget in the step that ended at `time`, in s.
#[derive(Clone, Copy)]
struct Overrun {
    island: OverBudget,
    time: f64,
}

/// The steps of a run in which an island was over budget.
#[derive(Default)]
pub struct BudgetWatch {
    steps: u64,
    first: Option<Overrun>,
    worst: Option<Overrun>,
}

impl BudgetWatch {
    /// Looks at the step that ended at `time`, in s. Returns a warning for the first that was over budget.
    pub fn observe(&mut self, scene: &Scene, simulator: &dyn Simulator, time: f64) -> Option<String> {
        let island = simulator.worst_over_budget()?;
        let overrun = Overrun { island, time };
        self.steps += 1;
        if self.worst.is_none_or(|worst| island.error > worst.island.error) {
            self.worst = Some(overrun);
        }
        if self.first.is_some() {
            return None;
        }
        self.first = Some(overrun);
        let facts = island.describe(&scene.bodies[island.body].name, time);
        Some(format!("{facts}; give a greater --work-budget or a shorter --dt, or a greater --tolerance to accept it"))
    }

    /// The `over_budget` object of the JSON, or null if no step was.
    pub fn json(&self, scene: &Scene) -> Value {
        let Some((first, worst)) = self.first.zip(self.worst) else { return Value::Null };
        let [first, worst] = [first, worst].map(|Overrun { island, time }| {
            json!({ "body": scene.bodies[island.body].name, "time": time, "error": island.error })
        });
        json!({ "steps": self.steps, "first": first, "worst": worst })
    }
}
