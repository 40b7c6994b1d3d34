//! Tests of the `taut` command, run as a user runs it.

mod bench;
mod examples;
mod pictures;
mod robots;
mod hair;
mod pictures;
mod run;
mod scene_keys;
mod support;
