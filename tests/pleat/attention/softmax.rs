//! Softmax within a network: its masks, and what it refuses.

use super::{is_exact, kinds, tokens};
use crate::support::net::Attribute::Int;
use crate::support::net::{Flow, Net};
use crate::support::operators::Quantizer;
use crate::support::tokens::{CAUSAL, Counts};

fn probabilities(bits: i32) -> Quantizer {
    Quantizer { signed: false, ..Quantizer::signed(bits) }
}

/// Ends a model in a quantizer and a layer behind a Softmax.
fn weighed(net: &mut Net, scores: &Flow) -> Flow {
    let shares = net.softmax_of_rows(scores);
    let shares = net.quant_clear_of_boundaries(&shares, probabilities(6));
    net.linear(&shares, 3, 4)
}

#[test]
fn a_constant_mask_needs_no_layer_however_it_is_written() {
    let spellings: [fn(&mut Net, &Flow) -> Flow; 4] = [
        |net, x| net.masked(x, CAUSAL, None),
        |net, x| net.masked(x, CAUSAL, Some(-1e4)),
        |net, x| net.masked(x, CAUSAL, Some(f32::MIN.into())),
        |net, x| {
            let lowest = net.constant(&[4, 4], &[f64::NEG_INFINITY; 16]);
            let above = net.indices(&[1]);
            let mask = net.node("Trilu", &[&lowest, &above], &[("upper", Int(1))]);
            Flow { name: net.node("Add", &[&x.name, &mask], &[]), ..net.masked(x, CAUSAL, None) }
        },
    ];
    for spell in spellings {
        let (mut net, x) = tokens(4);
        let masked = spell(&mut net, &x);
        let sums = weighed(&mut net, &masked);
        let project = net.project(&sums);
        is_exact(&project);
        assert_eq!(kinds(&project), ["softmax", "dense"]);
    }
}

#[test]
fn a_penalty_that_leaves_a_share_is_no_mask() {
    let (mut net, x) = tokens(4);
    let lowered = net.masked(&x, CAUSAL, Some(-2.5));
    let sums = weighed(&mut net, &lowered);
    is_exact(&net.project(&sums));
}

#[test]
fn a_row_that_is_masked_as_a_whole_keeps_its_shares_unless_it_is_undefined() {
    let earlier: Counts = |query, key| key < query;
    let (mut net, x) = tokens(4);
    let lowered = net.masked(&x, earlier, Some(-1e6));
    let sums = weighed(&mut net, &lowered);
    is_exact(&net.project(&sums));

    let name = net.masked(&x, earlier, None).name;
    let sums = weighed(&mut net, &Flow { name, ..lowered });
    net.project(&sums).build("").exits(2, &["row 0 can be minus infinity", "-10000"]);
}

#[test]
fn pytorchs_guard_against_undefined_shares_changes_nothing() {
    let (mut net, x) = tokens(4);
    let shares = net.softmax_of_rows(&x);
    let is_undefined = net.node("IsNaN", &[&shares.name], &[]);
    let zero = net.scalar(0.0);
    let guarded = Flow { name: net.node("Where", &[&is_undefined, &zero, &shares.name], &[]), ..shares };
    let quantized = net.quant_clear_of_boundaries(&guarded, probabilities(6));
    let sums = net.linear(&quantized, 3, 4);
    is_exact(&net.project(&sums));
}

#[test]
fn a_masked_score_gives_zero_under_a_quantizer_that_rounds_up() {
    let (mut net, x) = tokens(4);
    let masked = net.masked(&x, CAUSAL, None);
    let shares = net.softmax_of_rows(&masked);
    let shares = net.quant_by(&shares, Quantizer { mode: "CEIL", ..probabilities(8) }, 0.0047f32.into());
    assert!(shares.frames[0].contains(&0.0));
    let sums = net.linear(&shares, 3, 4);
    is_exact(&net.project(&sums));
}

#[test]
fn a_softmax_along_the_tokens_is_transposed_first() {
    let (mut net, x) = tokens(5);
    let x = net.projected(&x, 3);
    let swapped = net.swap_axes(&x);
    let shares = net.softmax_of_rows(&swapped);
    let expected = net.swap_axes(&shares);
    let shares = Flow { name: net.node("Softmax", &[&x.name], &[("axis", Int(1))]), ..expected };
    let shares = net.quant_clear_of_boundaries(&shares, probabilities(5));
    let sums = net.linear(&shares, 2, 4);
    is_exact(&net.project(&sums));
}

#[test]
fn a_softmax_at_the_end_stays_with_the_host_unless_a_stream_is_multiplied_by_it() {
    let (mut net, x) = tokens(3);
    let x = net.projected(&x, 4);
    let shares = net.softmax_of_rows(&x);
    let shares = net.quant_clear_of_boundaries(&shares, probabilities(8));
    let project = net.project(&shares);
    is_exact(&project);
    assert_eq!(kinds(&project), ["dense"]);

    let gated = net.binary("Mul", &shares, &x);
    let project = net.project(&gated);
    is_exact(&project);
    assert_eq!(kinds(&project), ["dense", "softmax", "mul"]);
}

#[test]
fn what_the_hardware_cannot_take_is_refused_by_name() {
    let (mut net, x) = tokens(3);
    let shares = net.softmax_of_rows(&x);
    let sums = net.linear(&shares, 2, 4);
    net.project(&sums).build("").exits(2, &["\"Softmax_1\" through no quantizer", "put a quantizer behind"]);

    let quantized = net.quant_clear_of_boundaries(&shares, probabilities(4));
    let sums = net.linear(&quantized, 2, 4);
    let project = net.project(&sums);
    project
        .build_with("defaults: {runtime_writeable_weights: true}", "")
        .exits(2, &["Softmax_1", "without reloadable weights"]);
    is_exact(&project);

    let logarithms = Flow { name: net.node("LogSoftmax", &[&x.name], &[]), ..shares.map(String::new(), f64::ln) };
    let quantized = net.quant(&logarithms, Quantizer::signed(4));
    let sums = net.linear(&quantized, 2, 4);
    net.project(&sums).build("").exits(2, &["LogSoftmax can only end a model", "take the Log of that"]);

    let coarse = net.quant_clear_of_boundaries(&shares, probabilities(8));
    let logarithms = coarse.map(net.node("Log", &[&coarse.name], &[]), f64::ln);
    let quantized = net.quant(&logarithms, Quantizer::signed(4));
    let sums = net.linear(&quantized, 2, 4);
    is_exact(&net.project(&sums));
}
