//! Collects the layers that the walk over the graph calls for, and turns them into a network.

use std::collections::{HashMap, HashSet};

use super::entry::Entry;
use super::refuse;
use super::tensor::{Origin, Tensor};
use crate::error::{Error, Result};
use crate::limits::LAYERS;
use crate::network::map::Map;
use crate::network::{Layer, MAX_CODE_BITS, Op, Operand, Range, Stream, StreamId};

pub struct Builder {
    pub entry: Entry,
    pub layers: Vec<Layer>,
    /// The name of the node that is being imported.
    pub node: String,
    /// The streams that more than one tensor stands on. Their codes must stay as they are.
    pub shared: HashSet<StreamId>,
    pub warnings: Vec<Error>,
    /// See `ImportOptions`.
    pub keeps_types: bool,
    /// The sums of convolutions whose padding is not zero, so that their border pixels have functions of their own.
    pub bordered: HashSet<StreamId>,
}

/// A range of codes, computed in 128 bits.
pub fn code_range(low: i128, high: i128) -> Result<Range> {
    if high >> MAX_CODE_BITS != 0 {
        return Err(refuse(
            format!("its result needs more than {MAX_CODE_BITS} bits"),
            "quantize its inputs to fewer bits",
        ));
    }
    Ok(Range::new(low as i64, high as i64))
}

impl Builder {
    pub fn new(entry: Entry) -> Self {
        Self {
            entry,
            layers: Vec::new(),
            node: String::new(),
            shared: HashSet::new(),
            warnings: Vec::new(),
            keeps_types: false,
            bordered: HashSet::new(),
        }
    }

    pub fn stream(&self, id: StreamId) -> &Stream {
        id.checked_sub(1).map_or(&self.entry.stream, |layer| &self.layers[layer].output)
    }

    /// The stream under a tensor that the hardware is about to work on.
    pub fn stream_of(&self, tensor: &Tensor) -> Result<StreamId> {
        match tensor.origin {
            Origin::Stream(id) => Ok(id),
            Origin::RealInput => Err(refuse(
                "its data comes from the model's input through no quantizer",
                "quantize the model; if only the input lacks a quantizer, state its type with --input-datatype",
            )),
            Origin::Host(_) => Err(refuse(
                "it follows a Softmax or a top-k that runs on the host",
                "end the model there, or remove that node",
            )),
        }
    }

    pub fn operand(&self, tensor: &Tensor, channels: usize) -> Result<(Operand, Stream)> {
        let stream = self.stream_of(tensor)?;
        Ok((Operand { stream, channels }, self.stream(stream).regrouped(channels)))
    }

    /// Adds a layer whose name is its kind for now, unless there is one like it.
    pub fn add(&mut self, kind: &str, operands: Vec<Operand>, op: Op, result: Stream) -> StreamId {
        let output = result.clone();
        self.push(Layer {
            name: kind.to_string(),
            node: self.node.clone(),
            operands,
            op,
            result,
            requant: None,
            output,
            room: None,
        })
    }

    pub fn add_map(&mut self, stream: StreamId, channels: usize, map: Map, least_bits: u32) -> StreamId {
        let result = self.stream(stream).regrouped(channels);
        let mut output = Stream::new(result.rows, map.output_ranges());
        output.bits = output.bits.max(least_bits);
        let (name, operands) = ("requant".to_string(), vec![Operand { stream, channels }]);
        self.push(Layer {
            name,
            node: self.node.clone(),
            operands,
            op: Op::Pass,
            result,
            requant: Some(map),
            output,
            room: None,
        })
    }

    fn push(&mut self, layer: Layer) -> StreamId {
        let is_twin = |other: &Layer| {
            (&other.operands, &other.result, other.output.bits, &other.op, &other.requant)
                == (&layer.operands, &layer.result, layer.output.bits, &layer.op, &layer.requant)
        };
        if let Some(twin) = self.layers.iter().position(is_twin) {
            self.shared.insert(twin + 1);
            return twin + 1;
        }
        self.layers.push(layer);
        self.layers.len()
    }

    /// Ends a walk that is far past the limit. The exact count comes later, once maps have joined their layers.
    pub fn check_size(&self) -> Result<()> {
        if self.layers.len() > 3 * LAYERS.most { Err(LAYERS.exceeded()) } else { Ok(()) }
    }

    /// The layers that `output` depends on, each map inside the layer that alone feeds it, with their names.
    pub fn finished_layers(&mut self, output: StreamId) -> Vec<Layer> {
        let mut readers = vec![0; self.layers.len() + 1];
        readers[output] = 1;
        for (index, layer) in self.layers.iter().enumerate().rev() {
            if readers[index + 1] > 0 {
                layer.operands.iter().for_each(|operand| readers[operand.stream] += 1);
            }
        }
        let mut renumbered = vec![0; readers.len()];
        let mut counts: HashMap<String, usize> = HashMap::new();
        let mut layers: Vec<Layer> = Vec::new();
        for (index, mut layer) in self.layers.drain(..).enumerate().filter(|(index, _)| readers[index + 1] > 0) {
            let is_sole_reader = readers[layer.operands[0].stream] == 1;
            layer.operands.iter_mut().for_each(|operand| operand.stream = renumbered[operand.stream]);
            let Operand { stream, channels } = layer.operands[0];
            if let Some(producer) = stream.checked_sub(1).map(|producer| &mut layers[producer])
                && layer.op == Op::Pass
                && is_sole_reader
                && matches!(producer.op, Op::Matrix(_) | Op::Pool { .. } | Op::Combine { .. })
                && producer.requant.is_none()
                && producer.output.channels() == channels
            {
                (producer.requant, producer.output) = (layer.requant, layer.output);
                renumbered[index + 1] = stream;
                continue;
            }
            let count = counts.entry(layer.name.clone()).or_default();
            layer.name = format!("{}_{count}", layer.name);
            *count += 1;
            layers.push(layer);
            renumbered[index + 1] = layers.len();
        }
        layers
    }
}
