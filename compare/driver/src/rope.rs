//! The search for each engine's cheapest setting that holds the rope.

use harness::{Result, Settings, catalog};

use crate::runners::Runners;
use crate::summary::{Entry, mean};
use crate::table::{Style, Table, number, show_progress};

const SUBSTEPS: [u32; 22] =
    [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048];
/// `None` is the default: one pass in Rapier, four in PhysX, ten in Jolt.
const ITERATIONS: [Option<u32>; 6] = [None, Some(1), Some(2), Some(4), Some(16), Some(64)];
/// The winners are timed again, in turn, this many times.
const REPEATS: u32 = 5;

enum Trial {
    /// With the mean time of a step.
    Held(f64),
    /// With the mean time of a step until it gave way.
    Stretched(f64),
    Failed,
}

pub fn report(ratio: f64, limit: f64, engines: &[String], style: Style) -> Result<()> {
    let scene = catalog::expand(&[format!("rope:{ratio}")])?.remove(0);
    if !(limit > 0.0 && limit.is_finite()) {
        return Err(format!("--stretch is {limit}; give a percentage above zero").into());
    }
    let runners = Runners::build(engines)?;
    let title = format!("{scene}: the cheapest setting found under {limit} % stretch");
    let mut table = Table::new(title, ["engine", "setting", "stretch %", "energy kept %", "ms a step", "speed"]);
    let mut winners = Vec::new();
    for engine in engines {
        let mut last_error = None;
        let best = cheapest(engine != "box3d", |settings| {
            show_progress(&format!("{engine}: {settings}"));
            match runners.measure(engine, &scene, settings, Some(limit)) {
                Ok(run) if run.figures[0].value.is_some_and(|stretch| stretch <= limit) => {
                    Trial::Held(mean(&run.steps))
                }
                Ok(run) => Trial::Stretched(mean(&run.steps)),
                Err(error) => {
                    last_error = Some(format!(" Last error: {error}"));
                    Trial::Failed
                }
            }
        });
        match best {
            Some(settings) => winners.push((engine.as_str(), settings)),
            None => table.notes.push(format!("{engine}: no setting holds.{}", last_error.unwrap_or_default())),
        }
    }
    let entries = runners.take_turns(&scene, &winners, REPEATS);
    table.rows = entries.iter().map(|entry| row(entry, &entries)).collect();
    println!("{}", table.render(style));
    Ok(())
}

fn row(entry: &Entry, entries: &[Entry]) -> Vec<String> {
    let figure = |label: &str| entry.summary()?.figures.iter().find(|figure| figure.label == label)?.value;
    let values =
        [figure("peak stretch %"), figure("energy kept %"), entry.summary().map(|run| run.mean), entry.lead(entries)];
    let cells = values.map(|value| value.map_or("-".into(), number));
    [entry.engine.clone(), entry.settings.to_string()].into_iter().chain(cells).collect()
}

/// For each choice of the other settings, adds substeps until the rope holds or a step costs more than the best yet.
fn cheapest(has_iterations: bool, mut attempt: impl FnMut(Settings) -> Trial) -> Option<Settings> {
    let mut best: Option<(Settings, f64)> = None;
    for &iterations in &ITERATIONS[..if has_iterations { ITERATIONS.len() } else { 1 }] {
        for stiff_joints in [true, false] {
            for substeps in SUBSTEPS {
                let settings = Settings { substeps: Some(substeps), iterations, stiff_joints, ..Settings::default() };
                let to_beat = best.map_or(f64::INFINITY, |(_, cost)| cost);
                match attempt(settings) {
                    Trial::Held(cost) => {
                        best = if cost < to_beat { Some((settings, cost)) } else { best };
                        break;
                    }
                    Trial::Stretched(cost) if cost > to_beat => break,
                    Trial::Stretched(_) | Trial::Failed => {}
                }
            }
        }
    }
    best.map(|(settings, _)| settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_trades_iterations_against_substeps() {
        // It holds from 100 passes in all, and a substep has a fixed cost of three passes.
        let best = cheapest(true, |settings| {
            let substeps = settings.substeps.unwrap();
            let iterations = settings.iterations.unwrap_or(1);
            let cost = f64::from(substeps * (3 + iterations));
            if substeps * iterations >= 100 && !settings.stiff_joints {
                Trial::Held(cost)
            } else {
                Trial::Stretched(cost)
            }
        });
        assert_eq!(best.unwrap().to_string(), "substeps 2, iterations 64");
    }

    #[test]
    fn an_engine_that_never_holds_has_no_setting() {
        assert_eq!(cheapest(false, |_| Trial::Stretched(1.0)), None);
    }
}
