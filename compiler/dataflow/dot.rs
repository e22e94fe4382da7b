//! The pipelined dot product (`pleat_dot`): its forms, and how each encodes and lifts a weight.

use serde::{Deserialize, Serialize};

use super::instance::Instance;
use crate::bits::{Bits, bits_for, signed_bits, tree_levels};
use crate::network::Range;
use crate::target::{Device, Resources};

/// The most inputs of a product table.
const MAX_TABLE_BITS: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ResType {
    Lut,
    Dsp,
}

/// The weights that a dot product must handle.
#[derive(Clone, Debug)]
pub struct WeightSet {
    pub range: Range,
    /// In ascending order. Absent where they span too much for a table.
    values: Option<Vec<i64>>,
}

impl WeightSet {
    pub fn spanning(range: Range) -> Self {
        Self { range, values: None }
    }

    pub fn of(weights: &[i32]) -> Self {
        let range = Range::around(weights.iter().map(|&weight| weight.into()));
        let values = (range.span() < 1 << MAX_TABLE_BITS).then(|| {
            let present = weights.iter().fold(0u64, |present, &weight| present | 1 << (i64::from(weight) - range.low));
            (range.low..=range.high).filter(|value| present >> (value - range.low) & 1 == 1).collect()
        });
        Self { range, values }
    }

