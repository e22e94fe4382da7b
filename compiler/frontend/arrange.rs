//! Hardware that puts a stream into the order that a layer needs, where a change of layout is not enough.

use std::rc::Rc;

use num_integer::Integer;

use super::builder::Builder;
use super::shape;
use super::tensor::{Origin, Tensor};
use crate::error::Result;
use crate::integer::window::Window;
use crate::integer::{Classes, Separable};
use crate::limits::{LISTED_ELEMENTS, PICKED_CHANNELS};
use crate::network::ops::{Gather, Pick};
use crate::network::{Op, Operand, StreamId};

/// How many times the entries of the shortest tables a gather may have, to keep the shape of its images.
const MOST_TABLE_GROWTH: usize = 2;

impl Builder {
    /// The same tensor on a stream that carries exactly its elements, in row-major order, to be read in rows of `channels`.
    pub fn arrange(&mut self, tensor: &Tensor, channels: usize) -> Result<Tensor> {
        LISTED_ELEMENTS.check(channels)?;
        self.choose_input_order(tensor, channels)?;
        let mut stream = self.stream_of(tensor)?;
        let source = self.stream(stream).clone();
        if tensor.sources.is_identity(source.elements()) {
            return Ok(tensor.clone());
        }
        // Move the longest runs that each come from one row. First lay every distinct choice of channels
        // side by side in the row; each run is then a pixel of its own that a gather can fetch.
        let rows = tensor.sources.quotients(source.channels())?;
        let run = channels.gcd(&rows.constant_run());
        let own_channels = Classes::of(&tensor.sources.remainders(source.channels())?)?;
        let (run_classes, patterns) = own_channels.of_rows(run)?;
        let mut sorted: Vec<&Vec<u32>> = patterns.iter().collect();
        sorted.sort_unstable();
        let picks: Vec<(usize, usize)> =
            sorted.iter().copied().flatten().map(|&channel| (0, channel as usize)).collect();
        if !picks.iter().map(|pick| pick.1).eq(0..source.channels()) {
            stream = self.pick("select", &[Operand { stream, channels: source.channels() }], picks)?;
        }
        let slots = run_classes.renumbered(|class| sorted.partition_point(|&other| *other < patterns[class]));
        let run_rows = rows.gathered(&Separable::identity(tensor.len() / run).times(run))?;
        let pixels = run_rows.times(patterns.len()).plus(&slots.numbers()?)?;
        if !pixels.is_identity(self.stream(stream).elements() / run) {
            let window = self.window_visiting(stream, &pixels, run, &tensor.shape)?;
            stream = self.add("gather", vec![Operand { stream, channels: run }], Op::Gather(Gather { window }))?;
        }
        Ok(Tensor {
            origin: Origin::Stream(stream),
            sources: Rc::new(Separable::identity(tensor.len())),
            ..tensor.clone()
        })
    }

    /// The width of the image on a stream, as far as its layers tell.
    pub fn image_width(&self, stream: StreamId) -> Option<usize> {
        let layer = match stream {
            StreamId::Input(input) => return self.entries[input].image_width(),
            StreamId::Layer(layer) => &self.layers[layer],
        };
        if layer.carry().is_some() {
            return None;
        }
        let window = if let Op::Gather(gather) = &layer.op { Some(&gather.window) } else { layer.op.kernel() };
        let source = layer.operands[0].stream;
        match window {
            Some(window) => Some(window.columns.positions()),
            None => self.image_width(source).filter(|_| self.stream(source).rows == layer.output.rows),
        }
    }

    /// A window that takes `pixels` of `channels` from a stream, for a result of these `extents`.
    ///
    /// Several pixels a cycle need the rows and columns of the images themselves. Far longer tables are not worth that.
    fn window_visiting(
        &self,
        stream: StreamId,
        pixels: &Separable,
        channels: usize,
        extents: &[usize],
    ) -> Result<Window> {
        let shortest = Window::visiting(pixels)?;
        let entries = |window: &Window| window.rows.positions() + window.columns.positions();
        let is_short = |window: &Window| entries(window) <= MOST_TABLE_GROWTH * entries(&shortest);
        let source = self.stream(stream);
        let input_width = self.image_width(stream).filter(|_| source.channels() == channels);
        if let Some(width) = input_width
            && let Some(window) = Window::over_image(pixels, source.rows / width, width).filter(is_short)
        {
            return Ok(window);
        }
        let in_output_rows = match *extents {
            [.., width, last] if last == channels && pixels.separates(width) => {
                Window::visiting_in_rows(pixels, width).ok()
            }
            _ => None,
        };
        Ok(in_output_rows.filter(is_short).unwrap_or(shortest))
    }

