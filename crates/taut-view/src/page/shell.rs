//! The HTML round a page's data: its style, its markup and its modules, all inline.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::pack::base64;
use super::set::vector;
use crate::{camera, look};

macro_rules! modules {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../web/", $name, ".js")))),*] };
}

/// They import each other as `taut/NAME.js`, which an import map points at these copies.
const MODULES: &[(&str, &str)] = modules![
    "camera",
    "dom",
    "fields",
    "gl",
    "inspector",
    "keys",
    "lines",
    "live",
    "main",
    "math",
    "overlays",
    "panel",
    "plots",
    "renderer",
    "replay",
    "search",
    "shaders",
    "solids",
    "track",
    "unpack",
    "viewer"
];

/// The browser itself then refuses any request, but for the sandbox's to its own server.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:";

/// The page for the runs of a replay, or for the sandbox if there are none. `report` is markup.
pub fn html(title: &str, report: &str, runs: Option<&[impl Serialize]>) -> String {
    let address = |source: &str| format!("data:text/javascript;base64,{}", base64(source.as_bytes())).into();
    let imports: Map<_, _> =
        MODULES.iter().map(|(name, source)| (format!("taut/{name}.js"), address(source))).collect();
    let connect = if runs.is_none() { "; connect-src 'self'" } else { "" };
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}{connect}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
{markup}{report}<script type="application/json" id="look">{look}</script>
<script type="application/json" id="runs">{runs}</script>
<script type="importmap">{imports}</script>
<script type="module">import "taut/main.js";</script>
</body>
</html>
"#,
        title = escaped(title),
        style = include_str!("../../web/style.css"),
        markup = include_str!("../../web/body.html"),
        look = look(),
        // JSON has `<` only within strings. Escaped, it can neither close the script nor open a comment.
        runs = json!(runs).to_string().replace('<', "\\u003c"),
        imports = json!({ "imports": imports }),
    )
}

/// Text as the content of an element.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The constants that the shaders share with pictures.
fn look() -> Value {
    json!({
        "SUN": vector(look::SUN),
        "SKY": vector(look::SKY),
        "BOUNCE": vector(look::BOUNCE),
        "BACKDROP_TOP": vector(look::BACKDROP_TOP),
        "BACKDROP_BOTTOM": vector(look::BACKDROP_BOTTOM),
        "CORD": vector(look::CORD),
        "FADE": look::FADE,
        "DARK_TILE": look::DARK_TILE,
        "EDGE_DARKNESS": look::EDGE_DARKNESS,
        "SHOULDER": look::SHOULDER,
        "TAPER": look::TAPER,
        "HALF_VIEW": camera::HALF_VIEW,
        "FILL": camera::FILL,
    })
}
