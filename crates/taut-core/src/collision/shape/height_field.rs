//! Terrain: heights over a grid, which may have holes.

use std::fmt;

use super::measure::Extent;
use super::mesh::{around, count, sheet};
use super::{GREATEST_SIZE, size};
use crate::collision::bvh::{Aabb, Bvh};
use crate::{Error, Real, Vec3};

/// A height field's tree holds squares of this many cells a side, which keeps it to a few bytes a sample.
const BLOCK: usize = 4;

/// Cell `row * (columns - 1) + column` holds triangles `2 * cell` and `2 * cell + 1`.
#[derive(Clone, PartialEq)]
pub struct HeightField {
    pub columns: usize,
    pub size: [Real; 2],
    pub heights: Vec<Real>,
    /// For each cell. It is empty if there are none.
    pub holes: Vec<bool>,
    rows: usize,
    spacing: [f64; 2],
    /// Over blocks of cells.
    pub(crate) tree: Bvh,
    pub(crate) extent: Extent,
}

impl fmt::Debug for HeightField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} by {} heights", self.columns, self.rows)
    }
}

impl HeightField {
    pub(crate) fn new(columns: usize, extents: [Real; 2], heights: Vec<Real>, holes: Vec<bool>) -> Result<Self, Error> {
        let rows = heights.len() / columns.max(1);
        if columns < 2 || rows < 2 || rows * columns != heights.len() {
            let value = format!("{} heights in rows of {columns}", heights.len());
            return Err(Error::invalid("height field", value, "give two or more whole rows of two or more heights"));
        }
        count("height field", 2 * (rows - 1) * (columns - 1), "triangles")?;
        if let Some(bad) = heights.iter().position(|height| !height.is_finite() || height.abs() > GREATEST_SIZE) {
            let field = format!("height at row {}, column {}", bad / columns, bad % columns);
            let cure = format!("give a finite number within {GREATEST_SIZE:e} m of zero");
            return Err(Error::invalid(field, format!("{} m", heights[bad]), cure));
        }
        let step =
            |axis: usize, count: usize| Ok(size("height field size", extents[axis])? as f64 / (count - 1) as f64);
        let spacing = [step(0, columns)?, step(1, rows)?];
        let mut field = Self {
            columns,
            size: extents,
            heights,
            holes,
            rows,
            spacing,
            tree: Bvh::default(),
            extent: Extent::default(),
        };
        let blocks = (columns - 1).div_ceil(BLOCK) * (rows - 1).div_ceil(BLOCK);
        field.extent = sheet(field.samples([[0, columns - 1], [0, rows - 1]]));
        field.tree = Bvh::build((0..blocks).map(|block| around(field.samples(field.cells_of(block as u32)))));
        Ok(field)
    }

    pub(crate) fn with_heights(
        &self,
        [column, row]: [usize; 2],
        columns: usize,
        given: &[Real],
    ) -> Result<Self, Error> {
        let rows = given.len() / columns.max(1);
        let fits = column.saturating_add(columns) <= self.columns && row.saturating_add(rows) <= self.rows;
        if columns == 0 || rows * columns != given.len() || !fits {
            let value = format!("{} heights in rows of {columns}, from column {column} and row {row}", given.len());
            let cure = format!("give whole rows within the field's {} columns and {} rows", self.columns, self.rows);
            return Err(Error::invalid("the edit of a height field", value, cure));
        }
        let mut heights = self.heights.clone();
        for (row, given) in (row..).zip(given.chunks(columns)) {
            heights[row * self.columns + column..][..columns].copy_from_slice(given);
        }
        Self::new(self.columns, self.size, heights, self.holes.clone())
    }

    pub(crate) fn with_holes(&self, cells: impl IntoIterator<Item = [usize; 2]>) -> Result<Self, Error> {
        let mut holes = Vec::new();
        for [column, row] in cells {
            if column >= self.columns - 1 || row >= self.rows - 1 {
                let cure = format!("give a column below {} and a row below {}", self.columns - 1, self.rows - 1);
                return Err(Error::invalid("a hole", format_args!("at column {column}, row {row}"), cure));
            }
            holes.resize(self.triangle_count() / 2, false);
            holes[row * (self.columns - 1) + column] = true;
        }
        Ok(Self { holes, ..self.clone() })
    }

    /// The column and the row of each hole.
    pub fn hole_cells(&self) -> impl Iterator<Item = [usize; 2]> + '_ {
        let cells = (0..self.holes.len()).filter(|&cell| self.holes[cell]);
        cells.map(|cell| [cell % (self.columns - 1), cell / (self.columns - 1)])
    }

    #[inline(always)]
    pub(crate) fn is_hole(&self, cell: usize) -> bool {
        self.holes.get(cell) == Some(&true)
    }

    fn samples(&self, [columns, rows]: [[usize; 2]; 2]) -> impl Iterator<Item = Vec3> + Clone {
        (rows[0]..=rows[1]).flat_map(move |row| (columns[0]..=columns[1]).map(move |column| self.point(column, row)))
    }

    #[inline(always)]
    fn point(&self, column: usize, row: usize) -> Vec3 {
        let along =
            |index: usize, axis: usize| (index as f64 * self.spacing[axis] - 0.5 * self.size[axis] as f64) as Real;
        Vec3::new(along(column, 0), along(row, 1), self.heights[row * self.columns + column])
    }

    /// Each cell is cut along the diagonal that rises in both x and y.
    #[inline]
    pub fn triangle(&self, index: u32) -> [Vec3; 3] {
        let column = index as usize / 2 % (self.columns - 1);
        let row = index as usize / 2 / (self.columns - 1);
        let first = self.point(column, row);
        let last = self.point(column + 1, row + 1);
        if index.is_multiple_of(2) {
            [first, self.point(column + 1, row), last]
        } else {
            [first, last, self.point(column, row + 1)]
        }
    }

    pub(crate) fn triangle_count(&self) -> usize {
        2 * (self.rows - 1) * (self.columns - 1)
    }

    /// The first and the one past the last, of the block's columns and of its rows.
    fn cells_of(&self, block: u32) -> [[usize; 2]; 2] {
        let across = (self.columns - 1).div_ceil(BLOCK);
        let range = |block: usize, samples: usize| [block * BLOCK, ((block + 1) * BLOCK).min(samples - 1)];
        [range(block as usize % across, self.columns), range(block as usize / across, self.rows)]
    }

    /// Visits the triangles of a block that may overlap `area`.
    pub(crate) fn triangles_in(&self, block: u32, area: &Aabb, visit: &mut dyn FnMut(u32)) {
        let cells = self.cells_of(block);
        let [columns, rows] = [0, 1].map(|axis| {
            let cell = |at: f32| (at as f64 + 0.5 * self.size[axis] as f64) / self.spacing[axis];
            // A little over, since the samples' places are rounded.
            let low = cell(area.low[axis]) - 1e-3;
            let high = cell(area.high[axis]) + 1.001;
            cells[axis][0].max(low as usize)..cells[axis][1].min(high as usize)
        });
        for row in rows {
            for column in columns.clone() {
                let at = row * self.columns + column;
                if self.is_hole(at - row) {
                    continue;
                }
                let heights = [at, at + 1, at + self.columns, at + self.columns + 1].map(|k| self.heights[k] as f64);
                if heights.iter().any(|&z| z >= area.low[2] as f64) && heights.iter().any(|&z| z <= area.high[2] as f64)
                {
                    let first = 2 * (at - row) as u32;
                    visit(first);
                    visit(first + 1);
                }
            }
        }
    }
}
