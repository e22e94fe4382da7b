//! The options among which a layer's moves choose.

use std::cell::OnceCell;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::response::Response;
use crate::network::folding::Folding;
use crate::passes::search::catalog::{Catalog, Cost, LayerOption};
use crate::units::dot::ResType;
use crate::units::memory::RamStyle;

/// An option stays on the shortlist unless one of its kind is as fast, and cheaper by this share and this price. A
/// dearer one may suit its neighbours, or answer sooner.
const MARGIN_SHARE: f64 = 0.12;
const MARGIN_PRICE: f64 = 120.0;

/// An option, and how its lanes are split.
#[derive(Clone, Copy, PartialEq)]
pub struct Pick {
    pub entry: usize,
    /// As in a `Folding`, unless the folding file sets it.
    pub dsp_lanes: Option<usize>,
}

struct Entry {
    option: Rc<LayerOption>,
    /// With no lane in a hard multiplier, and with half of them.
    in_luts: OnceCell<Cost>,
    halved: OnceCell<Cost>,
    response: OnceCell<Response>,
    /// For each split that a whole design has had.
    seen_costs: Vec<(Option<usize>, Cost)>,
}

/// Options of one kind use the device's resources in about the same proportions.
pub type Kind = (ResType, RamStyle);

pub struct Menu<'a> {
    catalog: &'a Catalog<'a>,
    layer: usize,
    entries: IndexMap<Folding, Entry>,
    /// The entries that are worth a move, the fastest first.
    shortlist: Vec<usize>,
}

impl<'a> Menu<'a> {
    pub fn new(catalog: &'a Catalog<'a>, layer: usize) -> Self {
        Self { catalog, layer, entries: IndexMap::new(), shortlist: Vec::new() }
    }

    /// Returns its entry.
    pub fn add(&mut self, option: Rc<LayerOption>) -> usize {
        let slot = self.entries.entry(option.folding);
        let entry = slot.index();
        slot.or_insert(Entry {
            option,
            in_luts: OnceCell::new(),
            halved: OnceCell::new(),
            response: OnceCell::new(),
            seen_costs: Vec::new(),
        });
        entry
    }

    /// Adds the option that has this folding.
    pub fn pick(&mut self, folding: Folding) -> Pick {
        let pinned = self.catalog.pins[self.layer].dsp_lanes;
        let entry = self.add(self.catalog.option(self.layer, Folding { dsp_lanes: pinned, ..folding }));
        Pick { entry, dsp_lanes: folding.dsp_lanes.filter(|_| pinned.is_none()) }
    }

    /// Of the entries with at most so many `cycles`, and of those the ones that meet the clock if any does.
    pub fn make_shortlist(&mut self, cycles: usize) {
        let mut entries: Vec<usize> = (0..self.entries.len()).collect();
        entries.retain(|&entry| self.option(entry).cycles <= cycles);
        if entries.iter().any(|&entry| self.option(entry).meets_clock) {
            entries.retain(|&entry| self.option(entry).meets_clock);
        }
        let price = |entry: usize| self.option(entry).cost.price;
        entries.sort_by_key(|&entry| (self.option(entry).cycles, price(entry) as u64));
        let mut cheapest: FxHashMap<Kind, f64> = FxHashMap::default();
        entries.retain(|&entry| {
            let least = cheapest.entry(self.kind(entry)).or_insert(f64::INFINITY);
            *least = least.min(price(entry));
            price(entry) <= *least * (1.0 + MARGIN_SHARE) + MARGIN_PRICE
        });
        self.shortlist = entries;
    }

    pub fn shortlist(&self) -> &[usize] {
        &self.shortlist
    }

    /// The start of the shortlist, as far as its entries take at most so many `cycles`.
    pub fn within(&self, cycles: usize) -> &[usize] {
        &self.shortlist[..self.shortlist.partition_point(|&entry| self.option(entry).cycles <= cycles)]
    }

    pub fn option(&self, entry: usize) -> &LayerOption {
        &self.entries[entry].option
    }

    pub fn kind(&self, entry: usize) -> Kind {
        let folding = self.option(entry).folding;
        (folding.res_type, folding.ram_style)
    }

    pub fn folding(&self, pick: Pick) -> Folding {
        let folding = self.option(pick.entry).folding;
        Folding { dsp_lanes: pick.dsp_lanes.or(folding.dsp_lanes), ..folding }
    }

    pub fn can_split(&self, entry: usize) -> bool {
        self.catalog.can_split(self.layer, self.option(entry).folding)
    }

    /// With so many lanes in hard multipliers, or as near as the entry allows.
    pub fn split(&self, entry: usize, dsp_lanes: usize) -> Pick {
        let is_split = dsp_lanes < self.option(entry).folding.simd && self.can_split(entry);
        Pick { entry, dsp_lanes: is_split.then_some(dsp_lanes) }
    }

    /// The split of an entry that takes about as many hard multipliers as another pick does.
    pub fn split_like(&self, entry: usize, other: Pick) -> Pick {
        let abreast = |folding: Folding| (folding.pe * folding.pixels) as f64;
        let folding = self.folding(other);
        let products = abreast(folding) * folding.dsp_lanes.unwrap_or(folding.simd) as f64;
        let products = if folding.res_type == ResType::Dsp { products } else { 0.0 };
        self.split(entry, (products / abreast(self.option(entry).folding)).round() as usize)
    }

    /// A split lies on the line through two others, so that no circuit has to be built for it.
    pub fn cost(&self, pick: Pick) -> Cost {
        let Entry { option, in_luts, halved, seen_costs, .. } = &self.entries[pick.entry];
        if let Some((_, cost)) = seen_costs.iter().find(|(dsp_lanes, _)| *dsp_lanes == pick.dsp_lanes) {
            return *cost;
        }
        let Some(lanes) = pick.dsp_lanes else { return option.cost };
        let cost_with =
            |lanes: usize| self.catalog.option(self.layer, Folding { dsp_lanes: Some(lanes), ..option.folding }).cost;
        let in_luts = *in_luts.get_or_init(|| cost_with(0));
        if lanes == 0 {
            return in_luts;
        }
        let half = option.folding.simd / 2;
        let share = lanes as f64 / half as f64;
        in_luts * (1.0 - share) + *halved.get_or_init(|| cost_with(half)) * share
    }

    /// Notes what a whole design has shown: the sizer put so much into FIFOs between the layer's own units.
    pub fn learn(&mut self, pick: Pick, fifos: Cost) {
        let cost = self.catalog.option(self.layer, self.folding(pick)).cost + fifos;
        let seen_costs = &mut self.entries[pick.entry].seen_costs;
        seen_costs.retain(|(dsp_lanes, _)| *dsp_lanes != pick.dsp_lanes);
        seen_costs.push((pick.dsp_lanes, cost));
    }

    pub fn response(&self, entry: usize) -> &Response {
        let Entry { option, response, .. } = &self.entries[entry];
        response.get_or_init(|| {
            let plan = &self.catalog.plans[self.layer];
            let pixels = option.folding.pixels;
            let units = plan.lower(option.folding).with_gearboxes(&option.inputs, self.catalog.device);
            Response::of(&units, plan.operand_groups(pixels).count(), plan.pixel_groups(pixels).count())
        })
    }
}
