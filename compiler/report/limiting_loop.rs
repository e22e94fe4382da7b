//! The loop that sets a design's interval, as the reports name it.

use serde::Serialize;

use super::number::Plain;
use super::wording::{counted, figure, listed};
use crate::design::Design;
use crate::network::{Layer, Network};

#[derive(Serialize)]
pub struct LoopFacts {
    /// The layers that carry its values.
    pub carries: Vec<String>,
    /// All that those values pass on their way back, the carries too.
    pub layers: Vec<String>,
    /// In a frame. State makes one.
    pub trips: usize,
    /// Of a frame.
    pub cycles: Plain,
}

impl LoopFacts {
    /// `None` unless a loop sets the interval.
    pub fn of(network: &Network, design: &Design) -> Option<Self> {
        let limiting = design.performance.limiting_loop.as_ref()?;
        let is_on_loop = network.layers_on_loops();
        let ids = design.blocks[limiting.blocks.clone()].iter().filter_map(|block| block.layer);
        let layers: Vec<&Layer> = ids.filter(|&id| is_on_loop[id]).map(|id| &network.layers[id]).collect();
        let carries = || layers.iter().filter(|layer| layer.carry().is_some());
        let facts = Self {
            carries: carries().map(|layer| layer.name.clone()).collect(),
            layers: layers.iter().map(|layer| layer.name.clone()).collect(),
            trips: layers.iter().filter_map(|layer| Some(layer.carry()?.trips)).max()?,
            cycles: Plain(limiting.cycles),
        };
        (limiting.cycles >= design.performance.interval_cycles).then_some(facts)
    }

    /// As in "the way round from carry_0 through 9 layers takes 380 cycles a frame".
    pub fn round_trip(&self) -> String {
        let each = self.cycles.0 / self.trips as f64;
        let trips =
            if self.trips > 1 { format!(", in {} trips of {}", self.trips, figure(each)) } else { String::new() };
        format!(
            "the way round from {} through {} takes {} cycles a frame{trips}",
            listed(&self.carries),
            counted(self.layers.len() - self.carries.len(), "layer"),
            figure(self.cycles.0)
        )
    }

    pub fn text(&self) -> String {
        format!("A loop sets the interval: {}", self.round_trip())
    }
}
