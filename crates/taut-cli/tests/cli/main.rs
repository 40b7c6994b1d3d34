//! Tests of the `taut` command, run as a user runs it.

mod bench;
mod budget;
mod completions;
mod contact;
mod doctor;
mod examples;
mod hair;
mod mjcf;
mod outputs;
mod pictures;
mod readings;
mod robots;
mod run;
mod scene_keys;
mod sensors;
mod support;
