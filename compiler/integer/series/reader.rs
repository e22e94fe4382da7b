//! Reading a series in order, without a search for each value.

use super::store::{Series, Value};

/// It serves one series, at indices that never fall, and only while that series changes by nothing but growth.
#[derive(Clone, Copy, Default)]
pub struct Reader {
    /// The `length` values from `start` on are the listed ones from `first` on, plus `offset`.
    start: usize,
    length: usize,
    first: usize,
    offset: Value,
    /// They repeat with this gain up to `end`.
    gain: Value,
    end: usize,
}

impl Reader {
    #[inline]
    pub fn read(&mut self, series: &Series, index: usize) -> Value {
        self.try_read(series, index).expect("the index is within the series")
    }

    /// Gives `None` beyond the series' end.
    #[inline(always)]
    pub fn try_read(&mut self, series: &Series, index: usize) -> Option<Value> {
        match series.place_in_tail(index) {
            Some(place) => series.listed.get(place).copied(),
            None => Some(self.read_ahead_of_tail(series, index)),
        }
    }

    /// For an index before the end of the last repeat, as all of a pattern's are.
    #[inline(always)]
    pub fn read_ahead_of_tail(&mut self, series: &Series, index: usize) -> Value {
        if index >= self.end {
            *self = Self::at(series, index);
        }
        if index - self.start >= self.length {
            self.start += self.length;
            self.offset += self.gain;
            if index - self.start >= self.length {
                let laps = (index - self.start) / self.length;
                self.start += laps * self.length;
                self.offset += laps as Value * self.gain;
            }
        }
        series.listed[self.first + index - self.start] + self.offset
    }

    #[inline(never)]
    fn at(series: &Series, index: usize) -> Self {
        let mut descent = series.descend(index);
        let innermost = descent.by_ref().last();
        let run = descent.into_run();
        let length = run.indices.len();
        let of_run = innermost.filter(|repeat| repeat.period == length);
        let (gain, end) = of_run.map_or((0, run.indices.end), |repeat| (repeat.gain, repeat.end));
        Self { start: run.indices.start, length, first: run.first, offset: run.offset, gain, end }
    }
}
