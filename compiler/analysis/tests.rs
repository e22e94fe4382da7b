//! The timing model against its reference, on random graphs.

use std::borrow::Cow;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use super::budget::Budget;
use super::events::{Graph, Times};
use super::interval::{self, Interval};
use super::laps::Bound;
use super::reference::{assert_same_interval, assert_same_run};
use super::slack::Slack;
use super::sweep::{Ending, Sweep};
use crate::integer::series::Series;
use crate::integer::window::{Axis, Window};
use crate::units::line_buffer::{Schedule, add_ring_rules};
use crate::units::max_plus::{Events, Pattern, Timing};

/// `PLEAT_SEEDS=100..5000` asks for other seeds than the `usual` ones.
fn for_each_seed(usual: Range<u64>, mut test: impl FnMut(u64)) {
    let asked = std::env::var("PLEAT_SEEDS").ok().map(|range| {
        let (start, end) = range.split_once("..").unwrap();
        start.parse().unwrap()..end.parse().unwrap()
    });
    for seed in asked.unwrap_or(usual) {
        assert!(catch_unwind(AssertUnwindSafe(|| test(seed))).is_ok(), "with the seed {seed}");
    }
}

fn size(times: &Times) -> usize {
    times.iter().map(Series::size).sum()
}

/// A sequence with `beats` events for each pixel of an image.
#[derive(Clone, Copy)]
struct Image {
    sequence: usize,
    height: usize,
    width: usize,
    beats: usize,
}

/// Layers with the rules of real units, but with any sizes, so that credits and FIFOs may be too few.
struct Layers {
    graph: Graph,
    random: Rng,
}

impl Layers {
    fn new(seed: u64) -> Self {
        Self { graph: Graph::default(), random: Rng::with_seed(seed) }
    }

    fn image(&mut self, height: usize, width: usize, beats: usize) -> Image {
        Image { sequence: self.graph.add(height * width * beats), height, width, beats }
    }

    fn wait(&mut self, later: Image, earlier: Image, delay: usize, pattern: Pattern) {
        self.graph.wait(later.sequence, earlier.sequence, delay, &pattern, None);
    }

    fn pipeline(&mut self, input: Image) -> Image {
        let output = self.image(input.height, input.width, input.beats);
        let delay = self.random.usize(1..8);
        let credits = if self.random.usize(..6) == 0 { self.random.usize(1..=delay) } else { delay + 1 };
        self.wait(output, input, delay, Pattern::lagging(0));
        self.wait(input, output, 1, Pattern::lagging(credits));
        output
    }

    fn fifo(&mut self, written: Image, read: Image, depth: Option<usize>) {
        self.wait(read, written, 0, Pattern::lagging(0));
        if let Some(depth) = depth {
            self.wait(written, read, 1, Pattern::lagging(depth));
            self.graph.ends.push([Some(written.sequence), Some(read.sequence)]);
        }
    }

    /// Takes a whole pixel, and then gives `beats` results at its own pace.
    fn matrix(&mut self, input: Image, beats: usize) -> Image {
        let steps = self.image(input.height, input.width, beats);
        let [cycles, banks] = [self.random.usize(1..5), self.random.usize(1..3)];
        self.wait(steps, steps, cycles, Pattern::lagging(1));
        self.wait(steps, input, 1, Pattern::new(beats, input.beats, |_| Some(input.beats as i64 - 1)));
        self.wait(input, steps, 1, Pattern::new(input.beats, beats, |_| Some(-1 - ((banks - 1) * beats) as i64)));
        self.pipeline(steps)
    }

    fn window(&mut self, input: Image, origins: impl Fn(i64) -> Vec<i64>, taps: usize, turns: usize) -> Image {
        let axis = |extent: usize, pitch: usize| Axis {
            origins: origins(extent as i64),
            taps,
            dilation: 1,
            extent: extent as i64,
            pitch: pitch as i64,
        };
        let window = Window { rows: axis(input.height, input.width), columns: axis(input.width, 1), padding: 0 };
        let reads = self.image(window.rows.positions(), window.columns.positions(), input.beats * turns);
        let schedule = Schedule::new(Cow::Owned(window), input.height * input.width);
        let capacity = schedule.capacity * input.beats + 2;
        for rule in add_ring_rules(Timing::default(), &schedule, input.beats, turns, capacity).rules {
            let [later, earlier] = if rule.later == Events::Step { [reads, input] } else { [input, reads] };
            self.wait(later, earlier, rule.delay, rule.pattern);
        }
        self.pipeline(reads)
    }

