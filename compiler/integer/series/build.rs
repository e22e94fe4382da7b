//! Series from lists and from other series, with their repeats kept as repeats.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::periods::repeating;
use super::store::{Piece, Repeat, Series, Value};

/// A repeat of fewer values takes longer to look up than it saves.
const SHORTEST_REPEAT: usize = 32;

impl Series {
    /// Goes on with these values, and finds the repeats among them.
    pub fn extend(&mut self, values: &[i64]) {
        let base = self.len();
        let steps: Vec<i64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        for (stretch, period) in repeating(&steps, SHORTEST_REPEAT) {
            self.listed.extend(values[self.len() - base..stretch.start].iter().map(|&value| Value::from(value)));
            let gain = values[stretch.start] - values[stretch.start - period];
            self.repeat(period, gain.into(), base + stretch.end);
        }
        self.listed.extend(values[self.len() - base..].iter().map(|&value| Value::from(value)));
    }

    /// An image, row by row. Each row is an offset plus the `width` values of a shape, of which there are few.
    pub fn of_rows<Shape: Copy + Eq + Hash>(
        rows: &[(i64, Shape)],
        width: usize,
        values_of: impl Fn(Shape) -> Vec<i64>,
    ) -> Self {
        let steps: Vec<_> = rows.windows(2).map(|pair| (pair[1].0 - pair[0].0, pair[0].1, pair[1].1)).collect();
        let mut stretches = repeating(&steps, 2).into_iter().peekable();
        let mut first_rows: FxHashMap<Shape, usize> = FxHashMap::default();
        let mut series = Self::default();
        while let Some(&(offset, shape)) = rows.get(series.len() / width) {
            let row = series.len() / width;
            if let Some((stretch, period)) = stretches.next_if(|(stretch, _)| stretch.start == row) {
                series.repeat(period * width, (offset - rows[row - period].0).into(), stretch.end * width);
                continue;
            }
            match *first_rows.entry(shape).or_insert(row) {
                first if first == row => {
                    let values: Vec<i64> = values_of(shape).into_iter().map(|value| value + offset).collect();
                    series.extend(&values);
                }
                first => series.repeat((row - first) * width, (offset - rows[first].0).into(), (row + 1) * width),
            }
        }
        series
    }

    /// Goes on with a part of another series, plus `offset`.
    pub fn append(&mut self, source: &Series, part: Range<usize>, offset: Value) {
        let mut next = part.start;
        while next < part.end {
            // A repeat is of use from where its period lies within the part.
            let within = |repeat: Repeat| Repeat {
                start: repeat.start.max(part.start + repeat.period),
                end: repeat.end.min(part.end),
                ..repeat
            };
            let mut descent = source.descend(next);
            if let Some(repeat) = descent.by_ref().map(within).find(|repeat| repeat.start < repeat.end) {
                self.append(source, next..repeat.start, offset);
                self.repeat(repeat.period, repeat.gain, self.len() + repeat.end - repeat.start.max(next));
                next = repeat.end;
            } else {
                let run = descent.into_run();
                let count = run.indices.end.min(part.end) - next;
                let values = &source.listed[run.first + next - run.indices.start..][..count];
                self.listed.extend(values.iter().map(|value| value + run.offset + offset));
                next += count;
            }
        }
    }

    pub fn part(&self, part: Range<usize>) -> Self {
        let mut series = Self::default();
        series.append(self, part, 0);
        series
    }

    /// Each value changed by `value_at(index, value)`. That must keep each repeat, with the gain `gain_of(repeat)`.
    pub fn map(&self, value_at: impl Fn(usize, Value) -> Value, gain_of: impl Fn(Repeat) -> Value) -> Self {
        let mut series = Self::default();
        for piece in self.pieces() {
            match piece {
                Piece::Listed(values) => {
                    let indexed = (series.len()..).zip(values);
                    series.listed.extend(indexed.map(|(index, &value)| value_at(index, value)));
                }
                Piece::Repeated(repeat) => series.repeat(repeat.period, gain_of(repeat), repeat.end),
            }
        }
        series
    }

    /// Each value times `factor`, plus `offset`.
    pub fn scaled(&self, factor: Value, offset: Value) -> Self {
        self.map(|_, value| value * factor + offset, |repeat| repeat.gain * factor)
    }

    /// Each value so many times.
    pub fn stretched(&self, times: usize) -> Self {
        let mut series = Self::default();
        for piece in self.pieces() {
            match piece {
                Piece::Listed(values) => values.iter().for_each(|&value| series.fill(value, series.len() + times)),
                Piece::Repeated(repeat) if (repeat.period, repeat.gain) == (1, 0) => {
                    series.repeat(1, 0, repeat.end * times);
                }
                Piece::Repeated(repeat) => series.repeat(repeat.period * times, repeat.gain, repeat.end * times),
            }
        }
        series
    }

    /// For a series that never falls: each value `v` as the `parts` numbers from `v · parts` on. The result never falls
    /// either, so a value that comes again stays at the last of them.
    pub fn in_parts(&self, parts: usize) -> Self {
        if parts == 1 {
            return self.clone();
        }
        let mut series = Self::default();
        let add_value = |series: &mut Self| {
            let index = series.len() / parts;
            let first = self.get(index) * parts as Value;
            let end = series.len() + parts;
            if index > 0 && self.get(index - 1) == self.get(index) {
                series.fill(first + parts as Value - 1, end);
            } else {
                let listed = if parts < SHORTEST_REPEAT { parts } else { 1 };
                series.listed.extend((first..).take(listed));
                series.repeat(1, 1, end);
            }
        };
        for piece in self.pieces() {
            match piece {
                Piece::Listed(values) => values.iter().for_each(|_| add_value(&mut series)),
                Piece::Repeated(Repeat { period, gain, end, .. }) => {
                    // The first value of a repeat may follow another step than its source does.
                    add_value(&mut series);
                    series.repeat(if gain == 0 { 1 } else { period * parts }, gain * parts as Value, end * parts);
                }
            }
        }
        series
    }

    /// For a series that never falls: at each number from 0 to below its last value, the first index with a greater value.
    pub fn inverse(&self) -> Self {
        let mut series = Self::default();
        let mut index = 0;
        for piece in self.pieces() {
            match piece {
                Piece::Listed(values) => {
                    for &value in values {
                        series.fill(index, value as usize);
                        index += 1;
                    }
                }
                Piece::Repeated(Repeat { start, end, period, gain }) => {
                    series.fill(index, self.get(start) as usize);
                    series.repeat(gain as usize, period as Value, self.get(end - 1) as usize);
                    index = end as Value;
                }
            }
        }
        series
    }

    /// For a series that never falls: the first index of `part` with at least this value, or the end of `part`.
    pub fn first_reaching(&self, value: Value, part: Range<usize>) -> usize {
        if part.is_empty() || self.get(part.end - 1) < value {
            return part.end;
        }
        // It is mostly near the start, so the strides grow from there.
        let mut least = part.start;
        let mut most = part.start;
        while self.get(most) < value {
            least = most + 1;
            most = (part.end - 1).min(most + (most - part.start) * 3 + 1);
        }
        while least < most {
            let middle = least.midpoint(most);
            if self.get(middle) < value { least = middle + 1 } else { most = middle }
        }
        least
    }
}
