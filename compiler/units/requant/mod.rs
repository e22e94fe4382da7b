//! Requantizers: a map in the cheapest of the forms that give every one of its steps.

mod class_loops;
mod divider;
pub mod fit;
mod halves;
mod multiply_shift;
pub mod reloadable;
mod rounding;
mod serial_threshold;
mod sets;
mod spacing;
mod survey;
mod threshold;

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use super::Unit;
use super::dot::{Dot, Form, ResType, WeightSet};
use super::pixel_groups::PixelGroups;
use super::subgraph::{Subgraph, cheapest};
use crate::integer::Stream;
use crate::integer::map::Map;
use crate::integer::reload_limits::ReloadLimits;
use crate::target::Device;
use class_loops::KnownLoops;
use divider::Divider;
use fit::Fit;
use multiply_shift::MultiplyShift;
pub use rounding::{Rounding, Shift};
use serial_threshold::SerialThreshold;
use sets::Sets;
use spacing::Spacing;
use survey::Survey;
use threshold::Threshold;

/// The forms that a requantizer may take.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Forms {
    All,
    /// One unit, with a set of constants for each beat and one pair of limits for all channels.
    Plain,
}

/// What a requantizer has to keep up with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Demand {
    pub lanes: usize,
    /// The cycles that it may take for a frame, were it to take the pixels one by one.
    pub pace: usize,
    /// The pixels that copies of it take at once.
    pub groups: PixelGroups,
    /// With `ResType::Dsp`, hard multipliers may be used.
    pub res_type: ResType,
}

/// The bits that a multiplier takes at a time, and what it is built from.
type Multiplier = (u32, ResType);

/// A hard multiplier that a requantizer takes is missing from a layer's products, of which it would make two or more.
const MULTIPLIER_SURCHARGE: f64 = 30.0;

fn price(unit: &dyn Unit, device: &Device) -> f64 {
    let cost = unit.rough_cost(device);
    device.price(cost) + MULTIPLIER_SURCHARGE * cost.dsp
}

/// All that can be known of a map before its lanes are.
pub struct Plan<'a> {
    map: Cow<'a, Map>,
    input: Cow<'a, Stream>,
    output: Cow<'a, Stream>,
    channels_are_alike: bool,
    is_loaded: bool,
    survey: Survey,
    known_loops: KnownLoops,
    fit: Option<Fit>,
    spacing: OnceCell<Option<Spacing>>,
    /// Two requantizers in a row that give the same. Empty unless the channels share a first half.
    halves: Vec<Plan<'a>>,
    /// The multiplier of one lane, by the bits that it takes at a time.
    dots: RefCell<HashMap<Multiplier, Dot>>,
    /// Where a multiplier has turned out the cheapest. A search makes the same demand for many foldings.
    winners: RefCell<HashMap<(Forms, Demand), Multiplier>>,
}

impl<'a> Plan<'a> {
    pub fn new(map: &'a Map, input: &'a Stream, output: &'a Stream, limits: Option<ReloadLimits>) -> Self {
        let whole = Self::whole(Cow::Borrowed(map), Cow::Borrowed(input), Cow::Borrowed(output), limits);
        let has_many_thresholds = !whole.is_loaded && whole.fit.is_none() && !whole.channels_are_alike;
        let Some([first, second]) = has_many_thresholds.then(|| halves::halves(map)).flatten() else { return whole };
        let between = Stream::new(input.rows, first.output_ranges());
        let halves = vec![
            Self::whole(Cow::Owned(first), Cow::Borrowed(input), Cow::Owned(between.clone()), None),
            Self::whole(Cow::Owned(second), Cow::Owned(between), Cow::Borrowed(output), None),
        ];
        Self { halves, ..whole }
    }

    fn whole(map: Cow<'a, Map>, input: Cow<'a, Stream>, output: Cow<'a, Stream>, limits: Option<ReloadLimits>) -> Self {
        let (survey, fit) = match limits.and_then(|limits| limits.curves) {
            Some(curves) => (Survey::within(curves, input.bits), Fit::within(&map.curves, curves, input.bits)),
            None => (Survey::of(&map.curves), Fit::of(&map.curves).or_else(|| Fit::with_own_limits(&map.curves))),
        };
        Self {
            channels_are_alike: limits.map_or(reloadable::is_uniform(&map), |limits| limits.is_uniform),
            map,
            input,
            output,
            is_loaded: limits.is_some(),
            survey,
            known_loops: KnownLoops::default(),
            fit,
            spacing: OnceCell::new(),
            halves: Vec::new(),
            dots: Default::default(),
            winners: Default::default(),
        }
    }

    fn fit_in(&self, forms: Forms) -> Option<&Fit> {
        self.fit.as_ref().filter(|fit| forms == Forms::All || fit.own_limits.is_none())
    }

    /// A divider's tables have no encoding, so a host cannot load them.
    fn spacing_in(&self, forms: Forms) -> Option<&Spacing> {
        let is_allowed = forms == Forms::All && !self.is_loaded && self.survey.is_monotone;
        let find = || Spacing::of(&self.map.curves, self.input.bits, self.output.bits);
        is_allowed.then(|| self.spacing.get_or_init(find).as_ref()).flatten()
    }

