//! Which elements of each row count, under a constant mask.

use serde::{Deserialize, Serialize};

use crate::bits::divisors;

/// Each of the `rows` serves so many `repeats` of a stream's rows in turn, and then all start again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowMask {
    pub repeats: usize,
    pub rows: Vec<Vec<bool>>,
}

impl RowMask {
    /// From some distinct `masks`, and the number of the one that each of a stream's rows has.
    pub fn new(masks: &[Vec<bool>], of_rows: &[usize]) -> Self {
        let is_run = |&length: &usize| of_rows.chunks(length).all(|run| run.iter().all(|&mask| mask == run[0]));
        let repeats = divisors(of_rows.len()).rfind(is_run).unwrap_or(1);
        let runs: Vec<usize> = of_rows.iter().copied().step_by(repeats).collect();
        let period = divisors(runs.len()).find(|&period| runs[period..] == runs[..runs.len() - period]);
        Self { repeats, rows: runs[..period.unwrap_or(runs.len())].iter().map(|&mask| masks[mask].clone()).collect() }
    }

    pub fn of_row(&self, row: usize) -> &[bool] {
        &self.rows[row / self.repeats % self.rows.len()]
    }

    /// For each row of one period, the number of elements up to the last that counts.
    pub fn reaches(&self) -> Vec<usize> {
        let reach = |row: usize| self.of_row(row).iter().rposition(|&counts| counts).map_or(1, |last| last + 1);
        (0..self.repeats * self.rows.len()).map(reach).collect()
    }
}
