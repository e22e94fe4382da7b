//! The steady-state interval, exactly, without waiting for a steady state.
//!
//! A graph keeps an interval if one frame's times, repeated at that distance, obey all rules. Sweeps raise
//! the times until they do, as in Bellman and Ford's algorithm. If they cannot, the waits that set the times
//! lead back to a loop whose delays, divided by the frames that it spans, are a longer interval.

use std::collections::HashSet;
use std::iter::repeat;

use num_integer::Integer;

use super::events::{Graph, Sequence, Times};
use super::slack::Slack;
use super::sweep::{Ending, Sweep};
use crate::integer::series::{Repeat, Series, Value};

/// So many cycles for so many frames, in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub cycles: i64,
    pub frames: i64,
}

impl Interval {
    pub fn whole(cycles: usize) -> Self {
        Self { cycles: cycles as i64, frames: 1 }
    }

    pub fn mean(self) -> f64 {
        self.cycles as f64 / self.frames as f64
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Keeps,
    /// The interval is at least this.
    Slower(Interval),
    Deadlock,
}

/// A sequence, and the slot of one of the events that it remembers.
type Slot = (usize, usize);

/// A time is shifted by so many bits. Those below hold the number of the remembered event that it comes from, and the
/// sweep hands that on with each maximum.
const ORIGIN_BITS: u32 = 64;

fn without_origin(time: Value) -> i64 {
    (time >> ORIGIN_BITS) as i64
}

/// Along a repeat, the origins may rise or fall.
fn gain_without_origin(repeat: Repeat) -> i64 {
    without_origin(repeat.gain + (1 << (ORIGIN_BITS - 1)))
}

fn shifted(ticks: i64) -> Value {
    Value::from(ticks) << ORIGIN_BITS
}

/// Its times are in ticks, of which a cycle has as many as the interval has frames.
struct Attempt<'a> {
    graph: &'a Graph,
    interval: Interval,
    /// For each sequence, the number of its first slot. The number after its last slot stands for the frame's arrival.
    first_numbers: Vec<usize>,
    /// Of the latest sweep.
    times: Times,
    /// After each sweep, what would be remembered if all earlier frames were copies of its frame.
    rounds: Vec<Times>,
}

/// A way along waits, from an event in one frame to an event so many `frames` on.
#[derive(Clone, Copy, Default)]
struct Way {
    frames: i64,
    /// The ticks that it takes beyond those frames' intervals.
    excess: i64,
}

impl<'a> Attempt<'a> {
    fn new(graph: &'a Graph, interval: Interval) -> Self {
        let mut next = 0;
        let numbers = graph.sequences.iter().map(|sequence| {
            next += sequence.memory + 1;
            next - sequence.memory - 1
        });
        Self { graph, interval, first_numbers: numbers.collect(), times: Times::new(), rounds: Vec::new() }
    }

    /// Sweeps a frame after the copies of the last one. Returns false for a deadlock.
    fn sweep(&mut self) -> bool {
        let sequences = &self.graph.sequences;
        let as_own_origins = |(times, &first): (&Series, &usize)| {
            times.map(
                |slot, time| shifted(without_origin(time)) + (first + slot) as Value,
                |repeat| shifted(gain_without_origin(repeat)) + repeat.period as Value,
            )
        };
        self.times = match self.rounds.last() {
            Some(remembered) => remembered.iter().zip(&self.first_numbers).map(as_own_origins).collect(),
            None => self.graph.blank_times().iter().map(|times| times.scaled(shifted(1), 0)).collect(),
        };
        let arrival = |index: usize| (self.first_numbers[index] + sequences[index].memory) as Value;
        let sweep = Sweep::new(self.graph, &mut self.times, shifted(self.interval.frames), arrival);
        if sweep.for_ends().run(usize::MAX) != Ending::Whole {
            return false;
        }
        let copies = |(sequence, times): (&Sequence, &Series)| {
            sequence.repeated_backwards(times, sequence.memory, shifted(self.interval.cycles))
        };
        self.rounds.push(sequences.iter().zip(&self.times).map(copies).collect());
        true
    }