    /// Whether its plain multiplier only shifts.
    pub fn is_plain_shift(&self) -> bool {
        self.fit_in(Forms::Plain).is_some_and(Fit::only_shifts)
    }

    pub fn as_shift(&self) -> Option<Shift> {
        let [class] = &self.map.classes[..] else { return None };
        let by_channel = |fit: &Fit| Shift {
            lines: class.iter().map(|&curve| fit.lines[curve as usize]).collect(),
            own_limits: (fit.own_limits.as_ref())
                .map(|limits| class.iter().map(|&curve| limits[curve as usize]).collect()),
            rounding: Rounding::new(fit, self.output.bits),
        };
        match self.fit.as_ref()? {
            fit if fit.only_shifts() => Some(by_channel(fit)),
            _ => Fit::of_shifts(&self.map.curves).as_ref().map(by_channel),
        }
    }

    fn dot(&self, fit: &Fit, digit_bits: u32, res_type: ResType, device: &Device) -> Dot {
        let build = || {
            let form = match (res_type, fit.factors.span()) {
                (ResType::Lut, 0) => Form::Constant(vec![fit.factors.low]),
                _ => Form::new(digit_bits, WeightSet::spanning(fit.factors), res_type, device),
            };
            Dot::new(form, 1, digit_bits, Rounding::new(fit, self.output.bits).sum_bits, device)
        };
        self.dots.borrow_mut().entry((digit_bits, res_type)).or_insert_with(build).clone()
    }

    /// Where a frame has far fewer beats than it may take cycles, a multiplier can take several steps for each.
    pub fn units(&'a self, demand: Demand, device: &Device) -> Subgraph<'a> {
        let unit_of = |plan: &'a Self| {
            let unit = plan.unit(Forms::All, demand, device);
            unit.expect("a staircase has thresholds, and a line or a ramp has a fit")
        };
        let whole = Subgraph::of(unit_of(self));
        if self.halves.is_empty() {
            return whole;
        }
        let mut in_halves = Subgraph::default();
        self.halves.iter().for_each(|half| in_halves.push(unit_of(half)));
        cheapest([whole, in_halves], |units| units, demand.pace, device)
    }

    /// Like `units`, in the cheapest of the plain forms, if one holds the map.
    pub fn plain_units(&'a self, demand: Demand, device: &Device) -> Option<Subgraph<'a>> {
        self.unit(Forms::Plain, demand, device).map(Subgraph::of)
    }

    fn unit(&'a self, forms: Forms, demand: Demand, device: &Device) -> Option<Box<dyn Unit + 'a>> {
        let Demand { lanes, pace, groups, res_type } = demand;
        let sets = Sets {
            map: &self.map,
            from: &self.input,
            to: &self.output,
            survey: &self.survey,
            known_loops: &self.known_loops,
            channels_are_alike: self.channels_are_alike,
            is_loaded: self.is_loaded,
            lanes,
            groups,
            distinct: None,
        };
        let multiplying = |(digit_bits, res_type): Multiplier| -> Option<Box<dyn Unit + 'a>> {
            let fit = self.fit_in(forms)?;
            let dot = self.dot(fit, digit_bits, res_type, device);
            Some(Box::new(MultiplyShift::new(sets, fit, digit_bits, dot, device)))
        };
        let most_steps = (pace / sets.input().beats() / 2).clamp(1, 64);
        // Only a serial search depends on the pace in any other way.
        let key = (forms, Demand { pace: if self.is_loaded { pace } else { most_steps }, ..demand });
        if let Some(&multiplier) = self.winners.borrow().get(&key) {
            return multiplying(multiplier);
        }

        let merged = if forms == Forms::All { sets.merged() } else { None };
        let searches = [sets].into_iter().chain(merged).flat_map(|sets| Threshold::forms(sets, device));
        let mut units: Vec<(Box<dyn Unit + 'a>, _)> = searches.map(|unit| (Box::new(unit) as _, None)).collect();
        let divider = self.spacing_in(forms).map(|spacing| Divider::new(sets, spacing, device));
        units.extend(divider.map(|unit| (Box::new(unit) as _, None)));
        // Half the time is left over, for results that come in bursts.
        let serial = (self.is_loaded && self.survey.is_monotone).then(|| SerialThreshold::new(sets, device));
        units.extend(serial.filter(|unit| 2 * unit.cycles() <= pace).map(|unit| (Box::new(unit) as _, None)));
        let bits = self.input.bits;
        let least_digit = bits.div_ceil(most_steps as u32);
        let halves = bits.div_ceil(2).max(least_digit);
        let in_luts = [bits, least_digit.next_multiple_of(2).min(bits)].map(|digit_bits| (digit_bits, ResType::Lut));
        for multiplier in in_luts.into_iter().chain([(bits, res_type), (halves, res_type)]) {
            units.extend(multiplying(multiplier).map(|unit| (unit, Some(multiplier))));
        }
        let priced = units.into_iter().map(|option| (price(option.0.as_ref(), device), option));
        let (_, (unit, multiplier)) = priced.min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.winners.borrow_mut().extend(multiplier.map(|multiplier| (key, multiplier)));
        Some(unit)
    }
}
