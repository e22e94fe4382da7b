//! How the words of an image's row pass through the tap registers, and where each window finds its taps.

use num_integer::Integer;

use crate::integer::window::Axis;
use crate::units::looped::Looped;

/// What happens while one word is current.
#[derive(Clone, PartialEq)]
pub struct Step {
    pub gives_windows: bool,
    /// The words after the current one that must have come.
    pub needed: usize,
    /// For each window, for each of its columns.
    pub is_inside: Vec<bool>,
    /// For each window, how much further on it starts than its fixed place.
    pub shifts: Vec<usize>,
}

pub struct Route {
    /// The windows that leave together.
    pub pixels: usize,
    /// The pixels from each row that come together.
    pub word_pixels: usize,
    /// The words that are kept after their step.
    pub behind: usize,
    /// The words that may be needed ahead of their step.
    pub ahead: usize,
    /// The first window's place, in pixels from the start of the oldest word.
    pub first_tap: usize,
    /// The pixels in the words from a window to the next, and from a tap to the one beside it.
    pub stride: usize,
    pub dilation: usize,
    /// The number of places at which a window can start.
    pub shifts: usize,
    /// The steps of a row.
    pub steps: Looped<Step>,
    /// Their number, with every trip of the loop.
    pub step_count: usize,
    /// The steps that give windows.
    pub giving: Giving,
    /// What the line buffer reads for each step, along a row of its words.
    pub reads: Axis,
}

/// Evenly spaced steps of a row.
#[derive(Clone, Copy)]
pub struct Giving {
    pub first: usize,
    pub every: usize,
    pub count: usize,
}

impl Giving {
    /// How many steps of the row have given windows before this one, if it gives any.
    pub fn number_of(self, step: usize) -> Option<usize> {
        let (number, rest) = step.checked_sub(self.first)?.div_rem(&self.every);
        (rest == 0 && number < self.count).then_some(number)
    }
}

/// The pixels from a window's first tap to its last.
fn span(columns: &Axis) -> i64 {
    (columns.taps as i64 - 1) * columns.dilation
}

/// Which taps of a window from `origin` lie within `0..end`.
fn inside(columns: &Axis, origin: i64, end: i64) -> impl Iterator<Item = bool> {
    (0..columns.taps as i64).map(move |tap| (0..end).contains(&(origin + tap * columns.dilation)))
}

fn words_of_row(origins: Vec<i64>, taps: usize, columns: &Axis, word_pixels: usize) -> Axis {
    Axis { origins, taps, dilation: 1, extent: (columns.extent as usize).div_ceil(word_pixels) as i64, pitch: 1 }
}

impl Route {
    /// Each word of `pixels` pixels passes once, and each tap is wired to one register. Absent unless the windows are
    /// evenly spaced, and a row fills a word. Padding that reaches further than `most_ahead` words costs steps.
    pub fn sliding(columns: &Axis, pixels: usize, most_ahead: Option<usize>) -> Option<Self> {
        let origin = columns.origins[0];
        let stride = columns.origins.get(1).map_or(1, |second| second - origin);
        let width = pixels as i64;
        if stride < 1 || columns.extent < width || !columns.origins.is_sorted_by(|a, b| b - a == stride) {
            return None;
        }
        let windows = pixels.min(columns.positions());
        let word_of = |column: i64| column.div_euclid(width);
        let count = columns.positions().div_ceil(pixels);
        let travel = (count as i64 - 1) * stride;
        let last_column = columns.origins[columns.positions() - 1] + span(columns);
        let last_read = word_of(last_column.clamp(0, columns.extent - 1));
        // The words of the first windows. The current one is as new as it can be without passing the row's end, or
        // else as old as `most_ahead` lets it be.
        let oldest = word_of(origin);
        let newest = word_of(origin + (windows as i64 - 1) * stride + span(columns));
        let earliest = most_ahead.map_or(oldest, |most| oldest.max(newest - most as i64));
        let current = (last_read - travel).clamp(earliest, newest);
        let first_word = current.min(word_of(origin.max(0)));
        let last_word = last_read.max(current + travel);

        let giving = Giving { first: (current - first_word) as usize, every: stride as usize, count };
        let end = columns.extent.min((last_word + 1) * width);
        let step = |word: i64| {
            let number = giving.number_of((word - first_word) as usize);
            let is_inside = match number {
                Some(number) => {
                    let positions = number * windows..(number + 1) * windows;
                    positions.flat_map(|position| inside(columns, origin + position as i64 * stride, end)).collect()
                }
                // So that a tap which is never padded needs no logic.
                None => vec![true; windows * columns.taps],
            };
            let needed = (newest - current).min(last_word - word) as usize;
            Step { gives_windows: number.is_some(), needed, is_inside, shifts: vec![0; windows] }
        };
        let words: Vec<i64> = (first_word..=last_word).collect();
        Some(Self {
            pixels: windows,
            word_pixels: pixels,
            behind: (current - oldest) as usize,
            ahead: (newest - current) as usize,
            first_tap: (origin - oldest * width) as usize,
            stride: stride as usize,
            dilation: columns.dilation as usize,
            shifts: 1,
            steps: Looped::new(words.iter().copied().map(step).collect()),
            step_count: words.len(),
            giving,
            reads: words_of_row(words, 1, columns, pixels),
        })
    }

