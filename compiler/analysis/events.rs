//! The units' max-plus rules joined into one graph of event sequences, and the times of those events.

use std::ops::Range;
use std::rc::Rc;

use crate::design::Design;
use crate::integer::series::{Series, Value};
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
    /// Event `n` waits for event `pattern[n] - lag` of `earlier`. Most waits have no pattern, and `n` stands for it.
    pub pattern: Option<Rc<Series>>,
    pub lag: i64,
    /// The unit whose rule it is, and what of its own it waits for. A link's waits have none.
    pub owner: Option<(usize, Events)>,
}

#[derive(Default)]
pub struct Sequence {
    pub count: usize,
    /// How many events of earlier frames are awaited.
    pub memory: usize,
    /// No event comes before this time.
    pub not_before: i64,
    pub waits: Vec<Wait>,
    /// The sequences that wait for this one.
    pub followers: Vec<usize>,
}

/// For each sequence, the times of the events that it remembers of earlier frames, and then those of the frame.
pub type Times = Vec<Series>;

#[derive(Default)]
pub struct Graph {
    pub sequences: Vec<Sequence>,
    /// For each link, the sequences at its producer's and its consumer's end. A register slice counts as the consumer.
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
        // Pins that move together share a sequence: both ends of a plain wire, the inputs of a join, and both
        // sides of a unit that beats pass through.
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
            if from.is_some() && to.is_some() && depths[index] == Some(0) && link.slice.is_none() {
                merge(2 * index, 2 * index + 1);
            }
        }
        for unit in units.clone().filter(|&unit| self.design.units[unit].timing.passes_through) {
            pins[unit].windows(2).for_each(|pair| merge(pair[0].1, pair[1].1));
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
                graph.wait(find(rule.later), find(rule.earlier), rule.delay, &rule.pattern, owner);
            }
            graph.units.push(own);
        }
        for (index, link) in links.iter().enumerate() {
            if let (Some(slice), [Some(written), Some(read)]) = (link.slice, graph.ends[index]) {
                let entered = if depths[index] == Some(0) { written } else { graph.add(link.format.beats()) };
                graph.wait(read, entered, 1, &Pattern::lagging(0), None);
                graph.wait(entered, read, slice.refill_cycles(), &Pattern::lagging(slice.places()), None);
                graph.ends[index][1] = Some(entered);
            }
        }
        for (link, &depth) in depths.iter().enumerate().filter(|(_, depth)| **depth != Some(0)) {
            if let [Some(written), Some(read)] = graph.ends[link] {
                graph.wait(read, written, 0, &Pattern::lagging(0), None);
                depth.inspect(|&depth| graph.wait(written, read, 1, &Pattern::lagging(depth), None));
            }
        }
        graph
    }
}

impl Wait {
    pub fn awaited(&self, event: usize) -> i64 {
        self.pattern.as_ref().map_or(event as i64, |pattern| pattern.get(event) as i64) - self.lag
    }

    /// The first of the `events` that waits for the event `awaited` or a later one, or else their end.
    pub fn first_awaiting(&self, awaited: usize, events: Range<usize>) -> usize {
        let entry = awaited as i64 + self.lag;
        match &self.pattern {
            Some(pattern) => pattern.first_reaching(entry.into(), events),
            None => entry.clamp(events.start as i64, events.end as i64) as usize,
        }
    }
}

impl Sequence {
    /// Where the frame's own events stand among the sequence's times.
    pub fn slots(&self) -> Range<usize> {
        self.memory..self.memory + self.count
    }

    /// The times of `memory` earlier events, if every frame had these `times`, and came `interval` after the one before.
    pub fn repeated_backwards(&self, times: &Series, memory: usize, interval: Value) -> Series {
        let frames = memory.div_ceil(self.count);
        let oldest = self.memory + frames * self.count - memory;
        let mut earlier = Series::default();
        earlier.append(times, oldest..self.slots().end, -interval * frames as Value);
        if frames > 1 {
            earlier.append(times, self.memory..oldest, -interval * (frames - 1) as Value);
            earlier.repeat(self.count, interval, memory);
        }
        earlier
    }
}

