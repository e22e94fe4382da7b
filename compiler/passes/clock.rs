//! Follows the paths from unit to unit, puts register slices where the clock needs them, and estimates the clock.
//!
//! Data and `valid` are followed downstream, link by link, and then `ready` upstream. All times are after the clock's edge.

use crate::design::control::CONTROL;
use crate::design::{ClockEstimate, Design, Link};
use crate::error::{Code, Error};
use crate::target::Device;
use crate::units::Unit;
use crate::units::paths::{Handshake, Paths, control_ns, counter_ns};
use crate::units::slice::Slice;

/// Sums of delays that differ by less are the same.
const ROUNDING_NS: f64 = 1e-6;
/// Of the counters in the instrumentation.
const COUNTER_BITS: u32 = 32;

/// A unit, a FIFO or a slice.
#[derive(Clone, Copy)]
pub struct Stop {
    data: Paths,
    handshake: Handshake,
}

#[derive(Clone, Copy, Default)]
struct Offer {
    data: f64,
    valid: f64,
}

/// What a path ends in. All but a unit go by the number of their link.
#[derive(Clone, Copy)]
enum Place {
    Unit(usize),
    Fifo(usize),
    Slice(usize),
    Port(usize),
}

#[derive(Clone, Copy)]
struct End {
    ns: f64,
    place: Place,
}

impl End {
    fn or_later(self, other: Self) -> Self {
        if other.ns > self.ns { other } else { self }
    }
}

impl Stop {
    pub fn of(unit: &dyn Unit, device: &Device) -> Self {
        let paths = unit.paths(device);
        // What passes through a unit must reach at least the FIFO or the slice behind it in time.
        let onwards = paths.through.map_or(0.0, |through| through + device.delays().lut_memory_write);
        Self { data: Paths { from_input: paths.from_input.max(onwards), ..paths }, handshake: unit.handshake(device) }
    }

    /// The registers of whatever the design is joined to.
    fn port(device: &Device) -> Self {
        let data = Paths { to_output: device.delays().register, ..Paths::default() };
        let Handshake { valid, ready } = Handshake::usual(device);
        Self { data, handshake: Handshake { valid, ready: Paths { to_output: data.to_output, ..ready } } }
    }

    fn passes_on(&self, offer: Offer) -> Offer {
        Offer { data: self.data.arrival(offer.data), valid: self.handshake.valid.arrival(offer.valid) }
    }

    fn takes(&self, offer: Offer) -> f64 {
        (offer.data + self.data.from_input).max(offer.valid + self.handshake.valid.from_input)
    }
}

struct Walk<'a> {
    design: &'a Design,
    units: &'a [Stop],
    fifos: Vec<Option<Stop>>,
    slices: Vec<Option<Slice>>,
    /// For each unit, the latest of the offers at its inputs.
    offers: Vec<Offer>,
    /// For each unit, the latest `ready` at its outputs.
    readies: Vec<f64>,
}

impl<'a> Walk<'a> {
    fn new(design: &'a Design, units: &'a [Stop]) -> Self {
        let device = &design.device;
        let fifo =
            |link: &Link| link.fifo().map(|fifo| Stop { data: fifo.paths(device), handshake: fifo.handshake(device) });
        Self {
            design,
            units,
            fifos: design.links.iter().map(fifo).collect(),
            slices: vec![None; design.links.len()],
            offers: vec![Offer::default(); units.len()],
            readies: vec![0.0; units.len()],
        }
    }

    /// The longest path that no slice can shorten.
    fn longest_inside(&self) -> End {
        let device = &self.design.device;
        let units = self.units.iter().enumerate().map(|(unit, stop)| (Place::Unit(unit), stop));
        let fifos = self.fifos.iter().enumerate().filter_map(|(link, stop)| Some((Place::Fifo(link), stop.as_ref()?)));
        let ends = units.chain(fifos).map(|(place, stop)| End { ns: stop.data.alone(device), place });
        ends.reduce(End::or_later).expect("a design has a unit")
    }

    /// From the link's producer to its consumer, both included.
    fn stops(&self, link: usize, slice: Option<Slice>) -> Vec<(Place, Stop)> {
        let device = &self.design.device;
        let Link { from, to, .. } = self.design.links[link];
        let [producer, consumer] = [from, to].map(|pin| match pin {
            Some(pin) => (Place::Unit(pin.unit), self.units[pin.unit]),
            None => (Place::Port(link), Stop::port(device)),
        });
        let fifo = self.fifos[link].map(|stop| (Place::Fifo(link), stop));
        let slice = slice.map(|slice| Stop { data: slice.paths(device), handshake: slice.handshake(device) });
        let slice = slice.map(|stop| (Place::Slice(link), stop));
        [Some(producer), fifo, slice, Some(consumer)].into_iter().flatten().collect()
    }

    /// The longest path of the link's data and `valid`, and when they reach its consumer.
    fn downstream(&self, link: usize, slice: Option<Slice>) -> (End, Offer) {
        let mut offer = self.design.links[link].from.map_or(Offer::default(), |pin| self.offers[pin.unit]);
        let mut longest = End { ns: 0.0, place: Place::Port(link) };
        for pair in self.stops(link, slice).windows(2) {
            let (place, stop) = pair[1];
            offer = pair[0].1.passes_on(offer);
            longest = longest.or_later(End { ns: stop.takes(offer), place });
        }
        (longest, offer)
    }

