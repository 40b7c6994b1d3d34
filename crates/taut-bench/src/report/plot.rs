//! Log-log plots, as SVG that the page's style sheet colours.

use super::html::escape;

const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 330.0;
const LEFT: f64 = 62.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 44.0;
const MOST_TICKS: f64 = 8.0;

pub struct Series {
    pub name: String,
    pub class: String,
    /// Both numbers are above zero.
    pub points: Vec<(f64, f64)>,
}

/// A range of powers of ten, laid between two pixels.
struct Axis {
    low: f64,
    high: f64,
    from: f64,
    to: f64,
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let (low, high) = values.map(f64::log10).fold((f64::MAX, f64::MIN), |(low, high), v| (low.min(v), high.max(v)));
        let margin = ((high - low) * 0.04).max((0.8 - (high - low)) / 2.0);
        Self { low: low - margin, high: high + margin, from, to }
    }

    fn pixel(&self, value: f64) -> f64 {
        self.from + (value.log10() - self.low) / (self.high - self.low) * (self.to - self.from)
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let span = self.high - self.low;
        let (stride, leads): (i32, &[u8]) =
            if span < 2.5 { (1, &[1, 2, 5]) } else { ((span / MOST_TICKS).ceil() as i32, &[1]) };
        let powers = (self.low.floor() as i32..=self.high.ceil() as i32).filter(|power| power % stride == 0);
        let tick = |lead: u8, power: i32| {
            let value = f64::from(lead) * 10_f64.powi(power);
            let plain = || format!("{value:.*}", (-power).max(0) as usize);
            (value, if (-2..=3).contains(&power) { plain() } else { format!("{lead}e{power}") })
        };
        let ticks = powers.flat_map(|power| leads.iter().map(move |&lead| tick(lead, power)));
        ticks
            .filter(|(value, _)| (self.low..=self.high).contains(&value.log10()))
            .map(|(v, label)| (self.pixel(v), label))
            .collect()
    }
}

/// Empty if there is no point to draw.
pub fn log_log(x_label: &str, y_label: &str, all: &[Series]) -> String {
    let points = || all.iter().flat_map(|series| &series.points);
    if points().next().is_none() {
        return String::new();
    }
    let x = Axis::new(points().map(|p| p.0), LEFT, RIGHT);
    let y = Axis::new(points().map(|p| p.1), BOTTOM, TOP);
    let mut svg =
        format!(r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{y_label} against {x_label}">"#);
    for (at, label) in x.ticks() {
        svg += &format!(
            r#"<path class="grid" d="M{at:.1} {TOP}V{BOTTOM}"/><text x="{at:.1}" y="{}">{label}</text>"#,
            BOTTOM + 16.0
        );
    }
    for (at, label) in y.ticks() {
        svg += &format!(r#"<path class="grid" d="M{LEFT} {at:.1}H{RIGHT}"/>"#);
        svg += &format!(r#"<text class="end" x="{}" y="{:.1}">{label}</text>"#, LEFT - 6.0, at + 4.0);
    }
    svg += &format!(r#"<text x="{}" y="{}">{x_label}</text>"#, (LEFT + RIGHT) / 2.0, HEIGHT - 8.0);
    svg += &format!(r#"<text transform="translate(13 {}) rotate(-90)">{y_label}</text>"#, (TOP + BOTTOM) / 2.0);
    svg.extend(all.iter().filter(|series| !series.points.is_empty()).map(|series| curve(series, &x, &y)));
    svg + "</svg>"
}

fn curve(series: &Series, x: &Axis, y: &Axis) -> String {
    let name = escape(&series.name);
    let line: Vec<_> = series.points.iter().map(|&(a, b)| format!("{:.1},{:.1}", x.pixel(a), y.pixel(b))).collect();
    let dot = |&(a, b): &(f64, f64)| {
        format!(
            r#"<circle cx="{:.1}" cy="{:.1}" r="3"><title>{name}: {b:.2e} at {a:.2e}</title></circle>"#,
            x.pixel(a),
            y.pixel(b)
        )
    };
    let dots: String = series.points.iter().map(dot).collect();
    format!(
        r#"<g class="series {}"><title>{name}</title><polyline points="{}"/>{dots}</g>"#,
        series.class,
        line.join(" ")
    )
}
