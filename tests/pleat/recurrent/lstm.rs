//! Brevitas's QuantLSTMCell, against its equations in real numbers.

use super::cells::filled;
use crate::support::Project;
use crate::support::net::Attribute::{Int, Text};
use crate::support::net::{Flow, Net, Output, ints, stored};
use crate::support::operators::{Quantizer, round};

const FRAMES: usize = 3;
const TRIPS: usize = 4;
/// In the order of the node's inputs, with the greatest value of each.
const QUANTIZERS: [(&str, f64); 11] = [
    ("output", 0.7),
    ("cell_state", 1.6),
    ("input_acc", 3.1),
    ("forget_acc", 2.9),
    ("cell_acc", 2.2),
    ("output_acc", 3.3),
    ("input_sigmoid", 0.97),
    ("forget_sigmoid", 0.93),
    ("cell_tanh", 0.99),
    ("output_sigmoid", 0.91),
    ("hidden_state_tanh", 0.83),
];

#[derive(Clone, Copy, Default)]
struct Lstm {
    hidden: usize,
    is_reversed: bool,
    is_coupled: bool,
    is_narrow: bool,
    is_time_first: bool,
    has_first_values: bool,
}

struct Gate {
    for_input: Vec<f64>,
    for_hidden: Vec<f64>,
    biases: Vec<f64>,
}

fn dot(weights: &[f64], row: usize, values: &[f64]) -> f64 {
    values.iter().zip(&weights[row * values.len()..]).map(|(value, weight)| value * weight).sum()
}

impl Lstm {
    const BITS: i32 = 6;

    /// The scale, and the least and the greatest level.
    fn levels(&self, quantizer: &str) -> (f64, f64, f64) {
        let peak = QUANTIZERS.iter().find(|known| known.0 == quantizer).unwrap().1;
        let (count, narrow) = (2f64.powi(Self::BITS), f64::from(self.is_narrow));
        let is_signed = !quantizer.ends_with("sigmoid");
        let (low, high) =
            if is_signed { (narrow - count / 2.0, count / 2.0 - 1.0) } else { (0.0, count - 1.0 - narrow) };
        (stored(peak / high), low, high)
    }

    fn quantized(&self, quantizer: &str, value: f64) -> f64 {
        let (scale, low, high) = self.levels(quantizer);
        round("ROUND", (value / scale).clamp(low, high)) * scale
    }

    /// The next `h` and `c` of one `unit`.
    fn update(&self, gates: &[Gate], unit: usize, x: &[f64], h: &[f64], c: f64) -> (f64, f64) {
        let q = |quantizer: &str, value: f64| self.quantized(quantizer, value);
        let sum = |gate: &Gate| dot(&gate.for_input, unit, x) + dot(&gate.for_hidden, unit, h) + gate.biases[unit];
        let sigmoid = |value: f64| 1.0 / (1.0 + (-value).exp());
        let input = q("input_sigmoid", sigmoid(q("input_acc", sum(&gates[0]))));
        let forget = match self.is_coupled {
            true => q("input_sigmoid", 1.0) - input,
            false => q("forget_sigmoid", sigmoid(q("forget_acc", sum(&gates[1])))),
        };
        let candidate = q("cell_tanh", q("cell_acc", sum(&gates[2])).tanh());
        let output = q("output_sigmoid", sigmoid(q("output_acc", sum(&gates[3]))));
        let c = q("cell_state", q("cell_state", forget * c) + q("cell_state", input * candidate));
        (q("output", output * q("hidden_state_tanh", c.tanh())), c)
    }

    /// For one frame, all `h` in the order of the input, the last `h` and the last `c`.
    fn run(&self, gates: &[Gate], frame: &[f64], first: &[Vec<f64>; 2]) -> [Vec<f64>; 3] {
        let ([mut h, mut c], mut all) = (first.clone(), vec![Vec::new(); TRIPS]);
        for trip in 0..TRIPS {
            let time = if self.is_reversed { TRIPS - 1 - trip } else { trip };
            let x = frame.chunks(frame.len() / TRIPS).nth(time).unwrap();
            (h, c) = (0..self.hidden).map(|unit| self.update(gates, unit, x, &h, c[unit])).unzip();
            all[time] = h.clone();
        }
        [all.concat(), h, c]
    }

