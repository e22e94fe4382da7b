//! Bad input: the message, the exit status, and no panic.

use std::fs;

use crate::support::net::Attribute::Int;
use crate::support::net::{Flow, Net};
use crate::support::operators::{Quantizer, perceptron};
use crate::support::{Outcome, Project, random};

fn built_perceptron() -> Project {
    let (net, output) = perceptron();
    let project = net.project(&output);
    project.build("--target-cycles 100").succeeds();
    project
}

#[test]
fn every_unsupported_node_is_named() {
    let (mut net, x) = perceptron();
    let name = net.node("Einsum", &[&x.name], &[]);
    let name = net.node("Relu", &[&name], &[("slope", Int(1))]);
    let name = net.node("my.ops/Wobble", &[&name], &[]);
    insta::assert_snapshot!(net.project(&Flow { name, ..x }).build("").exits(2, &[]).err);
}

#[test]
fn a_float_model_names_each_layer() {
    let mut net = Net::new(1, &[6], 1);
    let mut name = "x".to_string();
    for _ in 0..2 {
        let values = net.numbers(36, -1.0, 1.0).iter().map(|value| value.powi(5)).collect::<Vec<_>>();
        let weights = net.constant(&[6, 6], &values);
        name = net.node("MatMul", &[&name, &weights], &[]);
    }
    insta::assert_snapshot!(net.project(&Flow { name, ..net.input.clone() }).build("").exits(2, &[]).err);
}

#[test]
fn an_input_or_an_activation_without_a_quantizer() {
    let mut net = Net::new(1, &[6], 1);
    let x = net.dense(&net.input.clone(), 3, Quantizer::signed(4), false);
    net.project(&x).build("").exits(2, &["Gemm_1", "--input-datatype"]);

    let (mut net, x) = perceptron();
    let x = net.activation(&x, "Tanh");
    let x = net.dense(&x, 3, Quantizer::signed(4), false);
    net.project(&x).build("").exits(2, &["Gemm_9", "put a quantizer"]);
}

#[test]
fn a_damaged_or_missing_model_leaves_the_earlier_build_whole() {
    let project = built_perceptron();
    let (before, model) = (project.contents("out/rtl"), fs::read(project.path("model.onnx")).unwrap());
    for damaged in [&model[..model.len() / 2], b"", b"version https://git-lfs.github.com/spec/v1"] {
        project.write("model.onnx", damaged);
        project.build("").exits(2, &["model.onnx is not a whole ONNX model"]);
    }
    project.pleat("build absent.onnx -o out").exits(2, &["cannot read absent.onnx"]);
    assert_eq!(project.contents("out/rtl"), before);
    project.reference_is_exact();
}

#[test]
fn changed_bytes_in_a_model_never_cause_a_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for seed in 0..30 {
        let project = random::branching_graph(seed);
        let model = fs::read(project.path("model.onnx")).unwrap();
        for _ in 0..20 {
            let (mut changed, at) = (model.clone(), random.usize(..model.len()));
            changed[at] = random.choice([0, 1, 2, 0x7f, 0xff, changed[at] ^ 1, changed[at] ^ 0x40]).unwrap();
            project.write("model.onnx", changed);
            let outcome = project.build("--target-cycles 100000");
            assert!([0, 2].contains(&outcome.status), "graph {seed}, byte {at}: {}", outcome.err);
        }
    }
}

#[test]
fn arrays_that_do_not_suit_the_model() {
    let project = built_perceptron();
    let run = |flags: &str| project.pleat(&format!("run out {flags}"));
    project.save("wrong.npy", &[2, 11], [0f32; 22]);
    run("--input wrong.npy").exits(2, &["wrong.npy", "[2, 11]", "[frames, 12]"]);
    project.save("wrong.npy", &[2, 12], (0..24).map(|at| if at == 15 { f32::NAN } else { 0.0 }));
    run("--input wrong.npy").exits(2, &["element 3 of frame 1 is NaN"]);
    project.save("wrong.npy", &[3], [1u8; 3]);
    run("--input input.npy --labels wrong.npy").exits(2, &["3 frames, but the input has 20"]);
    project.write("wrong.npy", "1,2,3");
    run("--input wrong.npy").exits(2, &["not a usable .npy file"]);
    run("--input input.npy --output input.npy").exits(2, &["would overwrite"]);
    project.save("wrong.npy", &[20, 5], [9f32; 100]);
    run("--input input.npy --expect wrong.npy").exits(1, &["100 of 100 values", "element 0 of frame 0"]);

    project.build("--input-datatype UINT4 --input-scale 0.5").succeeds();
    project.save("wrong.npy", &[12], [16u8; 12]);
    run("--input wrong.npy").exits(2, &["is 16, but the input takes UINT4 values from 0 to 15"]);
    project.save("wrong.npy", &[12], [0.3f32; 12]);
    run("--input wrong.npy").exits(2, &["times 0.5"]);
}

#[test]
fn an_image_with_its_channels_on_the_wrong_axis() {
    let mut net = Net::new(1, &[3, 4, 5], 1);
    let x = net.quantized_input(4);
    let x = net.dense(&x, 2, Quantizer::signed(2), false);
    let project = net.project(&x);
    project.build("").succeeds();
    project.save("wrong.npy", &[1, 4, 5, 3], [0f32; 60]);
    project.pleat("run out --input wrong.npy").exits(2, &["NHWC"]);
}

#[test]
fn bad_flags_and_folders() {
    let project = built_perceptron();
    project.build("--device ecp5-86k").exits(2, &["did you mean `ecp5-85k`"]);
    project.build("--top-k 6").exits(2, &["5 classes"]);
    project.build("--top-name module").exits(2, &["keyword"]);
    project.build("--input-datatype FLOAT32").exits(2, &["UINTn"]);
    project.build("--target-cycles 0").exits(2, &["above 0"]);
    project.build("--device xc7z020 --speed-grade 7").exits(2, &["does not apply"]);
    project.pleat("sim out --stall 1").exits(2, &["below 1"]);
    project.pleat("report .").exits(2, &["holds no design"]);
    project.write("out/state/network.json", "{");
    project.pleat("sim out").exits(2, &["network.json is damaged"]);
    project.edit("out/state/design.json", |text| text.replace("\"format_version\":1", "\"format_version\":2"));
    project.pleat("report out").exits(2, &["upgrade pleat"]);
}

#[test]
fn a_missing_tool_says_how_to_install_it() {
    let project = built_perceptron();
    let without_tools = |arguments: &str| {
        Outcome::of(
            project
                .command(env!("CARGO_BIN_EXE_pleat"), "", arguments)
                .env("PATH", "")
                .env("PLEAT_TOOLS", project.path("none")),
        )
    };
    without_tools("sim out").exits(3, &["verilator is not installed", "apt install verilator"]);
    without_tools("synth out").exits(3, &["yosys is not installed", "apt install yosys"]);
    without_tools("build model.onnx -o out").succeeds();
    without_tools("run out --input input.npy").succeeds().prints("frame 0:");
}
