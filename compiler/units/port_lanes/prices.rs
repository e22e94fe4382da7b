//! The fixed prices of the parts, in LUTs.

use std::collections::HashMap;
use std::sync::LazyLock;

use num_integer::Integer;

use crate::bits::{bits_for, index_bits, tree_levels};
use crate::target::{Device, Term};
use crate::units::Format;
use crate::units::memory::{COLUMN_BITS, Memory, RamStyle, ULTRA_SHAPE};

/// For each family, the factors of each term's LUTs and flip-flops.
static FACTORS: LazyLock<HashMap<String, HashMap<Term, [f64; 2]>>> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("factors.yaml")).expect("the factors are valid"));

const FLIP_FLOP: f64 = 0.25;
pub const MULTIPLIER: f64 = 50.0;
/// A block RAM is this share of the device's LUTs for each block, and an UltraRAM is so many blocks.
const BLOCK_SHARE: f64 = 0.3;
const ULTRA_BLOCKS: usize = 4;

#[derive(Clone, Copy)]
pub struct Prices<'a>(pub &'a Device);

/// The first of the cheapest, in whole LUTs. So even a part that all options share can decide a near tie.
pub fn cheapest<T>(options: impl IntoIterator<Item = T>, price: impl Fn(&T) -> f64) -> Option<T> {
    options.into_iter().min_by_key(|option| price(option) as u64)
}

