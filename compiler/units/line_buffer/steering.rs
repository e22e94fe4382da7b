//! What a line buffer's two tables say, in pixels, whatever its words and ports are.

use std::borrow::Cow;

use super::schedule::{Marks, Schedule};
use crate::integer::window::{Axis, Window};
use crate::units::looped::Looped;

/// One output row or column, and the move from it to the next.
#[derive(PartialEq)]
pub struct Entry {
    /// For each tap along the axis.
    pub is_inside: Vec<bool>,
    /// How far each of the `Marks` moves.
    pub base: i64,
    pub need: i64,
    pub keep: i64,
    /// The input rows that `base` crosses.
    pub rows: i64,
    /// Whether pixels are given up along the row.
    pub releases: bool,
}

impl Entry {
    fn new(axis: &Axis, position: usize, (from, to): (Marks, Marks)) -> Self {
        Self {
            is_inside: axis.offsets(position).map(|tap| tap.is_some()).collect(),
            base: to.base - from.base,
            need: to.need - from.need,
            keep: to.keep - from.keep,
            rows: 0,
            releases: false,
        }
    }
}

pub struct Steering {
    pub schedule: Schedule<'static>,
    pub rows: Looped<Entry>,
    pub columns: Looped<Entry>,
    pub is_padded: bool,
    /// The input's width, where the window slides over it as over an image, row by row.
    pub image_width: Option<usize>,
}

impl Steering {
    pub fn new(window: Window, input_pixels: usize) -> Self {
        let schedule = Schedule::new(Cow::Owned(window), input_pixels);
        let Window { rows, columns, .. } = &*schedule.window;
        let [row_moves, column_moves] = schedule.moves();
        let of_row = |(row, marks)| {
            let next = rows.origins.get(row + 1).copied().unwrap_or(rows.extent + rows.origins[0]);
            Entry {
                rows: next - rows.origins[row],
                releases: schedule.releases_along(row),
                ..Entry::new(rows, row, marks)
            }
        };
        let of_column = |(column, marks)| Entry::new(columns, column, marks);
        Self {
            rows: Looped::new(row_moves.into_iter().enumerate().map(of_row).collect()),
            columns: Looped::new(column_moves.into_iter().enumerate().map(of_column).collect()),
            is_padded: schedule.window.is_padded(),
            image_width: schedule.window.image_width(input_pixels),
            schedule,
        }
    }

    pub fn window(&self) -> &Window {
        &self.schedule.window
    }

    /// The kernel's rows less one, which are enough where a column is read for each pixel that comes. The schedule's
    /// capacity is more without padding, since it spreads the reads evenly over the frame.
    pub fn capacity_in_step(&self) -> Option<usize> {
        let Window { rows, columns, .. } = self.window();
        let follows_input = |axis: &Axis| {
            axis.positions() as i64 <= axis.extent && axis.origins.is_sorted_by(|before, after| before + 1 == *after)
        };
        let kernel_rows = (rows.taps - 1) * rows.dilation as usize;
        // The pixel that is read, and the one that comes meanwhile.
        let held = kernel_rows * self.image_width? + 2;
        let is_in_step = columns.taps == 1 && follows_input(rows) && follows_input(columns);
        (is_in_step && held < self.schedule.capacity).then_some(held)
    }

    /// The furthest that `need` and `keep` move together in one step.
    pub fn longest_move(&self) -> i64 {
        let entries = self.rows.entries.iter().chain(&self.columns.entries);
        entries.map(|entry| entry.need.abs() + entry.keep.abs()).max().unwrap_or(0)
    }
}