    fn convolution(&mut self, input: Image, beats: usize) -> Image {
        let turns = [1, 1, 3, 9][self.random.usize(..4)];
        let taps = self.window(input, |extent| (-1..extent - 1).collect(), 3, turns);
        if taps.beats == 1 && beats == 1 { self.pipeline(taps) } else { self.matrix(taps, beats) }
    }

    fn residual(&mut self, input: Image, depth: Option<usize>) -> Image {
        let mut joined = input;
        for _ in 0..self.random.usize(1..3) {
            joined = self.convolution(joined, input.beats);
        }
        self.fifo(input, joined, depth);
        self.pipeline(joined)
    }

    fn layer(&mut self, input: Image) -> Image {
        let beats = [1, 1, 2, 3, 40][self.random.usize(..if input.height * input.width < 400 { 5 } else { 4 })];
        match self.random.usize(..8) {
            0 if input.height.min(input.width) > 8 => {
                let taps = self.random.usize(2..4);
                self.window(input, |extent| (0..=extent - taps as i64).step_by(2).collect(), taps, 1)
            }
            1 if input.height * input.width < 2000 => {
                self.window(input, |extent| (0..2 * extent).map(|position| position / 2).collect(), 1, 1)
            }
            2 => self.matrix(input, beats),
            3 => {
                let read = self.image(input.height, input.width, input.beats);
                let depth = [None, Some(self.random.usize(1..9)), Some(self.random.usize(1..5000))];
                let depth = depth[self.random.usize(..3)];
                self.fifo(input, read, depth);
                read
            }
            4 | 5 => {
                // About what one or two convolutions hold back.
                let pixels = self.random.usize(1..3) * (input.width + 1) + self.random.usize(..16);
                let depth = (self.random.usize(..4) > 0).then_some(pixels * input.beats);
                self.residual(input, depth)
            }
            _ => self.convolution(input, beats),
        }
    }
}

#[test]
fn layers_have_the_times_counts_and_interval_of_the_reference() {
    let [mut deadlocks, mut mostly_skipped] = [0; 2];
    for_each_seed(0..40, |seed| {
        let mut layers = Layers::new(seed);
        let [height, width] = [layers.random.usize(4..60), layers.random.usize(4..150)];
        let mut image = layers.image(height, width, 1);
        for _ in 0..layers.random.usize(1..5) {
            image = layers.layer(image);
        }
        let graph = layers.graph;
        let Some(times) = assert_same_run(&graph, 3) else {
            deadlocks += 1;
            return;
        };
        assert_same_interval(&graph);
        mostly_skipped += usize::from(4 * size(&times) < graph.events());
    });
    assert!(deadlocks > 0 && mostly_skipped > 10, "{deadlocks} deadlocks, {mostly_skipped} mostly skipped");
}

/// A period of `events` that rises by `advance`, in stretches that repeat within stretches.
fn nested_steps(random: &mut Rng, events: usize, advance: usize) -> Vec<usize> {
    let laps = random.usize(2..40);
    if events < laps || random.usize(..8) == 0 {
        let mut steps = vec![0; events];
        for _ in 0..advance {
            steps[random.usize(..events)] += 1;
        }
        return steps;
    }
    let mut steps = nested_steps(random, events / laps, advance / laps).repeat(laps);
    steps.resize(events, 0);
    steps[random.usize(..events)] += advance % laps;
    steps
}

