//! A series as listed values and repeats, and the way from an index to its value.

use std::ops::Range;

/// Wide enough for a time together with a note of where it comes from.
pub type Value = i128;

/// Fewer equal values than this are listed.
const SHORTEST_FILL: usize = 16;

/// Each value from `start` to `end` is the one `period` places earlier, plus `gain`.
///
/// The period ahead of `start` may hold repeats itself. So repeats nest: beats within a pixel, and pixels within a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Repeat {
    pub start: usize,
    pub end: usize,
    pub period: usize,
    pub gain: Value,
}

impl Repeat {
    /// The periods from the one ahead of the repeat to the one with this index.
    fn laps_to(&self, index: usize) -> usize {
        // A division takes longer than all else in a look-up.
        match index - self.start {
            within if self.period == 1 => within + 1,
            within if within < self.period => 1,
            within => within / self.period + 1,
        }
    }
}

/// Those of the repeats that start at or before an index.
fn started(repeats: &[(Repeat, usize)], index: usize) -> &[(Repeat, usize)] {
    match repeats.last() {
        Some((last, _)) if last.start > index => {
            &repeats[..repeats.partition_point(|(repeat, _)| repeat.start <= index)]
        }
        _ => repeats,
    }
}

pub enum Piece<'a> {
    Listed(&'a [Value]),
    Repeated(Repeat),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// The values outside the repeats.
    pub(super) listed: Vec<Value>,
    /// Each with the number of listed values ahead of it.
    repeats: Vec<(Repeat, usize)>,
    /// The end of the last repeat.
    tail_start: usize,
    /// How many values lie in repeats.
    repeated: usize,
}

impl Series {
    #[inline]
    pub fn len(&self) -> usize {
        self.listed.len() + self.repeated
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// The memory that it takes, in values.
    pub fn size(&self) -> usize {
        self.listed.len() + self.repeats.len() * size_of::<(Repeat, usize)>() / size_of::<Value>()
    }

    #[inline]
    pub fn push(&mut self, value: Value) {
        self.listed.push(value);
    }

    /// Goes on up to the length `end`, with each value `gain` more than the one `period` places earlier.
    pub fn repeat(&mut self, period: usize, gain: Value, end: usize) {
        let start = self.len();
        if end <= start {
            return;
        }
        debug_assert!((1..=start).contains(&period));
        match self.repeats.last_mut() {
            Some((last, _)) if (last.end, last.period, last.gain) == (start, period, gain) => last.end = end,
            _ => self.repeats.push((Repeat { start, end, period, gain }, self.listed.len())),
        }
        self.tail_start = end;
        self.repeated += end - start;
    }

    /// Goes on with one value up to the length `end`.
    pub fn fill(&mut self, value: Value, end: usize) {
        let count = end.saturating_sub(self.len());
        let listed = if count < SHORTEST_FILL { count } else { 1 };
        self.listed.extend(std::iter::repeat_n(value, listed));
        self.repeat(1, 0, end);
    }

    pub fn truncate(&mut self, length: usize) {
        while let Some((last, listed)) = self.repeats.last_mut().filter(|(last, _)| last.end > length) {
            self.listed.truncate(*listed);
            self.repeated -= last.end - length.max(last.start);
            last.end = length;
            if last.start >= length {
                self.repeats.pop();
            }
        }
        self.tail_start = self.repeats.last().map_or(0, |(last, _)| last.end);
        self.listed.truncate(length - self.repeated);
    }

    /// The listed values behind the last repeat.
    pub fn tail(&self) -> &[Value] {
        &self.listed[self.tail_start - self.repeated..]
    }

    /// Makes the first `count` values of the tail part of the last repeat, which they must continue.
    pub fn absorb(&mut self, count: usize) {
        if let Some((last, listed)) = self.repeats.last_mut() {
            self.listed.drain(*listed..*listed + count);
            last.end += count;
            self.tail_start += count;
            self.repeated += count;
        }
    }

    /// Frees the memory of the listed values in a part of the tail, which then read as the one before them.
    pub fn forget(&mut self, part: Range<usize>) {
        let start = part.start.max(self.tail_start);
        // The values behind the part have to move, which pays only if they are fewer.
        if part.end.saturating_sub(start) > self.len() - part.end {
            let kept = self.listed.split_off(part.end - self.repeated);
            self.truncate(start);
            self.repeat(1, 0, part.end);
            self.listed.extend(kept);
        }
    }

    pub fn repeats(&self) -> impl DoubleEndedIterator<Item = Repeat> + Clone {
        self.repeats.iter().map(|&(repeat, _)| repeat)
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let mut taken = 0;
        let up_to_tail = self.repeats.iter().flat_map(move |&(repeat, listed)| {
            let ahead = &self.listed[std::mem::replace(&mut taken, listed)..listed];
            [Piece::Listed(ahead), Piece::Repeated(repeat)]
        });
        up_to_tail.chain([Piece::Listed(self.tail())]).filter(|piece| !matches!(piece, Piece::Listed([])))
    }

    /// Where an index behind the last repeat is, or would be, among the listed values.
    #[inline]
    pub(super) fn place_in_tail(&self, index: usize) -> Option<usize> {
        if index >= self.tail_start { Some(index - self.repeated) } else { None }
    }

    pub fn get(&self, index: usize) -> Value {
        let mut index = index;
        let mut offset = 0;
        let mut repeats = &self.repeats[..];
        loop {
            repeats = started(repeats, index);
            let Some(((repeat, listed), earlier)) = repeats.split_last() else { return self.listed[index] + offset };
            if index >= repeat.end {
                return self.listed[listed + index - repeat.end] + offset;
            }
            let laps = repeat.laps_to(index);
            index -= laps * repeat.period;
            offset += laps as Value * repeat.gain;
            repeats = earlier;
        }
    }

    pub fn descend(&self, index: usize) -> Descent<'_> {
        debug_assert!(index < self.len());
        Descent { series: self, index, shift: 0, offset: 0, within: 0..self.len(), ended: self.repeats.len() }
    }
}

