//! The scenarios take every frame's time from one burst. Here each frame goes through the timing model itself.

use std::path::Path;

use super::*;
use crate::analysis::scenarios::Trace;
use crate::frontend::{self, ImportOptions};
use crate::passes::folding_file::{FifoSetting, Pinned, Settings};
use crate::passes::plan::NetworkPlan;
use crate::passes::{compile, search::Goal};
use crate::target::Device;

fn agrees_with_the_timing_model(design: &Design, seed: u64) {
    let queries = Queries { measured: 16, warmup: 2, seed };
    let response = response(design);
    let route = Route::bare(&response);
    let streams = [1, 3].map(|frames| Trace::stream(route, frames, Queries { measured: 4, ..queries }));
    let servers = [0.3, 0.8, 1.0].map(|load| Trace::server(route, load, queries));
    for trace in streams.into_iter().chain(servers).chain([Trace::offline(route, queries)]) {
        let mut run = Run::new(design);
        let ends: Vec<f64> = trace.arrivals.iter().map(|&arrival| run.frame(arrival as i64).last as f64).collect();
        assert_eq!(trace.ends, ends, "seed {seed}");
    }
}

#[test]
fn one_burst_gives_the_times_of_any_load() {
    let device = Device::named("ecp5-85k").unwrap();
    let mut held_up = 0;
    for example in ["digits_mlp", "digits_resnet", "tones_int8"] {
        let model = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(example).join("model.onnx");
        let network = &frontend::import(&model, &ImportOptions::default()).unwrap().network;
        let plans = &NetworkPlan::new(network, device);
        for seed in 0..8 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut settings = Settings::open(plans.len());
            for (pinned, layer) in settings.layers.iter_mut().zip(&network.layers) {
                let pe = random.usize(1..=layer.max_pe());
                let simd = random.usize(1..=layer.max_simd().unwrap_or(1));
                *pinned = Pinned { pe: Some(pe), simd: Some(simd.min(16)), ..*pinned };
            }
            let build = |settings: &Settings| {
                let design = compile(plans, settings, Goal::default(), &mut Vec::new()).ok()?.finish(plans).design;
                agrees_with_the_timing_model(&design, seed);
                let depths = design.inner_links().map(|link| (design.link_name(link), design.links[link].depth));
                Some((design.performance.interval_cycles, depths.collect::<Vec<_>>()))
            };
            let (interval, depths) = build(&settings).unwrap();
            // Shallow FIFOs tie each frame to several before it, unless they deadlock.
            let shallower =
                |(name, depth): (String, usize)| FifoSetting { name, depth: depth * 7 / 8, place: String::new() };
            settings.fifos = depths.into_iter().map(shallower).collect();
            held_up += usize::from(build(&settings).is_some_and(|slower| slower.0 > interval));
        }
    }
    assert!(held_up > 0);
}
