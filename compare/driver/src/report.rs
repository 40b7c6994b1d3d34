//! The tables of results.

use harness::judge::Figure;
use harness::{Settings, catalog};

use crate::summary::{Entry, Summary, mean};
use crate::table::{Table, number};

/// A scene's name and its entries. Every scene has the same engines and settings, in the same order.
pub type SceneResult = (String, Vec<Entry>);

pub fn preamble(settings: &Settings, repeats: u32) -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!(
        "{}, {cores} cores. Solver settings: {settings}. Times are ms a step, as the median of {repeats} interleaved \
         run(s).\nSpeed is the fastest rival's mean time over the engine's. (!) marks a broken quality limit.\n\
         (x) marks a scene that fell apart; such a rival is not counted as the fastest.",
        model.map_or(std::env::consts::ARCH, |(_, model)| model),
    )
}

pub fn scene_table(scene: &str, entries: &[Entry]) -> Table {
    let figures = entries.iter().find_map(Entry::summary).map_or(&[][..], |summary| &summary.figures);
    let mut table = Table::new(scene, ["engine", "speed", "mean", "spread", "p99", "worst/mean", "first", "MB"]);
    let timing_columns = table.header.len();
    table.header.extend(figures.iter().map(|figure| figure.label.clone()));
    for entry in entries {
        let mut row = vec![name(entry)];
        match &entry.outcome {
            Ok(summary) => {
                row.push(ratio(entry.lead(entries)) + if entry.failed() { " (x)" } else { "" });
                row.extend(timing_cells(summary));
                row.extend(summary.figures.iter().map(figure_cell));
            }
            Err(error) => {
                row.push("failed".to_owned());
                table.notes.push(format!("{}: {error}", name(entry)));
            }
        }
        table.rows.push(row);
    }
    if figures.iter().any(|figure| figure.limit.is_some()) {
        let mut row = vec!["limit".to_owned()];
        row.resize(timing_columns, String::new());
        row.extend(figures.iter().map(|figure| figure.limit.map(|limit| limit.to_string()).unwrap_or_default()));
        table.rows.push(row);
    }
    table
}

fn timing_cells(summary: &Summary) -> [String; 6] {
    [
        number(summary.mean),
        format!("{:.0}%", 100.0 * summary.spread),
        number(summary.p99),
        number(summary.worst / summary.mean),
        number(summary.first),
        summary.megabytes.map_or_else(|| "-".to_owned(), number),
    ]
}

fn figure_cell(figure: &Figure) -> String {
    match figure.value {
        None => "diverged".to_owned(),
        Some(value) if figure.failed => format!("{} (x)", number(value)),
        Some(value) if figure.holds() => number(value),
        Some(value) => format!("{} (!)", number(value)),
    }
}

fn name(entry: &Entry) -> String {
    match entry.settings.threads {
        1 => entry.engine.clone(),
        threads => format!("{}, {threads} threads", entry.engine),
    }
}

fn ratio(ratio: Option<f64>) -> String {
    ratio.map_or_else(|| "-".to_owned(), |ratio| format!("{ratio:.2}"))
}

/// A table with a column for each entry, after the `leading` ones.
fn side_by_side(title: impl Into<String>, leading: &[&str], results: &[SceneResult]) -> Table {
    let names = results.iter().take(1).flat_map(|(_, entries)| entries).map(name);
    Table::new(title, leading.iter().map(|&label| label.to_owned()).chain(names))
}

fn row(label: &str, cells: impl Iterator<Item = String>) -> Vec<String> {
    std::iter::once(label.to_owned()).chain(cells).collect()
}

/// The tables that span scenes or thread counts, leaving out those with nothing to say.
pub fn overview(results: &[SceneResult]) -> Vec<Table> {
    [leads(results), thread_gains(results), scaling(results)]
        .into_iter()
        .filter(|table| !table.rows.is_empty())
        .collect()
}

