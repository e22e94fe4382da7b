//! Recurrent cells. Each is written once for every step, into a `Net` of the same seed, which evaluates that step.

use fastrand::Rng;

use crate::support::net::Attribute::Int;
use crate::support::net::{Flow, Net, stored};
use crate::support::operators::{Quantizer, Slide};

pub struct Step {
    /// The states for the next step.
    pub next: Vec<Flow>,
    pub output: Flow,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// One matrix for the input, one for the state, and a tanh.
    Elman,
    /// With its three gates in one matrix.
    Gru,
    Lstm,
    /// The state decays, and no matrix lies on its way round.
    Leaky,
    /// The last inputs, side by side.
    Cache,
    /// The last rows of an image, for a convolution.
    ImageCache,
    /// The last sums of a matrix, side by side. Its two halves are read apart, each through a quantizer.
    Delay {
        has_two_scales: bool,
    },
    /// Two states, of which one is the other's last value.
    TwoBack,
}

pub const KINDS: [Kind; 8] = [
    Kind::Elman,
    Kind::Gru,
    Kind::Lstm,
    Kind::Leaky,
    Kind::Cache,
    Kind::ImageCache,
    Kind::TwoBack,
    Kind::Delay { has_two_scales: false },
];

/// Where a state has a quantizer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantized {
    WhenWritten,
    WhenRead,
    /// With two different scales.
    Both,
    Never,
}

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub kind: Kind,
    pub inputs: usize,
    pub hidden: usize,
    pub bits: i32,
    pub quantized: Quantized,
    pub has_ties: bool,
    pub seed: u64,
}

pub fn filled(name: &str, shape: &[usize], frames: usize, values: &[f64]) -> Flow {
    let frame: Vec<f64> = values.iter().copied().cycle().take(shape.iter().product()).collect();
    Flow { name: name.to_string(), shape: shape.to_vec(), frames: vec![frame; frames] }
}

/// The part of the first axis from `start` on, of the given length.
fn part(net: &mut Net, x: &Flow, start: usize, length: usize) -> Flow {
    let numbers = [start, start + length, 1].map(|number| net.indices(&[number as i64]));
    let name = net.node("Slice", &[&x.name, &numbers[0], &numbers[1], &numbers[2]], &[]);
    x.derive(name, &[length], |frame, at| frame[start + at])
}

/// The rows of `above`, and then those of `below`.
fn stacked(net: &mut Net, above: &Flow, below: &Flow) -> Flow {
    let name = net.node("Concat", &[&above.name, &below.name], &[("axis", Int(2))]);
    let channels = above.shape[0];
    let join = |(first, second): (&Vec<f64>, &Vec<f64>)| {
        let planes = first.chunks(first.len() / channels).zip(second.chunks(second.len() / channels));
        planes.flat_map(|(first, second)| [first, second].concat()).collect()
    };
    let shape = vec![channels, above.shape[1] + below.shape[1], above.shape[2]];
    Flow { name, shape, frames: above.frames.iter().zip(&below.frames).map(join).collect() }
}

impl Cell {
    pub fn new(kind: Kind) -> Self {
        Self { kind, inputs: 3, hidden: 4, bits: 5, quantized: Quantized::WhenWritten, has_ties: false, seed: 1 }
    }

    pub fn random(seed: u64) -> Self {
        let mut random = Rng::with_seed(!seed);
        Self {
            kind: KINDS[seed as usize % KINDS.len()],
            inputs: random.usize(1..6),
            hidden: random.usize(1..8),
            bits: random.i32(3..=8),
            quantized: random.choice([Quantized::WhenWritten, Quantized::WhenRead, Quantized::Both]).unwrap(),
            has_ties: random.bool(),
            seed,
        }
    }

    pub fn input_shape(&self) -> Vec<usize> {
        if self.kind == Kind::ImageCache { vec![self.inputs, 1, 3] } else { vec![self.inputs] }
    }

