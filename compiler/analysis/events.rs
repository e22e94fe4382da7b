//! The units' max-plus rules joined into one graph of event sequences, and a frame's sweep through it.

use std::ops::Range;

use crate::design::Design;
use crate::units::max_plus::{Events, Pattern};

/// The time of an event that never was.
pub const NEVER: i64 = i64::MIN / 4;

/// A link's FIFO: its depth, or `None` for one without limit.
pub type Depth = Option<usize>;

/// The cycles of a frame's first and last beat on a stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub first: i64,
    pub last: i64,
}

pub struct Model<'a> {
    pub design: &'a Design,
}

pub struct Wait {
    pub earlier: usize,
    pub delay: i64,
    pub pattern: Pattern,
    /// The unit whose rule it is, and what of its own it waits for. A FIFO's waits have none.
    pub owner: Option<(usize, Events)>,
}

#[derive(Default)]
pub struct Sequence {
    pub count: usize,
    /// How many events of earlier frames are awaited.
    pub memory: usize,
    /// The index of the frame's first event in a list of times. The remembered ones lie before it.
    pub start: usize,
    /// No event comes before this time.
    pub not_before: i64,
    pub waits: Vec<Wait>,
    followers: Vec<usize>,
}

pub struct Graph {
    pub sequences: Vec<Sequence>,
    /// For each link, the sequences at its producer's and its consumer's end.
    pub ends: Vec<[Option<usize>; 2]>,
    /// For each of the graph's units, the sequences of its pins and steps.
    pub units: Vec<Vec<(Events, usize)>>,
}

/// The end of a link that stands for all that move together with `end`.
fn leader(leaders: &[usize], mut end: usize) -> usize {
    while leaders[end] != end {
        end = leaders[end];
    }
    end
}

impl<'a> Model<'a> {
    pub fn new(design: &'a Design) -> Self {
        Self { design }
    }

    pub fn all_units(&self) -> Range<usize> {
        0..self.design.units.len()
    }

    /// The graph of all units, with the FIFOs that the design has.
    pub fn whole_graph(&self) -> Graph {
        let depths: Vec<Depth> = self.design.links.iter().map(|link| Some(link.depth)).collect();
        self.graph(self.all_units(), &depths)
    }

    /// The graph of some of the units. Streams to and from the others never hold them up.
    pub fn graph(&self, units: Range<usize>, depths: &[Depth]) -> Graph {
        // Pins that move together share a sequence: both ends of a plain wire, and the inputs of a join.
        let links = &self.design.links;
        let mut leaders: Vec<usize> = (0..2 * links.len()).collect();
        let mut merge = |a: usize, b: usize| {
            let from = leader(&leaders, a);
            leaders[from] = leader(&leaders, b);
        };
        let mut pins: Vec<Vec<(Events, usize)>> = vec![Vec::new(); self.design.units.len()];
        for (index, link) in links.iter().enumerate() {
            let [from, to] = [link.from, link.to].map(|pin| pin.filter(|pin| units.contains(&pin.unit)));
            if let Some(pin) = from {
                pins[pin.unit].push((Events::Out(pin.index), 2 * index));
            }
            if let Some(pin) = to {
                if let Some(&(Events::In(_), other)) =
                    pins[pin.unit].first().filter(|_| self.design.units[pin.unit].timing.joins)
                {
                    merge(other, 2 * index + 1);
                }
                pins[pin.unit].push((Events::In(pin.index), 2 * index + 1));
            }
            if from.is_some() && to.is_some() && depths[index] == Some(0) {
                merge(2 * index, 2 * index + 1);
            }
        }
        let mut graph = Graph { sequences: Vec::new(), ends: vec![[None; 2]; links.len()], units: Vec::new() };
        let mut numbers = vec![None; leaders.len()];
        for unit in units {
            let mut own: Vec<(Events, usize)> = Vec::new();
            for &(events, end) in &pins[unit] {
                let number = &mut numbers[leader(&leaders, end)];
                let sequence = *number.get_or_insert_with(|| graph.add(links[end / 2].format.beats()));
                graph.ends[end / 2][end % 2] = Some(sequence);
                own.push((events, sequence));
            }
            let timing = &self.design.units[unit].timing;
            own.extend((timing.steps > 0).then(|| (Events::Step, graph.add(timing.steps))));
            let find =
                |wanted| own.iter().find(|(events, _)| *events == wanted).expect("rules name the unit's own pins").1;
            for rule in &timing.rules {
                let owner = Some((unit, rule.earlier));
                graph.wait(find(rule.later), find(rule.earlier), rule.delay, rule.pattern.clone(), owner);
            }
            graph.units.push(own);
        }
        for (link, &depth) in depths.iter().enumerate().filter(|(_, depth)| **depth != Some(0)) {
            if let [Some(written), Some(read)] = graph.ends[link] {
                graph.wait(read, written, 0, Pattern::lagging(0), None);
                depth.inspect(|&depth| graph.wait(written, read, 1, Pattern::lagging(depth), None));
            }
        }
        let mut next = 0;
        for sequence in &mut graph.sequences {
            sequence.start = next + sequence.memory;
            next = sequence.start + sequence.count;
        }
        graph
    }
}

impl Sequence {
    /// The frame's own part of a list of times.
    pub fn of<'t>(&self, times: &'t [i64]) -> &'t [i64] {
        &times[self.start..][..self.count]
    }
}

/// Where a sweep stands in one wait's pattern.
struct Cursor<'a> {
    table: &'a [i32],
    position: usize,
    base: i64,
    advance: i64,
    earlier: usize,
    start: i64,
    delay: i64,
}

