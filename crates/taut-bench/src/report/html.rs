//! The report's page.

use super::leaderboard::{self, Cell, Entrant, Leaderboard, PACES, Standing, distinct, is_published, time_ratio};
use super::measures::{MEASURES, Measure, RESOLUTION, milliseconds};
use super::plot::{Series, log_log};
use crate::mechanics::largest;
use crate::row::Row;
use crate::worlds::{World, boxes};

const STYLE: &str = include_str!("report.css");
const COLORS: [&str; 16] = [
    "#1f77b4", "#17becf", "#8c6d31", "#2ca02c", "#9467bd", "#7f7f7f", "#a3a500", "#e377c2", "#ff7f0e", "#5254a3",
    "#008573", "#b8860b", "#e6194b", "#9b1348", "#6b8ec6", "#74a86b",
];
/// Larger errors all mean that the run blew up, and are drawn here so that they do not squeeze the rest.
const PLOT_CEILING: f64 = 1e2;
/// A cell's shade deepens over this many powers of ten above the best.
const SHADED_DECADES: f64 = 6.0;
const TIME_LABEL: &str = "processor seconds per simulated second";

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

struct Page<'a> {
    rows: &'a [Row],
    entrants: &'a [Entrant<'a>],
    engines: Vec<&'a str>,
}

pub fn page(rows: &[Row]) -> String {
    let entrants = leaderboard::entrants(rows);
    let mut engines: Vec<_> = entrants.iter().map(|entrant| entrant.engine).collect();
    engines.dedup();
    let page = Page { rows, entrants: &entrants, engines };
    let worlds: String = World::ALL.iter().map(|world| page.world(world)).collect();
    format!(
        include_str!("report.html"),
        style = format!("{STYLE}{}", page.engine_styles()),
        leaderboards = page.leaderboards(),
        equal_time = page.at_equal_time(),
        legend = page.legend(),
        worlds = worlds,
        problems = page.problems(),
        engines = page.engine_table(),
    )
}

fn plain_table(header: &[&str], lines: &[Vec<String>]) -> String {
    let line = |tag: &str, cells: &mut dyn Iterator<Item = &str>| {
        format!("<tr>{}</tr>", cells.map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect::<String>())
    };
    let body: String = lines.iter().map(|cells| line("td", &mut cells.iter().map(String::as_str))).collect();
    format!(
        r#"<div class="scroll"><table class="plain">{}{body}</table></div>"#,
        line("th", &mut header.iter().copied())
    )
}

