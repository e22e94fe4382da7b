use super::builder::{Builder, Surroundings};
use super::circuit::{Circuit, Row};
use super::constants::{Sum, add_up};
use super::evaluate::evaluate;
use crate::bits::Bits;
use crate::integer::Range;
use crate::target::Device;

const CODE_BITS: u32 = 5;
const SUM_BITS: u32 = 15;
const INPUTS: usize = 14;

fn random_sums(random: &mut fastrand::Rng) -> Vec<Sum> {
    let sum = |_| Sum {
        weights: (0..INPUTS).map(|input| (input, random.i128(-9..=9))).collect(),
        constant: random.i128(-999..999),
        width: SUM_BITS,
    };
    (0..9).map(sum).collect()
}

fn circuit_for(sums: &[Sum], device: &Device) -> Circuit {
    let mut circuit = Builder::new(device, Surroundings::accumulated(device));
    let codes = circuit.input("codes", INPUTS * CODE_BITS as usize);
    let range = Range::new(0, (1 << CODE_BITS) - 1);
    let inputs: Vec<(Row, Range)> = codes.chunks(CODE_BITS as usize).map(|code| (code.to_vec(), range)).collect();
    let words = add_up(&mut circuit, &inputs, sums);
    circuit.finish(words)
}

#[test]
fn a_constant_matrix_is_exact_at_every_clock() {
    for seed in 0..40 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let device = Device::named(["xc7z020", "ecp5-85k", "ice40-hx8k"][seed as usize % 3]).unwrap();
        let sums = random_sums(random);
        let circuit = circuit_for(&sums, &device.at_clock(random.u32(5..400).into()));
        for _ in 0..4 {
            let codes: Vec<i128> = (0..INPUTS).map(|_| random.i128(0..1 << CODE_BITS)).collect();
            let mut input = Bits::default();
            codes.iter().for_each(|&code| input.push(code, CODE_BITS));
            let value = |sum: &Sum| {
                let products: i128 = sum.weights.iter().map(|&(input, weight)| weight * codes[input]).sum();
                (sum.constant + products).rem_euclid(1 << SUM_BITS)
            };
            assert_eq!(evaluate(&circuit, &[input], SUM_BITS), Vec::from_iter(sums.iter().map(value)), "seed {seed}");
        }
    }
}

#[test]
fn a_faster_clock_gets_more_stages_that_each_meet_it() {
    let sums = random_sums(&mut fastrand::Rng::with_seed(0));
    for (name, clocks) in [("xc7z020", [20.0, 100.0, 200.0]), ("ecp5-85k", [20.0, 80.0, 150.0])] {
        let cycles = clocks.map(|clock_mhz| {
            let device = Device::named(name).unwrap().at_clock(clock_mhz);
            let circuit = circuit_for(&sums, &device);
            assert!(circuit.longest_path <= device.stage_ns(), "{name} at {clock_mhz} MHz");
            circuit.cycles
        });
        assert!(cycles[0] == 0 && 0 < cycles[1] && cycles[1] < cycles[2], "{name}: {cycles:?}");
    }
}
