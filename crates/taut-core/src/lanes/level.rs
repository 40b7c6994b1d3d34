//! Chooses the vector instructions at run time.

use std::sync::LazyLock;

/// A set of vector instructions that this CPU has. Results do not depend on it.
#[derive(Clone, Copy, Debug)]
pub struct Level(pub fearless_simd::Level);

impl Level {
    /// With `TAUT_ONLY_AVX2` set while building, only that level is compiled. It makes work on the kernels quicker.
    pub const ONLY_AVX2: bool = option_env!("TAUT_ONLY_AVX2").is_some();

    /// The best level, unless `TAUT_SIMD` is `baseline` (the lowest) or `avx2`.
    pub fn detect() -> Self {
        static CHOSEN: LazyLock<Level> = LazyLock::new(|| match std::env::var("TAUT_SIMD").as_deref() {
            Ok("baseline") => Level::baseline(),
            #[cfg(target_arch = "x86_64")]
            Ok("avx2") => fearless_simd::Level::new()
                .as_avx2()
                .map_or(Level::baseline(), |s| Level(fearless_simd::Level::Avx2(s))),
            _ => Level(fearless_simd::Level::new()),
        });
        *CHOSEN
    }

    /// The level that every CPU of this architecture has.
    pub fn baseline() -> Self {
        Self(fearless_simd::Level::baseline())
    }
}

impl Default for Level {
    fn default() -> Self {
        Self::baseline()
    }
}

/// `with_lanes!(level, s => body)` compiles `body` for each vector level and runs the one for `level`.
#[cfg(target_arch = "x86_64")]
#[doc(hidden)]
#[macro_export]
macro_rules! with_lanes {
    // SSE4.2 is left out: it gains little over SSE2, and each level is one more copy of every kernel.
    ($level:expr, $s:ident => $body:expr) => {{
        let level = $level.0;
        if const { !$crate::lanes::Level::ONLY_AVX2 }
            && let Some($s) = level.as_avx512()
        {
            $crate::lanes::Simd::vectorize(
                $s,
                #[inline(always)]
                || $body,
            )
        } else if const { $crate::lanes::Level::ONLY_AVX2 } || level.as_avx2().is_some() {
            let $s = level.as_avx2().or_else(|| $crate::fearless_simd::Level::new().as_avx2());
            let $s = $s.expect("a build with TAUT_ONLY_AVX2 needs a CPU with AVX2");
            $crate::lanes::Simd::vectorize(
                $s,
                #[inline(always)]
                || $body,
            )
        } else {
            let $s = level.as_sse2().expect("every x86-64 CPU has SSE2");
            $crate::lanes::Simd::vectorize(
                $s,
                #[inline(always)]
                || $body,
            )
        }
    }};
}

/// `with_lanes!(level, s => body)` compiles `body` for each vector level and runs the one for `level`.
#[cfg(not(target_arch = "x86_64"))]
#[doc(hidden)]
#[macro_export]
macro_rules! with_lanes {
    ($level:expr, $s:ident => $body:expr) => {
        $crate::fearless_simd::dispatch!($level.0, $s => $body)
    };
}