impl Prices<'_> {
    pub fn logic(self, term: Term, luts: f64, flip_flops: f64) -> f64 {
        let factors = FACTORS.get(self.0.family.name).and_then(|terms| terms.get(&term));
        let [lut_factor, flip_flop_factor] = factors.copied().unwrap_or([1.0; 2]);
        luts * lut_factor + FLIP_FLOP * flip_flops * flip_flop_factor
    }

    pub fn registers(self, bits: usize) -> f64 {
        self.logic(Term::Registers, 0.0, bits as f64)
    }

    pub fn counter(self, count: usize) -> f64 {
        let bits = f64::from(index_bits(count));
        if count > 1 { self.logic(Term::Counters, 1.0 + 1.5 * bits, 1.0 + bits) } else { 0.0 }
    }

    pub fn counters(self, counts: impl IntoIterator<Item = usize>) -> f64 {
        counts.into_iter().map(|count| self.counter(count)).sum()
    }

    pub fn delay(self, bits: usize, cycles: usize) -> f64 {
        match self.0.family.shift_register.filter(|shift| cycles >= shift.least_depth) {
            Some(shift) => self.logic(Term::Storage, (bits * cycles.div_ceil(shift.depth)) as f64, 0.0),
            None => self.registers(bits * cycles),
        }
    }

    fn selection_luts(self, options: usize, width: usize) -> f64 {
        ((options - 1).div_ceil(self.0.family.mux_inputs - 1) * width) as f64
    }

    pub fn selection(self, options: usize, width: usize) -> f64 {
        self.logic(Term::Selection, self.selection_luts(options, width), 0.0)
    }

    fn register_file(self, depth: usize, width: usize) -> f64 {
        if depth == 1 {
            return self.registers(width);
        }
        let layouts = self.0.family.lut_memories.iter().map(|cell| {
            let stretches = depth.div_ceil(cell.depth);
            let luts = cell.luts * stretches * width.div_ceil(cell.width);
            self.logic(Term::Storage, luts as f64, 0.0) + self.selection(stretches, width)
        });
        let in_flip_flops =
            self.logic(Term::Storage, depth as f64, (width * depth) as f64) + self.selection(depth, width);
        layouts.reduce(f64::min).unwrap_or(in_flip_flops)
    }

    /// A credit queue for one result every `spacing` cycles.
    pub fn queue(self, delay: usize, spacing: usize, width: usize) -> f64 {
        let credits = (delay + 2).div_ceil(spacing);
        let bits = f64::from(bits_for(credits as u128));
        let control = self.logic(Term::Queues, 2.0 + 3.0 * bits, delay as f64 + 2.0 + 2.0 * bits);
        self.register_file(credits, width) + 2.0 * self.counter(credits) + control
    }

    fn blocks(self, count: usize) -> f64 {
        count as f64 * BLOCK_SHARE * self.0.capacity.lut / self.0.capacity.bram
    }

    fn in_blocks(self, Memory { depth, width, is_written, .. }: Memory) -> f64 {
        let layouts = self.0.family.block_ram.shapes.iter().map(|shape| {
            let stretches = depth.div_ceil(shape.depth);
            let stored = if is_written { width.next_multiple_of(shape.write_bits) } else { width };
            let count = (stretches * stored).div_ceil(shape.width);
            let choices = (stretches - 1) * width + if is_written && stretches > 1 { stretches } else { 0 };
            (2 * count * shape.weight + choices, count * shape.blocks, stretches)
        });
        let (_, blocks, stretches) = layouts.min().expect("a family has block RAM");
        let choices = self.logic(Term::BlockSelection, self.selection_luts(stretches, width), 0.0);
        self.blocks(blocks) + choices + self.registers(width)
    }

    fn in_ultra(self, Memory { depth, width, .. }: Memory) -> f64 {
        let stretches = depth.div_ceil(ULTRA_SHAPE.0);
        let count = (stretches * width.next_multiple_of(9)).div_ceil(ULTRA_SHAPE.1);
        self.blocks(ULTRA_BLOCKS * count) + self.selection(stretches, width) + self.registers(width)
    }

    fn in_luts(self, Memory { depth, width, is_written, .. }: Memory) -> f64 {
        if is_written {
            return self.register_file(depth, width) + self.registers(width);
        }
        let columns = (width as f64).min((depth as f64).min(30.0).exp2() - 2.0);
        let leaves = depth.div_ceil(1 << self.0.family.lut_inputs) as f64;
        self.logic(Term::TableLeaves, columns * leaves, columns)
            + self.logic(Term::TableBranches, columns * (leaves - 1.0) * self.0.family.table_branch_luts, 0.0)
    }

    /// The price, and the cycles from an address to its word.
    pub fn memory(self, memory: Memory) -> (f64, usize) {
        let built = |price: fn(Self, Memory) -> f64| {
            if !memory.is_loaded {
                return price(self, memory);
            }
            let column = |start: usize| Memory { width: COLUMN_BITS.min(memory.width - start), ..memory };
            (0..memory.width).step_by(COLUMN_BITS).map(|start| price(self, column(start)) + self.selection(3, 1)).sum()
        };
        let in_luts = built(Self::in_luts);
        let in_blocks = built(Self::in_blocks);
        if memory.style == RamStyle::Ultra {
            (built(Self::in_ultra), 2)
        } else if memory.depth > 1 && in_blocks < in_luts {
            (in_blocks, 2)
        } else {
            (in_luts, 1)
        }
    }

    fn general_gearbox(self, from: Format, to: Format) -> f64 {
        let grain = from.lanes.gcd(&from.last_lanes()).gcd(&to.lanes).gcd(&to.last_lanes());
        let beats = |side: Format| if side.last_lanes() == side.lanes { 1 } else { side.row_beats() };
        let taken = from.lanes / grain;
        let given = to.lanes / grain;
        let capacity = taken + given + taken.min(given) - 1;
        let two_way = 1.0 / f64::from(self.0.family.mux_inputs.ilog2());
        let turns = tree_levels(taken.min(capacity - taken + 1));
        let rotation = f64::from(turns) * taken.next_power_of_two().min(capacity) as f64 * two_way;
        let moving = (capacity - to.last_lanes() / grain) as f64 * if beats(to) > 1 { 1.0 + two_way } else { 1.0 };
        let count_bits = f64::from(bits_for(capacity as u128));
        self.logic(Term::Gearboxes, rotation + moving, capacity as f64) * (grain * from.bits as usize) as f64
            + self.logic(Term::Gearboxes, 5.0 * count_bits + 2.0 * capacity as f64, count_bits)
            + self.counter(beats(from))
            + self.counter(beats(to))
    }

    fn downsizer(self, from: Format, to: Format) -> Option<f64> {
        let parts = from.lanes.div_ceil(to.lanes);
        let beats = if parts == from.last_lanes().div_ceil(to.lanes) { 1 } else { from.row_beats() };
        let price = self.registers(from.width() + 1)
            + self.selection(parts, to.width())
            + self.counter(parts)
            + self.counter(beats)
            + self.queue(0, 1, to.width());
        (from.lanes > to.lanes && (from.lanes.is_multiple_of(to.lanes) || from.row_beats() == 1)).then_some(price)
    }

    fn upsizer(self, from: Format, to: Format) -> Option<f64> {
        let parts = to.lanes.div_ceil(from.lanes);
        let is_even = to.last_lanes() == to.lanes && to.lanes.is_multiple_of(from.lanes);
        let price = self.registers((parts - 1) * from.width()) + self.counter(parts) + self.queue(0, parts, to.width());
        (from.lanes < to.lanes && (to.row_beats() == 1 || is_even)).then_some(price)
    }

    /// Between two formats of the same rows.
    pub fn gearbox(self, from: Format, to: Format) -> f64 {
        if from.matches(to) {
            return 0.0;
        }
        let simple = self.downsizer(from, to).or(self.upsizer(from, to));
        self.general_gearbox(from, to).min(simple.unwrap_or(f64::INFINITY))
    }
}