    /// The bits that tell the weights apart.
    pub fn bits(&self) -> u32 {
        let by_range = bits_for(self.range.span() as u128);
        self.values.as_ref().map_or(by_range, |values| if values.len() <= 2 { 1 } else { by_range })
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Form {
    Table { values: Vec<i64>, cluster: usize },
    Sign,
    Planes { signed: bool },
    Multiplier,
}

#[derive(Clone, Debug)]
pub struct Dot {
    lanes: usize,
    code_bits: u32,
    codes: Range,
    pub weight_bits: u32,
    form: Form,
}

impl Dot {
    /// The cheapest form that uses the given kind of resource.
    pub fn new(
        lanes: usize,
        (code_bits, codes): (u32, Range),
        weights: &WeightSet,
        res_type: ResType,
        device: &Device,
    ) -> Self {
        let Range { low, high } = weights.range;
        let signed_width = signed_bits(low.into(), high.into());
        let dot = |weight_bits, form| Self { lanes, code_bits, codes, weight_bits, form };
        if res_type == ResType::Dsp {
            return dot(signed_width, Form::Multiplier);
        }
        let mut best =
            dot(if low < 0 { signed_width } else { bits_for(high as u128) }, Form::Planes { signed: low < 0 });
        let Some(values) = &weights.values else { return best };
        let mut others = Vec::new();
        if low >= -1 && high <= 1 {
            others.push(dot(1 + u32::from(values.contains(&0)), Form::Sign));
        }
        let index_bits = bits_for(values.len() as u128 - 1);
        if index_bits + code_bits <= MAX_TABLE_BITS {
            let table = |cluster| dot(index_bits, Form::Table { values: values.clone(), cluster });
            let most = (device.family.lut_inputs() / table(1).product_bits()).max(1) as usize;
            others.push(table(most.min(lanes)));
        }
        for other in others {
            // Narrower weights also save memory, which is not counted here.
            if (other.weight_bits, other.cost(device).lut) < (best.weight_bits, best.cost(device).lut) {
                best = other;
            }
        }
        best
    }

    fn product_limit(&self) -> i64 {
        let Form::Table { values, .. } = &self.form else { return 1 };
        values.iter().map(|weight| weight.abs()).max().unwrap_or(0) * self.codes.span()
    }

    fn product_bits(&self) -> u32 {
        bits_for(self.product_limit() as u128)
    }

    fn cluster(&self) -> usize {
        if let Form::Table { cluster, .. } = self.form { cluster } else { 1 }
    }

    fn terms(&self) -> usize {
        self.lanes.div_ceil(self.cluster())
    }

    fn term_bits(&self) -> u32 {
        match self.form {
            Form::Table { cluster, .. } => bits_for(self.product_limit() as u128 * cluster as u128),
            Form::Multiplier => self.code_bits + self.weight_bits,
            _ => self.code_bits,
        }
    }

    fn planes(&self) -> usize {
        if matches!(self.form, Form::Planes { .. }) { self.weight_bits as usize } else { 1 }
    }

    pub fn cycles(&self) -> usize {
        let products = matches!(self.form, Form::Table { .. } | Form::Multiplier);
        usize::from(products) + (tree_levels(self.terms()) + tree_levels(self.planes())) as usize
    }

    /// A weight for the lanes that are not in use.
    pub fn idle_weight(&self) -> i64 {
        match &self.form {
            Form::Table { values, .. } => values[values.len() - 1],
            Form::Sign if self.weight_bits == 1 => 1,
            _ => 0,
        }
    }

    pub fn encode(&self, weight: i64, word: &mut Bits) {
        let code = match &self.form {
            Form::Table { values, .. } => values.partition_point(|&value| value < weight) as i64,
            Form::Sign => i64::from(weight < 0) | i64::from(weight != 0) << 1,
            _ => weight,
        };
        word.push(code.into(), self.weight_bits);
    }

    /// What the hardware adds to `code · weight`.
    pub fn lift(&self, weight: i64) -> i128 {
        let all_ones = (1 << self.code_bits) - 1;
        match self.form {
            Form::Table { .. } => -self.codes.times(weight).0,
            Form::Multiplier => 1 << (self.term_bits() - 1),
            _ if weight >= 0 => 0,
            Form::Sign => all_ones,
            Form::Planes { .. } => all_ones << (self.weight_bits - 1),
        }
    }

    pub fn cost(&self, device: &Device) -> Resources {
        let family = device.family;
        let (lanes, code_bits) = (self.lanes as f64, f64::from(self.code_bits));
        let products = match self.form {
            Form::Table { cluster, .. } => {
                let inputs = self.code_bits + self.weight_bits;
                let tables = f64::from(self.product_bits() << inputs.saturating_sub(family.lut_inputs())) * lanes;
                let terms = (self.terms() * self.term_bits() as usize) as f64;
                Resources::logic(tables + if cluster > 1 { terms } else { 0.0 }, terms)
            }
            Form::Multiplier => {
                let (wide, narrow) = family.multiplier_bits();
                let blocks = |a: u32, b: u32| ((self.code_bits + 1).div_ceil(a) * self.weight_bits.div_ceil(b)) as f64;
                let (blocks, term_bits) = (blocks(wide, narrow).min(blocks(narrow, wide)), f64::from(self.term_bits()));
                let registers = if family == crate::target::Family::Ecp5 || blocks > 1.0 { term_bits } else { 0.0 };
                Resources { dsp: blocks, ..Resources::logic((blocks - 1.0) * 0.6 * term_bits, registers) } * self.lanes
            }
            // The first adder's LUTs take in the selection of one of its operands.
            _ => {
                Resources::logic(
                    code_bits * (lanes / 2.0).ceil() * if self.form == Form::Sign { 1.5 } else { 1.0 },
                    0.0,
                ) * self.planes()
            }
        };
        let plane_bits = self.term_bits() + tree_levels(self.terms());
        products
            + tree_cost(self.terms(), self.term_bits(), device) * self.planes()
            + tree_cost(self.planes(), plane_bits + 1, device)
    }

    /// The parameters that the dot product's host passes on to it.
    pub fn configure(&self, instance: Instance) -> Instance {
        let form = match self.form {
            Form::Table { .. } => 0,
            Form::Sign => 1,
            Form::Planes { signed } => 2 + usize::from(signed),
            Form::Multiplier => 4,
        };
        let instance = instance.numbers([
            ("DOT_CYCLES", self.cycles()),
            ("WEIGHT_BITS", self.weight_bits as usize),
            ("FORM", form),
        ]);
        let Form::Table { values, cluster } = &self.form else { return instance };
        let product = |index: usize| {
            let weight = values[(index >> self.code_bits).min(values.len() - 1)];
            let code = (index as i64 % (1 << self.code_bits)).clamp(self.codes.low, self.codes.high);
            code * weight + self.lift(weight) as i64
        };
        let bits = self.product_bits();
        let cluster_sum =
            |index: usize| (0..*cluster as u32).map(|lane| (index >> (lane * bits)) as i64 % (1 << bits)).sum();
        instance
            .numbers([
                ("PRODUCT_BITS", bits as usize),
                ("CLUSTER", *cluster),
                ("CLUSTER_BITS", self.term_bits() as usize),
            ])
            .bits("PRODUCTS", &truth_tables(self.code_bits + self.weight_bits, bits, product))
            .bits("CLUSTER_SUMS", &truth_tables(*cluster as u32 * bits, self.term_bits(), cluster_sum))
    }
}

/// One truth table for each output bit.
fn truth_tables(input_bits: u32, output_bits: u32, value: impl Fn(usize) -> i64) -> Bits {
    let value = &value;
    Bits::from_flags(
        (0..output_bits).flat_map(|bit| (0..1 << input_bits).map(move |index| value(index) >> bit & 1 == 1)),
    )
}

/// A tree of adders over `count` terms.
pub fn tree_cost(count: usize, term_bits: u32, device: &Device) -> Resources {
    let level = |level: u32| {
        let (below, bits) = (count.div_ceil(1 << level), f64::from(term_bits + level));
        let carry_out = if device.family.is_amd() { 0.0 } else { 1.5 };
        Resources::logic((below / 2) as f64 * (bits + carry_out), below.div_ceil(2) as f64 * (bits + 1.0))
    };
    (0..tree_levels(count)).map(level).sum()
}
