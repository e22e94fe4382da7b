//! Takes sequences as far along their forecasts as can be proved right.
//!
//! Where every loop of waits takes a cycle or more, the rules have one solution. So forecasts are right if they obey the
//! rules, and each of their events waits only for events that are known or rightly forecast.

use std::collections::VecDeque;

use super::budget::Budget;
use super::events::{Graph, Times};
use super::forecast::{Forecast, forecast, open_repeat};
use crate::integer::series::Value;

/// What a skip takes from the budget for each sequence that it looks at, apart from searches and checks.
const WORK_OF_A_SEQUENCE: usize = 16;

/// What a sweep knows of its forecasts.
pub struct Forecasts<'a> {
    graph: &'a Graph,
    ticks: Value,
    /// For each sequence, how far its forecast obeys the rules if those that it waits for are right.
    checked: Vec<Option<usize>>,
    /// For each sequence, how many of the frame's events the forecast knows of.
    seen: Vec<usize>,
    /// Of the skip under way.
    budget: Budget,
}

/// One skip. The `times` go on along their forecasts to the end of the frame.
struct Skip<'a> {
    times: &'a Times,
    /// For each sequence, how many of the frame's events are known, and how many are known or may be rightly forecast.
    done: &'a [usize],
    ends: Vec<usize>,
    /// Whether the skip needs the sequence's forecast.
    is_needed: Vec<bool>,
    pending: VecDeque<usize>,
    is_pending: Vec<bool>,
}

impl Skip<'_> {
    fn enqueue(&mut self, index: usize) {
        if self.ends[index] > self.done[index] && !std::mem::replace(&mut self.is_pending[index], true) {
            self.pending.push_back(index);
        }
    }

    fn need(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_needed[index], true) {
            self.enqueue(index);
        }
    }
}

impl<'a> Forecasts<'a> {
    pub fn new(graph: &'a Graph, ticks: Value) -> Self {
        let count = graph.sequences.len();
        Self { graph, ticks, checked: vec![None; count], seen: vec![0; count], budget: Budget::UNLIMITED }
    }

    /// Takes in a sequence's `fresh` times.
    fn update(&mut self, index: usize, times: &mut Times, fresh: usize) {
        self.budget.spend(WORK_OF_A_SEQUENCE);
        if forecast(&mut times[index], fresh, self.graph.sequences[index].count, &mut self.budget) == Forecast::Revised
        {
            self.checked[index] = None;
            self.graph.sequences[index].followers.iter().for_each(|&follower| self.checked[follower] = None);
        }
    }

    /// How far a sequence's forecast obeys the rules, if those that it waits for are right.
    fn check(&mut self, index: usize, times: &Times, done: usize) -> usize {
        if let Some(checked) = self.checked[index].filter(|&checked| checked >= done) {
            return checked;
        }
        let sequences = &self.graph.sequences;
        let mut end = sequences[index].count;
        for wait in &sequences[index].waits {
            end = wait.first_awaiting(times[wait.earlier].len() - sequences[wait.earlier].memory, done..end);
        }
        // Only a frame's first event can have been held up by its arrival.
        let slack = self.graph.slack(index, times, self.ticks, |_| true);
        *self.checked[index].insert(slack.zero_up_to(1, done..end, &mut self.budget))
    }

    /// Ends a sequence's forecast where it first waits for an event beyond another's, or breaks a rule.
    fn settle(&mut self, index: usize, skip: &mut Skip) {
        let sequence = &self.graph.sequences[index];
        let done = skip.done[index];
        self.budget.spend(WORK_OF_A_SEQUENCE);
        let mut end = skip.ends[index];
        for wait in &sequence.waits {
            end = wait.first_awaiting(skip.ends[wait.earlier], done..end);
        }
        if end > done {
            end = end.min(self.check(index, skip.times, done));
        }
        if end < std::mem::replace(&mut skip.ends[index], end) {
            for &follower in &sequence.followers {
                if skip.is_needed[follower] {
                    skip.enqueue(follower);
                }
            }
        }
        for wait in &sequence.waits {
            if end > done && !skip.is_needed[wait.earlier] && wait.awaited(end - 1) >= skip.done[wait.earlier] as i64 {
                skip.need(wait.earlier);
            }
        }
    }

    /// Moves the `leading` sequences on, and those that they need for it. Returns what is left of the `budget`.
    pub fn skip(&mut self, times: &mut Times, done: &mut [usize], leading: &[usize], budget: Budget) -> Budget {
        let sequences = &self.graph.sequences;
        self.budget = budget;
        let mut ends = done.to_vec();
        for (index, sequence) in sequences.iter().enumerate() {
            if done[index] > self.seen[index] {
                self.update(index, times, done[index] - self.seen[index]);
            }
            if let Some(repeat) = open_repeat(&times[index]).filter(|_| done[index] > 0) {
                times[index].repeat(repeat.period, repeat.gain, sequence.slots().end);
                ends[index] = sequence.count;
            }
        }
        let none = vec![false; ends.len()];
        let mut skip = Skip { times, done, ends, is_needed: none.clone(), pending: VecDeque::new(), is_pending: none };
        leading.iter().for_each(|&index| skip.need(index));
        while let Some(index) = skip.pending.pop_front() {
            skip.is_pending[index] = false;
            self.settle(index, &mut skip);
        }
        let Skip { ends, is_needed, .. } = skip;
        for (index, sequence) in sequences.iter().enumerate() {
            if is_needed[index] {
                done[index] = ends[index];
            }
            times[index].truncate(sequence.memory + done[index]);
        }
        self.seen.copy_from_slice(done);
        self.budget
    }
}
