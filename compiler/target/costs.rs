//! The factors that turn the counts of the cost model into what synthesis makes of them.

use std::collections::HashMap;

use super::resources::{Resources, TERMS, Term};

/// For each term in its order, the factors of its LUTs and of its flip-flops.
pub struct CostFactors(Vec<[f64; 2]>);

impl CostFactors {
    /// Those of a section of `costs.yaml`. Until `scripts/fit-costs` has written it, every factor is 1.
    pub fn fitted(section: &str) -> Self {
        let mut sections: HashMap<String, HashMap<Term, [f64; 2]>> =
            serde_saphyr::from_str(include_str!("costs.yaml")).expect("the fitted factors are valid");
        let factors = sections.remove(section).unwrap_or_default();
        Self(TERMS.iter().map(|term| factors.get(term).copied().unwrap_or([1.0; 2])).collect())
    }

    pub fn estimate(&self, term: Term, lut: f64, ff: f64) -> Resources {
        let [lut_factor, ff_factor] = self.0[term as usize];
        let mut used = Resources::logic(lut * lut_factor, ff * ff_factor);
        used.counts[term as usize] = [lut as f32, ff as f32];
        used
    }
}