    /// Adds the node with these first `inputs`, and gives its first output.
    fn node(&self, net: &mut Net, mut inputs: Vec<String>) -> String {
        let mut named = Vec::new();
        for (quantizer, _) in QUANTIZERS {
            let (scale, low, _) = self.levels(quantizer);
            inputs.extend([scale, 0.0, Self::BITS.into()].map(|value| net.scalar(value)));
            let narrow = if quantizer == "output_sigmoid" { "narrow_range" } else { "narrow" };
            named.push((format!("{quantizer}_{narrow}"), Int(self.is_narrow.into())));
            named.push((format!("{quantizer}_signed"), Int((low < 0.0).into())));
            named.push((format!("{quantizer}_rounding_mode"), Text("ROUND")));
        }
        let flags =
            [("batch_first", !self.is_time_first), ("reverse_input", self.is_reversed), ("cifg", self.is_coupled)];
        let mut attributes = flags.map(|(name, is_set)| (name, Int(is_set.into()))).to_vec();
        attributes.extend(named.iter().map(|(name, value)| (name.as_str(), value.clone())));
        net.node("onnx.brevitas/QuantLSTMCell", &inputs.iter().map(String::as_str).collect::<Vec<_>>(), &attributes)
    }

    fn write(&self, net: &mut Net, x: &Flow) -> [Flow; 3] {
        let hidden = self.hidden;
        let swapped = |net: &mut Net, name: &str| match self.is_time_first {
            true => net.node("Transpose", &[name], &[("perm", ints(&[1, 0, 2]))]),
            false => name.to_string(),
        };
        let peak = if self.has_first_values { 0.6 } else { 0.0 };
        let first = ["output", "cell_state"].map(|quantizer| {
            Vec::from_iter(net.numbers(hidden, -peak, peak).iter().map(|&value| self.quantized(quantizer, value)))
        });
        let mut inputs = vec![swapped(net, &x.name)];
        for (values, quantizer) in first.iter().zip(["output", "cell_state"]) {
            let constant = filled(&net.constant(&[1, hidden], values), &[hidden], 1, values);
            inputs.push(net.quant_by(&constant, Quantizer::signed(Self::BITS), self.levels(quantizer).0).name);
        }
        let [for_input, for_hidden] = [x.shape[1], hidden]
            .map(|columns| [(); 4].map(|()| net.weights(&[hidden, columns], Quantizer::signed(4), false)));
        let biases = [(); 4].map(|()| net.numbers(hidden, -0.5, 0.5));
        inputs.extend(for_input.iter().chain(&for_hidden).map(|weights| weights.0.clone()));
        inputs.extend(biases.iter().map(|values| net.constant(&[hidden], values)));
        let gate = |number: usize| Gate {
            for_input: for_input[number].1.clone(),
            for_hidden: for_hidden[number].1.clone(),
            biases: biases[number].clone(),
        };
        let gates = [0, 1, 2, 3].map(gate);
        let (all, last_h, last_c) = (self.node(net, inputs), net.another_output(), net.another_output());
        let shapes = [(swapped(net, &all), vec![TRIPS, hidden]), (last_h, vec![hidden]), (last_c, vec![hidden])];
        let mut outputs = shapes.map(|(name, shape)| filled(&name, &shape, 0, &[0.0]));
        for frame in &x.frames {
            outputs.iter_mut().zip(self.run(&gates, frame, &first)).for_each(|(flow, values)| flow.frames.push(values));
        }
        outputs
    }

    fn project(&self) -> Project {
        let mut net = Net::new(3, &[TRIPS, 3], FRAMES);
        let x = net.quantized_input(6);
        let outputs = self.write(&mut net, &x);
        net.project_with(&outputs.each_ref().map(Output::values))
    }
}

#[test]
fn every_option_gives_all_three_outputs() {
    let plain = Lstm { hidden: 3, ..Lstm::default() };
    for lstm in [
        plain,
        Lstm { is_reversed: true, ..plain },
        Lstm { is_coupled: true, ..plain },
        Lstm { is_narrow: true, ..plain },
        Lstm { is_time_first: true, ..plain },
        Lstm { has_first_values: true, ..plain },
    ] {
        lstm.project().reference_agrees("");
    }
    Lstm { is_reversed: true, is_coupled: true, has_first_values: true, ..plain }.project().builds_exactly("");
}

#[test]
fn a_second_layer_reads_both_directions_of_the_first() {
    let mut net = Net::new(4, &[TRIPS, 2], FRAMES);
    let x = net.quantized_input(6);
    let [[forward, ..], [backward, ..]] =
        [false, true].map(|is_reversed| Lstm { hidden: 2, is_reversed, ..Lstm::default() }.write(&mut net, &x));
    let name = net.node("Concat", &[&forward.name, &backward.name], &[("axis", Int(-1))]);
    let join = |(first, second): (&Vec<f64>, &Vec<f64>)| {
        first.chunks(2).zip(second.chunks(2)).flat_map(|(first, second)| [first, second].concat()).collect()
    };
    let both =
        Flow { name, shape: vec![TRIPS, 4], frames: forward.frames.iter().zip(&backward.frames).map(join).collect() };
    let [_, last, _] = Lstm { hidden: 3, ..Lstm::default() }.write(&mut net, &both);
    let scores = net.dense(&last, 2, Quantizer::signed(4), false);
    let project = net.project(&scores);
    project.builds_exactly("--target-cycles 400");
    assert!(project.predicted("interval_cycles") <= 400.0);
}
