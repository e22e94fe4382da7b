//! How a line buffer's reads and writes wait for each other.

use super::schedule::Schedule;
use crate::integer::series::Value;
use crate::units::max_plus::{Events, Pattern, Timing};

/// The steps are the reads. An input pixel is `folds` words, an output pixel takes so many `turns` for each of those, and
/// the ring holds `capacity` words.
pub fn add_ring_rules(timing: Timing, schedule: &Schedule, folds: usize, turns: usize, capacity: usize) -> Timing {
    let pixel_reads = folds * turns;
    let reads = schedule.window.pixels() * pixel_reads;
    let words = schedule.input_pixels as usize * folds;
    // The reads of a fold need only that fold's word of the last pixel.
    let written = schedule.needs().in_parts(folds).stretched(turns);

    // While an output pixel is read, the words below its limit fit into the ring. A word waits for the last read ahead
    // of the first pixel whose limit is above it. That may lie some frames back, so both are counted from there.
    let mut limits = schedule.keeps().scaled(folds as Value, capacity as Value);
    let frames_back = (limits.get(0) as usize).div_ceil(words);
    limits.repeat(limits.len(), words as Value, (frames_back + 2) * limits.len());
    let first_pixels = limits.inverse().part(frames_back * words..(frames_back + 1) * words);
    let freed = first_pixels.scaled(pixel_reads as Value, -1 - (frames_back * reads) as Value);

    let timing = timing.wait(Events::Step, Events::In(0), 1, Pattern::repeating(written, words));
    timing.wait(Events::In(0), Events::Step, 1, Pattern::repeating(freed, reads))
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use proptest::prelude::*;

    use super::*;
    use crate::integer::window::{Axis, Window};

    /// Evenly spaced origins, with some of them moved anywhere.
    fn axis() -> impl Strategy<Value = Axis> {
        let moved = prop::collection::vec((any::<prop::sample::Index>(), -2..50i64), 0..3);
        (1..50i64, 1..4usize, 1..3i64, 0..3i64, 1..4i64, 1..4i64, moved).prop_map(
            |(extent, taps, dilation, padding, stride, copies, moved)| {
                let positions = 0..(extent * copies + stride - 1) / stride;
                let mut origins: Vec<i64> = positions.map(|position| position * stride / copies - padding).collect();
                moved.into_iter().for_each(|(position, origin)| *position.get_mut(&mut origins) = origin);
                Axis { origins, taps, dilation, extent, pitch: 1 }
            },
        )
    }

    proptest! {
        #[test]
        fn the_capacity_and_the_rules_are_those_of_each_pixel_in_turn(
            mut rows in axis(),
            mut columns in axis(),
            is_transposed: bool,
            folds in prop::sample::select(&[1i64, 2, 3, 33][..]),
            turns in 1..20i64,
        ) {
            let inputs = rows.extent * columns.extent;
            if is_transposed { columns.pitch = rows.extent } else { rows.pitch = columns.extent }
            let schedule = Schedule::new(Cow::Owned(Window { rows, columns, padding: 0 }), inputs as usize);
            let outputs = schedule.window.pixels() as i64;

            let lag = (0..outputs).map(|pixel| (schedule.marks(pixel).need + 1) * outputs - pixel * inputs).max().unwrap();
            let held = |pixel: i64| ((pixel + 1) * inputs + lag + outputs - 1) / outputs - schedule.marks(pixel).keep;
            prop_assert_eq!(schedule.capacity as i64, (0..outputs).map(held).max().unwrap());

            let capacity = schedule.capacity as i64 * folds + 2;
            let pixel_reads = folds * turns;
            let [reads, words] = [outputs * pixel_reads, inputs * folds].map(|count| count as usize);
            let written = Pattern::new(reads, words, |read| Some(schedule.marks(read / pixel_reads).need * folds + read / turns % folds));
            let mut pixel = -5 * outputs;
            let freed = Pattern::new(words, reads, |word| {
                while word >= schedule.marks(pixel).keep * folds + capacity {
                    pixel += 1;
                }
                Some(pixel * pixel_reads - 1)
            });
            let timing = add_ring_rules(Timing::default(), &schedule, folds as usize, turns as usize, capacity as usize);
            for (rule, expected) in timing.rules.iter().zip([written, freed]) {
                let listed = |pattern: &Pattern| (0..pattern.period).map(|event| pattern.awaited(event)).collect::<Vec<_>>();
                prop_assert_eq!((listed(&rule.pattern), rule.pattern.advance), (listed(&expected), expected.advance));
            }
        }
    }
}
