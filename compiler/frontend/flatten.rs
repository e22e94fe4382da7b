//! Readies the layers of a recurrent model for the network, which has no views and wants a carried value late.

use super::builder::Builder;
use crate::integer::Stream;
use crate::network::ops::Pass;
use crate::network::{Layer, LayerId, Op, Operand, Output, StreamId};

impl Builder {
    /// The same codes, as a stream of so many `elements`: one trip of a frame's, or all trips of a loop's.
    ///
    /// A view is a layer only while the graph is walked, so that each stream has one size.
    pub fn view(&mut self, stream: StreamId, elements: usize, channels: usize) -> StreamId {
        let result = Stream { rows: elements / channels, ..self.stream(stream).regrouped(channels) };
        self.add_with_result("view", vec![Operand { stream, channels }], Op::Pass(Pass), result)
    }

    /// The stream itself, or the one that it is a view of.
    pub fn viewed(&self, mut stream: StreamId) -> StreamId {
        while let Some(Layer { op: Op::Pass(_), requant: None, operands, .. }) = self.producer(stream) {
            stream = operands[0].stream;
        }
        stream
    }

    /// For each layer, the latest first reader of a carried value that it depends on within a trip.
    fn ranks(&self) -> Vec<usize> {
        let mut ranks: Vec<usize> = Vec::new();
        for (id, layer) in LayerId::all(self.layers.len()).zip(&self.layers) {
            let is_carry = layer.carry().is_some();
            let reads = |reader: &Layer| reader.operands.iter().any(|operand| operand.stream == id.into());
            let is_real = |reader: &Layer| !matches!(reader.op, Op::Pass(_)) || reader.requant.is_some();
            let first_reader = || self.layers.iter().position(|reader| is_real(reader) && reads(reader));
            let own = if is_carry { first_reader().unwrap_or(id.0) + 1 } else { 0 };
            let producers = layer.operands[usize::from(is_carry)..].iter().filter_map(|operand| operand.stream.layer());
            ranks.push(producers.map(|producer| ranks[producer]).fold(own, usize::max));
        }
        ranks
    }

    fn redirect(&mut self, outputs: &mut [Output], to: &[StreamId]) {
        for operand in self.layers.iter_mut().flat_map(|layer| &mut layer.operands) {
            operand.stream = operand.stream.layer().map_or(operand.stream, |layer| to[layer]);
        }
        for output in outputs {
            output.layer = to[output.layer].layer().expect("a loop's output stands on a layer");
        }
    }

    /// Leaves the views unread, and puts all that does not need a carried value ahead of it. A loop's layers are then
    /// few and together, and the streams that it meets are there to start its frames.
    pub fn flatten(&mut self, outputs: &mut [Output]) {
        let ids = LayerId::all(self.layers.len());
        let viewed: Vec<StreamId> = ids.clone().map(|id| self.viewed(id.into())).collect();
        self.redirect(outputs, &viewed);

        let ranks = self.ranks();
        let mut order: Vec<LayerId> = ids.collect();
        order.sort_by_key(|&id| ranks[id]);
        let mut places = viewed;
        order.iter().enumerate().for_each(|(place, &id)| places[id] = LayerId(place).into());
        self.redirect(outputs, &places);
        let mut layers: Vec<_> = self.layers.drain(..).zip(places).collect();
        layers.sort_by_key(|(_, place)| *place);
        self.layers = layers.into_iter().map(|(layer, _)| layer).collect();
    }
}
