//! Where the data enters the hardware: the host's part of the model, and the order of the input stream.

use std::rc::Rc;

use super::builder::Builder;
use super::tensor::{Origin, Tensor};
use super::{refuse, shape};
use crate::bits::{bits_for, signed_bits};
use crate::error::Result;
use crate::network::datatype::{Datatype, Encoding, PortType};
use crate::network::function::{Function, Step};
use crate::network::host::Stage;
use crate::network::{Range, Stream, StreamId};

/// The input stream's elements as indices into the tensor that enters, and the length of its rows.
#[derive(Clone, PartialEq)]
pub struct Order {
    elements: Vec<u32>,
    channels: usize,
}

impl Order {
    fn with_channel_axis(extents: &[usize], axis: usize) -> Self {
        let elements = shape::transposition(extents, &shape::moved_last(axis, extents.len())).1;
        Self { elements, channels: extents[axis] }
    }

    fn flat(count: usize, channels: usize) -> Self {
        Self { elements: (0..count as u32).collect(), channels }
    }
}

pub struct Entry {
    pub stream: Stream,
    pub port: PortType,
    pub stages: Vec<Stage>,
    /// Set when a layer wants another order. The import then starts again with it.
    pub wanted_order: Option<Order>,
    order: Option<Order>,
    order_is_final: bool,
    shape: Vec<usize>,
    model_elements: usize,
    expects_images: bool,
}

/// The narrowest port type for whole numbers in a range.
pub fn port_for(values: Range) -> PortType {
    match values.low {
        0.. => PortType { encoding: Encoding::Unsigned, bits: bits_for(values.high as u128) },
        _ => PortType { encoding: Encoding::Signed, bits: signed_bits(values.low.into(), values.high.into()) },
    }
}

/// The levels of a quantizer of at most 32 bits.
pub fn declared_levels(step: &Step) -> Option<Range> {
    match step {
        Step::Round { low, high, .. } if high - low < 2f64.powi(32) => Some(Range::new(*low as i64, *high as i64)),
        Step::Count(thresholds) => Some(Range::new(0, thresholds.len() as i64)),
        _ => None,
    }
}

impl Entry {
    pub fn new(model_elements: usize, expects_images: bool, order: Option<Order>) -> Self {
        Self {
            stream: Stream::new(0, Vec::new()),
            port: port_for(Range::new(0, 0)),
            stages: Vec::new(),
            wanted_order: None,
            order_is_final: order.is_some(),
            order,
            shape: Vec::new(),
            model_elements,
            expects_images,
        }
    }

    /// Makes the input stream carry `values`, whole numbers that the host computes, and returns them as a tensor on it.
    fn open(&mut self, values: &Tensor, port: PortType, levels: Range) -> Result<Tensor> {
        let is_first = self.stream.rows == 0;
        let order = self.order.get_or_insert_with(|| match values.shape.len() {
            3.. if self.expects_images => Order::with_channel_axis(&values.shape, 1),
            _ => Order::flat(values.len(), values.len()),
        });
        let sources = shape::inverse(&order.elements, values.len());
        let stages =
            sources.as_ref().map(|_| values.gathered(vec![values.len()], &order.elements).stages(self.model_elements));
        let (Some(sources), Some(stages)) = (sources, stages.filter(|stages| is_first || *stages == self.stages))
        else {
            return Err(refuse(
                "the model's input is quantized in two different ways, but the accelerator has one input stream",
                "quantize the input once ahead of its branches, or state its type with --input-datatype",
            ));
        };
        let codes = Range::new(port.code(levels.low), port.code(levels.high));
        self.stream =
            Stream { rows: values.len() / order.channels, bits: port.bits, ranges: vec![codes; order.channels] };
        (self.port, self.stages, self.shape) = (port, stages, values.shape.clone());
        let (slope, offset) = port.decoding();
        let decoding = Function::affine(slope as f64, offset as f64);
        Ok(Tensor {
            sources: Rc::new(sources),
            ..Tensor::over(Origin::Stream(0), values.shape.clone(), vec![decoding])
        })
    }

    pub fn open_raw(&mut self, input: &Tensor, datatype: Datatype) -> Result<Tensor> {
        Ok(self.open(input, datatype.port, datatype.values)?.then(&[Step::affine(datatype.step, 0.0)]))
    }

    /// Leaves all up to the first quantizer to the host. A tensor with no quantizer stays as it is.
    pub fn open_at_quantizer(&mut self, tensor: &Tensor) -> Result<Tensor> {
        let (mut heads, mut tails, mut levels) = (Vec::new(), Vec::new(), Vec::new());
        for function in tensor.functions.iter() {
            let quantizer = function.0.iter().enumerate().find_map(|(at, step)| Some((at, declared_levels(step)?)));
            let (head, tail) = match quantizer {
                Some((at, declared)) => {
                    levels.push(declared);
                    function.split_after(at)
                }
                None if function.as_constant().is_some() => {
                    levels.push(Range::new(0, 0));
                    (Function::affine(0.0, 0.0), function.clone())
                }
                None => return Ok(tensor.clone()),
            };
            heads.push(head);
            tails.push(tail);
        }
        let levels = Range::hull(levels);
        let entered = self.open(&tensor.with_functions(heads), port_for(levels), levels)?;
        Ok(entered.refined(&tensor.choices, |decoding, choice| decoding.clone().then(tails[choice].0.iter().cloned())))
    }
}

impl Builder {
    /// Whether the host can still choose the order of a stream, which only maps part from the input.
    pub fn order_is_open(&self, mut stream: StreamId) -> bool {
        while stream > 0 && self.layers[stream - 1].op == crate::network::Op::Pass {
            stream = self.layers[stream - 1].operands[0].stream;
        }
        stream == 0 && !self.entry.order_is_final
    }

    /// Lets the first layer that cares choose the order of the input. Fails if the import must start again for that.
    pub fn choose_input_order(&mut self, tensor: &Tensor, channels: usize) -> Result<()> {
        if !self.order_is_open(self.stream_of(tensor)?) {
            return Ok(());
        }
        let entry = &mut self.entry;
        let Some(current) = &entry.order else { return Ok(()) };
        entry.order_is_final = true;
        let count = current.elements.len();
        let elements = shape::pick(&current.elements, &tensor.sources);
        let wanted = if shape::inverse(&elements, count).is_some() {
            Order { elements, channels }
        } else {
            // Part of the input is cut off or repeated: its channels are along the axis on which the first row runs.
            let distance =
                elements[..channels].iter().map(|element| element.abs_diff(elements[0])).find(|&distance| distance > 0);
            let axis = distance
                .and_then(|distance| shape::strides(&entry.shape).iter().position(|&stride| stride <= distance.into()));
            axis.map_or_else(|| Order::flat(count, 1), |axis| Order::with_channel_axis(&entry.shape, axis))
        };
        if wanted != *current {
            entry.wanted_order = Some(wanted);
            return Err(refuse("the input has another order", "import the model again"));
        }
        Ok(())
    }
}
