//! By how much events come later than their waits ask, worked out once for each stretch that repeats.
//!
//! An event's slack is its time less the latest of its bounds. Where the times, the patterns and the awaited times all
//! repeat, its distance from each bound changes by a fixed drift from lap to lap. A bound with a drift does not matter
//! while it stays behind the others, and then every lap has the slacks of the first.

use std::ops::Range;

use super::budget::Budget;
use super::events::{Graph, Times, Wait};
use super::laps::{self, Bound, FEW_EVENTS, Laps};
use crate::integer::series::{Reader, Series, Value};

/// Where nothing repeats, laps are looked for at growing distances, up to this one.
const MANY_EVENTS: usize = 512;
/// What a search for laps takes from the budget.
const WORK_OF_A_SEARCH: usize = 48;

/// The slack of events, of which `n` has the time `times[n + first_slot]`. It answers one question.
pub struct Slack<'a> {
    times: &'a Series,
    first_slot: usize,
    bounds: Vec<Bound<'a>>,
    reader: Reader,
    /// For each bound, of its pattern and of its times.
    readers: Vec<[Reader; 2]>,
    stops_at_nonzero: bool,
    budget: Budget,
}

/// What the events up to `end` come to.
struct Tally {
    end: usize,
    total: Value,
    greatest: Value,
    /// For each bound, the least distance from it.
    closest: Vec<Value>,
}

impl<'a> Slack<'a> {
    pub fn new(times: &'a Series, first_slot: usize, bounds: Vec<Bound<'a>>) -> Self {
        let readers = Vec::new();
        let budget = Budget::UNLIMITED;
        Self { times, first_slot, bounds, reader: Reader::default(), readers, stops_at_nonzero: false, budget }
    }

    /// How far the `events` come just when their bounds allow, as far as the `budget` can tell. Those from `known` up to
    /// them do.
    pub fn zero_up_to(mut self, known: usize, events: Range<usize>, budget: &mut Budget) -> usize {
        self.stops_at_nonzero = true;
        self.budget = *budget;
        let end = self.walk(known, events).end;
        *budget = self.budget;
        end
    }

    /// The first event that comes before its bounds allow.
    pub fn first_negative(mut self, events: Range<usize>) -> Option<usize> {
        self.bounds.push(Bound::in_step(self.times, self.first_slot as i64, 0));
        self.stops_at_nonzero = true;
        Some(self.walk(events.start, events.clone()).end).filter(|&end| end < events.end)
    }

    pub fn total(mut self, events: Range<usize>) -> Value {
        self.walk(events.start, events).total
    }

    /// Goes through the `events` by laps where it finds some, and one by one elsewhere.
    fn walk(&mut self, known: usize, events: Range<usize>) -> Tally {
        self.readers.resize(self.bounds.len(), Default::default());
        let closest = vec![Value::MAX; self.bounds.len()];
        let mut tally = Tally { end: events.start, total: 0, greatest: Value::MIN, closest };
        let mut singly = FEW_EVENTS / 2;
        while tally.end < events.end && !self.budget.is_spent() {
            self.budget.spend(WORK_OF_A_SEARCH);
            let start = tally.end;
            let without_slack = if self.stops_at_nonzero { start - known } else { 0 };
            if let Some(mut laps) =
                laps::find(self.times, self.first_slot, &self.bounds, without_slack, start..events.end)
            {
                let first = match laps.closest_before.take() {
                    Some(closest) => {
                        tally.end -= laps.period;
                        laps.length += laps.period;
                        Tally { end: start, total: 0, greatest: 0, closest }
                    }
                    None => self.walk(start, start..start + laps.period),
                };
                if first.end < tally.end + laps.period {
                    return first;
                }
                self.add_laps(&mut tally, &first, &laps);
                if tally.end - start >= FEW_EVENTS {
                    singly = FEW_EVENTS / 2;
                    continue;
                }
            }
            let end = events.end.min(tally.end + singly);
            self.budget.spend(end - tally.end);
            self.add_events(&mut tally, end);
            if tally.end < end {
                break;
            }
            singly = MANY_EVENTS.min(2 * singly);
        }
        tally
    }

    fn add_events(&mut self, tally: &mut Tally, end: usize) {
        for event in tally.end..end {
            let time = self.reader.read(self.times, self.first_slot + event);
            let mut slack = Value::MAX;
            for ((bound, [pattern, times]), closest) in
                self.bounds.iter().zip(&mut self.readers).zip(&mut tally.closest)
            {
                let awaited = bound.pattern.map_or(event as i64, |series| pattern.read(series, event) as i64);
                let distance = time - times.read(bound.times, (awaited + bound.first_slot) as usize) - bound.delay;
                *closest = distance.min(*closest);
                slack = slack.min(distance);
            }
            if slack != 0 && self.stops_at_nonzero {
                return;
            }
            tally.total += slack;
            tally.greatest = tally.greatest.max(slack);
            tally.end += 1;
        }
    }

    /// Adds the `first` lap, and those after it that have the same slacks.
    fn add_laps(&self, tally: &mut Tally, first: &Tally, laps: &Laps) {
        // A part of a lap is without slack if the whole is, but its total is not known.
        let mut count =
            if self.stops_at_nonzero { laps.length.div_ceil(laps.period) } else { laps.length / laps.period };
        for (&closest, &drift) in first.closest.iter().zip(&laps.drifts) {
            let lead = closest - first.greatest;
            if drift != 0 && lead <= 0 {
                count = 1;
            } else if drift < 0 {
                count = (1 + lead / -drift).min(count as Value) as usize;
            }
        }
        for ((closest, &in_first), &drift) in tally.closest.iter_mut().zip(&first.closest).zip(&laps.drifts) {
            *closest = (in_first + drift.min(0) * (count - 1) as Value).min(*closest);
        }
        tally.end += laps.length.min(count * laps.period);
        tally.total += first.total * count as Value;
        tally.greatest = tally.greatest.max(first.greatest);
    }
}

impl Graph {
    /// A wait as a bound on these times, which are in `ticks` to a cycle.
    pub fn bound<'a>(&'a self, wait: &'a Wait, times: &'a [Series], ticks: Value) -> Bound<'a> {
        Bound {
            pattern: wait.pattern.as_deref(),
            times: &times[wait.earlier],
            first_slot: self.sequences[wait.earlier].memory as i64 - wait.lag,
            delay: Value::from(wait.delay) * ticks,
        }
    }

    /// The slack of a sequence's events, against the event before each and the waits that `count`.
    pub fn slack<'a>(
        &'a self,
        index: usize,
        times: &'a Times,
        ticks: Value,
        count: impl Fn(&Wait) -> bool,
    ) -> Slack<'a> {
        let sequence = &self.sequences[index];
        let in_order = Bound::in_step(&times[index], sequence.memory as i64 - 1, ticks);
        let waits = sequence.waits.iter().filter(|wait| count(wait)).map(|wait| self.bound(wait, times, ticks));
        Slack::new(&times[index], sequence.memory, waits.chain([in_order]).collect())
    }
}
