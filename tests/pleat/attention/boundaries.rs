//! The promise that only a value within 2^-20 of a step from a rounding boundary may round the other way.
//!
//! Random values are hardly ever that near. So millions of rows are tried in float64, those with a value next to a boundary
//! are kept, and their results are held to arithmetic with 256 bits below the point.

use fastrand::Rng;
use num_bigint::BigInt;

use crate::random_graphs::for_each_seed;
use crate::support::net::{Flow, Net, stored};
use crate::support::operators::Quantizer;
use crate::support::tokens::EPSILON;

const FRACTION_BITS: usize = 256;
const TOLERANCE_BITS: usize = 20;
/// A row is kept if a value is within so many tolerances of a boundary.
const AIM: f64 = 2.5;
const ROWS: usize = 40;
const MASK: f64 = -1000.0;

/// Exactly, for the float32 constants of these models.
fn exact(value: f64) -> BigInt {
    BigInt::from((value * 2f64.powi(90)) as i128) << (FRACTION_BITS - 90)
}

fn times(left: &BigInt, right: &BigInt) -> BigInt {
    (left * right) >> FRACTION_BITS
}

fn over(dividend: &BigInt, divisor: &BigInt) -> BigInt {
    (dividend << FRACTION_BITS) / divisor
}

/// The series of a 1024th of the argument, squared ten times.
fn exponential(x: &BigInt) -> BigInt {
    let small = x >> 10;
    let mut term = exact(1.0);
    let mut sum = term.clone();
    for index in 1..60 {
        term = times(&term, &small) / index;
        sum += &term;
    }
    (0..10).fold(sum, |power, _| times(&power, &power))
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Softmax,
    LayerNorm,
    RmsNorm,
}

/// A quantizer, offsets, the operator, gains and biases, and a quantizer.
#[derive(Debug)]
struct Case {
    kind: Kind,
    input_bits: i32,
    input_scale: f64,
    /// Unless they are zeros, the operator's input lies on no grid.
    offsets: Vec<f64>,
    gains: Vec<f64>,
    biases: Vec<f64>,
    /// Whether x·Sigmoid(x) follows those.
    has_swish: bool,
    output_bits: i32,
    output_scale: f64,
    rounds_down: bool,
}

impl Case {
    fn new(seed: u64, net: &mut Net) -> Self {
        let kind = [Kind::Softmax, Kind::LayerNorm, Kind::RmsNorm][seed as usize % 3];
        let length = net.input.shape[0];
        let [input_bits, output_bits] = [[8, 8], [14, 8], [6, 5], [12, 12]][seed as usize / 3 % 4];
        let is_softmax = kind == Kind::Softmax;
        let mut spread = |is_wanted: bool, low: f64, high: f64, usual: f64| {
            if is_wanted { net.numbers(length, low, high) } else { vec![usual; length] }
        };
        let mut offsets = spread(seed % 5 == 4, -0.01, 0.01, 0.0);
        if is_softmax && seed % 2 == 1 {
            offsets[length * 2 / 3..].fill(MASK);
        }
        // A gain behind a Softmax takes its boundaries off the half steps.
        let gains = spread(!is_softmax || seed % 4 == 2, 0.7, 1.3, 1.0);
        let biases = spread(kind == Kind::LayerNorm, -0.3, 0.3, 0.0);
        let output_span = if is_softmax { 1.0 } else { 7.0 };
        Self {
            kind,
            input_bits,
            input_scale: stored((8.0 + 8.0 * net.random.f64()) / 2f64.powi(input_bits)),
            offsets,
            gains,
            biases,
            has_swish: !is_softmax && seed % 8 == 5,
            output_bits,
            output_scale: stored(output_span * (0.9 + 0.2 * net.random.f64()) / 2f64.powi(output_bits)),
            rounds_down: seed % 7 == 3,
        }
    }

    /// What is added to a value in steps, so that its boundaries are the whole numbers.
    fn lift(&self) -> f64 {
        if self.rounds_down { 0.0 } else { 0.5 }
    }

    fn levels(&self) -> std::ops::RangeInclusive<i64> {
        let count = 1 << self.output_bits;
        if self.kind == Kind::Softmax { 0..=count - 1 } else { -count / 2..=count / 2 - 1 }
    }

    /// From flat rows, where the root is least exact, to rows that fill the range.
    fn random_row(&self, random: &mut Rng, codes: &mut [i64]) {
        let half = 1 << (self.input_bits - 1);
        let spread = (half >> random.i32(0..self.input_bits - 1)).max(2);
        let centre = if self.kind == Kind::RmsNorm { 0 } else { random.i64(spread - half..=half - spread) };
        codes.fill_with(|| centre + random.i64(-spread..spread));
    }

    /// Whether float64 puts a value of the row next to a boundary between two levels.
    fn is_aimed(&self, codes: &[i64], values: &mut [f64]) -> bool {
        let length = codes.len() as f64;
        for ((value, &code), offset) in values.iter_mut().zip(codes).zip(&self.offsets) {
            *value = code as f64 * self.input_scale + offset;
        }
        let mean = if self.kind == Kind::LayerNorm { values.iter().sum::<f64>() / length } else { 0.0 };
        values
            .iter_mut()
            .for_each(|value| *value = if self.kind == Kind::Softmax { value.exp() } else { *value - mean });
        let divisor = match self.kind {
            Kind::Softmax => values.iter().sum(),
            _ => (values.iter().map(|value| value * value).sum::<f64>() / length + f64::from(EPSILON)).sqrt(),
        };
        values.iter().zip(&self.gains).zip(&self.biases).any(|((value, gain), bias)| {
            let result = value / divisor * gain + bias;
            let result = if self.has_swish { result / (1.0 + (-result).exp()) } else { result };
            let steps = result / self.output_scale + self.lift();
            let boundary = steps.round();
            let is_inner = boundary as i64 > *self.levels().start() && boundary as i64 <= *self.levels().end();
            is_inner && boundary != 0.0 && (steps - boundary).abs() < AIM / f64::from(1 << TOLERANCE_BITS)
        })
    }

