//! The units that one layer becomes, and the streams among them.

use super::downsizer::Downsizer;
use super::format::Format;
use super::gearbox::Gearbox;
use super::unit::Unit;
use super::upsizer::Upsizer;
use crate::target::{Device, Resources};

/// Where one of a unit's inputs comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feed {
    /// One of the layer's operands.
    Operand(usize),
    /// An output of an earlier unit.
    Unit { node: usize, output: usize },
}

pub struct Node<'a> {
    pub unit: Box<dyn Unit + 'a>,
    pub feeds: Vec<Feed>,
}

/// Producers come first, and the last unit gives the layer's output. Every other stream feeds exactly one input, so
/// one with several readers needs a `Fork`.
#[derive(Default)]
pub struct Subgraph<'a> {
    pub nodes: Vec<Node<'a>>,
}

impl<'a> Subgraph<'a> {
    /// One unit that reads the operands in their order.
    pub fn of(unit: Box<dyn Unit + 'a>) -> Self {
        let mut subgraph = Self::default();
        subgraph.push(unit);
        subgraph
    }

    /// Adds a unit with the given inputs, and returns its outputs.
    pub fn add(&mut self, unit: Box<dyn Unit + 'a>, feeds: Vec<Feed>) -> Vec<Feed> {
        let node = self.nodes.len();
        let outputs = (0..unit.outputs().len()).map(|output| Feed::Unit { node, output }).collect();
        self.nodes.push(Node { unit, feeds });
        outputs
    }

    /// The stream for an input of whatever comes next: an output of the last unit, or at first an operand.
    fn next_feed(&self, input: usize) -> Feed {
        match self.nodes.len().checked_sub(1) {
            Some(node) => Feed::Unit { node, output: input },
            None => Feed::Operand(input),
        }
    }

    /// Adds a unit behind the last one.
    pub fn push(&mut self, unit: Box<dyn Unit + 'a>) {
        let feeds = (0..unit.inputs().len()).map(|input| self.next_feed(input)).collect();
        self.add(unit, feeds);
    }

    /// Adds a gearbox behind the last unit, unless the formats match.
    pub fn convert(&mut self, from: Format, to: Format, device: &Device) {
        if let Some(gearbox) = gearbox(from, to, device) {
            self.push(gearbox);
        }
    }

    /// Adds a subgraph whose one operand is the output of this one.
    pub fn append(&mut self, other: Self) {
        let first = self.nodes.len();
        let operand = self.next_feed(0);
        let moved = |feed: Feed| match feed {
            Feed::Operand(_) => operand,
            Feed::Unit { node, output } => Feed::Unit { node: first + node, output },
        };
        for Node { unit, feeds } in other.nodes {
            self.add(unit, feeds.into_iter().map(moved).collect());
        }
    }

    /// With a gearbox wherever a unit wants another format than it gets. The operands come in the given formats.
    pub fn with_gearboxes(self, operands: &[Format], device: &Device) -> Self {
        let mut joined = Self::default();
        // The outputs of each unit, in its new place.
        let mut outputs: Vec<Vec<(Feed, Format)>> = Vec::new();
        for Node { unit, feeds } in self.nodes {
            let mut converted = Vec::new();
            for (feed, wanted) in feeds.into_iter().zip(unit.inputs()) {
                let (feed, given) = match feed {
                    Feed::Operand(operand) => (feed, operands[operand]),
                    Feed::Unit { node, output } => outputs[node][output],
                };
                converted.push(gearbox(given, wanted, device).map_or(feed, |unit| joined.add(unit, vec![feed])[0]));
            }
            let formats = unit.outputs();
            outputs.push(joined.add(unit, converted).into_iter().zip(formats).collect());
        }
        joined
    }

    fn units(&self) -> impl Iterator<Item = &dyn Unit> {
        self.nodes.iter().map(|node| &*node.unit as &dyn Unit)
    }

    /// The format in which each operand is wanted.
    pub fn inputs(&self) -> Vec<Format> {
        let mut wanted = Vec::new();
        for node in &self.nodes {
            for (feed, format) in node.feeds.iter().zip(node.unit.inputs()) {
                if let Feed::Operand(operand) = *feed {
                    wanted.push((operand, format));
                }
            }
        }
        wanted.sort_by_key(|&(operand, _)| operand);
        wanted.into_iter().map(|(_, format)| format).collect()
    }

    pub fn output(&self) -> Format {
        self.nodes.last().expect("a layer has a unit").unit.outputs()[0]
    }

    /// Of a frame in the slowest unit.
    pub fn cycles(&self) -> usize {
        self.units().map(Unit::cycles).max().unwrap_or(1)
    }

    /// The longest path within a unit, which no register slice between the units can shorten.
    pub fn longest_path(&self, device: &Device) -> f64 {
        self.units().map(|unit| unit.paths(device).alone(device)).fold(0.0, f64::max)
    }

    /// With the tables by their shapes.
    pub fn rough_cost(&self, device: &Device) -> Resources {
        self.units().map(|unit| unit.rough_cost(device)).sum()
    }

    /// With the tables by their contents, which takes longer.
    pub fn exact_cost(&self, device: &Device) -> Resources {
        self.units().map(|unit| unit.exact_cost(&unit.instance(device), device)).sum()
    }
}

/// The cheapest unit that joins two formats, unless they match.
pub fn gearbox(from: Format, to: Format, device: &Device) -> Option<Box<dyn Unit>> {
    if from.matches(to) {
        return None;
    }
    let options: [Option<Box<dyn Unit>>; 3] = [
        Downsizer::new(from, to).map(|unit| Box::new(unit) as _),
        Upsizer::new(from, to).map(|unit| Box::new(unit) as _),
        Some(Box::new(Gearbox::new(from, to))),
    ];
    options.into_iter().flatten().min_by_key(|unit| device.price(unit.rough_cost(device)) as u64)
}

/// The cheapest of the options whose `units` take at most `pace` cycles, or else of the fastest.
pub fn cheapest<'a, T>(
    options: impl IntoIterator<Item = T>,
    units: impl Fn(&T) -> &Subgraph<'a>,
    pace: usize,
    device: &Device,
) -> T {
    let rating = |option: &T| (units(option).cycles().max(pace), device.price(units(option).rough_cost(device)) as u64);
    options.into_iter().min_by_key(rating).expect("there is always an option")
}