fn leads(results: &[SceneResult]) -> Table {
    let mut table = side_by_side("Speed against the fastest rival", &["scene"], results);
    if results.len() < 2 || !results[0].1.iter().any(Entry::is_rival) {
        return table;
    }
    for (scene, entries) in results {
        table.rows.push(row(scene, entries.iter().map(|entry| lead_cell(entry, entries))));
        if entries.iter().any(|entry| entry.stands_alone(entries)) {
            table.notes.push(format!("Every rival fails {scene}, so it has times alone and is left out of the means."));
        }
    }
    let all = [catalog::SPEED, catalog::LEVEL].concat();
    for (label, scenes) in [("the five", catalog::SPEED), ("all eleven", &all)] {
        let scenes: Option<Vec<_>> = scenes.iter().map(|scene| entries_of(results, scene)).collect();
        let Some(scenes) = scenes else { continue };
        let (means, ranges): (Vec<_>, Vec<_>) =
            (0..scenes[0].len()).map(|column| mean_and_range(&scenes, column)).unzip();
        table.rows.push(row(&format!("geometric mean of {label}"), means.into_iter()));
        table.rows.push(row(&format!("range of {label}"), ranges.into_iter()));
    }
    table
}

/// The entry's lead, or its time where every rival fails.
fn lead_cell(entry: &Entry, entries: &[Entry]) -> String {
    let Some(summary) = entry.summary() else { return ratio(None) };
    let figure = entry.lead(entries).map_or_else(|| format!("{} ms", number(summary.mean)), |lead| ratio(Some(lead)));
    figure + worst_mark(&[entry])
}

/// Of one column's leads, over the scenes that some rival holds.
fn mean_and_range(scenes: &[&[Entry]], column: usize) -> (String, String) {
    let contested = || scenes.iter().filter(|entries| !entries[column].stands_alone(entries));
    let leads: Option<Vec<_>> = contested().map(|entries| entries[column].lead(entries)).collect();
    let Some(leads) = leads.filter(|leads| !leads.is_empty()) else { return (ratio(None), ratio(None)) };
    let logs: Vec<_> = leads.iter().map(|lead| lead.ln()).collect();
    let counted: Vec<_> = contested().map(|entries| &entries[column]).collect();
    let [least, most] = [f64::min, f64::max].map(|pick| ratio(leads.iter().copied().reduce(pick)));
    (ratio(Some(mean(&logs).exp())) + worst_mark(&counted), format!("{least} to {most}"))
}

fn worst_mark(entries: &[&Entry]) -> &'static str {
    if entries.iter().any(|entry| entry.failed()) {
        " (x)"
    } else if entries.iter().all(|entry| entry.counts()) {
        ""
    } else {
        " (!)"
    }
}

fn thread_gains(results: &[SceneResult]) -> Table {
    let title = "Speed against the same engine on one thread, and the share of that step which stays serial";
    let mut table = Table::new(title, ["scene"]);
    for (scene, entries) in results {
        let with_serial = |entry: &Entry| {
            let alone = entries.iter().find(|other| other.engine == entry.engine && other.settings.threads == 1)?;
            let both = alone.summary().zip(entry.summary());
            let gain = ratio(both.map(|(alone, threaded)| alone.mean / threaded.mean));
            let share = both.and_then(|(alone, threaded)| Some(100.0 * threaded.serial? / alone.mean));
            Some((name(entry), share.map_or(gain.clone(), |share| format!("{gain}, {share:.1}%"))))
        };
        let threaded = entries.iter().filter(|entry| entry.settings.threads > 1);
        let (names, gains): (Vec<_>, Vec<_>) = threaded.filter_map(with_serial).unzip();
        if !gains.is_empty() {
            table.header = row("scene", names.into_iter());
            table.rows.push(row(scene, gains.into_iter()));
        }
    }
    table
}

fn scaling(results: &[SceneResult]) -> Table {
    let mut table = side_by_side("Cost of the larger scene over the smaller", &["scenes"], results);
    for [small, large] in catalog::SCALING_PAIRS {
        let Some((smaller, larger)) = entries_of(results, small).zip(entries_of(results, large)) else { continue };
        let mut add_row = |what: &str, cost: fn(&Summary) -> Option<f64>| {
            let growth = |(small, large): (&Entry, &Entry)| Some(cost(large.summary()?)? / cost(small.summary()?)?);
            table
                .rows
                .push(row(&format!("{large} / {small}, {what}"), smaller.iter().zip(larger).map(growth).map(ratio)));
        };
        add_row("time", |summary| Some(summary.mean));
        add_row("memory", |summary| summary.megabytes);
    }
    table
}

