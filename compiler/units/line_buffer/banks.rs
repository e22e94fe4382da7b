//! How a ring is spread over banks, so that it is stored once and still gives several taps in a cycle.

use super::steering::Steering;

/// With more banks, choosing among them costs more than copies of the ring do.
const MOST_BANKS: usize = 32;

/// The default has no banks, and so a copy of the ring for each port.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Banks {
    /// The bits of an address that name its bank.
    pub bits: u32,
    /// The lowest of them.
    pub shift: u32,
    /// The unused words after each input row, which put the next row in other banks.
    pub row_gap: usize,
}

/// The words from a tap to the one below it, and to the one beside it.
pub fn pitches(steering: &Steering, folds: usize, row_gap: usize) -> [i64; 2] {
    let window = steering.window();
    [
        window.rows.dilation * (window.rows.pitch * folds as i64 + row_gap as i64),
        window.columns.dilation * window.columns.pitch * folds as i64,
    ]
}

impl Banks {
    pub fn count(self) -> usize {
        1 << self.bits
    }

    /// Present if any `ports` taps that are read together then lie in different banks.
    fn separating(steering: &Steering, folds: usize, ports: usize, count: usize, row_gap: usize) -> Option<Self> {
        let window = steering.window();
        let [down, across] = pitches(steering, folds, row_gap);
        let offset =
            |tap: usize| (tap / window.columns.taps) as i64 * down + (tap % window.columns.taps) as i64 * across;
        let shift = (0..window.taps()).fold(0, |bits, tap| bits | offset(tap)).trailing_zeros();
        let are_apart = |first: usize| {
            let taps = first..window.taps().min(first + ports);
            let banks = taps.clone().fold(0u32, |banks, tap| banks | 1 << (offset(tap) >> shift & (count as i64 - 1)));
            banks.count_ones() as usize == taps.len()
        };
        (0..window.taps()).step_by(ports).all(are_apart).then_some(Self { bits: count.ilog2(), shift, row_gap })
    }

    /// Those worth comparing, for several `ports` and pixels of `folds` words. Banks that need no gap may have long
    /// stripes, to which the ring's depth is rounded up, so the least gap is offered as well.
    pub fn options(steering: &Steering, folds: usize, ports: usize) -> Vec<Self> {
        let fewest = ports.next_power_of_two();
        let mut options = Vec::new();
        for count in [fewest, 2 * fewest].into_iter().filter(|&count| ports > 1 && count <= MOST_BANKS) {
            let with_gap = |row_gap| Self::separating(steering, folds, ports, count, row_gap);
            options.extend(with_gap(0));
            if steering.image_width.is_some() {
                // A gap keeps the low bits that the taps of a row have in common, if a row has several.
                let unit = if steering.window().columns.taps > 1 { 1 << folds.trailing_zeros() } else { 1 };
                options.extend((1..=count).find_map(|units| with_gap(units * unit)));
            }
        }
        options
    }
}