/// The way from an index down to a listed value. It gives the repeats that hold around the index, the outermost first.
pub struct Descent<'a> {
    series: &'a Series,
    index: usize,
    /// The values `within` are those `shift` places earlier, plus `offset`.
    within: Range<usize>,
    shift: usize,
    offset: Value,
    /// No more repeats than these start at or before the shifted index.
    ended: usize,
}

/// The values at `indices` are the listed ones from `first` on, plus `offset`.
pub(super) struct Run {
    pub indices: Range<usize>,
    pub first: usize,
    pub offset: Value,
}

impl Iterator for Descent<'_> {
    type Item = Repeat;

    fn next(&mut self) -> Option<Repeat> {
        let shifted = self.index - self.shift;
        let repeats = started(&self.series.repeats[..self.ended], shifted);
        self.ended = repeats.len();
        let repeat @ Repeat { start, end, period, gain } = repeats.last()?.0;
        if end <= shifted {
            return None;
        }
        let source = start - period;
        let first = self.within.start.max(source + self.shift);
        let end = self.within.end.min(end + self.shift);
        let laps = repeat.laps_to(shifted);
        self.shift += laps * period;
        self.offset += laps as Value * gain;
        self.within = first.max(source + self.shift)..end.min(start + self.shift);
        self.ended -= 1;
        Some(Repeat { start: first + period, end, period, gain })
    }
}

impl Descent<'_> {
    /// The listed values around the index, at the end of the way.
    pub(super) fn into_run(mut self) -> Run {
        while self.next().is_some() {}
        let repeats = &self.series.repeats;
        let (start, first) = repeats[..self.ended].last().map_or((0, 0), |&(before, listed)| (before.end, listed));
        let end = repeats.get(self.ended).map_or(self.series.len(), |(after, _)| after.start);
        let indices = self.within.start.max(start + self.shift)..self.within.end.min(end + self.shift);
        Run { first: first + (indices.start - self.shift - start), indices, offset: self.offset }
    }
}
