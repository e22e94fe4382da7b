//! The designs from which the exchanges start.

use super::coarse::Coarse;
use super::exact::{self, Exchanger};
use super::overlap::Overlap;
use super::sketch::{self, Options};
use crate::error::{Code, Error, Result};
use crate::passes::search::beam::{halves, least_target};
use crate::passes::search::fit::{Fitter, Trial};

/// The coarse model, where the timing model would take too long over all the `options`.
fn overlap_if_big(fitter: &Fitter, trial: &Trial, options: &Options) -> Option<Overlap> {
    let design = trial.design();
    (!exact::is_affordable(design, options)).then(|| Overlap::new(fitter.catalog.plans.network, design))
}

fn within(trial: Trial, most: usize) -> Result<Trial> {
    if trial.latency() <= most as i64 {
        return Ok(trial);
    }
    let message = format!(
        "no design was found with a latency of at most {most} cycles: the least is estimated at {}",
        trial.latency()
    );
    Err(Error::check(
        Code::Latency,
        message,
        "raise --max-latency-cycles or --fit, or leave more of the folding file open, as --pin does",
    ))
}

/// The cheapest design of at most `target` cycles a frame.
pub fn cheapest<'a>(fitter: &'a Fitter<'a>, target: usize, most: usize) -> Result<Trial> {
    let slow = fitter.cheapest_or_faster(target)?;
    let fastest = fitter.catalog.fastest().0;
    let bound = most as i64;
    if slow.latency() <= bound {
        return Ok(slow);
    }
    // A faster target shortens all layers alike. Exchanges then start from there, and from the slow side.
    let mut quickest = slow.clone();
    let mut fast_enough = None;
    for faster in halves(target, fastest).into_iter().skip(1) {
        let Ok(trial) = fitter.cheapest(faster) else { break };
        quickest = std::cmp::min_by_key(quickest, trial, |trial| trial.latency());
        if quickest.latency() <= bound {
            fast_enough = Some(faster);
            break;
        }
    }
    let least = fast_enough.map_or(quickest.interval as usize, |faster| (faster / 2).max(fastest));
    let options = sketch::options(fitter.catalog, &halves(target, least));
    let found = match &overlap_if_big(fitter, &slow, &options) {
        // Where all layers are about as slow, no one exchange gains much, so the fast start ends the cheaper.
        Some(overlap) => Coarse { fitter, options: &options, overlap }.meet(quickest, bound),
        None => {
            let [from_fast, from_slow] = [quickest, slow].map(|start| {
                let mut exchanger = Exchanger::new(fitter, options.clone());
                let hastened = exchanger.hasten(start, bound);
                if hastened.latency() <= bound { exchanger.relax(hastened, bound) } else { hastened }
            });
            std::cmp::min_by_key(from_fast, from_slow, |trial| trial.latency_then_price(bound))
        }
    };
    within(found, most)
}

/// The fastest design within the budget, which may have to slow down for its latency.
pub fn fastest<'a>(fitter: &'a Fitter<'a>, most: usize) -> Result<Trial> {
    let start = fitter.fastest()?;
    let least = fitter.catalog.fastest().0;
    let interval = start.interval.ceil() as usize;
    let bound = most as i64;
    let attempt = |target: usize| {
        let start =
            if target == interval { start.clone() } else { fitter.cheapest(target).unwrap_or_else(|_| start.clone()) };
        if start.latency() <= bound {
            return start;
        }
        let options = sketch::options(fitter.catalog, &halves(target, (interval / 4).max(least)));
        match &overlap_if_big(fitter, &start, &options) {
            Some(overlap) => Coarse { fitter, options: &options, overlap }.meet(start, bound),
            None => Exchanger::new(fitter, options).hasten(start, bound),
        }
    };
    let at_full_speed = attempt(interval);
    if at_full_speed.latency() <= bound || interval >= most {
        return within(at_full_speed, most);
    }
    let slower =
        |target: usize| Some(attempt(target)).filter(|trial| trial.latency() <= bound).map(|trial| (trial, target));
    within(least_target(interval + 1, (interval * 3 / 2).min(most) + 1, slower).unwrap_or(at_full_speed), most)
}
