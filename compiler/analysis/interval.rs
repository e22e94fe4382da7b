//! The steady-state interval, exactly, without waiting for a steady state.
//!
//! A graph keeps an interval if one frame's times, repeated at that distance, obey all rules. Sweeps raise
//! the times until they do, as in Bellman and Ford's algorithm. If they cannot, the waits that set the times
//! lead back to a loop whose delays, divided by the frames that it spans, are a longer interval.

use indexmap::IndexMap;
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

#[derive(Clone, Copy, Debug, PartialEq)]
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

    /// All that an event waits for: by how much each would postpone it, the awaited event, and the delay.
    fn causes(&self, (sequence, event): Event) -> impl Iterator<Item = (i64, Event, i64)> {
        let waits = self.graph.sequences[sequence].waits.iter();
        let awaited =
            waits.filter_map(move |wait| Some(((wait.earlier, wait.pattern.awaited(event as usize)?), wait.delay)));
        awaited.chain([((sequence, event - 1), 1)]).map(move |(cause, delay)| {
            (self.time(cause) + delay * self.interval.frames - self.time((sequence, event)), cause, delay)
        })
    }

    /// The events that come too early for an earlier frame's, the worst first.
    fn violations(&self) -> Vec<(i64, Event)> {
        let mut found = Vec::new();
        for (index, sequence) in self.graph.sequences.iter().enumerate() {
            let reaching_back = sequence.waits.iter().flat_map(|wait| {
                let awaited = (0..sequence.count).filter_map(|event| Some((event, wait.pattern.awaited(event)?)));
                awaited.take_while(|(_, awaited)| *awaited < 0).map(|(event, _)| (index, event as i64))
            });
            let excess = |event: Event| Some((self.causes(event).map(|cause| cause.0).max()?, event));
            found.extend(reaching_back.chain([(index, 0)]).filter_map(excess).filter(|(excess, _)| *excess > 0));
        }
        found.sort_unstable_by(|a, b| b.cmp(a));
        found
    }

    /// Follows the causes that bind back from an event, in search of a loop that is too long for the interval.
    /// Taking only the latest cause of each is quick and mostly enough; `is_thorough` tries the others too.
    fn loop_behind(&self, start: Event, is_thorough: bool) -> Option<Interval> {
        let mut is_seen = vec![false; self.times.len()];
        // The start, and the events at which the path crossed into an earlier frame, with its length there.
        let mut path: IndexMap<Event, (i64, i64)> = IndexMap::new();
        let mut pending = vec![(start, (0, 0), 0, true)];
        while let Some((event, (cycles, frames), marks, is_marked)) = pending.pop() {
            path.truncate(marks);
            if let Some(&(cycles_then, frames_then)) = path.get(&event) {
                let cycles = cycles - cycles_then;
                let frames = frames - frames_then;
                if cycles * self.interval.frames > self.interval.cycles * frames {
                    let common = cycles.gcd(&frames);
                    return Some(Interval { cycles: cycles / common, frames: frames / common });
                }
                continue;
            }
            let was_seen =
                std::mem::replace(&mut is_seen[self.graph.sequences[event.0].start + event.1 as usize], true);
            if was_seen && is_thorough {
                continue;
            }
            path.extend(is_marked.then_some((event, (cycles, frames))));
            let latest = self.causes(event).max_by_key(|&(excess, cause, _)| (excess, cause.1 >= 0));
            let others = is_thorough.then(|| self.causes(event).filter(|cause| Some(*cause) != latest));
            for (_, (sequence, cause), delay) in others.into_iter().flatten().chain(latest).filter(|cause| cause.0 >= 0)
            {
                let (frames_on, cause) = cause.div_mod_floor(&(self.graph.sequences[sequence].count as i64));
                pending.push(((sequence, cause), (cycles + delay, frames - frames_on), path.len(), frames_on < 0));
            }
        }
        None
    }
}

pub fn check(graph: &Graph, interval: Interval) -> Verdict {
    const QUICK_ROUNDS: usize = 4;
    let mut attempt = Attempt { graph, interval, times: graph.blank_times() };
    let mut round = 0;
    let mut random = fastrand::Rng::with_seed(0);
    while graph.sweep(&mut attempt.times, interval.frames) {
        attempt.repeat_backwards();
        let violations = attempt.violations();
        if violations.is_empty() {
            return Verdict::Keeps;
        }
        // The worst may only be a consequence of the loop, so in time every other gets its turn.
        let thorough = || attempt.loop_behind(violations[random.usize(..violations.len())].1, true);
        if let Some(longer) =
            attempt.loop_behind(violations[0].1, false).or_else(|| (round >= QUICK_ROUNDS).then(thorough)?)
        {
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