#[test]
fn any_rules_give_the_times_counts_and_interval_of_the_reference() {
    let [mut deadlocks, mut fractions] = [0; 2];
    for_each_seed(0..150, |seed| {
        let mut random = Rng::with_seed(seed);
        let mut graph = Graph::default();
        let rows = [1, 1, 6, 60, 240][random.usize(..5)];
        let row_events: Vec<usize> = (0..random.usize(1..6)).map(|_| 1 + random.usize(..7).pow(2)).collect();
        for events in &row_events {
            let index = graph.add(rows * events);
            graph.sequences[index].not_before = random.i64(0..50);
        }
        for _ in 0..random.usize(1..10) {
            let [later, earlier] = [(); 2].map(|()| random.usize(..row_events.len()));
            let period_rows = if random.bool() { rows } else { 1 };
            let [period, advance] = [later, earlier].map(|index| period_rows * row_events[index]);
            let steps = nested_steps(&mut random, period, advance);
            // Only a wait that closes a loop has to lag, and to take a cycle.
            let closes_loop = usize::from(later <= earlier);
            let most_lag = [3, 30, 3 * rows * row_events[earlier]][random.usize(..3)];
            let mut awaited = -1 - (closes_loop * random.usize(..most_lag)) as i64;
            let pattern = Pattern::new(period, advance, |event| {
                awaited += steps[event as usize] as i64;
                Some(awaited)
            });
            let most_delay = [3, 40, 40 * rows][random.usize(..3)];
            graph.wait(later, earlier, random.usize(closes_loop..most_delay), &pattern, None);
        }
        if assert_same_run(&graph, 4).is_none() {
            deadlocks += 1;
            return;
        }
        graph.sequences.iter_mut().for_each(|sequence| sequence.not_before = 0);
        fractions += usize::from(assert_same_interval(&graph).frames > 1);
    });
    assert!(deadlocks > 0 && fractions > 0, "{deadlocks} deadlocks, {fractions} intervals of several frames");
}

/// A residual block of folded convolutions, a pool and another convolution.
fn filter(height: usize, width: usize) -> Graph {
    let mut layers = Layers::new(1);
    let input = layers.image(height, width, 1);
    let features = layers.convolution(input, 4);
    let sum = layers.residual(features, Some(4 * (2 * width + 40)));
    let pooled = layers.window(sum, |extent| (0..extent - 1).step_by(2).collect(), 2, 4);
    layers.convolution(pooled, 3);
    layers.graph
}

#[test]
fn the_times_of_a_huge_frame_take_little_more_memory_than_those_of_a_small_one() {
    let small = size(&assert_same_run(&filter(36, 64), 1).unwrap());
    let huge = filter(21600, 38400);
    let mut times = huge.blank_times();
    assert_eq!(Sweep::new(&huge, &mut times, 1, |_| 0).run(10 * small), Ending::Whole);
    let slowest = huge.sequences.iter().map(|sequence| sequence.count).max().unwrap();
    assert!(interval::find(&huge, Interval::whole(1)).unwrap().mean() >= slowest as f64);
}

#[test]
fn events_that_wait_for_each_other_within_a_cycle_deadlock_however_regular_they_were() {
    const COUNT: usize = 100_000;
    const STUCK: i64 = 70_000;
    let mut graph = Graph::default();
    let [first, second] = [(); 2].map(|()| graph.add(COUNT));
    graph.wait(second, first, 0, &Pattern::lagging(0), None);
    graph.wait(first, second, 0, &Pattern::new(COUNT, COUNT, |event| (event == STUCK).then_some(event)), None);
    assert!(assert_same_run(&graph, 1).is_none());
}

#[test]
fn a_check_ends_where_its_budget_does() {
    let mut times = Series::default();
    (0..100_000).for_each(|time| times.push(time));
    let checked = |mut budget: Budget| {
        Slack::new(&times, 0, vec![Bound::in_step(&times, -1, 1)]).zero_up_to(1, 1..times.len(), &mut budget)
    };
    assert_eq!(checked(Budget::UNLIMITED), times.len());
    assert!((2_500..6_000).contains(&checked(Budget { left: 5_000 })));
}

#[test]
fn times_that_do_not_repeat_end_the_sweep_at_its_limit() {
    let mut random = Rng::with_seed(0);
    let mut graph = Graph::default();
    let primes = [10007, 10009];
    let count = primes[0] * primes[1];
    let mut earlier = graph.add(count);
    for period in primes {
        let later = graph.add(count);
        graph.wait(later, earlier, 5, &Pattern::new(period, period, |event| random.bool().then_some(event)), None);
        graph.wait(earlier, later, 1, &Pattern::lagging(2), None);
        earlier = later;
    }
    let mut times = graph.blank_times();
    assert_eq!(Sweep::new(&graph, &mut times, 1, |_| 0).run(100_000), Ending::TooIrregular);
    assert!(size(&times) < 400_000);
}