    /// The row's results in steps, with the lift.
    fn exact_steps(&self, codes: &[i64]) -> Vec<BigInt> {
        let length = codes.len();
        let value = |(&code, &offset): (&i64, &f64)| exact(self.input_scale) * code + exact(offset);
        let values: Vec<BigInt> = codes.iter().zip(&self.offsets).map(value).collect();
        let mean = if self.kind == Kind::LayerNorm { values.iter().sum::<BigInt>() / length } else { exact(0.0) };
        let dividend = |value: &BigInt| if self.kind == Kind::Softmax { exponential(value) } else { value - &mean };
        let dividends: Vec<BigInt> = values.iter().map(dividend).collect();
        let divisor = match self.kind {
            Kind::Softmax => dividends.iter().sum(),
            _ => {
                let squares: BigInt = dividends.iter().map(|value| times(value, value)).sum();
                ((squares / length + exact(EPSILON.into())) << FRACTION_BITS).sqrt()
            }
        };
        let steps = |at: usize| {
            let result = times(&over(&dividends[at], &divisor), &exact(self.gains[at])) + exact(self.biases[at]);
            let result = if self.has_swish { over(&result, &(exact(1.0) + exponential(&-&result))) } else { result };
            over(&result, &exact(self.output_scale)) + exact(self.lift())
        };
        (0..length).map(steps).collect()
    }

    /// The model's output is each level times the scale. Its values in the flow are not used.
    fn write(&self, net: &mut Net) -> Flow {
        let length = self.gains.len();
        let x = net.quant_by(&net.input.clone(), Quantizer::signed(self.input_bits), self.input_scale);
        let [offsets, gains, biases] =
            [&self.offsets, &self.gains, &self.biases].map(|values| net.constant(&[length], values));
        let moved = net.node("Add", &[&x.name, &offsets], &[]);
        let name = match self.kind {
            Kind::LayerNorm => net.node("LayerNormalization", &[&moved, &gains, &biases], &[]),
            Kind::RmsNorm => net.node("RMSNormalization", &[&moved, &gains], &[]),
            Kind::Softmax => {
                let shares = net.node("Softmax", &[&moved], &[]);
                net.node("Mul", &[&shares, &gains], &[])
            }
        };
        let name = if self.has_swish {
            let gate = net.node("Sigmoid", &[&name], &[]);
            net.node("Mul", &[&name, &gate], &[])
        } else {
            name
        };
        let mode = if self.rounds_down { "FLOOR" } else { "ROUND" };
        let quantizer = Quantizer { signed: self.kind != Kind::Softmax, mode, ..Quantizer::signed(self.output_bits) };
        let levels = net.quant_by(&Flow { name, ..x }, quantizer, self.output_scale);
        // A layer behind it keeps a Softmax from the host.
        let identity: Vec<f64> = (0..length * length).map(|at| f64::from(at % (length + 1) == 0)).collect();
        let identity = net.constant(&[length, length], &identity);
        Flow { name: net.node("MatMul", &[&levels.name, &identity], &[]), ..levels }
    }
}

#[test]
fn values_next_to_a_boundary_round_as_exact_arithmetic_does() {
    for_each_seed(0..24, |seed| {
        let length = Rng::with_seed(!seed).choice([5, 8, 17, 32, 70]).unwrap();
        let mut net = Net::new(seed, &[length], ROWS);
        let case = Case::new(seed, &mut net);
        let mut rows = Vec::new();
        let mut codes = vec![0; length];
        let mut scratch = vec![0.0; length];
        while rows.len() < ROWS {
            case.random_row(&mut net.random, &mut codes);
            rows.extend(case.is_aimed(&codes, &mut scratch).then(|| codes.clone()));
        }
        let frame = |codes: &Vec<i64>| codes.iter().map(|&code| code as f64 * case.input_scale).collect();
        net.input.frames = rows.iter().map(frame).collect();
        let output = case.write(&mut net);
        let project = net.project(&output);
        project.build("--target-cycles 200").succeeds().prints("may round either way");
        // The simulation also holds the hardware to the reference.
        let command = if seed < 3 { "sim" } else { "run" };
        project.pleat(&format!("{command} out --input input.npy --output found.npy")).succeeds();

        let found = project.load::<f32>("found.npy").1;
        let tolerance = exact(1.0) >> TOLERANCE_BITS;
        let level = |steps: BigInt| {
            i64::try_from(steps >> FRACTION_BITS).unwrap().clamp(*case.levels().start(), *case.levels().end())
        };
        let mut decided = 0;
        for (steps, found) in rows.iter().flat_map(|codes| case.exact_steps(codes)).zip(found) {
            let allowed =
                |tolerances: i32| level(&steps - &tolerance * tolerances)..=level(&steps + &tolerance * tolerances);
            let found = (f64::from(found) / case.output_scale).round() as i64;
            assert!(allowed(1).contains(&found), "{found} is not in {:?} for {case:?}", allowed(1));
            decided += usize::from(allowed(1).count() == 1 && allowed(3).count() == 2);
        }
        assert!(decided >= ROWS / 4, "only {decided} values were just beyond the tolerance, for {case:?}");
    });
}