fn entries_of<'a>(results: &'a [SceneResult], scene: &str) -> Option<&'a [Entry]> {
    results.iter().find(|(name, _)| name == scene).map(|(_, entries)| entries.as_slice())
}

pub fn stability_table(results: &[SceneResult], settings: &Settings) -> Table {
    let mut table = side_by_side(format!("Stability at 60 Hz, {settings}"), &["scene", "figure"], results);
    for (scene, entries) in results {
        let figures = entries.iter().find_map(Entry::summary).map_or(&[][..], |summary| &summary.figures);
        for (index, figure) in figures.iter().enumerate() {
            let cell = |entry: &Entry| entry.summary().map_or("failed".into(), |run| figure_cell(&run.figures[index]));
            let cells = std::iter::once(figure.label.clone()).chain(entries.iter().map(cell));
            table.rows.push(row(if index == 0 { scene } else { "" }, cells));
        }
        let failure = |entry: &Entry| Some(format!("{} on {scene}: {}", entry.engine, entry.outcome.as_ref().err()?));
        table.notes.extend(entries.iter().filter_map(failure));
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::summary::tests::entry;

    #[test]
    fn the_geometric_mean_covers_the_five_speed_scenes_and_carries_a_broken_limit() {
        let result = |(scene, lead): (&str, f64)| {
            let drift = if scene == "pile" { 31.0 } else { 0.0 };
            (scene.to_owned(), vec![entry("taut", 1, 1.0, drift), entry("jolt", 1, lead, 0.0)])
        };
        let scenes = catalog::SPEED.iter().copied().chain(["raycast"]);
        let results: Vec<_> = scenes.zip([1.0, 2.0, 4.0, 0.5, 8.0, 99.0]).map(result).collect();
        assert_eq!(leads(&results).rows[6], ["geometric mean of the five", "2.00 (!)", "1.00"]);
        assert_eq!(leads(&results).rows[7], ["range of the five", "0.50 to 8.00", "1.00 to 1.00"]);
        assert_eq!(leads(&results[1..]).rows.len(), 5);
    }

    #[test]
    fn a_scene_that_every_rival_fails_has_times_alone_and_is_left_out_of_the_mean() {
        let result = |&scene: &&str| {
            let rival = if scene == "loaded_pile" { entry("jolt", 1, 0.5, 500.0) } else { entry("jolt", 1, 6.0, 0.0) };
            (scene.to_owned(), vec![entry("taut", 1, 2.0, 0.0), rival])
        };
        let results: Vec<_> = catalog::SPEED.iter().chain(catalog::LEVEL).map(result).collect();
        let table = leads(&results);
        assert_eq!(table.rows[7], ["loaded_pile", "2.00 ms", "0.500 ms (x)"]);
        assert_eq!(table.rows[13], ["geometric mean of all eleven", "3.00", "1.00"]);
        assert_eq!(table.rows[14], ["range of all eleven", "3.00 to 3.00", "1.00 to 1.00"]);
        assert_eq!(table.notes.len(), 1);
    }

    #[test]
    fn a_failed_engine_keeps_its_row_and_gives_its_reason() {
        let failed = Entry { outcome: Err("out of memory".into()), ..entry("jolt", 1, 1.0, 0.0) };
        let table = scene_table("pile", &[failed, entry("rapier", 1, 4.0, 31.0)]);
        assert_eq!(table.rows[0], ["jolt", "failed"]);
        assert_eq!(table.rows[1].last().unwrap(), "31.0 (!)");
        assert_eq!(table.notes, ["jolt: out of memory"]);
    }

    #[test]
    fn threads_are_compared_with_the_same_engine() {
        let entries = vec![entry("taut", 1, 9.0, 0.0), entry("jolt", 1, 20.0, 0.0), entry("taut", 2, 5.0, 0.0)];
        assert_eq!(thread_gains(&[("pile".into(), entries)]).rows, [["pile", "1.80, 5.0%"]]);
    }
}
