//! Times work on the host.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Shorter work is timed in batches, since reading the clock takes time too.
const SHORTEST_BATCH: Duration = Duration::from_micros(200);
const FEWEST_SAMPLES: usize = 2;
const MOST_SAMPLES: usize = 15;
/// Longer work gets fewer samples.
const PATIENCE: Duration = Duration::from_millis(100);
/// Work that takes this long is seldom disturbed by much, and would be dear to repeat for every layer.
const LONG_ENOUGH: Duration = Duration::from_millis(1);

/// The result of some work that is needed anyway, and its time. Only short work is repeated.
pub fn result_and_microseconds<T>(mut work: impl FnMut() -> T) -> (T, f64) {
    let started = Instant::now();
    let result = work();
    let taken = started.elapsed();
    (result, if taken < LONG_ENOUGH { best_of_runs(LONG_ENOUGH, work) } else { taken.as_secs_f64() * 1e6 })
}

pub fn microseconds<T>(work: impl FnMut() -> T) -> f64 {
    best_of_runs(PATIENCE, work)
}

/// The best counts, since other programs can only slow a run down.
fn best_of_runs<T>(patience: Duration, mut work: impl FnMut() -> T) -> f64 {
    let mut time = |runs: u32| {
        let started = Instant::now();
        (0..runs).for_each(|_| drop(black_box(work())));
        started.elapsed()
    };
    let mut runs = 1;
    while time(runs) < SHORTEST_BATCH {
        runs *= 2;
    }
    let started = Instant::now();
    let samples = (0..MOST_SAMPLES).take_while(|&taken| taken < FEWEST_SAMPLES || started.elapsed() < patience);
    samples.map(|_| time(runs)).min().unwrap_or_default().as_secs_f64() * 1e6 / f64::from(runs)
}
