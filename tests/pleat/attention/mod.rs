//! Products of two streams, Softmax and norms. The random transformers are among the random graphs.

mod boundaries;
mod norms;
mod products;
mod softmax;

use crate::support::Project;
use crate::support::net::{Flow, Net};

/// A net whose input is so many tokens of four channels, with five bits.
fn tokens(count: usize) -> (Net, Flow) {
    let mut net = Net::new(5, &[count, 4], 8);
    let x = net.quantized_input(5);
    (net, x)
}

/// The names of a build's layers, without their numbers.
fn kinds(project: &Project) -> Vec<String> {
    let folding = project.read("out/folding.yaml");
    let layers = folding.lines().filter(|line| line.contains("# pe up to"));
    layers.map(|line| line.trim().split(['_', ':']).next().unwrap().to_string()).collect()
}

#[track_caller]
fn is_exact(project: &Project) {
    project.build("--target-cycles 3000").succeeds();
    project.reference_is_exact();
}
