//! Times work on the host.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Shorter work is timed in batches, since reading the clock takes time too.
const SHORTEST_BATCH: Duration = Duration::from_micros(200);
const SAMPLES: usize = 15;
/// Longer work gets fewer samples.
const PATIENCE: Duration = Duration::from_millis(100);

/// The median of several runs, after one to warm up.
pub fn microseconds<T>(mut work: impl FnMut() -> T) -> f64 {
    let mut time = |runs: u32| {
        let started = Instant::now();
        (0..runs).for_each(|_| drop(black_box(work())));
        started.elapsed()
    };
    let mut runs = 1;
    while time(runs) < SHORTEST_BATCH {
        runs *= 2;
    }
    let (started, mut samples) = (Instant::now(), vec![time(runs)]);
    while samples.len() < SAMPLES && started.elapsed() < PATIENCE {
        samples.push(time(runs));
    }
    samples.sort_unstable();
    samples[(samples.len() - 1) / 2].as_secs_f64() * 1e6 / f64::from(runs)
}
