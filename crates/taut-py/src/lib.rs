//! The module `taut._native`. The package around it resolves names, checks shapes and documents the API, so that
//! here there are only indices and flat arrays.

mod arrays;
mod cameras;
mod doctor;
mod dynamics;
mod logs;
mod member;
mod model;
mod observers;
mod pool;
mod readings;
mod replay;
mod report;
mod scene;
mod slices;
mod view;
mod worlds;
mod writings;

use std::ffi::OsString;
use std::fmt::Display;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pyo3::create_exception!(taut, Error, PyValueError, "A refused request. The message names the value and the cure.");

/// Raises any of taut's errors in Python, with the same message.
fn refused(error: impl Display) -> PyErr {
    Error::new_err(error.to_string())
}

fn texts(items: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// Runs the `taut` command, and returns its exit status.
#[pyfunction]
fn command(py: Python<'_>, itself: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| taut_cli::run(&itself, arguments))
}

/// The names of the built-in scenes.
#[pyfunction]
fn examples() -> Vec<&'static str> {
    taut_cli::internal::examples()
}

/// The cure for a mistyped name.
#[pyfunction]
fn suggest(given: &str, known: Vec<String>) -> String {
    taut_formats::suggest(given, known.iter().map(String::as_str))
}

/// A number, a fraction or an angle, as scene files and flags spell them.
#[pyfunction]
fn parse_number(text: &str) -> Option<f64> {
    taut_formats::parse_number(text)
}

/// The accuracy benchmark's worlds that have one of these names or families, or all of them for none.
#[pyfunction]
fn bench_worlds(names: Vec<String>) -> PyResult<Vec<String>> {
    let wanted = names.iter().map(|name| taut_bench::World::matching(name)).collect::<Result<Vec<_>, _>>();
    let wanted = wanted.map_err(refused)?.concat();
    let all = taut_bench::World::ALL.iter().map(|world| world.name());
    Ok(texts(all.filter(|&name| names.is_empty() || wanted.iter().any(|world| world.name() == name))))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<Error>())?;
    module.add_class::<doctor::Diagnosis>()?;
    module.add_class::<dynamics::Trees>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<replay::Tape>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<view::View>()?;
    module.add_class::<worlds::Worlds>()?;
    module.add_function(wrap_pyfunction!(bench_worlds, module)?)?;
    module.add_function(wrap_pyfunction!(cameras::render, module)?)?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(examples, module)?)?;
    module.add_function(wrap_pyfunction!(parse_number, module)?)?;
    module.add_function(wrap_pyfunction!(replay::write_file, module)?)?;
    module.add_function(wrap_pyfunction!(suggest, module)?)
}
