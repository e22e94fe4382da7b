//! Gives each event of a frame its earliest time.
//!
//! A sweep goes in rounds. In each, every sequence takes a few events one by one, as far as its waits allow. Then the
//! sequences whose times repeat skip ahead. Where skips gain little, the rounds grow longer.

use super::events::{Graph, Times};
use super::skip::Forecasts;
use crate::integer::series::{Reader, Series, Value};

/// The fewest and the most events that a sequence takes in a round.
const SHORTEST_ROUND: usize = 64;
const LONGEST_ROUND: usize = 512;
/// A frame with no more events in any sequence is through before a skip could pay.
const SHORT_FRAME: usize = 2048;
/// Making or checking a forecast takes about as long as so many events do one by one.
const EVENTS_OF_AN_EFFORT: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Whole,
    /// Events wait for each other.
    Deadlock,
    /// The times take more memory than was allowed.
    TooIrregular,
}

/// Where a sweep stands in one wait.
struct Cursor<'a> {
    pattern: Option<&'a Series>,
    pattern_reader: Reader,
    earlier: usize,
    /// The slot of `earlier` that an entry of zero stands for.
    first_slot: i64,
    times_reader: Reader,
    delay: Value,
}

pub struct Sweep<'a> {
    graph: &'a Graph,
    times: &'a mut Times,
    ticks: Value,
    /// For each sequence, the earliest time of its next event by those before it.
    earliest: Vec<Value>,
    cursors: Vec<Vec<Cursor<'a>>>,
    done: Vec<usize>,
    /// The sequence and the slot that each stopped sequence waits for.
    stopped_at: Vec<Option<(usize, usize)>>,
    forecasts: Forecasts<'a>,
}

impl<'a> Sweep<'a> {
    /// It starts from the remembered `times`, in `ticks` to a cycle. No event of a sequence comes before its `arrival`.
    pub fn new(graph: &'a Graph, times: &'a mut Times, ticks: Value, arrival: impl Fn(usize) -> Value) -> Self {
        let mut earliest = Vec::new();
        let mut cursors = Vec::new();
        for (index, sequence) in graph.sequences.iter().enumerate() {
            times[index].truncate(sequence.memory);
            earliest.push(arrival(index).max(times[index].get(sequence.memory - 1) + ticks));
            let of_waits = sequence.waits.iter().map(|wait| Cursor {
                pattern: wait.pattern.as_deref(),
                pattern_reader: Reader::default(),
                earlier: wait.earlier,
                first_slot: graph.sequences[wait.earlier].memory as i64 - wait.lag,
                times_reader: Reader::default(),
                delay: Value::from(wait.delay) * ticks,
            });
            cursors.push(of_waits.collect());
        }
        let count = graph.sequences.len();
        let forecasts = Forecasts::new(graph, ticks);
        Self { graph, times, ticks, earliest, cursors, done: vec![0; count], stopped_at: vec![None; count], forecasts }
    }

    /// Takes a sequence's events one by one, up to `end` or to one that waits for an event without a time.
    fn advance(&mut self, index: usize, end: usize) {
        let cursors = &mut self.cursors[index][..];
        let times = &mut self.times[..];
        let ticks = self.ticks;
        let mut time = self.earliest[index];
        let mut event = self.done[index];
        'events: while event < end {
            for cursor in cursors.iter_mut() {
                let entry = match cursor.pattern {
                    Some(pattern) => cursor.pattern_reader.read_ahead_of_tail(pattern, event) as i64,
                    None => event as i64,
                };
                let slot = (cursor.first_slot + entry) as usize;
                let Some(awaited) = cursor.times_reader.try_read(&times[cursor.earlier], slot) else {
                    self.stopped_at[index] = Some((cursor.earlier, slot));
                    break 'events;
                };
                time = time.max(awaited + cursor.delay);
            }
            times[index].push(time);
            time += ticks;
            event += 1;
        }
        self.earliest[index] = time;
        self.done[index] = event;
    }

    /// Takes all sequences as far as they can go before their `ends`.
    fn advance_all(&mut self, ends: &[usize]) {
        for stop in &mut self.stopped_at {
            stop.take_if(|&mut (earlier, slot)| slot < self.times[earlier].len());
        }
        let mut runnable: Vec<usize> =
            (0..ends.len()).rev().filter(|&index| self.stopped_at[index].is_none()).collect();
        while let Some(index) = runnable.pop() {
            self.advance(index, ends[index]);
            let known = self.times[index].len();
            let is_known = |&mut (earlier, slot): &mut (usize, usize)| earlier == index && slot < known;
            for &follower in &self.graph.sequences[index].followers {
                if self.stopped_at[follower].take_if(is_known).is_some() {
                    runnable.push(follower);
                }
            }
        }
    }

    /// Skips ahead after a round that began at `starts`. Returns whether that was worth its while.
    fn skip_ahead(&mut self, starts: &[usize], leading: &[usize]) -> bool {
        self.forecasts.efforts = 0;
        for (index, (done, start)) in self.done.iter().zip(starts).enumerate().filter(|(_, (done, start))| done > start)
        {
            self.forecasts.update(index, self.times, done - start);
        }
        let before = self.done.clone();
        self.forecasts.skip(self.times, &mut self.done, leading);
        let mut skipped = 0;
        for (index, times) in self.times.iter().enumerate() {
            if self.done[index] > before[index] {
                skipped += self.done[index] - before[index];
                self.earliest[index] = times.get(times.len() - 1) + self.ticks;
                self.stopped_at[index] = None;
            }
        }
        self.cursors.iter_mut().flatten().for_each(|cursor| cursor.times_reader = Reader::default());
        skipped > self.forecasts.efforts * EVENTS_OF_AN_EFFORT
    }

    /// The times may take the memory of `most` values.
    pub fn run(mut self, most: usize) -> Ending {
        let sequences = &self.graph.sequences;
        let is_short = sequences.iter().all(|sequence| sequence.count <= SHORT_FRAME);
        let mut length = if is_short { SHORT_FRAME } else { SHORTEST_ROUND };
        loop {
            let starts = self.done.clone();
            let ends: Vec<usize> =
                sequences.iter().zip(&starts).map(|(sequence, start)| sequence.count.min(start + length)).collect();
            self.advance_all(&ends);
            let is_unfinished = |&index: &usize| self.done[index] < sequences[index].count;
            let mut unfinished = (0..sequences.len()).filter(is_unfinished).peekable();
            if unfinished.peek().is_none() {
                return Ending::Whole;
            }
            let leading: Vec<usize> = unfinished.filter(|&index| self.stopped_at[index].is_none()).collect();
            if leading.is_empty() {
                return Ending::Deadlock;
            }
            length = if self.skip_ahead(&starts, &leading) { length / 2 } else { length * 2 };
            length = length.clamp(SHORTEST_ROUND, LONGEST_ROUND);
            if self.times.iter().map(Series::size).sum::<usize>() > most {
                return Ending::TooIrregular;
            }
        }
    }
}

impl Graph {
    /// Gives each event of a frame its earliest time, in `ticks` to a cycle, from the remembered times of
    /// earlier frames. Returns false if events wait for each other: a deadlock.
    pub fn sweep(&self, times: &mut Times, ticks: i64) -> bool {
        let arrival = |index: usize| self.sequences[index].not_before.into();
        Sweep::new(self, times, ticks.into(), arrival).run(usize::MAX) == Ending::Whole
    }
}