    /// The line buffer reads a word for each of the kernel's columns, so that a wide dilation costs no registers. Absent
    /// unless that word holds just this tap of all the windows.
    pub fn word_for_each_tap(columns: &Axis, pixels: usize) -> Option<Self> {
        let width = pixels as i64;
        let is_aligned = columns.origins[0] % width == 0 && columns.dilation % width == 0;
        if !is_aligned || columns.extent < width || !columns.origins.is_sorted_by(|a, b| b - a == 1) {
            return None;
        }
        let windows = pixels.min(columns.positions());
        let starts = columns.origins.iter().step_by(pixels);
        let step = |&start: &i64| {
            let origins = start..start + windows as i64;
            let is_inside = origins.flat_map(|origin| inside(columns, origin, columns.extent)).collect();
            Step { gives_windows: true, needed: 0, is_inside, shifts: vec![0; windows] }
        };
        let first_words: Vec<i64> = starts.clone().map(|start| start / width).collect();
        Some(Self {
            pixels: windows,
            word_pixels: columns.taps * pixels,
            behind: 0,
            ahead: 0,
            first_tap: 0,
            stride: 1,
            dilation: pixels,
            shifts: 1,
            steps: Looped::new(starts.map(step).collect()),
            step_count: first_words.len(),
            giving: Giving { first: 0, every: 1, count: first_words.len() },
            reads: Axis {
                dilation: columns.dilation / width,
                ..words_of_row(first_words, columns.taps, columns, pixels)
            },
        })
    }

    /// The line buffer reads all the words of some windows at once, and each tap chooses among their pixels. This
    /// serves windows at any places, such as those of a Resize. Absent where they span more than `most_words`.
    pub fn choosing(columns: &Axis, pixels: usize, most_words: usize) -> Option<Self> {
        let windows = pixels.min(columns.positions());
        let stored_pixels = pixels.min(columns.extent as usize);
        let width = stored_pixels as i64;
        let is_read = |origin: &i64| inside(columns, *origin, columns.extent).any(|is_inside| is_inside);
        let mut words = 1 + span(columns) / width;
        let mut first_words = Vec::new();
        let mut steps = Vec::new();
        for origins in columns.origins.chunks(pixels) {
            let read = origins.iter().copied().filter(is_read);
            let first_word = read.clone().min().unwrap_or(origins[0].clamp(0, columns.extent - 1)).div_euclid(width);
            let last_word = read.max().map_or(first_word, |origin| (origin + span(columns)).div_euclid(width));
            words = words.max(last_word + 1 - first_word);
            let mut step = Step { gives_windows: true, needed: 0, is_inside: Vec::new(), shifts: Vec::new() };
            for window in 0..windows {
                // The idle windows of a short beat repeat the last.
                let origin = origins[window.min(origins.len() - 1)];
                step.is_inside.extend(inside(columns, origin, columns.extent));
                step.shifts.push(if is_read(&origin) { (origin - first_word * width) as usize } else { 0 });
            }
            first_words.push(first_word);
            steps.push(step);
        }
        (words as usize <= most_words).then(|| Self {
            pixels: windows,
            word_pixels: words as usize * stored_pixels,
            behind: 0,
            ahead: 0,
            first_tap: 0,
            stride: 0,
            dilation: columns.dilation as usize,
            shifts: 1 + steps.iter().flat_map(|step| step.shifts.iter().copied()).max().unwrap_or(0),
            step_count: steps.len(),
            giving: Giving { first: 0, every: 1, count: steps.len() },
            steps: Looped::new(steps),
            reads: words_of_row(first_words, words as usize, columns, stored_pixels),
        })
    }
}
