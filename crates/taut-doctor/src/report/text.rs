//! The short report.

use std::fmt;

use crate::words::{degrees, list, number, percent, point};
use crate::{Cure, Diagnosis, Effect, Figures, Finding, Severity, Symptom, SymptomKind};

/// Lines are wrapped at this many characters.
const WIDTH: usize = 100;

impl Effect {
    /// The word that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Lessens => "lessens",
            Self::Removes => "removes",
        }
    }
}

impl Severity {
    /// The word that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fault => "fault",
            Self::Warning => "warning",
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}): {}.", self.cause.name(), self.severity.name(), self.message)
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.kind.name();
        let who = list(&self.subjects);
        let at = point(self.position);
        let time = number(self.time);
        match self.kind {
            SymptomKind::HairJitter => write!(f, "{kind}: {} of the free points of {who}", percent(self.worst)),
            SymptomKind::Budget => {
                write!(
                    f,
                    "{kind} (no alarm by itself): ran out in {} frames, first at {time} s, around {who}",
                    self.worst
                )
            }
            _ if self.limit == 0.0 => write!(f, "{kind}: {who}, at {time} s near {at}"),
            _ => {
                let unit = if matches!(self.kind, SymptomKind::Limit | SymptomKind::Bend) { degrees } else { percent };
                let limit = unit(self.limit);
                let worst = unit(self.worst);
                let worst_time = number(self.worst_time);
                write!(f, "{kind}: over {limit} from {time} s, in {who} near {at}; {worst} at {worst_time} s")
            }
        }?;
        let Some((signal, error)) = self.signal else { return Ok(()) };
        write!(f, ". The engine's own measure: {}, at {} times its tolerance", signal.name(), number(error))
    }
}

/// A figure's name, value and limit, and how it is written.
type Row = (&'static str, f64, f64, fn(f64) -> String);

fn rows(diagnosis: &Diagnosis, figures: &Figures) -> [Row; 9] {
    let limits = diagnosis.limits;
    [
        ("stretch", figures.stretch, limits.stretch, percent),
        ("penetration", figures.penetration, limits.penetration, percent),
        ("energy gained", figures.energy, limits.energy, percent),
        ("jitter", figures.jitter, limits.jitter, percent),
        ("past a limit", figures.past_limit, limits.angle, degrees),
        ("bend", figures.bend, limits.angle, degrees),
        ("energy lost", figures.energy_loss, limits.energy_loss, percent),
        ("momentum", figures.momentum, limits.momentum, percent),
        ("hair jitter", figures.hair_jitter, 0.0, percent),
    ]
}

impl Diagnosis {
    pub(super) fn verdict(&self) -> String {
        let is_sick = self.findings.iter().any(|finding| finding.severity == Severity::Fault)
            || self.symptoms.iter().any(|symptom| symptom.kind != SymptomKind::Budget);
        let word = match (self.healthy, is_sick) {
            (true, _) => "Healthy",
            (false, true) => "Unhealthy",
            (false, false) => "Undecided",
        };
        format!("{word} over {} s, with {}", number(self.watched), self.tuning.flags().join(" "))
    }

    fn worst_seen(&self) -> String {
        let rows = rows(self, &self.figures).into_iter().enumerate();
        // The first four apply to any scene.
        let shown = rows.filter(|(index, (_, value, limit, _))| *index < 4 || *value > 0.01 * limit);
        shown.map(|(_, (name, value, _, unit))| format!("{name} {}", unit(value))).collect::<Vec<_>>().join(", ")
    }

    /// What to do, and what it does.
    fn cure_lines(&self, cure: &Cure) -> Vec<String> {
        let mut lines: Vec<String> = cure.edits.iter().map(|edit| edit.description.clone()).collect();
        lines.extend((cure.tuning != self.tuning).then(|| cure.tuning.flags().join(" ")));
        let pairs = rows(self, &self.figures).into_iter().zip(rows(self, &cure.after));
        let notable = pairs.filter(|(before, after)| before.1 > before.2 || (self.healthy && after.1 > 0.1 * after.2));
        let mut results: Vec<String> = notable
            .map(|(before, after)| format!("{} {} -> {}", before.0, before.3(before.1), after.3(after.1)))
            .collect();
        let is_event = |symptom: &&Symptom| symptom.limit == 0.0 && symptom.kind < SymptomKind::Budget;
        results.extend(self.symptoms.iter().filter(is_event).map(|symptom| format!("no {}", symptom.kind.name())));
        results.push(match format!("{:.1e}", cure.cost).parse().unwrap_or(cure.cost) {
            1.0 => "the same work".to_owned(),
            factor => format!("{factor} times the work"),
        });
        lines.push(format!("=> {}", results.join(", ")));
        lines
    }

    /// Headings, each with its items.
    pub(super) fn sections(&self) -> Vec<(String, Vec<String>)> {
        fn texts(items: &[impl ToString]) -> Vec<String> {
            items.iter().map(ToString::to_string).collect()
        }
        let wording = |effect| match effect {
            Effect::None => "does not help",
            Effect::Lessens => "lessens it",
            Effect::Removes => "removes it",
        };
        let experiments = self.experiments.iter().map(|tried| format!("{}: {}", tried.change, wording(tried.effect)));
        let lines = |cures: &[Cure]| cures.iter().flat_map(|cure| self.cure_lines(cure)).collect();
        let mut sections = vec![
            ("Symptoms".to_owned(), texts(&self.symptoms)),
            ("Worst seen".to_owned(), self.healthy.then(|| self.worst_seen()).into_iter().collect()),
            ("Findings".to_owned(), texts(&self.findings)),
            ("Experiments".to_owned(), experiments.collect()),
            (if self.healthy { "To remove the warnings" } else { "Cure" }.to_owned(), lines(self.cure.as_slice())),
            (format!("Cure with the {} solver", self.tuning.solver.name()), lines(self.same_solver.as_slice())),
        ];
        sections.extend(self.alternatives.chunks(1).map(|cure| ("Or".to_owned(), lines(cure))));
        sections.push(("Cheapest healthy settings".to_owned(), lines(self.cheapest.as_slice())));
        let mut notes = self.notes.clone();
        if self.complete && !self.healthy && self.cure.is_none() {
            notes.push("no cure was found".to_owned());
        } else if self.complete && self.healthy && self.cheapest.is_none() {
            notes.push("no settings that were tried are both cheaper and healthy".to_owned());
        }
        sections.push(("Notes".to_owned(), notes));
        sections.retain(|section| !section.1.is_empty());
        sections
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.verdict())?;
        for (title, lines) in self.sections() {
            write!(f, "\n\n{title}")?;
            lines.iter().try_for_each(|line| wrap(f, line))?;
        }
        Ok(())
    }
}

/// Writes one item, indented, on lines of its own.
fn wrap(f: &mut fmt::Formatter<'_>, item: &str) -> fmt::Result {
    f.write_str("\n ")?;
    let mut column = 1;
    for word in item.split(' ') {
        let length = word.chars().count();
        if column > 4 && column + 1 + length > WIDTH && word != "%" {
            f.write_str("\n   ")?;
            column = 3;
        }
        // A name must not steer the terminal.
        write!(f, " {}", word.replace(char::is_control, "\u{fffd}"))?;
        column += 1 + length;
    }
    Ok(())
}