impl Page<'_> {
    /// Pointing at an engine in the legend, or ticking it, lifts its curves and dims the others.
    fn engine_styles(&self) -> String {
        let style = |i: usize| {
            let color = COLORS[i % COLORS.len()];
            format!(".e{i}{{color:{color}}}body:has(label.e{i}:hover,label.e{i} :checked) .series.e{i}{{opacity:1}}\n")
        };
        (0..self.engines.len()).map(style).collect()
    }

    fn class(&self, entrant: &Entrant) -> String {
        let index = self.engines.iter().position(|engine| *engine == entrant.engine).unwrap_or(0);
        let line = match entrant.setting {
            "default" => "solid",
            "accurate" => "dashed",
            _ => "dotted",
        };
        format!("e{index} {line}")
    }

    fn legend(&self) -> String {
        let label = |(i, engine): (usize, &&str)| {
            format!(r#"<label class="e{i}"><input type="checkbox">{}</label>"#, escape(engine))
        };
        self.engines.iter().enumerate().map(label).collect()
    }

    fn leaderboards(&self) -> String {
        let steps = leaderboard::steps(self.rows);
        let section = |&dt: &f64| {
            let open = if Some(dt) == leaderboard::main_step(&steps) { " open" } else { "" };
            let table = self.leaderboard(&Leaderboard::at_step(self.entrants, dt));
            format!(
                r#"<details{open}><summary>At a step of {}</summary><div class="scroll">{table}</div></details>"#,
                milliseconds(dt)
            )
        };
        steps.iter().map(section).collect()
    }

    fn at_equal_time(&self) -> String {
        let engines = leaderboard::engines(self.entrants);
        let section = |&pace: &f64| {
            let open = if pace == PACES[1] { " open" } else { "" };
            let table = self.leaderboard(&Leaderboard::at_pace(&engines, pace));
            format!(
                r#"<details{open}><summary>At {pace} times real time</summary><div class="scroll">{table}</div></details>"#
            )
        };
        PACES.iter().map(section).collect()
    }

    fn leaderboard(&self, board: &Leaderboard) -> String {
        let world =
            |same: &[&Measure]| format!(r##"<th colspan="{}"><a href="#{1}">{1}</a></th>"##, same.len(), same[0].world);
        let worlds: String = board.measures.chunk_by(|a, b| a.world == b.world).map(world).collect();
        let labels: String = board.measures.iter().map(|measure| format!("<th>{}</th>", measure.label)).collect();
        let lines: String = board.standings.iter().map(|standing| self.standing(board, standing)).collect();
        format!(
            r#"<table class="board"><tr><th rowspan="2">Engine</th><th rowspan="2">Mean rank</th>{worlds}</tr><tr>{labels}</tr>{lines}</table>"#
        )
    }

    fn standing(&self, board: &Leaderboard, standing: &Standing) -> String {
        let cell = |(i, cell): (usize, &Cell)| {
            let least = board.standings.iter().filter_map(|other| other.cells[i].badness()).fold(f64::MAX, f64::min);
            let look = match cell.badness() {
                _ if standing.best[i] => r#" class="best""#.into(),
                Some(error) => {
                    format!(r#" style="--shade:{:.2}""#, ((error / least).log10() / SHADED_DECADES).min(1.0))
                }
                None => String::new(),
            };
            format!("<td{look}>{}</td>", escape(&cell.text()))
        };
        format!(
            r#"<tr><th><span class="{}">●</span> {} <small>{}</small></th><td>{}</td>{}</tr>"#,
            self.class(standing.entrant),
            escape(standing.entrant.engine),
            escape(standing.entrant.setting),
            standing.mean_rank.map_or_else(String::new, |rank| format!("{rank:.1}")),
            standing.cells.iter().enumerate().map(cell).collect::<String>(),
        )
    }

    fn series(&self, points: impl Fn(&Entrant) -> Vec<(f64, f64)>) -> Vec<Series> {
        let drawable = |&(x, y): &(f64, f64)| x.is_normal() && y.is_normal() && x > 0.0 && y > 0.0;
        let series = |entrant: &Entrant| Series {
            name: entrant.name(),
            class: self.class(entrant),
            points: points(entrant).into_iter().filter(drawable).collect(),
        };
        self.entrants.iter().map(series).collect()
    }

    fn world(&self, world: &World) -> String {
        if !self.rows.iter().any(|row| row.text("world") == world.name()) {
            return String::new();
        }
        let plots = match MEASURES.iter().filter(|measure| measure.world == world.name()).collect::<Vec<_>>() {
            measures if !measures.is_empty() => measures.into_iter().map(|measure| self.error_plots(measure)).collect(),
            _ if world.name() == boxes::COUNT.name() => self.count_plot(),
            _ => self.row_plot(world),
        };
        let name = world.name();
        let scene = escape(world.scene());
        let answer = escape(world.exact_answer());
        format!(
            r#"<h3 id="{name}">{name}</h3><p>{scene} <em>Exact answer:</em> {answer}</p><div class="plots">{plots}</div>"#
        )
    }

    fn error_plots(&self, measure: &Measure) -> String {
        let errors = |entrant: &Entrant, x: &dyn Fn(f64) -> f64| {
            let steps = distinct(entrant.rows.iter().filter_map(|row| row.number("dt")));
            let point = |dt: f64| match entrant.cell(measure, dt) {
                Cell::Error(error) => Some((x(dt), error.clamp(RESOLUTION, PLOT_CEILING))),
                _ => None,
            };
            steps.into_iter().filter_map(point).collect()
        };
        let by_step = self.series(|entrant| errors(entrant, &|dt| dt * 1e3));
        let by_time = self.series(|entrant| errors(entrant, &|dt| time_ratio(entrant.runs_of(measure.world, dt))));
        let label = format!("error: {}", measure.label);
        log_log("step (ms)", &label, &by_step) + &log_log(TIME_LABEL, &label, &by_time)
    }

    fn count_plot(&self) -> String {
        let points = |entrant: &Entrant| {
            let rows = || entrant.rows.iter().copied().filter(|row| row.text("world") == boxes::COUNT.name());
            let point = |count| (count, time_ratio(rows().filter(|row| row.number("modelCount") == Some(count))));
            distinct(rows().filter_map(|row| row.number("modelCount"))).into_iter().map(point).collect()
        };
        log_log("boxes", TIME_LABEL, &self.series(points))
    }

    /// A world that is not ranked: its worst position error against its cost.
    fn row_plot(&self, world: &World) -> String {
        let point = |entrant: &Entrant| {
            let rows = || entrant.rows.iter().copied().filter(|row| row.text("world") == world.name());
            vec![(time_ratio(rows()), largest(rows().filter_map(|row| row.number("linPositionErr_maxAbs"))))]
        };
        log_log(TIME_LABEL, "error: position (m)", &self.series(point))
    }

    fn problems(&self) -> String {
        let mut lines: Vec<Vec<String>> = Vec::new();
        for row in self.rows.iter().filter(|row| row.text("status") != "ok") {
            // What an engine cannot model, it cannot model at any setting or step.
            let run = |text: String| if row.text("status") == "failed" { text } else { String::new() };
            let [engine, world, status, note] =
                ["engine", "world", "status", "note"].map(|column| row.text(column).to_owned());
            let step = row.number("dt").map(milliseconds).unwrap_or_default();
            lines.push(vec![
                status,
                engine,
                run(row.text("setting").into()),
                world,
                run(format!("{} {step}", row.text("case"))),
                note,
            ]);
        }
        lines.sort();
        lines.dedup();
        if lines.is_empty() {
            "<p>None.</p>".into()
        } else {
            plain_table(&["Status", "Engine", "Setting", "World", "Run", "Why"], &lines)
        }
    }

    fn engine_table(&self) -> String {
        let line = |entrant: &Entrant| {
            let all = |column: &str| {
                let mut texts: Vec<_> =
                    entrant.rows.iter().map(|row| row.text(column)).filter(|text| !text.is_empty()).collect();
                texts.sort_unstable();
                texts.dedup();
                texts.join("; ")
            };
            let about = if is_published(entrant.setting) { all("note") } else { all("configuration") };
            vec![entrant.engine.into(), all("version"), entrant.setting.into(), about]
        };
        plain_table(&["Engine", "Version", "Setting", "Meaning"], &self.entrants.iter().map(line).collect::<Vec<_>>())
    }
}
