//! Picks the kind of search that a goal needs.

use super::budget::Budget;
use super::catalog::Catalog;
use super::fit::Fitter;
use super::goal::Goal;
use super::{latency, quick, size};
use crate::error::{Code, Error, Result};
use crate::network::folding::Folding;
use crate::passes::folding_file::Settings;
use crate::passes::plan::NetworkPlan;
use crate::progress;

/// The cycles of the fastest design that the `settings` allow.
pub fn least_interval(plans: &NetworkPlan, settings: &Settings) -> usize {
    Catalog::new(plans, &settings.layers, false).fastest().0
}

pub fn choose(plans: &NetworkPlan, settings: &Settings, goal: Goal, warnings: &mut Vec<Error>) -> Result<Vec<Folding>> {
    let _task = progress::begin("searching for a folding", progress::Extent::Unknown);
    let is_thorough = goal.share.is_some() || goal.latency.is_some();
    let catalog = Catalog::new(plans, &settings.layers, is_thorough);
    let (fastest, limit) = catalog.fastest();
    if let Some(target) = goal.cycles.filter(|&target| target < fastest) {
        let mut cause = "at full parallelism";
        let mut remedy = "this is the fastest design that the settings allow".to_string();
        if catalog.is_set(limit) {
            cause = "as the folding file sets it";
            remedy += "; to search pinned layers too, add `--pin none`, or name those that stay with --pin";
        }
        let name = &plans[limit].layer.name;
        let message = format!("the target of {target} cycles a frame is out of reach: {name} takes {fastest} {cause}");
        warnings.push(Error::warning(Code::Target, message, remedy));
    }
    let target = goal.cycles.map(|target| target.max(fastest));
    let devices = goal.devices.unwrap_or(1);
    if !is_thorough {
        size::check(&catalog, quick::pace(&catalog, target))?;
        return Ok(quick::choose(&catalog, target, devices));
    }
    size::check(&catalog, target)?;
    let fitter = Fitter::new(&catalog, settings, Budget::new(plans.device, goal.share, devices));
    let trial = match (target, goal.latency) {
        (None, None) => fitter.fastest()?,
        (Some(target), None) => fitter.cheapest_or_faster(target)?,
        (None, Some(most)) if goal.share.is_some() => latency::fastest(&fitter, most)?,
        (_, Some(most)) => {
            latency::cheapest(&fitter, target.unwrap_or(most).min(catalog.slowest()).max(fastest), most)?
        }
    };
    Ok(trial.foldings)
}
