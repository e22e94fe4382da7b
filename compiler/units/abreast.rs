//! Copies of a unit that work in lockstep, one for each pixel of a group.
//!
//! No handshake depends on data, so the copies of a unit move in the same cycles, and one handshake serves them all. The
//! unit is described for one pixel at a time, and must do the same steps for each.

use super::instance::{Instance, Streamed};
use super::max_plus::Timing;
use super::paths::{Handshake, Paths};
use super::pixel_groups::PixelGroups;
use super::subgraph::{Feed, Node, Subgraph};
use super::{Format, Movement, Unit};
use crate::target::{Device, Resources};

struct Abreast<'a> {
    unit: Box<dyn Unit + 'a>,
    groups: PixelGroups,
    inputs: Vec<Format>,
    outputs: Vec<Format>,
}

impl Unit for Abreast<'_> {
    fn role(&self) -> &'static str {
        self.unit.role()
    }

    fn inputs(&self) -> Vec<Format> {
        self.inputs.clone()
    }

    fn outputs(&self) -> Vec<Format> {
        self.outputs.clone()
    }

    fn cycles(&self) -> usize {
        self.groups.scaled(self.unit.cycles())
    }

    fn timing(&self) -> Timing {
        let timing = self.unit.timing();
        Timing { steps: self.groups.scaled(timing.steps), ..timing }
    }

    fn paths(&self, device: &Device) -> Paths {
        self.unit.paths(device)
    }

    fn handshake(&self, device: &Device) -> Handshake {
        self.unit.handshake(device)
    }

    /// The width of the beats follows from the pixels here, whatever the unit does with them.
    fn movement(&self) -> Option<Movement> {
        self.unit.movement().map(|_| Movement::Beats)
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        self.unit.logic_cost(device) + self.unit.copy_logic_cost(device) * (self.groups.pixels - 1)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.unit.table_cost(device) + self.unit.copy_table_cost(device) * (self.groups.pixels - 1)
    }

    fn instance(&self, device: &Device) -> Instance {
        let mut instance = self.unit.instance(device);
        instance.copies = self.groups.pixels;
        if let Some(Streamed { passes, .. }) = &mut instance.streamed {
            *passes = self.groups.scaled(*passes);
        }
        instance
    }
}

/// A stream that the copies read.
#[derive(Clone, Copy)]
pub struct Source {
    /// What each copy gets of it.
    pub each: Format,
    pub together: Format,
}

impl Source {
    /// A group of whole pixels in each beat. `pixels` has a pixel in each row.
    pub fn whole_pixels(pixels: Format, groups: PixelGroups) -> Self {
        Self { each: pixels.whole_rows(), together: groups.format(pixels) }
    }
}

/// Copies all `units`, which read the `sources` as their operands. Each copy gives its beats as they are.
pub fn copied<'a>(units: Subgraph<'a>, sources: &[Source], groups: PixelGroups, device: &Device) -> Subgraph<'a> {
    let output = groups.side_by_side(units.output());
    copied_into(units, sources, output, groups, device)
}

/// Like `copied`, with a group of whole pixels in each beat of the output.
pub fn giving_whole_pixels<'a>(
    mut units: Subgraph<'a>,
    sources: &[Source],
    groups: PixelGroups,
    device: &Device,
) -> Subgraph<'a> {
    let output = units.output();
    units.convert(output, output.whole_rows(), device);
    copied_into(units, sources, groups.format(output), groups, device)
}

fn copied_into<'a>(
    units: Subgraph<'a>,
    sources: &[Source],
    output: Format,
    groups: PixelGroups,
    device: &Device,
) -> Subgraph<'a> {
    let operands: Vec<Format> = sources.iter().map(|source| source.each).collect();
    let nodes = units.with_gearboxes(&operands, device).nodes;
    let last = nodes.len() - 1;
    let mut copies = Subgraph::default();
    for (index, Node { unit, feeds }) in nodes.into_iter().enumerate() {
        let input = |(feed, own): (&Feed, Format)| match *feed {
            Feed::Operand(operand) => sources[operand].together,
            Feed::Unit { .. } => groups.side_by_side(own),
        };
        let inputs = feeds.iter().zip(unit.inputs()).map(input).collect();
        let inner_outputs = unit.outputs().into_iter().map(|own| groups.side_by_side(own));
        let outputs = if index == last { vec![output] } else { inner_outputs.collect() };
        copies.add(Box::new(Abreast { unit, groups, inputs, outputs }), feeds);
    }
    copies
}
