//! A possible cause, and the edit that would remove it.

use std::sync::Arc;

use taut_scene::Scene;

use crate::case::Case;
use crate::{Cause, Edit, Finding, Severity};

/// An edit that can be made. It adds no body and removes nothing, so indices stay as they are.
#[derive(Clone)]
pub(crate) struct Change {
    pub edit: Edit,
    /// Whether it alters only how the scene is computed, and not what it means.
    pub faithful: bool,
    /// Whether it is no edit, but a change to double precision.
    pub doubles: bool,
    apply: Arc<dyn Fn(&mut Scene) + Send + Sync>,
}

impl Change {
    pub fn new(subjects: Vec<String>, description: String, apply: impl Fn(&mut Scene) + Send + Sync + 'static) -> Self {
        Self { edit: Edit { subjects, description }, faithful: false, doubles: false, apply: Arc::new(apply) }
    }

    pub fn double_precision() -> Self {
        Self { doubles: true, ..Self::new(Vec::new(), "double precision".to_owned(), |_| {}).faithful() }
    }

    pub fn faithful(self) -> Self {
        Self { faithful: true, ..self }
    }

    pub fn apply(&self, scene: &mut Scene) {
        (self.apply)(scene);
    }
}

#[derive(Clone)]
pub(crate) struct Suspect {
    pub finding: Finding,
    /// Empty if it concerns the whole scene.
    pub bodies: Vec<usize>,
    pub change: Option<Change>,
}

impl Suspect {
    /// A warning about some bodies and joints.
    pub fn new(case: &Case, cause: Cause, bodies: &[usize], joints: &[usize], message: String) -> Self {
        let ends =
            joints.iter().flat_map(|&joint| [Some(case.scene.joints[joint].child), case.scene.joints[joint].parent]);
        let bodies = distinct(bodies.iter().copied().chain(ends.flatten()));
        let subjects = case.subjects(joints, &bodies);
        Self { finding: Finding { cause, severity: Severity::Warning, subjects, message }, bodies, change: None }
    }

    pub fn fault(mut self) -> Self {
        self.finding.severity = Severity::Fault;
        self
    }

    pub fn warning(mut self) -> Self {
        self.finding.severity = Severity::Warning;
        self
    }

    pub fn cured_by(self, change: impl Into<Option<Change>>) -> Self {
        Self { change: change.into(), ..self }
    }

    pub fn is_fault(&self) -> bool {
        self.finding.severity == Severity::Fault
    }

    pub fn concerns(&self, bodies: &[usize]) -> bool {
        let among: std::collections::BTreeSet<_> = bodies.iter().collect();
        self.bodies.is_empty() || self.bodies.iter().any(|body| among.contains(body))
    }
}

/// In their first order.
pub(crate) fn distinct(items: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut seen = std::collections::BTreeSet::new();
    items.into_iter().filter(|&item| seen.insert(item)).collect()
}
