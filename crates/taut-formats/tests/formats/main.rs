//! Tests of the readers and writers.

mod files;
mod toml_scene;