    pub fn state_shapes(&self) -> Vec<Vec<usize>> {
        match self.kind {
            Kind::Elman | Kind::Gru | Kind::Leaky => vec![vec![self.hidden]],
            Kind::Lstm | Kind::TwoBack => vec![vec![self.hidden]; 2],
            Kind::Cache => vec![vec![self.inputs * self.hidden]],
            Kind::ImageCache => vec![vec![self.inputs, 2, 3]],
            Kind::Delay { .. } => vec![vec![2 * self.hidden]],
        }
    }

    /// To the cell's bits, with levels up to about the `peak`.
    pub fn quant(&self, net: &mut Net, x: &Flow, peak: f64) -> Flow {
        let scale = peak / 2f64.powi(self.bits - 1);
        let scale = if self.has_ties { scale.log2().round().exp2() } else { stored(0.987 * scale) };
        net.quant_by(x, Quantizer::signed(self.bits), scale)
    }

    fn read(&self, net: &mut Net, state: &Flow) -> Flow {
        match self.quantized {
            Quantized::WhenRead | Quantized::Both => self.quant(net, state, 1.53),
            Quantized::WhenWritten | Quantized::Never => state.clone(),
        }
    }

    fn written(&self, net: &mut Net, next: &Flow) -> Flow {
        match self.quantized {
            Quantized::WhenWritten | Quantized::Both => self.quant(net, next, 1.1),
            Quantized::WhenRead | Quantized::Never => next.clone(),
        }
    }

    pub fn dense(&self, net: &mut Net, x: &Flow, outputs: usize) -> Flow {
        let weights = Quantizer { power_of_two: self.has_ties, ..Quantizer::signed(4) };
        net.dense(x, outputs, weights, self.seed.is_multiple_of(2))
    }

    /// A quantized function of a quantized sum.
    fn gate(&self, net: &mut Net, terms: [&Flow; 2], function: &str) -> Flow {
        let sum = net.binary("Add", terms[0], terms[1]);
        let sum = self.quant(net, &sum, 3.1);
        let active = net.activation(&sum, function);
        self.quant(net, &active, 1.0)
    }

    fn product(&self, net: &mut Net, x: &Flow, y: &Flow) -> Flow {
        let product = net.binary("Mul", x, y);
        self.quant(net, &product, 1.3)
    }

    /// The `count` gates' shares of one quantized matrix product.
    fn packed(&self, net: &mut Net, x: &Flow, count: usize) -> Vec<Flow> {
        let sums = self.dense(net, x, count * self.hidden);
        let sums = self.quant(net, &sums, 2.3);
        (0..count).map(|gate| part(net, &sums, gate * self.hidden, self.hidden)).collect()
    }

    fn gru(&self, net: &mut Net, x: &Flow, h: &Flow) -> Flow {
        let [of_x, of_h] = [x, h].map(|operand| self.packed(net, operand, 3));
        let [reset, update] = [0, 1].map(|gate| self.gate(net, [&of_x[gate], &of_h[gate]], "Sigmoid"));
        let recalled = self.product(net, &reset, &of_h[2]);
        let candidate = self.gate(net, [&of_x[2], &recalled], "Tanh");
        let one = net.scalar(1.0);
        let rest = update.map(net.node("Sub", &[&one, &update.name], &[]), |update| 1.0 - update);
        let (new, old) = (net.binary("Mul", &rest, &candidate), net.binary("Mul", &update, h));
        net.binary("Add", &new, &old)
    }

    fn lstm(&self, net: &mut Net, x: &Flow, h: &Flow, c: &Flow) -> [Flow; 2] {
        let [input, forget, candidate, output] = ["Sigmoid", "Sigmoid", "Tanh", "Sigmoid"].map(|function| {
            let [of_x, of_h] = [x, h].map(|operand| self.dense(net, operand, self.hidden));
            self.gate(net, [&of_x, &of_h], function)
        });
        let (kept, added) = (self.product(net, &forget, c), self.product(net, &input, &candidate));
        let cell = net.binary("Add", &kept, &added);
        let levels = self.quant(net, &cell, 2.0);
        let bounded = net.activation(&levels, "Tanh");
        let bounded = self.quant(net, &bounded, 1.0);
        [net.binary("Mul", &output, &bounded), cell]
    }

