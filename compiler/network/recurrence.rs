//! What depends on a carried value, and what it depends on.

use super::graph::Network;
use super::id::{ByStream, InputId, LayerId, StreamId};
use super::layer::Layer;
use super::ops::Carry;

impl Network {
    /// The layers that carry a value to the next trip or frame.
    pub fn carries(&self) -> impl Iterator<Item = LayerId> {
        self.layer_ids().filter(|&layer| self.layers[layer].carry().is_some())
    }

    /// Those that keep their value from one frame to the next.
    pub fn states(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.carry().is_some_and(Carry::is_state))
    }

    /// Marks the stream of `start`, and then the second stream of each of the `edges` whose first is marked.
    fn reached(&self, start: LayerId, edges: &[(StreamId, StreamId)]) -> ByStream<bool> {
        let mut is_reached = self.by_stream(|stream| stream == start.into());
        while let Some(first) = edges.iter().position(|&(from, to)| is_reached[from] && !is_reached[to]) {
            edges[first..].iter().for_each(|&(from, to)| is_reached[to] |= is_reached[from]);
        }
        is_reached
    }

    /// From each operand to its reader.
    fn edges(&self) -> Vec<(StreamId, StreamId)> {
        let into = |id: LayerId| self.layers[id].operands.iter().map(move |operand| (operand.stream, id.into()));
        self.layer_ids().flat_map(into).collect()
    }

    /// For each layer, whether it lies on the way from a carried value back to that value.
    pub fn layers_on_loops(&self) -> Vec<bool> {
        let forwards = self.edges();
        let backwards: Vec<_> = forwards.iter().rev().map(|&(from, to)| (to, from)).collect();
        let mut is_on_loop = vec![false; self.layers.len()];
        for carry in self.carries() {
            let [follows, precedes] = [&forwards, &backwards].map(|edges| self.reached(carry, edges));
            self.layer_ids().for_each(|layer| is_on_loop[layer] |= follows[layer] && precedes[layer]);
        }
        is_on_loop
    }

    /// For a layer that carries a value with a constant start, the stream that tells it when a frame begins.
    ///
    /// That is the first earlier stream that the value meets and has no bearing on, so that waiting for it costs little.
    pub fn trigger(&self, carry: LayerId) -> Option<StreamId> {
        self.layers[carry].carry()?.constant().map(|_| {
            let edges = self.edges();
            let follows = self.reached(carry, &edges);
            let is_earlier = |stream: StreamId| stream.layer().is_none_or(|layer| layer < carry);
            let met = edges.into_iter().find(|&(from, to)| follows[to] && !follows[from] && is_earlier(from));
            met.map_or(InputId(0).into(), |(from, _)| from)
        })
    }
}
