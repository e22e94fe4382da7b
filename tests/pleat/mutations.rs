//! Damaged models, settings and arrays end in a result or a message: never in a panic, a hang or a lack of memory.
//! `PLEAT_MUTATIONS=FROM..TO` names other seeds than the quick set.

mod model;

use std::fs;

use fastrand::Rng;
use onnx_protobuf::ModelProto;
use protobuf::Message;

use crate::dialects::exporters::{dilated_through_the_batch, transposed_convolution};
use crate::dialects::qoperator_model;
use crate::errors::built_perceptron;
use crate::support::operators::Slide;
use crate::support::{Project, random};
use crate::tflite;

const TRIALS_OF_A_SEED: usize = 20;

/// The seeds for which `any_model` gives each of the trained examples.
const TRAINED_SEEDS: [u64; 3] = [15, 31, 47];

fn seeds(quick: impl Iterator<Item = u64>) -> Vec<u64> {
    let Ok(range) = std::env::var("PLEAT_MUTATIONS") else { return quick.collect() };
    let (from, to) = range.split_once("..").expect("PLEAT_MUTATIONS is FROM..TO");
    (from.parse().unwrap()..to.parse().unwrap()).collect()
}

/// Counts the commands that were refused and that succeeded, and keeps the projects of those that crashed.
#[derive(Default)]
struct Tally {
    succeeded: usize,
    refused: usize,
    crashes: Vec<String>,
}

impl Tally {
    /// Whether the command succeeded. `file` is the damaged one.
    fn run(&mut self, project: &Project, file: &str, command: &str) -> bool {
        let outcome = project.capped(command);
        match outcome.status {
            0 => self.succeeded += 1,
            1 | 2 if outcome.err.contains("error[") => self.refused += 1,
            status => {
                let kept = tempfile::Builder::new().prefix("pleat-crash-").tempdir().unwrap().keep().join(file);
                fs::copy(project.path(file), &kept).unwrap();
                self.crashes.push(format!("`{command}` on {} ends with {status}: {}", kept.display(), outcome.err));
            }
        }
        outcome.status == 0
    }

    /// Mutations that all fail at once, or that all change nothing, would show little.
    fn finish(self) {
        assert!(self.crashes.is_empty(), "{}", self.crashes.join("\n"));
        println!("{} commands succeeded, and {} were refused", self.succeeded, self.refused);
        assert!(self.succeeded.min(self.refused) * 25 > self.succeeded + self.refused);
    }
}

fn change_bytes(bytes: &mut Vec<u8>, random: &mut Rng) {
    let at = random.usize(..bytes.len());
    let end = bytes.len().min(at + random.usize(1..24));
    match random.u8(..12) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..end)),
        2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        3 => bytes[at..end].fill(random.choice([0, 0xff]).unwrap()),
        4..=7 => bytes[at] ^= 1 << random.u8(..8),
        _ => bytes[at] = random.choice([0, 1, 2, 0x7f, 0x80, 0xff]).unwrap(),
    }
}

fn any_model(seed: u64) -> Project {
    match seed % 16 {
        15 => Project::example(["digits_mlp", "digits_resnet", "tones_int8"][seed as usize / 16 % 3]),
        1 => qoperator_model(),
        2 => dilated_through_the_batch([3, 4], [2, 2]),
        3 => transposed_convolution(Slide::square(2, 2, 0), 2, &[], ([0, 0], [6, 8])),
        4..=7 => random::dense_network(seed),
        _ => random::branching_graph(seed),
    }
}

/// The quick set is the first `generated` seeds and the trained examples.
fn mutate_models(generated: u64, change: fn(&mut Vec<u8>, &mut Rng)) {
    let mut tally = Tally::default();
    for seed in seeds((0..generated).chain(TRAINED_SEEDS)) {
        let (project, mut random) = (any_model(seed), Rng::with_seed(seed));
        let model = fs::read(project.path("model.onnx")).unwrap();
        // It spares most trials the search for a folding.
        project.write("folding.yaml", "defaults: {pe: 2, simd: 3}");
        // A refusal must come from the damage.
        project.build("--folding folding.yaml").succeeds();
        for _ in 0..TRIALS_OF_A_SEED {
            let mut changed = model.clone();
            change(&mut changed, &mut random);
            project.write("model.onnx", changed);
            let flags = random.choice(["", "", "", "", "--top-k 1", "--input-datatype INT4"]).unwrap();
            let goal = if random.u8(..10) == 0 { "--target-cycles 2000" } else { "--folding folding.yaml" };
            if tally.run(&project, "model.onnx", &format!("build model.onnx -o out {goal} {flags}")) {
                tally.run(&project, "model.onnx", "run out --input input.npy");
            }
        }
    }
    tally.finish();
}

#[test]
fn bytes_of_models() {
    mutate_models(9, change_bytes);
}

