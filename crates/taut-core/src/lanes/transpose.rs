//! Turns eight objects' rows of eight numbers into eight quantities in lanes, and back.

use fearless_simd::prelude::*;

use super::{LANES, Lanes, Wide};

/// Lane `i` of result `k` is number `k` of row `i`.
#[inline(always)]
pub fn gather<S: Simd>(s: S, rows: [&Lanes; LANES]) -> [Wide<S>; LANES] {
    let [a, b, c, d, e, f, g, h] = rows;
    transpose(s, [a.load(s), b.load(s), c.load(s), d.load(s), e.load(s), f.load(s), g.load(s), h.load(s)])
}

/// Swaps rows and columns.
#[inline(always)]
pub fn transpose<S: Simd>(s: S, rows: [Wide<S>; LANES]) -> [Wide<S>; LANES] {
    #[cfg(all(target_arch = "x86_64", not(double)))]
    if let Some(avx2) = s.level().as_avx2() {
        return avx::transpose(s, avx2, rows);
    }
    let _ = s;
    riffle(riffle(riffle(rows)))
}

/// A perfect shuffle of 64 numbers. Three of them make a transpose.
#[inline(always)]
fn riffle<S: Simd>(rows: [Wide<S>; LANES]) -> [Wide<S>; LANES] {
    let mut out = rows;
    for i in 0..LANES / 2 {
        (out[2 * i].0, out[2 * i + 1].0) = rows[i].0.interleave(rows[i + LANES / 2].0);
    }
    out
}

/// AVX shuffles cheaply only within 128-bit halves, which the portable operations cannot express.
#[cfg(all(target_arch = "x86_64", not(double)))]
mod avx {
    use std::arch::x86_64::{
        __m256, _mm256_permute2f128_ps, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps,
    };

    use fearless_simd::{f32x8, prelude::*, x86::Avx2};

    use super::{LANES, Wide};

    #[inline(always)]
    pub fn transpose<S: Simd>(s: S, avx2: Avx2, mut rows: [Wide<S>; LANES]) -> [Wide<S>; LANES] {
        let mut raw: [__m256; LANES] = [f32x8::splat(avx2, 0.0).into(); LANES];
        for (raw, row) in raw.iter_mut().zip(&rows) {
            *raw = f32x8::load_array(avx2, row.0.to_array()).into();
        }
        let [a, b, c, d, e, f, g, h] = raw;
        let [a0, a1] = swap_halves(avx2, a, e);
        let [b0, b1] = swap_halves(avx2, b, f);
        let [c0, c1] = swap_halves(avx2, c, g);
        let [d0, d1] = swap_halves(avx2, d, h);
        let halves = [within_halves(avx2, a0, b0, c0, d0), within_halves(avx2, a1, b1, c1, d1)];
        for (i, row) in rows.iter_mut().enumerate() {
            row.0 = f32x8::load_array(s, f32x8::simd_from(avx2, halves[i / 4][i % 4]).to_array());
        }
        rows
    }

    fearless_simd::kernel!(
        #[inline(always)]
        fn swap_halves(avx2: Avx2, a: __m256, b: __m256) -> [__m256; 2] {
            [_mm256_permute2f128_ps::<0x20>(a, b), _mm256_permute2f128_ps::<0x31>(a, b)]
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        fn within_halves(avx2: Avx2, a: __m256, b: __m256, c: __m256, d: __m256) -> [__m256; 4] {
            let ab_low = _mm256_unpacklo_ps(a, b);
            let ab_high = _mm256_unpackhi_ps(a, b);
            let cd_low = _mm256_unpacklo_ps(c, d);
            let cd_high = _mm256_unpackhi_ps(c, d);
            [
                _mm256_shuffle_ps::<0x44>(ab_low, cd_low),
                _mm256_shuffle_ps::<0xEE>(ab_low, cd_low),
                _mm256_shuffle_ps::<0x44>(ab_high, cd_high),
                _mm256_shuffle_ps::<0xEE>(ab_high, cd_high),
            ]
        }
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Real, lanes::Level, with_lanes};

    #[test]
    fn rows_become_columns_at_every_level() {
        let rows: [Lanes; LANES] = std::array::from_fn(|i| Lanes(std::array::from_fn(|k| (10 * i + k) as Real)));
        for level in [Level::detect(), Level::baseline()] {
            let columns = with_lanes!(level, s => gather(s, rows.each_ref()).map(Wide::store));
            assert_eq!(columns, std::array::from_fn(|k| Lanes(std::array::from_fn(|i| rows[i].0[k]))));
        }
    }
}
