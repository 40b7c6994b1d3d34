//! Numbers and names as they read in a report.

use taut_scene::Vec3;

/// The most names in one sentence.
const NAMES: usize = 3;

/// To three figures.
pub(crate) fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    if rounded == 0.0 {
        "0".to_owned()
    } else if (1e-4..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

pub(crate) fn percent(share: f64) -> String {
    if share > 0.0 && share < 1e-6 { "under 0.0001 %".to_owned() } else { format!("{} %", number(100.0 * share)) }
}

pub(crate) fn degrees(radians: f64) -> String {
    format!("{}°", number(radians.to_degrees()))
}

pub(crate) fn length(metres: f64) -> String {
    if metres.abs() < 0.1 { format!("{} mm", number(1e3 * metres)) } else { format!("{} m", number(metres)) }
}

pub(crate) fn point(point: Vec3) -> String {
    // Adding zero makes the two zeros one.
    let [x, y, z] = point.to_array().map(|part| (part * 1e3).round() / 1e3 + 0.0);
    format!("({x}, {y}, {z})")
}

/// As in "`a`, `b`, `c` and 5 more".
pub(crate) fn list(names: &[impl AsRef<str>]) -> String {
    let mut shown: Vec<String> = names.iter().take(NAMES).map(|name| format!("`{}`", name.as_ref())).collect();
    let last = if names.len() > NAMES { Some(format!("{} more", names.len() - NAMES)) } else { shown.pop() };
    let last = last.unwrap_or_else(|| "the scene".to_owned());
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// What follows the description of the worst of `count` things.
pub(crate) fn others(count: usize) -> String {
    if count > 1 { format!(" (the worst of {count})") } else { String::new() }
}
