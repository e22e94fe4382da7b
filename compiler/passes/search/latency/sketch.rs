//! What an exchange chooses from, and how it is rated.

use std::collections::HashSet;
use std::rc::Rc;

use crate::network::folding::Folding;
use crate::passes::search::budget::Amounts;
use crate::passes::search::catalog::{Catalog, LayerOption};
use crate::units::dot::ResType;
use crate::units::memory::RamStyle;

/// For each layer, the cheapest first.
pub type Options = Vec<Vec<Rc<LayerOption>>>;

/// Those for each of the `targets`.
pub fn options(catalog: &Catalog, targets: &[usize]) -> Options {
    let of_layer = |layer: usize| {
        let mut options: Vec<_> = targets.iter().flat_map(|&target| catalog.options(layer, target, &[])).collect();
        options.sort_by(|a, b| a.cost.price.total_cmp(&b.cost.price));
        // Of those with the same lanes and the same kinds of hard block, the cheapest will do.
        let mut seen = HashSet::new();
        options.retain(|option| {
            let lanes = Folding { ram_style: RamStyle::default(), res_type: ResType::Lut, ..option.folding };
            seen.insert((lanes, option.cost.used.map(|amount| amount > 0.0)))
        });
        options
    };
    (0..catalog.plans.len()).map(of_layer).collect()
}

/// A design without its FIFOs and its tables' contents.
#[derive(Clone)]
pub struct Sketch {
    pub foldings: Vec<Folding>,
    pub latency: i64,
    pub price: f64,
    pub used: Amounts,
}

impl Sketch {
    /// The cycles above `most` that the `other` saves, for each unit of price that it adds.
    pub fn gain_in_haste(&self, other: &Self, most: i64) -> f64 {
        (self.latency - other.latency.max(most)) as f64 / (other.price - self.price).max(1.0)
    }

    /// The price that the `other` saves for each cycle that it adds, if it stays within `most`.
    pub fn gain_in_price(&self, other: &Self, most: i64) -> f64 {
        if other.latency > most {
            return 0.0;
        }
        (self.price - other.price) / (other.latency - self.latency).max(1) as f64
    }
}
