//! Runs one job in Rapier, Box3D, Jolt or PhysX. The driver builds this with `target-cpu=native` and starts it.

mod box3d;
mod jolt;
#[cfg(feature = "physx")]
mod physx;
mod rapier;

use harness::Runner;

fn main() -> std::process::ExitCode {
    harness::serve(&[
        Runner::of::<rapier::Rapier>("rapier"),
        Runner::of::<box3d::Box3d>("box3d"),
        Runner::of::<jolt::Jolt>("jolt"),
        #[cfg(feature = "physx")]
        Runner::of::<physx::PhysX>("physx"),
    ])
}

/// Turns the null pointer by which a C function refuses into an error.
fn made<T>(pointer: *mut T, what: &str) -> harness::Result<*mut T> {
    if pointer.is_null() { Err(format!("the engine refused to make {what}").into()) } else { Ok(pointer) }
}

#[cfg(test)]
mod tests {
    use harness::conformance::verify;

    #[test]
    fn rapier_builds_what_scenes_describe() {
        verify::<crate::rapier::Rapier>();
    }

    #[test]
    fn box3d_builds_what_scenes_describe() {
        verify::<crate::box3d::Box3d>();
    }

    #[test]
    fn jolt_builds_what_scenes_describe() {
        verify::<crate::jolt::Jolt>();
    }

    #[test]
    #[cfg(feature = "physx")]
    fn physx_builds_what_scenes_describe() {
        verify::<crate::physx::PhysX>();
    }
}
