//! Shows that a target gives the same bits as any other. `.ci/checks/targets.sh` runs it on each.
//!
//! The first line of its input is a command, and a snapshot may follow.
//!
//! | Command | Output |
//! |---|---|
//! | `report` | the hashes of many scenes, after it has checked the pinned ones |
//! | `start` | a snapshot of the pinned scene, a quarter of the way through |
//! | `continue` | a snapshot from a quarter later |
//! | `finish` | nothing, if the last quarter ends with the pinned hash |
#![allow(missing_docs, clippy::disallowed_methods, clippy::unnecessary_cast)]

mod report;
#[cfg(target_family = "wasm")]
mod wasm;

// The scenes and the pinned hashes are the tests' own.
#[allow(unused)]
#[path = "../../tests/engine"]
pub mod scenes {
    pub mod determinism;
    pub mod robots;
    pub mod support;
    pub mod stored {
        pub mod scenes;
        pub mod traffic;
    }
}

use std::error::Error;
use std::io::{Read, Write};

use scenes::determinism::{busy_world, check_pinned};
pub use scenes::support;
use taut::{Settings, Snapshot, World};

fn step_a_quarter(mut world: World) -> Result<World, taut::Error> {
    for _ in 0..15 {
        world.step(support::DT)?;
    }
    Ok(world)
}

fn answer(input: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let command = parts.next().unwrap_or_default();
    let received = Snapshot::from_bytes(parts.next().unwrap_or_default()).map(Snapshot::into_world);
    match command {
        b"report" => Ok(report::report()?.into_bytes()),
        b"start" => Ok(step_a_quarter(busy_world(Settings::default()))?.snapshot().to_bytes()),
        b"continue" => Ok(step_a_quarter(received?)?.snapshot().to_bytes()),
        b"finish" => Ok(check_pinned(&step_a_quarter(received?)?).map(|()| Vec::new())?),
        _ => Err("the first line is no command; give report, start, continue or finish".into()),
    }
}

pub fn main() -> Result<(), Box<dyn Error>> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    Ok(std::io::stdout().write_all(&answer(&input)?)?)
}