    pub fn pick(&mut self, kind: &str, operands: &[Operand], picks: Vec<(usize, usize)>) -> Result<StreamId> {
        PICKED_CHANNELS.check(picks.len())?;
        self.add(kind, operands.to_vec(), Op::Pick(Pick { sources: picks }))
    }

    /// The same tensors on one stream, whose rows hold those of all their streams.
    pub fn side_by_side(&mut self, tensors: &[Tensor]) -> Result<Vec<Tensor>> {
        let whole = tensors.iter().map(|tensor| self.one_to_one(tensor)).collect::<Result<Vec<_>>>()?;
        let rows = whole.iter().fold(0, |rows: usize, (tensor, channels)| rows.gcd(&(tensor.len() / channels)));
        let operand = |(tensor, _): &(Tensor, usize)| {
            Ok(Operand { stream: self.stream_of(tensor)?, channels: tensor.len() / rows })
        };
        let operands = whole.iter().map(operand).collect::<Result<Vec<_>>>()?;
        let width = operands.iter().map(|operand| operand.channels).sum();
        PICKED_CHANNELS.check(width)?;
        let picks: Vec<(usize, usize)> = operands
            .iter()
            .enumerate()
            .flat_map(|(from, operand)| (0..operand.channels).map(move |channel| (from, channel)))
            .collect();
        let stream = self.pick("concat", &operands, picks)?;
        let mut start = 0;
        let moved = whole.into_iter().zip(operands).map(|((tensor, _), operand)| {
            let places = Separable::strided(&[rows, operand.channels], &[width as i64, 1]).shifted(start);
            start += operand.channels as i64;
            Ok(Tensor { origin: Origin::Stream(stream), sources: Rc::new(places.gathered(&tensor.sources)?), ..tensor })
        });
        moved.collect()
    }

    /// The tensor's elements in the order that is nearest to its stream's, and the length of the rows in that order.
    pub fn natural_order(&self, tensor: &Tensor) -> Result<(Separable, usize)> {
        let stream = self.stream(self.stream_of(tensor)?);
        if let Some(order) = tensor.sources.inverse(stream.elements())? {
            return Ok((order, stream.channels()));
        }
        let strides = shape::strides(&tensor.shape);
        let runs_along_channels = |&axis: &usize| {
            let mut line = (0..tensor.shape[axis]).map(|at| tensor.sources.at(at * strides[axis] as usize));
            let first = tensor.sources.at(0);
            line.clone().any(|at| at != first) && line.all(|at| at / stream.channels() == first / stream.channels())
        };
        let (inner, outer): (Vec<usize>, Vec<usize>) = (0..tensor.shape.len()).partition(runs_along_channels);
        let channels = inner.iter().map(|&axis| tensor.shape[axis]).product();
        Ok((shape::transposition(&tensor.shape, &[outer, inner].concat()).1, channels))
    }

    /// The same tensor on a stream that carries each of its elements once, and the length of that stream's rows.
    pub fn one_to_one(&mut self, tensor: &Tensor) -> Result<(Tensor, usize)> {
        let stream = self.stream(self.stream_of(tensor)?);
        if tensor.sources.is_permutation(stream.elements())? {
            return Ok((tensor.clone(), stream.channels()));
        }
        let (order, channels) = self.natural_order(tensor)?;
        let arranged = self.arrange(&tensor.gathered(vec![order.len()], &order)?, channels)?;
        Ok((restored(&arranged, &order, &tensor.shape)?, channels))
    }
}

/// Undoes the gathering of a tensor of `extents` by the permutation `order`.
pub fn restored(flat: &Tensor, order: &Separable, extents: &[usize]) -> Result<Tensor> {
    flat.gathered(extents.to_vec(), &order.inverse(order.len())?.expect("an order is a permutation"))
}
