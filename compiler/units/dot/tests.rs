use super::*;
use crate::bits::Bits;
use crate::units::arithmetic::evaluate::evaluate;

/// Often at an end, where the carries are.
fn draw(random: &mut fastrand::Rng, range: Range) -> i64 {
    [range.low, range.high, random.i64(range.low..=range.high)][random.usize(..5).min(2)]
}

#[test]
fn every_form_gives_the_sum_of_its_products_and_lifts() {
    for seed in 0..3000 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let device = Device::named(["xc7z020", "xck26", "ecp5-85k", "ice40-up5k"][random.usize(..4)]).unwrap();
        let device = &device.at_clock(random.u32(5..400).into());
        let (most_bits, most_lanes) = [(2, 90), (4, 40), (9, 12), (45, 2)][random.usize(..4)];
        let code_bits = random.u32(1..=most_bits);
        let lanes = random.usize(1..=most_lanes);
        let reach = 1 << random.u32(..most_bits);
        let range = Range::around([0, 1].map(|_| draw(random, Range::new(-reach, reach))));
        let set = WeightSet { range, has_only_ends: random.bool() };
        let weight = |random: &mut fastrand::Rng| {
            if set.has_only_ends { [range.low, range.high][random.usize(..2)] } else { draw(random, range) }
        };
        let constants: Vec<i64> = (0..lanes).map(|_| weight(random)).collect();
        let form = match random.u8(..6) {
            0 => Form::plain(range),
            1 => Form::Constant(constants.clone()),
            2 | 3 => Form::new(code_bits, set, ResType::Lut, 1, device),
            _ => Form::new(code_bits, set, ResType::Dsp, random.usize(1..=6), device),
        };
        let sum_bits = random.u32(1..=2 * most_bits + 8);
        let dot = Dot::new(form.clone(), lanes, code_bits, sum_bits, device);
        for _ in 0..6 {
            let codes: Vec<i64> = (0..lanes).map(|_| draw(random, Range::new(0, (1 << code_bits) - 1))).collect();
            let weights: Vec<i64> = match form {
                Form::Constant(_) => constants.clone(),
                _ => (0..lanes * form.outputs()).map(|_| weight(random)).collect(),
            };
            let mut inputs = [Bits::default(), Bits::default()];
            codes.iter().for_each(|&code| inputs[0].push(code.into(), code_bits));
            dot.code.encode(&mut weights.clone(), &mut inputs[1]);
            let product =
                |(&weight, &code): (&i64, &i64)| i128::from(weight) * i128::from(code) + dot.code.lift(weight);
            let sum = |weights: &[i64]| weights.iter().zip(&codes).map(product).sum::<i128>().rem_euclid(1 << sum_bits);
            let expected: Vec<i128> = weights.chunks(lanes).map(sum).collect();
            assert_eq!(evaluate(&dot.circuit, &inputs, sum_bits), expected, "seed {seed}: {form:?}");
        }
    }
}

#[test]
fn weights_take_no_more_bits_than_tell_them_apart() {
    let device = Device::named("xc7z020").unwrap();
    for (weights, bits) in
        [(&[-1, 1][..], 1), (&[-1, 0, 1], 2), (&[-2, 0, 1], 2), (&[-3, 0, 4], 3), (&[-128, 5, 127], 8)]
    {
        assert_eq!(Form::new(4, WeightSet::of(weights), ResType::Lut, 1, device).weight_bits(), bits);
    }
}

#[test]
fn narrow_products_share_a_multiplier_and_wide_ones_take_several() {
    let multipliers = |device: &str, code_bits: u32, reach: i64| {
        let device = Device::named(device).unwrap();
        let form = Form::new(code_bits, WeightSet::spanning(Range::new(-reach, reach)), ResType::Dsp, 6, device);
        Dot::new(form, 1, code_bits, 60, device).cost(6).dsp
    };
    // A DSP48E1 multiplies 25 by 18 bits, and a MULT18X18D 18 by 18.
    assert_eq!(
        [multipliers("xc7z020", 8, 127), multipliers("xc7z020", 4, 7), multipliers("xc7z020", 24, 1 << 30)],
        [3.0, 2.0, 12.0]
    );
    assert_eq!([multipliers("ecp5-85k", 8, 127), multipliers("ecp5-85k", 4, 7)], [6.0, 3.0]);
}
