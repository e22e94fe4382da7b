//! The design: hardware units joined by streams. Each unit's file has its parameters, its timing, its cost
//! and the contents of its memories; its Verilog is in `hdl-templates/units`.

pub mod arithmetic;
pub mod bank;
pub mod combine;
pub mod control;
pub mod dot;
pub mod fifo;
pub mod fork;
pub mod gearbox;
pub mod instance;
pub mod matvec;
pub mod memory;
pub mod narrow;
pub mod parts;
pub mod pick;
pub mod pool;
pub mod requant;
pub mod results;
pub mod rules;
pub mod topk;
pub mod unrolled;
pub mod widen;
pub mod window;

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use crate::bits::Bits;
use crate::network::Stream;
use crate::target::{Device, Resources};
use control::ControlPlan;
use instance::Instance;
use rules::Timing;

/// How a frame travels: rows of `channels` elements, `lanes` to a beat, element 0 in the low bits.
/// A row's last beat may be partly filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Format {
    pub rows: usize,
    pub channels: usize,
    pub lanes: usize,
    pub bits: u32,
}

impl Format {
    pub fn of(stream: &Stream, lanes: usize) -> Self {
        Self { rows: stream.rows, channels: stream.channels(), lanes: lanes.min(stream.channels()), bits: stream.bits }
    }

    pub fn row_beats(self) -> usize {
        self.channels.div_ceil(self.lanes)
    }

    pub fn beats(self) -> usize {
        self.rows * self.row_beats()
    }

    pub fn last_lanes(self) -> usize {
        self.channels - (self.row_beats() - 1) * self.lanes
    }

    pub fn width(self) -> usize {
        self.lanes * self.bits as usize
    }

    /// Whether both put the same elements into each beat.
    pub fn matches(self, other: Self) -> bool {
        let is_full = |format: Self| format.last_lanes() == format.lanes;
        self.lanes == other.lanes && (self.channels == other.channels || is_full(self) && is_full(other))
    }

    pub fn pack(self, codes: &[i64]) -> impl Iterator<Item = Bits> {
        codes.chunks(self.channels).flat_map(move |row| row.chunks(self.lanes)).map(move |lanes| {
            let mut beat = Bits::default();
            lanes.iter().for_each(|&code| beat.push(code.into(), self.bits));
            beat
        })
    }

    pub fn unpack(self, beats: &[Bits]) -> Vec<i64> {
        let code = |row: &[Bits], channel: usize| {
            Some(row.get(channel / self.lanes)?.field(channel % self.lanes * self.bits as usize, self.bits) as i64)
        };
        beats
            .chunks(self.row_beats())
            .flat_map(|row| (0..self.channels).filter_map(move |channel| code(row, channel)))
            .collect()
    }
}

pub trait Unit {
    /// What the unit is called within its block.
    fn role(&self) -> &'static str;

    fn inputs(&self) -> Vec<Format>;

    fn outputs(&self) -> Vec<Format>;

    /// The cycles that a frame takes when no stream holds the unit up.
    fn cycles(&self) -> usize {
        self.inputs().into_iter().chain(self.outputs()).map(Format::beats).max().unwrap_or(1)
    }

    fn timing(&self) -> Timing;

    /// All but the tables.
    fn logic_cost(&self, device: &Device) -> Resources;

    /// The tables by their shapes alone, which is quick enough for comparing foldings.
    fn table_cost(&self, _: &Device) -> Resources {
        Resources::default()
    }

    fn rough_cost(&self, device: &Device) -> Resources {
        self.logic_cost(device) + self.table_cost(device)
    }

    fn instance(&self, device: &Device) -> Instance;
}

pub struct Placed<'a> {
    pub name: String,
    pub block: usize,
    pub unit: Box<dyn Unit + 'a>,
    instance: OnceCell<Instance>,
    cost: OnceCell<Resources>,
}

impl<'a> Placed<'a> {
    pub fn new(name: String, block: usize, unit: Box<dyn Unit + 'a>) -> Self {
        Self { name, block, unit, instance: OnceCell::new(), cost: OnceCell::new() }
    }

    pub fn instance(&self, device: &Device) -> &Instance {
        self.instance.get_or_init(|| self.unit.instance(device))
    }

    /// With the tables by their contents.
    pub fn cost(&self, device: &Device) -> Resources {
        let banks = || self.instance(device).tables.iter().flat_map(|table| &table.banks);
        *self.cost.get_or_init(|| self.unit.logic_cost(device) + banks().map(|bank| bank.cost(device)).sum())
    }
}

/// One input or output of a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pin {
    pub unit: usize,
    pub index: usize,
}

/// A stream from one unit to another, or from or to a port of the design.
pub struct Link {
    pub from: Option<Pin>,
    pub to: Option<Pin>,
    pub format: Format,
    /// The depth of the FIFO on it, which belongs to the consumer's block. Zero is a plain wire.
    pub depth: usize,
}

/// The units of one layer, or a fork: one Verilog module and one line of the reports.
pub struct Block {
    pub name: String,
    pub layer: Option<usize>,
    pub units: std::ops::Range<usize>,
}

pub struct Design<'a> {
    pub device: &'static Device,
    pub blocks: Vec<Block>,
    /// Producers come first.
    pub units: Vec<Placed<'a>>,
    /// The first comes from the input port, and the last goes to the output port.
    pub links: Vec<Link>,
    pub control: ControlPlan,
}

impl Design<'_> {
    pub fn input(&self) -> Format {
        self.links[0].format
    }

    pub fn output(&self) -> Format {
        self.links[self.links.len() - 1].format
    }

    pub fn block_of(&self, pin: Option<Pin>) -> Option<usize> {
        pin.map(|pin| self.units[pin.unit].block)
    }

    /// The links that enter a block, in the order of its operands.
    pub fn links_into(&self, block: usize) -> impl Iterator<Item = usize> + '_ {
        self.crossing(move |from, to| to == Some(block) && from != to)
    }

    pub fn links_out_of(&self, block: usize) -> impl Iterator<Item = usize> + '_ {
        self.crossing(move |from, to| from == Some(block) && from != to)
    }

    fn crossing<'s>(
        &'s self,
        wanted: impl Fn(Option<usize>, Option<usize>) -> bool + 's,
    ) -> impl Iterator<Item = usize> + 's {
        (0..self.links.len())
            .filter(move |&link| wanted(self.block_of(self.links[link].from), self.block_of(self.links[link].to)))
    }

    /// The links between two units, where a FIFO can go.
    pub fn inner_links(&self) -> std::ops::Range<usize> {
        1..self.links.len() - 1
    }

    pub fn fifo_links(&self) -> impl Iterator<Item = usize> + '_ {
        self.inner_links().filter(|&link| self.links[link].depth > 0)
    }

    /// A link is named after the input that it feeds, as `block.unit`, with a number where the unit has several.
    pub fn link_name(&self, link: usize) -> String {
        let Some(pin) = self.links[link].to else { return "output".to_string() };
        let placed = &self.units[pin.unit];
        let number = if placed.unit.inputs().len() > 1 { pin.index.to_string() } else { String::new() };
        format!("{}.{}{number}", self.blocks[placed.block].name, placed.name)
    }
}