impl Graph {
    pub(super) fn add(&mut self, count: usize) -> usize {
        self.sequences.push(Sequence { count, memory: 1, ..Sequence::default() });
        self.sequences.len() - 1
    }

    pub(super) fn wait(
        &mut self,
        later: usize,
        earlier: usize,
        delay: usize,
        pattern: &Pattern,
        owner: Option<(usize, Events)>,
    ) {
        let Some(series) = pattern.series() else { return };
        let first = series.get(0) as i64;
        let is_in_step = pattern.period == 1 && pattern.advance == 1;
        let (pattern, lag) = if is_in_step { (None, -first) } else { (Some(series.clone()), 0) };
        let awaited = &mut self.sequences[earlier];
        awaited.memory = awaited.memory.max(-first.min(0) as usize);
        awaited.followers.push(later);
        self.sequences[later].waits.push(Wait { earlier, delay: delay as i64, pattern, lag, owner });
    }

    /// Keeps the beats that enter a link's FIFO at least `spacing` cycles apart.
    pub fn pace(&mut self, link: usize, spacing: usize) {
        let written = self.at_producer(link);
        self.wait(written, written, spacing, &Pattern::lagging(1), None);
    }

    /// Whether some sequences wait for each other in a loop without a delay. No design's rules do so.
    pub fn has_instant_loop(&self) -> bool {
        let instant_waits = |index: usize| self.sequences[index].waits.iter().filter(|wait| wait.delay == 0);
        let all = 0..self.sequences.len();
        let mut waiting = vec![0; all.len()];
        all.clone().flat_map(instant_waits).for_each(|wait| waiting[wait.earlier] += 1);
        // A sequence that none waits for is on no loop, and is taken away.
        let mut unawaited: Vec<usize> = all.filter(|&index| waiting[index] == 0).collect();
        while let Some(index) = unawaited.pop() {
            for wait in instant_waits(index) {
                waiting[wait.earlier] -= 1;
                if waiting[wait.earlier] == 0 {
                    unawaited.push(wait.earlier);
                }
            }
        }
        waiting.iter().any(|&count| count > 0)
    }

    /// The events of a frame, and the remembered ones.
    pub fn events(&self) -> usize {
        self.sequences.iter().map(|sequence| sequence.slots().end).sum()
    }

    /// The times before the first frame.
    pub fn blank_times(&self) -> Times {
        let blank = |sequence: &Sequence| {
            let mut times = Series::default();
            times.fill(NEVER.into(), sequence.memory);
            times
        };
        self.sequences.iter().map(blank).collect()
    }

    /// Moves a frame's times into the past, ahead of the next frame's sweep.
    pub fn remember(&self, times: &mut Times) {
        for (sequence, times) in self.sequences.iter().zip(times) {
            *times = times.part(sequence.count..times.len());
        }
    }

    /// The sequence at a link's producer, or at its consumer for an input port.
    pub fn at_producer(&self, link: usize) -> usize {
        self.ends[link].into_iter().flatten().next().expect("a link has an end")
    }

    /// The times of a frame's first and last event in a sequence.
    pub fn sequence_span(&self, sequence: usize, times: &Times) -> Span {
        let slots = self.sequences[sequence].slots();
        Span { first: times[sequence].get(slots.start) as i64, last: times[sequence].get(slots.end - 1) as i64 }
    }

    /// When one of a frame's beats leaves a link's producer.
    pub fn time_of(&self, link: usize, beat: usize, times: &Times) -> i64 {
        let sequence = self.at_producer(link);
        times[sequence].get(self.sequences[sequence].memory + beat) as i64
    }

    /// When a frame's first and last beat leave a link's producer.
    pub fn span(&self, link: usize, times: &Times) -> Span {
        self.sequence_span(self.at_producer(link), times)
    }

    /// When a frame's first beat enters at any input, and its last beat leaves at any output.
    pub fn frame_span(&self, design: &Design, times: &Times) -> Span {
        let first = design.inputs.iter().map(|port| self.span(port.link, times).first).min();
        let last = design.outputs.iter().map(|port| self.span(port.link, times).last).max();
        Span { first: first.expect("a design has an input"), last: last.expect("a design has an output") }
    }
}
