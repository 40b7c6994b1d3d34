//! Finds collision masks for a table of what must touch what.
//!
//! One bit makes everything that has it as a category touch everything that has it in its mask. So this covers a graph with
//! complete bipartite subgraphs, greedily.

use taut_scene::Filter;

/// No geom of the model has this category and all have it in their mask, so all touch whatever is in every layer, such as
/// a floor that is added later.
const OUTSIDERS: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wish {
    Touch,
    Pass,
    Either,
}

/// A filter for each row of a symmetric table; `None` if the bits run out.
pub(super) fn cover(mut wishes: Vec<Vec<Wish>>) -> Option<Vec<Filter>> {
    let mut filters = vec![Filter::new(0, OUTSIDERS); wishes.len()];
    let mut bits = (0..OUTSIDERS.trailing_zeros()).map(|bit| 1 << bit);
    while wishes.iter().flatten().any(|&wish| wish == Wish::Touch) {
        let bit = bits.next()?;
        let [rows, columns] = best_block(&wishes);
        for &row in &rows {
            filters[row].category |= bit;
            for &column in &columns {
                filters[column].mask |= bit;
                wishes[row][column] = Wish::Either;
                wishes[column][row] = Wish::Either;
            }
        }
    }
    Some(filters)
}

/// Rows and columns that meet in no `Pass` and in many a `Touch`. Rows are added for as long as that count grows.
fn best_block(wishes: &[Vec<Wish>]) -> [Vec<usize>; 2] {
    let mut rows = Vec::new();
    // Each column that is left, with the touches that it has in those rows.
    let mut columns: Vec<(usize, usize)> = (0..wishes.len()).map(|column| (column, 0)).collect();
    let mut covered = 0;
    loop {
        let with = |row: usize| {
            let kept = columns.iter().filter(move |(column, _)| wishes[row][*column] != Wish::Pass);
            kept.map(move |&(column, count)| (column, count + usize::from(wishes[row][column] == Wish::Touch)))
        };
        let unused = (0..wishes.len()).filter(|row| !rows.contains(row));
        match unused.map(|row| (with(row).map(|(_, count)| count).sum::<usize>(), row)).max() {
            Some((count, row)) if count > covered => {
                covered = count;
                columns = with(row).collect();
                rows.push(row);
            }
            _ => return [rows, columns.into_iter().filter(|column| column.1 > 0).map(|column| column.0).collect()],
        }
    }
}
