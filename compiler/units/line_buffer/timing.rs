//! How a line buffer's reads and writes wait for each other.

use super::schedule::Schedule;
use crate::units::max_plus::{Events, Pattern, Timing};

/// The steps are the reads. An input pixel is `folds` words, an output pixel takes `pixel_reads`, and the ring holds
/// `capacity` words.
pub fn add_ring_rules(
    timing: Timing,
    schedule: &Schedule,
    folds: usize,
    pixel_reads: usize,
    capacity: usize,
) -> Timing {
    let reads = schedule.window.pixels() * pixel_reads;
    let words = schedule.input_pixels as usize * folds;
    let beats = pixel_reads as i64;
    let folds = folds as i64;
    let written = Pattern::new(reads, words, |read| {
        (read % beats == 0).then(|| (schedule.marks(read / beats).need + 1) * folds - 1)
    });
    let fits = |word: i64, pixel: i64| word < schedule.marks(pixel).keep * folds + capacity as i64;
    let mut pixel = 0;
    while fits(0, pixel - 1) {
        pixel -= 1;
    }
    let freed = Pattern::new(words, reads, |word| {
        while !fits(word, pixel) {
            pixel += 1;
        }
        Some(pixel * beats - 1)
    });
    timing.wait(Events::Step, Events::In(0), 1, written).wait(Events::In(0), Events::Step, 1, freed)
}