impl Graph {
    fn add(&mut self, count: usize) -> usize {
        self.sequences.push(Sequence { count, memory: 1, ..Sequence::default() });
        self.sequences.len() - 1
    }

    fn wait(&mut self, later: usize, earlier: usize, delay: usize, pattern: Pattern, owner: Option<(usize, Events)>) {
        let awaited = &mut self.sequences[earlier];
        // Patterns never step back before the frame, so the first entry reaches furthest.
        let first = pattern.table.iter().find(|&&entry| entry != Pattern::FREE).copied().unwrap_or(0);
        awaited.memory = awaited.memory.max(-first.min(0) as usize);
        awaited.followers.push(later);
        self.sequences[later].waits.push(Wait { earlier, delay: delay as i64, pattern, owner });
    }

    /// Keeps the beats that enter a link's FIFO at least `spacing` cycles apart.
    pub fn pace(&mut self, link: usize, spacing: usize) {
        let written = self.at_producer(link);
        self.wait(written, written, spacing, Pattern::lagging(1), None);
    }

    /// The least depth at which each of a frame's beats on a link finds a free place: one whose beat left earlier.
    pub fn greatest_fill(&self, link: usize, times: &[i64]) -> usize {
        let [written, read] = self.ends[link].map(|end| self.sequences[end.expect("the link is within")].of(times));
        let mut depth = 1;
        for (beat, &time) in written.iter().enumerate() {
            depth += usize::from(beat >= depth && read[beat - depth] >= time);
        }
        depth
    }

    /// The times before the first frame.
    pub fn blank_times(&self) -> Vec<i64> {
        vec![NEVER; self.sequences.last().map_or(0, |last| last.start + last.count)]
    }

    /// Moves a frame's times into the past, ahead of the next frame's sweep.
    pub fn remember(&self, times: &mut [i64]) {
        for sequence in &self.sequences {
            let oldest = sequence.start - sequence.memory;
            times.copy_within(oldest + sequence.count..sequence.start + sequence.count, oldest);
        }
    }

    /// The sequence at a link's producer, or at its consumer for an input port.
    pub fn at_producer(&self, link: usize) -> usize {
        self.ends[link].into_iter().flatten().next().expect("a link has an end")
    }

    /// When one of a frame's beats leaves a link's producer.
    pub fn time_of(&self, link: usize, beat: usize, times: &[i64]) -> i64 {
        self.sequences[self.at_producer(link)].of(times)[beat]
    }

    /// When a frame's first and last beat leave a link's producer.
    pub fn span(&self, link: usize, times: &[i64]) -> Span {
        let beats = self.sequences[self.at_producer(link)].of(times);
        Span { first: beats[0], last: beats[beats.len() - 1] }
    }

    /// When a frame's first beat enters at any input, and its last beat leaves at any output.
    pub fn frame_span(&self, design: &Design, times: &[i64]) -> Span {
        let first = design.inputs.iter().map(|port| self.span(port.link, times).first).min();
        let last = design.outputs.iter().map(|port| self.span(port.link, times).last).max();
        Span { first: first.expect("a design has an input"), last: last.expect("a design has an output") }
    }

    /// Gives each event of a frame its earliest time, in `ticks` to a cycle, from the remembered times of
    /// earlier frames. Returns false if events wait for each other: a deadlock.
    pub fn sweep(&self, times: &mut [i64], ticks: i64) -> bool {
        let mut cursors: Vec<Vec<Cursor>> = (self.sequences.iter())
            .map(|sequence| {
                let cursors = sequence.waits.iter().map(|wait| Cursor {
                    table: &wait.pattern.table,
                    position: 0,
                    base: 0,
                    advance: wait.pattern.advance,
                    earlier: wait.earlier,
                    start: self.sequences[wait.earlier].start as i64,
                    delay: wait.delay * ticks,
                });
                cursors.collect()
            })
            .collect();
        let count = self.sequences.len();
        let mut done = vec![0i64; count];
        // The (sequence, event) that each stopped sequence waits for.
        let mut stopped_at = vec![(usize::MAX, 0); count];
        let mut runnable: Vec<usize> = (0..count).rev().collect();
        while let Some(index) = runnable.pop() {
            let sequence = &self.sequences[index];
            let cursors = &mut cursors[index];
            let mut time = times[sequence.start + done[index] as usize - 1];
            'events: while done[index] < sequence.count as i64 {
                time = (time + ticks).max(sequence.not_before);
                for cursor in cursors.iter() {
                    let entry = cursor.table[cursor.position];
                    if entry != Pattern::FREE {
                        let awaited = cursor.base + i64::from(entry);
                        if awaited >= done[cursor.earlier] {
                            stopped_at[index] = (cursor.earlier, awaited);
                            break 'events;
                        }
                        time = time.max(times[(cursor.start + awaited) as usize] + cursor.delay);
                    }
                }
                times[sequence.start + done[index] as usize] = time;
                done[index] += 1;
                for cursor in cursors.iter_mut() {
                    cursor.position += 1;
                    if cursor.position == cursor.table.len() {
                        cursor.position = 0;
                        cursor.base += cursor.advance;
                    }
                }
            }
            for &follower in &sequence.followers {
                if stopped_at[follower].0 == index && stopped_at[follower].1 < done[index] {
                    stopped_at[follower].0 = usize::MAX;
                    runnable.push(follower);
                }
            }
        }
        self.sequences.iter().zip(done).all(|(sequence, done)| done == sequence.count as i64)
    }
}
