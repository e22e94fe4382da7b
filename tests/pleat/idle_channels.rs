//! Channels that are constant or unread.

use serde_json::json;

use crate::support::Project;
use crate::support::net::{Flow, Net};
use crate::support::operators::{Quantizer, Slide};

/// Makes the `dead` channels of an image `value`, and quantizes it.
fn silenced(net: &mut Net, x: &Flow, dead: &[usize], value: f64) -> Flow {
    let (channels, pixels) = (x.shape[0], x.size() / x.shape[0]);
    let mut per_channel = |when_dead: f64, otherwise: f64| {
        let values: Vec<f64> =
            (0..channels).map(|channel| if dead.contains(&channel) { when_dead } else { otherwise }).collect();
        net.constant(&[channels, 1, 1], &values)
    };
    let (factors, offsets) = (per_channel(0.0, 1.0), per_channel(value, 0.0));
    let product = net.node("Mul", &[&x.name, &factors], &[]);
    let sum = net.node("Add", &[&product, &offsets], &[]);
    let x = x.derive(sum, &x.shape, |frame, at| if dead.contains(&(at / pixels)) { value } else { frame[at] });
    net.quant(&x, Quantizer::signed(6))
}

/// Six channels, two of them dead; a depthwise layer that kills a third; a pool; and a padded convolution.
fn model(value: f64) -> Project {
    let mut net = Net::new(1, &[2, 6, 6], 6);
    let x = net.quantized_input(6);
    let x = net.conv(&x, 6, 1, Slide::square(3, 1, 1), Quantizer::signed(4));
    let x = silenced(&mut net, &x, &[1, 4], 0.5);
    let x = net.conv(&x, 6, 6, Slide::square(3, 1, 1), Quantizer::signed(4));
    let x = silenced(&mut net, &x, &[0, 1, 4], value);
    let x = net.pool(&x, "max", Slide::square(2, 2, 0));
    let x = net.conv(&x, 4, 1, Slide::square(3, 1, 1), Quantizer::signed(4));
    let x = silenced(&mut net, &x, &[2], 1.0);
    let x = net.dense(&x, 5, Quantizer::signed(4), false);
    net.project(&x)
}

const SERIAL: &str = "defaults: {pe: 1, simd: 1}\n";

/// At one product a cycle, with so many channels after the first and the last convolution.
fn cycles(first: usize, last: usize) -> serde_json::Value {
    json!({
        "conv_0": 36 * 18 * first, "conv_1": 36 * 9 * first, "maxpool_0": 9 * 4 * first,
        "conv_2": 9 * 9 * first * last, "dense_0": 9 * last * 5,
    })
}

#[test]
fn they_are_removed_through_depthwise_layers_pools_and_flattening() {
    let project = model(0.0);
    project.build_with(&format!("{SERIAL}idle_channels: remove"), "").succeeds().prints("Removed: 10 of 27 channels");
    assert_eq!(project.report("estimate_layer_cycles"), cycles(3, 3));
    assert_eq!(project.report("op_and_param_counts")["conv_0"]["param_weight_4b"], 6 * 18);
    project.hardware_is_exact("");
}

#[test]
fn a_constant_that_differs_from_the_padding_stays() {
    let project = model(1.0);
    project.build_with(&format!("{SERIAL}idle_channels: remove"), "").succeeds();
    assert_eq!(project.report("estimate_layer_cycles"), cycles(6, 3));
    project.reference_is_exact();
}

#[test]
fn lanes_that_a_file_sets_are_for_the_whole_model_unless_it_says_otherwise() {
    let project = model(0.0);
    project.build_with(SERIAL, "").succeeds();
    assert_eq!(project.report("estimate_layer_cycles"), cycles(6, 4));
    assert!(!project.build_with("idle_channels: keep", "--target-cycles 500").succeeds().out.contains("Removed"));
    project.build_with("idle_channels: delete", "").exits(2, &["folding.yaml:1", "remove"]);

    project.build("--target-cycles 500").succeeds().prints("Removed: 10");
    project.pleat("build model.onnx -o again --folding out/folding.yaml").succeeds();
    assert_eq!(project.contents("out/rtl"), project.contents("again/rtl"));
}
