//! Takes tensors from the host into the hardware, through the entries of the inputs that they come from.

use super::builder::Builder;
use super::shape;
use super::tensor::{Origin, Tensor};
use crate::error::Result;
use crate::integer::Separable;
use crate::limits::LISTED_ELEMENTS;
use crate::network::{InputId, Op, StreamId};

impl Builder {
    /// The input that an element of the real input belongs to.
    fn owner(&self, source: usize) -> usize {
        self.entries.partition_point(|entry| entry.end() <= source)
            + self.deferred.partition_point(|deferred| deferred.end() <= source)
    }

    /// The input that all these elements belong to.
    fn sole_owner(&self, sources: &Separable) -> Option<usize> {
        Some(self.owner(sources.least())).filter(|&first| first == self.owner(sources.greatest()))
    }

    /// The input behind each position along an `axis` of the `extents`, if no position has several.
    fn owners_along(&self, sources: &Separable, extents: &[usize], axis: usize) -> Option<Vec<usize>> {
        let [before, along, after] =
            sources.around_axis(extents[..axis].iter().product(), extents[axis + 1..].iter().product())?;
        let first = sources.at(0) as i64;
        let slice = Separable::nested([before, after.shifted(-first)]);
        along.iter().map(|start| self.sole_owner(&slice.shifted(start as i64 - first))).collect()
    }

    /// Puts a tensor over the real input on a stream, behind its first quantizer. Without one, it stays as it is.
    pub fn enter(&mut self, tensor: &Tensor) -> Result<Tensor> {
        // A probe has no ports.
        if self.entries.is_empty() {
            return Ok(tensor.clone());
        }
        if let Some(owner) = self.sole_owner(&tensor.ahead_of_host().sources) {
            return match owner.checked_sub(self.entries.len()) {
                None => self.entries[owner].open_at_quantizer(tensor),
                Some(deferred) if tensor.origin == Origin::RealInput => self.deferred[deferred].enter(tensor),
                Some(_) => Ok(tensor.clone()),
            };
        }
        if tensor.origin != Origin::RealInput {
            return Ok(tensor.clone());
        }
        // The model joins several inputs ahead of their quantizer. Each is quantized alone, and joined in the hardware.
        for axis in 0..tensor.shape.len() {
            if let Some(owners) = self.owners_along(&tensor.sources, &tensor.shape, axis) {
                return self.enter_in_shares(tensor, axis, &owners);
            }
        }
        LISTED_ELEMENTS.check(tensor.len())?;
        let owners: Vec<usize> = tensor.sources.iter().map(|source| self.owner(source)).collect();
        Ok(self.enter_in_shares(&tensor.reshaped(vec![tensor.len()]), 0, &owners)?.reshaped(tensor.shape.clone()))
    }

    /// Enters a tensor whose positions along an `axis` come from the inputs `owners`.
    fn enter_in_shares(&mut self, tensor: &Tensor, axis: usize, owners: &[usize]) -> Result<Tensor> {
        let mut by_owner: Vec<usize> = (0..owners.len()).collect();
        by_owner.sort_by_key(|&position| owners[position]);
        let mut coordinates = shape::whole(&tensor.shape);
        let mut parts = Vec::new();
        for share in by_owner.chunk_by(|&left, &right| owners[left] == owners[right]) {
            coordinates[axis] = share.to_vec();
            let elements = shape::selection(&tensor.shape, &coordinates);
            let part = self.enter(&tensor.gathered(vec![elements.len()], &elements)?)?;
            if part.origin == Origin::RealInput {
                return Ok(tensor.clone());
            }
            parts.push(part);
        }
        let joined = Tensor::joined(&self.side_by_side(&parts)?, tensor.shape.clone(), axis)?;
        coordinates[axis] = shape::undone(&by_owner);
        joined.gathered(tensor.shape.clone(), &shape::selection(&tensor.shape, &coordinates))
    }

    /// The input from which only maps part a stream, if the host can still choose its order.
    fn open_input(&self, mut stream: StreamId) -> Option<InputId> {
        loop {
            match stream {
                StreamId::Input(input) => return self.entries[input].is_order_open().then_some(input),
                StreamId::Layer(layer)
                    if matches!(self.layers[layer].op, Op::Pass(_)) && self.viewed(stream) == stream =>
                {
                    stream = self.layers[layer].operands[0].stream;
                }
                StreamId::Layer(_) => return None,
            }
        }
    }

    pub fn order_is_open(&self, stream: StreamId) -> bool {
        self.open_input(stream).is_some()
    }

    /// Lets the first layer that cares choose the order of an input. Fails if the import must start again for that.
    pub fn choose_input_order(&mut self, tensor: &Tensor, channels: usize) -> Result<()> {
        match self.open_input(self.stream_of(tensor)?) {
            Some(input) => self.entries[input].choose_order(tensor, channels),
            None => Ok(()),
        }
    }
}