    /// A remembered event that has risen so far that an event of the frame comes too early for it.
    fn violation(&self) -> Option<Slot> {
        let remembered = self.rounds.last()?;
        let ticks = shifted(self.interval.frames);
        // Times that differ by their origins alone are equal.
        let leeway = shifted(1) / 2;
        self.graph.sequences.iter().enumerate().find_map(|(index, sequence)| {
            let times = &self.times[index];
            let last = sequence.memory - 1;
            if times.get(sequence.memory) + leeway < remembered[index].get(last) + ticks {
                return Some((index, last));
            }
            sequence.waits.iter().find_map(|wait| {
                let reaching_back = Some(0..wait.first_awaiting(0, 0..sequence.count));
                let reaching_back = reaching_back.filter(|events| !events.is_empty())?;
                let mut bound = self.graph.bound(wait, remembered, ticks);
                bound.delay -= leeway;
                let event = Slack::new(times, sequence.memory, vec![bound]).first_negative(reaching_back)?;
                Some((wait.earlier, bound.slot(event)))
            })
        })
    }

    /// The event that set a remembered event's time in a round, and the way from there.
    fn origin(&self, round: usize, (index, slot): Slot) -> (Slot, Way) {
        let sequences = &self.graph.sequences;
        let time = self.rounds[round][index].get(slot);
        let number = (time - shifted(without_origin(time))) as usize;
        let earlier = self.first_numbers.partition_point(|&first| first <= number) - 1;
        let (origin, origin_time) = match number - self.first_numbers[earlier] {
            // An event at the frame's arrival might as well have followed the one before it.
            arrival if arrival == sequences[earlier].memory => (arrival - 1, -self.interval.frames),
            origin => (origin, without_origin(self.rounds[round - 1][earlier].get(origin))),
        };
        let frames = (sequences[index].memory - slot).div_ceil(sequences[index].count) as i64;
        ((earlier, origin), Way { frames, excess: without_origin(time) - origin_time })
    }

    /// Follows the origins back from `start`, each in the next of the `rounds`, to a loop. Gives its interval if that
    /// is too long. The `seen` events have been followed before.
    fn loop_behind(
        &self,
        start: Slot,
        rounds: impl Iterator<Item = usize>,
        seen: &mut HashSet<Slot>,
    ) -> Option<Interval> {
        let mut path: Vec<(Slot, Way)> = Vec::new();
        let mut event = start;
        let mut whole = Way::default();
        for round in rounds {
            if !seen.insert(event) {
                break;
            }
            path.push((event, whole));
            let (origin, way) = self.origin(round, event);
            event = origin;
            whole = Way { frames: whole.frames + way.frames, excess: whole.excess + way.excess };
        }
        let (_, ahead) = path.iter().find(|(passed, ahead)| *passed == event && ahead.excess < whole.excess)?;
        let frames = whole.frames - ahead.frames;
        let cycles = (self.interval.cycles * frames + whole.excess - ahead.excess) / self.interval.frames;
        let common = cycles.gcd(&frames);
        Some(Interval { cycles: cycles / common, frames: frames / common })
    }

    /// The interval of a loop that is too long, if the sweeps so far show one.
    fn longer_interval(&self, risen: Slot) -> Option<Interval> {
        let latest = self.rounds.len() - 1;
        let last_events = self.graph.sequences.iter().enumerate().map(|(index, sequence)| (index, sequence.memory - 1));
        let mut seen = HashSet::new();
        let loops = last_events.chain([risen]).filter_map(|start| self.loop_behind(start, repeat(latest), &mut seen));
        // The latest round mostly has a loop, but ties can hide it. An event that rose did so because its origin rose
        // in the round before, so the way back through the rounds is sure to close one in the end.
        let longest = loops.max_by(|a, b| a.mean().total_cmp(&b.mean()));
        longest.or_else(|| self.loop_behind(risen, (0..=latest).rev(), &mut HashSet::new()))
    }

    /// Sweeps until the times keep the interval, or cannot.
    fn decide(&mut self) -> Verdict {
        while self.sweep() {
            let Some(risen) = self.violation() else { return Verdict::Keeps };
            if let Some(longer) = self.longer_interval(risen) {
                return Verdict::Slower(longer);
            }
        }
        Verdict::Deadlock
    }
}

pub fn check(graph: &Graph, interval: Interval) -> Verdict {
    Attempt::new(graph, interval).decide()
}

/// The interval, which is known to be at least `bound`, or `None` for a deadlock.
pub fn find(graph: &Graph, mut bound: Interval) -> Option<Interval> {
    loop {
        match check(graph, bound) {
            Verdict::Keeps => return Some(bound),
            Verdict::Slower(longer) => bound = longer,
            Verdict::Deadlock => return None,
        }
    }
}