#[test]
fn structure_of_models() {
    mutate_models(15, |bytes, random| {
        let mut model = ModelProto::parse_from_bytes(bytes).unwrap();
        (0..random.choice([1, 1, 2, 3]).unwrap()).for_each(|_| model::change(&mut model, random));
        *bytes = model.write_to_bytes().unwrap();
    });
}

/// Most bytes of these small files are tables, offsets, shapes and options.
#[test]
fn bytes_of_tflite_files() {
    let mut tally = Tally::default();
    for seed in seeds(0..2 * tflite::EXACT.len() as u64) {
        let project = tflite::sample(tflite::EXACT[seed as usize % tflite::EXACT.len()]);
        let mut random = Rng::with_seed(seed);
        let model = fs::read(project.path("model.tflite")).unwrap();
        project.write("folding.yaml", "defaults: {pe: 1}");
        let build = "build model.tflite -o out --folding folding.yaml";
        project.pleat(build).succeeds();
        for _ in 0..TRIALS_OF_A_SEED {
            let mut changed = model.clone();
            change_bytes(&mut changed, &mut random);
            project.write("model.tflite", changed);
            if tally.run(&project, "model.tflite", build) {
                tally.run(&project, "model.tflite", "run out --input input.npy");
            }
        }
    }
    tally.finish();
}

const SETTINGS: [(&str, &str); 5] = [
    (
        "build model.onnx --folding",
        "version: 1\nidle_channels: keep\ndefaults: {ram_style: auto}\nlayers:\n  dense_0: {pe: 2, simd: 3, res_type: dsp}\n  \
         dense_1: {pe: 5, simd: 1, device_id: 1}\nfifo_sizing: auto\nfifos:\n  dense_1.matvec: 4\n",
    ),
    (
        "build model.onnx --folding",
        r#"{ "Defaults": {}, "MVAU_hls_0": { "PE": 2, "SIMD": 3, "ram_style": "auto" }, "MVAU_hls_1": { "PE": 5, "SIMD": 2 } }"#,
    ),
    (
        "build --config",
        "model: model.onnx\ntarget_fps: 1e6\nclock_mhz: 50\ndevice: ecp5-25k\ndevices: 1\ntop_k: 2\ntop_name: core\n",
    ),
    (
        "build --config",
        "model: model.onnx\nfit: 50\nmax_latency_cycles: 900\nsynth_clk_period_ns: 10.0\ninput_datatype: INT4\ninput_scale: 0.25\n",
    ),
    ("sweep", "model: model.onnx\ntimeout_seconds: 90\nmatrix:\n  target_cycles: [ 50, 200 ]\n  device: [ xc7z020 ]\n"),
];

const ODD_VALUES: &str = "0 1 -1 2 7 0.5 65535 4294967295 4294967296 18446744073709551615 1e300 1e-300 .nan .inf null true \
    auto \"\" [] {} [1,2] {a:1} *a &a !x | é";

fn change_a_value(text: &str, random: &mut Rng) -> String {
    let starts: Vec<usize> = text.match_indices([':', '[']).map(|found| found.0 + 2).collect();
    let start = *random.choice(&starts).unwrap();
    let end = start + text[start..].find([',', '}', '\n']).unwrap_or(0);
    let value = random.choice(ODD_VALUES.split_whitespace().collect::<Vec<_>>()).unwrap();
    [&text[..start], value, &text[end..]].concat()
}

#[test]
fn settings_files() {
    let (project, mut tally) = (built_perceptron(), Tally::default());
    for seed in seeds(0..SETTINGS.len() as u64) {
        let ((command, clean), mut random) = (SETTINGS[seed as usize % SETTINGS.len()], Rng::with_seed(seed));
        let file = if clean.starts_with('{') { "settings.json" } else { "settings.yaml" };
        let command = format!("{command} {file} -o out{seed}");
        project.write(file, clean);
        project.pleat(&command).succeeds();
        for trial in 0..TRIALS_OF_A_SEED {
            let mut changed = Vec::from(clean);
            match trial % 4 {
                0 => change_bytes(&mut changed, &mut random),
                _ => changed = change_a_value(clean, &mut random).into(),
            }
            project.write(file, changed);
            tally.run(&project, file, &command);
        }
    }
    tally.finish();
}

#[test]
fn arrays() {
    let (project, mut tally) = (built_perceptron(), Tally::default());
    project.save("input.npy", &[2, 12], [0.5f32; 24]);
    let clean = fs::read(project.path("input.npy")).unwrap();
    for mut random in seeds(0..5).into_iter().map(Rng::with_seed) {
        for _ in 0..TRIALS_OF_A_SEED {
            let mut changed = clean.clone();
            change_bytes(&mut changed, &mut random);
            project.write("input.npy", changed);
            tally.run(&project, "input.npy", "run out --input input.npy");
        }
    }
    tally.finish();
}
