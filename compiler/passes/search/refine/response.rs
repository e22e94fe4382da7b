//! How long a layer takes over one pixel, as the longest chains of its units' timing rules show.

use std::collections::BTreeMap;

use crate::units::max_plus::{Events, Timing};
use crate::units::subgraph::{Feed, Subgraph};
use crate::units::{Format, Unit};

/// A chain is followed through this many events at most, as in a pool over a large image.
const MOST_EVENTS: usize = 1 << 13;

/// In cycles. Where a layer takes several pixels at once, they count as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Response {
    /// From the first beat of the last input pixel that an output pixel needs, to that one's last beat.
    pub after_first_beat: f64,
    /// The same from the last beat of that input pixel.
    pub after_last_beat: f64,
    /// From the output pixel's first beat to its last.
    pub spread: f64,
    /// The beats of a pixel.
    pub input_beats: usize,
    pub output_beats: usize,
    /// Of a frame: to take the input, and to make the output from it.
    pub intake: f64,
    pub work: f64,
}

/// A unit's events wait for each other in this order. Its other rules hold it up for lack of room.
fn rank(events: Events) -> (usize, usize) {
    match events {
        Events::In(pin) => (0, pin),
        Events::Step => (1, 0),
        Events::Out(pin) => (2, pin),
    }
}

/// An event of one of the layer's units. It comes after all that it waits for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    node: usize,
    rank: (usize, usize),
    number: usize,
}

/// For each beat of the first operand, the cycles from there to the `output_beat`. It has only the last of those that
/// are needed, as many as make a pixel.
fn chains(units: &Subgraph, timings: &[Timing], output_beat: usize, pixel_beats: usize) -> BTreeMap<usize, usize> {
    let output = Event { node: timings.len() - 1, rank: rank(Events::Out(0)), number: output_beat };
    let mut pending = BTreeMap::from([(output, 0)]);
    let mut of_operand = BTreeMap::new();
    let mut latest = output;
    while let Some((event, cycles)) = pending.pop_last() {
        if (event.node, event.rank) != (latest.node, latest.rank) {
            latest = event;
        }
        let mut reach = |earlier: Event, delay: usize| {
            let known = pending.entry(earlier).or_default();
            *known = (cycles + delay).max(*known);
        };
        let mut most_events = MOST_EVENTS;
        if let (0, pin) = event.rank {
            match units.nodes[event.node].feeds[pin] {
                Feed::Unit { node, output } => reach(Event { node, rank: rank(Events::Out(output)), ..event }, 0),
                Feed::Operand(0) => {
                    of_operand.insert(event.number, cycles);
                    most_events = most_events.min(pixel_beats);
                }
                Feed::Operand(_) => continue,
            }
        }
        if latest.number - event.number + 1 >= most_events {
            continue;
        }
        if let Some(number) = event.number.checked_sub(1) {
            reach(Event { number, ..event }, 1);
        }
        let rules = timings[event.node].rules.iter();
        for rule in rules.filter(|rule| rank(rule.later) == event.rank && rank(rule.earlier) <= event.rank) {
            let awaited = rule.pattern.series().and_then(|series| usize::try_from(series.get(event.number)).ok());
            if let Some(number) = awaited {
                reach(Event { rank: rank(rule.earlier), number, ..event }, rule.delay);
            }
        }
    }
    of_operand
}

impl Response {
    /// Of the first pixel. The `units` have all their gearboxes, and a frame has so many pixels on each side.
    pub fn of(units: &Subgraph, input_pixels: usize, output_pixels: usize) -> Self {
        let inputs = units.inputs();
        let input_beats = inputs[0].beats().div_ceil(input_pixels);
        let output_beats = units.output().beats().div_ceil(output_pixels);
        let timings: Vec<Timing> = units.nodes.iter().map(|node| node.unit.timing()).collect();
        let to_last = chains(units, &timings, output_beats - 1, input_beats);
        let to_first = chains(units, &timings, 0, input_beats);
        // A pixel that is all padding, or all from other operands, needs nothing.
        let (first_beat, after_first_beat) =
            to_last.first_key_value().map_or((0, 0), |(&beat, &cycles)| (beat, cycles));
        let after_last_beat = to_last.last_key_value().map_or(0, |(_, &cycles)| cycles);
        let until_output = to_first.get(&first_beat).copied().unwrap_or(0);

        let intake = inputs.into_iter().map(Format::beats).max().unwrap_or(0);
        // A unit that is as fast as the input, such as a pool, has done its work when that is in.
        let work = |unit: &dyn Unit| if unit.cycles() == intake { unit.outputs()[0].beats() } else { unit.cycles() };
        Self {
            after_first_beat: after_first_beat as f64,
            after_last_beat: after_last_beat as f64,
            spread: after_first_beat.saturating_sub(until_output) as f64,
            input_beats,
            output_beats,
            intake: intake as f64,
            work: units.nodes.iter().map(|node| work(&*node.unit)).max().unwrap_or(0) as f64,
        }
    }

    /// From the last beat of a pixel at the `producer` to the last of this layer's. A port has no producer.
    pub fn lag_behind(&self, producer: Option<&Self>) -> f64 {
        let Some(producer) = producer else {
            return self.after_last_beat.max(self.after_first_beat - (self.input_beats - 1) as f64);
        };
        // The producer's last beat may hold several of this layer's.
        let own_beats = self.input_beats.div_ceil(producer.output_beats);
        let share = (own_beats - 1) as f64 / (self.input_beats - 1).max(1) as f64;
        let after_last_beat = self.after_last_beat + share * (self.after_first_beat - self.after_last_beat);
        after_last_beat.max(self.after_first_beat - producer.spread)
    }
}
