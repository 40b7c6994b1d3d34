//! The leaderboard as tables that read well in a terminal and in a document.

use super::leaderboard::{Cell, Entrant, Leaderboard, PACES, Standing, engines, entrants};
use super::measures::milliseconds;
use crate::row::Row;

pub fn summary(rows: &[Row], step: Option<f64>, compared: &[&str]) -> String {
    let entrants = entrants(rows);
    let mut parts = Vec::new();
    if let Some(dt) = step {
        let board = Leaderboard::at_step(&entrants, dt);
        parts.extend([format!("At a step of {}:", milliseconds(dt)), ranks(&board), errors(&board, compared)]);
        parts.extend(["At equal processor time, by mean rank:".into(), ranks_at_equal_time(&engines(&entrants))]);
    }
    let missing = rows.iter().filter(|row| row.text("status") == "missing");
    parts.extend(missing.map(|row| format!("Missing: {}: {}", row.text("engine"), row.text("note"))));
    parts.join("\n\n")
}

fn table(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..lines[0].len()).map(width).collect();
    let rule: Vec<_> = widths.iter().map(|&width| "-".repeat(width)).collect();
    let padded = |line: &Vec<String>| {
        line.iter().zip(&widths).map(|(cell, width)| format!("| {cell:width$} ")).collect::<String>() + "|"
    };
    [&lines[0], &rule].into_iter().chain(&lines[1..]).map(padded).collect::<Vec<_>>().join("\n")
}

fn ranks(board: &Leaderboard) -> String {
    let mut lines =
        vec![["Engine", "Setting", "Mean rank", "Measured", "Best in", "Failed"].map(String::from).to_vec()];
    for standing in &board.standings {
        let Some(mean_rank) = standing.mean_rank else { continue };
        let count = |wanted: fn(&Cell) -> bool| standing.cells.iter().filter(|cell| wanted(cell)).count().to_string();
        lines.push(vec![
            standing.entrant.engine.into(),
            standing.entrant.setting.into(),
            format!("{mean_rank:.1}"),
            count(|cell| cell.badness().is_some()),
            standing.best.iter().filter(|&&best| best).count().to_string(),
            count(|cell| *cell == Cell::Failed),
        ]);
    }
    table(&lines)
}

fn ranks_at_equal_time(engines: &[Entrant]) -> String {
    let boards = PACES.map(|pace| Leaderboard::at_pace(engines, pace));
    let header = std::iter::once("Engine".into()).chain(PACES.map(|pace| format!("{pace} × real time")));
    let mut lines = vec![header.collect::<Vec<String>>()];
    for engine in boards[1].standings.iter().map(|standing| standing.entrant.engine) {
        let rank = |board: &Leaderboard| {
            let standing = board.standings.iter().find(|standing| standing.entrant.engine == engine)?;
            let slow = standing.cells.iter().filter(|&&cell| cell == Cell::Slow).count();
            let rank = standing.mean_rank?;
            Some(if slow > 0 { format!("{rank:.1} (slow in {slow})") } else { format!("{rank:.1}") })
        };
        lines.push(
            std::iter::once(engine.into()).chain(boards.iter().map(|board| rank(board).unwrap_or_default())).collect(),
        );
    }
    table(&lines)
}

fn errors(board: &Leaderboard, compared: &[&str]) -> String {
    let is_compared = |standing: &&Standing| compared.contains(&standing.entrant.engine);
    let own: Vec<_> = board.standings.iter().filter(is_compared).filter(|s| s.entrant.setting == "default").collect();
    let mut header = vec!["World".into(), "Error".into()];
    header.extend(own.iter().map(|standing| standing.entrant.engine.into()));
    header.extend(["Best other at its defaults", "Best other at any setting"].map(String::from));
    let mut lines = vec![header];
    for (i, measure) in board.measures.iter().enumerate() {
        let best_other = |wanted: fn(&str) -> bool| {
            let others = board.standings.iter().filter(|s| !is_compared(s) && wanted(s.entrant.setting));
            let scored =
                others.filter_map(|s| s.cells[i].badness().filter(|error| error.is_finite()).map(|error| (error, s)));
            scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, standing)| standing)
        };
        let at_defaults = best_other(|setting| setting == "default");
        let at_any = best_other(|_| true);
        let mut line = vec![measure.world.into(), measure.label.into()];
        line.extend(own.iter().map(|standing| {
            let cell = standing.cells[i];
            let loses = at_any.is_some_and(|other| other.cells[i].beats(standing.cells[i]));
            if loses || cell.badness().is_none_or(f64::is_infinite) {
                cell.text()
            } else {
                format!("**{}**", cell.text())
            }
        }));
        line.push(at_defaults.map_or_else(String::new, |s| format!("{} {}", s.cells[i].text(), s.entrant.engine)));
        line.push(at_any.map_or_else(String::new, |s| format!("{} {}", s.cells[i].text(), s.entrant.name())));
        lines.push(line);
    }
    table(&lines)
}
