//! Dense six-by-six blocks: one body's linear and angular freedoms against another's.

use crate::math::{Sym3, Vec3};

/// A velocity or an impulse: three linear parts, then three angular.
pub type Six = [f64; 6];

/// A matrix, by rows.
pub type Block = [Six; 6];

pub const ZERO_BLOCK: Block = [[0.0; 6]; 6];

#[inline(always)]
pub fn join(linear: Vec3<f64>, angular: Vec3<f64>) -> Six {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

#[inline(always)]
pub fn split(six: Six) -> (Vec3<f64>, Vec3<f64>) {
    (Vec3::new(six[0], six[1], six[2]), Vec3::new(six[3], six[4], six[5]))
}

#[inline(always)]
pub fn dot(a: &Six, b: &Six) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

#[inline(always)]
pub fn scaled(six: &Six, factor: f64) -> Six {
    std::array::from_fn(|i| six[i] * factor)
}

#[inline(always)]
pub fn difference(a: &Six, b: &Six) -> Six {
    std::array::from_fn(|i| a[i] - b[i])
}

/// That of a mass `m` at a `centre`, about the origin.
#[inline(always)]
pub fn spatial_inertia(m: f64, centre: Vec3<f64>, inertia: Sym3<f64>) -> Block {
    let Vec3 { x, y, z } = centre;
    let d = inertia.diagonal;
    let xy = inertia.xy - m * x * y;
    let xz = inertia.xz - m * x * z;
    let yz = inertia.yz - m * y * z;
    [
        [m, 0.0, 0.0, 0.0, m * z, -m * y],
        [0.0, m, 0.0, -m * z, 0.0, m * x],
        [0.0, 0.0, m, m * y, -m * x, 0.0],
        [0.0, -m * z, m * y, d.x + m * (y * y + z * z), xy, xz],
        [m * z, 0.0, -m * x, xy, d.y + m * (x * x + z * z), yz],
        [-m * y, m * x, 0.0, xz, yz, d.z + m * (x * x + y * y)],
    ]
}

/// `sum += factor * six`.
#[inline(always)]
pub fn add_scaled(sum: &mut Six, six: &Six, factor: f64) {
    for i in 0..6 {
        sum[i] += six[i] * factor;
    }
}

/// `sum += Aᵀ v`, over the rows given.
#[inline(always)]
pub fn add_transposed(sum: &mut Six, rows: &[Six], v: &Six) {
    let mut total = *sum;
    for (row, &factor) in rows.iter().zip(v) {
        add_scaled(&mut total, row, factor);
    }
    *sum = total;
}

/// `sum += leftᵀ right`, over the rows given.
#[inline(always)]
pub fn add_product(sum: &mut Block, left: &[Six], right: &[Six]) {
    // Three rows of the sum at a time is what the sixteen registers of the narrowest CPU hold.
    for top in [0, 3] {
        let mut rows = [sum[top], sum[top + 1], sum[top + 2]];
        for (l, r) in left.iter().zip(right) {
            add_scaled(&mut rows[0], r, l[top]);
            add_scaled(&mut rows[1], r, l[top + 1]);
            add_scaled(&mut rows[2], r, l[top + 2]);
        }
        sum[top..top + 3].copy_from_slice(&rows);
    }
}

/// As [`add_product`], for rows whose linear parts are zero.
#[inline(always)]
pub fn add_angular_product(sum: &mut Block, left: &[Six], right: &[Six]) {
    for (i, row) in sum.iter_mut().enumerate().skip(3) {
        for (l, r) in left.iter().zip(right) {
            // One zero comes along, to make a whole vector of four.
            for j in 2..6 {
                row[j] += l[i] * r[j];
            }
        }
    }
}

/// Factors a symmetric block as `Uᵀ D U`, in place: `U` above the diagonal and `1 / D` on it.
///
/// A pivot is raised to its `floor`, below which it would be rounding noise. That acts as a trace of extra inertia.
#[inline(always)]
pub fn decompose(block: &mut Block, floor: &Six) {
    let mut a = *block;
    macro_rules! eliminate {
        ($($k:literal)*) => {$(
            let inverse = 1.0 / if a[$k][$k] > floor[$k] { a[$k][$k] } else { floor[$k] };
            let row = a[$k];
            for i in $k + 1..6 {
                let ratio = row[i] * inverse;
                for j in i..6 {
                    a[i][j] -= ratio * row[j];
                }
                a[$k][i] = ratio;
            }
            a[$k][$k] = inverse;
        )*};
    }
    eliminate!(0 1 2 3 4);
    a[5][5] = 1.0 / if a[5][5] > floor[5] { a[5][5] } else { floor[5] };
    *block = a;
}

/// `U⁻ᵀ B`, for a block from [`decompose`].
#[inline(always)]
pub fn forward_block(pivot: &Block, block: &Block) -> Block {
    let mut out = *block;
    for i in 1..6 {
        let mut row = out[i];
        for k in 0..i {
            add_scaled(&mut row, &out[k], -pivot[k][i]);
        }
        out[i] = row;
    }
    out
}

/// `U⁻ᵀ v`.
#[inline(always)]
pub fn forward(pivot: &Block, mut v: Six) -> Six {
    for i in 1..6 {
        for k in 0..i {
            v[i] -= pivot[k][i] * v[k];
        }
    }
    v
}

/// `U⁻¹ v`.
#[inline(always)]
pub fn backward(pivot: &Block, mut v: Six) -> Six {
    for i in (0..5).rev() {
        for k in (i + 1..6).rev() {
            v[i] -= pivot[i][k] * v[k];
        }
    }
    v
}

/// `sum += factor * block`.
#[inline(always)]
pub fn add_block(sum: &mut Block, block: &Block, factor: f64) {
    sum.as_flattened_mut().iter_mut().zip(block.as_flattened()).for_each(|(sum, entry)| *sum += entry * factor);
}

/// `A v`, for a symmetric block.
#[inline(always)]
pub fn times(block: &Block, v: &Six) -> Six {
    let pair = |row: usize, i: usize| block[row][i] * v[row] + block[row + 1][i] * v[row + 1];
    std::array::from_fn(|i| pair(0, i) + pair(2, i) + pair(4, i))
}

/// The inverse of a symmetric block, whose pivots are raised to this share of its diagonal.
#[inline(always)]
pub fn inverse(mut block: Block, floor: f64) -> Block {
    let floors = std::array::from_fn(|i| floor * block[i][i]);
    decompose(&mut block, &floors);
    let identity = std::array::from_fn(|i| std::array::from_fn(|j| f64::from(u8::from(i == j))));
    let root = forward_block(&block, &identity);
    let mut inverse = ZERO_BLOCK;
    add_product(&mut inverse, &root, &std::array::from_fn::<_, 6, _>(|k| scaled(&root[k], block[k][k])));
    inverse
}

/// `W J`, where W is two independent triples.
#[inline(always)]
pub fn weigh(weights: &[Sym3<f64>; 2], rows: &Block) -> Block {
    let mut weighted = ZERO_BLOCK;
    for (half, weight) in weights.iter().enumerate() {
        let top = 3 * half;
        for i in 0..6 {
            let column = *weight * Vec3::new(rows[top][i], rows[top + 1][i], rows[top + 2][i]);
            weighted[top][i] = column.x;
            weighted[top + 1][i] = column.y;
            weighted[top + 2][i] = column.z;
        }
    }
    weighted
}
