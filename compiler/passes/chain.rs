//! A layer's settings, the row of units that they give, and the choice among such rows.

use crate::dataflow::dot::ResType;
use crate::dataflow::gearbox::Gearbox;
use crate::dataflow::memory::RamStyle;
use crate::dataflow::narrow::Narrow;
use crate::dataflow::widen::Widen;
use crate::dataflow::{Format, Placed, Unit};
use crate::target::{Device, Resources};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Folding {
    pub pe: usize,
    pub simd: usize,
    pub ram_style: RamStyle,
    pub res_type: ResType,
    /// Whether the weights come through a port of their own.
    pub is_external: bool,
}

/// Units in a row. The first takes the layer's operands.
pub type Chain<'a> = Vec<Box<dyn Unit + 'a>>;

pub fn chain_cycles(chain: &Chain) -> usize {
    chain.iter().map(|unit| unit.cycles()).max().unwrap_or(1)
}

/// With the tables by their contents, which takes longer.
pub fn exact_chain_cost(chain: Chain, device: &Device) -> Resources {
    chain.into_iter().map(|unit| Placed::new(String::new(), 0, unit).cost(device)).sum()
}

pub fn chain_cost(chain: &Chain, device: &Device) -> Resources {
    chain.iter().map(|unit| unit.rough_cost(device)).sum()
}

pub fn chain_output(chain: &Chain) -> Format {
    chain[chain.len() - 1].outputs()[0]
}

/// The cheapest that joins two formats, unless they match.
pub fn gearbox(from: Format, to: Format, device: &Device) -> Option<Box<dyn Unit>> {
    if from.matches(to) {
        return None;
    }
    let options: [Option<Box<dyn Unit>>; 3] = [
        Narrow::new(from, to).map(|unit| Box::new(unit) as _),
        Widen::new(from, to).map(|unit| Box::new(unit) as _),
        Some(Box::new(Gearbox::new(from, to))),
    ];
    options.into_iter().flatten().min_by_key(|unit| device.price(unit.rough_cost(device)) as u64)
}

/// The numbers of lanes that are the fewest for some number of beats.
pub fn useful_lanes(count: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(1), move |&lanes| (lanes < count).then(|| count.div_ceil(count.div_ceil(lanes) - 1)))
}

/// The cheapest of the options that take at most `pace` cycles, or else of the fastest.
pub fn cheapest<'a, T>(options: impl Iterator<Item = (Chain<'a>, T)>, pace: usize, device: &Device) -> (Chain<'a>, T) {
    let rated = options.map(|option| {
        ((chain_cycles(&option.0).max(pace), device.price(chain_cost(&option.0, device)) as u64), option)
    });
    rated.min_by_key(|(rating, _)| *rating).expect("there is always an option").1
}
