//! A design as the annealing sees it: without its forks, its FIFOs and its tables' contents.

use super::aim::Totals;
use super::menu::{Menu, Pick};
use super::overlap::{NO_TIMES, Overlap, Times};
use crate::network::folding::Folding;
use crate::passes::search::catalog::{Catalog, Cost, LayerOption};

/// What sketches are made from.
pub struct Model<'a> {
    catalog: &'a Catalog<'a>,
    pub menus: Vec<Menu<'a>>,
    /// Absent where the latency does not matter.
    overlap: Option<Overlap>,
    /// For each layer, those that read it.
    readers: Vec<Vec<usize>>,
}

#[derive(Clone)]
pub struct Sketch {
    pub picks: Vec<Pick>,
    /// Of each layer, with the gearboxes ahead of it.
    costs: Vec<Cost>,
    times: Vec<Times>,
}

impl Sketch {
    /// Becomes like an `other` that has the same layers ahead of the `first`.
    pub fn copy_from(&mut self, other: &Self, first: usize) {
        self.picks[first..].copy_from_slice(&other.picks[first..]);
        self.costs[first..].copy_from_slice(&other.costs[first..]);
        if !self.times.is_empty() {
            self.times[first..].copy_from_slice(&other.times[first..]);
        }
    }
}

impl<'a> Model<'a> {
    pub fn new(catalog: &'a Catalog<'a>, overlap: Option<Overlap>) -> Self {
        let layers = 0..catalog.plans.len();
        let mut readers = vec![Vec::new(); layers.len()];
        for (layer, plan) in catalog.plans.iter().enumerate() {
            for producer in plan.layer.operands.iter().filter_map(|operand| operand.stream.layer()) {
                readers[producer].push(layer);
            }
        }
        Self { catalog, menus: layers.map(|layer| Menu::new(catalog, layer)).collect(), overlap, readers }
    }

    pub fn option(&self, picks: &[Pick], layer: usize) -> &LayerOption {
        self.menus[layer].option(picks[layer].entry)
    }

    pub fn foldings(&self, picks: &[Pick]) -> Vec<Folding> {
        self.menus.iter().zip(picks).map(|(menu, &pick)| menu.folding(pick)).collect()
    }

    /// Of a `layer` with this `pick`, and of the gearboxes from the other `picks` to it.
    pub fn cost(&self, picks: &[Pick], layer: usize, pick: Pick) -> Cost {
        let menu = &self.menus[layer];
        let mut cost = menu.cost(pick);
        for (operand, &wanted) in self.catalog.plans[layer].layer.operands.iter().zip(&menu.option(pick.entry).inputs) {
            let offered = operand.stream.layer().map(|producer| self.option(picks, producer.0).output);
            if let Some(offered) = offered.filter(|offered| !offered.matches(wanted)) {
                cost = cost + self.catalog.gearbox(offered, wanted);
            }
        }
        cost
    }

    pub fn sketch(&self, picks: Vec<Pick>) -> Sketch {
        let costs = picks.iter().enumerate().map(|(layer, &pick)| self.cost(&picks, layer, pick)).collect();
        let times = if self.overlap.is_some() { vec![NO_TIMES; picks.len()] } else { Vec::new() };
        let mut sketch = Sketch { picks, costs, times };
        self.time_from(&mut sketch, 0);
        sketch
    }

    /// It leaves the times to `time_from`.
    pub fn set(&self, sketch: &mut Sketch, layer: usize, pick: Pick) {
        sketch.picks[layer] = pick;
        for &changed in std::iter::once(&layer).chain(&self.readers[layer]) {
            sketch.costs[changed] = self.cost(&sketch.picks, changed, sketch.picks[changed]);
        }
    }

    pub fn time_from(&self, sketch: &mut Sketch, first: usize) {
        let Some(overlap) = &self.overlap else { return };
        let response = |layer: usize| self.menus[layer].response(sketch.picks[layer].entry);
        (first..self.menus.len()).for_each(|layer| overlap.follow(layer, &mut sketch.times, response));
    }

    pub fn totals(&self, sketch: &Sketch) -> Totals {
        let Cost { price, used } = sketch.costs.iter().copied().sum();
        Totals { price, used, latency: self.overlap.as_ref().map_or(0.0, |overlap| overlap.latency(&sketch.times)) }
    }
}