    /// The longest path of the link's `ready`, and when it reaches its producer.
    fn upstream(&self, link: usize, slice: Option<Slice>) -> (End, f64) {
        let consumer = self.design.links[link].to.map(|pin| pin.unit);
        let mut ready = consumer.map_or(0.0, |unit| self.readies[unit]);
        // A join is ready only once all its inputs are valid.
        let join = consumer.filter(|&unit| self.design.units[unit].timing.joins);
        let mut after_valid = join.map(|unit| self.offers[unit].valid + control_ns(1, &self.design.device));
        let mut longest = End { ns: 0.0, place: Place::Port(link) };
        for pair in self.stops(link, slice).windows(2).rev() {
            let (place, stop) = pair[0];
            ready = pair[1].1.handshake.ready.arrival(ready).max(after_valid.take().unwrap_or(0.0));
            longest = longest.or_later(End { ns: ready + stop.handshake.ready.from_input, place });
        }
        (longest, ready)
    }

    /// Gives a link between two units that slice, if its `path` is above the `limit` and shorter with it.
    fn try_slice(&mut self, link: usize, slice: Slice, limit: f64, path: impl Fn(&Self, Option<Slice>) -> f64) {
        let Link { from, to, .. } = self.design.links[link];
        let present = path(self, self.slices[link]) - ROUNDING_NS;
        if from.is_some() && to.is_some() && present > limit && path(self, Some(slice)) < present {
            self.slices[link] = Some(slice);
        }
    }

    /// Each link behind those whose paths lead into it. No path goes through a unit that carries a value, so the way
    /// back to it can come last.
    fn link_order(&self) -> Vec<usize> {
        let design = self.design;
        let leads_to_carry =
            |&link: &usize| design.block_of(design.links[link].to).is_some_and(|to| design.carries(to));
        let mut order: Vec<usize> = (0..design.links.len()).collect();
        order.sort_by_cached_key(leads_to_carry);
        order
    }

    /// Places the slices, and gives the longest path that remains.
    fn run(&mut self) -> End {
        let links = &self.design.links;
        let mut longest = self.longest_inside();
        let limit = longest.ns.max(self.design.device.stage_ns());
        let order = self.link_order();
        for &index in &order {
            let link = &links[index];
            self.try_slice(index, Slice::Forward, limit, |walk, slice| walk.downstream(index, slice).0.ns);
            let (_, offer) = self.downstream(index, self.slices[index]);
            if let Some(pin) = link.to {
                let latest = &mut self.offers[pin.unit];
                *latest = Offer { data: latest.data.max(offer.data), valid: latest.valid.max(offer.valid) };
            }
        }
        for &index in order.iter().rev() {
            let link = &links[index];
            // A full slice has a choice ahead of its register, which the data must have time for.
            let both_ways =
                |walk: &Self, slice| walk.upstream(index, slice).0.or_later(walk.downstream(index, slice).0);
            self.try_slice(index, Slice::Full, limit, |walk, slice| both_ways(walk, slice).ns);
            longest = longest.or_later(both_ways(self, self.slices[index]));
            if let Some(pin) = link.from {
                self.readies[pin.unit] = self.readies[pin.unit].max(self.upstream(index, self.slices[index]).1);
            }
        }
        longest
    }

    fn name(&self, place: Place) -> String {
        let design = self.design;
        match place {
            Place::Unit(unit) => design.unit_name(&design.units[unit]),
            Place::Fifo(link) => format!("{}_fifo", design.link_name(link)),
            Place::Slice(link) => format!("{}_slice", design.link_name(link)),
            Place::Port(link) => design.link_name(link),
        }
    }
}

fn estimate(path_ns: f64, unit: String, device: &Device) -> ClockEstimate {
    let fmax_mhz = device.delays().period_share * 1e3 / path_ns;
    let fmax_mhz = (fmax_mhz * 10.0 + ROUNDING_NS).floor() / 10.0;
    ClockEstimate { path_ns: (path_ns * 1e3).round() / 1e3, fmax_mhz, unit }
}

/// Gives the design the slices and the estimate that go with its `units` and its FIFOs. Says whether a slice changed.
pub fn place_slices(design: &mut Design, units: &[Stop]) -> bool {
    let mut walk = Walk::new(design, units);
    let longest = walk.run();
    let estimate = estimate(longest.ns, walk.name(longest.place), &design.device);
    let slices = walk.slices;
    design.clock = Some(estimate);
    let has_changed = design.links.iter().map(|link| link.slice).ne(slices.iter().copied());
    design.links.iter_mut().zip(slices).for_each(|(link, slice)| link.slice = slice);
    has_changed
}

/// Lowers the estimate to what the control module allows. That changes no slice, so that instruments change no cycles.
pub fn count_control(design: &mut Design) {
    let device = &design.device;
    let path_ns = match design.control.instrumentation {
        Some(_) => counter_ns(COUNTER_BITS, device) + device.delays().lut,
        None => device.delays().register + control_ns(3, device),
    };
    if design.control.is_needed() && design.clock.as_ref().is_some_and(|estimate| estimate.path_ns < path_ns) {
        design.clock = Some(estimate(path_ns, CONTROL.to_string(), device));
    }
}

pub fn warning(design: &Design) -> Option<Error> {
    let device = &design.device;
    let estimate = design.clock.as_ref().filter(|estimate| estimate.path_ns > device.allowed_path_ns() + 1e-3)?;
    let message = format!(
        "{} MHz is probably out of reach on {}: `{}` limits the clock to an estimated {} MHz",
        device.clock_mhz, device.name, estimate.unit, estimate.fmax_mhz
    );
    let remedy = format!("build with --clock-mhz {}, or for a faster --device", estimate.fmax_mhz.floor());
    Some(Error::warning(Code::Timing, message, remedy))
}
