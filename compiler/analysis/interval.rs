//! The steady-state interval, exactly, without waiting for a steady state.
//!
//! A graph keeps an interval if one frame's times, repeated at that distance, obey all rules. Sweeps raise
//! the times until they do, as in Bellman and Ford's algorithm. If they cannot, the waits that set the times
//! lead back to a loop whose delays, divided by the frames that it spans, are a longer interval.

use std::collections::HashMap;

use num_integer::Integer;

use super::events::Graph;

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

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Keeps,
    /// The interval is at least this.
    Slower(Interval),
    Deadlock,
}

/// A sequence and one of its events.
type Event = (usize, i64);

struct Attempt<'a> {
    graph: &'a Graph,
    interval: Interval,
    times: Vec<i64>,
}

impl Attempt<'_> {
    fn time(&self, (sequence, event): Event) -> i64 {
        self.times[(self.graph.sequences[sequence].start as i64 + event) as usize]
    }

    /// Makes the earlier frames copies of this one.
    fn repeat_backwards(&mut self) {
        for sequence in &self.graph.sequences {
            for slot in (sequence.start - sequence.memory..sequence.start).rev() {
                self.times[slot] = self.times[slot + sequence.count] - self.interval.cycles;
            }
        }
    }

    /// Of all that an event waits for, the last to allow it: how much later than the event that is, and the delay.
    fn latest_cause(&self, (sequence, event): Event) -> (i64, Event, i64) {
        let waits = self.graph.sequences[sequence].waits.iter();
        let causes = waits.filter_map(|wait| Some(((wait.earlier, wait.pattern.awaited(event as usize)?), wait.delay)));
        let excess =
            |cause: Event, delay: i64| self.time(cause) + delay * self.interval.frames - self.time((sequence, event));
        let previous = (sequence, event - 1);
        causes
            .map(|(cause, delay)| (excess(cause, delay), cause, delay))
            .fold((excess(previous, 1), previous, 1), Ord::max)
    }

    /// The events that come too early for an earlier frame's, the worst first.
    fn violations(&self) -> Vec<(i64, Event)> {
        let mut found = Vec::new();
        for (index, sequence) in self.graph.sequences.iter().enumerate() {
            let reaching_back = sequence.waits.iter().flat_map(|wait| {
                let awaited = (0..sequence.count).filter_map(|event| Some((event, wait.pattern.awaited(event)?)));
                awaited.take_while(|(_, awaited)| *awaited < 0).map(|(event, _)| event as i64)
            });
            let excesses = reaching_back.chain([0]).map(|event| (self.latest_cause((index, event)).0, (index, event)));
            found.extend(excesses.filter(|(excess, _)| *excess > 0).max());
        }
        found.sort_unstable_by(|a, b| b.cmp(a));
        found
    }

    /// Follows the latest causes back from an event, and gives the interval of the loop that they run into.
    fn loop_behind(&self, mut event: Event) -> Option<Interval> {
        let mut seen: HashMap<Event, (i64, i64)> = HashMap::new();
        let (mut cycles, mut frames) = (0, 0);
        loop {
            let (excess, (sequence, cause), delay) = self.latest_cause(event);
            if excess < 0 {
                return None;
            }
            let (frames_back, cause) = cause.div_mod_floor(&(self.graph.sequences[sequence].count as i64));
            (event, cycles, frames) = ((sequence, cause), cycles + delay, frames - frames_back);
            if frames_back < 0
                && let Some((cycles_then, frames_then)) = seen.insert(event, (cycles, frames))
            {
                let (cycles, frames) = (cycles - cycles_then, frames - frames_then);
                let common = cycles.gcd(&frames);
                return Some(Interval { cycles: cycles / common, frames: frames / common });
            }
        }
    }
}

pub fn check(graph: &Graph, interval: Interval) -> Verdict {
    let mut attempt = Attempt { graph, interval, times: graph.blank_times() };
    let mut round = 0;
    while graph.sweep(&mut attempt.times, interval.frames) {
        attempt.repeat_backwards();
        let violations = attempt.violations();
        if violations.is_empty() {
            return Verdict::Keeps;
        }
        // The worst may only be a consequence, so the others get their turn too.
        let mut loops =
            [0, round % violations.len()].into_iter().filter_map(|at| attempt.loop_behind(violations[at].1));
        if let Some(longer) = loops.find(|found| found.cycles * interval.frames > interval.cycles * found.frames) {
            return Verdict::Slower(longer);
        }
        round += 1;
    }
    Verdict::Deadlock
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
