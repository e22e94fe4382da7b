//! The sizer's short cuts, held against checks of the whole design.

use crate::analysis::events::{Depth, Model};
use crate::analysis::fill;
use crate::analysis::interval::{self, Verdict};
use crate::design::Design;
use crate::frontend::{self, ImportOptions};
use crate::passes::assemble::draft;
use crate::passes::folding_file::Settings;
use crate::passes::plan::NetworkPlan;
use crate::passes::search::{Goal, choose};
use crate::target::Device;

/// A residual network at several speeds.
fn designs() -> Vec<Design> {
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/digits_resnet/model.onnx");
    let network = frontend::import(model.as_ref(), &ImportOptions::default()).unwrap().network;
    let plans = NetworkPlan::new(&network, Device::named("ecp5-85k").unwrap());
    let settings = Settings::open(plans.len());
    let design = |target: usize| {
        let goal = Goal { cycles: Some(target), ..Goal::default() };
        let foldings = choose(&plans, &settings, goal, &mut Vec::new()).unwrap();
        draft(&plans, &settings, &foldings, &mut Vec::new()).unwrap().design
    };
    [384, 700, 1200, 4700].map(design).into()
}

fn depths(design: &Design) -> Vec<Depth> {
    design.links.iter().map(|link| Some(link.depth)).collect()
}

/// On the whole design, with one link at another depth.
fn verdict(design: &Design, link: usize, depth: usize) -> Verdict {
    let model = Model::new(design);
    let mut depths = depths(design);
    depths[link] = Some(depth);
    interval::check(&model.graph(model.all_units(), &depths), super::least_interval(design))
}

#[test]
fn every_fifo_suffices_and_has_no_place_to_spare() {
    for design in designs() {
        assert!(design.fifo_links().count() > 0);
        for link in design.fifo_links() {
            let depth = design.links[link].depth;
            assert_eq!(verdict(&design, link, depth), Verdict::Keeps);
            assert_ne!(verdict(&design, link, depth - 1), Verdict::Keeps, "{}", design.link_name(link));
        }
    }
}

#[test]
fn one_sweep_gives_the_least_depth_without_a_deadlock() {
    let mut compared = 0;
    for design in designs() {
        let model = Model::new(&design);
        for link in design.fifo_links().filter(|&link| verdict(&design, link, 0) == Verdict::Deadlock) {
            let by_trial = (0..).find(|&depth| verdict(&design, link, depth) != Verdict::Deadlock).unwrap();
            assert_eq!(fill::least_without_deadlock(&model, model.all_units(), &depths(&design), link), by_trial);
            compared += 1;
        }
    }
    assert!(compared >= 4);
}