    fn elman(&self, net: &mut Net, x: &Flow, h: &Flow) -> Flow {
        let [of_x, of_h] = [x, h].map(|operand| self.dense(net, operand, self.hidden));
        let sum = net.binary("Add", &of_x, &of_h);
        let sum = self.quant(net, &sum, 2.7);
        net.activation(&sum, "Tanh")
    }

    fn leaky(&self, net: &mut Net, x: &Flow, h: &Flow) -> Flow {
        let factor = net.scalar(0.75);
        let decayed = h.map(net.node("Mul", &[&h.name, &factor], &[]), |h| 0.75 * h);
        let of_x = self.dense(net, x, self.hidden);
        net.binary("Add", &decayed, &of_x)
    }

    /// A cache has the levels of the input, and no quantizer of its own.
    fn cache(&self, net: &mut Net, x: &Flow, past: &Flow) -> Step {
        if self.kind == Kind::Cache {
            let window = net.concat(&[past, x]);
            let next = vec![part(net, &window, self.inputs, past.size())];
            return Step { next, output: self.dense(net, &window, 2) };
        }
        let window = stacked(net, past, x);
        let slide = Slide { pads: [0, 1, 0, 1], ..Slide::square(3, 1, 0) };
        let output = net.conv(&window, self.hidden, 1, slide, Quantizer::signed(4));
        Step { next: vec![net.slice(&window, 1, 1, 1)], output }
    }

    fn delay(&self, net: &mut Net, x: &Flow, past: &Flow, has_two_scales: bool) -> Step {
        let [older, newer] = [0, self.hidden].map(|start| part(net, past, start, self.hidden));
        let sums = self.dense(net, x, self.hidden);
        let sums = self.written(net, &sums);
        let next = vec![net.concat(&[&newer, &sums])];
        let taps = [self.quant(net, &older, 1.53), self.quant(net, &newer, if has_two_scales { 7.1 } else { 1.53 })];
        let sum = net.binary("Add", &taps[0], &taps[1]);
        let levels = self.quant(net, &sum, 2.9);
        Step { next, output: self.dense(net, &levels, 2) }
    }

    /// `x` is quantized. The output has no quantizer of its own.
    pub fn step(&self, net: &mut Net, x: &Flow, states: &[Flow]) -> Step {
        if matches!(self.kind, Kind::Cache | Kind::ImageCache) {
            return self.cache(net, x, &states[0]);
        }
        if let Kind::Delay { has_two_scales } = self.kind {
            return self.delay(net, x, &states[0], has_two_scales);
        }
        let unread = usize::from(self.kind == Kind::TwoBack);
        let read: Vec<Flow> = states[unread..].iter().map(|state| self.read(net, state)).collect();
        let next = match self.kind {
            Kind::Elman | Kind::TwoBack => vec![self.elman(net, x, &read[0])],
            Kind::Gru => vec![self.gru(net, x, &read[0])],
            Kind::Leaky => vec![self.leaky(net, x, &read[0])],
            Kind::Lstm => self.lstm(net, x, &read[0], &read[1]).to_vec(),
            Kind::Cache | Kind::ImageCache | Kind::Delay { .. } => unreachable!(),
        };
        let mut next: Vec<Flow> = next.iter().map(|next| self.written(net, next)).collect();
        if self.kind == Kind::TwoBack {
            next.push(net.named(&states[0], "older"));
        }
        let levels = self.quant(net, &next[0], 1.1);
        Step { output: self.dense(net, &levels, 2), next }
    }
}
