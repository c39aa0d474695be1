use crate::grid::{self, Stride};
use crate::{Dim3, work_item, workgroup};

/// Every `(row, column)` below a size, dealt out over a box: x takes columns, and y and z rows.
#[derive(Clone)]
pub(super) struct Stride2d {
    row: Option<usize>,
    rows: Stride,
    columns: Stride,
    all_columns: Stride,
}

impl Stride2d {
    #[inline]
    fn new(at: Dim3, of: Dim3, (rows, columns): (usize, usize)) -> Self {
        // With no column of its own, it must not walk through the rows either.
        let rows = if at.x < columns { rows } else { 0 };
        let mut rows = Stride::new(at.z * of.y + at.y, of.z * of.y, rows);
        let columns = Stride::new(at.x, of.x, columns);
        Self { row: rows.next(), rows, all_columns: columns.clone(), columns }
    }

    #[inline]
    pub(super) fn by_work_item(size: (usize, usize)) -> Self {
        Self::new(work_item::global_id(), grid::size(), size)
    }

    #[inline]
    pub(super) fn by_workgroup(size: (usize, usize)) -> Self {
        Self::new(workgroup::id(), grid::workgroups(), size)
    }
}

impl Iterator for Stride2d {
    type Item = (usize, usize);

    #[inline]
    fn next(&mut self) -> Option<(usize, usize)> {
        let next = (self.row?, self.columns.next()?);
        if self.columns.is_finished() {
            (self.row, self.columns) = (self.rows.next(), self.all_columns.clone());
        }
        Some(next)
    }
}
