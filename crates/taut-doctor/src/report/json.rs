//! A diagnosis for scripts.

use serde_json::{Value, json};

use crate::{Cure, Diagnosis, Figures, Finding, Symptom};

impl Diagnosis {
    /// One JSON object, as `taut doctor --json` prints it.
    pub fn json(&self) -> String {
        let experiments =
            self.experiments.iter().map(|tried| json!({ "change": tried.change, "effect": tried.effect.name() }));
        let cure = |cure: &Cure| self.cure_json(cure);
        json!({
            "healthy": self.healthy,
            "complete": self.complete,
            "watched": self.watched,
            "flags": self.tuning.flags(),
            "figures": figures(&self.figures),
            "findings": self.findings.iter().map(finding).collect::<Value>(),
            "symptoms": self.symptoms.iter().map(symptom).collect::<Value>(),
            "experiments": experiments.collect::<Value>(),
            "cure": self.cure.as_ref().map(cure),
            "same_solver": self.same_solver.as_ref().map(cure),
            "alternatives": self.alternatives.iter().map(cure).collect::<Value>(),
            "cheapest": self.cheapest.as_ref().map(cure),
            "cost": { "diagnosis": self.cost.diagnosis, "confirming": self.cost.confirming },
            "notes": self.notes,
        })
        .to_string()
    }

    fn cure_json(&self, cure: &Cure) -> Value {
        let edits = cure.edits.iter().map(|edit| json!({ "subjects": edit.subjects, "description": edit.description }));
        json!({
            "flags": cure.tuning.flags(),
            "edits": edits.collect::<Value>(),
            "before": figures(&self.figures),
            "after": figures(&cure.after),
            "cost": cure.cost,
        })
    }
}

fn figures(figures: &Figures) -> Value {
    let Figures {
        stretch,
        penetration,
        peak_penetration,
        energy,
        energy_loss,
        momentum,
        past_limit,
        bend,
        jitter,
        hair_jitter,
    } = figures;
    json!({
        "stretch": stretch,
        "penetration": penetration,
        "peak_penetration": peak_penetration,
        "energy": energy,
        "energy_loss": energy_loss,
        "momentum": momentum,
        "past_limit": past_limit,
        "bend": bend,
        "jitter": jitter,
        "hair_jitter": hair_jitter,
    })
}

fn finding(finding: &Finding) -> Value {
    json!({
        "cause": finding.cause.name(),
        "severity": finding.severity.name(),
        "subjects": finding.subjects,
        "message": finding.message,
    })
}

fn symptom(symptom: &Symptom) -> Value {
    json!({
        "kind": symptom.kind.name(),
        "subjects": symptom.subjects,
        "time": symptom.time,
        "position": symptom.position.to_array(),
        "worst": symptom.worst,
        "worst_time": symptom.worst_time,
        "limit": symptom.limit,
        "signal": symptom.signal.map(|(signal, error)| json!({ "name": signal.name(), "error": error })),
    })
}
