//! Which input pixels a line buffer needs for each output pixel, and how many it has to hold.

use std::borrow::Cow;

use crate::integer::series::Series;
use crate::integer::window::{Axis, Window};

/// Input pixels: that of the first tap, the last that is read, and the first that is read now or later.
#[derive(Clone, Copy)]
pub struct Marks {
    pub base: i64,
    pub need: i64,
    pub keep: i64,
}

fn axis_marks(axis: &Axis) -> Vec<Marks> {
    let mut marks: Vec<Marks> = (axis.origins.iter().enumerate())
        .map(|(position, origin)| {
            let nearest = (*origin).clamp(0, axis.extent - 1) * axis.pitch;
            let inside = axis.offsets(position).flatten();
            Marks {
                base: origin * axis.pitch,
                need: inside.clone().max().unwrap_or(nearest),
                keep: inside.min().unwrap_or(nearest),
            }
        })
        .collect();
    for position in (1..marks.len()).rev() {
        marks[position - 1].keep = marks[position - 1].keep.min(marks[position].keep);
    }
    marks
}

/// The marks of every output pixel, as a share of its row plus a share of its column.
pub struct Schedule<'a> {
    pub window: Cow<'a, Window>,
    pub input_pixels: i64,
    rows: Vec<Marks>,
    columns: Vec<Marks>,
    /// The pixels that the ring holds.
    pub capacity: usize,
}

impl<'a> Schedule<'a> {
    pub fn new(window: Cow<'a, Window>, input_pixels: usize) -> Self {
        let rows = axis_marks(&window.rows);
        let columns = axis_marks(&window.columns);
        let mut schedule = Self { window, input_pixels: input_pixels as i64, rows, columns, capacity: 0 };
        schedule.capacity = schedule.even_capacity();
        schedule
    }

    /// Room for pixels to come at an even pace and leave at an even pace, from one frame into the next.
    fn even_capacity(&self) -> usize {
        // Times are in input pixels, multiplied by the number of output pixels. Each is a share of a row plus a
        // share of a column, so the greatest of each can be found alone.
        let inputs = self.input_pixels;
        let outputs = self.window.pixels() as i64;
        let row_time = self.columns.len() as i64 * inputs;
        let greatest_lag = |marks: &[Marks], time: i64| {
            (0..).zip(marks).map(|(position, marks)| marks.need * outputs - position * time).max().unwrap_or(0)
        };
        let lag = greatest_lag(&self.rows, row_time) + greatest_lag(&self.columns, inputs) + outputs;

        let [kept_along, released_along] = [false, true].map(|releases| {
            let keeps = (1..).zip(self.column_keeps(releases));
            keeps.map(|(columns, keep)| columns * inputs - keep * outputs).max().unwrap_or(0)
        });
        let held = self.rows.iter().enumerate().map(|(row, marks)| {
            let along = if self.releases_along(row) { released_along } else { kept_along };
            row as i64 * row_time - marks.keep * outputs + along
        });
        (held.max().unwrap_or(0) + lag + outputs - 1).div_euclid(outputs) as usize
    }

    /// Each column's share of `keep`, in a row along which pixels are given up, or not.
    fn column_keeps(&self, releases: bool) -> impl Iterator<Item = i64> {
        self.columns.iter().map(move |column| if releases { column.keep } else { self.columns[0].keep })
    }

    /// For each output pixel, the last input pixel that it or an earlier one reads.
    pub fn needs(&self) -> Series {
        let along = |least: i64| {
            self.columns.iter().scan(least, |latest, column| {
                *latest = column.need.max(*latest);
                Some(*latest)
            })
        };
        let first = self.columns[0].need;
        let furthest = along(first).last().unwrap_or(first);
        // A row's shape is told by how far along it the rows above have read.
        let mut latest = 0;
        let mut rows = Vec::new();
        for row in &self.rows {
            let offset = row.need.max(latest - furthest);
            rows.push((offset, first.max(latest - offset)));
            latest = offset + furthest;
        }
        Series::of_rows(&rows, self.columns.len(), |least| along(least).collect())
    }

    /// For each output pixel, its `keep`.
    pub fn keeps(&self) -> Series {
        let rows = self.rows.iter().enumerate().map(|(row, marks)| (marks.keep, self.releases_along(row)));
        Series::of_rows(&rows.collect::<Vec<_>>(), self.columns.len(), |releases| self.column_keeps(releases).collect())
    }

    /// Whether pixels are given up along this row. They are not where the next row reads them again.
    pub fn releases_along(&self, row: usize) -> bool {
        let next = self.rows.get(row + 1).map_or(self.input_pixels + self.rows[0].keep, |next| next.keep);
        self.rows[row].keep + self.columns[self.columns.len() - 1].keep <= next + self.columns[0].keep
    }

    /// Pixels are counted on through earlier and later frames.
    pub fn marks(&self, pixel: i64) -> Marks {
        let outputs = self.window.pixels() as i64;
        let start = pixel.div_euclid(outputs) * self.input_pixels;
        let pixel = pixel.rem_euclid(outputs) as usize;
        let row = pixel / self.columns.len();
        let down = self.rows[row];
        let across = self.columns[pixel % self.columns.len()];
        let keep = if self.releases_along(row) { across.keep } else { self.columns[0].keep };
        Marks {
            base: start + down.base + across.base,
            need: start + down.need + across.need,
            keep: start + down.keep + keep,
        }
    }

    /// The marks before and after the move from the end of each row, and from each column.
    pub fn moves(&self) -> [Vec<(Marks, Marks)>; 2] {
        let width = self.columns.len() as i64;
        let rows = (1..=self.rows.len() as i64).map(|row| (self.marks(row * width - 1), self.marks(row * width)));
        let next_columns = self.columns.iter().skip(1).chain(self.columns.last());
        [rows.collect(), self.columns.iter().copied().zip(next_columns.copied()).collect()]
    }
}
